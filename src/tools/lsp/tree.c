/* Follows the files under the server's root, whoever changes them.
 *
 *   ARMING ──▶ RESTING ──▶ LISTENING ──▶ RESTING ...     between calls
 *
 * A call that needs every change so far has the watch POLLING, and the queue waits for that. A
 * watch takes one call at a time, so one that is LISTENING is first cancelled, which loses nothing.
 * The rest gathers a burst of changes, and slows down a server that writes a file whenever it hears
 * of one. */
#include "document.h"

enum {
    REST_MS = 100
};

static void on_changes(ew_op *op, void *user);

static void rest_over(ew_op *op, void *user)
{
    (void)user;
    ew_op_settle(op);
}

static void rest_method(void *world, ew_op *op)
{
    (void)world;
    ew_op_on_stop(op, rest_over, NULL);
    ew_op_set_timer(op, REST_MS, rest_over, NULL);
}

/* Without memory the watch is left idle, until the next poll. */
static void enter(ewi_lsp *lsp, ewi_lsp_tree_state state, ew_op *op, ew_callback callback)
{
    bool begun = ewi_lsp_await(&lsp->tree.pending, op, callback, lsp);
    lsp->tree.state = begun ? state : EWI_LSP_TREE_IDLE;
}

static void on_rested(ew_op *op, void *user)
{
    ewi_lsp *lsp = user;
    (void)op;
    enter(lsp, EWI_LSP_TREE_LISTENING, ew_watch_next(lsp->tree.watch, NULL), on_changes);
}

static void rest(ewi_lsp *lsp)
{
    static const ew_op_type type = EW_OP_TYPE("lsp.rest", NULL, NULL);
    enter(lsp, EWI_LSP_TREE_RESTING, ew_world_call(lsp->world, &type, rest_method, NULL, NULL),
          on_rested);
}

static void warn(ewi_lsp *lsp, const ew_op *op)
{
    if (!lsp->tree.incomplete && ew_op_code(op) == EW_LIMIT)
        ew_runtime_log(ew_world_runtime(lsp->world), EW_LOG_WARNING,
                       "%s will not hear of every change: %s", lsp->name, ew_op_message(op));
    lsp->tree.incomplete = true;
}

static void take_changes(ewi_lsp *lsp, const ew_watch_events *events)
{
    if (lsp->phase != EWI_LSP_SERVING)
        return;
    if (events->rescan) {
        ewi_lsp_log_change(lsp, NULL);
        ewi_lsp_note_change(lsp, NULL, EWI_LSP_CHANGE_OF_SOURCE);
    }
    for (const ew_watch_change *const *at = events->changes; at && *at; at++) {
        const ewi_lsp_document *doc = ewi_lsp_find(lsp, (*at)->path);
        /* An open document tells of its own changes, and only of those that alter its text. */
        if (!doc || !doc->on_server)
            ewi_lsp_note_change(lsp, (*at)->path, EWI_LSP_CHANGE_OF_SOURCE);
    }
    if (!ewi_lsp_tell_watchers(lsp, events))
        ewi_lsp_fail_memory(lsp);
}

static void end_poll(ewi_lsp *lsp)
{
    lsp->tree.polled_for = false;
    lsp->refreshing--;
}

static void poll_now(ewi_lsp *lsp)
{
    enter(lsp, EWI_LSP_TREE_POLLING, ew_watch_poll(lsp->tree.watch, NULL), on_changes);
    if (lsp->tree.pending)
        return;
    ewi_lsp_note(&lsp->refresh, NULL);
    end_poll(lsp);
}

static void on_changes(ew_op *op, void *user)
{
    ewi_lsp *lsp = user;
    ew_code code = ew_op_code(op);
    bool was_poll = lsp->tree.state == EWI_LSP_TREE_POLLING;
    lsp->tree.pending = NULL;
    lsp->tree.state = EWI_LSP_TREE_IDLE;
    if (code == EW_OK)
        take_changes(lsp, ew_op_watch_events(op));
    else if (code == EW_LIMIT)
        warn(lsp, op);
    else if (was_poll)
        ewi_lsp_note(&lsp->refresh, op);

    if (was_poll)
        end_poll(lsp);
    if (lsp->tree.polled_for)
        poll_now(lsp);
    else if (code == EW_OK && lsp->phase < EWI_LSP_LEAVING)
        rest(lsp);
    ewi_lsp_advance(lsp);
}

void ewi_lsp_poll_tree(ewi_lsp *lsp)
{
    if (!lsp->tree.watch || lsp->tree.incomplete)
        ewi_lsp_note_change(lsp, NULL, EWI_LSP_CHANGE_OF_OTHER);
    if (!lsp->tree.watch)
        return;
    lsp->tree.polled_for = true;
    lsp->refreshing++;
    if (lsp->tree.state == EWI_LSP_TREE_LISTENING) {
        ew_op_cancel(lsp->tree.pending);
        return;
    }
    ewi_lsp_abandon(&lsp->tree.pending);
    poll_now(lsp);
}

static void on_armed(ew_op *op, void *user)
{
    ewi_lsp *lsp = user;
    lsp->tree.pending = NULL;
    lsp->tree.state = EWI_LSP_TREE_IDLE;
    lsp->tree.watch = ew_op_take_watch(op);
    ewi_lsp_note_change(lsp, NULL, EWI_LSP_CHANGE_OF_OTHER);
    if (lsp->tree.watch)
        rest(lsp);
    else
        warn(lsp, op);
    ewi_lsp_initialise(lsp);
}

void ewi_lsp_watch_tree(ewi_lsp *lsp)
{
    const ew_watch_args *args = EW_ARGS(ew_watch_args, .path = lsp->root.data, .recursive = 1);
    enter(lsp, EWI_LSP_TREE_ARMING, ew_fs_watch(lsp->world, args, NULL), on_armed);
    if (!lsp->tree.pending)
        ewi_lsp_fail_memory(lsp);
}

void ewi_lsp_close_tree(ewi_lsp *lsp)
{
    ewi_lsp_abandon(&lsp->tree.pending);
    ew_watch_close(lsp->tree.watch);
    lsp->tree = (ewi_lsp_tree){0};
}
