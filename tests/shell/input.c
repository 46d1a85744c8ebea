/* Commands that do not just end: waiting, sending, timeouts and interrupts. */
#include "helpers.h"

#include <string.h>

static ew_op *run_briefly(ew_shell *shell, const char *command)
{
    return ew_shell_run(shell, EW_ARGS(ew_shell_run_args, .command = command, .timeout_ms = 50),
                        NULL);
}

static void a_reader_is_waiting_after_each_line_with_all_its_output(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    const ew_shell_reply *reply = run_until(t, shell, "cat", EW_SHELL_WAITING);
    assert_string_equal(reply->program, "cat");
    assert_int_equal(reply->evidence, EW_EVIDENCE_READ);
    assert_true(reply->echo);
    assert_int_equal(reply->exit_code, -1);
    for (int i = 0; i < 30; i++)
        assert_string_equal(
            send_until(t, shell, ewt_format(t, "%d\n", i), EW_SHELL_WAITING)->output,
            ewt_format(t, "%d\n%d\n", i, i));
    ewt_fails(t, start_run(t, shell, "true", NULL), EW_BUSY);
    assert_done(t, ew_shell_send(shell, EW_ARGS(ew_shell_send_args, .keys = EWT_LIST("C-d")), NULL),
                0, "");
    ewt_fails(t, start_send(t, shell, "late\n", NULL), EW_INVALID);
}

static void a_prompt_after_much_output_comes_with_the_waiting_reply(void **state)
{
    ewt *t = *state;
    const ew_shell_reply *reply =
        run_until(t, open_shell(t, NULL), "printf %60000s; read -p 'name? '", EW_SHELL_WAITING);
    assert_int_equal(reply->output_length, 60006);
}

static void a_password_prompt_has_echo_off_and_the_answer_shows_nowhere(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    const ew_shell_reply *reply = run_until(
        t, shell, "python3 -c 'import getpass; print(len(getpass.getpass()))'", EW_SHELL_WAITING);
    assert_string_equal(reply->output, "Password: ");
    assert_false(reply->echo);
    assert_done(t, start_send(t, shell, "hunter2\n", NULL), 0, "\n7\n");
    assert_null(strstr(screen_text(t, shell), "hunter2"));
    assert_string_equal(ew_op_scrollback(ewt_ok(t, ew_shell_scrollback(shell, NULL, NULL)))->text,
                        "Password: \n7\n");
}

static void silence_is_running_and_a_timeout_kills_nothing(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo gate");
    ew_shell *shell = open_shell(t, NULL);
    expect(t, run_briefly(shell, "cat gate | cat; (exit 6)"), EW_SHELL_RUNNING);
    expect(t, ew_shell_wait(shell, EW_ARGS(ew_shell_wait_args, .timeout_ms = 20), NULL),
           EW_SHELL_RUNNING);
    ewt_fails(t, start_run(t, shell, "true", NULL), EW_BUSY);
    ewt_sh(t, "echo through >gate");
    assert_done(t, ew_shell_wait(shell, NULL, NULL), 6, "through\n");
    assert_done(t, ew_shell_wait(shell, NULL, NULL), 6, "");
    assert_done(t, ew_shell_interrupt(shell, NULL, NULL), 6, "");
}

static void poll_evidence_can_be_ruled_out(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    const char *command = "python3 -c 'import select; select.select([0], [], [], 20)'";
    assert_int_equal(run_until(t, shell, command, EW_SHELL_WAITING)->evidence, EW_EVIDENCE_POLL);
    expect(t,
           ew_shell_wait(shell, EW_ARGS(ew_shell_wait_args, .no_poll = 1, .timeout_ms = 50), NULL),
           EW_SHELL_RUNNING);
}

static void an_interrupt_ends_the_whole_command(void **state)
{
    static const char *const commands[] = {
        "sh -c 'echo up; exec sleep 20'\necho no",
        "echo up; while ((SECONDS < 20)); do :; done; echo no",
        "PROMPT_COMMAND=cat PS1='$(cat)'; sh -c 'echo up; exec sleep 20'"};
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        run_until_output(t, shell, commands[i], "up\n");
        assert_done(t, ew_shell_interrupt(shell, NULL, NULL), 130, "");
        assert_run(t, shell, "echo $?", 0, "130\n");
    }
    run_until(t, shell, "read x; echo no", EW_SHELL_WAITING);
    ew_op *typed = ew_shell_send(shell, EW_ARGS(ew_shell_send_args, .keys = EWT_LIST("C-c")), NULL);
    assert_done(t, typed, 130, "^C");
}

static void cancelling_a_run_interrupts_it_and_frees_the_shell(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo begun");
    ew_shell *shell = open_shell(t, NULL);
    ew_cancel *cancel = ewt_token(t, 0);
    ew_op *run = start_run(t, shell, "sh -c 'echo so far; : >begun; exec sleep 20'", cancel);
    ewt_sh(t, "cat begun");
    ew_cancel_request(cancel);
    const ew_shell_reply *reply = ew_op_shell_reply(ewt_fails(t, run, EW_CANCELLED));
    assert_int_equal(ew_op_effect(run), EW_EFFECT_PARTIAL);
    const ew_shell_reply *rest = expect(t, ew_shell_wait(shell, NULL, NULL), EW_SHELL_DONE);
    assert_string_equal(ewt_format(t, "%s%s", reply->output, rest->output), "so far\n");
    assert_int_equal(rest->exit_code, 130);
}

static void cancelling_a_wait_stops_only_the_waiting(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo gate");
    ew_shell *shell = open_shell(t, NULL);
    expect(t, run_briefly(shell, "cat gate"), EW_SHELL_RUNNING);
    ewt_fails(t, ew_shell_wait(shell, NULL, ewt_token(t, 5)), EW_TIMED_OUT);
    ewt_sh(t, "echo alive >gate");
    assert_done(t, ew_shell_wait(shell, NULL, NULL), 0, "alive\n");
}

static void input_that_a_command_leaves_unread_never_reaches_the_next(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    run_until(t, shell, "read x", EW_SHELL_WAITING);
    send_until(t, shell, "one\ntwo\n\004thr", EW_SHELL_DONE);
    assert_string_equal(run_until(t, shell, "read x; echo $x", EW_SHELL_WAITING)->output, "");
    assert_done(t, start_send(t, shell, "four\n", NULL), 0, "four\nfour\n");
}

static void an_interrupt_passes_keys_that_nobody_reads(void **state)
{
    enum {
        SIZE = 300000
    };
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    run_until_output(t, shell, "sh -c 'stty raw -echo; echo up; exec sleep 20'", "up");
    const char *flood = memset(ewt_alloc(t, SIZE + 1), 'x', SIZE);
    expect(t,
           ew_shell_send(shell, EW_ARGS(ew_shell_send_args, .text = flood, .timeout_ms = 30), NULL),
           EW_SHELL_RUNNING);
    ewt_fails(t, start_send(t, shell, "more", NULL), EW_BUSY);
    assert_int_equal(expect(t, ew_shell_interrupt(shell, NULL, NULL), EW_SHELL_DONE)->exit_code,
                     130);
    assert_run(t, shell, "read -t0", 1, "");
}

static void a_terminal_query_is_answered_and_is_not_waiting(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    for (int row = 1; row <= 10; row++)
        assert_run(t, shell, "read -sdR -p $'ab\\e[6n' at; echo \" ${at#*[}\"", 0,
                   ewt_format(t, "ab %d;3\n", row));
}

static void a_paste_is_marked_for_a_program_that_asks(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    run_until(t, shell, "read -rs -p $'\\e[?2004h' x; echo \"${x//$'\\e'/E}\"", EW_SHELL_WAITING);
    ew_op *bad = ew_shell_send(
        shell, EW_ARGS(ew_shell_send_args, .text = "no", .keys = EWT_LIST("Retrun")), NULL);
    ewt_assert_contains(ew_op_message(ewt_fails(t, bad, EW_INVALID)), "\"Retrun\"");
    const ew_shell_send_args *paste =
        EW_ARGS(ew_shell_send_args, .text = "text", .paste = 1, .keys = EWT_LIST("Up", "Enter"));
    assert_done(t, ew_shell_send(shell, paste, NULL), 0, "E[200~textE[201~E[A\n");
}

EWT_GROUP(input, EWT_TEST(a_reader_is_waiting_after_each_line_with_all_its_output),
          EWT_TEST(a_prompt_after_much_output_comes_with_the_waiting_reply),
          EWT_TEST(a_password_prompt_has_echo_off_and_the_answer_shows_nowhere),
          EWT_TEST(silence_is_running_and_a_timeout_kills_nothing),
          EWT_TEST(poll_evidence_can_be_ruled_out), EWT_TEST(an_interrupt_ends_the_whole_command),
          EWT_TEST(cancelling_a_run_interrupts_it_and_frees_the_shell),
          EWT_TEST(cancelling_a_wait_stops_only_the_waiting),
          EWT_TEST(input_that_a_command_leaves_unread_never_reaches_the_next),
          EWT_TEST(an_interrupt_passes_keys_that_nobody_reads),
          EWT_TEST(a_terminal_query_is_answered_and_is_not_waiting),
          EWT_TEST(a_paste_is_marked_for_a_program_that_asks));
