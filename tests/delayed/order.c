/* The order that is kept, and the order that is not. */
#include "support.h"

#include <signal.h>
#include <string.h>

static void file_ops_overtake_each_other(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    hold(world, NULL, EW_HOLD_BEFORE);
    ew_op *first = start_write(t, world, "a");
    ew_op *second = start_write(t, world, "a");
    assert_int_equal(ew_delayed_release(world, 2), EW_OK);
    assert_true(ew_op_change(ewt_ok(t, second))->created);
    assert_false(ew_op_settled(first));
}

static void release_backwards(ewt *t, ew_world *world, size_t count)
{
    const ew_held_list *list = held(t, world, NULL, count);
    while (count--)
        assert_int_equal(ew_delayed_release(world, list->held[count]->id), EW_OK);
}

static void stream_writes_and_the_end_keep_their_order(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    ew_process *cat = open_piped(t, world, "exec cat");
    ew_stream *in = ewt_stream(t, cat, EW_STDIN);
    hold(world, NULL, EW_HOLD_BEFORE);
    ewt_keep(t, ew_stream_write(in, "a", 1, NULL));
    ewt_keep(t, ew_stream_write(in, "b", 1, NULL));
    ewt_keep(t, ew_stream_end(in, NULL));
    hold(world, NULL, 0);
    release_backwards(t, world, 3);
    assert_string_equal(ewt_read_all(t, ewt_stream(t, cat, EW_STDOUT), NULL), "ab");
}

static void reads_are_delivered_in_order_and_a_cancelled_one_loses_nothing(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    ew_stream *out = ewt_stream(t, open_piped(t, world, "printf ab"), EW_STDOUT);
    hold(world, NULL, EW_HOLD_AFTER);
    ew_op *first = ewt_keep(t, ew_stream_read(out, 1, NULL));
    ew_op *second = ewt_keep(t, ew_stream_read(out, 1, NULL));
    assert_int_equal(ew_delayed_release(world, held(t, world, NULL, 2)->held[1]->id), EW_OK);
    assert_false(ew_op_settled(second));
    ew_op_cancel(first);
    assert_string_equal(ew_op_chunk(ewt_ok(t, second))->data, "b");
    assert_string_equal(ew_op_chunk(first)->data, "a");
}

static void terminal_ops_take_effect_in_the_order_issued(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    ew_process *terminal = open_terminal(t, world, "read x; echo $x $(stty size) >seen");
    hold(world, NULL, EW_HOLD_BEFORE);
    ewt_keep(t, ew_terminal_resize(terminal, 30, 90, NULL));
    ew_op *inspect = ewt_keep(t, ew_terminal_inspect(terminal, NULL));
    ewt_keep(t, ew_terminal_resize(terminal, 40, 100, NULL));
    start_typing(t, terminal, "a");
    start_typing(t, terminal, "b\n");
    hold(world, NULL, 0);
    release_backwards(t, world, 5);
    ewt_finish(t, terminal);
    assert_int_equal(ew_op_terminal_state(ewt_ok(t, inspect))->rows, 30);
    assert_string_equal(ewt_get(t, "seen", NULL), "ab 40 100\n");
}

static void a_signal_waits_for_a_held_write_to_land_but_not_for_its_result(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    ew_process *terminal = open_terminal(t, world, "exec cat");
    hold(world, "terminal.write", BOTH_POINTS);
    ew_op *write = start_typing(t, terminal, "a");
    ew_op *signal = ewt_keep(t, ew_terminal_signal(terminal, SIGWINCH, NULL));
    ewt_ok(t, ew_process_members(terminal, NULL));
    assert_false(ew_op_settled(signal));
    release_next(t, world, NULL, EW_HOLD_BEFORE);
    ewt_ok(t, signal);
    assert_false(ew_op_settled(write));
}

static void a_held_wait_for_input_holds_up_nothing(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    ew_process *terminal = open_terminal(t, world, "exec cat");
    hold(world, "terminal.wait_input", EW_HOLD_BEFORE);
    ewt_keep(t, ew_terminal_wait_input(terminal, NULL, NULL));
    ewt_ok(t, start_typing(t, terminal, "a"));
}

static void a_cancelled_op_leaves_the_queue_at_once(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    ew_process *terminal = open_terminal(t, world, "read x; printf $x >seen");
    hold(world, NULL, EW_HOLD_BEFORE);
    start_typing(t, terminal, "a");
    hold(world, NULL, 0);
    ew_op *queued = start_typing(t, terminal, "b");
    start_typing(t, terminal, "c\n");
    ew_op_cancel(queued);
    assert_outcome(t, queued, EW_CANCELLED, EW_EFFECT_NONE);
    release_next(t, world, NULL, EW_HOLD_BEFORE);
    ewt_finish(t, terminal);
    assert_string_equal(ewt_get(t, "seen", NULL), "ac");
}

static void terminate_leaves_nothing_pending_wherever_it_is_held(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    ew_process *terminal = open_terminal(t, world, "exec cat");
    hold(world, "terminal.*", EW_HOLD_AFTER | EW_HOLD_PAST_CANCEL);
    ew_op *landed = start_typing(t, terminal, "a");
    held(t, world, NULL, 1);
    hold(world, "terminal.*", BOTH_POINTS);
    hold(world, "process.wait", BOTH_POINTS);
    ew_op *unsent = start_typing(t, terminal, "b");
    ew_op *wait = ewt_keep(t, ew_process_wait(terminal, EW_EVENT_EXIT, NULL));
    ewt_ok(t, ew_process_terminate(terminal, NULL));
    assert_int_equal(ew_op_code(landed), EW_OK);
    assert_int_equal(ew_op_code(unsent), EW_CLOSED);
    assert_int_equal(ew_op_code(wait), EW_OK);
}

static void inspect_and_terminate_pass_a_split_write_that_is_blocked(void **state)
{
    enum {
        LENGTH = 1 << 20
    };
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, EW_ARGS(ew_delayed_args, .max_write = 1000));
    ew_process *terminal = open_terminal(t, world, "stty raw -echo; echo ready; exec sleep 100");
    ewt_ok(t, ew_process_output(terminal, EW_ARGS(ew_output_args, .wait = EW_OUTPUT_MORE), NULL));
    void *flood = memset(ewt_alloc(t, LENGTH), 'x', LENGTH);
    ew_op *write = ewt_keep(t, ew_terminal_write(terminal, flood, LENGTH, NULL));
    ewt_ok(t, ew_terminal_inspect(terminal, NULL));
    assert_false(ew_op_settled(write));
    ewt_ok(t, ew_process_terminate(terminal, NULL));
    assert_int_equal(ew_op_code(write), EW_CLOSED);
    assert_int_equal(ew_op_effect(write), EW_EFFECT_PARTIAL);
    assert_in_range(ew_op_written(write)->bytes, 1000, LENGTH - 1);
}

EWT_GROUP(order, EWT_TEST(file_ops_overtake_each_other),
          EWT_TEST(stream_writes_and_the_end_keep_their_order),
          EWT_TEST(reads_are_delivered_in_order_and_a_cancelled_one_loses_nothing),
          EWT_TEST(terminal_ops_take_effect_in_the_order_issued),
          EWT_TEST(a_signal_waits_for_a_held_write_to_land_but_not_for_its_result),
          EWT_TEST(a_held_wait_for_input_holds_up_nothing),
          EWT_TEST(a_cancelled_op_leaves_the_queue_at_once),
          EWT_TEST(terminate_leaves_nothing_pending_wherever_it_is_held),
          EWT_TEST(inspect_and_terminate_pass_a_split_write_that_is_blocked));
