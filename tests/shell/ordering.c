/* Each race between a turn and a slow provider, stepped by hand. */
#include "helpers.h"

#include <string.h>

#define CONTROL_WRITE "stream.write"
#define KEYS "terminal.write"
#define SIGNAL "terminal.signal"
#define EVIDENCE "terminal.wait_input"

enum {
    /* The effect has happened, and no cancel hurries the answer. */
    IN_FLIGHT = EW_HOLD_AFTER | EW_HOLD_PAST_CANCEL
};

/* Says "ready", counts SIGINTs on its output, and copies its input until the line "end". */
static const char listener[] =
    "sh -c 'trap \"echo INT\" INT; stty -echo; echo ready;"
    " while read -r x || continue; [ \"$x\" != end ]; do echo \"got $x\"; done; stty echo'";

static void hold(ewt *t, const char *name, uint32_t points)
{
    assert_int_equal(ew_delayed_hold(t->world, name, points), EW_OK);
}

static void release(ewt *t, const char *name, uint64_t id)
{
    hold(t, name, 0);
    assert_int_equal(ew_delayed_release(t->world, id), EW_OK);
}

/* A round trip first lets the loop do all that was due. */
static size_t count_held(ewt *t, const char *name)
{
    ewt_ok(t, ew_fs_stat(t->world, EW_ARGS(ew_path_args, .path = t->dir), NULL));
    ew_op *list = ew_delayed_held(t->world, EW_ARGS(ew_held_args, .name = name), NULL);
    return ew_op_held(ewt_ok(t, list))->count;
}

static ew_shell *open_listener(ewt *t)
{
    ew_shell *shell = open_delayed_shell(t);
    assert_string_equal(run_until(t, shell, listener, EW_SHELL_WAITING)->output, "ready\n");
    return shell;
}

static ew_op *send_briefly(ewt *t, ew_shell *shell, const char *text, ew_cancel *cancel)
{
    return ewt_keep(
        t,
        ew_shell_send(shell, EW_ARGS(ew_shell_send_args, .text = text, .timeout_ms = 20), cancel));
}

static ew_op *run_briefly(ewt *t, ew_shell *shell, const char *command)
{
    return ewt_keep(
        t,
        ew_shell_run(shell, EW_ARGS(ew_shell_run_args, .command = command, .timeout_ms = 1), NULL));
}

/* All the output from a cancelled turn up to the next input wait. */
static const char *output_after_cancel(ewt *t, ew_shell *shell, ew_op *turn)
{
    const char *first = ew_op_shell_reply(ewt_fails(t, turn, EW_CANCELLED))->output;
    return ewt_format(t, "%s%s", first ? first : "",
                      ew_op_shell_reply(ewt_ok(t, ew_shell_wait(shell, NULL, NULL)))->output);
}

static void a_second_turn_is_busy(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_listener(t);
    hold(t, KEYS, EW_HOLD_BEFORE);
    ew_op *first = start_send(t, shell, "a\n", NULL);
    ewt_fails(t, start_send(t, shell, "b\n", NULL), EW_BUSY);
    ewt_fails(t, start_run(t, shell, "true", NULL), EW_BUSY);
    ewt_fails(t, ew_shell_wait(shell, NULL, NULL), EW_BUSY);
    ewt_fails(t, ew_shell_interrupt(shell, NULL, NULL), EW_BUSY);
    ewt_ok(t, ew_shell_screen(shell, NULL));
    release(t, KEYS, ewt_held(t, t->world, KEYS, EW_HOLD_BEFORE));
    assert_string_equal(expect(t, first, EW_SHELL_WAITING)->output, "got a\n");
}

static void a_cancel_before_the_write_suppresses_a_command(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_delayed_shell(t);
    hold(t, SIGNAL, EW_HOLD_BEFORE);
    hold(t, CONTROL_WRITE, EW_HOLD_BEFORE);
    ew_op *run = start_run(t, shell, "echo ran", NULL);
    ewt_held(t, t->world, CONTROL_WRITE, EW_HOLD_BEFORE);
    ew_op_cancel(run);
    assert_int_equal(ew_op_effect(ewt_fails(t, run, EW_CANCELLED)), EW_EFFECT_NONE);
    assert_int_equal(count_held(t, NULL), 0);
    hold(t, CONTROL_WRITE, 0);
    assert_run(t, shell, "echo next", 0, "next\n");
}

static void a_cancel_before_the_write_suppresses_keys(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_listener(t);
    hold(t, KEYS, EW_HOLD_BEFORE);
    ew_op *send = start_send(t, shell, "a\n", NULL);
    ewt_held(t, t->world, KEYS, EW_HOLD_BEFORE);
    ew_op_cancel(send);
    assert_int_equal(ew_op_effect(ewt_fails(t, send, EW_CANCELLED)), EW_EFFECT_NONE);
    hold(t, KEYS, 0);
    assert_string_equal(send_until(t, shell, "b\n", EW_SHELL_WAITING)->output, "got b\n");
}

static void a_cancel_during_a_commands_write_signals_only_after_it_lands(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo begun");
    ew_shell *shell = open_delayed_shell(t);
    hold(t, SIGNAL, EW_HOLD_BEFORE);
    hold(t, CONTROL_WRITE, IN_FLIGHT);
    ew_op *run = start_run(t, shell, "sh -c ': >begun; exec sleep 20'", NULL);
    uint64_t write = ewt_held(t, t->world, CONTROL_WRITE, EW_HOLD_AFTER);
    hold(t, CONTROL_WRITE, 0);
    ew_op_cancel(run);
    ewt_sh(t, "cat begun");
    assert_int_equal(count_held(t, SIGNAL), 0);
    release(t, CONTROL_WRITE, write);
    uint64_t signal = ewt_held(t, t->world, SIGNAL, EW_HOLD_BEFORE);
    assert_false(ew_op_settled(run));
    release(t, SIGNAL, signal);
    assert_int_equal(ew_op_effect(ewt_fails(t, run, EW_CANCELLED)), EW_EFFECT_PARTIAL);
    assert_done(t, ew_shell_wait(shell, NULL, NULL), 130, "");
}

static void a_cancel_during_a_send_signals_once_and_only_after_it_lands(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_listener(t);
    hold(t, SIGNAL, EW_HOLD_BEFORE);
    hold(t, KEYS, IN_FLIGHT);
    ew_op *send = start_send(t, shell, "a", NULL);
    uint64_t write = ewt_held(t, t->world, KEYS, EW_HOLD_AFTER);
    ew_op_cancel(send);
    assert_int_equal(count_held(t, SIGNAL), 0);
    release(t, KEYS, write);
    release(t, SIGNAL, ewt_held(t, t->world, SIGNAL, EW_HOLD_BEFORE));
    assert_string_equal(output_after_cancel(t, shell, send), "INT\n");
    assert_string_equal(send_until(t, shell, "b\n", EW_SHELL_WAITING)->output, "got ab\n");
}

static void no_signal_follows_a_write_that_failed(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_listener(t);
    hold(t, KEYS, IN_FLIGHT);
    ew_op *send = start_send(t, shell, "a", NULL);
    uint64_t write = ewt_held(t, t->world, KEYS, EW_HOLD_AFTER);
    ew_op_cancel(send);
    assert_int_equal(count_held(t, KEYS), 1);
    hold(t, KEYS, 0);
    assert_int_equal(ew_delayed_fail(t->world, write, EW_IO), EW_OK);
    ewt_fails(t, send, EW_IO);
    assert_string_equal(send_until(t, shell, "b\n", EW_SHELL_WAITING)->output, "got ab\n");
}

static void the_slot_stays_held_after_a_timeout_until_the_write_settles(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_listener(t);
    hold(t, KEYS, EW_HOLD_BEFORE);
    ew_op *send = send_briefly(t, shell, "a\n", NULL);
    expect(t, send, EW_SHELL_RUNNING);
    assert_int_equal(ew_op_effect(send), EW_EFFECT_UNKNOWN);
    ewt_fails(t, start_send(t, shell, "b\n", NULL), EW_BUSY);
    release(t, KEYS, ewt_held(t, t->world, KEYS, EW_HOLD_BEFORE));
    assert_string_equal(expect(t, ew_shell_wait(shell, NULL, NULL), EW_SHELL_WAITING)->output,
                        "got a\n");
    assert_string_equal(send_until(t, shell, "c\n", EW_SHELL_WAITING)->output, "got c\n");
}

static void the_slot_stays_held_after_a_timeout_until_the_signal_settles(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_listener(t);
    hold(t, SIGNAL, EW_HOLD_BEFORE);
    expect(t, ew_shell_interrupt(shell, EW_ARGS(ew_shell_wait_args, .timeout_ms = 20), NULL),
           EW_SHELL_RUNNING);
    ewt_fails(t, start_send(t, shell, "b\n", NULL), EW_BUSY);
    release(t, SIGNAL, ewt_held(t, t->world, SIGNAL, EW_HOLD_BEFORE));
    assert_string_equal(expect(t, ew_shell_wait(shell, NULL, NULL), EW_SHELL_WAITING)->output,
                        "INT\n");
}

static void a_command_that_fails_to_be_sent_after_a_timeout_fails_the_next_wait(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_delayed_shell(t);
    hold(t, CONTROL_WRITE, EW_HOLD_BEFORE);
    expect(t, run_briefly(t, shell, "echo ran"), EW_SHELL_RUNNING);
    ewt_fails(t, start_run(t, shell, "true", NULL), EW_BUSY);
    uint64_t write = ewt_held(t, t->world, CONTROL_WRITE, EW_HOLD_BEFORE);
    hold(t, CONTROL_WRITE, 0);
    assert_int_equal(ew_delayed_fail(t->world, write, EW_IO), EW_OK);
    ewt_fails(t, ew_shell_wait(shell, NULL, NULL), EW_IO);
    assert_run(t, shell, "echo next", 0, "next\n");
}

static void an_interrupt_waits_for_the_acknowledgement(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_delayed_shell(t);
    hold(t, SIGNAL, EW_HOLD_BEFORE);
    hold(t, CONTROL_WRITE, EW_HOLD_BEFORE);
    expect(t, run_briefly(t, shell, "read x"), EW_SHELL_RUNNING);
    ew_op *interrupt = ewt_keep(t, ew_shell_interrupt(shell, NULL, NULL));
    assert_int_equal(count_held(t, SIGNAL), 0);
    release(t, CONTROL_WRITE, ewt_held(t, t->world, CONTROL_WRITE, EW_HOLD_BEFORE));
    release(t, SIGNAL, ewt_held(t, t->world, SIGNAL, EW_HOLD_BEFORE));
    assert_done(t, interrupt, 130, "");
}

/* Leaves a command that ends, with status 5, once `let_it_end` is called. */
static ew_shell *open_gated(ewt *t)
{
    ewt_sh(t, "mkfifo gate");
    ew_shell *shell = open_delayed_shell(t);
    run_until_output(t, shell, "sh -c 'trap \"\" INT; echo up; cat gate; exit 5'", "up\n");
    return shell;
}

static void let_it_end(ewt *t)
{
    ewt_sh(t, ": >gate");
}

static void a_signal_that_a_command_outran_never_reaches_the_next(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_gated(t);
    hold(t, SIGNAL, EW_HOLD_BEFORE);
    ew_op *interrupt = ewt_keep(t, ew_shell_interrupt(shell, NULL, NULL));
    ewt_held(t, t->world, SIGNAL, EW_HOLD_BEFORE);
    let_it_end(t);
    assert_done(t, interrupt, 5, "");
    assert_int_equal(count_held(t, NULL), 0);
}

static void a_command_is_not_done_while_its_signal_is_in_flight(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_gated(t);
    hold(t, SIGNAL, IN_FLIGHT);
    const ew_shell_wait_args *briefly = EW_ARGS(ew_shell_wait_args, .timeout_ms = 30);
    expect(t, ew_shell_interrupt(shell, briefly, NULL), EW_SHELL_RUNNING);
    uint64_t signal = ewt_held(t, t->world, SIGNAL, EW_HOLD_AFTER);
    let_it_end(t);
    expect(t, ew_shell_wait(shell, briefly, NULL), EW_SHELL_RUNNING);
    ewt_fails(t, start_run(t, shell, "true", NULL), EW_BUSY);
    release(t, SIGNAL, signal);
    assert_done(t, ew_shell_wait(shell, NULL, NULL), 5, "");
}

static void keys_that_a_command_outran_never_reach_the_next(void **state)
{
    static const uint32_t points[] = {EW_HOLD_BEFORE, EW_HOLD_AFTER};
    ewt *t = *state;
    ew_shell *shell = open_gated(t);
    for (size_t i = 0; i < 2; i++) {
        hold(t, KEYS, points[i]);
        ew_op *send = start_send(t, shell, "late\n", NULL);
        ewt_held(t, t->world, KEYS, (ew_hold)points[i]);
        let_it_end(t);
        assert_done(t, send, 5, i ? "late\n" : "");
        assert_int_equal(ew_op_effect(send), i ? EW_EFFECT_DONE : EW_EFFECT_NONE);
        assert_run(t, shell, "read -t0", 1, "");
        run_until_output(t, shell, "echo up; cat gate; (exit 5)", "up\n");
    }
}

static void evidence_from_before_a_write_never_settles_it(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_listener(t);
    hold(t, EVIDENCE, IN_FLIGHT);
    ew_op *wait = ewt_keep(t, ew_shell_wait(shell, NULL, NULL));
    uint64_t stale = ewt_held(t, t->world, EVIDENCE, EW_HOLD_AFTER);
    ew_op_cancel(wait);
    ewt_fails(t, wait, EW_CANCELLED);

    hold(t, KEYS, EW_HOLD_BEFORE);
    ew_op *send = start_send(t, shell, "a\n", NULL);
    release(t, EVIDENCE, stale);
    assert_int_equal(count_held(t, KEYS), 1);
    assert_false(ew_op_settled(send));
    release(t, KEYS, ewt_held(t, t->world, KEYS, EW_HOLD_BEFORE));
    assert_string_equal(expect(t, send, EW_SHELL_WAITING)->output, "got a\n");
}

static void an_earlier_turns_timer_never_settles_the_next(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_listener(t);
    ew_op *first =
        ewt_keep(t, ew_shell_wait(shell, EW_ARGS(ew_shell_wait_args, .timeout_ms = 20), NULL));
    ewt_ok(t, first);
    hold(t, KEYS, EW_HOLD_BEFORE);
    ew_op *send = start_send(t, shell, "a\n", NULL);
    const ew_held_args *never = EW_ARGS(ew_held_args, .at_least = 2);
    ewt_fails(t, ew_delayed_held(t->world, never, ewt_token(t, 40)), EW_TIMED_OUT);
    assert_false(ew_op_settled(send));
    release(t, KEYS, ewt_held(t, t->world, KEYS, EW_HOLD_BEFORE));
    expect(t, send, EW_SHELL_WAITING);
}

static void neither_done_nor_waiting_overtakes_the_output(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_delayed_shell(t);
    for (int waits = 0; waits < 2; waits++) {
        hold(t, "stream.read", EW_HOLD_AFTER);
        ew_op *run = start_run(t, shell, waits ? "read -p text" : "printf text", NULL);
        const ew_held_args *both = EW_ARGS(ew_held_args, .name = "stream.read", .at_least = 2);
        const ew_held_list *reads = ew_op_held(ewt_ok(t, ew_delayed_held(t->world, both, NULL)));
        /* Whichever read goes first, half the news is not enough. */
        release(t, "stream.read", reads->held[waits]->id);
        const ew_held_args *never = EW_ARGS(ew_held_args, .at_least = 2);
        ewt_fails(t, ew_delayed_held(t->world, never, ewt_token(t, 20)), EW_TIMED_OUT);
        assert_false(ew_op_settled(run));
        release(t, "stream.read", reads->held[!waits]->id);
        assert_string_equal(ew_op_shell_reply(ewt_ok(t, run))->output, "text");
    }
}

static void answers_to_queries_go_ahead_of_later_keys(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_delayed_shell(t);
    hold(t, KEYS, EW_HOLD_BEFORE);
    run_until_output(t, shell, "read -rs -p $'\\e[5n\\e[5nasked' x; echo \"${x//$'\\e'/E}\"",
                     "asked");
    ew_op *send = start_send(t, shell, "keys\n", NULL);
    ewt_held(t, t->world, KEYS, EW_HOLD_BEFORE);
    release(t, KEYS, 0);
    assert_done(t, send, 0, "E[0nE[0nkeys\n");
}

static void close_wins_over_a_cancel_its_write_and_its_signal(void **state)
{
    ewt *t = *state;
    for (int signalled = 0; signalled < 2; signalled++) {
        ew_shell *shell = open_listener(t);
        hold(t, SIGNAL, IN_FLIGHT);
        hold(t, KEYS, IN_FLIGHT);
        ew_op *send = start_send(t, shell, "a", NULL);
        uint64_t write = ewt_held(t, t->world, KEYS, EW_HOLD_AFTER);
        ew_op_cancel(send);
        if (signalled) {
            release(t, KEYS, write);
            ewt_held(t, t->world, SIGNAL, EW_HOLD_AFTER);
        }
        assert_int_equal(count_held(t, NULL), 1);
        ewt_drop(t, shell);
        ewt_fails(t, send, EW_CLOSED);
        release(t, KEYS, 0);
        assert_int_equal(count_held(t, NULL), 0);
    }
}

static void a_command_cut_by_a_cancel_is_completed_and_never_run_in_part(void **state)
{
    ewt *t = *state;
    t->world = ewt_open_delayed(t, EW_ARGS(ew_delayed_args, .max_write = 16));
    ew_shell *shell = open_shell(t, NULL);
    const char *pid = run_until(t, shell, "printf $$", EW_SHELL_DONE)->output;
    ewt_sh(t, "kill -STOP %s", pid);
    ew_op *run = start_run(t, shell, ewt_format(t, "read x #%0*d", 20000, 0), NULL);
    count_held(t, NULL);
    ew_op_cancel(run);
    ewt_sh(t, "kill -CONT %s", pid);
    assert_int_equal(ew_op_effect(ewt_fails(t, run, EW_CANCELLED)), EW_EFFECT_PARTIAL);
    assert_done(t, ew_shell_wait(shell, NULL, NULL), 130, "");
    assert_run(t, shell, "echo next", 0, "next\n");
}

static void a_lost_connection_is_never_a_reply(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_gated(t);
    ew_op *wait = ewt_keep(t, ew_shell_wait(shell, NULL, NULL));
    assert_int_equal(ew_delayed_disconnect(t->world), EW_OK);
    assert_int_equal(ew_op_effect(ewt_fails(t, wait, EW_OUTCOME_UNKNOWN)), EW_EFFECT_UNKNOWN);
    ew_op *later = ewt_fails(t, start_run(t, shell, "true", NULL), EW_DISCONNECTED);
    assert_int_equal(ew_op_effect(later), EW_EFFECT_NONE);
}

static void a_command_that_was_running_when_the_link_went_has_an_unknown_outcome(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo begun");
    ew_shell *shell = open_delayed_shell(t);
    ew_op *run = start_run(t, shell, ": >begun; sleep 20", NULL);
    ewt_sh(t, "cat begun");
    count_held(t, NULL);
    assert_int_equal(ew_delayed_disconnect(t->world), EW_OK);
    assert_int_equal(ew_op_effect(ewt_fails(t, run, EW_OUTCOME_UNKNOWN)), EW_EFFECT_UNKNOWN);
    ewt_fails(t, ew_shell_wait(shell, NULL, NULL), EW_DISCONNECTED);
}

EWT_GROUP(ordering, EWT_TEST(a_second_turn_is_busy),
          EWT_TEST(a_cancel_before_the_write_suppresses_a_command),
          EWT_TEST(a_cancel_before_the_write_suppresses_keys),
          EWT_TEST(a_cancel_during_a_commands_write_signals_only_after_it_lands),
          EWT_TEST(a_cancel_during_a_send_signals_once_and_only_after_it_lands),
          EWT_TEST(no_signal_follows_a_write_that_failed),
          EWT_TEST(the_slot_stays_held_after_a_timeout_until_the_write_settles),
          EWT_TEST(the_slot_stays_held_after_a_timeout_until_the_signal_settles),
          EWT_TEST(a_command_that_fails_to_be_sent_after_a_timeout_fails_the_next_wait),
          EWT_TEST(an_interrupt_waits_for_the_acknowledgement),
          EWT_TEST(a_signal_that_a_command_outran_never_reaches_the_next),
          EWT_TEST(a_command_is_not_done_while_its_signal_is_in_flight),
          EWT_TEST(keys_that_a_command_outran_never_reach_the_next),
          EWT_TEST(evidence_from_before_a_write_never_settles_it),
          EWT_TEST(an_earlier_turns_timer_never_settles_the_next),
          EWT_TEST(neither_done_nor_waiting_overtakes_the_output),
          EWT_TEST(answers_to_queries_go_ahead_of_later_keys),
          EWT_TEST(close_wins_over_a_cancel_its_write_and_its_signal),
          EWT_TEST(a_command_cut_by_a_cancel_is_completed_and_never_run_in_part),
          EWT_TEST(a_lost_connection_is_never_a_reply),
          EWT_TEST(a_command_that_was_running_when_the_link_went_has_an_unknown_outcome));
