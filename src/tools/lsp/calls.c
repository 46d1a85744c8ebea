/* The host's requests, notifications and responses, and the queue that keeps them in order. */
#include "state.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    /* Past this, calls stay in the queue, where cancelling them has no effect on the server. */
    FULL_OUTBOX = 256 * 1024,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    REQUEST_CANCELLED = -32800,
    CONTENT_MODIFIED = -32801,
    SERVER_CANCELLED = -32802
};

void ewi_lsp_settle(ewi_lsp_call *call)
{
    ewi_list_remove(&call->link);
    ewi_lsp_abandon(&call->inner);
    call->lsp->pending--;
    ew_op_settle(call->op);
    if (call->settled)
        call->settled(call);
}

void ewi_lsp_move(ewi_lsp_call *call, ewi_list *list)
{
    ewi_list_remove(&call->link);
    ewi_list_append(list, &call->link);
}

static void on_stop(ew_op *op, void *user)
{
    ewi_lsp_call *call = user;
    ewi_lsp *lsp = call->lsp;
    ew_op_check_stop(op);
    if (call->sent)
        ew_op_set_effect(op, EW_EFFECT_UNKNOWN);
    if (call->sent && call->answered) {
        /* Sending can end the server, which settles every call that is still listed. */
        ewi_list_remove(&call->link);
        ewi_json params = EWI_LSP_JSON;
        ewi_json_number(&params, "id", (int64_t)call->number);
        ewi_lsp_send_json(lsp, 0, "$/cancelRequest", &params);
    }
    ewi_lsp_settle(call);
    ewi_lsp_advance(lsp);
}

ewi_lsp_call *ewi_lsp_track(ewi_lsp *lsp, ew_op *op)
{
    ewi_lsp_call *call = ew_op_alloc(op, sizeof *call);
    if (!call) {
        ew_op_settle(op);
        return NULL;
    }
    *call = (ewi_lsp_call){.lsp = lsp, .op = op, .number = ++lsp->issued};
    ewi_list_init(&call->link);
    lsp->pending++;
    ew_op_on_stop(op, on_stop, call);
    return call;
}

ewi_lsp_call *ewi_lsp_admit(ewi_lsp *lsp, ew_op *op)
{
    if (lsp->phase == EWI_LSP_GONE)
        ewi_lsp_blame(op, &lsp->cause);
    else if (lsp->pending >= lsp->limits.max_pending)
        ew_op_set_error(op, EW_LIMIT, 0, "%s: max_pending is %u", lsp->name,
                        lsp->limits.max_pending);
    else
        return ewi_lsp_track(lsp, op);
    ew_op_settle(op);
    return NULL;
}

void ewi_lsp_enqueue(ewi_lsp_call *call, void (*step)(ewi_lsp_call *call))
{
    ewi_lsp *lsp = call->lsp;
    if (lsp->phase == EWI_LSP_LEAVING) {
        ew_op_set_error(call->op, EW_CLOSED, 0, "%s is shutting down", lsp->name);
        ewi_lsp_settle(call);
        return;
    }
    call->step = step;
    ewi_lsp_move(call, &lsp->queued);
    ewi_lsp_advance(lsp);
}

void ewi_lsp_advance(ewi_lsp *lsp)
{
    while (lsp->phase < EWI_LSP_ENDING && !lsp->refreshing && lsp->outbox.length < FULL_OUTBOX) {
        if (lsp->checks_due && lsp->phase == EWI_LSP_SERVING) {
            ewi_lsp_prompt_checks(lsp);
            continue;
        }
        if (ewi_list_empty(&lsp->queued)) {
            if (lsp->phase == EWI_LSP_SERVING)
                ewi_lsp_refresh(lsp, false);
            return;
        }
        ewi_lsp_call *call = EWI_OWNER(lsp->queued.next, ewi_lsp_call, link);
        /* The hook of a stopped call, or the answer to `inner`, will advance the queue. */
        if (ew_op_stop_reason(call->op) != EW_OK || call->inner)
            return;
        call->step(call);
    }
}

void ewi_lsp_on_written(ewi_lsp *lsp)
{
    EWI_LIST_EACH (link, &lsp->unwritten) {
        ewi_lsp_call *call = EWI_OWNER(link, ewi_lsp_call, link);
        if (call->written <= lsp->bytes_written)
            ewi_lsp_settle(call);
    }
    ewi_lsp_advance(lsp);
}

static void fail_memory(ewi_lsp_call *call)
{
    ew_op_set_error(call->op, EW_NO_MEMORY, ENOMEM, "%s", call->lsp->name);
    ewi_lsp_settle(call);
}

/* A call is filed before it is sent, because sending can end the server and settle them all. */
static void file_as_sent(ewi_lsp_call *call, ewi_list *list)
{
    call->sent = true;
    call->written = UINT64_MAX;
    ewi_lsp_move(call, list);
}

bool ewi_lsp_ask(ewi_lsp_call *call, const char *method, const char *params)
{
    file_as_sent(call, &call->lsp->asked);
    return ewi_lsp_send(call->lsp, call->number, method, params);
}

ew_code ewi_lsp_read_error(ewi_jtext error, ewi_buffer *text)
{
    int64_t code = 0;
    ewi_jtext_integer(ewi_jtext_get(error, "code"), &code);
    if (!ewi_jtext_decode(ewi_jtext_get(error, "message"), text) ||
        !ewi_buffer_printf(text, " (error %" PRId64 ")", code))
        return EW_NO_MEMORY;
    switch (code) {
    case METHOD_NOT_FOUND:
        return EW_UNSUPPORTED;
    case INVALID_PARAMS:
        return EW_INVALID;
    case REQUEST_CANCELLED:
    case SERVER_CANCELLED:
        return EW_CANCELLED;
    case CONTENT_MODIFIED:
        return EW_STALE_VERSION;
    default:
        return EW_IO;
    }
}

static void request_answered(ewi_lsp_call *call, ewi_jtext result, ewi_jtext error)
{
    const ewi_lsp_message_args *args = ew_op_args(call->op);
    ew_lsp_reply *reply = ew_op_result(call->op);
    ew_effect effect = EW_EFFECT_DONE;
    if (error.data) {
        ewi_buffer text = {0};
        ew_code code = ewi_lsp_read_error(error, &text);
        reply->error = ew_op_copy(call->op, error.data, error.length);
        ew_op_set_error(call->op, code, 0, "%s: %s: %s", call->lsp->name, args->method,
                        text.data ? text.data : "out of memory");
        ewi_buffer_free(&text);
        effect = code == EW_UNSUPPORTED ? EW_EFFECT_NONE : EW_EFFECT_UNKNOWN;
    } else {
        reply->result = ew_op_copy(call->op, result.data, result.length);
        /* These hold edits too, but an editor puts those into its own text. */
        if (!strcasestr(args->method, "completion") && !strstr(args->method, "inlayHint"))
            ewi_lsp_log_edit(call->lsp, result, call->as_of);
    }
    ew_op_set_effect(call->op, effect);
    ewi_lsp_settle(call);
}

/* An answer that nobody waits for belongs to a cancelled request, or to a pull for the events. */
void ewi_lsp_on_response(ewi_lsp *lsp, ewi_jtext id, ewi_jtext result, ewi_jtext error)
{
    int64_t number = 0;
    if (ewi_jtext_kind(error) == 'n')
        error = (ewi_jtext){0};
    if (!ewi_jtext_integer(id, &number) && error.data)
        ewi_lsp_report(lsp, EW_LSP_STRAY, error.data, error.length);
    EWI_LIST_EACH (link, &lsp->asked) {
        ewi_lsp_call *call = EWI_OWNER(link, ewi_lsp_call, link);
        if (call->number == (uint64_t)number) {
            call->answered(call, result.data ? result : (ewi_jtext){"null", 4}, error);
            return;
        }
    }
    ewi_lsp_on_relayed(lsp, (uint64_t)number, result);
}

bool ewi_lsp_is_current(ewi_lsp_call *call)
{
    ewi_lsp *lsp = call->lsp;
    if (call->number > lsp->refreshed_through) {
        ewi_lsp_refresh(lsp, true);
        return false;
    }
    if (lsp->refresh.code == EW_OK)
        return true;
    /* An answer about old text would be wrong. The next call looks again. */
    lsp->refreshed_through = 0;
    ewi_lsp_blame(call->op, &lsp->refresh);
    ewi_lsp_settle(call);
    return false;
}

static void request_step(ewi_lsp_call *call)
{
    const ewi_lsp_message_args *args = ew_op_args(call->op);
    if (!ewi_lsp_is_current(call))
        return;
    ewi_lsp_prepare_answer(call->lsp, args->params);
    if (call->lsp->phase >= EWI_LSP_ENDING)
        return;
    call->answered = request_answered;
    call->as_of = call->lsp->history.now;
    if (!ewi_lsp_ask(call, args->method, args->params))
        fail_memory(call);
}

static void await_writing(ewi_lsp_call *call, bool sent)
{
    if (sent)
        call->written = call->lsp->bytes_sent;
    else
        fail_memory(call);
}

static void notify_step(ewi_lsp_call *call)
{
    const ewi_lsp_message_args *args = ew_op_args(call->op);
    file_as_sent(call, &call->lsp->unwritten);
    await_writing(call, ewi_lsp_send(call->lsp, 0, args->method, args->params));
}

bool ewi_lsp_check_json(ew_op *op, const char *name, const char *text, const char *kinds)
{
    char kind = ewi_jtext_kind(ewi_jtext_parse(text, text ? strlen(text) : 0));
    if (!text || (kind && (!kinds || strchr(kinds, kind))))
        return true;
    ew_op_fail(op, EW_INVALID, 0, "%s: `%s` is %s", ew_op_name(op), name,
               kind ? "the wrong kind of JSON value" : "not well-formed JSON");
    return false;
}

static void issue(ewi_lsp *lsp, ew_op *op, void (*step)(ewi_lsp_call *call))
{
    const ewi_lsp_message_args *args = ew_op_args(op);
    if (!args->method || !*args->method) {
        ew_op_fail(op, EW_INVALID, 0, "%s: `method` is required", ew_op_name(op));
        return;
    }
    ewi_lsp_call *call =
        ewi_lsp_check_json(op, "params", args->params, "{[") ? ewi_lsp_admit(lsp, op) : NULL;
    if (call)
        ewi_lsp_enqueue(call, step);
}

void ewi_lsp_request(void *self, ew_op *op)
{
    issue(self, op, request_step);
}

void ewi_lsp_notify(void *self, ew_op *op)
{
    issue(self, op, notify_step);
}

/* It passes the queue and the limit: the requests there may be waiting for this very answer. */
void ewi_lsp_respond(void *self, ew_op *op)
{
    ewi_lsp *lsp = self;
    const ewi_lsp_message_args *args = ew_op_args(op);
    if (!args->id || !args->result == !args->error) {
        ew_op_fail(op, EW_INVALID, 0, "lsp.respond: give `id`, and one of `result` and `error`");
        return;
    }
    if (!ewi_lsp_check_json(op, "id", args->id, "\"-0123456789") ||
        !ewi_lsp_check_json(op, "result", args->result, NULL) ||
        !ewi_lsp_check_json(op, "error", args->error, "{"))
        return;
    ewi_lsp_call *call = (lsp->phase == EWI_LSP_GONE ? ewi_lsp_admit : ewi_lsp_track)(lsp, op);
    if (!call)
        return;
    ewi_jtext id = {args->id, strlen(args->id)};
    file_as_sent(call, &lsp->unwritten);
    await_writing(call, ewi_lsp_send_response(lsp, id, args->result, args->error));
}
