/* Where a watched path leads. It listens to the canonical path, and to each symlink on the way
 * there, so that it knows when the path must be resolved again. */
#ifndef EWI_FS_WATCH_ROUTE_H
#define EWI_FS_WATCH_ROUTE_H

#include "fs/notifier.h"
#include "util/buffer.h"

/* Zeroed, it can be closed. The callbacks are as a listener's, for the canonical path. */
typedef struct ewi_route {
    const ewi_local *local;
    void (*changed)(struct ewi_route *route, const char *name);
    void (*flush)(struct ewi_route *route, int error);

    const char *path;  /* canonical; an old one lasts until the route is resolved again */
    bool stale;        /* it may lead elsewhere now */
    bool is_directory; /* when it was last resolved */

    char *given; /* absolute */
    /* Each holds the symlinks' paths and then the canonical path, all with their NULs. */
    ewi_buffer found;
    ewi_buffer armed;
    ewi_notifier_listener *listeners;
    size_t count;
} ewi_route;

/* On a worker. `path` and `cwd` count only the first time. A failure is recorded in `op`. */
ew_code ewi_route_resolve(ewi_route *route, ew_op *op, const char *cwd, const char *path);

/* On the loop, after that: listens to what was found. Returns 0 or an errno. */
int ewi_route_arm(ewi_route *route);

void ewi_route_close(ewi_route *route);

#endif
