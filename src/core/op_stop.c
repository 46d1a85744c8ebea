/* Asking an op to stop: by its token, its deadline, its handle's close, or directly. */
#include "core/op.h"
#include "core/handle.h"

static void run_hook(ewi_task *task)
{
    ew_op *op = EWI_OWNER(task, ew_op, stop_task);
    ew_callback hook = op->hook;
    op->hook = NULL;
    if (hook)
        hook(op, op->hook_user);
}

static void on_token(ewi_token_listener *listener)
{
    ew_op *op = EWI_OWNER(listener, ew_op, listener);
    ewi_task_post(op->runtime, &op->stop_task);
}

static void on_deadline(ewi_timer *timer)
{
    ew_op_stop(EWI_OWNER(timer, ew_op, deadline), EW_TIMED_OUT);
}

void ewi_op_init_stop(ew_op *op)
{
    ewi_task_init(&op->stop_task, run_hook);
    ewi_list_init(&op->listener.link);
    op->listener.fire = on_token;
}

void ewi_op_watch_token(ew_op *op, ew_cancel *cancel)
{
    if (!cancel)
        return;
    op->cancel = ew_cancel_retain(cancel);
    ewi_cancel_listen(cancel, &op->listener);
    uint64_t deadline = ewi_cancel_deadline(cancel);
    if (deadline)
        ewi_timer_set(&op->runtime->timers, &op->deadline, deadline, on_deadline);
}

/* The listener goes first, as it may be queueing the task right now. */
void ewi_op_drop_token(ew_op *op)
{
    if (op->cancel)
        ewi_cancel_unlisten(&op->listener);
    if (op->cancel || atomic_load(&op->stop))
        ewi_task_remove(op->runtime, &op->stop_task);
    ew_cancel_release(op->cancel);
    op->cancel = NULL;
}

ew_code ew_op_stop_reason(const ew_op *op)
{
    ew_code reason = (ew_code)atomic_load(&op->stop);
    return reason != EW_OK ? reason : ew_cancel_reason(op->cancel);
}

ew_code ew_op_check_stop(ew_op *op)
{
    ew_code reason = ew_op_stop_reason(op);
    const char *what = reason == EW_TIMED_OUT ? "the deadline passed"
                       : reason == EW_CLOSED  ? "its handle was closed"
                                              : "cancelled";
    if (reason == EW_CLOSED)
        ewi_handle_check_gap(op);
    if (reason != EW_OK)
        ew_op_set_error(op, reason, 0, "%s: %s", op->type->name, what);
    return reason;
}

void ew_op_on_stop(ew_op *op, ew_callback hook, void *user)
{
    EWI_ASSERT_ON_LOOP(op->runtime);
    if (ew_op_settled(op))
        return;
    op->hook = hook;
    op->hook_user = user;
    if (hook && ew_op_stop_reason(op) != EW_OK)
        ewi_task_queue(op->runtime, &op->stop_task);
}

void ew_op_stop(ew_op *op, ew_code reason)
{
    if (!op || ew_op_settled(op))
        return;
    ew_runtime *runtime = op->runtime;
    ew_runtime_lock(runtime);
    if (!ew_op_settled(op)) {
        ew_code earlier = ew_op_stop_reason(op);
        ew_code given = reason != EW_OK ? reason : EW_CANCELLED;
        atomic_store(&op->stop, (int)(earlier != EW_OK ? earlier : given));
        ewi_task_queue(runtime, &op->stop_task);
        ew_op_stop(op->real, reason);
    }
    ew_runtime_unlock(runtime);
}

void ew_op_cancel(ew_op *op)
{
    ew_op_stop(op, EW_CANCELLED);
}
