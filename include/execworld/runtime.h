/* A runtime holds the event loop, the file workers and the queue of callbacks. Worlds open on it.
 *
 * Attached: it lives on the host's libuv loop. Every call and callback stays on that loop's thread
 * (tokens excepted), and ew_op_wait is refused. It keeps the loop alive until it is closed.
 *
 * Threaded: it runs a loop on a thread of its own. Any thread may call and may wait. Callbacks run
 * with no lock held, on whichever thread calls ew_runtime_dispatch.
 *
 * A runtime does not survive fork(): the child must not use it, and its pipes are closed there. No
 * thread may be ended with pthread_cancel while it is in this library. A thread that calls needs a
 * stack of 32 KiB, and one that runs an attached runtime's loop 64 KiB.
 */
#ifndef EXECWORLD_RUNTIME_H
#define EXECWORLD_RUNTIME_H

#include <execworld/base.h>

struct uv_loop_s;

typedef enum ew_log_level {
    EW_LOG_WARNING = 1, /* trouble that no op is left to report */
    EW_LOG_DEBUG = 2,
    EW_LOG_PROGRESS = 3 /* how far a slow op has come; each message takes the place of the last */
} ew_log_level;

/* Runs on any thread, perhaps under the runtime's lock, so it must not call this library. */
typedef void (*ew_log_fn)(ew_log_level level, const char *message, void *user);

typedef struct ew_runtime_args {
    uint32_t size;
    /* Threads for file operations, started as needed; default 4, most 256. Operations on whole
     * trees have threads of their own, and four times this many can be under way. */
    uint32_t workers;
    struct uv_loop_s *loop; /* attach to this loop; NULL for a threaded runtime */
    ew_log_fn log;
    void *log_user;
} ew_runtime_args;

/* Makes a runtime, which the caller owns. `args` may be NULL. Any of descriptors 0 to 2 that is
 * closed is opened on /dev/null, so that nothing the library opens can be mistaken for stdio.
 * Errors: EW_INVALID, EW_UNSUPPORTED, EW_NO_MEMORY, EW_LIMIT (no descriptor or thread). */
EW_API ew_code ew_runtime_new(const ew_runtime_args *args, ew_runtime **runtime);

/* Shuts down every world on the runtime and gives it up. Takes NULL; legal inside a callback.
 *
 * Threaded: returns once all of that is done. Callbacks that were not yet dispatched never run,
 * so if they free anything, first shut the worlds down and dispatch. Threads that are blocked in
 * ew_op_wait or ew_runtime_dispatch return; none may begin another call on the runtime itself.
 * Attached: returns at once. Pending callbacks still run, and then the loop is no longer held.
 *
 * Ops and handles stay valid until released or closed. New calls on them fail with EW_CLOSED. */
EW_API void ew_runtime_close(ew_runtime *runtime);

/* Threaded: runs the callbacks that are due, on this thread, and returns how many. If there is none
 * it first waits up to `timeout_ms` for one: 0 not at all, a negative value for ever. A signal
 * handler may cut the wait short.
 * Attached: does nothing and returns 0. */
EW_API size_t ew_runtime_dispatch(ew_runtime *runtime, int64_t timeout_ms);

/* Threaded: a descriptor that is readable while callbacks are due. Poll it; never read or close it.
 * Attached: -1. */
EW_API int ew_runtime_fd(const ew_runtime *runtime);

#endif
