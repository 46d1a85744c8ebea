/* The private pool behind ew_op_work. libuv's pool is the host's, and a slow disk must not fill it.
 */
#ifndef EWI_CORE_WORKER_H
#define EWI_CORE_WORKER_H

#include "util/list.h"

#include <pthread.h>
#include <stdbool.h>

typedef struct ewi_workers {
    pthread_mutex_t lock;
    pthread_cond_t ready;
    ewi_list queue;
    size_t queued;
    size_t idle;
    size_t started;
    size_t most;
    pthread_t *threads;
    bool stopping;
} ewi_workers;

void ewi_workers_init(ewi_workers *workers, size_t most);

/* Whether there is a thread, or one could be started. If so, ew_op_work cannot fail to begin. */
bool ewi_workers_usable(ewi_workers *workers);

/* Joins the threads, which have no work left by then. */
void ewi_workers_stop(ewi_workers *workers);
void ewi_workers_destroy(ewi_workers *workers);

#endif
