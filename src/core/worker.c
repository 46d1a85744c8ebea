#include "core/worker.h"
#include "core/op.h"
#include "util/system.h"

#include <errno.h>
#include <stdlib.h>

static void init_pool(ewi_pool *pool, size_t most)
{
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->ready, NULL);
    ewi_list_init(&pool->queue);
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

static void *serve(void *argument)
{
    ewi_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        ewi_list *link = ewi_list_shift(&pool->queue);
        if (!link) {
            pthread_cond_wait(&pool->ready, &pool->lock);
            continue;
        }
        pool->queued--;
        pool->idle--;
        pthread_mutex_unlock(&pool->lock);
        ew_op *op = EWI_OWNER(link, ew_op, queue_link);
        if (ew_op_check_stop(op) == EW_OK)
            op->work(op, op->work_user);
        /* Idle before the post, or the op that follows this one would start a needless thread. */
        pthread_mutex_lock(&pool->lock);
        pool->idle++;
        pthread_mutex_unlock(&pool->lock);
        ew_op_post(op, conclude, op->work_user);
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Failing to add a thread matters only when there is none. */
static int grow(ewi_pool *pool)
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
    ewi_pool *pool = &workers->trees;
    pthread_mutex_lock(&pool->lock);
    bool usable = pool->started || grow(pool) == 0;
    pthread_mutex_unlock(&pool->lock);
    return usable;
}

static void withdraw(ewi_pool *pool, ew_op *op, void *user)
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

static void submit(ewi_pool *pool, ew_op *op, ew_callback work, ew_callback done, void *user)
{
    op->work = work;
    op->work_done = done;
    op->work_user = user;
    pthread_mutex_lock(&pool->lock);
    int error = grow(pool);
    if (!error) {
        ewi_list_append(&pool->queue, &op->queue_link);
        pool->queued++;
    }
    pthread_mutex_unlock(&pool->lock);
    if (error) {
        ew_op_set_error(op, EW_OK, error, "cannot start a worker thread");
        ew_op_post(op, conclude, user);
    } else {
        pthread_cond_signal(&pool->ready);
    }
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
    ewi_pool *pool = &workers->trees;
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
    ewi_pool *pool = &op->runtime->workers.trees;
    pthread_join(thread, NULL);
    pthread_mutex_lock(&pool->lock);
    pool->helpers--;
    pthread_mutex_unlock(&pool->lock);
}

static void stop_pool(ewi_pool *pool)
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

static void destroy_pool(ewi_pool *pool)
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
