/* Holding, listing, releasing and cancelling. */
#include "support.h"

static void an_op_is_held_before_its_effect_and_before_its_result(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    hold(world, NULL, BOTH_POINTS);
    ew_op *write = start_write(t, world, "a");
    assert_false(ewt_exists(t, "a"));

    release_next(t, world, "fs.write", EW_HOLD_BEFORE);
    uint64_t id = ewt_held(t, world, "fs.write", EW_HOLD_AFTER);
    assert_string_equal(ewt_get(t, "a", NULL), "new");
    assert_false(ew_op_settled(write));

    assert_int_equal(ew_delayed_release(world, id), EW_OK);
    assert_true(ew_op_change(ewt_ok(t, write))->created);
    assert_int_equal(ew_delayed_release(world, id), EW_NOT_FOUND);
}

static void held_ops_are_listed_in_order_and_by_name(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    assert_int_equal(held(t, world, NULL, 0)->count, 0);
    hold(world, NULL, EW_HOLD_BEFORE);
    start_write(t, world, "a");
    ewt_keep(t, ew_which(world, EW_ARGS(ew_which_args, .program = "sh"), NULL));
    ewt_keep(t, ew_fs_stat(world, EW_ARGS(ew_path_args, .path = "a"), NULL));

    assert_int_equal(held(t, world, NULL, 0)->count, 3);
    assert_int_equal(held(t, world, "fs.sta", 0)->count, 0);
    const ew_held_list *files = held(t, world, "fs.*", 0);
    assert_int_equal(files->count, 2);
    assert_string_equal(files->held[0]->name, "fs.write");
    assert_int_equal(files->held[1]->id, 3);
    assert_int_equal(files->held[1]->point, EW_HOLD_BEFORE);
    assert_null(files->held[2]);
}

static void the_latest_matching_hold_counts(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    hold(world, "fs.*", EW_HOLD_BEFORE);
    hold(world, "fs.write", 0);
    ewt_ok(t, start_write(t, world, "a"));
    hold(world, "fs.*", EW_HOLD_BEFORE);
    start_write(t, world, "b");
    hold(world, NULL, 0);
    ewt_ok(t, start_write(t, world, "c"));
    assert_int_equal(held(t, world, NULL, 0)->count, 1);
}

static void releasing_all_moves_each_op_by_one_point(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    hold(world, NULL, BOTH_POINTS);
    ew_op *writes[] = {start_write(t, world, "a"), start_write(t, world, "b")};
    assert_int_equal(ew_delayed_release(world, 0), EW_OK);
    assert_int_equal(held(t, world, NULL, 2)->held[0]->point, EW_HOLD_AFTER);
    assert_int_equal(ew_delayed_release(world, 0), EW_OK);
    ewt_ok(t, writes[0]);
    ewt_ok(t, writes[1]);
}

static void a_cancel_before_the_effect_never_reaches_the_inner_world(void **state)
{
    ewt *t = *state;
    ew_world *spy = ewt_open_delayed(t, NULL);
    hold(spy, NULL, EW_HOLD_BEFORE);
    ew_world *world = ewt_wrap(t, spy, NULL);
    hold(world, NULL, EW_HOLD_BEFORE);
    ew_op *write = start_write(t, world, "a");
    ew_op_cancel(write);
    ew_delayed_release(world, 0);
    assert_outcome(t, write, EW_CANCELLED, EW_EFFECT_NONE);

    start_write(t, world, "b");
    release_next(t, world, NULL, EW_HOLD_BEFORE);
    assert_int_equal(ewt_held(t, spy, NULL, EW_HOLD_BEFORE), 1);
}

static void a_deadline_ends_a_hold_with_its_own_reason(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    hold(world, NULL, EW_HOLD_BEFORE);
    ew_op *stat = ew_fs_stat(world, EW_ARGS(ew_path_args, .path = "a"), ewt_token(t, 5));
    assert_outcome(t, stat, EW_TIMED_OUT, EW_EFFECT_NONE);
    const ew_held_args *never = EW_ARGS(ew_held_args, .at_least = 1);
    ewt_fails(t, ew_delayed_held(world, never, ewt_token(t, 5)), EW_TIMED_OUT);
}

static void a_cancel_after_the_effect_delivers_the_true_result(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    hold(world, NULL, EW_HOLD_AFTER);
    ew_op *write = start_write(t, world, "a");
    held(t, world, NULL, 1);
    ew_op_cancel(write);
    assert_outcome(t, write, EW_OK, EW_EFFECT_DONE);
    assert_non_null(ew_op_change(write)->version);
}

static void a_process_that_is_not_published_is_gone_when_the_op_settles(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    hold(world, NULL, EW_HOLD_AFTER);
    ew_op *spawn = start_stubborn(t, world);
    int32_t pid = read_pid(t);
    held(t, world, NULL, 1);
    ew_op_cancel(spawn);
    assert_outcome(t, spawn, EW_CANCELLED, EW_EFFECT_PARTIAL);
    assert_null(ew_op_take_process(spawn));
    assert_true(ewt_gone(t, pid));
}

static void a_stream_that_is_not_published_is_closed(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    hold(world, NULL, EW_HOLD_AFTER);
    ew_op *open = ew_fs_open_write(world, EW_ARGS(ew_write_args, .path = "a"), NULL);
    held(t, world, NULL, 1);
    ew_op_cancel(open);
    assert_null(ew_op_take_stream(ewt_fails(t, open, EW_CANCELLED)));
    ewt_ok(t, ew_world_shutdown(world, NULL));
    assert_string_equal(ewt_sh(t, "ls -A"), "");
}

static void a_hold_past_cancel_lasts_until_release_or_shutdown(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    hold(world, NULL, EW_HOLD_AFTER | EW_HOLD_PAST_CANCEL);
    ew_op *writes[] = {start_write(t, world, "a"), start_write(t, world, "b")};
    held(t, world, NULL, 2);
    ew_op_cancel(writes[0]);
    ew_op_cancel(writes[1]);
    assert_true(ewt_exists(t, "a"));
    assert_int_equal(held(t, world, NULL, 0)->count, 2);

    assert_int_equal(ew_delayed_release(world, 1), EW_OK);
    ewt_ok(t, writes[0]);
    assert_false(ew_op_settled(writes[1]));
    ewt_ok(t, ew_world_shutdown(world, NULL));
    ewt_ok(t, writes[1]);
}

static void shutdown_settles_all_that_is_held_and_ends_the_inner_world(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    hold(world, "process.spawn", EW_HOLD_AFTER);
    hold(world, "fs.write", EW_HOLD_BEFORE);
    ew_op *spawn = start_stubborn(t, world);
    int32_t pid = read_pid(t);
    ew_op *write = start_write(t, world, "a");
    held(t, world, NULL, 2);
    ewt_ok(t, ew_world_shutdown(world, NULL));
    assert_int_equal(ew_op_code(spawn), EW_CANCELLED);
    assert_int_equal(ew_op_code(write), EW_CANCELLED);
    assert_true(ewt_gone(t, pid));
    assert_false(ewt_exists(t, "a"));
}

static void it_reports_the_inner_worlds_facts_and_errors(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    assert_string_equal(ew_world_info(world)->label, "delayed local");
    assert_string_equal(ew_world_info(world)->cwd, t->dir);
    assert_true(ew_world_can(world, "terminal"));
    ew_op *read = ew_fs_read(world, EW_ARGS(ew_read_args, .path = "missing"), NULL);
    ewt_assert_contains(ew_op_message(ewt_fails(t, read, EW_NOT_FOUND)), "missing");
    assert_string_equal(ew_op_errno_name(read), "ENOENT");
}

static void misuse_is_refused(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    assert_int_equal(ew_delayed_hold(t->world, NULL, 0), EW_INVALID);
    assert_int_equal(ew_delayed_disconnect(NULL), EW_INVALID);
    assert_int_equal(ew_delayed_hold(world, NULL, 8), EW_UNSUPPORTED);
    assert_int_equal(ew_delayed_fail(world, 1, EW_OK), EW_INVALID);
    assert_int_equal(ew_delayed_fail(world, 0, EW_IO), EW_NOT_FOUND);
    assert_int_equal(ew_delayed_inject(world, NULL, 0, EW_HOLD_BEFORE, EW_IO), EW_INVALID);
    assert_int_equal(ew_delayed_inject(world, NULL, 1, EW_HOLD_PAST_CANCEL, EW_IO), EW_INVALID);
    ewt_fails(t, ew_delayed_held(t->world, NULL, NULL), EW_INVALID);
    ewt_fails(t, ew_delayed_open(NULL, NULL, NULL), EW_INVALID);
}

static void an_open_that_fails_closes_the_inner_world(void **state)
{
    ewt *t = *state;
    ew_world *inner = ewt_open(t, NULL);
    ew_process *process = open_piped(t, inner, "exec cat");
    ew_cancel *token = ewt_token(t, 0);
    ew_cancel_request(token);
    ewt_fails(t, ew_delayed_open(ewt_disown(t, inner), NULL, token), EW_CANCELLED);
    ewt_fails(t, ew_process_members(process, NULL), EW_CLOSED);
}

EWT_GROUP(manual, EWT_TEST(an_op_is_held_before_its_effect_and_before_its_result),
          EWT_TEST(held_ops_are_listed_in_order_and_by_name),
          EWT_TEST(the_latest_matching_hold_counts),
          EWT_TEST(releasing_all_moves_each_op_by_one_point),
          EWT_TEST(a_cancel_before_the_effect_never_reaches_the_inner_world),
          EWT_TEST(a_deadline_ends_a_hold_with_its_own_reason),
          EWT_TEST(a_cancel_after_the_effect_delivers_the_true_result),
          EWT_TEST(a_process_that_is_not_published_is_gone_when_the_op_settles),
          EWT_TEST(a_stream_that_is_not_published_is_closed),
          EWT_TEST(a_hold_past_cancel_lasts_until_release_or_shutdown),
          EWT_TEST(shutdown_settles_all_that_is_held_and_ends_the_inner_world),
          EWT_TEST(it_reports_the_inner_worlds_facts_and_errors), EWT_TEST(misuse_is_refused),
          EWT_TEST(an_open_that_fails_closes_the_inner_world));
