/* What the server sends unasked: queued for the host, or answered here. */
#include "state.h"

#include <stdlib.h>
#include <string.h>

typedef struct event {
    ewi_list link;
    size_t bytes;
    ew_lsp_event content; /* its strings follow this struct */
} event;

/* A server that asks and asks but does not read would make the outbox grow without end. */
static void answer(ewi_lsp *lsp, ewi_jtext id, const char *result, const char *error)
{
    uint64_t before = lsp->bytes_sent;
    if (lsp->unasked_bytes > lsp->limits.max_queued_bytes)
        ewi_lsp_fail(lsp, EW_LIMIT, "does not read the answers to its requests");
    else if (!ewi_lsp_send_response(lsp, id, result, error))
        ewi_lsp_fail_memory(lsp);
    else if (lsp->outbox.length)
        lsp->unasked_bytes += lsp->bytes_sent - before;
}

static void answer_configuration(ewi_lsp *lsp, ewi_jtext id, ewi_jtext params)
{
    ewi_jtext items = ewi_jtext_get(params, "items");
    ewi_buffer nulls = {0};
    bool ok = ewi_buffer_append_text(&nulls, "[");
    for (ewi_jtext item = {0}; ok && ewi_jtext_next(items, NULL, &item);)
        ok = ewi_buffer_append_text(&nulls, nulls.length > 1 ? ",null" : "null");
    if (ok && ewi_buffer_append_text(&nulls, "]"))
        answer(lsp, id, nulls.data, NULL);
    else
        ewi_lsp_fail_memory(lsp);
    ewi_buffer_free(&nulls);
}

static const char *neutral_result(const ewi_lsp *lsp, const char *method)
{
    static const char *const results[][2] = {
        {"workspace/applyEdit",
         "{\"applied\":false,\"failureReason\":\"this client does not apply edits\"}"},
        {"window/showDocument", "{\"success\":false}"},
        {"window/showMessageRequest", "null"},
        {"window/workDoneProgress/create", "null"},
        {"client/registerCapability", "null"},
        {"client/unregisterCapability", "null"},
    };
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        if (!strcmp(method, results[i][0]))
            return results[i][1];
    if (!strcmp(method, "workspace/workspaceFolders"))
        return lsp->folders.data;
    const char *last = strrchr(method, '/');
    return last && !strcmp(last, "/refresh") ? "null" : NULL;
}

static void answer_for_host(ewi_lsp *lsp, ewi_jtext id, const char *method, ewi_jtext params)
{
    const char *result = neutral_result(lsp, method);
    if (!strcmp(method, "workspace/configuration"))
        answer_configuration(lsp, id, params);
    else
        answer(lsp, id, result, result ? NULL : "{\"code\":-32601,\"message\":\"no such method\"}");
}

static event *shift(ewi_lsp *lsp)
{
    event *first = EWI_OWNER(ewi_list_shift(&lsp->events), event, link);
    lsp->event_bytes -= first->bytes;
    return first;
}

static void deliver(ewi_lsp *lsp)
{
    EWI_LIST_EACH (link, &lsp->listeners) {
        ewi_lsp_call *call = EWI_OWNER(link, ewi_lsp_call, link);
        if (ewi_list_empty(&lsp->events))
            return;
        if (ew_op_stop_reason(call->op) != EW_OK)
            continue;
        const event *taken = ew_op_adopt(call->op, shift(lsp));
        if (taken) {
            ew_lsp_event *result = ew_op_result(call->op);
            *result = taken->content;
            result->dropped = lsp->events_dropped;
        }
        lsp->events_dropped = taken ? 0 : lsp->events_dropped + 1;
        ewi_lsp_settle(call);
    }
}

/* The newest event always stays, however large: it is what a host that keeps up is about to take.
 */
static void make_room(ewi_lsp *lsp, size_t bytes)
{
    while (!ewi_list_empty(&lsp->events) &&
           lsp->event_bytes + bytes > lsp->limits.max_queued_bytes) {
        event *oldest = shift(lsp);
        const char *id = oldest->content.id;
        if (id)
            answer(lsp, (ewi_jtext){id, strlen(id)}, NULL,
                   "{\"code\":-32603,\"message\":\"the client's queue is full\"}");
        lsp->events_dropped++;
        free(oldest);
    }
}

/* `parts` are the method, the params, the id and the text. */
static void push(ewi_lsp *lsp, ew_lsp_event_kind kind, const ewi_jtext parts[4])
{
    size_t bytes = sizeof(event);
    for (size_t i = 0; i < 4; i++)
        bytes += parts[i].length + 1;
    make_room(lsp, bytes);
    event *new = calloc(1, bytes);
    if (!new) {
        ewi_lsp_fail_memory(lsp);
        return;
    }
    *new = (event){.bytes = bytes, .content = {.size = sizeof new->content, .kind = kind}};
    const char **fields[] = {&new->content.method, &new->content.params, &new->content.id,
                             &new->content.text};
    char *next = (char *)(new + 1);
    for (size_t i = 0; i < 4; next += parts[i++].length + 1)
        if (parts[i].data)
            *fields[i] = memcpy(next, parts[i].data, parts[i].length);
    ewi_list_append(&lsp->events, &new->link);
    lsp->event_bytes += bytes;
    deliver(lsp);
}

void ewi_lsp_report(ewi_lsp *lsp, ew_lsp_event_kind kind, const char *text, size_t length)
{
    push(lsp, kind, (ewi_jtext[4]){[3] = {text, length}});
}

void ewi_lsp_report_notification(ewi_lsp *lsp, const char *method, const char *params)
{
    push(lsp, EW_LSP_NOTIFICATION,
         (ewi_jtext[4]){{method, strlen(method)}, {params, strlen(params)}});
}

bool ewi_lsp_is_handled(const ewi_lsp *lsp, const char *method)
{
    for (size_t at = 0; at < lsp->handled.length; at += strlen(lsp->handled.data + at) + 1)
        if (!strcmp(lsp->handled.data + at, method))
            return true;
    return false;
}

/* While it starts, the host has no handle to answer with. */
static bool host_answers(const ewi_lsp *lsp, const char *method)
{
    return lsp->phase != EWI_LSP_STARTING && ewi_lsp_is_handled(lsp, method);
}

void ewi_lsp_on_call(ewi_lsp *lsp, ewi_jtext id, ewi_jtext method, ewi_jtext params)
{
    ewi_buffer name = {0};
    if (ewi_jtext_kind(id) == 'n')
        id = (ewi_jtext){0};
    if (!ewi_jtext_decode(method, &name)) {
        ewi_lsp_fail_memory(lsp);
        return;
    }
    bool for_host = ewi_lsp_observe(lsp, name.data, params);
    if (id.data && !host_answers(lsp, name.data))
        answer_for_host(lsp, id, name.data, params);
    else if (for_host)
        push(lsp, id.data ? EW_LSP_REQUEST : EW_LSP_NOTIFICATION,
             (ewi_jtext[4]){
                 {name.data, name.length}, params.data ? params : (ewi_jtext){"null", 4}, id});
    ewi_buffer_free(&name);
}

void ewi_lsp_next(void *self, ew_op *op)
{
    ewi_lsp *lsp = self;
    ewi_lsp_call *call = (ewi_list_empty(&lsp->events) ? ewi_lsp_admit : ewi_lsp_track)(lsp, op);
    if (call) {
        ewi_lsp_move(call, &lsp->listeners);
        deliver(lsp);
    }
}

const char *ewi_lsp_last_stray(const ewi_lsp *lsp)
{
    if (ewi_list_empty(&lsp->events))
        return NULL;
    const event *last = EWI_OWNER(lsp->events.prev, event, link);
    return last->content.kind == EW_LSP_STRAY ? last->content.text : NULL;
}

void ewi_lsp_free_events(ewi_lsp *lsp)
{
    while (!ewi_list_empty(&lsp->events))
        free(shift(lsp));
}
