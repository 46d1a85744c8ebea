/* Each terminal operation, cancelled at each point of its life, on a world stepped by hand.
 *
 * Every cell checks one settlement, and that the effect reported is the one that a later look at
 * the terminal finds. The fixture's teardown finds what leaked. */
#include "helpers.h"

#include <signal.h>
#include <stdlib.h>

typedef enum moment {
    BEFORE_THE_CALL,
    HELD_BEFORE_ITS_EFFECT,
    HELD_AFTER_ITS_EFFECT,
    AFTER_IT_SETTLED,
    MOMENTS
} moment;

typedef struct cell {
    ewt_tty tty;
    moment when;
    ew_op *op;
    size_t settlements;
} cell;

typedef ew_op *(*starter)(ewt_tty tty, ew_cancel *cancel);

/* It reports each line, each SIGUSR1 before it, and its size. */
static const char reporter[] = "trap 'echo signalled' USR1; stty -echo; printf .;"
                               "while :; do read x && echo \"got $x at $(stty size)\"; done";

static ew_op *start_open(ewt_tty tty, ew_cancel *cancel)
{
    const char *const *argv = EWT_LIST("sh", "-c", "echo $$ >pid; echo >started; read x");
    return ew_terminal_open(tty.t->world, EW_ARGS(ew_spawn_args, .argv = argv), cancel);
}

static ew_op *start_write(ewt_tty tty, ew_cancel *cancel)
{
    return ew_terminal_write(tty.process, "typed ", 6, cancel);
}

static ew_op *start_resize(ewt_tty tty, ew_cancel *cancel)
{
    return ew_terminal_resize(tty.process, 5, 6, cancel);
}

static ew_op *start_inspect(ewt_tty tty, ew_cancel *cancel)
{
    return ew_terminal_inspect(tty.process, cancel);
}

static ew_op *start_signal(ewt_tty tty, ew_cancel *cancel)
{
    return ew_terminal_signal(tty.process, SIGUSR1, cancel);
}

static void count_settlement(ew_op *op, void *counter)
{
    (void)op;
    ++*(size_t *)counter;
}

static ewt *by_hand(void **state)
{
    ewt *t = *state;
    t->world = ewt_open_delayed(t, NULL);
    return t;
}

static ewt_tty start_reporter(ewt *t)
{
    ewt_tty tty = ewt_tty_sh(t, reporter);
    ewt_tty_expect(tty, ".");
    ewt_tty_wait_input(tty);
    return tty;
}

/* Takes the op as far as the cell's moment, and returns the token that has yet to fire. */
static ew_cancel *advance(cell *self, const char *name, starter start)
{
    ewt *t = self->tty.t;
    const uint32_t holds[MOMENTS] = {
        [HELD_BEFORE_ITS_EFFECT] = EW_HOLD_BEFORE, [HELD_AFTER_ITS_EFFECT] = EW_HOLD_AFTER};
    uint32_t hold = holds[self->when];
    assert_int_equal(ew_delayed_hold(t->world, name, hold), EW_OK);
    ew_cancel *cancel = ewt_token(t, 0);
    if (self->when == BEFORE_THE_CALL)
        ew_cancel_request(cancel);

    self->op = ewt_keep(t, start(self->tty, cancel));
    assert_int_equal(ew_op_then(ew_op_retain(self->op), count_settlement, &self->settlements),
                     EW_OK);
    if (hold) {
        ewt_held(t, t->world, name, (ew_hold)hold);
        assert_false(ew_op_settled(self->op));
    }
    if (self->when == AFTER_IT_SETTLED)
        ewt_ok(t, self->op);
    assert_int_equal(ew_delayed_hold(t->world, name, 0), EW_OK);
    return cancel;
}

static void cancel_and_settle(cell *self, ew_cancel *cancel)
{
    ewt *t = self->tty.t;
    ew_cancel_request(cancel);
    ewt_until_count(t, &self->settlements, 1);
    /* Nothing is left that a release could still set going. */
    assert_int_equal(ew_op_held(ewt_ok(t, ew_delayed_held(t->world, NULL, NULL)))->count, 0);
}

/* `changed` is the reporter's answer to a later line, if the op took effect. */
static void try_each_moment(ewt *t, const char *name, starter start, const char *changed)
{
    for (moment when = 0; when < MOMENTS; when++) {
        cell *self = ewt_alloc(t, sizeof *self);
        *self = (cell){.tty = start_reporter(t), .when = when};
        cancel_and_settle(self, advance(self, name, start));

        bool happened = when >= HELD_AFTER_ITS_EFFECT;
        assert_int_equal(ew_op_code(self->op), happened ? EW_OK : EW_CANCELLED);
        assert_int_equal(ew_op_effect(self->op), happened ? EW_EFFECT_DONE : EW_EFFECT_NONE);
        if (ew_op_written(self->op))
            assert_int_equal(ew_op_written(self->op)->bytes, happened ? 6 : 0);
        if (ew_op_terminal_state(self->op))
            assert_int_equal(ew_op_terminal_state(self->op)->group, happened ? self->tty.pid : 0);
        if (ew_op_signalled(self->op))
            assert_int_equal(ew_op_signalled(self->op)->group, happened ? self->tty.pid : 0);

        ewt_tty_wait_input(self->tty);
        ewt_tty_type(self->tty, "line\n");
        ewt_tty_wait_input(self->tty);
        ewt_ok(t, ew_process_terminate(self->tty.process, NULL));
        assert_string_equal(ewt_read_all(t, self->tty.output, NULL),
                            happened ? changed : "got line at 24 80\r\n");
        ewt_until_count(t, &self->settlements, 1);
        assert_int_equal(self->settlements, 1);
    }
}

static void a_write_cancelled_at_any_point_reports_its_true_effect(void **state)
{
    try_each_moment(by_hand(state), "terminal.write", start_write, "got typed line at 24 80\r\n");
}

static void a_resize_cancelled_at_any_point_reports_its_true_effect(void **state)
{
    try_each_moment(by_hand(state), "terminal.resize", start_resize, "got line at 5 6\r\n");
}

static void an_inspection_cancelled_at_any_point_reports_its_true_effect(void **state)
{
    try_each_moment(by_hand(state), "terminal.inspect", start_inspect, "got line at 24 80\r\n");
}

static void a_signal_cancelled_at_any_point_reports_its_true_effect(void **state)
{
    try_each_moment(by_hand(state), "terminal.signal", start_signal,
                    "signalled\r\ngot line at 24 80\r\n");
}

static void an_allocation_cancelled_at_any_point_is_published_or_gone(void **state)
{
    ewt *t = by_hand(state);
    ewt_sh(t, "mkfifo started");
    for (moment when = 0; when < MOMENTS; when++) {
        cell *self = ewt_alloc(t, sizeof *self);
        *self = (cell){.tty.t = t, .when = when};
        ew_cancel *cancel = advance(self, "terminal.open", start_open);
        bool ran = when >= HELD_AFTER_ITS_EFFECT;
        int32_t pid = ran ? (int32_t)strtol(ewt_sh(t, "read _ <started; cat pid"), NULL, 10) : 0;
        cancel_and_settle(self, cancel);

        ew_process *terminal = ew_op_take_process(self->op);
        bool published = when == AFTER_IT_SETTLED;
        assert_int_equal(terminal != NULL, published);
        assert_int_equal(ew_op_code(self->op), published ? EW_OK : EW_CANCELLED);
        assert_int_equal(ew_op_effect(self->op) != EW_EFFECT_NONE, ran);
        if (ran)
            assert_int_equal(ewt_gone(t, pid), !published);
        else
            assert_false(ewt_exists(t, "pid"));
        if (published) {
            ewt_ok(t, ew_terminal_write(ewt_own(t, terminal), "\n", 1, NULL));
            assert_int_equal(ewt_finish(t, terminal)->exit_code, 0);
        }
        assert_int_equal(self->settlements, 1);
    }
}

static void terminate_with_everything_in_flight_leaves_nothing_pending(void **state)
{
    ewt *t = by_hand(state);
    const starter starters[] = {start_write, start_resize, start_inspect, start_signal};
    enum {
        COUNT = sizeof starters / sizeof starters[0]
    };
    for (ew_hold point = EW_HOLD_BEFORE; point <= EW_HOLD_AFTER; point++) {
        ewt_tty tty = start_reporter(t);
        assert_int_equal(ew_delayed_hold(t->world, "terminal.*", point), EW_OK);
        ew_op *ops[COUNT + 1];
        ops[COUNT] = ewt_keep(t, ew_terminal_wait_input(tty.process, NULL, NULL));
        for (size_t i = 0; i < COUNT; i++)
            ops[i] = ewt_keep(t, starters[i](tty, NULL));
        ewt_ok(t, ew_delayed_held(t->world, EW_ARGS(ew_held_args, .at_least = COUNT + 1), NULL));

        assert_true(ew_op_status(ewt_ok(t, ew_process_terminate(tty.process, NULL)))->quiescent);
        for (size_t i = 0; i <= COUNT; i++)
            assert_int_equal(ew_op_code(ops[i]), point == EW_HOLD_BEFORE ? EW_CLOSED : EW_OK);
        assert_int_equal(ew_delayed_hold(t->world, "terminal.*", 0), EW_OK);
        assert_true(ewt_gone(t, tty.pid));
    }
}

EWT_MAIN(EWT_TEST(a_write_cancelled_at_any_point_reports_its_true_effect),
         EWT_TEST(a_resize_cancelled_at_any_point_reports_its_true_effect),
         EWT_TEST(an_inspection_cancelled_at_any_point_reports_its_true_effect),
         EWT_TEST(a_signal_cancelled_at_any_point_reports_its_true_effect),
         EWT_TEST(an_allocation_cancelled_at_any_point_is_published_or_gone),
         EWT_TEST(terminate_with_everything_in_flight_leaves_nothing_pending))
