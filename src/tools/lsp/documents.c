/* Keeps the server's copy of each open document equal to the file.
 *
 * Before a request every document is looked at, because a watch may report a change only after the
 * request that follows it. Watches serve the quiet times: an edit brings new diagnostics unasked.
 */
#include "document.h"
#include "util/system.h"
#include "util/utf8.h"
#include "workspace_edit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Timestamps move in steps, of this many seconds at worst, and a second write within one step
     * leaves the same stat. So a stat proves nothing until the file was read this long after it. */
    TIMESTAMP_STEP = 2
};

typedef ewi_lsp_document document;

static void replace(ew_op **slot, ew_op *op)
{
    ew_op_release(*slot);
    *slot = ew_op_retain(op);
}

static void forget(document *doc)
{
    doc->lsp->refreshing -= doc->looking != NULL;
    doc->lsp->document_count--;
    ewi_list_remove(&doc->link);
    ewi_lsp_abandon(&doc->looking);
    ewi_lsp_abandon(&doc->watching);
    ew_watch_close(doc->watch);
    ewi_buffer_free(&doc->text);
    ewi_buffer_free(&doc->published);
    free(doc->file_version);
    ew_op_release(doc->stat);
    free(doc->path);
    free(doc->uri);
    free(doc->language);
    free(doc->encoding);
    free(doc);
}

void ewi_lsp_free_documents(ewi_lsp *lsp)
{
    EWI_LIST_EACH (link, &lsp->documents)
        forget(EWI_OWNER(link, document, link));
}

static bool set_text(char **field, const char *text)
{
    char *copy = text ? strdup(text) : NULL;
    if (copy) {
        free(*field);
        *field = copy;
    }
    return copy || !text;
}

static bool publish(document *doc, const ew_content *content)
{
    return set_text(&doc->file_version, content->version) &&
           ewi_lsp_send_text(doc, content->data, content->length, false);
}

/* As against the trouble of the moment, which says nothing about the file. */
static bool is_about_the_file(ew_code code)
{
    return code == EW_NOT_FOUND || code == EW_NOT_DIRECTORY || code == EW_NOT_REGULAR ||
           code == EW_NOT_TEXT || code == EW_TOO_LARGE || code == EW_PERMISSION_DENIED;
}

/* NULL is out of memory. One unreadable file must not block requests about the others. */
static void look_failed(document *doc, const ew_op *op)
{
    ewi_lsp *lsp = doc->lsp;
    bool lasting = is_about_the_file(ew_op_code(op));
    doc->stat_suffices = false;
    if (doc->wanted || !lasting)
        ewi_lsp_note(&lsp->refresh, op);
    if (!lasting || !doc->on_server || doc->unsaved)
        return;
    ewi_lsp_note_change(lsp, doc->path, EWI_LSP_CHANGE_OF_SOURCE);
    if (ewi_lsp_withdraw(doc))
        ewi_lsp_report(lsp, EW_LSP_WITHDRAWN, ew_op_message(op), strlen(ew_op_message(op)));
    else
        ewi_lsp_note(&lsp->refresh, NULL);
}

static void look(document *doc, ew_op *op, ew_callback callback)
{
    if (ewi_lsp_await(&doc->looking, op, callback, doc))
        doc->lsp->refreshing++;
    else
        look_failed(doc, NULL);
}

static void end_look(document *doc)
{
    doc->looking = NULL;
    doc->lsp->refreshing--;
}

/* A watch that fails is done without, since no answer depends on it. */
static void on_watch(ew_op *op, void *user)
{
    document *doc = user;
    doc->watching = NULL;
    if (ew_op_code(op) != EW_OK)
        return;
    if (!doc->watch)
        doc->watch = ew_op_take_watch(op);
    /* Also when it has just been armed: the file may have changed since it was read. */
    doc->reported = true;
    ewi_lsp_await(&doc->watching, ew_watch_next(doc->watch, NULL), on_watch, doc);
    ewi_lsp_advance(doc->lsp);
}

static void on_read(ew_op *op, void *user)
{
    document *doc = user;
    ewi_lsp *lsp = doc->lsp;
    end_look(doc);
    if (ew_op_code(op) != EW_OK)
        look_failed(doc, op);
    else if (!publish(doc, ew_op_content(op)))
        look_failed(doc, NULL);
    /* A document that was never opened is not kept, whether or not its call still waits. */
    if (!doc->version)
        forget(doc);
    ewi_lsp_advance(lsp);
}

static void read_file(document *doc)
{
    const ew_read_args *args = EW_ARGS(ew_read_args, .path = doc->path, .encoding = doc->encoding,
                                       .max_bytes = doc->lsp->limits.max_message_bytes);
    look(doc, ew_fs_read(doc->lsp->world, args, NULL), on_read);
}

static bool same_stat(const ew_op *old, const ew_op *new)
{
    const char *before = old ? ew_op_stat(old)->version : NULL;
    const char *after = ew_op_stat(new)->version;
    return before && after && !strcmp(before, after);
}

static void on_stat(ew_op *op, void *user)
{
    document *doc = user;
    end_look(doc);
    if (ew_op_code(op) != EW_OK) {
        look_failed(doc, op);
    } else if (!same_stat(doc->stat, op)) {
        replace(&doc->stat, op);
        doc->stat_first_seen = ewi_seconds_since_boot();
        doc->stat_suffices = false;
        read_file(doc);
    } else if (!doc->stat_suffices) {
        doc->stat_suffices = ewi_seconds_since_boot() > doc->stat_first_seen + TIMESTAMP_STEP;
        read_file(doc);
    }
    ewi_lsp_advance(doc->lsp);
}

static void clear_failure(ewi_lsp *lsp)
{
    /* Requests that the failed look was meant for need a new one. */
    if (lsp->refresh.code != EW_OK)
        lsp->refreshed_through = 0;
    lsp->refresh.code = EW_OK;
    ewi_buffer_free(&lsp->refresh.message);
}

void ewi_lsp_refresh(ewi_lsp *lsp, bool all)
{
    clear_failure(lsp);
    if (all) {
        lsp->refreshed_through = lsp->issued;
        ewi_lsp_poll_tree(lsp);
    }
    EWI_LIST_EACH (link, &lsp->documents) {
        document *doc = EWI_OWNER(link, document, link);
        if (doc->unsaved || (!all && !doc->reported))
            continue;
        doc->reported = doc->wanted = false;
        look(doc, ew_fs_stat(lsp->world, EW_ARGS(ew_path_args, .path = doc->path), NULL), on_stat);
    }
}

document *ewi_lsp_find(ewi_lsp *lsp, const char *path)
{
    EWI_LIST_EACH (link, &lsp->documents) {
        document *doc = EWI_OWNER(link, document, link);
        if (!strcmp(doc->path, path))
            return doc;
    }
    return NULL;
}

document *ewi_lsp_find_uri(ewi_lsp *lsp, ewi_jtext uri)
{
    ewi_buffer path = {0};
    document *doc = NULL;
    if (!ewi_lsp_path_of(uri, &path))
        ewi_lsp_fail_memory(lsp);
    else if (path.length)
        doc = ewi_lsp_find(lsp, path.data);
    ewi_buffer_free(&path);
    return doc;
}

/* The open document, or a new one. NULL when out of memory. */
static document *obtain(ewi_lsp_call *call, document *doc)
{
    ewi_lsp *lsp = call->lsp;
    const ew_lsp_document_args *args = call->file;
    if (doc)
        return set_text(&doc->encoding, args->encoding) ? doc : NULL;
    if (!(doc = calloc(1, sizeof *doc)))
        return NULL;
    doc->lsp = lsp;
    ewi_list_append(&lsp->documents, &doc->link);
    lsp->document_count++;
    if (!set_text(&doc->path, call->path) || !set_text(&doc->uri, call->uri) ||
        !set_text(&doc->language, args->language ? args->language : ewi_lsp_language(args->path)) ||
        !set_text(&doc->encoding, args->encoding)) {
        forget(doc);
        return NULL;
    }
    return doc;
}

bool ewi_lsp_describe(ewi_lsp_call *call, const document *doc, ew_lsp_document *result)
{
    const char *text = ew_op_copy(call->op, doc->text.data, doc->text.length);
    if (text)
        *result = *EW_ARGS(ew_lsp_document, .version = doc->version, .path = call->path,
                           .uri = call->uri, .text = text, .length = doc->text.length);
    return text;
}

static void conclude_opening(ewi_lsp_call *call, document *doc)
{
    ew_op_set_effect(call->op, EW_EFFECT_DONE);
    ewi_lsp_describe(call, doc, ew_op_result(call->op));
    ewi_lsp_settle(call);
}

static void opened_step(ewi_lsp_call *call)
{
    ewi_lsp *lsp = call->lsp;
    document *doc = ewi_lsp_find(lsp, call->path);
    if (doc && lsp->refresh.code == EW_OK) {
        call->opened(call, doc);
    } else {
        ewi_lsp_blame(call->op, &lsp->refresh);
        ewi_lsp_settle(call);
    }
    clear_failure(lsp);
}

static void refuse(ewi_lsp_call *call, ew_code code, const char *why)
{
    ew_op_set_error(call->op, code, 0, "%s: %s", call->path, why);
    ewi_lsp_settle(call);
}

static void take_unsaved(document *doc, const char *text)
{
    doc->stat_suffices = false;
    if (!ewi_lsp_send_text(doc, text, strlen(text), true))
        ewi_lsp_note(&doc->lsp->refresh, NULL);
}

void ewi_lsp_open_step(ewi_lsp_call *call)
{
    ewi_lsp *lsp = call->lsp;
    document *doc = ewi_lsp_find(lsp, call->path);
    if (!doc && lsp->document_count >= lsp->limits.max_documents) {
        refuse(call, EW_LIMIT, "max_documents are already open");
        return;
    }
    if (!(doc = obtain(call, doc))) {
        refuse(call, EW_NO_MEMORY, "out of memory");
        return;
    }
    clear_failure(lsp);
    call->step = opened_step;
    call->sent = doc->wanted = true;
    if (call->file->text)
        take_unsaved(doc, call->file->text);
    else
        read_file(doc);
    if (!doc->looking && !doc->version)
        forget(doc);
    else if (doc->looking && !doc->watch && !doc->watching && ew_world_can(lsp->world, "watch"))
        ewi_lsp_await(&doc->watching,
                      ew_fs_watch(lsp->world, EW_ARGS(ew_watch_args, .path = doc->path), NULL),
                      on_watch, doc);
}

/* Changes from before a document is opened cast no doubt on it, so they are taken first. */
static void catch_up_step(ewi_lsp_call *call)
{
    call->step = ewi_lsp_open_step;
    if (call->lsp->tree.watch && !ewi_lsp_find(call->lsp, call->path))
        ewi_lsp_poll_tree(call->lsp);
}

static void close_step(ewi_lsp_call *call)
{
    ewi_lsp *lsp = call->lsp;
    document *doc = ewi_lsp_find(lsp, call->path);
    if (!doc) {
        refuse(call, EW_NOT_FOUND, "it is not an open document");
        return;
    }
    if (doc->unsaved)
        ewi_lsp_note_change(lsp, doc->path, EWI_LSP_CHANGE_OF_OTHER);
    if (!ewi_lsp_withdraw(doc)) {
        refuse(call, EW_NO_MEMORY, "out of memory");
        return;
    }
    forget(doc);
    ewi_lsp_settle(call);
}

static void on_resolved(ew_op *op, void *user)
{
    ewi_lsp_call *call = user;
    ewi_lsp *lsp = call->lsp;
    const ew_path *found = ew_op_path(op);
    call->inner = NULL;
    if (ew_op_code(op) != EW_OK)
        ew_op_set_outcome(call->op, op);
    else if ((call->path = ew_op_copy(call->op, found->path, strlen(found->path))))
        call->uri = ew_op_copy(call->op, found->uri, strlen(found->uri));
    if (!call->uri)
        ewi_lsp_settle(call);
    ewi_lsp_advance(lsp);
}

void ewi_lsp_resolve(ewi_lsp_call *call, const ew_lsp_document_args *file,
                     void (*step)(ewi_lsp_call *call))
{
    const ew_path_args *path = EW_ARGS(ew_path_args, .path = file->path, .cwd = file->cwd);
    call->file = file;
    if (ewi_lsp_await(&call->inner, ew_fs_resolve(call->lsp->world, path, NULL), on_resolved,
                      call)) {
        ewi_lsp_enqueue(call, step);
        return;
    }
    ew_op_set_error(call->op, EW_NO_MEMORY, ENOMEM, "%s", file->path);
    ewi_lsp_settle(call);
}

static bool check_unsaved(const ewi_lsp *lsp, ew_op *op, const ew_lsp_document_args *args)
{
    size_t length = strlen(args->text);
    size_t valid = ewi_utf8_valid(args->text, length);
    if (length > lsp->limits.max_message_bytes)
        ew_op_fail(op, EW_TOO_LARGE, 0, "%s: its text is longer than max_message_bytes",
                   args->path);
    else if (valid < length)
        ew_op_fail(op, EW_NOT_TEXT, 0, "%s: its text is not UTF-8 at byte %zu", args->path, valid);
    else
        return true;
    return false;
}

void ewi_lsp_open_document(void *self, ew_op *op)
{
    const ew_lsp_document_args *args = ew_op_args(op);
    ewi_lsp_call *call =
        !args->text || check_unsaved(self, op, args) ? ewi_lsp_admit(self, op) : NULL;
    if (!call)
        return;
    call->opened = conclude_opening;
    ewi_lsp_resolve(call, args, catch_up_step);
}

void ewi_lsp_close_document(void *self, ew_op *op)
{
    ewi_lsp_call *call = ewi_lsp_admit(self, op);
    if (call)
        ewi_lsp_resolve(call, ew_op_args(op), close_step);
}
