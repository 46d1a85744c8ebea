/* execworld run --pty, driven through a terminal as a person would drive it. */
#include "helpers.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* Runs `line` in it, and then shows its status and whether our terminal is as it was. */
static ewt_tty start_command(ewt *t, const char *line)
{
    const char *script = "before=$(stty -g); \"$EXECWORLD\" run --pty -- sh -c \"$0\";"
                         "echo status $?; test \"$before\" = \"$(stty -g)\" && echo restored";
    return ewt_tty_start(t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", script, line),
                                    .rows = 30, .columns = 100, .term = "vt220"));
}

static const char *rest_of(ewt_tty tty)
{
    return ewt_read_all(tty.t, tty.output, NULL);
}

static int32_t command_pid(ewt_tty tty)
{
    const char *children = ewt_sh(tty.t, "cat /proc/%d/task/%d/children", tty.pid, tty.pid);
    return (int32_t)strtol(children, NULL, 10);
}

static void the_program_gets_our_size_and_term_and_gives_its_status(void **state)
{
    assert_string_equal(rest_of(start_command(*state, "stty size; echo $TERM; exit 7")),
                        "30 100\r\nvt220\r\nstatus 7\r\nrestored\r\n");
}

static void keys_go_through_at_once_and_are_echoed_once(void **state)
{
    ewt_tty tty = start_command(*state, "printf 'name? '; read x; echo \"hello $x\"");
    ewt_tty_expect(tty, "name? ");
    ewt_tty_type(tty, "A");
    assert_string_equal(ewt_tty_expect(tty, "A"), "A");
    ewt_tty_type(tty, "da\r");
    assert_string_equal(rest_of(tty), "da\r\nhello Ada\r\nstatus 0\r\nrestored\r\n");
}

static void ctrl_c_goes_to_the_program(void **state)
{
    ewt_tty tty =
        start_command(*state, "trap 'exit 9' INT; stty -echo; sh -c 'printf in; exec sleep 60'");
    ewt_tty_expect(tty, "in");
    ewt_tty_type(tty, "\x03");
    assert_string_equal(rest_of(tty), "status 9\r\nrestored\r\n");
}

static void a_change_of_size_reaches_the_program(void **state)
{
    ewt_tty tty =
        start_command(*state, "trap 'stty size; exit 0' WINCH; sleep 60 & printf in; wait");
    ewt_tty_expect(tty, "in");
    ewt_ok(tty.t, ew_terminal_resize(tty.process, 41, 77, NULL));
    assert_string_equal(rest_of(tty), "41 77\r\nstatus 0\r\nrestored\r\n");
}

static void being_terminated_shows_the_last_words_and_restores_the_terminal(void **state)
{
    ewt_tty tty = start_command(
        *state, "trap '' HUP; trap 'echo bye; exit' TERM; sh -c 'printf in; exec sleep 60' & wait");
    ewt_tty_expect(tty, "in");
    ewt_sh(tty.t, "kill -TERM %d", command_pid(tty));
    const char *shown = rest_of(tty);
    ewt_assert_contains(shown, "bye\r\n");
    ewt_assert_contains(shown, "status 143\r\nrestored\r\n");
}

static void raw_mode_comes_back_when_the_command_is_continued(void **state)
{
    ewt_tty tty = start_command(*state, "printf in; read x");
    ewt_tty_expect(tty, "in");
    ewt_sh(tty.t,
           "exec </proc/%d/fd/0; stty icanon; kill -CONT %d;"
           "until stty | grep -q -e -icanon; do :; done",
           tty.pid, command_pid(tty));
    assert_false(ewt_tty_inspect(tty)->canonical);
}

static void piped_input_is_typed_and_its_end_is_seen_by_every_reader(void **state)
{
    ewt_sh(*state, "{ echo one; printf %%010000d 0; } | "
                   "\"$EXECWORLD\" run --pty -- sh -c 'cat >typed; cat' >/dev/null");
    assert_string_equal(ewt_get(*state, "typed", NULL),
                        ewt_format(*state, "one\n%s", ewt_repeat(*state, '0', 10000, "")));
}

static void the_end_of_piped_input_ends_a_line_editor_with_or_without_a_newline(void **state)
{
    const char *command = "HISTFILE= \"$EXECWORLD\" run --pty bash --norc";
    assert_int_equal(ewt_sh_status(*state, "echo '(exit 4)' | %s", command), 4);
    assert_int_equal(ewt_sh_status(*state, "printf '(exit 5)' | %s", command), 5);
}

static void a_reader_that_goes_away_ends_the_program(void **state)
{
    const char *shown = ewt_sh(*state, "{ \"$EXECWORLD\" run --pty yes; echo $? >status; } | "
                                       "head -n 1; cat status");
    assert_string_equal(shown, "y\r\n141\n");
}

static void a_missing_program_and_a_timeout_give_their_statuses(void **state)
{
    assert_int_equal(ewt_sh_status(*state, "\"$EXECWORLD\" run --pty no-such-program"), 127);
    assert_int_equal(ewt_sh_status(*state, "\"$EXECWORLD\" run --pty --timeout 0.01 sleep 20"),
                     124);
}

static void sigquit_restores_the_terminal(void **state)
{
    ewt *t = *state;
    ewt_tty tty = start_command(t, "printf in; exec sleep 60");
    ewt_tty_expect(tty, "in");
    ewt_sh(t, "kill -QUIT %d", command_pid(tty));
    ewt_assert_contains(rest_of(tty), "status 131\r\nrestored\r\n");
}

EWT_MAIN(EWT_TEST(the_program_gets_our_size_and_term_and_gives_its_status),
         EWT_TEST(keys_go_through_at_once_and_are_echoed_once),
         EWT_TEST(ctrl_c_goes_to_the_program), EWT_TEST(a_change_of_size_reaches_the_program),
         EWT_TEST(being_terminated_shows_the_last_words_and_restores_the_terminal),
         EWT_TEST(raw_mode_comes_back_when_the_command_is_continued),
         EWT_TEST(piped_input_is_typed_and_its_end_is_seen_by_every_reader),
         EWT_TEST(the_end_of_piped_input_ends_a_line_editor_with_or_without_a_newline),
         EWT_TEST(a_reader_that_goes_away_ends_the_program),
         EWT_TEST(a_missing_program_and_a_timeout_give_their_statuses),
         EWT_TEST(sigquit_restores_the_terminal))
