/* Every way that a server ends leads through the same steps: terminate its range, fetch its stderr,
 * and only then tell those who wait. So an error that mentions its end also means that it is gone.
 */
#include "state.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A server that has closed a pipe is usually on its way out, and its own status says more than
     * that of our SIGTERM. */
    LINGER_MS = 1000,
    REASON_BYTES = 1024
};

void ewi_lsp_note(ewi_lsp_outcome *outcome, const ew_op *failed)
{
    if (outcome->code != EW_OK)
        return;
    outcome->code = ew_op_code(failed);
    ewi_buffer_append_text(&outcome->message, ew_op_message(failed));
}

void ewi_lsp_blame(ew_op *op, const ewi_lsp_outcome *outcome)
{
    ew_op_set_error(op, outcome->code, 0, "%s",
                    outcome->message.data ? outcome->message.data : "out of memory");
}

void ewi_lsp_destroy(void *self)
{
    ewi_lsp *lsp = self;
    ewi_lsp_abandon(&lsp->reading);
    ewi_lsp_abandon(&lsp->writing);
    ewi_lsp_abandon(&lsp->life);
    ewi_lsp_free_documents(lsp);
    ewi_lsp_free_events(lsp);
    ewi_lsp_close_tree(lsp);
    ewi_lsp_free_watchers(lsp);
    ew_stream_close(lsp->input);
    ew_stream_close(lsp->output);
    ew_process_close(lsp->process);
    ewi_lsp_framer_free(&lsp->framer);
    ewi_buffer *buffers[] = {&lsp->outbox,        &lsp->folders,
                             &lsp->handled,       &lsp->refresh.message,
                             &lsp->cause.message, &lsp->cleanup.message,
                             &lsp->work,          &lsp->history.changes,
                             &lsp->history.edits, &lsp->root};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        ewi_buffer_free(buffers[i]);
    free(lsp);
}

static void conclude_shutdown(ewi_lsp_call *call)
{
    const ewi_lsp *lsp = call->lsp;
    if (lsp->cleanup.code == EW_OK) {
        *(ew_lsp_ending *)ew_op_result(call->op) = lsp->ending;
    } else {
        ewi_lsp_blame(call->op, &lsp->cleanup);
        ew_op_set_effect(call->op, EW_EFFECT_UNKNOWN);
    }
    ewi_lsp_settle(call);
}

static void shutdown_step(ewi_lsp_call *call);

static void abort_opening(ew_op *op, void *user)
{
    ew_op_settle(op);
    ewi_lsp_destroy(user);
}

static void conclude(ewi_lsp_call *call)
{
    if (call->step == shutdown_step) {
        conclude_shutdown(call);
        return;
    }
    if (!call->decided)
        ewi_lsp_blame(call->op, &call->lsp->cause);
    if (call->sent)
        ew_op_set_effect(call->op, EW_EFFECT_UNKNOWN);
    if (call->op != call->lsp->opening) {
        ewi_lsp_settle(call);
        return;
    }
    /* With nobody to close it, the struct goes with this op: once our callers have returned. */
    ewi_list_remove(&call->link);
    ew_op_set_timer(call->op, 0, abort_opening, call->lsp);
}

static void bury(ewi_lsp *lsp)
{
    ewi_list *lists[] = {&lsp->asked,     &lsp->unwritten, &lsp->queued,
                         &lsp->listeners, &lsp->inquiring, &lsp->shutdown_waiters};
    lsp->phase = EWI_LSP_GONE;
    if (lsp->cleanup.message.data)
        ewi_buffer_printf(&lsp->cause.message, "; it may still be running: %s",
                          lsp->cleanup.message.data);
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        while (!ewi_list_empty(lists[i]))
            conclude(EWI_OWNER(lists[i]->next, ewi_lsp_call, link));
}

static void on_stderr(ew_op *op, void *user)
{
    ewi_lsp *lsp = user;
    const ew_output *tail = ew_op_output(op);
    lsp->life = NULL;
    size_t length = ew_op_code(op) == EW_OK ? tail->length : 0;
    while (length && (unsigned char)tail->data[length - 1] <= ' ')
        length--;
    ewi_buffer *message = &lsp->cause.message;
    /* A program that is no server prints its usage there, and no host will take these events. */
    if (lsp->opening && ewi_lsp_last_stray(lsp))
        ewi_buffer_printf(message, "; its stdout ends: %.200s", ewi_lsp_last_stray(lsp));
    if (length && ewi_buffer_append_text(message, "; its stderr ends: ") &&
        ewi_buffer_append(message, tail->data, length))
        for (char *at = message->data; at < message->data + message->length; at++)
            if (!*at)
                *at = ' ';
    bury(lsp);
}

static void on_terminated(ew_op *op, void *user)
{
    ewi_lsp *lsp = user;
    lsp->life = NULL;
    ewi_lsp_free_documents(lsp);
    ewi_lsp_close_tree(lsp);
    if (ew_op_code(op) == EW_OK)
        lsp->ending =
            *EW_ARGS(ew_lsp_ending, .orderly = lsp->agreed_to_leave && lsp->left_by_itself,
                     .exit_code = ew_op_status(op)->exit_code, .signal = ew_op_status(op)->signal);
    else
        ewi_lsp_note(&lsp->cleanup, op);
    const ew_output_args *args = EW_ARGS(ew_output_args, .channel = EW_STDERR, .text = 1);
    if (!ewi_lsp_await(&lsp->life, ew_process_output(lsp->process, args, NULL), on_stderr, lsp))
        bury(lsp);
}

/* Without memory the range can only be closed, unseen. */
static void terminate_blindly(ewi_lsp *lsp)
{
    ewi_lsp_note(&lsp->cleanup, NULL);
    ew_process_close(lsp->process);
    lsp->process = NULL;
    bury(lsp);
}

void ewi_lsp_fail(ewi_lsp *lsp, ew_code code, const char *format, ...)
{
    if (lsp->phase >= EWI_LSP_ENDING)
        return;
    char reason[REASON_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(reason, sizeof reason, format, values);
    va_end(values);
    lsp->phase = EWI_LSP_ENDING;
    lsp->cause.code = code;
    ewi_buffer_printf(&lsp->cause.message, "%s %s", lsp->name, reason);
    ewi_lsp_abandon(&lsp->reading);
    ewi_lsp_abandon(&lsp->writing);
    ewi_lsp_abandon(&lsp->life);
    ewi_buffer_free(&lsp->outbox);
    if (!ewi_lsp_await(&lsp->life, ew_process_terminate(lsp->process, NULL), on_terminated, lsp))
        terminate_blindly(lsp);
}

void ewi_lsp_fail_memory(ewi_lsp *lsp)
{
    ewi_lsp_fail(lsp, EW_NO_MEMORY, "was ended because memory ran out");
}

static void fail_lost(ewi_lsp *lsp, const ew_op *op)
{
    ewi_lsp_fail(lsp, ew_op_code(op), "was lost: %s", ew_op_message(op));
}

static void on_lingered(ew_op *op, void *user)
{
    ewi_lsp *lsp = user;
    const ew_status *status = ew_op_status(op);
    const char *when = lsp->framer.place == EWI_LSP_BETWEEN ? "" : " in the middle of a message";
    lsp->life = NULL;
    lsp->left_by_itself = ew_op_code(op) == EW_OK;
    /* What it wrote before it left is still to be read. */
    if (lsp->left_by_itself && lsp->reading)
        return;
    if (lsp->agreed_to_leave)
        ewi_lsp_fail(lsp, EW_CLOSED, "has been shut down");
    else if (ew_op_code(op) == EW_TIMED_OUT)
        ewi_lsp_fail(lsp, EW_CLOSED, "closed its %s%s", lsp->reading ? "stdin" : "stdout", when);
    else if (ew_op_code(op) != EW_OK)
        fail_lost(lsp, op);
    else if (status->signal)
        ewi_lsp_fail(lsp, EW_CLOSED, "was killed by signal %d%s", status->signal, when);
    else
        ewi_lsp_fail(lsp, EW_CLOSED, "exited with status %d%s", status->exit_code, when);
}

static void linger(ewi_lsp *lsp)
{
    ew_cancel *deadline = ew_cancel_new(NULL, LINGER_MS);
    ew_op *op = deadline ? ew_process_wait(lsp->process, EW_EVENT_EXIT, deadline) : NULL;
    ew_cancel_release(deadline);
    ewi_lsp_abandon(&lsp->life);
    if (!ewi_lsp_await(&lsp->life, op, on_lingered, lsp))
        ewi_lsp_fail_memory(lsp);
}

void ewi_lsp_output_ended(ewi_lsp *lsp, ew_op *op)
{
    if (ew_op_code(op) == EW_OK)
        linger(lsp);
    else
        fail_lost(lsp, op);
}

void ewi_lsp_input_failed(ewi_lsp *lsp, ew_op *op)
{
    if (ew_op_code(op) == EW_CLOSED)
        linger(lsp);
    else
        fail_lost(lsp, op);
}

static void shutdown_answered(ewi_lsp_call *call, ewi_jtext result, ewi_jtext error)
{
    ewi_lsp *lsp = call->lsp;
    (void)result;
    lsp->agreed_to_leave = !error.data;
    ewi_lsp_move(call, &lsp->shutdown_waiters);
    if (ewi_lsp_send(lsp, 0, "exit", NULL))
        ewi_lsp_hang_up(lsp);
    else
        ewi_lsp_fail_memory(lsp);
}

static void shutdown_step(ewi_lsp_call *call)
{
    call->answered = shutdown_answered;
    if (!ewi_lsp_ask(call, "shutdown", NULL))
        ewi_lsp_fail_memory(call->lsp);
}

static void on_overdue(ew_op *op, void *user)
{
    (void)op;
    ewi_lsp_fail(user, EW_CLOSED, "has been shut down");
}

static void on_shutdown_stopped(ew_op *op, void *user)
{
    ewi_lsp_call *call = user;
    ewi_lsp *lsp = call->lsp;
    ew_op_check_stop(op);
    ew_op_set_effect(op, EW_EFFECT_PARTIAL);
    ewi_lsp_settle(call);
    on_overdue(op, lsp);
}

void ewi_lsp_shutdown(void *self, ew_op *op)
{
    ewi_lsp *lsp = self;
    ewi_lsp_call *call = ewi_lsp_track(lsp, op);
    if (!call)
        return;
    call->step = shutdown_step;
    ew_op_on_stop(op, on_shutdown_stopped, call);
    if (lsp->phase == EWI_LSP_GONE) {
        conclude_shutdown(call);
    } else if (lsp->phase == EWI_LSP_SERVING) {
        lsp->phase = EWI_LSP_LEAVING;
        ew_op_set_timer(op, lsp->limits.shutdown_ms, on_overdue, lsp);
        ewi_lsp_move(call, &lsp->queued);
        ewi_lsp_advance(lsp);
    } else {
        ewi_lsp_move(call, &lsp->shutdown_waiters);
    }
}
