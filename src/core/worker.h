/* The private threads behind ew_op_work. libuv's pool is the host's, and a slow disk must not fill
 * it. Work on whole trees has a pool of its own, so that a quick op never waits behind it. */
#ifndef EWI_CORE_WORKER_H
#define EWI_CORE_WORKER_H

#include "util/list.h"

#include <execworld/provider.h>

#include <pthread.h>
#include <stdbool.h>

enum {
    EWI_MOST_TREE_THREADS = 16 /* on one walk; the kernel's own locks allow little more */
};

typedef struct ewi_worker_pool {
    pthread_mutex_t lock;
    pthread_cond_t ready;
    ewi_list queue; /* of ops */
    ewi_list chores;
    size_t queued; /* in both */
    size_t idle;
    size_t started;
    size_t most;
    size_t helpers; /* threads that its workers have started for themselves */
    pthread_t *threads;
    bool stopping;
} ewi_worker_pool;

typedef struct ewi_workers {
    ewi_worker_pool files;
    ewi_worker_pool trees;
    size_t processors;
} ewi_workers;

/* `most` is for files. Trees get four times as many, since their work can last: a few long searches
 * must not hold up a short one. */
void ewi_workers_init(ewi_workers *workers, size_t most);

/* For chore.c. False if there is no thread, and none could be started. */
struct ewi_chore;
bool ewi_workers_take_chore(ewi_workers *workers, struct ewi_chore *chore);

/* ew_op_work, on a tree worker. */
void ewi_op_work_on_tree(ew_op *op, ew_callback work, ew_callback done, void *user);

/* Whether there is a thread, or one could be started. If so, such work cannot fail to begin. */
bool ewi_tree_workers_usable(ewi_workers *workers);

/* For the tree worker of `op`: starts a further thread, unless every processor is at work on a tree
 * already. Join it before the work returns. */
bool ewi_tree_helper_start(const ew_op *op, pthread_t *thread, void *(*run)(void *),
                           void *argument);
void ewi_tree_helper_join(const ew_op *op, pthread_t thread);

/* Joins the threads, which have no work left by then. */
void ewi_workers_stop(ewi_workers *workers);
void ewi_workers_destroy(ewi_workers *workers);

#endif
