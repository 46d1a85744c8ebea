/* Waiting for an op and reading its outcome, for hosts. Nothing in a settled op's outcome changes,
 * so reading takes no lock. */
#include "core/op.h"

#include <errno.h>
#include <time.h>

static struct timespec time_after(int64_t timeout_ms)
{
    uint64_t deadline = ewi_deadline_after((uint64_t)timeout_ms);
    return (struct timespec){.tv_sec = (time_t)(deadline / 1000000000),
                             .tv_nsec = (long)(deadline % 1000000000)};
}

ew_code ew_op_wait_for(ew_op *op, int64_t timeout_ms)
{
    if (ew_op_settled(op))
        return ew_op_code(op);
    ew_runtime *runtime = op->runtime;
    if (!ewi_threaded_may_wait(runtime))
        return EW_INVALID;
    pthread_cond_t *settled = &runtime->threaded->settled;
    struct timespec deadline = time_after(timeout_ms);
    int error = 0;
    pthread_mutex_lock(&runtime->queue_lock);
    atomic_store(&op->awaited, true);
    while (!ew_op_settled(op) && error != ETIMEDOUT) {
        error = timeout_ms < 0 ? pthread_cond_wait(settled, &runtime->queue_lock)
                               : pthread_cond_timedwait(settled, &runtime->queue_lock, &deadline);
    }
    pthread_mutex_unlock(&runtime->queue_lock);
    return ew_op_code(op);
}

ew_code ew_op_wait(ew_op *op)
{
    return ew_op_wait_for(op, -1);
}

int ew_op_settled(const ew_op *op)
{
    return !op || atomic_load(&op->settled);
}

ew_code ew_op_code(const ew_op *op)
{
    return !op ? EW_NO_MEMORY : ew_op_settled(op) ? op->code : EW_BUSY;
}

ew_effect ew_op_effect(const ew_op *op)
{
    return !op ? EW_EFFECT_NONE : ew_op_settled(op) ? op->effect : EW_EFFECT_UNKNOWN;
}

const char *ew_op_message(const ew_op *op)
{
    if (!op)
        return "out of memory";
    if (ew_op_settled(op))
        return op->message;
    return op->runtime->threaded ? "still pending"
                                 : "still pending: on an attached runtime, use ew_op_then";
}

const ew_denial *ew_op_denial(const ew_op *op)
{
    return op && ew_op_settled(op) ? op->denial : NULL;
}

const char *ew_op_errno_name(const ew_op *op)
{
    return op && ew_op_settled(op) ? op->errno_name : "";
}

const char *ew_op_name(const ew_op *op)
{
    return op ? op->type->name : "";
}

const void *ew_op_result_as(const ew_op *op, const ew_type *type)
{
    return op && op->type->result == type && ew_op_settled(op) ? op->result : NULL;
}
