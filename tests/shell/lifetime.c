/* How a shell starts and ends. */
#include "helpers.h"

#include <stdlib.h>
#include <string.h>

static const char server[] = "import socket\n"
                             "listener = socket.create_server(('127.0.0.1', 0))\n"
                             "listener.settimeout(20)\n"
                             "print(listener.getsockname()[1], flush=True)\n"
                             "while True: listener.accept()[0].sendall(b'served\\n')\n";

static int32_t pid_from(ewt *t, ew_shell *shell, const char *command)
{
    long pid = strtol(run_until(t, shell, command, EW_SHELL_DONE)->output, NULL, 10);
    assert_true(pid > 1);
    return (int32_t)pid;
}

static void a_background_server_lives_until_the_shell_is_closed(void **state)
{
    ewt *t = *state;
    ewt_put(t, "server.py", server);
    ew_shell *shell = open_shell(t, NULL);
    int32_t pid = pid_from(t, shell, "mkfifo port; python3 server.py >port & echo $!; disown");
    assert_run(t, shell, "read port <port; cat </dev/tcp/127.0.0.1/$port", 0, "served\n");
    run_until(t, shell, "cat", EW_SHELL_WAITING);
    assert_int_equal(expect(t, ew_shell_interrupt(shell, NULL, NULL), EW_SHELL_DONE)->exit_code,
                     130);
    assert_run(t, shell, "cat </dev/tcp/127.0.0.1/$port", 0, "served\n");
    ewt_drop(t, shell);
    ewt_await_gone(t, pid);
}

static void terminate_ends_everything_and_keeps_the_text(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    int32_t pid = pid_from(t, shell, "(setsid sleep 20 & echo $!)");
    ew_op *pending = start_run(t, shell, "sleep 20", NULL);
    ewt_ok(t, ew_shell_terminate(shell, NULL));
    assert_true(ewt_gone(t, pid));
    ewt_fails(t, pending, EW_CLOSED);
    ewt_fails(t, start_run(t, shell, "true", NULL), EW_CLOSED);
    assert_string_equal(ew_op_scrollback(ewt_ok(t, ew_shell_scrollback(shell, NULL, NULL)))->text,
                        ewt_format(t, "%d\n", pid));
}

static void the_shells_own_end_is_reported_with_its_last_output(void **state)
{
    static const struct {
        const char *command;
        int status;
    } endings[] = {{"sleep 20 & echo bye; exit 3", 3},
                   {"set -e; echo bye; (exit 4); echo no", 4},
                   {"echo bye; kill -KILL $$", 137},
                   {"exec echo bye", 0}};
    ewt *t = *state;
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        ew_shell *shell = open_shell(t, NULL);
        const ew_shell_reply *reply = run_until(t, shell, endings[i].command, EW_SHELL_EXITED);
        assert_int_equal(reply->exit_code, endings[i].status);
        assert_string_equal(reply->output, "bye\n");
        ewt_fails(t, start_run(t, shell, "true", NULL), EW_CLOSED);
        expect(t, ew_shell_wait(shell, NULL, NULL), EW_SHELL_EXITED);
    }
}

static void jobs_do_not_outlive_the_shells_exit(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    int32_t pid = pid_from(t, shell, "trap '' HUP; sleep 90 & echo $!");
    run_until(t, shell, "exit", EW_SHELL_EXITED);
    ewt_await_gone(t, pid);
}

static void a_shell_killed_while_idle_says_so_to_the_next_command(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    ewt_sh(t, "kill -KILL %d", pid_from(t, shell, "echo $$"));
    assert_int_equal(run_until(t, shell, "true", EW_SHELL_EXITED)->exit_code, 137);
}

static void set_e_ends_the_shell_only_where_it_would_end_a_script(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    assert_run(t, shell, "set -e; false && true", 1, "");
    run_until(t, shell, "read x", EW_SHELL_WAITING);
    assert_done(t, start_send(t, shell, "a\nunread", NULL), 0, "a\nunread");
    assert_int_equal(run_until(t, shell, "false", EW_SHELL_EXITED)->exit_code, 1);
}

static void exec_bash_is_a_command_that_waits_for_input(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    assert_string_equal(run_until(t, shell, "exec bash --norc", EW_SHELL_WAITING)->program, "bash");
    ewt_assert_contains(send_until(t, shell, "echo $((6 * 7))\n", EW_SHELL_WAITING)->output,
                        "42\n");
    assert_int_equal(send_until(t, shell, "exit 5\n", EW_SHELL_EXITED)->exit_code, 5);
}

static void startup_files_and_history_are_left_alone_by_default(void **state)
{
    ewt *t = *state;
    const char *rc = ewt_put(t, ".bashrc", "echo read >>~/trace\n");
    ewt_put(t, ".profile", "echo read >>~/trace\n");
    ewt_put(t, ".bash_history", "one\ntwo\n");
    const char *const *env = EWT_LIST(ewt_format(t, "HOME=%s", t->dir), "HISTFILESIZE=1",
                                      ewt_format(t, "BASH_ENV=%s", rc), "PROMPT_COMMAND=cat");
    ew_shell *shell = open_shell(t, EW_ARGS(ew_shell_args, .env = env));
    assert_string_equal(run_until(t, shell, "history; exit", EW_SHELL_EXITED)->output, "");
    assert_false(ewt_exists(t, "trace"));
    assert_string_equal(ewt_get(t, ".bash_history", NULL), "one\ntwo\n");
}

static void startup_files_are_sourced_in_order_when_named(void **state)
{
    ewt *t = *state;
    const char *first = ewt_put(t, "it's rc", "[[ $- = *i* ]] || return; echo hello; A=1; false");
    ewt_put(t, "second", "A+=2");
    ew_shell *shell =
        open_shell(t, EW_ARGS(ew_shell_args, .startup_files = EWT_LIST(first, "second")));
    assert_run(t, shell, "echo $? $A", 0, "0 12\n");
}

static void a_startup_file_that_blocks_or_exits_is_a_clear_error(void **state)
{
    ewt *t = *state;
    ewt_put(t, "asks", "echo $$ >pid; read -p 'Update now? '");
    ewt_put(t, "exits", "echo giving up; exit 1");
    ewt_put(t, "slow", "sleep 20");
    static const char *const cases[][2] = {
        {"asks", "the startup file asks waits for input: Update now? "},
        {"exits", "the startup file exits ended the shell: giving up"},
        {"~/no such file", "the startup file ~/no such file cannot be read"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ew_op *op =
            start_opening(t, EW_ARGS(ew_shell_args, .startup_files = EWT_LIST(cases[i][0])), NULL);
        ewt_assert_contains(ew_op_message(ewt_fails(t, op, EW_EXEC_FAILED)), cases[i][1]);
    }
    assert_true(ewt_gone(t, (int32_t)strtol(ewt_get(t, "pid", NULL), NULL, 10)));

    const ew_shell_args *slow =
        EW_ARGS(ew_shell_args, .startup_files = EWT_LIST("slow"), .timeout_ms = 100);
    ewt_assert_contains(ew_op_message(ewt_fails(t, start_opening(t, slow, NULL), EW_TIMED_OUT)),
                        "was not ready in time");
}

static void a_cancelled_open_leaves_nothing(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo begun");
    ewt_put(t, "rc", "echo $$ >begun; sleep 20");
    ew_cancel *cancel = ewt_token(t, 0);
    ew_op *op = start_opening(t, EW_ARGS(ew_shell_args, .startup_files = EWT_LIST("rc")), cancel);
    int32_t pid = (int32_t)strtol(ewt_sh(t, "cat begun"), NULL, 10);
    ew_cancel_request(cancel);
    assert_null(ew_op_take_shell(ewt_fails(t, op, EW_CANCELLED)));
    assert_true(ewt_gone(t, pid));
}

static void bad_arguments_name_their_cause(void **state)
{
    ewt *t = *state;
    ewt_fails(t, start_opening(t, EW_ARGS(ew_shell_args, .program = "no-bash"), NULL),
              EW_EXEC_NOT_FOUND);
    ew_op *op = start_opening(t, EW_ARGS(ew_shell_args, .program = "false"), NULL);
    ewt_assert_contains(ew_op_message(ewt_fails(t, op, EW_EXEC_FAILED)), "false did not start");
    ewt_fails(t, start_opening(t, EW_ARGS(ew_shell_args, .cwd = "/nowhere"), NULL), EW_NOT_FOUND);
    ewt_fails(t, start_opening(t, EW_ARGS(ew_shell_args, .rows = 1001), NULL), EW_INVALID);
    ewt_fails(t, start_opening(t, EW_ARGS(ew_shell_args, .head_bytes = -2), NULL), EW_INVALID);
    ewt_fails(t, start_run(t, open_shell(t, NULL), NULL, NULL), EW_INVALID);
}

static void shutting_the_world_down_fails_a_pending_turn(void **state)
{
    ewt *t = *state;
    t->world = ewt_open(t, NULL);
    ew_shell *shell = open_shell(t, NULL);
    ew_op *pending = start_run(t, shell, "sleep 20", NULL);
    ewt_ok(t, ew_world_shutdown(t->world, NULL));
    ew_code code = ewt_wait(t, pending);
    assert_true(code == EW_CANCELLED || code == EW_CLOSED);
    ewt_fails(t, ew_shell_screen(shell, NULL), EW_CLOSED);
}

EWT_GROUP(lifetime, EWT_TEST(a_background_server_lives_until_the_shell_is_closed),
          EWT_TEST(terminate_ends_everything_and_keeps_the_text),
          EWT_TEST(the_shells_own_end_is_reported_with_its_last_output),
          EWT_TEST(jobs_do_not_outlive_the_shells_exit),
          EWT_TEST(a_shell_killed_while_idle_says_so_to_the_next_command),
          EWT_TEST(set_e_ends_the_shell_only_where_it_would_end_a_script),
          EWT_TEST(exec_bash_is_a_command_that_waits_for_input),
          EWT_TEST(startup_files_and_history_are_left_alone_by_default),
          EWT_TEST(startup_files_are_sourced_in_order_when_named),
          EWT_TEST(a_startup_file_that_blocks_or_exits_is_a_clear_error),
          EWT_TEST(a_cancelled_open_leaves_nothing), EWT_TEST(bad_arguments_name_their_cause),
          EWT_TEST(shutting_the_world_down_fails_a_pending_turn));
