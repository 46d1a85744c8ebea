/* The runtime's state, and the queues that the rest of the core stands on.
 *
 * Lock order: the runtime's lock, then the tokens', then `queue_lock`. */
#ifndef EWI_CORE_RUNTIME_H
#define EWI_CORE_RUNTIME_H

#include "core/timer.h"
#include "core/worker.h"
#include "util/assert.h"
#include "util/list.h"

#include <execworld/provider.h>
#include <execworld/runtime.h>

#include <pthread.h>
#include <stdatomic.h>
#include <uv.h>

/* Work for the loop that is embedded in its owner, so that queueing it needs no memory. */
typedef struct ewi_task {
    ewi_list link;
    void (*run)(struct ewi_task *task);
} ewi_task;

/* What only a threaded runtime has. */
typedef struct ewi_threaded {
    uv_loop_t loop;
    pthread_t thread;
    pthread_mutex_t lock;
    _Atomic(const void *) owner;
    unsigned depth;
    atomic_uint contenders;
    uint64_t asleep_until; /* on the loop's clock */
    pthread_cond_t settled;
    bool wake_waiters;
    ewi_list due; /* ops whose callbacks wait for dispatch; under queue_lock */
    size_t due_count;
    int due_fd;
    atomic_bool dispatch_over; /* the runtime has closed, so none will be due again */
} ewi_threaded;

/* The budget that machine/sampler.c keeps. It starts zeroed. */
typedef struct ewi_sampling {
    ewi_list due;
    ewi_timer timer;
    uint64_t rested_at; /* when the looks so far are paid for */
} ewi_sampling;

struct ew_runtime {
    atomic_size_t references;
    uv_loop_t *loop;
    ewi_threaded *threaded;
    ew_log_fn log;
    void *log_user;

    pthread_mutex_t queue_lock;
    ewi_list tasks;
    atomic_bool has_tasks;
    uv_async_t wake;
    uv_idle_t idle; /* these three run the tasks on a host's loop */
    uv_prepare_t prepare;
    uv_check_t check;

    ewi_timers timers;
    ewi_workers workers;
    ewi_sampling sampling;

    ewi_list ops;         /* those that belong to no world */
    ewi_list worlds;      /* those not yet shutting down */
    size_t unfinished;    /* ops of every kind */
    size_t host_worlds;   /* not yet closed, of those that the host opened */
    size_t inner_worlds;  /* the same, of those that a provider opened for itself */
    unsigned in_provider; /* a method or continuation is running */
    bool closing;
    bool ended;
};

/* On a threaded runtime, to be on the loop is to hold its lock. An attached one is the host's to
 * keep to one thread. */
#define EWI_ASSERT_ON_LOOP(runtime) EWI_ASSERT(!ewi_threaded_may_wait(runtime))

ew_runtime *ewi_runtime_retain(ew_runtime *runtime);
void ewi_runtime_release(ew_runtime *runtime);

/* Takes the next step of closing, if one is due. */
void ewi_runtime_advance(ew_runtime *runtime);

/* Starts a thread that takes none of the host's signals. Returns an errno value. */
int ewi_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* task.c. Queueing a task that is already queued changes nothing. */
void ewi_task_init(ewi_task *task, void (*run)(ewi_task *task));
void ewi_task_queue(ew_runtime *runtime, ewi_task *task);
void ewi_task_post(ew_runtime *runtime, ewi_task *task); /* from any thread */
void ewi_task_remove(ew_runtime *runtime, ewi_task *task);
void ewi_tasks_run(ew_runtime *runtime);
int ewi_tasks_open(ew_runtime *runtime);
void ewi_tasks_close(ew_runtime *runtime);

/* threaded.c. Those that return int give 0 or a libuv error. */
int ewi_threaded_open(ew_runtime *runtime);
int ewi_threaded_start(ew_runtime *runtime);
void ewi_threaded_close_loop(ew_runtime *runtime);
void ewi_threaded_free(ewi_threaded *threaded);
bool ewi_threaded_may_wait(const ew_runtime *runtime);

/* ew_runtime_lock without the wait, for a worker. False if the runtime is attached, busy or
 * closing. */
bool ewi_threaded_try_lock(ew_runtime *runtime);

/* dispatch_linux.c */
int ewi_dispatch_open(ewi_threaded *threaded);
void ewi_dispatch_add(ew_op *op);
void ewi_dispatch_end(ew_runtime *runtime);

#endif
