/* watch: a bounded set of changed paths, which `next` empties. */
#include "fs/file.h"
#include "fs/notifier.h"
#include "machine/path.h"
#include "util/buffer.h"

#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_MAX_QUEUED = 1024
};

typedef struct watch {
    ewi_notifier_listener listener;
    const ewi_local *local;
    char *path;
    size_t max_queued;
    void *known;      /* the queued names, as a search tree that owns them */
    ewi_buffer queue; /* pointers to the same, oldest first */
    bool rescan;
    int error;
    ew_op *waiting;
} watch;

static size_t queued(const watch *w)
{
    return w->queue.length / sizeof(char *);
}

static void clear_queue(watch *w)
{
    tdestroy(w->known, free);
    w->known = NULL;
    ewi_buffer_free(&w->queue);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(a, b);
}

static bool enqueue(watch *w, const char *name)
{
    if (tfind(name, &w->known, by_name))
        return true;
    char *copy = queued(w) < w->max_queued ? strdup(name) : NULL;
    if (copy && tsearch(copy, &w->known, by_name))
        return ewi_buffer_append(&w->queue, &copy, sizeof copy);
    free(copy);
    return false;
}

/* A rescan says everything, so it takes the place of the queue. It needs no memory. */
static void on_changed(ewi_notifier_listener *listener, const char *name)
{
    watch *w = EWI_OWNER(listener, watch, listener);
    if (name && ewi_rules_hide_in(ewi_sandbox_rules(w->local), w->path, name))
        return;
    if (!w->rescan && name && enqueue(w, name))
        return;
    clear_queue(w);
    w->rescan = true;
}

static const char *path_of(const watch *w, ew_op *op, const char *name)
{
    size_t size = strlen(w->path) + strlen(name) + 2;
    char *path = ew_op_alloc(op, size);
    if (path)
        snprintf(path, size, "%s%s%s", w->path, name[0] && w->path[1] ? "/" : "", name);
    return path;
}

static void hand_over(watch *w, ew_op *op)
{
    size_t count = queued(w);
    const char **paths = ew_op_alloc(op, (count + 1) * sizeof *paths);
    if (!paths)
        return;
    for (size_t i = 0; i < count; i++) {
        paths[i] = path_of(w, op, ((const char **)(void *)w->queue.data)[i]);
        if (!paths[i])
            return;
    }
    paths[count] = NULL;
    ew_watch_events *events = ew_op_result(op);
    events->paths = paths;
    events->count = count;
    events->rescan = w->rescan;
    w->rescan = false;
    clear_queue(w);
}

static void refuse(ew_op *op, const char *path, int error)
{
    if (error == ENOSPC || error == EMFILE)
        ew_op_set_error(op, EW_LIMIT, 0, "cannot watch %s: out of %s", path,
                        error == ENOSPC ? "watches (sysctl fs.inotify.max_user_watches)"
                                        : "descriptors (or sysctl fs.inotify.max_user_instances)");
    else
        ew_op_set_error(op, EW_OK, error, "cannot watch %s", path);
}

/* Settles the waiting op, if there is one and there is something to tell it. */
static void serve(watch *w)
{
    ew_op *op = w->waiting;
    if (!op)
        return;
    if (!ew_op_check_stop(op)) {
        if (w->rescan || queued(w))
            hand_over(w, op);
        else if (w->error)
            refuse(op, w->path, w->error);
        else
            return;
    }
    w->waiting = NULL;
    ew_op_settle(op);
}

static void on_flush(ewi_notifier_listener *listener, int error)
{
    watch *w = EWI_OWNER(listener, watch, listener);
    w->error = w->error ? w->error : error;
    serve(w);
}

static void on_stop(ew_op *op, void *user)
{
    (void)op;
    serve(user);
}

static void next(void *self, ew_op *op)
{
    watch *w = self;
    serve(w);
    if (w->waiting) {
        ew_op_fail(op, EW_BUSY, 0, "another call is already waiting on the watch of %s", w->path);
        return;
    }
    w->waiting = op;
    ew_op_on_stop(op, on_stop, w);
    serve(w);
}

static void close_watch(void *self)
{
    watch *w = self;
    ewi_listener_stop(&w->listener);
    clear_queue(w);
    free(w->path);
    free(w);
}

static const ew_handle_vtable vtable = {.size = sizeof vtable, .close = close_watch, .next = next};

/* This also brings the path into the kernel's cache, so that marking it does not hold up the loop.
 */
static void resolve(ew_op *op, void *user)
{
    watch *w = user;
    const ew_watch_args *args = ew_op_args(op);
    char path[PATH_MAX];
    if (!ewi_rules_resolve(ewi_sandbox_rules(w->local), op, w->local, args->cwd, args->path, true,
                           path) &&
        !(w->path = strdup(path)))
        ewi_fs_no_memory(op);
}

static bool arm(watch *w, ew_op *op)
{
    const ew_watch_args *args = ew_op_args(op);
    w->max_queued = args->max_queued ? args->max_queued : DEFAULT_MAX_QUEUED;
    w->listener =
        (ewi_notifier_listener){.path = w->path, .changed = on_changed, .flush = on_flush};
    int error = ewi_listener_start(&w->listener, w->local);
    if (error)
        refuse(op, args->path, error);
    return !error;
}

static void on_resolved(ew_op *op, void *user)
{
    watch *w = user;
    if (w->path && !ew_op_check_stop(op) && arm(w, op))
        ew_op_publish(op, EW_SLOT_WATCH, &vtable, w);
    else
        close_watch(w);
    ew_op_settle(op);
}

void ewi_fs_watch(void *local, ew_op *op)
{
    watch *w = calloc(1, sizeof *w);
    if (!w) {
        ew_op_fail(op, EW_NO_MEMORY, 0, "out of memory");
        return;
    }
    w->local = local;
    ew_op_work(op, resolve, on_resolved, w);
}
