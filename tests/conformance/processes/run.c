/* One-shot commands. */
#include "helpers.h"

static const ew_run_result *run(ewt *t, const ew_run_args *args)
{
    return ew_op_run(ewt_ok(t, ew_run(t->world, args, NULL)));
}

static void a_run_gives_status_output_and_usage(void **state)
{
    ewt *t = *state;
    const ew_run_result *result =
        run(t, EW_ARGS(ew_run_args, .command = "pwd; echo oops >&2; exit 3", .cwd = t->dir));
    assert_int_equal(result->cause, EW_CAUSE_EXITED);
    assert_int_equal(result->status->exit_code, 3);
    assert_true(result->status->quiescent && result->status->peak_rss_bytes > 0);
    assert_string_equal(result->out->data, ewt_format(t, "%s\n", t->dir));
    assert_string_equal(result->err->data, "oops\n");
}

static void a_run_does_not_wait_for_a_background_job(void **state)
{
    const char *line = "(sleep 20; echo late) & printf ok";
    assert_string_equal(run(*state, EW_ARGS(ew_run_args, .command = line))->out->data, "ok");
}

static void a_run_takes_an_argv_and_the_other_spawn_arguments(void **state)
{
    const ew_spawn_args *spawn =
        EW_ARGS(ew_spawn_args, .input = "abcdef", .input_length = 6, .head_bytes = 1,
                .tail_bytes = 2, .stderr_mode = EW_STDIO_MERGE);
    const ew_run_result *result =
        run(*state, EW_ARGS(ew_run_args, .argv = EWT_LIST("cat"), .spawn = spawn));
    assert_string_equal(result->out->data, "aef");
    assert_int_equal(result->out->dropped, 3);
    assert_string_equal(result->err->data, "");
}

static void a_run_keeps_its_spill_file(void **state)
{
    ewt *t = *state;
    ewt_need(t, "spill");
    t->world =
        ewt_open(t, EW_ARGS(ew_local_args, .env = EWT_LIST(ewt_format(t, "TMPDIR=%s", t->dir))));
    const ew_spawn_args *spawn = EWT_SH("echo whole", .spill = 1, .head_bytes = 1, .tail_bytes = 1);
    const ew_output *out = run(t, EW_ARGS(ew_run_args, .spawn = spawn))->out;
    assert_string_equal(ewt_get(t, out->spill_path, NULL), "whole\n");
}

static void a_run_that_times_out_says_so(void **state)
{
    const ew_run_result *result =
        run(*state, EW_ARGS(ew_run_args, .command = "sleep 20", .timeout_ms = 20));
    assert_int_equal(result->cause, EW_CAUSE_TIMED_OUT);
    assert_true(result->status->timed_out && result->status->quiescent);
}

static const ew_run_result *cancel_once_started(ewt *t)
{
    const ew_run_args *args =
        EW_ARGS(ew_run_args, .command = "echo $$; echo >started; sleep 20", .cwd = t->dir);
    ew_op *op = ewt_keep(t, ew_run(t->world, args, NULL));
    ewt_sh(t, "cat started");
    ew_op_cancel(op);
    assert_int_equal(ew_op_effect(ewt_fails(t, op, EW_CANCELLED)), EW_EFFECT_PARTIAL);
    return ew_op_run(op);
}

static void a_cancelled_run_ends_the_command_and_keeps_its_output(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo started");
    /* The cancel can overtake the news that the command has started, and then there is no result.
     */
    const ew_run_result *result = cancel_once_started(t);
    for (int tries = 0; !result->status && tries < 20; tries++)
        result = cancel_once_started(t);
    assert_int_equal(result->cause, EW_CAUSE_CANCELLED);
    assert_true(result->status && result->status->signal == SIGTERM);
    assert_true(ewt_gone(t, ewt_pid_in(result->out->data)));
}

static void a_run_can_have_a_terminal(void **state)
{
    ewt *t = *state;
    ewt_need(t, "terminal");
    const ew_run_result *result =
        run(t, EW_ARGS(ew_run_args, .command = "test -t 0 && echo a; echo b >&2", .pty = 1));
    assert_string_equal(result->out->data, "a\r\nb\r\n");
    assert_int_equal(result->err->length, 0);
}

static void the_unattended_preset_beats_the_base_and_yields_to_the_call(void **state)
{
    ewt *t = *state;
    const char *const *base = EWT_LIST("PAGER=less", "FORCE_COLOR=1", "TERM=xterm", "VISUAL=vi");
    t->world = ewt_open(t, EW_ARGS(ew_local_args, .env = base));
    const ew_spawn_args *spawn =
        EW_ARGS(ew_spawn_args, .env = EWT_LIST("EDITOR=mine"), .unset = EWT_LIST("VISUAL"));
    const char *line =
        "echo $PAGER ${FORCE_COLOR--} $NO_COLOR $TERM $GIT_TERMINAL_PROMPT $EDITOR ${VISUAL--}";
    assert_string_equal(
        run(t, EW_ARGS(ew_run_args, .command = line, .spawn = spawn, .unattended = 1))->out->data,
        "cat - 1 dumb 0 mine -\n");
    line = "echo $EDITOR $VISUAL $GIT_EDITOR $GIT_SEQUENCE_EDITOR $SSH_ASKPASS";
    assert_string_equal(run(t, EW_ARGS(ew_run_args, .command = line, .unattended = 1))->out->data,
                        "true true true true false\n");
}

static void a_run_that_cannot_start_fails_without_effect(void **state)
{
    ewt *t = *state;
    ew_op *op = ew_run(t->world, EW_ARGS(ew_run_args, .argv = EWT_LIST("no-such-tool")), NULL);
    assert_int_equal(ew_op_effect(ewt_fails(t, op, EW_EXEC_NOT_FOUND)), EW_EFFECT_NONE);
    const ew_run_args *const cases[] = {
        NULL,
        EW_ARGS(ew_run_args, .command = "true", .argv = EWT_LIST("true")),
        EW_ARGS(ew_run_args, .spawn = EWT_SH("", .stdout_mode = EW_STDIO_STREAM)),
        EW_ARGS(ew_run_args, .spawn = EWT_SH("", .lifetime = EW_LIFETIME_HANDLE)),
        EW_ARGS(ew_run_args, .command = "true", .spawn = &(ew_spawn_args){0}),
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        ewt_fails(t, ew_run(t->world, cases[i], NULL), EW_INVALID);
}

static void rendered_output_is_the_last_frame_on_each_side_of_the_gap(void **state)
{
    ewt *t = *state;
    const char *command =
        "printf 'a\\rb\\n'; seq 1000; printf '1\\r\\033[32m2\\n'; printf 'x\\ry' >&2";
    const ew_spawn_args *caps = EW_ARGS(ew_spawn_args, .head_bytes = 4, .tail_bytes = 9);
    const ew_run_result *run = ew_op_run(ewt_ok(
        t, ew_run(t->world, EW_ARGS(ew_run_args, .command = command, .spawn = caps, .rendered = 1),
                  NULL)));
    assert_string_equal(run->out->data, "b\n2\n");
    assert_int_equal(run->out->gap, 2);
    assert_string_equal(run->err->data, "y");
}

EWT_GROUP(processes_run, EWT_TEST(a_run_gives_status_output_and_usage),
          EWT_TEST(a_run_does_not_wait_for_a_background_job),
          EWT_TEST(a_run_takes_an_argv_and_the_other_spawn_arguments),
          EWT_TEST(a_run_keeps_its_spill_file), EWT_TEST(a_run_that_times_out_says_so),
          EWT_TEST(a_cancelled_run_ends_the_command_and_keeps_its_output),
          EWT_TEST(a_run_can_have_a_terminal),
          EWT_TEST(the_unattended_preset_beats_the_base_and_yields_to_the_call),
          EWT_TEST(a_run_that_cannot_start_fails_without_effect),
          EWT_TEST(rendered_output_is_the_last_frame_on_each_side_of_the_gap));
