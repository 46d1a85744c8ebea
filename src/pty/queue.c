/* Keeps a terminal's operations in order. Only a write ever has to wait, and the rest wait behind
 * it, until it has gone so long without progress that nobody can be said to read. */
#include "pty/state.h"

#include <uv.h>

enum {
    STALL_MS = 50,
    UNWATCHED_RETRY_MS = 5
};

ewi_terminal_request *ewi_request_new(ewi_terminal *terminal, ew_op *op)
{
    ewi_terminal_request *request = NULL;
    if (!terminal)
        ew_op_set_error(op, EW_INVALID, 0, "the process is not a terminal");
    else if (terminal->ended)
        ew_op_set_error(op, EW_CLOSED, 0, "the terminal has ended");
    else
        request = ew_op_alloc(op, sizeof *request);
    if (!request) {
        ew_op_settle(op);
        return NULL;
    }
    *request = (ewi_terminal_request){.terminal = terminal, .op = op};
    ewi_list_init(&request->link);
    return request;
}

void ewi_request_settle(ewi_terminal_request *request)
{
    ewi_list_remove(&request->link);
    ewi_sample_cancel(&request->sample);
    ew_op_settle(request->op);
}

static bool attempt(ewi_terminal_request *request)
{
    if (ew_op_check_stop(request->op) == EW_OK && !request->step(request->terminal, request->op))
        return false;
    ewi_request_settle(request);
    return true;
}

static ewi_terminal_request *first_request(ewi_terminal *terminal)
{
    return EWI_OWNER(terminal->queue.next, ewi_terminal_request, link);
}

static void run_queue(void *user)
{
    ewi_terminal *terminal = user;
    while (!ewi_list_empty(&terminal->queue)) {
        if (!attempt(first_request(terminal)))
            return;
    }
    ewi_pty_unwatch(terminal->reads);
    terminal->reads = NULL;
}

static void on_retry(ew_op *op, void *terminal)
{
    (void)op;
    run_queue(terminal);
}

static void on_stop(ew_op *op, void *user)
{
    ewi_terminal_request *request = user;
    ewi_terminal *terminal = request->terminal;
    ew_op_check_stop(op);
    ewi_request_settle(request);
    run_queue(terminal);
}

static void overtake_if_stalled(ew_op *op, void *user)
{
    ewi_terminal *terminal = user;
    uint64_t issued_at = first_request(terminal)->issued_at;
    uint64_t since = terminal->typed_at > issued_at ? terminal->typed_at : issued_at;
    uint64_t stalled_ms = (uv_hrtime() - since) / EWI_NS_PER_MS;
    if (stalled_ms < STALL_MS) {
        ew_op_set_timer(op, STALL_MS - stalled_ms, overtake_if_stalled, terminal);
        return;
    }
    EWI_LIST_EACH (link, &terminal->queue) {
        ewi_terminal_request *request = EWI_OWNER(link, ewi_terminal_request, link);
        if (request->overtakes)
            attempt(request);
    }
}

void ewi_queue_add(ewi_terminal *terminal, ew_op *op, ewi_step step, bool overtakes)
{
    ewi_terminal_request *request = ewi_request_new(terminal, op);
    if (!request)
        return;
    request->step = step;
    request->overtakes = overtakes;

    bool idle = ewi_list_empty(&terminal->queue);
    ewi_list_append(&terminal->queue, &request->link);
    if (idle && attempt(request))
        return;
    request->issued_at = uv_hrtime();
    ew_op_on_stop(op, on_stop, request);
    if (overtakes)
        overtake_if_stalled(op, terminal);
}

static bool watch_reads(ewi_terminal *terminal, ew_op *op)
{
    if (!terminal->reads) {
        terminal->reads =
            ewi_pty_watch(&terminal->pty, ew_runtime_loop(ew_op_runtime(op)), run_queue, terminal);
    }
    return terminal->reads != NULL;
}

static void on_sample(ewi_sample *sample)
{
    run_queue(EWI_OWNER(sample, ewi_terminal_request, sample)->terminal);
}

void ewi_queue_retry_soon(ewi_terminal *terminal, ew_op *op)
{
    watch_reads(terminal, op);
    ewi_sample_schedule(&first_request(terminal)->sample, terminal->runtime, terminal->typed_at,
                        on_sample);
}

void ewi_queue_retry_on_read(ewi_terminal *terminal, ew_op *op)
{
    bool watched = watch_reads(terminal, op);
    ew_op_set_timer(op, UNWATCHED_RETRY_MS, watched ? NULL : on_retry, terminal);
}
