/* What the server says of its own accord about diagnostics, and about the work that it is at. */
#include "document.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_TOKEN_BYTES = 64 * 1024 /* of work under way; what begins beyond it is not waited for */
};

static const char publish_method[] = "textDocument/publishDiagnostics";

uint64_t ewi_lsp_now_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_nsec / 1000000;
}

void ewi_lsp_expect_diagnostics(ewi_lsp_document *doc)
{
    doc->asked_version = doc->version;
    ewi_buffer_free(&doc->published);
    ewi_lsp_wake_diagnostics(doc->lsp);
}

/* Returns whether the host should hear of it. */
static bool note_publish(ewi_lsp *lsp, ewi_jtext params)
{
    int64_t version = 0;
    bool named = ewi_jtext_integer(ewi_jtext_get(params, "version"), &version);
    ewi_jtext set = ewi_jtext_get(params, "diagnostics");
    ewi_lsp_document *doc = ewi_lsp_find_uri(lsp, ewi_jtext_get(params, "uri"));
    lsp->publishes = true;
    ewi_lsp_wake_diagnostics(lsp);
    if (!doc || !doc->on_server || ewi_jtext_kind(set) != '[')
        return true;
    lsp->names_versions |= named;
    /* Where versions are named, an empty set without one answers a close, and is about no text. */
    if (!named && lsp->names_versions && !ewi_jtext_next(set, NULL, &(ewi_jtext){0}))
        return !doc->reopened;
    if (named && version < doc->asked_version)
        return true;
    doc->reopened = false;
    doc->by_version = named;
    doc->published_at = ewi_lsp_now_ms();
    doc->published.length = 0;
    if (!ewi_buffer_append(&doc->published, set.data, set.length))
        ewi_lsp_fail_memory(lsp);
    return true;
}

static void forget_token(ewi_buffer *work, ewi_jtext token)
{
    for (size_t at = 0, length; at < work->length; at += length + 1) {
        length = strlen(work->data + at);
        if (length == token.length && !memcmp(work->data + at, token.data, length)) {
            work->length -= length + 1;
            memmove(work->data + at, work->data + at + length + 1, work->length - at);
            return;
        }
    }
}

static void note_progress(ewi_lsp *lsp, ewi_jtext params)
{
    ewi_jtext token = ewi_jtext_get(params, "token");
    ewi_jtext kind = ewi_jtext_get(ewi_jtext_get(params, "value"), "kind");
    bool begins = ewi_jtext_is(kind, "begin");
    /* clangd's index can take an hour, and no diagnostic depends on it. */
    if (!token.data || ewi_jtext_is(token, "backgroundIndexProgress") ||
        !(begins || ewi_jtext_is(kind, "end")))
        return;
    forget_token(&lsp->work, token);
    if (begins && lsp->work.length + token.length < MOST_TOKEN_BYTES &&
        !(ewi_buffer_reserve(&lsp->work, token.length + 1) &&
          ewi_buffer_append(&lsp->work, token.data, token.length) &&
          ewi_buffer_append(&lsp->work, "", 1)))
        ewi_lsp_fail_memory(lsp);
    lsp->worked_at = ewi_lsp_now_ms();
    ewi_lsp_wake_diagnostics(lsp);
}

static void relay_all(ewi_lsp *lsp)
{
    EWI_LIST_EACH (link, &lsp->documents) {
        ewi_lsp_document *doc = EWI_OWNER(link, ewi_lsp_document, link);
        if (doc->on_server && !ewi_lsp_relay_diagnostics(doc))
            ewi_lsp_fail_memory(lsp);
    }
}

bool ewi_lsp_observe(ewi_lsp *lsp, const char *method, ewi_jtext params)
{
    if (!strcmp(method, publish_method))
        return note_publish(lsp, params);
    if (!strcmp(method, "$/progress"))
        note_progress(lsp, params);
    else if (!strcmp(method, "window/workDoneProgress/create"))
        lsp->worked_at = ewi_lsp_now_ms(); /* the work itself is announced after our answer */
    else if (!strcmp(method, "workspace/diagnostic/refresh"))
        relay_all(lsp);
    else if (!strcmp(method, "client/registerCapability"))
        ewi_lsp_register(lsp, params);
    else if (!strcmp(method, "client/unregisterCapability"))
        ewi_lsp_unregister(lsp, params);
    else if (!strcmp(method, "workspace/applyEdit"))
        ewi_lsp_log_edit(lsp, params, lsp->history.now);
    return true;
}

bool ewi_lsp_relay_diagnostics(ewi_lsp_document *doc)
{
    ewi_lsp *lsp = doc->lsp;
    if (!lsp->relays_pulls || lsp->publishes || lsp->phase != EWI_LSP_SERVING)
        return true;
    ewi_json params = ewi_lsp_document_params(doc->uri);
    ewi_json_close(&params, '}');
    doc->relay_id = ++lsp->issued;
    return ewi_lsp_send_json(lsp, doc->relay_id, "textDocument/diagnostic", &params);
}

void ewi_lsp_on_relayed(ewi_lsp *lsp, uint64_t id, ewi_jtext result)
{
    EWI_LIST_EACH (link, &lsp->documents) {
        const ewi_lsp_document *doc = EWI_OWNER(link, ewi_lsp_document, link);
        if (!id || doc->relay_id != id || !doc->on_server)
            continue;
        ewi_jtext items = ewi_jtext_get(result, "items");
        if (ewi_jtext_kind(items) != '[' || lsp->publishes)
            return;
        ewi_json params = EWI_LSP_JSON;
        ewi_json_text(&params, "uri", doc->uri);
        ewi_json_number(&params, "version", doc->version);
        ewi_json_raw(&params, "diagnostics", items.data, items.length);
        if (ewi_lsp_json_end(&params))
            ewi_lsp_report_notification(lsp, publish_method, params.text.data);
        else
            ewi_lsp_fail_memory(lsp);
        ewi_buffer_free(&params.text);
        return;
    }
}
