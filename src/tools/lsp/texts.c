/* The notifications that give the server a document's text, and take it away. */
#include "document.h"

#include <string.h>

/* A CR by itself goes as LF. To the protocol they are the same, and no position moves, but clangd
 * would count the lines differently. */
static void write_text(ewi_json *params, const ewi_buffer *text)
{
    size_t start = params->text.length;
    ewi_json_begin(params, "text", "");
    params->failed |= !ewi_jtext_quote(&params->text, text->data, text->length);
    if (params->failed)
        return;
    for (char *at = params->text.data + start; (at = strchr(at, '\\')); at += 2)
        if (at[1] == 'r' && strncmp(at + 2, "\\n", 2) != 0)
            at[1] = 'n';
}

static bool tell_opened(ewi_lsp_document *doc, int32_t version, const ewi_buffer *text)
{
    ewi_json params = ewi_lsp_document_params(doc->uri);
    ewi_json_number(&params, "version", version);
    ewi_json_text(&params, "languageId", doc->language);
    write_text(&params, text);
    ewi_json_close(&params, '}');
    return ewi_lsp_send_json(doc->lsp, 0, "textDocument/didOpen", &params);
}

static bool tell_changed(ewi_lsp_document *doc, int32_t version, const ewi_buffer *text)
{
    ewi_json params = ewi_lsp_document_params(doc->uri);
    ewi_json_number(&params, "version", version);
    ewi_json_close(&params, '}');
    ewi_json_open(&params, "contentChanges", '[');
    ewi_json_open(&params, NULL, '{');
    write_text(&params, text);
    ewi_json_close(&params, '}');
    ewi_json_close(&params, ']');
    return ewi_lsp_send_json(doc->lsp, 0, "textDocument/didChange", &params);
}

/* `text` may be NULL. */
static bool tell(ewi_lsp_document *doc, const char *method, const ewi_buffer *text)
{
    ewi_json params = ewi_lsp_document_params(doc->uri);
    ewi_json_close(&params, '}');
    if (text)
        write_text(&params, text);
    return ewi_lsp_send_json(doc->lsp, 0, method, &params);
}

static bool tell_text(ewi_lsp_document *doc, const ewi_buffer *text)
{
    /* One count for all documents, so that a reopened one never repeats a version. */
    int32_t version = doc->lsp->last_version = doc->lsp->last_version % INT32_MAX + 1;
    if (!(doc->on_server ? tell_changed : tell_opened)(doc, version, text))
        return false;
    if (!doc->on_server)
        doc->doubt = EWI_LSP_NO_DOUBT;
    doc->on_server = true;
    doc->needs_check = false;
    doc->version = version;
    return true;
}

/* The change is already on disk, and many servers check dependent files only when told so. */
static bool tell_saved(ewi_lsp_document *doc)
{
    return !doc->lsp->wants_saves ||
           tell(doc, "textDocument/didSave", doc->lsp->wants_saved_text ? &doc->text : NULL);
}

static bool replace_text(ewi_lsp_document *doc, const char *text, size_t length)
{
    /* A server that skipped a version may find this one the same as the last that it checked. */
    if (!doc->published.length && doc->lsp->names_versions && doc->doubt == EWI_LSP_NO_DOUBT)
        doc->doubt = EWI_LSP_SOMETHING_CHANGED;
    ewi_buffer copy = {0};
    if (!ewi_buffer_append(&copy, text, length) || !tell_text(doc, &copy)) {
        ewi_buffer_free(&copy);
        return false;
    }
    ewi_buffer_free(&doc->text);
    doc->text = copy;
    doc->text_version = doc->version;
    ewi_lsp_expect_diagnostics(doc);
    return true;
}

bool ewi_lsp_send_text(ewi_lsp_document *doc, const char *text, size_t length, bool unsaved)
{
    bool was_open = doc->on_server;
    bool same = was_open && doc->text.length == length && !memcmp(doc->text.data, text, length);
    bool saved = was_open && !unsaved && (doc->unsaved || !same);
    if (!same && !replace_text(doc, text, length))
        return false;
    doc->unsaved = unsaved;
    if (!same && (was_open || unsaved))
        ewi_lsp_note_change(doc->lsp, doc->path,
                            unsaved ? EWI_LSP_CHANGE_OF_OTHER : EWI_LSP_CHANGE_OF_SOURCE);
    return (!saved || tell_saved(doc)) && (same || ewi_lsp_relay_diagnostics(doc));
}

static bool tell_closed(ewi_lsp_document *doc)
{
    if (doc->on_server && !tell(doc, "textDocument/didClose", NULL))
        return false;
    doc->on_server = false;
    return true;
}

bool ewi_lsp_withdraw(ewi_lsp_document *doc)
{
    if (!tell_closed(doc))
        return false;
    ewi_buffer_free(&doc->text);
    ewi_lsp_expect_diagnostics(doc);
    return true;
}

bool ewi_lsp_prompt(ewi_lsp_document *doc)
{
    return tell_text(doc, &doc->text) && ewi_lsp_relay_diagnostics(doc);
}

/* clangd says nothing after a change that leaves all as it was, and may answer from old headers
 * after one that does not. Opening the document anew rules out both. That is safe only where
 * publishes name their version, because the close is answered with an empty set. */
bool ewi_lsp_check_afresh(ewi_lsp_document *doc)
{
    doc->reopened = doc->lsp->names_versions;
    if ((doc->reopened && !tell_closed(doc)) || !tell_text(doc, &doc->text))
        return false;
    doc->doubt = EWI_LSP_NO_DOUBT;
    ewi_lsp_expect_diagnostics(doc);
    return true;
}
