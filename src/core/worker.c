#include "core/worker.h"
#include "core/op.h"

#include <errno.h>
#include <stdlib.h>

void ewi_workers_init(ewi_workers *workers, size_t most)
{
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->ready, NULL);
    ewi_list_init(&workers->queue);
    workers->most = most;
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
    ewi_workers *workers = argument;
    pthread_mutex_lock(&workers->lock);
    while (!workers->stopping) {
        ewi_list *link = ewi_list_shift(&workers->queue);
        if (!link) {
            pthread_cond_wait(&workers->ready, &workers->lock);
            continue;
        }
        workers->queued--;
        workers->idle--;
        pthread_mutex_unlock(&workers->lock);
        ew_op *op = EWI_OWNER(link, ew_op, queue_link);
        if (ew_op_check_stop(op) == EW_OK)
            op->work(op, op->work_user);
        /* Idle before the post, or the op that follows this one would start a needless thread. */
        pthread_mutex_lock(&workers->lock);
        workers->idle++;
        pthread_mutex_unlock(&workers->lock);
        ew_op_post(op, conclude, op->work_user);
        pthread_mutex_lock(&workers->lock);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

/* Failing to add a thread matters only when there is none. */
static int grow(ewi_workers *workers)
{
    if (workers->queued < workers->idle || workers->started == workers->most)
        return 0;
    if (!workers->threads && !(workers->threads = calloc(workers->most, sizeof(pthread_t))))
        return ENOMEM;
    int error = ewi_thread_start(&workers->threads[workers->started], serve, workers);
    if (error)
        return workers->started ? 0 : error;
    workers->started++;
    workers->idle++;
    return 0;
}

bool ewi_workers_usable(ewi_workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    bool usable = workers->started || grow(workers) == 0;
    pthread_mutex_unlock(&workers->lock);
    return usable;
}

static void withdraw(ew_op *op, void *user)
{
    ewi_workers *workers = &op->runtime->workers;
    pthread_mutex_lock(&workers->lock);
    bool waiting = !ewi_list_empty(&op->queue_link);
    if (waiting) {
        ewi_list_remove(&op->queue_link);
        workers->queued--;
    }
    pthread_mutex_unlock(&workers->lock);
    if (waiting) {
        ew_op_check_stop(op);
        conclude(op, user);
    }
}

void ew_op_work(ew_op *op, ew_callback work, ew_callback done, void *user)
{
    ewi_workers *workers = &op->runtime->workers;
    op->work = work;
    op->work_done = done;
    op->work_user = user;
    ew_op_on_stop(op, withdraw, user);
    pthread_mutex_lock(&workers->lock);
    int error = grow(workers);
    if (!error) {
        ewi_list_append(&workers->queue, &op->queue_link);
        workers->queued++;
    }
    pthread_mutex_unlock(&workers->lock);
    if (error) {
        ew_op_set_error(op, EW_OK, error, "cannot start a worker thread");
        ew_op_post(op, conclude, user);
    } else {
        pthread_cond_signal(&workers->ready);
    }
}

void ewi_workers_stop(ewi_workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->ready);
    pthread_mutex_unlock(&workers->lock);
    for (size_t i = 0; i < workers->started; i++)
        pthread_join(workers->threads[i], NULL);
}

void ewi_workers_destroy(ewi_workers *workers)
{
    free(workers->threads);
    pthread_cond_destroy(&workers->ready);
    pthread_mutex_destroy(&workers->lock);
}
