/* Watching a tree. The loop applies the kernel's events to the nodes as they come. What takes a
 * look at the disk, such as a new directory, waits until a caller asks, and is then done on a tree
 * worker while the loop leaves the nodes alone. Nothing is lost by waiting: all that a walk finds
 * is news.
 *
 * Each tree has an inotify descriptor of its own, so that no other watch can overflow its queue. */
#ifndef EWI_FS_WATCH_TREE_H
#define EWI_FS_WATCH_TREE_H

#include "fs/state.h"
#include "fs/watch/nodes.h"

#include <uv.h>

typedef struct ewi_watched_tree {
    uv_poll_t poll;
    ewi_nodes nodes;
    const ewi_local *local;
    ewi_filter filter;
    const char *root; /* canonical, and "" for the root of all */
    ewi_buffer path;  /* scratch */
    size_t max_queued;
    bool rescan;
    void (*heard)(void *user); /* after each batch of events */
    void *user;
} ewi_watched_tree;

/* ---- tree_linux.c: on the loop ---- */

/* NULL with errno set. Give it a root next. */
ewi_watched_tree *ewi_watched_tree_open(const ewi_local *local, const ew_watch_args *args,
                                        void (*heard)(void *user), void *user);

/* Takes NULL. */
void ewi_watched_tree_close(ewi_watched_tree *tree);

/* `path` is canonical, and must last until the next call. If it is new, the next result is a
 * rescan. */
void ewi_watched_tree_set_root(ewi_watched_tree *tree, const char *path);

/* Applies all the events that the kernel has by now. */
void ewi_watched_tree_catch_up(ewi_watched_tree *tree);

/* Pause it for as long as a worker has it. */
void ewi_watched_tree_pause(ewi_watched_tree *tree, bool paused);

/* Gives way to a rescan if there is too much news. Also for the worker that has the tree. */
void ewi_watched_tree_limit_news(ewi_watched_tree *tree);

/* Whether `rules` and the filter leave out a name in a directory. Also for that worker. */
bool ewi_watched_tree_skips(ewi_watched_tree *tree, const ewi_node *parent, const ewi_ignore *rules,
                            const char *name, bool directory);

/* Moves the news into the op's ew_watch_events, or records a failure and keeps them. */
void ewi_watched_tree_hand_over(ewi_watched_tree *tree, ew_op *op);

/* ---- scan_linux.c: on a tree worker ---- */

/* Empties the work queue. Returns 0 or an errno, and then a later call goes on. */
int ewi_watched_tree_scan(ewi_watched_tree *tree, const ew_op *op);

#endif
