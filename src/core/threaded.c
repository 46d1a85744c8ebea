/* The threaded runtime. Its thread sleeps on the loop's backend descriptor with no lock held, then
 * runs one turn under the lock that every public call takes. */
#include "core/runtime.h"
#include "util/system.h"

#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_YIELDS = 100,
    TURN_STACK = 64 * 1024 /* libuv alone takes 12 KiB, and any callback may run on top */
};

static const void *this_thread(void)
{
    static _Thread_local char marker;
    return &marker;
}

static bool holds_lock(const ewi_threaded *threaded)
{
    return atomic_load_explicit(&threaded->owner, memory_order_relaxed) == this_thread();
}

bool ewi_threaded_may_wait(const ew_runtime *runtime)
{
    return runtime->threaded && !holds_lock(runtime->threaded);
}

static void take_over(ewi_threaded *threaded)
{
    atomic_store_explicit(&threaded->owner, this_thread(), memory_order_relaxed);
    threaded->depth = 1;
}

static void acquire(ewi_threaded *threaded)
{
    EWI_ASSERT(!holds_lock(threaded));
    if (pthread_mutex_trylock(&threaded->lock)) {
        atomic_fetch_add(&threaded->contenders, 1);
        pthread_mutex_lock(&threaded->lock);
        atomic_fetch_sub(&threaded->contenders, 1);
    }
    take_over(threaded);
}

/* Waiters are woken after the unlock, or they would wake only to block on the lock. */
static void release(ew_runtime *runtime)
{
    ewi_threaded *threaded = runtime->threaded;
    bool wake_waiters = threaded->wake_waiters;
    threaded->wake_waiters = false;
    threaded->depth = 0;
    atomic_store_explicit(&threaded->owner, NULL, memory_order_relaxed);
    pthread_mutex_unlock(&threaded->lock);
    if (wake_waiters) {
        pthread_mutex_lock(&runtime->queue_lock);
        pthread_mutex_unlock(&runtime->queue_lock);
        pthread_cond_broadcast(&threaded->settled);
    }
}

/* Before 1.45, uv_backend_timeout may overlook them. The list is circular, and starts with its link
 * to the next. */
static bool old_libuv_has_new_watchers(const uv_loop_t *loop)
{
    const void *next;
    memcpy(&next, &loop->watcher_queue, sizeof next);
    return uv_version() < 0x012D00 && next != &loop->watcher_queue;
}

/* 0 also while libuv has watchers that it has not yet given to the kernel. */
static int time_to_sleep(ew_runtime *runtime)
{
    if (atomic_load(&runtime->has_tasks) || old_libuv_has_new_watchers(runtime->loop))
        return 0;
    return uv_backend_timeout(runtime->loop);
}

static uint64_t wake_time(ew_runtime *runtime, int timeout)
{
    return timeout < 0 ? UINT64_MAX : uv_now(runtime->loop) + (uint64_t)timeout;
}

static void turn(ew_runtime *runtime)
{
    uv_run(runtime->loop, UV_RUN_NOWAIT);
    ewi_tasks_run(runtime);
}

/* It holds a reference, since the caller may be giving up the last thing that has one. */
void ew_runtime_lock(ew_runtime *runtime)
{
    ewi_threaded *threaded = ewi_runtime_retain(runtime)->threaded;
    if (!threaded)
        return;
    if (holds_lock(threaded)) {
        threaded->depth++;
        return;
    }
    acquire(threaded);
    if (runtime->closing)
        return;
    uv_update_time(runtime->loop);
    /* So that a token that this thread has just cancelled comes ahead of its call. */
    ewi_tasks_run(runtime);
}

/* A runtime ends by joining its workers with the lock held, so they must never wait for the lock,
 * nor run the turn in which it ends. */
bool ewi_threaded_try_lock(ew_runtime *runtime)
{
    ewi_threaded *threaded = runtime->threaded;
    if (!threaded || pthread_mutex_trylock(&threaded->lock))
        return false;
    if (runtime->closing) {
        pthread_mutex_unlock(&threaded->lock);
        return false;
    }
    take_over(threaded);
    ewi_runtime_retain(runtime);
    uv_update_time(runtime->loop);
    return true;
}

/* A stack that is not the thread's own, such as a coroutine's, is taken to be small. */
static bool stack_has_room_for_a_turn(void)
{
    static _Thread_local struct {
        void *low;
        size_t size;
        bool asked;
    } stack;
    if (!stack.asked)
        ewi_stack_bounds(&stack.low, &stack.size);
    stack.asked = true;
    uintptr_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.low;
    return room >= TURN_STACK && room <= stack.size;
}

/* The caller does what its call left for the loop: one turn here is cheaper than waking a thread.
 */
static void hand_back(ew_runtime *runtime)
{
    ewi_tasks_run(runtime);
    if (time_to_sleep(runtime) == 0 && stack_has_room_for_a_turn())
        turn(runtime);
    int timeout = time_to_sleep(runtime);
    if (timeout == 0 || wake_time(runtime, timeout) < runtime->threaded->asleep_until)
        uv_async_send(&runtime->wake);
}

void ew_runtime_unlock(ew_runtime *runtime)
{
    EWI_ASSERT_ON_LOOP(runtime);
    ewi_threaded *threaded = runtime->threaded;
    if (threaded && threaded->depth > 1) {
        threaded->depth--;
    } else if (threaded) {
        /* A closing runtime must end on its own thread, so the caller takes no turn then. */
        if (!runtime->closing)
            hand_back(runtime);
        else if (!runtime->ended)
            uv_async_send(&runtime->wake);
        release(runtime);
    }
    ewi_runtime_release(runtime);
}

/* Mutexes are unfair: a busy loop would take the lock back before a woken caller could. */
static void let_callers_in(ewi_threaded *threaded)
{
    for (int i = 0; i < MOST_YIELDS && atomic_load(&threaded->contenders); i++)
        sched_yield();
}

static void *run_loop(void *argument)
{
    ew_runtime *runtime = argument;
    ewi_threaded *threaded = runtime->threaded;
    struct pollfd backend = {.fd = uv_backend_fd(runtime->loop), .events = POLLIN};
    for (;;) {
        acquire(threaded);
        uv_update_time(runtime->loop);
        ewi_tasks_run(runtime);
        turn(runtime);
        if (runtime->ended)
            break;
        int timeout = time_to_sleep(runtime);
        threaded->asleep_until = wake_time(runtime, timeout);
        release(runtime);
        let_callers_in(threaded);
        if (timeout)
            poll(&backend, 1, timeout);
    }
    ewi_threaded_close_loop(runtime);
    release(runtime);
    return NULL;
}

int ewi_threaded_open(ew_runtime *runtime)
{
    ewi_threaded *threaded = calloc(1, sizeof *threaded);
    if (!threaded)
        return UV_ENOMEM;
    runtime->threaded = threaded;
    pthread_mutex_init(&threaded->lock, NULL);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&threaded->settled, &attributes);
    pthread_condattr_destroy(&attributes);
    int error = ewi_dispatch_open(threaded);
    if (!error)
        error = uv_loop_init(&threaded->loop);
    if (!error)
        runtime->loop = &threaded->loop;
    return error;
}

int ewi_threaded_start(ew_runtime *runtime)
{
    return -ewi_thread_start(&runtime->threaded->thread, run_loop, runtime);
}

static void close_stray(uv_handle_t *handle, void *runtime)
{
    if (uv_is_closing(handle))
        return;
    ew_runtime_log(runtime, EW_LOG_WARNING, "a provider left a %s handle open",
                   uv_handle_type_name(handle->type));
    uv_close(handle, NULL);
}

void ewi_threaded_close_loop(ew_runtime *runtime)
{
    uv_run(runtime->loop, UV_RUN_NOWAIT);
    uv_walk(runtime->loop, close_stray, runtime);
    uv_run(runtime->loop, UV_RUN_DEFAULT);
    uv_loop_close(runtime->loop);
}

void ewi_threaded_free(ewi_threaded *threaded)
{
    if (!threaded)
        return;
    if (threaded->due_fd >= 0)
        close(threaded->due_fd);
    pthread_cond_destroy(&threaded->settled);
    pthread_mutex_destroy(&threaded->lock);
    free(threaded);
}
