/* A watch's handle. Opening it, `next` and `poll` all take the same steps: resolve the path if it
 * may lead elsewhere, look at what a tree's events left in doubt, and then answer. */
#include "core/worker.h"
#include "fs/file.h"
#include "fs/watch/queue.h"
#include "fs/watch/route.h"
#include "fs/watch/tree.h"
#include "sandbox/sandbox.h"
#include "util/assert.h"

#include <errno.h>
#include <stdlib.h>

enum {
    DEFAULT_MAX_QUEUED = 1024
};

typedef enum call {
    CALL_OPEN,
    CALL_NEXT,
    CALL_POLL
} call;

typedef struct watch {
    ewi_route route;
    ewi_watched_tree *tree; /* or NULL, and then ... */
    ewi_name_queue queue;   /* ... this has the news */
    bool root_in_doubt;     /* these two are for the tree, once no worker has it */
    bool root_changed;
    int error; /* it can hear no more */

    ew_op *op; /* the one pending call */
    call call;
    ew_op *successor; /* waits for a call that was stopped to get back from its worker */
    call successor_call;
    bool on_worker;
    bool worked; /* the worker's step succeeded */
} watch;

static void advance(watch *w);
static void begin(watch *w, ew_op *op, call kind);

static void close_watch(void *self)
{
    watch *w = self;
    ewi_watched_tree_close(w->tree);
    ewi_route_close(&w->route);
    ewi_name_queue_clear(&w->queue);
    free(w);
}

static void refuse(const watch *w, int error)
{
    const char *path =
        w->route.given ? w->route.given : ((const ew_watch_args *)ew_op_args(w->op))->path;
    if (error == ENOSPC)
        ew_op_set_error(w->op, EW_LIMIT, 0,
                        "cannot watch %s: out of watches (sysctl fs.inotify.max_user_watches)%s",
                        path, w->tree ? "; each directory that is not ignored takes one" : "");
    else if (error == EMFILE)
        ew_op_set_error(
            w->op, EW_LIMIT, 0,
            "cannot watch %s: out of descriptors (or sysctl fs.inotify.max_user_instances)", path);
    else if (error != ECANCELED || !ew_op_check_stop(w->op))
        ew_op_set_error(w->op, EW_OK, error, "cannot watch %s", path);
}

/* For a call that has its answer or its failure. A watch that never opened goes with it. */
static void finish(watch *w)
{
    ew_op *op = w->op;
    ew_op *successor = w->successor;
    w->op = w->successor = NULL;
    if (w->call == CALL_OPEN) {
        EWI_ASSERT(!successor);
        close_watch(w);
    }
    ew_op_settle(op);
    if (successor)
        begin(w, successor, w->successor_call);
}

/* ---- What the kernel says ---- */

static void on_changed(ewi_route *route, const char *name)
{
    watch *w = EWI_OWNER(route, watch, route);
    w->root_in_doubt |= !name || !name[0];
    w->root_changed |= name && !name[0];
    if (!w->tree &&
        !(name && ewi_rules_hide_in(ewi_sandbox_rules(route->local), route->path, name)))
        ewi_name_queue_add(&w->queue, name);
}

static void on_heard(void *user)
{
    watch *w = user;
    if (w->op && !w->on_worker)
        advance(w);
}

static void on_flush(ewi_route *route, int error)
{
    watch *w = EWI_OWNER(route, watch, route);
    w->error = w->error ? w->error : error;
    on_heard(w);
}

/* ---- The steps on workers ---- */

static void resolve(ew_op *op, void *user)
{
    watch *w = user;
    const ew_watch_args *args = w->call == CALL_OPEN ? ew_op_args(op) : NULL;
    w->worked =
        !ewi_route_resolve(&w->route, op, args ? args->cwd : NULL, args ? args->path : NULL);
}

static void on_resolved(ew_op *op, void *user)
{
    (void)op;
    watch *w = user;
    const char *before = w->route.path;
    int error = w->worked ? ewi_route_arm(&w->route) : 0;
    w->on_worker = false;
    if (error)
        refuse(w, error);
    if (error || !w->worked) {
        w->route.stale = true;
        finish(w);
        return;
    }
    if (w->tree)
        ewi_watched_tree_set_root(w->tree, w->route.path);
    else if (before && strcmp(before, w->route.path) != 0)
        ewi_name_queue_add(&w->queue, w->route.is_directory || w->queue.has_child ? NULL : "");
    advance(w);
}

static void scan(ew_op *op, void *user)
{
    watch *w = user;
    int error = ewi_watched_tree_scan(w->tree, op);
    if (error)
        refuse(w, error);
    w->worked = !error;
}

static void on_scanned(ew_op *op, void *user)
{
    (void)op;
    watch *w = user;
    w->on_worker = false;
    ewi_watched_tree_pause(w->tree, false);
    if (w->worked)
        advance(w);
    else
        finish(w);
}

/* Returns whether a worker has something to do first. */
static bool start_work(watch *w)
{
    ewi_nodes *nodes = w->tree ? &w->tree->nodes : NULL;
    if (nodes && w->root_changed)
        ewi_node_mark_changed(nodes, &nodes->root);
    if (nodes && w->root_in_doubt)
        ewi_node_doubt(nodes, &nodes->root, false);
    w->root_changed = w->root_in_doubt = w->worked = false;
    w->on_worker = w->route.stale || (nodes && !ewi_list_empty(&nodes->work));
    if (w->route.stale) {
        w->route.stale = false;
        ew_op_work(w->op, resolve, on_resolved, w);
    } else if (w->on_worker) {
        ewi_watched_tree_pause(w->tree, true);
        ewi_op_work_on_tree(w->op, scan, on_scanned, w);
    }
    return w->on_worker;
}

/* ---- The calls ---- */

static void begin(watch *w, ew_op *op, call kind)
{
    /* A call that was cancelled just now is no reason to refuse this one. */
    on_heard(w);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): only a failed opening frees it, and it is open */
    if (w->op && ew_op_stop_reason(w->op) && !w->successor) {
        w->successor = op;
        w->successor_call = kind;
        return;
    }
    if (w->op) {
        ew_op_fail(op, EW_BUSY, 0, "another call is already waiting on the watch of %s",
                   w->route.path);
        return;
    }
    if (kind == CALL_POLL)
        ewi_listener_catch_up(w->route.listeners);
    if (w->tree)
        ewi_watched_tree_catch_up(w->tree);
    w->op = op;
    w->call = kind;
    advance(w);
}

static void start_next(void *self, ew_op *op)
{
    begin(self, op, CALL_NEXT);
}

static void start_poll(void *self, ew_op *op)
{
    begin(self, op, CALL_POLL);
}

static const ew_handle_vtable vtable = {
    .size = sizeof vtable, .close = close_watch, .next = start_next, .poll = start_poll};

static void publish(watch *w)
{
    ew_op *op = w->op;
    w->op = NULL;
    /* What the first walk found is no news. */
    if (w->tree)
        w->tree->rescan = false;
    ew_op_publish(op, EW_SLOT_WATCH, &vtable, w);
    ew_op_settle(op);
}

static void on_stop(ew_op *op, void *user)
{
    (void)op;
    advance(user);
}

static bool has_news(const watch *w)
{
    if (w->tree)
        return w->tree->rescan || w->tree->nodes.news_count;
    return w->queue.rescan || w->queue.names.length;
}

static void advance(watch *w)
{
    if (ew_op_check_stop(w->op)) {
        finish(w);
    } else if (start_work(w)) {
        return;
    } else if (w->call == CALL_OPEN) {
        publish(w);
    } else if (!has_news(w) && !w->error && w->call == CALL_NEXT) {
        ew_op_on_stop(w->op, on_stop, w);
    } else {
        if (!has_news(w) && w->error)
            refuse(w, w->error);
        else if (w->tree)
            ewi_watched_tree_hand_over(w->tree, w->op);
        else
            ewi_name_queue_hand_over(&w->queue, w->route.path, w->op);
        finish(w);
    }
}

void ewi_fs_watch(void *local, ew_op *op)
{
    const ew_watch_args *args = ew_op_args(op);
    watch *w = calloc(1, sizeof *w);
    if (!w) {
        ew_op_fail(op, EW_NO_MEMORY, 0, "out of memory");
        return;
    }
    w->route = (ewi_route){.local = local, .changed = on_changed, .flush = on_flush, .stale = true};
    w->queue.max = args->max_queued ? args->max_queued : DEFAULT_MAX_QUEUED;
    w->op = op;
    w->call = CALL_OPEN;
    if (args->no_ignore && !args->recursive) {
        ew_op_set_error(op, EW_INVALID, 0, "no_ignore applies only to a recursive watch");
        finish(w);
    } else if (args->recursive && !(w->tree = ewi_watched_tree_open(local, args, on_heard, w))) {
        refuse(w, errno);
        finish(w);
    } else {
        advance(w);
    }
}
