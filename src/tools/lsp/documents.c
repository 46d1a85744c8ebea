/* Keeps the server's copy of each open document equal to the file.
 *
 * Before a request every document is looked at, because a watch may report a change only after the
 * request that follows it. Watches serve the quiet times: an edit brings new diagnostics unasked.
 */
#include "state.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    /* Timestamps move in steps, of this many seconds at worst, and a second write within one step
     * leaves the same stat. So a stat proves nothing until the file was read this long after it. */
    TIMESTAMP_STEP = 2
};

typedef struct document {
    ewi_list link;
    ewi_lsp *lsp;
    char *path;
    char *uri;
    char *language;
    char *encoding;
    int32_t version;
    ew_op *content; /* the read whose text the server holds; NULL while it holds none */
    ew_op *stat;    /* taken before the latest read */
    time_t stat_first_seen;
    bool stat_suffices;
    bool reported; /* by the watch */
    bool wanted;   /* an ew_lsp_open_document is waiting to hear if it can be read */
    ew_op *looking;
    ew_op *watching;
    ew_watch *watch;
} document;

static time_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_BOOTTIME, &time);
    return time.tv_sec;
}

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
    ew_op_release(doc->content);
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

/* A CR by itself goes as LF. To the protocol they are the same, and no position moves, but clangd
 * would count the lines differently. */
static bool quote_text(ewi_buffer *out, const ew_content *content)
{
    size_t start = out->length;
    if (!ewi_jtext_quote(out, content->data, content->length))
        return false;
    for (char *at = out->data + start; (at = strchr(at, '\\')); at += 2)
        if (at[1] == 'r' && strncmp(at + 2, "\\n", 2) != 0)
            at[1] = 'n';
    return true;
}

/* Sends `before`, the text if there is one, and `after`, following the document's URI. */
static bool tell(document *doc, const char *method, const char *before, const ew_content *content,
                 const char *after)
{
    ewi_buffer params = {0};
    bool ok =
        ewi_buffer_append_text(&params, "{\"textDocument\":{\"uri\":") &&
        ewi_jtext_quote(&params, doc->uri, strlen(doc->uri)) &&
        ewi_buffer_append_text(&params, before) && (!content || quote_text(&params, content)) &&
        ewi_buffer_append_text(&params, after) && ewi_lsp_send(doc->lsp, 0, method, params.data);
    ewi_buffer_free(&params);
    return ok;
}

static bool tell_text(document *doc, const ew_content *content)
{
    /* One count for all documents, so that a reopened one never repeats a version. */
    int32_t version = doc->lsp->last_version = doc->lsp->last_version % INT32_MAX + 1;
    ewi_buffer head = {0};
    bool ok = ewi_buffer_printf(&head, ",\"version\":%" PRId32, version);
    if (doc->content)
        ok = ok && ewi_buffer_append_text(&head, "},\"contentChanges\":[{\"text\":") &&
             tell(doc, "textDocument/didChange", head.data, content, "}]}");
    else
        ok = ok && ewi_buffer_append_text(&head, ",\"languageId\":") &&
             ewi_jtext_quote(&head, doc->language, strlen(doc->language)) &&
             ewi_buffer_append_text(&head, ",\"text\":") &&
             tell(doc, "textDocument/didOpen", head.data, content, "}}");
    ewi_buffer_free(&head);
    if (ok)
        doc->version = version;
    return ok;
}

/* The change is already on disk, and many servers check dependent files only when told so. */
static bool tell_saved(document *doc, const ew_content *content)
{
    bool with_text = doc->lsp->wants_saved_text;
    return !doc->lsp->wants_saves ||
           tell(doc, "textDocument/didSave", with_text ? "},\"text\":" : "}",
                with_text ? content : NULL, "}");
}

static bool withdraw(document *doc)
{
    if (doc->content && !tell(doc, "textDocument/didClose", "}", NULL, "}"))
        return false;
    replace(&doc->content, NULL);
    return true;
}

static bool publish(document *doc, ew_op *read)
{
    const ew_content *old = doc->content ? ew_op_content(doc->content) : NULL;
    const ew_content *new = ew_op_content(read);
    if (old && old->length == new->length && !memcmp(old->data, new->data, new->length))
        return true;
    if (!tell_text(doc, new))
        return false;
    bool changed = old;
    replace(&doc->content, read);
    return !changed || tell_saved(doc, new);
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
    if (!lasting || !doc->content)
        return;
    if (withdraw(doc))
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
    else if (!publish(doc, op))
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
        doc->stat_first_seen = now();
        doc->stat_suffices = false;
        read_file(doc);
    } else if (!doc->stat_suffices) {
        doc->stat_suffices = now() > doc->stat_first_seen + TIMESTAMP_STEP;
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
    if (all)
        lsp->refreshed_through = lsp->issued;
    EWI_LIST_EACH (link, &lsp->documents) {
        document *doc = EWI_OWNER(link, document, link);
        if (!all && !doc->reported)
            continue;
        doc->reported = doc->wanted = false;
        look(doc, ew_fs_stat(lsp->world, EW_ARGS(ew_path_args, .path = doc->path), NULL), on_stat);
    }
}

static document *find(ewi_lsp *lsp, const char *path)
{
    EWI_LIST_EACH (link, &lsp->documents) {
        document *doc = EWI_OWNER(link, document, link);
        if (!strcmp(doc->path, path))
            return doc;
    }
    return NULL;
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

/* The open document, or a new one. NULL when out of memory. */
static document *obtain(ewi_lsp_call *call, document *doc)
{
    ewi_lsp *lsp = call->lsp;
    const ew_lsp_document_args *args = ew_op_args(call->op);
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

static void describe(ewi_lsp_call *call, const document *doc)
{
    const ew_content *content = ew_op_content(doc->content);
    ew_lsp_document *result = ew_op_result(call->op);
    result->text = ew_op_copy(call->op, content->data, content->length);
    ew_op_set_effect(call->op, EW_EFFECT_DONE);
    if (!result->text)
        return;
    result->length = content->length;
    result->version = doc->version;
    result->path = call->path;
    result->uri = call->uri;
}

static void opened_step(ewi_lsp_call *call)
{
    const document *doc = find(call->lsp, call->path);
    if (doc && call->lsp->refresh.code == EW_OK)
        describe(call, doc);
    else
        ewi_lsp_blame(call->op, &call->lsp->refresh);
    clear_failure(call->lsp);
    ewi_lsp_settle(call);
}

static void refuse(ewi_lsp_call *call, ew_code code, const char *why)
{
    ew_op_set_error(call->op, code, 0, "%s: %s", call->path, why);
    ewi_lsp_settle(call);
}

static void open_step(ewi_lsp_call *call)
{
    ewi_lsp *lsp = call->lsp;
    document *doc = find(lsp, call->path);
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
    read_file(doc);
    if (!doc->looking && !doc->version)
        forget(doc);
    else if (!doc->watch && !doc->watching && ew_world_can(lsp->world, "watch"))
        ewi_lsp_await(&doc->watching,
                      ew_fs_watch(lsp->world, EW_ARGS(ew_watch_args, .path = doc->path), NULL),
                      on_watch, doc);
}

static void close_step(ewi_lsp_call *call)
{
    document *doc = find(call->lsp, call->path);
    if (!doc) {
        refuse(call, EW_NOT_FOUND, "it is not an open document");
    } else if (!withdraw(doc)) {
        refuse(call, EW_NO_MEMORY, "out of memory");
    } else {
        forget(doc);
        ewi_lsp_settle(call);
    }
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

static void resolve(ewi_lsp *lsp, ew_op *op, void (*step)(ewi_lsp_call *call))
{
    const ew_lsp_document_args *args = ew_op_args(op);
    ewi_lsp_call *call = ewi_lsp_admit(lsp, op);
    if (!call)
        return;
    const ew_path_args *path = EW_ARGS(ew_path_args, .path = args->path, .cwd = args->cwd);
    if (ewi_lsp_await(&call->inner, ew_fs_resolve(lsp->world, path, NULL), on_resolved, call)) {
        ewi_lsp_enqueue(call, step);
        return;
    }
    ew_op_set_error(op, EW_NO_MEMORY, ENOMEM, "%s", args->path);
    ewi_lsp_settle(call);
}

void ewi_lsp_open_document(void *self, ew_op *op)
{
    resolve(self, op, open_step);
}

void ewi_lsp_close_document(void *self, ew_op *op)
{
    resolve(self, op, close_step);
}
