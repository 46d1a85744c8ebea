/* ew_lsp_apply: a server's edit as one change set, provided that its positions still hold.
 *
 * In the queue it brings the documents up to date, checks the edit against them, and looks for
 * BOMs. It then leaves the queue, so that the end of the server cannot settle it while files
 * change, and holds the queue as a look at a document does. */
#include "document.h"
#include "workspace_edit.h"

#include <string.h>

typedef struct ewi_lsp_application {
    ew_lsp_document_args file;
    ewi_lsp_edit edit;
    size_t next; /* the change whose file is to be looked at for a BOM */
} application;

static void *allocate(void *op, size_t size)
{
    return ew_op_alloc(op, size);
}

/* ---- Ending ---- */

/* However the call ends, the server's request is answered. */
static void answer_server(ewi_lsp_call *call)
{
    const ew_lsp_apply_args *args = ew_op_args(call->op);
    ewi_lsp *lsp = call->lsp;
    bool applied = ew_op_code(call->op) == EW_OK;
    ewi_json answer = EWI_LSP_JSON;
    ewi_json_flag(&answer, "applied", applied);
    if (!applied)
        ewi_json_text(&answer, "failureReason", ew_op_message(call->op));
    if (!ewi_lsp_json_end(&answer) ||
        !ewi_lsp_send_response(lsp, (ewi_jtext){args->id, strlen(args->id)}, answer.text.data,
                               NULL))
        ewi_lsp_fail_memory(lsp);
    ewi_buffer_free(&answer.text);
}

static void fail(ewi_lsp_call *call, ew_code code, const char *path, const char *why)
{
    ew_op_set_error(call->op, code, 0, "cannot apply the edit: %s%s%s", path ? path : "",
                    path ? " " : "", why);
    ewi_lsp_settle(call);
}

/* A server that has been told that its edit is applied goes on from the new text. */
static void answer_step(ewi_lsp_call *call)
{
    if (call->lsp->refreshed_through)
        ewi_lsp_settle(call);
    else
        ewi_lsp_refresh(call->lsp, true);
}

static void on_stop_after_effect(ew_op *op, void *user)
{
    ewi_lsp_call *call = user;
    (void)op;
    if (call->inner) {
        ew_op_stop(call->inner, ew_op_stop_reason(call->op));
        return;
    }
    ewi_lsp_settle(call);
    ewi_lsp_advance(call->lsp);
}

static void note_changes(ewi_lsp *lsp, const ewi_lsp_edit *edit)
{
    for (size_t i = 0; i < edit->count; i++) {
        ewi_lsp_note_change(lsp, edit->changes[i]->path, EWI_LSP_CHANGE_OF_OTHER);
        if (edit->changes[i]->to)
            ewi_lsp_note_change(lsp, edit->changes[i]->to, EWI_LSP_CHANGE_OF_OTHER);
    }
}

static void on_applied(ew_op *op, void *user)
{
    ewi_lsp_call *call = user;
    ewi_lsp *lsp = call->lsp;
    const ew_lsp_apply_args *args = ew_op_args(call->op);
    call->inner = NULL;
    call->decided = true;
    lsp->refreshing--;
    lsp->refreshed_through = 0; /* the calls behind this one were issued before the change */
    ew_op_set_outcome(call->op, op);
    if (!args->dry_run && ew_op_effect(op) != EW_EFFECT_NONE)
        note_changes(lsp, &call->application->edit);
    if (args->id && ew_op_code(op) == EW_OK && lsp->phase == EWI_LSP_SERVING &&
        ew_op_stop_reason(call->op) == EW_OK) {
        call->step = answer_step;
        ewi_list_append(lsp->queued.next, &call->link);
    } else {
        ewi_lsp_settle(call);
    }
    ewi_lsp_advance(lsp);
}

static void change_files(ewi_lsp_call *call)
{
    const ew_lsp_apply_args *given = ew_op_args(call->op);
    const ew_apply_args *args =
        EW_ARGS(ew_apply_args, .dry_run = given->dry_run,
                .changes = (const ew_file_change *const *)call->application->edit.changes,
                .cwd = given->cwd, .policy = given->policy, .if_version = given->if_version,
                .max_bytes = given->max_bytes, .max_undo_bytes = given->max_undo_bytes,
                .max_diff_bytes = given->max_diff_bytes, .undo_mode = given->undo_mode,
                .no_diff = given->no_diff, .no_sync = given->no_sync);
    if (!ewi_lsp_await(&call->inner, ew_fs_apply(call->lsp->world, args, NULL), on_applied, call)) {
        fail(call, EW_NO_MEMORY, NULL, "out of memory");
        return;
    }
    ewi_list_remove(&call->link);
    call->lsp->refreshing++;
    ew_op_on_stop(call->op, on_stop_after_effect, call);
}

/* ---- BOMs. In a file that they read by themselves, some servers count one as a column ---- */

static bool depends_on_a_bom(ewi_lsp *lsp, const ew_file_change *change)
{
    const ewi_lsp_document *doc = ewi_lsp_find(lsp, change->path);
    if (doc && doc->on_server)
        return false;
    for (const ew_range_edit *const *range = change->ranges; range && *range; range++)
        if (((*range)->start_line == 0 && (*range)->start_column) ||
            ((*range)->end_line == 0 && (*range)->end_column))
            return true;
    return false;
}

static bool starts_with_a_bom(const ew_content *start)
{
    return !strncmp(start->data, "\xef\xbb\xbf", 3) || !strncmp(start->data, "\xff\xfe", 2) ||
           !strncmp(start->data, "\xfe\xff", 2);
}

/* A file that cannot be read is for the change set to speak of: an earlier change may create it. */
static void on_start_read(ew_op *op, void *user)
{
    ewi_lsp_call *call = user;
    const char *path = call->application->edit.changes[call->application->next++]->path;
    ew_code code = ew_op_code(op);
    call->inner = NULL;
    if (code == EW_OK && starts_with_a_bom(ew_op_content(op)))
        fail(call, EW_AMBIGUOUS, path,
             "starts with a BOM, which the server may have counted as a column; open it as a "
             "document, and ask again");
    else if (code != EW_OK && code != EW_NOT_FOUND && code != EW_NOT_DIRECTORY)
        fail(call, code, NULL, ew_op_message(op));
    ewi_lsp_advance(call->lsp);
}

static void bom_step(ewi_lsp_call *call)
{
    application *self = call->application;
    while (self->next < self->edit.count &&
           !depends_on_a_bom(call->lsp, self->edit.changes[self->next]))
        self->next++;
    if (self->next == self->edit.count) {
        change_files(call);
        return;
    }
    const ew_read_args *args = EW_ARGS(ew_read_args, .path = self->edit.changes[self->next]->path,
                                       .binary = 1, .length = 3);
    if (!ewi_lsp_await(&call->inner, ew_fs_read(call->lsp->world, args, NULL), on_start_read, call))
        fail(call, EW_NO_MEMORY, NULL, "out of memory");
}

/* ---- Checking ---- */

/* Returns false if the call has failed. */
static bool check_file(ewi_lsp_call *call, const char *path, int64_t version)
{
    const ew_lsp_apply_args *args = ew_op_args(call->op);
    const ewi_lsp_document *doc = ewi_lsp_find(call->lsp, path);
    bool old_version = doc && version > 0 && version < doc->text_version;
    if (doc && doc->unsaved)
        fail(call, EW_BUSY, path, "has unsaved text; save it first, or edit that text yourself");
    else if (!args->unchecked &&
             (old_version || ewi_lsp_changed_since(call->lsp, path, call->as_of)))
        fail(call, EW_STALE_VERSION, path, "has changed since the server made the edit; ask again");
    else
        return true;
    return false;
}

/* The change set then holds that the file is still what the server was sent. */
static bool tie_to_document(ewi_lsp_call *call, ew_file_change *change)
{
    const ewi_lsp_document *doc = ewi_lsp_find(call->lsp, change->path);
    if (!doc || !doc->on_server || change->action != EW_ACTION_EDIT)
        return true;
    change->if_version = ew_op_copy(call->op, doc->file_version, strlen(doc->file_version));
    if (doc->encoding)
        change->encoding = ew_op_copy(call->op, doc->encoding, strlen(doc->encoding));
    if (change->if_version && (change->encoding || !doc->encoding))
        return true;
    ewi_lsp_settle(call);
    return false;
}

static void check_step(ewi_lsp_call *call)
{
    const ew_lsp_apply_args *args = ew_op_args(call->op);
    ewi_lsp_edit *edit = &call->application->edit;
    if (!ewi_lsp_is_current(call))
        return;
    *edit = (ewi_lsp_edit){
        .allocate = allocate, .user = call->op, .path = call->path, .unit = call->lsp->unit};
    if (!ewi_lsp_edit_read(edit, ewi_jtext_parse(args->edit, strlen(args->edit)))) {
        fail(call, edit->code, NULL, edit->problem);
        return;
    }
    call->as_of = ewi_lsp_time_of_edit(call->lsp, args->edit);
    for (size_t i = 0; i < edit->count; i++) {
        ew_file_change *change = edit->changes[i];
        if (!check_file(call, change->path, edit->versions[i]) ||
            (change->to && !check_file(call, change->to, 0)) || !tie_to_document(call, change))
            return;
    }
    call->application->next = args->unchecked ? edit->count : 0;
    call->step = bom_step;
}

void ewi_lsp_apply(void *self, ew_op *op)
{
    const ew_lsp_apply_args *args = ew_op_args(op);
    if (args->id && args->dry_run) {
        ew_op_fail(op, EW_INVALID, 0,
                   "lsp.apply: a dry run answers no request, so it takes no `id`");
        return;
    }
    if (!ewi_lsp_check_json(op, "edit", args->edit, "{[n") ||
        !ewi_lsp_check_json(op, "id", args->id, "\"-0123456789"))
        return;
    ewi_lsp_call *call = ewi_lsp_admit(self, op);
    if (!call)
        return;
    if (!(call->application = ew_op_alloc(op, sizeof *call->application))) {
        ewi_lsp_settle(call);
        return;
    }
    call->settled = args->id ? answer_server : NULL;
    *call->application = (application){.file = {.path = args->path, .cwd = args->cwd}};
    if (args->path)
        ewi_lsp_resolve(call, &call->application->file, check_step);
    else
        ewi_lsp_enqueue(call, check_step);
}
