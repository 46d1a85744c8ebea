/* The options that shape output: unattended, rendered, spill, and waiting for text. */
#include "helpers.h"

#include <string.h>

static void an_unattended_shell_pages_nothing_and_speaks_utf8(void **state)
{
    ewt *t = *state;
    ewt_put(t, "dir/\xE6\x97\xA5\xE6\x9C\xAC", "");
    ewt_sh(t, "git init -q && git -c user.name=a -c user.email=a@example.org commit -q"
              " --allow-empty -m \"$(seq 100)\"");
    const char *const *unset = EWT_LIST("LANG", "LC_ALL", "LC_CTYPE");
    const char *const *env = EWT_LIST("EDITOR=mine");
    ew_shell *shell =
        open_shell(t, EW_ARGS(ew_shell_args, .unattended = 1, .env = env, .unset = unset));
    ewt_assert_contains(run_until(t, shell, "git log", EW_SHELL_DONE)->output, "100\n");
    assert_run(t, shell, "ls dir; echo $EDITOR", 0, "\xE6\x97\xA5\xE6\x9C\xAC\nmine\n");
    shell = open_shell(
        t, EW_ARGS(ew_shell_args, .unattended = 1, .env = EWT_LIST("LANG=C"), .unset = unset));
    assert_run(t, shell, "echo $LANG", 0, "C\n");
}

static void the_program_that_waits_is_named_and_not_its_parent(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    assert_string_equal(run_until(t, shell, "sh -c 'cat; :'", EW_SHELL_WAITING)->program, "cat");
}

static void rendered_progress_is_its_last_frame(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, EW_ARGS(ew_shell_args, .rendered = 1));
    assert_run(t, shell, "printf 'step %d\\r' {1..5000}; echo", 0, "step 5000\n");
    assert_run(t, shell,
               "echo; echo; for i in {1..500}; do printf '\\e[2Aa %d\\nb %d\\n' $i $i; done", 0,
               "a 500\nb 500\n");
    assert_string_equal(
        run_until(t, shell, "read -sp 'at 1'; echo $'\\b2'", EW_SHELL_WAITING)->output, "at 1");
    assert_done(t, start_send(t, shell, "\n", NULL), 0, "at 2\n");
    const ew_shell_reply *reply =
        run_until(t, shell, "read -sp $'\\e[?1049hdrawn'", EW_SHELL_WAITING);
    assert_true(reply->full_screen);
    assert_string_equal(reply->output, "");
}

static ew_shell *open_spilling(ewt *t, uint64_t spill_bytes)
{
    return open_shell(t, EW_ARGS(ew_shell_args, .spill = 1, .spill_bytes = spill_bytes,
                                 .head_bytes = 10, .scrollback_bytes = 100));
}

static void a_reply_that_drops_text_names_a_private_file_with_all_of_it(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_spilling(t, 0);
    assert_null(run_until(t, shell, "seq 38", EW_SHELL_DONE)->spill_path);
    for (const char *const *count = EWT_LIST("50", "400000", "60"); *count; count++) {
        const char *path =
            run_until(t, shell, ewt_format(t, "seq %s", *count), EW_SHELL_DONE)->spill_path;
        assert_non_null(path);
        assert_string_equal(
            ewt_sh(t, "seq %s | cmp - %s && stat -c %%a %s && rm %s", *count, path, path, path),
            "600\n");
    }
}

static void a_text_past_the_limit_gets_no_file_and_the_next_does(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_spilling(t, 1000);
    const ew_shell_reply *reply = run_until(t, shell, "seq 100000", EW_SHELL_DONE);
    assert_null(reply->spill_path);
    ewt_assert_contains(reply->output, "100000\n");
    reply = run_until(t, shell, "seq 100", EW_SHELL_DONE);
    ewt_sh(t, "seq 100 | cmp - %s && rm %s", reply->spill_path, reply->spill_path);
}

static ew_op *wait_until(ew_shell *shell, const char *text, uint64_t timeout_ms)
{
    return ew_shell_wait(
        shell,
        EW_ARGS(ew_shell_wait_args, .until = text, .until_output = !text, .timeout_ms = timeout_ms),
        NULL);
}

static void a_wait_for_text_outlasts_a_program_that_watches_the_terminal(void **state)
{
    static const char *const watchers[] = {
        "python3 -c 'import select; select.select([0], [], [], 90)'", "cat"};
    ewt *t = *state;
    ewt_sh(t, "mkfifo log");
    for (size_t i = 0; i < 2; i++) {
        ew_shell *shell = open_shell(t, NULL);
        run_until(t, shell, ewt_format(t, "cat <>log & %s", watchers[i]), EW_SHELL_WAITING);
        assert_false(expect(t, wait_until(shell, "listening on", 30), EW_SHELL_RUNNING)->matched);
        ew_op *wait = ewt_keep(t, wait_until(shell, NULL, 0));
        ewt_sh(t, "printf 'starting\\n' >log");
        ewt_assert_contains(expect(t, wait, EW_SHELL_RUNNING)->output, "starting");
        wait = ewt_keep(t, wait_until(shell, "listening on", 0));
        ewt_sh(t, "echo other >log; printf 'listening \\033[1mon 80\\n' >log");
        assert_true(ew_op_shell_reply(ewt_ok(t, wait))->matched);
        ewt_fails(t, wait_until(shell, "", 0), EW_INVALID);
        ewt_ok(t, ew_shell_terminate(shell, NULL));
    }
}

static void a_wait_for_text_ends_at_a_prompt_or_with_the_command(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    ew_op *op = ew_shell_run(
        shell, EW_ARGS(ew_shell_run_args, .command = "read -p 'sure? '", .until = "never"), NULL);
    assert_string_equal(expect(t, op, EW_SHELL_WAITING)->output, "sure? ");
    op = ew_shell_send(shell, EW_ARGS(ew_shell_send_args, .text = "y\n", .until = "never"), NULL);
    assert_false(expect(t, op, EW_SHELL_DONE)->matched);
}

EWT_GROUP(output, EWT_TEST(an_unattended_shell_pages_nothing_and_speaks_utf8),
          EWT_TEST(the_program_that_waits_is_named_and_not_its_parent),
          EWT_TEST(rendered_progress_is_its_last_frame),
          EWT_TEST(a_reply_that_drops_text_names_a_private_file_with_all_of_it),
          EWT_TEST(a_text_past_the_limit_gets_no_file_and_the_next_does),
          EWT_TEST(a_wait_for_text_outlasts_a_program_that_watches_the_terminal),
          EWT_TEST(a_wait_for_text_ends_at_a_prompt_or_with_the_command));
