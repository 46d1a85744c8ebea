#include "fs/job.h"

#include "core/worker.h"
#include "fs/version.h"

#include <errno.h>
#include <uv.h>

enum {
    LOCK_WAIT_S = 10,
    LOCK_PAUSE_MAX_MS = 8
};

static void run(ewi_job *job);

bool ewi_job_claim(ewi_job *job, uint64_t key)
{
    ewi_fs *fs = job->local->fs;
    pthread_mutex_lock(&fs->mutex);
    bool joined = ewi_turn_join(&job->claims, key);
    job->refused = joined && job->claims.waiting;
    pthread_mutex_unlock(&fs->mutex);
    return joined && !job->refused;
}

bool ewi_job_lock(ewi_job *job, int fd, const char *name, const char *label)
{
    int error = ewi_locks_take(&job->locks, fd, name);
    if (error != EAGAIN)
        return !error || !ew_op_set_error(job->op, EW_OK, error, "cannot lock %s", label);
    uint64_t now = uv_hrtime();
    if (!job->locked_out_since)
        job->locked_out_since = now;
    if ((now - job->locked_out_since) / 1000000000 < LOCK_WAIT_S)
        job->refused = job->locked_out = true;
    else
        ew_op_set_error(job->op, EW_BUSY, 0, "%s: another process has been changing it for %d s",
                        label, LOCK_WAIT_S);
    return false;
}

/* Gives up the job's claims, and runs the jobs that were waiting for no others. With `again` it
 * queues for all that it has asked for so far, at once, so each new run gets further than the last.
 * Returns whether it must wait for those. Claims end only here, on the loop. */
static bool release_claims(ewi_job *job, bool again)
{
    ewi_fs *fs = job->local->fs;
    ewi_list ready;
    ewi_list_init(&ready);
    pthread_mutex_lock(&fs->mutex);
    (again ? ewi_turn_yield : ewi_turn_leave)(&job->claims, &ready);
    bool waits = job->claims.waiting;
    pthread_mutex_unlock(&fs->mutex);
    for (ewi_list *link; (link = ewi_list_shift(&ready));) {
        /* One that is still on its way back from a worker will find out for itself. */
        ewi_job *next = EWI_OWNER(link, ewi_job, claims.link);
        if (next->parked)
            run(next);
    }
    return waits;
}

static void finish(ewi_job *job)
{
    ewi_list ready;
    ewi_list_init(&ready);
    ewi_turn_leave(&job->order, &ready);
    if (job->after)
        job->after(job);
    release_claims(job, false);
    /* First, since the failure of a write stops those behind it. */
    ew_op_settle(job->op);
    for (ewi_list *link; (link = ewi_list_shift(&ready));)
        run(EWI_OWNER(link, ewi_job, order.link));
}

static void on_stop_while_waiting(ew_op *op, void *user)
{
    ew_op_check_stop(op);
    finish(user);
}

static void on_worker(ew_op *op, void *user)
{
    ewi_job *job = user;
    if (!ew_op_check_stop(op))
        job->work(job);
    ewi_locks_release(&job->locks);
}

static void on_pause_over(ew_op *op, void *user)
{
    (void)op;
    run(user);
}

static void on_worked(ew_op *op, void *user)
{
    ewi_job *job = user;
    if (!job->refused) {
        finish(job);
        return;
    }
    if (job->locked_out) {
        /* Two that refused each other must not try again in step. */
        uint64_t now = uv_hrtime();
        release_claims(job, false);
        ew_op_set_timer(op, 1 + ewi_hash_key(&now, sizeof now, 0) % LOCK_PAUSE_MAX_MS,
                        on_pause_over, job);
    } else if (release_claims(job, true)) {
        job->parked = true;
    } else {
        run(job);
        return;
    }
    ew_op_on_stop(op, on_stop_while_waiting, job);
}

static void run(ewi_job *job)
{
    job->parked = job->refused = job->locked_out = false;
    (job->on_tree ? ewi_op_work_on_tree : ew_op_work)(job->op, on_worker, on_worked, job);
}

uint64_t ewi_job_lane_of(const void *stream)
{
    return ewi_hash_key(&stream, sizeof stream, 0);
}

static bool join_order(ewi_job *job)
{
    bool joined = !job->lane || ewi_turn_join(&job->order, job->lane);
    for (const char *const *path = job->paths; joined && path && *path; path++)
        joined = ewi_turn_join_path(&job->order, &job->local->info, job->cwd, *path);
    job->paths = NULL;
    return joined;
}

void ewi_job_start(const ewi_job *job)
{
    ewi_job *copy = ew_op_alloc(job->op, sizeof *copy);
    if (!copy) {
        ewi_job failed = *job;
        if (failed.after)
            failed.after(&failed);
        ew_op_settle(job->op);
        return;
    }
    *copy = *job;
    ewi_turn_init(&copy->order, &job->local->fs->order, job->op);
    ewi_turn_init(&copy->claims, &job->local->fs->claims, job->op);
    if (!join_order(copy))
        finish(copy);
    else if (copy->order.waiting)
        ew_op_on_stop(copy->op, on_stop_while_waiting, copy);
    else
        run(copy);
}

void ewi_job_start_at(const ewi_local *local, ew_op *op, const char *cwd, const char *path,
                      ewi_job_fn work)
{
    const char *const paths[] = {path, NULL};
    ewi_job_start(&(ewi_job){.op = op, .local = local, .paths = paths, .cwd = cwd, .work = work});
}

void ewi_job_start_move(const ewi_local *local, ew_op *op, ewi_job_fn work)
{
    const ew_move_args *args = ew_op_args(op);
    const char *const paths[] = {args->from, args->to, NULL};
    ewi_job_start(&(ewi_job){.op = op,
                             .local = local,
                             .paths = paths,
                             .cwd = args->cwd,
                             .work = work,
                             .on_tree = args->across_mounts});
}
