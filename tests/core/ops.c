#include "support.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>

static void the_codes_keep_their_numbers_and_names(void **state)
{
    (void)state;
    const char *names =
        "ok invalid no_memory unsupported cancelled timed_out closed busy limit not_found exists "
        "not_directory not_regular not_empty not_text too_large no_space permission_denied "
        "policy_denied sandbox_unavailable stale_version no_match ambiguous exec_not_found "
        "exec_failed protocol disconnected outcome_unknown io refused ";
    for (unsigned code = EW_OK; *names; code++) {
        size_t length = strcspn(names, " ");
        assert_int_equal(strlen(ew_code_name((ew_code)code)), length);
        assert_memory_equal(ew_code_name((ew_code)code), names, length);
        names += length + 1;
    }
}

static void a_callback_never_runs_inside_the_call(void **state)
{
    rig *r = *state;
    assert_int_equal(ew_op_then(rig_quick(r, NULL), rig_count, r), EW_OK);
    ew_op *pending = rig_pending(r, NULL);
    assert_int_equal(ew_op_then(ew_op_retain(pending), rig_count, r), EW_OK);
    ew_op_cancel(pending);
    assert_int_equal(r->callbacks, 0);
    rig_await_callbacks(r, 2);
    assert_int_equal(ew_op_code(pending), EW_CANCELLED);
    assert_int_equal(ew_op_effect(pending), EW_EFFECT_NONE);
    assert_int_equal(ew_op_then(pending, rig_count, r), EW_BUSY);
}

static void a_callback_set_long_after_settling_still_runs(void **state)
{
    rig *r = *state;
    ew_op *op = rig_quick(r, NULL);
    ew_op_then(rig_quick(r, NULL), rig_count, r);
    rig_await_callbacks(r, 1);
    assert_int_equal(ew_op_then(op, rig_count, r), EW_OK);
    assert_int_equal(r->callbacks, 1);
    rig_await_callbacks(r, 2);
}

static void every_op_function_takes_null(void **state)
{
    assert_int_equal(ew_op_wait(NULL), EW_NO_MEMORY);
    assert_int_equal(ew_op_then(NULL, rig_count, *state), EW_NO_MEMORY);
    assert_int_equal(ew_op_effect(NULL), EW_EFFECT_NONE);
    assert_string_equal(ew_op_message(NULL), "out of memory");
    assert_string_equal(ew_op_errno_name(NULL), "");
    assert_null(ew_op_content(NULL));
    assert_null(ew_op_json(NULL));
    assert_null(ew_op_take_process(NULL));
    assert_null(ew_op_take_world(NULL));
    ew_op_cancel(NULL);
    ew_op_release(ew_op_retain(NULL));
}

static void a_null_target_is_invalid(void **state)
{
    ew_op *op = ew_stream_read(NULL, 0, NULL);
    assert_int_equal(ew_op_wait(op), EW_INVALID);
    assert_non_null(strstr(ew_op_message(op), "NULL"));
    assert_null(ew_op_take_stream(op));
    assert_int_equal(ew_op_then(op, rig_count, *state), EW_INVALID);
    assert_int_equal(rig_finish(*state, ew_world_shutdown(NULL, NULL)), EW_INVALID);
}

static void arguments_are_copied_and_results_are_typed(void **state)
{
    rig *r = *state;
    char path[] = "before";
    ew_op *op = ew_fs_stat(r->world, EW_ARGS(ew_path_args, .path = path), NULL);
    path[0] = 'X';
    assert_int_equal(rig_wait(r, op), EW_OK);
    assert_string_equal(ew_op_stat(op)->path, "before");
    assert_string_equal(ew_op_name(op), "fs.stat");
    assert_int_equal(ew_op_effect(op), EW_EFFECT_DONE);
    assert_null(ew_op_content(op));
    ew_op_release(op);
}

static void a_wait_that_times_out_leaves_the_op_pending(void **state)
{
    rig *r = *state;
    ew_op *op = rig_pending(r, NULL);
    assert_int_equal(ew_op_wait_for(op, 5), r->attached ? EW_INVALID : EW_BUSY);
    assert_false(ew_op_settled(op));
    assert_null(ew_op_content(op));
    assert_int_equal(ew_op_effect(op), EW_EFFECT_UNKNOWN);
    ew_op_release(op);
}

static void fail_at_length(void *self, ew_op *op)
{
    ew_op_set_error(op, EW_OK, ENOSPC, "write %s", (const char *)self);
    ew_op_fail(op, EW_IO, 0, "a later failure");
}

static void the_first_error_stands_whole_with_its_cause(void **state)
{
    char path[5000] = {0};
    memset(path, 'p', sizeof path - 1);
    ew_op *op = rig_call(*state, fail_at_length, path, NULL);
    assert_int_equal(rig_wait(*state, op), EW_NO_SPACE);
    assert_string_equal(ew_op_errno_name(op), "ENOSPC");
    assert_string_equal(ew_op_message(op) + strlen("write ") + strlen(path),
                        ": No space left on device");
    ew_op_release(op);
}

static void the_descriptor_is_readable_only_while_callbacks_are_due(void **state)
{
    rig *r = *state;
    struct pollfd due = {.fd = ew_runtime_fd(r->runtime), .events = POLLIN};
    assert_int_equal(poll(&due, 1, 0), 0);
    ew_op_then(rig_quick(r, NULL), rig_count, r);
    assert_int_equal(poll(&due, 1, -1), 1);
    assert_int_equal(ew_runtime_dispatch(r->runtime, 0), 1);
    assert_int_equal(poll(&due, 1, 0), 0);
    assert_int_equal(ew_runtime_dispatch(r->runtime, 1), 0);
}

enum {
    THREADS = 4,
    CALLS = 2000
};

static void *call_many(void *user)
{
    rig *r = user;
    bool right = true;
    for (int i = 0; i < CALLS; i++) {
        ew_cancel *cancel = ew_cancel_new(NULL, 0);
        ew_op *pending = rig_pending(r, cancel);
        right &= rig_finish(r, rig_quick(r, NULL)) == EW_OK;
        ew_cancel_request(cancel);
        ew_cancel_release(cancel);
        right &= rig_finish(r, pending) == EW_CANCELLED;
    }
    return right ? r : NULL;
}

/* From inside a callback, which shows that none of the library's locks is held there. */
static void call_from_threads(ew_op *op, void *user)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, call_many, user), 0);
    for (int i = 0; i < THREADS; i++) {
        void *outcome;
        pthread_join(threads[i], &outcome);
        assert_non_null(outcome);
    }
    rig_count(op, user);
}

static void any_thread_may_call_and_wait_while_a_callback_blocks(void **state)
{
    rig *r = *state;
    ew_op_then(rig_quick(r, NULL), call_from_threads, r);
    rig_await_callbacks(r, 1);
    assert_int_equal(r->toy.calls, 1 + 2 * THREADS * CALLS);
}

typedef struct gate {
    sem_t entered;
    sem_t open;
    int runs;
} gate;

static void wait_at_gate(ew_op *op, void *user)
{
    (void)op;
    gate *g = user;
    g->runs++;
    sem_post(&g->entered);
    sem_wait(&g->open);
}

static void start_work(void *self, ew_op *op)
{
    ew_op_work(op, wait_at_gate, NULL, self);
}

static void cancelled_work_is_skipped_if_queued_and_true_if_begun(void **state)
{
    gate g = {0};
    sem_init(&g.entered, 0, 0);
    sem_init(&g.open, 0, 0);
    ew_op *running = rig_call(*state, start_work, &g, NULL);
    ew_op *queued = rig_call(*state, start_work, &g, NULL);
    sem_wait(&g.entered);
    ew_op_cancel(running);
    ew_op_cancel(queued);
    assert_int_equal(rig_finish(*state, queued), EW_CANCELLED);
    assert_false(ew_op_settled(running));
    sem_post(&g.open);
    assert_int_equal(rig_finish(*state, running), EW_OK);
    assert_int_equal(g.runs, 1);
}

static void settle_on_loop(ew_op *op, void *unused)
{
    (void)unused;
    ew_runtime_log(ew_op_runtime(op), EW_LOG_WARNING, "back on the %s", "loop");
    ew_op_settle(op);
}

static void *fail_elsewhere(void *op)
{
    ew_op_set_error(op, EW_NOT_TEXT, 0, "found elsewhere");
    ew_op_post(op, settle_on_loop, NULL);
    return NULL;
}

static void hand_to_thread(void *thread, ew_op *op)
{
    if (pthread_create(thread, NULL, fail_elsewhere, op) != 0)
        ew_op_fail(op, EW_LIMIT, 0, "no thread");
}

static void a_providers_own_thread_can_post_an_op_back_to_the_loop(void **state)
{
    rig *r = *state;
    pthread_t thread;
    assert_int_equal(rig_finish(r, rig_call(r, hand_to_thread, &thread, NULL)), EW_NOT_TEXT);
    assert_int_equal(r->warnings, 1);
    pthread_join(thread, NULL);
}

enum {
    TIMERS = 600
};

typedef struct clock_test {
    ew_op *ops[TIMERS];
    size_t started;
    uint64_t earliest[TIMERS];
    uint64_t latest[TIMERS];
    uint64_t last_earliest;
    size_t fired;
    size_t wrong;
} clock_test;

static void on_time(ew_op *op, void *user)
{
    clock_test *test = user;
    size_t i = 0;
    while (test->ops[i] != op)
        i++;
    test->wrong += uv_hrtime() < test->earliest[i] || test->latest[i] < test->last_earliest;
    test->last_earliest = test->earliest[i];
    test->fired++;
    ew_op_settle(op);
}

static void start_timer(void *self, ew_op *op)
{
    clock_test *test = self;
    size_t i = test->started++;
    uint64_t delay = i * 7919 % 23;
    test->ops[i] = op;
    test->earliest[i] = uv_hrtime() + delay * 1000000;
    ew_op_set_timer(op, delay, on_time, test);
    test->latest[i] = uv_hrtime() + delay * 1000000;
}

static void timers_fire_in_order_never_early_and_not_after_settling(void **state)
{
    rig *r = *state;
    static clock_test test;
    test = (clock_test){0};
    ew_runtime_lock(r->runtime);
    for (size_t i = 0; i < TIMERS; i++)
        assert_non_null(rig_call(r, start_timer, &test, NULL));
    for (size_t i = 0; i < TIMERS; i += 3)
        ew_op_settle(test.ops[i]);
    ew_runtime_unlock(r->runtime);
    for (size_t i = 0; i < TIMERS; i++)
        assert_int_equal(rig_wait(r, test.ops[i]), EW_OK);
    assert_int_equal(test.fired, TIMERS - TIMERS / 3);
    assert_int_equal(test.wrong, 0);
    for (size_t i = 0; i < TIMERS; i++)
        ew_op_release(test.ops[i]);
}

static void an_abandoned_continuation_never_runs(void **state)
{
    rig *r = *state;
    ew_op *settled = rig_quick(r, NULL);
    ew_op *pending = rig_pending(r, NULL);
    ew_runtime_lock(r->runtime);
    ew_op_continue(settled, rig_count, r);
    ew_op_continue(ew_op_retain(pending), rig_count, r);
    ew_op_abandon(settled);
    ew_op_abandon(pending);
    ew_runtime_unlock(r->runtime);
    assert_int_equal(rig_finish(r, pending), EW_CANCELLED);
    assert_int_equal(rig_finish(r, ew_world_shutdown(r->world, NULL)), EW_OK);
    assert_int_equal(r->callbacks, 0);
}

static void again(ew_op *op, void *user)
{
    rig *r = user;
    if (ew_op_code(op) == EW_OK)
        ew_op_continue(rig_quick(r, NULL), again, r);
}

static void an_endless_chain_of_ops_starves_nothing(void **state)
{
    rig *r = *state;
    ew_op_continue(rig_quick(r, NULL), again, r);
    ew_cancel *deadline = ew_cancel_new(NULL, 5);
    assert_int_equal(rig_finish(r, rig_pending(r, deadline)), EW_TIMED_OUT);
    ew_cancel_release(deadline);
    assert_int_equal(rig_finish(r, ew_world_shutdown(r->world, NULL)), EW_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_callback_never_runs_inside_the_call),
        ON_BOTH(a_callback_set_long_after_settling_still_runs),
        ON_THREADED(every_op_function_takes_null),
        ON_THREADED(a_null_target_is_invalid),
        ON_BOTH(arguments_are_copied_and_results_are_typed),
        ON_BOTH(a_wait_that_times_out_leaves_the_op_pending),
        ON_THREADED(the_first_error_stands_whole_with_its_cause),
        ON_THREADED(the_descriptor_is_readable_only_while_callbacks_are_due),
        ON_THREADED(any_thread_may_call_and_wait_while_a_callback_blocks),
        ON_BOTH(cancelled_work_is_skipped_if_queued_and_true_if_begun),
        ON_BOTH(a_providers_own_thread_can_post_an_op_back_to_the_loop),
        ON_BOTH(timers_fire_in_order_never_early_and_not_after_settling),
        ON_BOTH(an_abandoned_continuation_never_runs),
        ON_BOTH(an_endless_chain_of_ops_starves_nothing),
        cmocka_unit_test(the_codes_keep_their_numbers_and_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
