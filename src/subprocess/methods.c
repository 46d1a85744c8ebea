/* The methods of a process's handle. */
#include "machine/waiter.h"
#include "subprocess/process.h"
#include "subprocess/survey.h"

#include <errno.h>
#include <signal.h>

static bool has_happened(const ewi_process *process, ew_event event)
{
    if (event == EW_EVENT_QUIESCENT)
        return process->status.quiescent;
    return process->exited &&
           (event == EW_EVENT_EXIT || ewi_channels_are_complete(&process->channels));
}

/* Whoever hears that the range has ended gets all of its denials, and finds no read still pending.
 */
static bool waits_for_a_worker(const ewi_process *process)
{
    return !process->keeper &&
           (process->confined.reviewing || ewi_channels_are_spilling(&process->channels));
}

static bool answer_wait(void *self, ew_op *op)
{
    const ewi_process *process = self;
    const ew_handle_args *args = ew_op_args(op); /* terminate has none */
    if (waits_for_a_worker(process))
        return false;
    if (has_happened(process, args ? args->event : EW_EVENT_QUIESCENT)) {
        ew_status *status = ew_op_result(op);
        *status = process->status;
        ewi_denials_export(&process->confined.denials, op, &status->denials, &status->denial_count);
        ew_op_set_effect(op, EW_EFFECT_DONE);
    } else if (!process->keeper) {
        ew_op_set_error(op, EW_OUTCOME_UNKNOWN, 0, "the keeper of process %d is gone, %s",
                        process->root,
                        process->emptied ? "and its whole range was killed with it"
                                         : "so some of its range may live on");
        ew_op_set_effect(op, EW_EFFECT_UNKNOWN);
    } else if (process->stuck) {
        ewi_survey_blame(op, process->keeper_pid, process->stuck_error);
    } else {
        return false;
    }
    return true;
}

void ewi_process_review(void *process)
{
    ewi_waiter_review(&((ewi_process *)process)->waits, answer_wait, process);
}

static void process_wait(void *self, ew_op *op)
{
    ewi_process *process = self;
    if (answer_wait(process, op))
        ew_op_settle(op);
    else
        ewi_waiter_add(&process->waits, op);
}

static void process_terminate(void *self, ew_op *op)
{
    ew_op_set_effect(op, EW_EFFECT_PARTIAL);
    ewi_process_end(self);
    process_wait(self, op);
}

static void finish_signal(const ewi_process *process, ew_op *op, int error)
{
    const ew_handle_args *args = ew_op_args(op);
    if (error == ESRCH && !process->keeper && !process->status.quiescent) {
        ew_op_set_error(op, EW_OUTCOME_UNKNOWN, 0, "the keeper of process %d is gone",
                        process->root);
        ew_op_set_effect(op, op == process->signal ? EW_EFFECT_UNKNOWN : EW_EFFECT_NONE);
    } else if (error) {
        ew_op_set_error(op, error == ESRCH ? EW_NOT_FOUND : EW_OK, error, "cannot signal %s %d",
                        args->target == EW_SIGNAL_RANGE ? "the range of process" : "process",
                        process->root);
    }
    ew_op_settle(op);
}

/* A signal that was sent cannot be taken back, so from then on its op ignores a stop. */
static void send_signals(ewi_process *process)
{
    for (ewi_waiter *next; !process->signal && (next = ewi_waiter_first(&process->signals));) {
        const ew_handle_args *args = ew_op_args(next->op);
        ewi_list_remove(&next->link);
        ew_op_on_stop(next->op, NULL, NULL);
        if (ew_op_check_stop(next->op) != EW_OK) {
            ew_op_settle(next->op);
        } else if (!process->keeper) {
            finish_signal(process, next->op, ESRCH);
        } else {
            process->signal = next->op;
            ewi_keeper_signal(process->keeper,
                              args->target == EW_SIGNAL_RANGE ? EWI_REQUEST_SIGNAL_RANGE
                                                              : EWI_REQUEST_SIGNAL_ROOT,
                              args->signal);
        }
    }
}

void ewi_process_signalled(ewi_process *process, int error)
{
    if (process->signal)
        finish_signal(process, process->signal, error);
    process->signal = NULL;
    send_signals(process);
}

static void process_signal(void *self, ew_op *op)
{
    ewi_process *process = self;
    const ew_handle_args *args = ew_op_args(op);
    if (args->signal < 0 || args->signal >= NSIG)
        ew_op_fail(op, EW_INVALID, 0, "there is no signal %d", args->signal);
    else if (ewi_waiter_add(&process->signals, op))
        send_signals(process);
}

static void process_members(void *self, ew_op *op)
{
    const ewi_process *process = self;
    if (process->keeper || process->status.quiescent)
        ewi_survey_list(op, process->keeper ? process->keeper_pid : 0);
    else
        ew_op_set_error(op, EW_OUTCOME_UNKNOWN, 0, "the keeper of process %d is gone",
                        process->root);
    ew_op_settle(op);
}

static void process_output(void *self, ew_op *op)
{
    ewi_channels_read(&((ewi_process *)self)->channels, op);
}

static void process_close(void *self)
{
    ewi_process *process = self;
    process->held = false;
    ewi_process_end(process);
}

#define TERMINAL_METHOD(name)                                                                      \
    static void terminal_##name(void *self, ew_op *op)                                             \
    {                                                                                              \
        ewi_terminal_##name(((ewi_process *)self)->terminal, op);                                  \
    }

TERMINAL_METHOD(write)
TERMINAL_METHOD(resize)
TERMINAL_METHOD(inspect)
TERMINAL_METHOD(wait_input)
TERMINAL_METHOD(signal)
TERMINAL_METHOD(kill)

const ew_handle_vtable ewi_process_vtable = {
    .size = sizeof(ew_handle_vtable),
    .close = process_close,
    .wait = process_wait,
    .terminate = process_terminate,
    .signal = process_signal,
    .members = process_members,
    .output = process_output,
    .terminal_write = terminal_write,
    .terminal_resize = terminal_resize,
    .terminal_inspect = terminal_inspect,
    .terminal_wait_input = terminal_wait_input,
    .terminal_signal = terminal_signal,
    .terminal_kill = terminal_kill,
    .ports = ewi_process_ports,
};
