/* Writing, resizing and signalling: their order, their cancellation, and long lines. */
#include "helpers.h"

#include <signal.h>
#include <string.h>

static void assert_typed(ewt_tty tty, const char *expected)
{
    assert_int_equal(ewt_finish(tty.t, tty.process)->exit_code, 0);
    size_t length;
    const char *typed = ewt_get(tty.t, "typed", &length);
    assert_int_equal(length, strlen(expected));
    assert_memory_equal(typed, expected, length);
}

static void every_byte_value_reaches_a_raw_program(void **state)
{
    ewt_tty tty = ewt_tty_after(*state, "stty raw -echo -iexten", "head -c 100000 >typed");
    unsigned char *bytes = ewt_alloc(tty.t, 100000);
    for (size_t i = 0; i < 100000; i++)
        bytes[i] = (unsigned char)(i < 50000 ? i : i | 0x80);
    ewt_ok(tty.t, ew_terminal_write(tty.process, bytes, 100000, NULL));
    ewt_finish(tty.t, tty.process);

    size_t length;
    const char *typed = ewt_get(tty.t, "typed", &length);
    assert_int_equal(length, 100000);
    assert_memory_equal(typed, bytes, length);
}

static void writes_take_effect_in_the_order_issued(void **state)
{
    ewt_tty tty = ewt_tty_after(*state, "stty -echo", "cat >typed");
    const char *expected = "";
    for (int i = 0; i < 20; i++) {
        const char *line = ewt_repeat(tty.t, (char)('a' + i), i % 5 ? 3 : 9000, "\n");
        ewt_keep(tty.t, ew_terminal_write(tty.process, line, strlen(line), NULL));
        expected = ewt_format(tty.t, "%s%s", expected, line);
    }
    ewt_tty_type(tty, "\x04");
    assert_typed(tty, expected);
}

static void a_resize_comes_before_a_later_write_and_signals_the_program(void **state)
{
    ewt_tty tty =
        ewt_tty_after(*state, "stty -echo; trap 'echo winch' WINCH", "read x || read x; stty size");
    ewt_keep(tty.t, ew_terminal_resize(tty.process, 50, 132, NULL));
    ewt_tty_type(tty, "\n");
    assert_string_equal(ewt_read_all(tty.t, tty.output, NULL), "winch\r\n50 132\r\n");
}

static void a_resize_waits_behind_a_blocked_write_and_inspect_does_not(void **state)
{
    ewt_tty tty = ewt_tty_gated(*state, "stty raw -echo", "cat >/dev/null");
    ew_op *write = ewt_tty_flood(tty, 'x');
    ew_op *resize = ewt_keep(tty.t, ew_terminal_resize(tty.process, 50, 132, NULL));
    assert_int_equal(ewt_tty_inspect(tty)->rows, 24);
    assert_false(ew_op_settled(write) || ew_op_settled(resize));

    ewt_tty_go(tty);
    ewt_ok(tty.t, resize);
    assert_int_equal(ew_op_written(ewt_ok(tty.t, write))->bytes, EWT_TTY_FLOOD);
    assert_int_equal(ewt_tty_inspect(tty)->rows, 50);
}

static void a_signal_does_not_wait_behind_a_blocked_write(void **state)
{
    ewt_tty tty = ewt_tty_after(*state, "stty raw -echo", "exec sleep 100");
    ew_op *write = ewt_tty_flood(tty, 'x');
    ewt_ok(tty.t, ew_terminal_signal(tty.process, SIGTERM, NULL));
    assert_int_equal(ewt_finish(tty.t, tty.process)->signal, SIGTERM);
    assert_int_equal(ew_op_effect(ewt_fails(tty.t, write, EW_CLOSED)), EW_EFFECT_PARTIAL);
}

static void a_cancelled_write_reports_its_bytes_and_no_more_go_in(void **state)
{
    ewt_tty tty = ewt_tty_gated(*state, "stty raw -echo", "head -n 1 >typed");
    ew_op *write = ewt_tty_flood(tty, 'x');
    ewt_tty_inspect(tty); /* it passes the write only once that has begun */
    ew_op_cancel(write);
    ewt_fails(tty.t, write, EW_CANCELLED);
    assert_int_equal(ew_op_effect(write), EW_EFFECT_PARTIAL);
    size_t bytes = ew_op_written(write)->bytes;
    assert_in_range(bytes, 1, EWT_TTY_FLOOD - 1);

    ewt_tty_go(tty);
    ewt_tty_type(tty, "end\n");
    assert_typed(tty, ewt_repeat(tty.t, 'x', bytes, "end\n"));
}

static void a_cancelled_queued_operation_has_no_effect(void **state)
{
    ewt_tty tty = ewt_tty_gated(*state, "stty raw -echo", "head -n 1 >typed; stty size");
    ewt *t = tty.t;
    ewt_tty_flood(tty, 'x');
    ew_cancel *cancel = ewt_token(t, 0);
    ew_op *write = ewt_keep(t, ew_terminal_write(tty.process, "never", 5, cancel));
    ew_op *resize = ewt_keep(t, ew_terminal_resize(tty.process, 5, 5, cancel));
    ewt_keep(t, ew_terminal_write(tty.process, "end\n", 4, NULL));
    ewt_tty_inspect(tty);

    ew_cancel_request(cancel);
    assert_int_equal(ew_op_effect(ewt_fails(t, write, EW_CANCELLED)), EW_EFFECT_NONE);
    assert_int_equal(ew_op_effect(ewt_fails(t, resize, EW_CANCELLED)), EW_EFFECT_NONE);
    assert_int_equal(ew_op_written(write)->bytes, 0);
    ewt_tty_go(tty);
    assert_string_equal(ewt_read_all(t, tty.output, NULL), "24 80\n");
    assert_typed(tty, ewt_repeat(t, 'x', EWT_TTY_FLOOD, "end\n"));
}

static void a_long_canonical_line_arrives_whole(void **state)
{
    ewt_tty tty = ewt_tty_after(*state, "stty -echo", "cat >typed");
    const size_t lengths[] = {4094, 4095, 4096, 8190, 10000};
    const char *expected = "";
    for (size_t i = 0; i < sizeof lengths / sizeof lengths[0]; i++) {
        const char *line = ewt_repeat(tty.t, (char)('a' + i), lengths[i], "\n");
        ewt_tty_type(tty, line);
        expected = ewt_format(tty.t, "%s%s", expected, line);
    }
    ewt_tty_type(tty, "\x04");
    assert_typed(tty, expected);
}

static void a_long_line_made_of_many_writes_arrives_whole(void **state)
{
    ewt_tty tty = ewt_tty_after(*state, "stty -echo", "read -r line; printf %s \"$line\" >typed");
    for (int i = 0; i < 12; i++)
        ewt_tty_type(tty, ewt_repeat(tty.t, 'x', 819, ""));
    ewt_tty_type(tty, "\r");
    assert_typed(tty, ewt_repeat(tty.t, 'x', (size_t)12 * 819, ""));
}

static void a_long_line_that_cannot_be_passed_on_is_refused_or_whole(void **state)
{
    ewt_tty tty = ewt_tty_after(*state, "stty -echo eof undef", "head -n 1 >typed");
    const char *line = ewt_repeat(tty.t, 'x', 10000, "\n");
    ew_op *write = ewt_keep(tty.t, ew_terminal_write(tty.process, line, strlen(line), NULL));
    if (ewt_wait(tty.t, write) != EW_OK) {
        assert_int_equal(ew_op_code(write), EW_TOO_LARGE);
        line = ewt_repeat(tty.t, 'x', ew_op_written(write)->bytes, "\n");
        ewt_tty_type(tty, "\n");
    }
    assert_typed(tty, line);
}

static void a_signal_goes_to_the_foreground_group_and_returns_its_id(void **state)
{
    ewt_tty tty = ewt_tty_bash(*state);
    const int32_t signals[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++) {
        ewt_tty_type(tty, "sleep 100\n");
        int32_t job = ewt_tty_await_program(tty, "sleep")->group;
        assert_int_not_equal(job, tty.pid);
        ew_op *signal = ewt_ok(tty.t, ew_terminal_signal(tty.process, signals[i], NULL));
        assert_int_equal(ew_op_signalled(signal)->group, job);
        ewt_tty_type(tty, "echo status $?\n");
        ewt_tty_expect(tty, ewt_format(tty.t, "status %d", 128 + signals[i]));
    }
}

static void a_signal_is_real_and_reaches_every_member_of_the_group(void **state)
{
    ewt_tty tty = ewt_tty_after(*state, "stty raw -echo; trap : INT",
                                "sh -c 'echo in; exec sleep 100'; echo status $?");
    ewt_tty_expect(tty, "in\n");
    ewt_fails(tty.t, ew_terminal_signal(tty.process, 65, NULL), EW_INVALID);
    ewt_ok(tty.t, ew_terminal_signal(tty.process, SIGINT, NULL));
    ewt_tty_expect(tty, "status 130");
}

EWT_GROUP(terminals_input, EWT_TEST(every_byte_value_reaches_a_raw_program),
          EWT_TEST(writes_take_effect_in_the_order_issued),
          EWT_TEST(a_resize_comes_before_a_later_write_and_signals_the_program),
          EWT_TEST(a_resize_waits_behind_a_blocked_write_and_inspect_does_not),
          EWT_TEST(a_signal_does_not_wait_behind_a_blocked_write),
          EWT_TEST(a_cancelled_write_reports_its_bytes_and_no_more_go_in),
          EWT_TEST(a_cancelled_queued_operation_has_no_effect),
          EWT_TEST(a_long_canonical_line_arrives_whole),
          EWT_TEST(a_long_line_made_of_many_writes_arrives_whole),
          EWT_TEST(a_long_line_that_cannot_be_passed_on_is_refused_or_whole),
          EWT_TEST(a_signal_goes_to_the_foreground_group_and_returns_its_id),
          EWT_TEST(a_signal_is_real_and_reaches_every_member_of_the_group));
