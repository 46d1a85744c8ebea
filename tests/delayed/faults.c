/* Failures on demand, split reads and writes, and the lost connection. */
#include "support.h"

static void an_op_failed_before_has_no_effect(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    hold(world, NULL, EW_HOLD_BEFORE);
    ew_op *write = start_write(t, world, "a");
    assert_int_equal(ew_delayed_fail(world, 1, EW_NO_SPACE), EW_OK);
    assert_outcome(t, write, EW_NO_SPACE, EW_EFFECT_NONE);
    assert_false(ewt_exists(t, "a"));
}

static void an_op_failed_after_reports_its_effect_and_no_result(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    hold(world, NULL, EW_HOLD_AFTER);
    ew_op *write = start_write(t, world, "a");
    assert_int_equal(ew_delayed_fail(world, ewt_held(t, world, NULL, EW_HOLD_AFTER), EW_IO), EW_OK);
    assert_outcome(t, write, EW_IO, EW_EFFECT_DONE);
    assert_null(ew_op_change(write)->version);
    assert_true(ewt_exists(t, "a"));
}

static void a_spawn_failed_after_leaves_no_process(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    hold(world, NULL, EW_HOLD_AFTER);
    ew_op *spawn = start_stubborn(t, world);
    int32_t pid = read_pid(t);
    assert_int_equal(ew_delayed_fail(world, ewt_held(t, world, NULL, EW_HOLD_AFTER), EW_IO), EW_OK);
    ewt_fails(t, spawn, EW_IO);
    assert_true(ewt_gone(t, pid));
}

static void only_the_nth_op_of_a_kind_fails(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    ewt_ok(t, start_write(t, world, "0"));
    assert_int_equal(ew_delayed_inject(world, "fs.write", 2, EW_HOLD_BEFORE, EW_NO_SPACE), EW_OK);
    assert_int_equal(ew_delayed_inject(world, "fs.write", 3, EW_HOLD_AFTER, EW_IO), EW_OK);
    assert_int_equal(ew_delayed_inject(world, "process.*", 1, EW_HOLD_AFTER, EW_IO), EW_OK);
    ewt_ok(t, start_write(t, world, "1"));
    ewt_ok(t, ew_fs_stat(world, EW_ARGS(ew_path_args, .path = "1"), NULL));
    assert_outcome(t, start_write(t, world, "2"), EW_NO_SPACE, EW_EFFECT_NONE);
    assert_outcome(t, start_write(t, world, "3"), EW_IO, EW_EFFECT_DONE);
    ewt_ok(t, start_write(t, world, "4"));
    assert_string_equal(ewt_sh(t, "echo *"), "0 1 3 4\n");
}

static void a_streamed_file_is_not_published_with_a_gap(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    const ew_write_args *args = EW_ARGS(ew_write_args, .path = ewt_put(t, "a", "old"));
    ew_stream *file = ewt_own(t, ew_op_take_stream(ewt_ok(t, ew_fs_open_write(world, args, NULL))));
    hold(world, "stream.write", EW_HOLD_BEFORE);
    assert_int_equal(ew_delayed_inject(world, "stream.write", 2, EW_HOLD_BEFORE, EW_IO), EW_OK);
    ew_op *first = ewt_keep(t, ew_stream_write(file, "1", 1, NULL));
    ew_op *second = ewt_keep(t, ew_stream_write(file, "2", 1, NULL));
    ew_op *third = ewt_keep(t, ew_stream_write(file, "3", 1, NULL));
    ew_op *end = ewt_keep(t, ew_stream_end(file, NULL));
    assert_int_equal(ew_delayed_release(world, 0), EW_OK);
    assert_outcome(t, first, EW_OK, EW_EFFECT_DONE);
    assert_outcome(t, second, EW_IO, EW_EFFECT_NONE);
    assert_outcome(t, third, EW_CLOSED, EW_EFFECT_NONE);
    assert_outcome(t, end, EW_CLOSED, EW_EFFECT_NONE);
    assert_string_equal(ewt_get(t, "a", NULL), "old");
}

static void reads_are_split(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, EW_ARGS(ew_delayed_args, .max_read = 2));
    ew_stream *out = ewt_stream(t, open_piped(t, world, "printf abcdef"), EW_STDOUT);
    assert_string_equal(ew_op_chunk(ewt_ok(t, ew_stream_read(out, 3, NULL)))->data, "ab");
    assert_string_equal(ew_op_chunk(ewt_ok(t, ew_stream_read(out, 1, NULL)))->data, "c");
    assert_string_equal(ewt_read_all(t, out, NULL), "def");
}

/* A `cat` behind a world that splits writes in twos; the world beneath that holds each piece. */
typedef struct splitting {
    ew_world *spy;
    ew_stream *in;
    ew_stream *out;
} splitting;

static splitting open_splitting(ewt *t)
{
    ew_world *spy = ewt_open_delayed(t, NULL);
    hold(spy, "stream.write", EW_HOLD_BEFORE);
    ew_world *world = ewt_wrap(t, spy, EW_ARGS(ew_delayed_args, .max_write = 2));
    ew_process *cat = open_piped(t, world, "exec cat");
    return (splitting){spy, ewt_stream(t, cat, EW_STDIN), ewt_stream(t, cat, EW_STDOUT)};
}

static void writes_go_in_piece_by_piece_and_do_not_mix(void **state)
{
    ewt *t = *state;
    splitting cat = open_splitting(t);
    ew_op *first = ewt_keep(t, ew_stream_write(cat.in, "abcde", 5, NULL));
    ewt_keep(t, ew_stream_write(cat.in, "XY", 2, NULL));
    for (const char *const *piece = EWT_LIST("ab", "cd", "e", "XY"); *piece; piece++) {
        release_next(t, cat.spy, NULL, EW_HOLD_BEFORE);
        assert_string_equal(ewt_read_until(t, cat.out, *piece), *piece);
    }
    assert_int_equal(ew_op_written(ewt_ok(t, first))->bytes, 5);
}

static void a_cancelled_split_write_counts_the_pieces_that_went_in(void **state)
{
    ewt *t = *state;
    splitting cat = open_splitting(t);
    ew_op *write = ew_stream_write(cat.in, "abcde", 5, NULL);
    release_next(t, cat.spy, NULL, EW_HOLD_BEFORE);
    held(t, cat.spy, NULL, 1);
    ew_op_cancel(write);
    assert_outcome(t, write, EW_CANCELLED, EW_EFFECT_PARTIAL);
    assert_int_equal(ew_op_written(write)->bytes, 2);
    ewt_ok(t, ew_stream_end(cat.in, NULL));
    assert_string_equal(ewt_read_all(t, cat.out, NULL), "ab");
}

static void a_lost_connection_tells_sent_from_unsent_and_ends_the_processes(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    ew_process *process = open_piped(t, world, "exec sleep 100");
    int32_t pid = ew_op_members(ewt_ok(t, ew_process_members(process, NULL)))->members[0]->pid;
    ew_op *read = ew_stream_read(ewt_stream(t, process, EW_STDOUT), 0, NULL);
    hold(world, NULL, EW_HOLD_AFTER);
    ew_op *sent = start_write(t, world, "a");
    held(t, world, NULL, 1);
    hold(world, NULL, EW_HOLD_BEFORE);
    ew_op *unsent = start_write(t, world, "b");

    assert_int_equal(ew_delayed_disconnect(world), EW_OK);
    assert_outcome(t, read, EW_OUTCOME_UNKNOWN, EW_EFFECT_UNKNOWN);
    assert_outcome(t, sent, EW_OUTCOME_UNKNOWN, EW_EFFECT_UNKNOWN);
    assert_outcome(t, unsent, EW_DISCONNECTED, EW_EFFECT_NONE);
    assert_outcome(t, ew_process_terminate(process, NULL), EW_DISCONNECTED, EW_EFFECT_NONE);
    ewt_await_gone(t, pid);
    assert_outcome(t, ew_world_shutdown(world, NULL), EW_DISCONNECTED, EW_EFFECT_NONE);
    assert_false(ewt_exists(t, "b"));
}

EWT_GROUP(faults, EWT_TEST(an_op_failed_before_has_no_effect),
          EWT_TEST(an_op_failed_after_reports_its_effect_and_no_result),
          EWT_TEST(a_spawn_failed_after_leaves_no_process),
          EWT_TEST(only_the_nth_op_of_a_kind_fails),
          EWT_TEST(a_streamed_file_is_not_published_with_a_gap), EWT_TEST(reads_are_split),
          EWT_TEST(writes_go_in_piece_by_piece_and_do_not_mix),
          EWT_TEST(a_cancelled_split_write_counts_the_pieces_that_went_in),
          EWT_TEST(a_lost_connection_tells_sent_from_unsent_and_ends_the_processes));
