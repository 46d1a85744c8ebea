#include "core/worker.h"
#include "core/chore.h"
#include "core/op.h"
#include "core/world.h"
#include "util/system.h"

#include <errno.h>
#include <stdlib.h>

static void init_pool(ewi_worker_pool *pool, size_t most)
{
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->ready, NULL);
    ewi_list_init(&pool->queue);
    ewi_list_init(&pool->chores);
    pool->most = most;
}

void ewi_workers_init(ewi_workers *workers, size_t most)
{
    init_pool(&workers->files, most);
    init_pool(&workers->trees, 4 * most);
}

static void conclude(ew_op *op, void *user)
{
    ew_op_on_stop(op, NULL, NULL);
    if (op->work_done)
        op->work_done(op, user);
    else
        ew_op_settle(op);
}

/* Where the loop is free, the worker is the loop for a moment. That spares waking the runtime's
 * thread only for it to wake the caller's. */
static void return_to_loop(ew_runtime *runtime, ewi_task *task)
{
    if (!ewi_threaded_try_lock(runtime)) {
        ewi_task_post(runtime, task);
        return;
    }
    ewi_task_queue(runtime, task);
    ew_runtime_unlock(runtime);
}

/* Before the return to the loop, or the work that follows would start a needless thread. */
static void become_idle(ewi_worker_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->idle++;
    pthread_mutex_unlock(&pool->lock);
}

static void work_on_op(ewi_worker_pool *pool, ew_op *op)
{
    if (ew_op_check_stop(op) == EW_OK)
        op->work(op, op->work_user);
    become_idle(pool);
    op->post_callback = conclude;
    op->post_user = op->work_user;
    return_to_loop(op->runtime, &op->post_task);
}

static void work_on_chore(ewi_worker_pool *pool, ewi_chore *chore)
{
    chore->work(chore);
    become_idle(pool);
    return_to_loop(chore->world->runtime, &chore->task);
}

static void *serve(void *argument)
{
    ewi_worker_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (!pool->queued) {
            pthread_cond_wait(&pool->ready, &pool->lock);
            continue;
        }
        bool is_chore = !ewi_list_empty(&pool->chores);
        ewi_list *link = ewi_list_shift(is_chore ? &pool->chores : &pool->queue);
        pool->queued--;
        pool->idle--;
        pthread_mutex_unlock(&pool->lock);
        if (is_chore)
            work_on_chore(pool, EWI_OWNER(link, ewi_chore, task.link));
        else
            work_on_op(pool, EWI_OWNER(link, ew_op, queue_link));
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Failing to add a thread matters only when there is none. */
static int grow(ewi_worker_pool *pool)
{
    if (pool->queued < pool->idle || pool->started == pool->most)
        return 0;
    if (!pool->threads && !(pool->threads = calloc(pool->most, sizeof(pthread_t))))
        return ENOMEM;
    int error = ewi_thread_start(&pool->threads[pool->started], serve, pool);
    if (error)
        return pool->started ? 0 : error;
    pool->started++;
    pool->idle++;
    return 0;
}

bool ewi_tree_workers_usable(ewi_workers *workers)
{
    ewi_worker_pool *pool = &workers->trees;
    pthread_mutex_lock(&pool->lock);
    bool usable = pool->started || grow(pool) == 0;
    pthread_mutex_unlock(&pool->lock);
    return usable;
}

static void withdraw(ewi_worker_pool *pool, ew_op *op, void *user)
{
    pthread_mutex_lock(&pool->lock);
    bool waiting = !ewi_list_empty(&op->queue_link);
    if (waiting) {
        ewi_list_remove(&op->queue_link);
        pool->queued--;
    }
    pthread_mutex_unlock(&pool->lock);
    if (waiting) {
        ew_op_check_stop(op);
        conclude(op, user);
    }
}

static void withdraw_from_files(ew_op *op, void *user)
{
    withdraw(&op->runtime->workers.files, op, user);
}

static void withdraw_from_trees(ew_op *op, void *user)
{
    withdraw(&op->runtime->workers.trees, op, user);
}

/* Returns an errno value. */
static int enqueue(ewi_worker_pool *pool, ewi_list *queue, ewi_list *link)
{
    pthread_mutex_lock(&pool->lock);
    int error = grow(pool);
    if (!error) {
        ewi_list_append(queue, link);
        pool->queued++;
    }
    pthread_mutex_unlock(&pool->lock);
    if (!error)
        pthread_cond_signal(&pool->ready);
    return error;
}

static void submit(ewi_worker_pool *pool, ew_op *op, ew_callback work, ew_callback done, void *user)
{
    op->work = work;
    op->work_done = done;
    op->work_user = user;
    int error = enqueue(pool, &pool->queue, &op->queue_link);
    if (error) {
        ew_op_set_error(op, EW_OK, error, "cannot start a worker thread");
        ew_op_post(op, conclude, user);
    }
}

bool ewi_workers_take_chore(ewi_workers *workers, ewi_chore *chore)
{
    return enqueue(&workers->files, &workers->files.chores, &chore->task.link) == 0;
}

void ew_op_work(ew_op *op, ew_callback work, ew_callback done, void *user)
{
    ew_op_on_stop(op, withdraw_from_files, user);
    submit(&op->runtime->workers.files, op, work, done, user);
}

void ewi_op_work_on_tree(ew_op *op, ew_callback work, ew_callback done, void *user)
{
    ew_op_on_stop(op, withdraw_from_trees, user);
    submit(&op->runtime->workers.trees, op, work, done, user);
}

bool ewi_tree_helper_start(const ew_op *op, pthread_t *thread, void *(*run)(void *), void *argument)
{
    ewi_workers *workers = &op->runtime->workers;
    ewi_worker_pool *pool = &workers->trees;
    pthread_mutex_lock(&pool->lock);
    if (!workers->processors)
        workers->processors = ewi_processor_count();
    bool started = pool->started - pool->idle + pool->helpers < workers->processors &&
                   ewi_thread_start(thread, run, argument) == 0;
    pool->helpers += started;
    pthread_mutex_unlock(&pool->lock);
    return started;
}

void ewi_tree_helper_join(const ew_op *op, pthread_t thread)
{
    ewi_worker_pool *pool = &op->runtime->workers.trees;
    pthread_join(thread, NULL);
    pthread_mutex_lock(&pool->lock);
    pool->helpers--;
    pthread_mutex_unlock(&pool->lock);
}

static void stop_pool(ewi_worker_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->ready);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->started; i++)
        pthread_join(pool->threads[i], NULL);
}

void ewi_workers_stop(ewi_workers *workers)
{
    stop_pool(&workers->files);
    stop_pool(&workers->trees);
}

static void destroy_pool(ewi_worker_pool *pool)
{
    free(pool->threads);
    pthread_cond_destroy(&pool->ready);
    pthread_mutex_destroy(&pool->lock);
}

void ewi_workers_destroy(ewi_workers *workers)
{
    destroy_pool(&workers->files);
    destroy_pool(&workers->trees);
}
