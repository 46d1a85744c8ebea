/* How the local provider passes on lines that are too long for the kernel. */
#include "helpers.h"

#include <signal.h>
#include <string.h>

static const char *typed_by(ewt_tty tty)
{
    ewt_finish(tty.t, tty.process);
    size_t length;
    const char *typed = ewt_get(tty.t, "typed", &length);
    assert_int_equal(strlen(typed), length);
    return typed;
}

static const char *through_cat(ewt *t, const char *modes, const char *text)
{
    ewt_tty tty = ewt_tty_after(t, ewt_format(t, "stty -echo %s", modes), "cat >typed");
    ewt_tty_type(tty, text);
    ewt_tty_type(tty, "end\n\x04");
    return typed_by(tty);
}

static void a_line_that_fits_comes_in_one_read_and_needs_no_reader(void **state)
{
    ewt_tty tty = ewt_tty_gated(*state, "stty -echo", "dd bs=9000 count=1 of=typed");
    const char *line = ewt_repeat(tty.t, 'x', 4095, "\n");
    ewt_tty_type(tty, line);
    ewt_tty_go(tty);
    assert_string_equal(typed_by(tty), line);
}

static void without_an_end_of_file_key_a_long_line_is_refused_with_no_effect(void **state)
{
    ewt_tty tty = ewt_tty_after(*state, "stty -echo eof undef", "head -n 1 >typed");
    const char *line = ewt_repeat(tty.t, 'x', 4095, "\n");
    ew_op *write = ewt_fails(tty.t, ew_terminal_write(tty.process, line, 4096, NULL), EW_TOO_LARGE);
    assert_int_equal(ew_op_effect(write), EW_EFFECT_NONE);
    ewt_tty_type(tty, line + 1);
    assert_string_equal(typed_by(tty), line + 1);
}

static void a_long_line_typed_ahead_reaches_a_program_that_turns_raw_unchanged(void **state)
{
    ewt_tty tty = ewt_tty_gated(*state, "stty -echo", "stty raw; head -c 10000 >typed");
    const char *line = ewt_repeat(tty.t, 'x', 10000, "");
    ewt_keep(tty.t, ew_terminal_write(tty.process, line, 10000, NULL));
    ewt_tty_inspect(tty);
    ewt_tty_go(tty);
    assert_string_equal(typed_by(tty), line);
}

static void a_long_line_typed_ahead_reaches_a_program_that_turns_canonical_whole(void **state)
{
    ewt_tty tty = ewt_tty_gated(*state, "stty -echo -icanon", "stty icanon; head -n 1 >typed");
    const char *line = ewt_repeat(tty.t, 'x', 10000, "\n");
    ewt_keep(tty.t, ew_terminal_write(tty.process, line, 10001, NULL));
    ewt_tty_inspect(tty);
    ewt_tty_go(tty);
    assert_string_equal(typed_by(tty), line);
}

static void erasing_a_nearly_full_line_never_ends_the_input(void **state)
{
    ewt *t = *state;
    const char *erased = ewt_repeat(t, 'x', 4094, ewt_repeat(t, '\x7f', 4094, "ab"));
    assert_string_equal(through_cat(t, "", erased), "abend\n");
    assert_string_equal(through_cat(t, "", ewt_repeat(t, 'x', 4094, "\x15")), "end\n");
}

static void a_flush_by_the_caller_at_the_limit_is_not_an_end_of_file(void **state)
{
    ewt *t = *state;
    ewt_tty tty = ewt_tty_after(t, "stty -echo", "cat >typed");
    ewt_tty_type(tty, ewt_repeat(t, 'x', 4095, ""));
    ewt_tty_type(tty, "\x04");
    ewt_tty_type(tty, "end\n\x04");
    assert_string_equal(typed_by(tty), ewt_repeat(t, 'x', 4095, "end\n"));
}

static void bytes_that_only_look_like_line_ends_do_not_hide_a_long_line(void **state)
{
    ewt *t = *state;
    assert_string_equal(through_cat(t, "-icrnl", ewt_repeat(t, '\r', 9000, "")),
                        ewt_repeat(t, '\r', 9000, "end\n"));

    char *quoted = ewt_repeat(t, '\n', 18000, "");
    for (size_t i = 0; i < 18000; i += 2)
        quoted[i] = '\x16';
    assert_string_equal(through_cat(t, "", quoted), ewt_repeat(t, '\n', 9000, "end\n"));
}

static void bytes_that_the_kernel_doubles_do_not_overflow_a_line(void **state)
{
    ewt *t = *state;
    assert_string_equal(through_cat(t, "parmrk", ewt_repeat(t, '\xff', 5000, "")),
                        ewt_repeat(t, '\xff', 10000, "end\n"));
}

/* A reader that the machine holds up is rightly taken for none, so one attempt proves nothing. */
static void a_signal_waits_behind_a_write_that_is_being_read(void **state)
{
    for (int attempt = 0; attempt < 20; attempt++) {
        ewt_tty tty = ewt_tty_after(*state, "stty raw -echo", "exec cat >/dev/null");
        ew_op *write = ewt_tty_flood(tty, 'x');
        ewt_ok(tty.t, ew_terminal_signal(tty.process, SIGKILL, NULL));
        if (ewt_wait(tty.t, write) == EW_OK)
            return;
    }
    fail_msg("the signal always came first");
}

EWT_MAIN(EWT_TEST(a_line_that_fits_comes_in_one_read_and_needs_no_reader),
         EWT_TEST(without_an_end_of_file_key_a_long_line_is_refused_with_no_effect),
         EWT_TEST(a_long_line_typed_ahead_reaches_a_program_that_turns_raw_unchanged),
         EWT_TEST(a_long_line_typed_ahead_reaches_a_program_that_turns_canonical_whole),
         EWT_TEST(erasing_a_nearly_full_line_never_ends_the_input),
         EWT_TEST(a_flush_by_the_caller_at_the_limit_is_not_an_end_of_file),
         EWT_TEST(bytes_that_only_look_like_line_ends_do_not_hide_a_long_line),
         EWT_TEST(bytes_that_the_kernel_doubles_do_not_overflow_a_line),
         EWT_TEST(a_signal_waits_behind_a_write_that_is_being_read))
