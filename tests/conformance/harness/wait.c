/* Waiting and asserting, the same on both kinds of runtime. */
#include "fixture.h"

#include <stdlib.h>
#include <string.h>

void ewt_fail_at(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort(); /* cmocka has jumped out of the test, but does not declare that it will */
}

/* One turn of the loop would otherwise go to sleep after a timer had brought what is awaited. */
static void stop_if_done(uv_prepare_t *before_poll)
{
    ewt_fixture *fixture = before_poll->data;
    if (fixture->done &&
        (fixture->done(fixture->done_user) || !uv_is_active((uv_handle_t *)&fixture->deadline)))
        uv_stop(&fixture->loop);
}

static void on_deadline(uv_timer_t *deadline)
{
    (void)deadline;
}

void ewt_loop_open(ewt *t)
{
    ewt_fixture *fixture = ewt_fixture_of(t);
    t->loop = &fixture->loop;
    assert_int_equal(uv_loop_init(t->loop), 0);
    uv_timer_init(t->loop, &fixture->deadline);
    uv_prepare_init(t->loop, &fixture->before_poll);
    fixture->before_poll.data = fixture;
    /* libuv runs the prepare handle that was started first after all the others. */
    uv_prepare_start(&fixture->before_poll, stop_if_done);
    uv_unref((uv_handle_t *)&fixture->before_poll);
}

static bool drive_attached(ewt *t, bool (*done)(void *user), void *user, uint64_t timeout_ms)
{
    ewt_fixture *fixture = ewt_fixture_of(t);
    uv_handle_t *deadline = (uv_handle_t *)&fixture->deadline;
    fixture->done = done;
    fixture->done_user = user;
    uv_update_time(t->loop);
    uv_timer_start(&fixture->deadline, on_deadline, timeout_ms, 0);
    while (!done(user) && uv_is_active(deadline))
        uv_run(t->loop, UV_RUN_ONCE);
    uv_timer_stop(&fixture->deadline);
    fixture->done = NULL;
    return done(user);
}

static bool loop_is_free(void *loop)
{
    return !uv_loop_alive(loop);
}

void ewt_loop_close(ewt *t)
{
    ewt_fixture *fixture = ewt_fixture_of(t);
    uv_unref((uv_handle_t *)&fixture->deadline);
    if (!drive_attached(t, loop_is_free, t->loop, EWT_WATCHDOG_MS))
        ewt_fail_at(EWT_HERE, "the closed runtime still holds the loop");
    uv_close((uv_handle_t *)&fixture->deadline, NULL);
    uv_close((uv_handle_t *)&fixture->before_poll, NULL);
    uv_run(t->loop, UV_RUN_DEFAULT);
    if (uv_loop_close(t->loop) != 0)
        ewt_fail_at(EWT_HERE, "a libuv handle was left open on the loop");
}

static uint64_t now_ms(void)
{
    return uv_hrtime() / 1000000;
}

bool ewt_drive(ewt *t, bool (*done)(void *user), void *user, uint64_t timeout_ms)
{
    if (t->loop)
        return drive_attached(t, done, user, timeout_ms);
    uint64_t end = now_ms() + timeout_ms;
    for (uint64_t now = now_ms(); !done(user) && now < end; now = now_ms())
        ew_runtime_dispatch(t->runtime, (int64_t)(end - now));
    return done(user);
}

void ewt_until(ewt *t, bool (*done)(void *user), void *user)
{
    if (!ewt_drive(t, done, user, EWT_WATCHDOG_MS))
        ewt_fail_at(EWT_HERE, "the awaited callbacks did not come");
}

typedef struct goal {
    const size_t *counter;
    size_t count;
} goal;

static bool is_reached(void *user)
{
    const goal *wanted = user;
    return *wanted->counter >= wanted->count;
}

void ewt_until_count(ewt *t, const size_t *counter, size_t count)
{
    if (!ewt_drive(t, is_reached, &(goal){counter, count}, EWT_WATCHDOG_MS))
        ewt_fail_at(EWT_HERE, "the count reached only %zu of %zu", *counter, count);
}

static bool is_settled(void *op)
{
    return !op || ew_op_settled(op);
}

ew_code ewt_wait_at(ewt *t, ew_op *op, const char *file, int line)
{
    if (t->loop)
        drive_attached(t, is_settled, op, EWT_WATCHDOG_MS);
    else
        ew_op_wait_for(op, EWT_WATCHDOG_MS);
    if (!is_settled(op))
        ewt_fail_at(file, line, "%s did not settle", ew_op_name(op));
    return ew_op_code(op);
}

ew_code ew_conformance_wait(ew_op *op)
{
    return ewt_wait(ewt_the_plan.current, op);
}

ew_op *ewt_expect_at(ewt *t, ew_op *op, ew_code code, const char *file, int line)
{
    if (!op)
        ewt_fail_at(file, line, "the call ran out of memory");
    if (!ewt_has(t, op))
        ewt_keep(t, op);
    ew_code got = ewt_wait_at(t, op, file, line);
    if (got != code && got == EW_UNSUPPORTED && t->world &&
        !ew_world_has(t->world, ew_op_name(op))) {
        print_message("the world lacks the method %s\n", ew_op_name(op));
        skip();
    }
    if (got != code)
        ewt_fail_at(file, line, "%s: expected %s, got %s: %s", ew_op_name(op), ew_code_name(code),
                    ew_code_name(ew_op_code(op)), ew_op_message(op));
    return op;
}

void ewt_assert_contains_at(const char *text, const char *part, const char *file, int line)
{
    if (!text || !strstr(text, part))
        ewt_fail_at(file, line, "\"%s\" is not in \"%s\"", part, text ? text : "(NULL)");
}
