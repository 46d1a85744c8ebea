/* Allocating a terminal, its output, and its end. */
#include "helpers.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const char *output_of(ewt *t, const ew_spawn_args *args)
{
    return ewt_read_all(t, ewt_tty_start(t, args).output, NULL);
}

static void the_child_leads_a_session_on_its_terminal(void **state)
{
    ewt_tty tty = ewt_tty_sh(*state, "test -t 0 && test -t 1 && test -t 2 || exit;"
                                     "set -- $(cat /proc/$$/stat); echo $1 $5 $6 $8 >/dev/tty");
    assert_string_equal(ewt_read_all(tty.t, tty.output, NULL),
                        ewt_format(tty.t, "%d %d %d %d\r\n", tty.pid, tty.pid, tty.pid, tty.pid));
}

static void size_and_term_have_defaults_and_can_be_set(void **state)
{
    const char *const *argv = EWT_LIST("sh", "-c", "stty size; echo $TERM");
    assert_string_equal(output_of(*state, EW_ARGS(ew_spawn_args, .argv = argv)),
                        "24 80\r\nxterm-256color\r\n");
    assert_string_equal(output_of(*state, EW_ARGS(ew_spawn_args, .argv = argv, .rows = 65535,
                                                  .columns = 1, .term = "vt100")),
                        "65535 1\r\nvt100\r\n");
}

static void a_size_out_of_range_is_invalid(void **state)
{
    ewt_tty tty = ewt_tty_sh(*state, "cat");
    ewt *t = tty.t;
    ewt_fails(t,
              ew_terminal_open(
                  t->world, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("true"), .rows = 65536), NULL),
              EW_INVALID);
    ewt_fails(t, ew_terminal_resize(tty.process, 24, 65536, NULL), EW_INVALID);
    ewt_fails(t, ew_terminal_resize(tty.process, 0, 80, NULL), EW_INVALID);
    assert_int_equal(ewt_tty_inspect(tty)->columns, 80);
}

static void a_failed_launch_names_its_stage(void **state)
{
    ewt *t = *state;
    ewt_need(t, "terminal");
    ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = EWT_LIST("no-such-program"));
    ew_op *op = ewt_fails(t, ew_terminal_open(t->world, args, NULL), EW_EXEC_NOT_FOUND);
    ewt_assert_contains(ew_op_message(op), "no-such-program");

    args = EW_ARGS(ew_spawn_args, .argv = EWT_LIST("true"), .cwd = ewt_path(t, "nowhere"));
    op = ewt_fails(t, ew_terminal_open(t->world, args, NULL), EW_NOT_FOUND);
    ewt_assert_contains(ew_op_message(op), "nowhere");
}

static void terminal_calls_on_a_plain_process_are_invalid(void **state)
{
    ewt *t = *state;
    ewt_need(t, "terminal");
    ew_process *plain = ewt_spawn(t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sleep", "20")), NULL);
    ewt_fails(t, ew_terminal_write(plain, "x", 1, NULL), EW_INVALID);
    ewt_fails(t, ew_terminal_resize(plain, 1, 1, NULL), EW_INVALID);
    ewt_fails(t, ew_terminal_inspect(plain, NULL), EW_INVALID);
    ewt_fails(t, ew_terminal_wait_input(plain, NULL, NULL), EW_INVALID);
    ewt_fails(t, ew_terminal_signal(plain, SIGINT, NULL), EW_INVALID);
}

static void all_output_arrives_exactly_before_the_end(void **state)
{
    ewt *t = *state;
    unsigned char *bytes = ewt_alloc(t, 200000);
    for (size_t i = 0; i < 200000; i++)
        bytes[i] = (unsigned char)(i + i / 256);
    ewt_put_bytes(t, "bytes", bytes, 200000);

    size_t length;
    const char *shown = ewt_read_all(t, ewt_tty_sh(t, "stty -opost; cat bytes").output, &length);
    assert_int_equal(length, 200000);
    assert_memory_equal(shown, bytes, length);
}

static void output_can_be_read_long_after_the_exit(void **state)
{
    ewt_tty tty = ewt_tty_sh(*state, "printf %06000d 7; exit 3");
    ew_op *exit = ewt_ok(tty.t, ew_process_wait(tty.process, EW_EVENT_EXIT, NULL));
    assert_int_equal(ew_op_status(exit)->exit_code, 3);
    assert_string_equal(ewt_read_all(tty.t, tty.output, NULL), ewt_repeat(tty.t, '0', 5999, "7"));
}

static void output_that_nobody_reads_holds_the_program_back(void **state)
{
    ewt_tty tty = ewt_tty_sh(*state, "exec head -c 100000000 /dev/zero");
    ewt_tty_await_program(tty, "head");
    ewt_await_state(tty.t, tty.pid, 'S');
    ewt_fails(tty.t, ew_process_wait(tty.process, EW_EVENT_EXIT, ewt_token(tty.t, 50)),
              EW_TIMED_OUT);
    const char *written = ewt_sh(tty.t, "sed -n 's/^wchar: //p' /proc/%d/io", tty.pid);
    assert_in_range(strtoull(written, NULL, 10), 0, 16 * 1024 * 1024);
}

static void output_goes_on_after_the_program_closes_its_descriptors(void **state)
{
    ewt_tty tty = ewt_tty_sh(*state, "mkfifo gate; echo a; exec <&- >&- 2>&-;"
                                     "read _ <gate; echo b >/dev/tty");
    ewt_tty_expect(tty, "a\r\n");
    ew_op *next = ewt_keep(tty.t, ew_stream_read(tty.output, 1, NULL));
    ewt_tty_go(tty);
    assert_string_equal(ew_op_chunk(ewt_ok(tty.t, next))->data, "b");
}

static void a_leftover_that_holds_the_terminal_does_not_hold_up_its_end(void **state)
{
    ewt_tty tty = ewt_tty_start(
        *state, EW_ARGS(ew_spawn_args, .lifetime = EW_LIFETIME_ROOT, .grace_ms = 10,
                        .argv = EWT_LIST("sh", "-c", "trap '' HUP TERM; sleep 100 & echo $!")));
    int32_t leftover = (int32_t)strtol(ewt_read_all(tty.t, tty.output, NULL), NULL, 10);
    assert_true(leftover > 0 && ewt_finish(tty.t, tty.process)->quiescent);
    assert_true(ewt_gone(tty.t, leftover));
}

static void a_terminal_has_collected_output_a_control_channel_and_a_timeout(void **state)
{
    ewt *t = *state;
    ewt_need(t, "terminal");
    ewt_need(t, "control");
    ew_process *terminal = ewt_terminal(
        t,
        EW_ARGS(ew_spawn_args, .stdout_mode = EW_STDIO_COLLECT, .control = 1,
                .argv = EWT_LIST("sh", "-c", "echo out; echo err >&2; echo control >&7")),
        NULL);
    ewt_read_until(t, ewt_stream(t, terminal, EW_CONTROL), "control\n");
    assert_string_equal(ewt_output(t, terminal, EW_STDOUT), "out\r\nerr\r\n");

    terminal =
        ewt_terminal(t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("cat"), .timeout_ms = 10), NULL);
    assert_true(ewt_finish(t, terminal)->timed_out);
}

static void a_cancelled_allocation_is_not_published_and_leaves_nothing(void **state)
{
    ewt *t = *state;
    ewt_need(t, "terminal");
    const char *mark = ewt_path(t, "mark");
    ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", "read x", mark));
    for (uint64_t i = 0; i < 8; i++) {
        ew_op *open = ewt_keep(t, ew_terminal_open(t->world, args, ewt_token(t, i / 2)));
        if (i < 2)
            ew_op_cancel(open);
        ew_code code = ewt_wait(t, open);
        ew_process *terminal = ew_op_take_process(open);
        assert_int_equal(terminal != NULL, code == EW_OK);
        if (terminal)
            ewt_ok(t, ew_process_terminate(ewt_own(t, terminal), NULL));
        else
            assert_int_equal(code, i < 2 ? EW_CANCELLED : EW_TIMED_OUT);
        assert_string_equal(ewt_sh(t, "grep -ls \"$PWD/mar[k]\" /proc/[0-9]*/cmdline; true"), "");
    }
}

static void terminate_hangs_up_so_an_idle_shell_does_not_sit_out_the_grace(void **state)
{
    ewt_tty tty = ewt_tty_bash(*state);
    const ew_status *status = ew_op_status(ewt_ok(tty.t, ew_process_terminate(tty.process, NULL)));
    assert_true(status->quiescent);
    assert_int_not_equal(status->signal, SIGKILL);
}

static void a_reader_that_slept_through_the_hang_up_does_not_sit_out_the_grace(void **state)
{
    ewt *t = *state;
    ewt_need(t, "input_wait");
    ewt_tty tty = ewt_tty_start(t, EW_ARGS(ew_spawn_args, .grace_ms = 30000,
                                           .argv = EWT_LIST(ewt_child(t, "waiter"), "late")));
    ewt_tty_expect(tty, "now");
    const ew_status *status = ew_op_status(ewt_ok(t, ew_process_terminate(tty.process, NULL)));
    assert_true(status->signal == SIGHUP || status->exit_code == 0);
}

static void terminate_empties_the_range_and_leaves_no_operation_pending(void **state)
{
    ewt *t = *state;
    ewt_tty tty =
        ewt_tty_start(t, EW_ARGS(ew_spawn_args, .grace_ms = 10,
                                 .argv = EWT_LIST("sh", "-c",
                                                  "stty raw -echo; trap '' HUP TERM;"
                                                  "(setsid sleep 100 & echo $!); exec sleep 100")));
    int32_t daemon = (int32_t)strtol(ewt_tty_expect(tty, "\n"), NULL, 10);
    assert_true(daemon > 0);
    ew_op *pending[] = {ewt_tty_flood(tty, 'x'),
                        ewt_keep(t, ew_terminal_write(tty.process, "y", 1, NULL)),
                        ewt_keep(t, ew_terminal_resize(tty.process, 5, 5, NULL)),
                        ewt_keep(t, ew_terminal_wait_input(tty.process, NULL, NULL))};

    assert_true(ew_op_status(ewt_ok(t, ew_process_terminate(tty.process, NULL)))->quiescent);
    for (size_t i = 0; i < sizeof pending / sizeof pending[0]; i++) {
        assert_true(ew_op_settled(pending[i]));
        assert_int_equal(ew_op_code(pending[i]), EW_CLOSED);
    }
    assert_true(ewt_gone(t, tty.pid));
    assert_true(ewt_gone(t, daemon));
}

static void operations_after_the_exit_are_closed(void **state)
{
    ewt_tty tty = ewt_tty_sh(*state, "true");
    ewt_finish(tty.t, tty.process);
    ew_op *write = ewt_fails(tty.t, ew_terminal_write(tty.process, "x", 1, NULL), EW_CLOSED);
    assert_int_equal(ew_op_effect(write), EW_EFFECT_NONE);
    ewt_fails(tty.t, ew_terminal_resize(tty.process, 1, 1, NULL), EW_CLOSED);
    ewt_fails(tty.t, ew_terminal_inspect(tty.process, NULL), EW_CLOSED);
    ewt_fails(tty.t, ew_terminal_wait_input(tty.process, NULL, NULL), EW_CLOSED);
    ewt_fails(tty.t, ew_terminal_signal(tty.process, SIGINT, NULL), EW_CLOSED);
}

/* A newline or a Ctrl-D would hand the unfinished line to the reader. */
static void closing_types_nothing(void **state)
{
    ewt *t = *state;
    ewt_tty tty = ewt_tty_start(
        t, EW_ARGS(ew_spawn_args, .grace_ms = 50,
                   .argv = EWT_LIST("sh", "-c", "trap '' HUP TERM; exec cat >typed")));
    ewt_tty_await_program(tty, "cat");
    ewt_tty_type(tty, "unfinished");
    ewt_tty_expect(tty, "unfinished");
    ewt_drop(t, tty.process);
    ewt_await_gone(t, tty.pid);
    assert_string_equal(ewt_get(t, "typed", NULL), "");
}

static void kill_spares_the_root_and_what_was_listed(void **state)
{
    ewt_tty tty =
        ewt_tty_sh(*state, "stty -echo; sleep 90 & echo $!; read x;"
                           " (setsid sleep 90 & echo $!); sleep 90 & echo up; wait $!; read x");
    ewt *t = tty.t;
    int32_t old = (int32_t)strtol(ewt_tty_expect(tty, "\n"), NULL, 10);
    const ew_members *before = ew_op_members(ewt_ok(t, ew_process_members(tty.process, NULL)));
    ewt_tty_type(tty, "\n");
    int32_t daemon = (int32_t)strtol(ewt_tty_expect(tty, "up"), NULL, 10);
    ewt_ok(t, ew_terminal_kill(tty.process,
                               EW_ARGS(ew_terminal_kill_args, .spare = before->members), NULL));
    assert_int_equal(ew_op_members(ewt_ok(t, ew_process_members(tty.process, NULL)))->count, 2);
    ewt_await_gone(t, daemon);
    assert_false(ewt_gone(t, old));
    ewt_ok(t, ew_terminal_kill(tty.process, NULL, NULL));
    assert_int_equal(ew_op_members(ewt_ok(t, ew_process_members(tty.process, NULL)))->count, 1);
}

EWT_GROUP(terminals_lifetime, EWT_TEST(the_child_leads_a_session_on_its_terminal),
          EWT_TEST(size_and_term_have_defaults_and_can_be_set),
          EWT_TEST(a_size_out_of_range_is_invalid), EWT_TEST(a_failed_launch_names_its_stage),
          EWT_TEST(terminal_calls_on_a_plain_process_are_invalid),
          EWT_TEST(all_output_arrives_exactly_before_the_end),
          EWT_TEST(output_can_be_read_long_after_the_exit),
          EWT_TEST(output_that_nobody_reads_holds_the_program_back),
          EWT_TEST(output_goes_on_after_the_program_closes_its_descriptors),
          EWT_TEST(a_leftover_that_holds_the_terminal_does_not_hold_up_its_end),
          EWT_TEST(a_terminal_has_collected_output_a_control_channel_and_a_timeout),
          EWT_TEST(a_cancelled_allocation_is_not_published_and_leaves_nothing),
          EWT_TEST(terminate_hangs_up_so_an_idle_shell_does_not_sit_out_the_grace),
          EWT_TEST(a_reader_that_slept_through_the_hang_up_does_not_sit_out_the_grace),
          EWT_TEST(terminate_empties_the_range_and_leaves_no_operation_pending),
          EWT_TEST(operations_after_the_exit_are_closed), EWT_TEST(closing_types_nothing),
          EWT_TEST(kill_spares_the_root_and_what_was_listed));
