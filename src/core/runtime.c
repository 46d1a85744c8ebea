/* Making and closing a runtime. */
#include "core/runtime.h"
#include "core/op.h"
#include "core/schema.h"
#include "core/world.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_WORKERS = 4,
    MOST_WORKERS = 256
};

static const ew_type args_type =
    EW_TYPE(ew_runtime_args, EW_FIELD(ew_runtime_args, workers, .kind = EW_FIELD_U32),
            EW_FIELD(ew_runtime_args, loop, .kind = EW_FIELD_POINTER),
            EW_FIELD(ew_runtime_args, log, .kind = EW_FIELD_POINTER),
            EW_FIELD(ew_runtime_args, log_user, .kind = EW_FIELD_POINTER));

/* libuv aborts when it closes a descriptor below 3, and a child would take one of ours for stdio.
 */
static int plug_stdio(void)
{
    for (int fd = 0; fd <= 2; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return -errno;
    }
    return 0;
}

int ewi_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    /* musl gives a thread 128 KiB, which deeply nested JSON would overflow. */
    const size_t least_stack = (size_t)2 << 20;
    pthread_attr_t attributes;
    size_t stack = 0;
    pthread_attr_init(&attributes);
    if (pthread_attr_getstacksize(&attributes, &stack) == 0 && stack < least_stack)
        pthread_attr_setstacksize(&attributes, least_stack);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, &attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

static ew_runtime *allocate(const ew_runtime_args *args)
{
    ew_runtime *runtime = calloc(1, sizeof *runtime);
    if (!runtime)
        return NULL;
    atomic_init(&runtime->references, 1);
    runtime->loop = args->loop;
    runtime->log = args->log;
    runtime->log_user = args->log_user;
    pthread_mutex_init(&runtime->queue_lock, NULL);
    ewi_list_init(&runtime->tasks);
    ewi_list_init(&runtime->ops);
    ewi_list_init(&runtime->worlds);
    ewi_workers_init(&runtime->workers, args->workers ? args->workers : DEFAULT_WORKERS);
    return runtime;
}

static void end(ew_runtime *runtime)
{
    runtime->ended = true;
    ewi_workers_stop(&runtime->workers);
    ewi_tasks_close(runtime);
}

static int start(ew_runtime *runtime)
{
    int error = plug_stdio();
    if (!error && !runtime->loop)
        error = ewi_threaded_open(runtime);
    if (error)
        return error;
    error = ewi_tasks_open(runtime);
    if (!error && runtime->threaded && (error = ewi_threaded_start(runtime)))
        end(runtime);
    if (error && runtime->threaded)
        ewi_threaded_close_loop(runtime);
    return error;
}

ew_code ew_runtime_new(const ew_runtime_args *args, ew_runtime **runtime)
{
    if (!runtime)
        return EW_INVALID;
    *runtime = NULL;
    ew_runtime_args full;
    ew_code code = ewi_schema_widen(&args_type, args, &full);
    if (code != EW_OK)
        return code;
    if (full.workers > MOST_WORKERS)
        return EW_INVALID;
    ew_runtime *made = allocate(&full);
    if (!made)
        return EW_NO_MEMORY;
    int error = start(made);
    if (error) {
        ewi_runtime_release(made);
        return ewi_code_from_errno(-error);
    }
    *runtime = made;
    return EW_OK;
}

/* The host's worlds go first, since closing one may need a world that its provider opened. */
void ewi_runtime_advance(ew_runtime *runtime)
{
    if (!runtime->closing || runtime->ended)
        return;
    ewi_worlds_shut(runtime, false);
    if (runtime->host_worlds || !ewi_list_empty(&runtime->ops))
        return;
    ewi_worlds_shut(runtime, true);
    if (!runtime->inner_worlds && !runtime->unfinished && !atomic_load(&runtime->has_tasks))
        end(runtime);
}

void ew_runtime_close(ew_runtime *runtime)
{
    if (!runtime)
        return;
    ew_runtime_lock(runtime);
    runtime->closing = true;
    EWI_LIST_EACH (link, &runtime->ops)
        ew_op_stop(EWI_OWNER(link, ew_op, link), EW_CLOSED);
    ewi_worlds_shut(runtime, false);
    uv_async_send(&runtime->wake);
    ew_runtime_unlock(runtime);
    if (runtime->threaded) {
        pthread_join(runtime->threaded->thread, NULL);
        ewi_dispatch_end(runtime);
    }
    ewi_runtime_release(runtime);
}

ew_runtime *ewi_runtime_retain(ew_runtime *runtime)
{
    atomic_fetch_add(&runtime->references, 1);
    return runtime;
}

void ewi_runtime_release(ew_runtime *runtime)
{
    if (atomic_fetch_sub(&runtime->references, 1) != 1)
        return;
    ewi_threaded_free(runtime->threaded);
    ewi_workers_destroy(&runtime->workers);
    pthread_mutex_destroy(&runtime->queue_lock);
    free(runtime);
}

struct uv_loop_s *ew_runtime_loop(ew_runtime *runtime)
{
    return runtime->loop;
}

void ew_runtime_log(ew_runtime *runtime, ew_log_level level, const char *format, ...)
{
    if (!runtime->log)
        return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    runtime->log(level, message, runtime->log_user);
}
