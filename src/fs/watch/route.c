#include "fs/watch/route.h"

#include "fs/file.h"
#include "machine/path.h"
#include "sandbox/sandbox.h"

#include <errno.h>
#include <stdlib.h>

/* This also brings the paths into the kernel's cache, so that marking them does not hold up the
 * loop. */
ew_code ewi_route_resolve(ewi_route *route, ew_op *op, const char *cwd, const char *path)
{
    char full[PATH_MAX];
    const ewi_rules *rules = ewi_sandbox_rules(route->local);
    path = route->given ? route->given : path;
    if ((rules->hide && ewi_rules_resolve(rules, op, route->local, cwd, path, true, full)) ||
        ewi_path_join(op, route->local, cwd, path, full))
        return EW_INVALID;
    if (!route->given && !(route->given = strdup(full)))
        return ewi_fs_no_memory(op);
    route->found.length = 0;
    int error = ewi_path_trace(full, &route->found);
    if (!error && !ewi_buffer_append(&route->found, full, strlen(full) + 1))
        error = ENOMEM;
    if (error)
        return ew_op_set_error(op, EW_OK, error, "%s", path);
    struct stat status;
    route->is_directory = lstat(full, &status) == 0 && S_ISDIR(status.st_mode);
    return ewi_rules_check(rules, full, EWI_ACCESS_READ, op);
}

static void on_changed(ewi_notifier_listener *listener, const char *name)
{
    ewi_route *route = listener->user;
    if (listener->path == route->path)
        route->changed(route, name);
}

static void on_flush(ewi_notifier_listener *listener, bool moved, int error)
{
    ewi_route *route = listener->user;
    route->stale |= moved;
    route->flush(route, error);
}

static void stop_all(ewi_notifier_listener *listeners, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ewi_listener_stop(listeners + i);
    free(listeners);
}

int ewi_route_arm(ewi_route *route)
{
    ewi_buffer found = route->found;
    if (found.length == route->armed.length && !memcmp(found.data, route->armed.data, found.length))
        return 0;
    size_t count = 1;
    for (size_t at = 0; at + 1 < found.length; at++)
        count += !found.data[at];
    ewi_notifier_listener *listeners = calloc(count, sizeof *listeners);
    int error = listeners ? 0 : ENOMEM;
    const char *path = found.data;
    for (size_t i = 0; !error && i < count; i++, path += strlen(path) + 1) {
        listeners[i] = (ewi_notifier_listener){
            .path = path, .changed = on_changed, .flush = on_flush, .user = route};
        error = ewi_listener_start(listeners + i, route->local);
    }
    if (error) {
        stop_all(listeners, listeners ? count : 0);
        return error;
    }
    /* Only now, so that the kernel keeps the watches that old and new have in common. */
    stop_all(route->listeners, route->count);
    route->listeners = listeners;
    route->count = count;
    route->path = listeners[count - 1].path;
    route->found = route->armed;
    route->armed = found;
    /* A link may have changed after it was read, and before it was listened to. */
    route->stale |= count > 1;
    return 0;
}

void ewi_route_close(ewi_route *route)
{
    stop_all(route->listeners, route->count);
    ewi_buffer_free(&route->found);
    ewi_buffer_free(&route->armed);
    free(route->given);
}
