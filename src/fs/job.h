/* Work that must take turns, without holding a worker while it waits. A job waits for three things:
 *
 *   order    on the loop: for the jobs issued earlier that name one of its paths, or its stream
 *   claims   on the worker, where aliases show: for any job of this world that has the same file
 *   locks    on the worker: for any other world or process that is changing the same file
 *
 * A job that is refused a claim or a lock gives its worker back, and is run again from the start.
 * It holds no claim or lock while it waits, so it may ask for any number of them, in any order. It
 * must therefore open all of its places before it changes anything.
 */
#ifndef EWI_FS_JOB_H
#define EWI_FS_JOB_H

#include "fs/lock.h"
#include "fs/state.h"

typedef struct ewi_job ewi_job;
typedef void (*ewi_job_fn)(ewi_job *job);

struct ewi_job {
    /* Set by whoever starts it. */
    ew_op *op;
    const ewi_local *local;
    uint64_t lane;            /* optional: from ewi_job_lane_of */
    const char *const *paths; /* optional: its sources and targets; read only by ewi_job_start */
    const char *cwd;
    ewi_job_fn work;
    ewi_job_fn after; /* optional: on the loop just before the op settles, however it went */
    void *self;
    bool on_tree; /* it may go through a whole tree, so it runs on a tree worker */

    bool succeeded; /* for `work` to tell `after` */
    bool refused;   /* this run of `work` must give up, and there will be another */

    ewi_turn order;
    ewi_turn claims; /* under the mutex */
    ewi_locks locks;
    bool parked; /* it waits on the loop for its claims */
    bool locked_out;
    uint64_t locked_out_since; /* or 0 if it never was */
};

uint64_t ewi_job_lane_of(const void *stream);

/* Queues a copy of `job`, and settles its op in the end. */
void ewi_job_start(const ewi_job *job);

/* The same for a change to one path, and for one with a source and a target. */
void ewi_job_start_at(const ewi_local *local, ew_op *op, const char *cwd, const char *path,
                      ewi_job_fn work);
void ewi_job_start_move(const ewi_local *local, ew_op *op, ewi_job_fn work);

/* On the worker, these take something until `work` returns. On false, return at once: either the
 * job is `refused`, or a failure is recorded. */
bool ewi_job_claim(ewi_job *job, uint64_t key);

/* `fd` and `name` are as for ewi_locks_take. `label` is for the message if the wait runs out. */
bool ewi_job_lock(ewi_job *job, int fd, const char *name, const char *label);

#endif
