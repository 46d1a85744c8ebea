#include "support.h"

#include <pthread.h>

static void shut_down(rig *r)
{
    assert_int_equal(rig_finish(r, ew_world_shutdown(r->world, NULL)), EW_OK);
}

/* Once its callback has run, everything that was queued before it has too. */
static void catch_up(rig *r)
{
    size_t before = r->callbacks;
    ew_op_then(rig_quick(r, NULL), rig_count, r);
    rig_await_callbacks(r, before + 1);
}

static void closing_a_handle_stops_its_ops_and_then_closes_it(void **state)
{
    rig *r = *state;
    ew_stream *stream = rig_stream(r);
    ew_op *read = ew_stream_read(stream, 0, NULL);
    ew_stream_close(stream);
    assert_int_equal(rig_finish(r, read), EW_CLOSED);
    catch_up(r);
    assert_int_equal(r->toy.handles_closed, 1);
}

static void a_handle_that_nobody_takes_closes_with_its_op(void **state)
{
    rig *r = *state;
    ew_op *op = ew_fs_open_read(r->world, EW_ARGS(ew_read_args, .path = "x"), NULL);
    catch_up(r);
    assert_int_equal(r->toy.handles_closed, 0);
    ew_op_release(op);
    assert_int_equal(r->toy.handles_closed, 1);
}

static void a_failed_op_publishes_nothing(void **state)
{
    rig *r = *state;
    ew_op *op = ew_fs_watch(r->world, EW_ARGS(ew_watch_args, .path = "x"), NULL);
    assert_int_equal(rig_wait(r, op), EW_IO);
    assert_null(ew_op_take_watch(op));
    catch_up(r);
    assert_int_equal(r->toy.handles_closed, 1);
    ew_op_release(op);
}

static void shutdown_cancels_closes_and_refuses(void **state)
{
    rig *r = *state;
    ew_stream *stream = rig_stream(r);
    ew_op *pending = rig_pending(r, NULL);
    ew_op *late = ew_fs_open_write(r->world, EW_ARGS(ew_write_args, .path = "x"), NULL);
    shut_down(r);
    assert_int_equal(ew_op_code(pending), EW_CANCELLED);
    assert_int_equal(ew_op_code(late), EW_OK);
    assert_int_equal(r->toy.handles_closed, 2);
    assert_int_equal(rig_finish(r, rig_quick(r, NULL)), EW_CLOSED);
    assert_int_equal(rig_finish(r, ew_stream_read(stream, 0, NULL)), EW_CLOSED);
    assert_string_equal(ew_world_info(r->world)->label, "toy");
    shut_down(r);
    ew_stream_close(stream);
    ew_op_release(pending);
    ew_op_release(late);
}

static void a_shutdown_that_was_not_seen_is_reported_or_logged(void **state)
{
    rig *r = *state;
    r->toy.shutdown_code = EW_OUTCOME_UNKNOWN;
    for (int i = 0; i < 2; i++)
        assert_int_equal(rig_finish(r, ew_world_shutdown(r->world, NULL)), EW_OUTCOME_UNKNOWN);
    assert_int_equal(r->warnings, 0);
    toy other = {.shutdown_code = EW_OUTCOME_UNKNOWN};
    assert_int_equal(rig_finish(r, rig_open(r, &toy_provider, &other)), EW_OK);
    ew_runtime_close(r->runtime);
    r->runtime = NULL;
    if (r->attached)
        uv_run(&r->loop, UV_RUN_DEFAULT);
    assert_int_equal(other.closes, 1);
    assert_int_equal(r->warnings, 1);
}

static void close_runtime(ew_op *op, void *user)
{
    rig *r = user;
    ew_runtime_close(r->runtime);
    rig_count(op, r);
}

static void handles_and_ops_outlive_a_runtime_closed_in_a_callback(void **state)
{
    rig *r = *state;
    ew_stream *stream = rig_stream(r);
    ew_op *pending = rig_pending(r, NULL);
    ew_op_then(rig_quick(r, NULL), close_runtime, r);
    rig_await_callbacks(r, 1);
    r->runtime = NULL;
    if (r->attached)
        uv_run(&r->loop, UV_RUN_DEFAULT);
    assert_int_equal(r->toy.closes, 1);
    assert_int_equal(rig_finish(r, pending), EW_CANCELLED);
    assert_int_equal(rig_finish(r, ew_stream_read(stream, 0, NULL)), EW_CLOSED);
    assert_int_equal(ew_op_then(rig_quick(r, NULL), rig_count, r), EW_CLOSED);
    shut_down(r);
    ew_stream_close(stream);
}

static void *dispatch_for_ever(void *runtime)
{
    return ew_runtime_dispatch(runtime, -1) == 0 ? runtime : NULL;
}

static void *wait_for_ever(void *op)
{
    return ew_op_wait(op) == EW_CANCELLED ? op : NULL;
}

/* The op keeps the runtime's memory, so a thread that comes late is safe too. */
static void closing_a_runtime_releases_the_threads_that_are_blocked_on_it(void **state)
{
    rig *r = *state;
    ew_op *pending = rig_pending(r, NULL);
    pthread_t threads[3];
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, dispatch_for_ever, r->runtime), 0);
    assert_int_equal(pthread_create(&threads[2], NULL, wait_for_ever, pending), 0);
    ew_runtime_close(r->runtime);
    r->runtime = NULL;
    for (int i = 0; i < 3; i++) {
        void *outcome;
        pthread_join(threads[i], &outcome);
        assert_non_null(outcome);
    }
    ew_op_release(pending);
}

static void a_call_for_another_kind_of_handle_is_invalid(void **state)
{
    rig *r = *state;
    ew_stream *stream = rig_stream(r);
    assert_int_equal(rig_finish(r, ew_watch_next((ew_watch *)stream, NULL)), EW_INVALID);
    assert_int_equal(rig_finish(r, ew_stream_write(stream, "x", 1, NULL)), EW_UNSUPPORTED);
    assert_int_equal(rig_finish(r, ew_stream_write(stream, NULL, 1, NULL)), EW_INVALID);
    assert_true(ew_world_can(r->world, "play"));
    assert_false(ew_world_can(r->world, "terminal"));
    ew_stream_close(stream);
}

static void the_limit_on_workers_is_held(void **state)
{
    (void)state;
    ew_runtime *runtime;
    assert_int_equal(ew_runtime_new(EW_ARGS(ew_runtime_args, .workers = 257), &runtime),
                     EW_INVALID);
    assert_null(runtime);
    assert_int_equal(ew_runtime_new(EW_ARGS(ew_runtime_args, .workers = 256), &runtime), EW_OK);
    ew_runtime_close(runtime);
}

static void a_local_world_can_be_taken_without_waiting(void **state)
{
    rig *r = *state;
    ew_op *open = ew_local_open(r->runtime, NULL, NULL);
    ew_world *world = ew_op_take_world(open);
    ew_op_release(open);
    assert_non_null(world);
    assert_int_equal(rig_finish(r, ew_world_shutdown(world, NULL)), EW_OK);
    ew_world_close(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(closing_a_handle_stops_its_ops_and_then_closes_it),
        ON_BOTH(a_handle_that_nobody_takes_closes_with_its_op),
        ON_BOTH(a_failed_op_publishes_nothing),
        ON_BOTH(shutdown_cancels_closes_and_refuses),
        ON_BOTH(a_shutdown_that_was_not_seen_is_reported_or_logged),
        ON_BOTH(handles_and_ops_outlive_a_runtime_closed_in_a_callback),
        ON_THREADED(closing_a_runtime_releases_the_threads_that_are_blocked_on_it),
        ON_THREADED(a_call_for_another_kind_of_handle_is_invalid),
        ON_BOTH(a_local_world_can_be_taken_without_waiting),
        cmocka_unit_test(the_limit_on_workers_is_held),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
