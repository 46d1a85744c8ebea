/* A threaded runtime's queue of host callbacks. Its eventfd is readable exactly while it has some,
 * and for good once the runtime has closed. */
#include "core/op.h"
#include "core/runtime.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/eventfd.h>

int ewi_dispatch_open(ewi_threaded *threaded)
{
    ewi_list_init(&threaded->due);
    threaded->due_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return threaded->due_fd < 0 ? -errno : 0;
}

void ewi_dispatch_add(ew_op *op)
{
    ew_runtime *runtime = op->runtime;
    ewi_threaded *threaded = runtime->threaded;
    pthread_mutex_lock(&runtime->queue_lock);
    ewi_list_append(&threaded->due, &op->queue_link);
    if (threaded->due_count++ == 0)
        eventfd_write(threaded->due_fd, 1);
    pthread_mutex_unlock(&runtime->queue_lock);
}

static ew_op *next_due(ew_runtime *runtime, size_t *left)
{
    ewi_threaded *threaded = runtime->threaded;
    eventfd_t ignored;
    pthread_mutex_lock(&runtime->queue_lock);
    ewi_list *link = ewi_list_shift(&threaded->due);
    if (link && --threaded->due_count == 0)
        eventfd_read(threaded->due_fd, &ignored);
    *left = threaded->due_count;
    pthread_mutex_unlock(&runtime->queue_lock);
    return link ? EWI_OWNER(link, ew_op, queue_link) : NULL;
}

/* Only as many as were due at the start, so that callbacks that start more cannot keep the caller.
 */
static size_t run_due(ew_runtime *runtime)
{
    size_t count = 0;
    size_t most = 1;
    size_t left;
    for (ew_op *op; count < most && (op = next_due(runtime, &left)); count++) {
        if (count == 0)
            most += left;
        op->callback(op, op->callback_user);
        ew_op_release(op);
    }
    return count;
}

/* False once the deadline has passed, a signal handler has run, or the runtime has closed. */
static bool await_due(ew_runtime *runtime, uint64_t deadline)
{
    uint64_t now = uv_hrtime();
    if (now >= deadline || atomic_load(&runtime->threaded->dispatch_over))
        return false;
    uint64_t milliseconds = (deadline - now) / 1000000 + 1;
    struct pollfd due = {.fd = runtime->threaded->due_fd, .events = POLLIN};
    return poll(&due, 1, milliseconds > INT_MAX ? INT_MAX : (int)milliseconds) >= 0;
}

size_t ew_runtime_dispatch(ew_runtime *runtime, int64_t timeout_ms)
{
    if (!runtime || !ewi_threaded_may_wait(runtime))
        return 0;
    ewi_runtime_retain(runtime);
    uint64_t deadline = ewi_deadline_after((uint64_t)timeout_ms);
    size_t count = run_due(runtime);
    while (!count && await_due(runtime, deadline))
        count = run_due(runtime);
    ewi_runtime_release(runtime);
    return count;
}

void ewi_dispatch_end(ew_runtime *runtime)
{
    size_t left;
    for (ew_op *op; (op = next_due(runtime, &left));)
        ew_op_release(op);
    atomic_store(&runtime->threaded->dispatch_over, true);
    eventfd_write(runtime->threaded->due_fd, 1);
}

int ew_runtime_fd(const ew_runtime *runtime)
{
    return runtime && runtime->threaded ? runtime->threaded->due_fd : -1;
}
