/* Inspection, and the evidence for input wait. */
#include "helpers.h"

#include <signal.h>
#include <string.h>

/* Returns once the child is on its way into the call. */
static ewt_tty start_waiter(ewt *t, const char *how, const char *file)
{
    ewt_need(t, "input_wait");
    ewt_tty tty = ewt_tty_start(
        t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST(ewt_child(t, "waiter"), how, file)));
    ewt_tty_expect(tty, "now\r\n");
    return tty;
}

static void assert_not_waiting(ewt_tty tty)
{
    const ew_terminal_state *seen = ewt_tty_inspect(tty);
    assert_int_equal(seen->input_wait, EW_INPUT_NO);
    assert_int_equal(seen->evidence, EW_EVIDENCE_NONE);
}

static void inspect_gives_the_foreground_its_name_and_the_modes(void **state)
{
    ewt_tty tty = ewt_tty_sh(*state, "exec cat");
    const ew_terminal_state *seen = ewt_tty_await_program(tty, "cat");
    assert_int_equal(seen->group, tty.pid);
    assert_true(seen->echo && seen->canonical);
    assert_true(seen->rows == 24 && seen->columns == 80);

    seen = ewt_tty_inspect(ewt_tty_after(*state, "stty -echo", "cat"));
    assert_true(!seen->echo && seen->canonical);
    seen = ewt_tty_inspect(ewt_tty_after(*state, "stty -icanon", "cat"));
    assert_true(seen->echo && !seen->canonical);
}

static void each_way_of_waiting_is_seen_under_any_descriptor(void **state)
{
    static const struct {
        const char *how;
        const char *file;
        ew_evidence evidence;
    } ways[] = {{"read", NULL, EW_EVIDENCE_READ},       {"readv", "/dev/tty", EW_EVIDENCE_READ},
                {"thread", NULL, EW_EVIDENCE_READ},     {"select", NULL, EW_EVIDENCE_POLL},
                {"poll", "/dev/tty", EW_EVIDENCE_POLL}, {"epoll", "/dev/tty", EW_EVIDENCE_POLL},
                {"nested", NULL, EW_EVIDENCE_POLL}};
    for (size_t i = 0; i < sizeof ways / sizeof ways[0]; i++) {
        ewt_tty tty = start_waiter(*state, ways[i].how, ways[i].file);
        assert_int_equal(ewt_tty_wait_input(tty)->evidence, ways[i].evidence);
        assert_int_equal(ewt_tty_inspect(tty)->evidence, ways[i].evidence);
    }
}

static void waiting_on_anything_else_is_not_input_wait(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo fifo");
    ewt_tty other = ewt_tty_sh(t, "printf %s, $(tty); exec sleep 100");
    char *other_path = ewt_format(t, "%s", ewt_tty_expect(other, ","));
    other_path[strlen(other_path) - 1] = '\0';

    const char *const ways[][2] = {{"read", "fifo"},  {"select", "fifo"},   {"poll", "fifo"},
                                   {"epoll", "fifo"}, {"read", other_path}, {"hangup", NULL}};
    for (size_t i = 0; i < sizeof ways / sizeof ways[0]; i++) {
        ewt_tty tty = start_waiter(t, ways[i][0], ways[i][1]);
        ewt_await_state(t, tty.pid, 'S');
        assert_not_waiting(tty);
    }
}

static void a_pipeline_waits_only_when_a_member_reads_the_terminal(void **state)
{
    ewt_need(*state, "input_wait");
    ewt_tty tty = ewt_tty_sh(*state, "sleep 100 | { echo $$; exec cat; }");
    ewt_tty_expect(tty, "\n");
    ewt_fails(tty.t, ew_terminal_wait_input(tty.process, NULL, ewt_token(tty.t, 50)), EW_TIMED_OUT);
    assert_not_waiting(tty);

    tty = ewt_tty_sh(*state, "sleep 100 | (cat /dev/tty; true)");
    assert_int_equal(ewt_tty_wait_input(tty)->evidence, EW_EVIDENCE_READ);
}

static void a_stopped_reader_is_not_waiting(void **state)
{
    ewt_tty tty = start_waiter(*state, "read", NULL);
    ewt_tty_wait_input(tty);
    ewt_ok(tty.t, ew_terminal_signal(tty.process, SIGSTOP, NULL));
    assert_not_waiting(tty);
    ewt_await_state(tty.t, tty.pid, 'T');
    assert_not_waiting(tty);
    ewt_ok(tty.t, ew_terminal_signal(tty.process, SIGCONT, NULL));
    ewt_tty_wait_input(tty);
}

static void a_poller_in_the_background_is_not_waiting(void **state)
{
    ewt_need(*state, "input_wait");
    ewt_tty tty = ewt_tty_bash(*state);
    ewt_tty_type(tty, ewt_format(tty.t, "'%s' poll & sleep 100\n", ewt_child(tty.t, "waiter")));
    ewt_tty_expect(tty, "now\r\n");
    ewt_tty_await_program(tty, "sleep");
    ewt_fails(tty.t, ew_terminal_wait_input(tty.process, NULL, ewt_token(tty.t, 30)), EW_TIMED_OUT);
}

/* Root may see the read itself. */
static void a_password_prompt_that_cannot_be_inspected_shows_as_echo_off(void **state)
{
    ewt_tty tty = start_waiter(*state, "password", NULL);
    const ew_terminal_state *seen = ewt_tty_wait_input(tty);
    assert_true(seen->canonical && !seen->echo);
    if (seen->evidence != EW_EVIDENCE_READ || strcmp(ewt_sh(tty.t, "id -u"), "0\n") != 0)
        assert_int_equal(seen->evidence, EW_EVIDENCE_ECHO_OFF);
}

static void another_program_that_cannot_be_inspected_is_unknown(void **state)
{
    ewt_tty tty = start_waiter(*state, "secret", NULL);
    ewt_await_state(tty.t, tty.pid, 'S');
    const ew_terminal_state *seen = ewt_tty_inspect(tty);
    if (seen->evidence != EW_EVIDENCE_READ || strcmp(ewt_sh(tty.t, "id -u"), "0\n") != 0)
        assert_int_equal(seen->input_wait, EW_INPUT_UNKNOWN);
}

static void poll_evidence_can_be_ruled_out(void **state)
{
    ewt *t = *state;
    ewt_need(t, "input_wait");
    ewt_tty tty = ewt_tty_sh(t, ewt_format(t, "'%s' poll; exec cat", ewt_child(t, "waiter")));
    ew_op *wait = ewt_keep(
        t, ew_terminal_wait_input(tty.process, EW_ARGS(ew_wait_input_args, .no_poll = 1), NULL));
    assert_int_equal(ewt_tty_wait_input(tty)->evidence, EW_EVIDENCE_POLL);
    ewt_tty_type(tty, "\n");
    const ew_terminal_state *seen = ew_op_terminal_state(ewt_ok(t, wait));
    assert_int_equal(seen->evidence, EW_EVIDENCE_READ);
    assert_string_equal(seen->program, "cat");
}

static void the_wait_before_a_write_is_never_reported_after_it(void **state)
{
    ewt *t = *state;
    ewt_tty tty =
        ewt_tty_after(t, "mkfifo gate; exec 3<>gate", "while read x; do read _ <&3; done");
    for (int i = 0; i < 10; i++) {
        ewt_tty_wait_input(tty);
        ewt_keep(t, ew_terminal_write(tty.process, "\n", 1, NULL));
        ew_op *look = ewt_keep(t, ew_terminal_inspect(tty.process, NULL));
        ew_op *wait = ewt_keep(t, ew_terminal_wait_input(tty.process, NULL, NULL));
        assert_int_equal(ew_op_terminal_state(ewt_ok(t, look))->input_wait, EW_INPUT_NO);
        assert_false(ew_op_settled(wait));
        ewt_tty_go(tty);
        ewt_ok(t, wait);
    }
}

static void an_unfinished_line_leaves_its_reader_waiting(void **state)
{
    ewt_tty tty = start_waiter(*state, "read", NULL);
    ewt_tty_type(tty, "no newline");
    assert_int_equal(ewt_tty_wait_input(tty)->evidence, EW_EVIDENCE_READ);
}

static void the_state_says_how_far_to_read_for_the_prompt(void **state)
{
    ewt_tty tty = ewt_tty_sh(*state, "printf %06000d 0; printf 'name? '; read x");
    const char *shown = "";
    const ew_terminal_state *seen;
    do {
        seen = ewt_tty_wait_input(tty);
        while (strlen(shown) < seen->output_bytes) {
            ew_op *read = ewt_ok(tty.t, ew_stream_read(tty.output, 0, NULL));
            shown = ewt_format(tty.t, "%s%s", shown, ew_op_chunk(read)->data);
        }
    } while (seen->output_behind);
    assert_int_equal(seen->output_bytes, 6006);
    assert_string_equal(shown, ewt_repeat(tty.t, '0', 6000, "name? "));
}

static void wait_input_ends_with_the_terminal(void **state)
{
    ewt_need(*state, "input_wait");
    ewt_tty tty = ewt_tty_gated(*state, ":", "exit");
    ew_op *wait = ewt_keep(tty.t, ew_terminal_wait_input(tty.process, NULL, NULL));
    ewt_tty_go(tty);
    ewt_fails(tty.t, wait, EW_CLOSED);
}

EWT_GROUP(terminals_waiting, EWT_TEST(inspect_gives_the_foreground_its_name_and_the_modes),
          EWT_TEST(each_way_of_waiting_is_seen_under_any_descriptor),
          EWT_TEST(waiting_on_anything_else_is_not_input_wait),
          EWT_TEST(a_pipeline_waits_only_when_a_member_reads_the_terminal),
          EWT_TEST(a_stopped_reader_is_not_waiting),
          EWT_TEST(a_poller_in_the_background_is_not_waiting),
          EWT_TEST(a_password_prompt_that_cannot_be_inspected_shows_as_echo_off),
          EWT_TEST(another_program_that_cannot_be_inspected_is_unknown),
          EWT_TEST(poll_evidence_can_be_ruled_out),
          EWT_TEST(the_wait_before_a_write_is_never_reported_after_it),
          EWT_TEST(an_unfinished_line_leaves_its_reader_waiting),
          EWT_TEST(the_state_says_how_far_to_read_for_the_prompt),
          EWT_TEST(wait_input_ends_with_the_terminal));
