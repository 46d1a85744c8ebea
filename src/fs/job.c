#include "fs/job.h"

#include "fs/version.h"

#include <string.h>

static void run(ewi_job *job);

static bool holds(const ewi_job *job, uint64_t key)
{
    for (size_t i = 0; i < job->claim_count; i++) {
        if (job->claims[i] == key)
            return true;
    }
    return false;
}

/* Under the mutex. Only jobs on a worker, or just back from one, hold claims, so these are few. */
static const ewi_job *holder(ewi_fs *fs, uint64_t key)
{
    EWI_LIST_EACH (link, &fs->claims) {
        const ewi_job *job = EWI_OWNER(link, ewi_job, link);
        if (holds(job, key))
            return job;
    }
    return NULL;
}

bool ewi_job_claim(ewi_job *job, uint64_t key)
{
    ewi_fs *fs = job->local->fs;
    pthread_mutex_lock(&fs->mutex);
    const ewi_job *other = holder(fs, key);
    bool granted = other == job || (!other && job->claim_count < EWI_JOB_CLAIMS);
    if (granted && !other) {
        if (!job->claim_count)
            ewi_list_append(&fs->claims, &job->link);
        job->claims[job->claim_count++] = key;
    }
    pthread_mutex_unlock(&fs->mutex);
    job->wanted = granted ? 0 : key;
    return granted;
}

/* Gives up the job's claims, and runs again those that wait for them. Returns whether what the job
 * itself wants is still taken. Claims end only here, on the loop, so no wake-up can be missed. */
static bool release(ewi_job *job)
{
    ewi_fs *fs = job->local->fs;
    pthread_mutex_lock(&fs->mutex);
    ewi_list_remove(&job->link);
    bool blocked = job->wanted && holder(fs, job->wanted);
    pthread_mutex_unlock(&fs->mutex);
    EWI_LIST_EACH (link, &fs->parked) {
        ewi_job *waiter = EWI_OWNER(link, ewi_job, link);
        if (holds(job, waiter->wanted)) {
            ewi_list_remove(link);
            run(waiter);
        }
    }
    job->claim_count = 0;
    return blocked;
}

static ewi_list *lanes_of(const ewi_job *job)
{
    return &job->local->fs->lanes[job->lane % EWI_FS_LANES];
}

static ewi_job *first_in_lane(const ewi_job *job)
{
    EWI_LIST_EACH (link, lanes_of(job)) {
        ewi_job *other = EWI_OWNER(link, ewi_job, in_lane);
        if (other->lane == job->lane)
            return other;
    }
    return NULL;
}

static void finish(ewi_job *job)
{
    ewi_list_remove(&job->in_lane);
    ewi_job *next = job->started ? first_in_lane(job) : NULL;
    if (job->after)
        job->after(job);
    if (next)
        run(next);
    ew_op_settle(job->op);
}

static void on_stop_while_waiting(ew_op *op, void *user)
{
    ewi_job *job = user;
    ewi_list_remove(&job->link);
    ew_op_check_stop(op);
    finish(job);
}

static void on_worker(ew_op *op, void *user)
{
    ewi_job *job = user;
    if (!ew_op_check_stop(op))
        job->work(job);
}

static void on_worked(ew_op *op, void *user)
{
    ewi_job *job = user;
    if (release(job)) {
        ewi_list_append(&job->local->fs->parked, &job->link);
        ew_op_on_stop(op, on_stop_while_waiting, job);
    } else if (job->wanted) {
        run(job);
    } else {
        finish(job);
    }
}

static void run(ewi_job *job)
{
    job->started = true;
    job->wanted = 0;
    ew_op_work(job->op, on_worker, on_worked, job);
}

uint64_t ewi_job_lane_of(const void *stream)
{
    return ewi_hash_key(&stream, sizeof stream, 0);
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
    ewi_list_init(&copy->link);
    ewi_list_append(lanes_of(copy), &copy->in_lane);
    if (first_in_lane(copy) == copy)
        run(copy);
    else
        ew_op_on_stop(copy->op, on_stop_while_waiting, copy);
}

void ewi_job_start_at(const ewi_local *local, ew_op *op, const char *cwd, const char *path,
                      ewi_job_fn work)
{
    uint64_t seed = cwd && path[0] != '/' ? ewi_hash_key(cwd, strlen(cwd), 0) : 0;
    uint64_t lane = ewi_hash_key(path, strlen(path), seed);
    ewi_job_start(&(ewi_job){.op = op, .local = local, .lane = lane, .work = work});
}
