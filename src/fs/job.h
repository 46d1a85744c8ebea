/* Work that must take turns, without holding a worker while it waits.
 *
 * Jobs in one lane run one at a time, in the order issued. A stream is a lane, and so is each
 * spelling of a path. Aliases show only on the worker, so there a job also claims the file itself.
 * If another job has it, the job gives its worker back and is run again, from the start, later.
 */
#ifndef EWI_FS_JOB_H
#define EWI_FS_JOB_H

#include "fs/state.h"

enum {
    EWI_JOB_CLAIMS = 4 /* a path and an inode, for each end of a rename */
};

typedef struct ewi_job ewi_job;
typedef void (*ewi_job_fn)(ewi_job *job);

struct ewi_job {
    /* Set by whoever starts it. */
    ew_op *op;
    const ewi_local *local;
    uint64_t lane;
    ewi_job_fn work;
    ewi_job_fn after; /* optional: on the loop just before the op settles, however it went */
    void *self;

    bool succeeded; /* for `work` to tell `after` */

    ewi_list in_lane;
    ewi_list link; /* in `claims` or `parked` */
    bool started;
    uint64_t claims[EWI_JOB_CLAIMS];
    size_t claim_count;
    uint64_t wanted; /* the claim that was refused, or 0 */
};

uint64_t ewi_job_lane_of(const void *stream);

/* Queues a copy of `job`, and settles its op in the end. */
void ewi_job_start(const ewi_job *job);

/* The same for a change to `path`. */
void ewi_job_start_at(const ewi_local *local, ew_op *op, const char *cwd, const char *path,
                      ewi_job_fn work);

/* On the worker: takes `key` until the job ends. On false, record nothing and return at once. */
bool ewi_job_claim(ewi_job *job, uint64_t key);

#endif
