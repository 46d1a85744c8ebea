/* The task queue, and the libuv handles that drive it. Everything that the core does "later" is a
 * task, which is what keeps callbacks out of the calls that cause them. */
#include "core/runtime.h"

/* Tasks that keep queueing more must not starve I/O, or hold a host thread for long. */
enum {
    TASKS_A_TURN = 64
};

void ewi_task_init(ewi_task *task, void (*run)(ewi_task *task))
{
    ewi_list_init(&task->link);
    task->run = run;
}

static void append(ew_runtime *runtime, ewi_task *task)
{
    if (ewi_list_empty(&task->link))
        ewi_list_append(&runtime->tasks, &task->link);
    atomic_store(&runtime->has_tasks, true);
}

/* An active idle handle keeps a host's loop from sleeping; that is all it is for. */
static void on_idle(uv_idle_t *idle)
{
    (void)idle;
}

void ewi_task_queue(ew_runtime *runtime, ewi_task *task)
{
    EWI_ASSERT_ON_LOOP(runtime);
    pthread_mutex_lock(&runtime->queue_lock);
    append(runtime, task);
    pthread_mutex_unlock(&runtime->queue_lock);
    if (!runtime->threaded)
        uv_idle_start(&runtime->idle, on_idle);
}

/* The poster's op is unfinished, or a worker is posting; either way the runtime cannot end, and
 * close `wake`, before this returns. */
void ewi_task_post(ew_runtime *runtime, ewi_task *task)
{
    pthread_mutex_lock(&runtime->queue_lock);
    append(runtime, task);
    uv_async_send(&runtime->wake);
    pthread_mutex_unlock(&runtime->queue_lock);
}

void ewi_task_remove(ew_runtime *runtime, ewi_task *task)
{
    pthread_mutex_lock(&runtime->queue_lock);
    ewi_list_remove(&task->link);
    atomic_store(&runtime->has_tasks, !ewi_list_empty(&runtime->tasks));
    pthread_mutex_unlock(&runtime->queue_lock);
}

static ewi_task *next_task(ew_runtime *runtime)
{
    if (!atomic_load(&runtime->has_tasks))
        return NULL;
    pthread_mutex_lock(&runtime->queue_lock);
    ewi_list *link = ewi_list_shift(&runtime->tasks);
    atomic_store(&runtime->has_tasks, !ewi_list_empty(&runtime->tasks));
    pthread_mutex_unlock(&runtime->queue_lock);
    return link ? EWI_OWNER(link, ewi_task, link) : NULL;
}

void ewi_tasks_run(ew_runtime *runtime)
{
    EWI_ASSERT_ON_LOOP(runtime);
    ewi_task *task;
    for (int i = 0; i < TASKS_A_TURN && (task = next_task(runtime)); i++)
        task->run(task);
    ewi_runtime_advance(runtime);
}

static void on_wake(uv_async_t *wake)
{
    ewi_tasks_run(wake->data);
}

/* After callbacks have run this turn must not sleep: a host that steps with UV_RUN_ONCE is waiting
 * to look at what they did. */
static void on_prepare(uv_prepare_t *prepare)
{
    ew_runtime *runtime = prepare->data;
    if (!atomic_load(&runtime->has_tasks))
        return;
    uv_idle_start(&runtime->idle, on_idle);
    ewi_tasks_run(runtime);
}

static void on_check(uv_check_t *check)
{
    ew_runtime *runtime = check->data;
    ewi_tasks_run(runtime);
    if (!atomic_load(&runtime->has_tasks))
        uv_idle_stop(&runtime->idle);
}

enum {
    HANDLE_COUNT = 5
};

static uv_handle_t *handle_at(ew_runtime *runtime, size_t index)
{
    void *handles[HANDLE_COUNT] = {&runtime->wake, &runtime->idle, &runtime->prepare,
                                   &runtime->check, &runtime->timers.handle};
    return handles[index];
}

int ewi_tasks_open(ew_runtime *runtime)
{
    int error = uv_async_init(runtime->loop, &runtime->wake, on_wake);
    if (error)
        return error;
    uv_idle_init(runtime->loop, &runtime->idle);
    uv_prepare_init(runtime->loop, &runtime->prepare);
    uv_check_init(runtime->loop, &runtime->check);
    uv_timer_init(runtime->loop, &runtime->timers.handle);
    for (size_t i = 0; i < HANDLE_COUNT; i++)
        handle_at(runtime, i)->data = ewi_runtime_retain(runtime);
    if (!runtime->threaded) {
        /* Before the poll, so that a cancel comes ahead of further I/O; and right after it. */
        uv_prepare_start(&runtime->prepare, on_prepare);
        uv_check_start(&runtime->check, on_check);
    }
    return 0;
}

static void on_closed(uv_handle_t *handle)
{
    ewi_runtime_release(handle->data);
}

void ewi_tasks_close(ew_runtime *runtime)
{
    for (size_t i = 0; i < HANDLE_COUNT; i++)
        uv_close(handle_at(runtime, i), on_closed);
}
