/* The kernel's side of watching: one inotify descriptor for all of a world's watches, open while
 * there are any. All of this runs on the loop. */
#ifndef EWI_FS_NOTIFIER_H
#define EWI_FS_NOTIFIER_H

#include "fs/state.h"

typedef struct ewi_notifier_listener ewi_notifier_listener;

/* Hears about one path, and about its children if it is a directory. The callbacks may not start
 * or stop any listener. */
struct ewi_notifier_listener {
    const char *path; /* canonical */
    /* `name` is a child's, or "" for the path itself. NULL: anything may have changed. */
    void (*changed)(ewi_notifier_listener *listener, const char *name);
    /* After each batch of changes. With `moved`, some name on the path has come or gone. A non-zero
     * errno says that it can hear no more. */
    void (*flush)(ewi_notifier_listener *listener, bool moved, int error);
    void *user;

    struct ewi_notifier *notifier;
    ewi_list link;
    ewi_list in_batch;
    struct ewi_mark *marks; /* one for "/" and each component of the path */
    size_t mark_count;
    bool moved; /* some component is no longer what was marked */
};

/* Returns 0 or an errno. */
int ewi_listener_start(ewi_notifier_listener *listener, const ewi_local *local);

/* Also takes one that is zeroed, or that failed to start. */
void ewi_listener_stop(ewi_notifier_listener *listener);

/* Has all of its world's listeners hear the events that the kernel has by now. */
void ewi_listener_catch_up(ewi_notifier_listener *listener);

/* Hands on each event that an inotify descriptor has by now. `name` is "" where there is none. */
void ewi_inotify_read(int fd, void (*take)(void *user, int wd, uint32_t mask, const char *name),
                      void *user);

#endif
