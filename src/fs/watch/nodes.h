/* What a tree watch knows: a node for each entry that it has seen, and which of them are news.
 *
 * The kernel does not say whether a rename replaced a file, nor what a moved directory held. The
 * nodes do. A node that has gone is kept only until that has been reported. */
#ifndef EWI_FS_WATCH_NODES_H
#define EWI_FS_WATCH_NODES_H

#include "machine/walk/ignore.h"
#include "util/list.h"

typedef struct ewi_node {
    const char *name;
    struct ewi_node *parent; /* NULL for the root */
    size_t length;           /* of its path beneath the root, with the first slash */
    ewi_list sibling;
    ewi_list children;
    void *by_name; /* the children, as a search tree */
    ewi_list in_news;
    ewi_list in_work;
    ewi_list in_unwatched;
    ewi_ignore *rules;     /* in force in this directory */
    ewi_ignore *old_rules; /* while a walk is in it */
    int wd;                /* the kernel's watch on this directory, or -1 */
    bool existed;          /* at the last result */
    bool exists;           /* if not, nothing beneath it does */
    bool directory;
    bool moved_in;   /* by the latest event for its name */
    bool needs_walk; /* even if it is still the directory that was walked */
    bool seen;       /* by the walk that is in its parent */
} ewi_node;

typedef struct ewi_nodes {
    ewi_node root;
    int fd;      /* inotify's */
    void *by_wd; /* the watched directories, as a search tree */
    ewi_list news;
    size_t news_count;
    size_t news_bytes;
    ewi_list work;      /* what events leave in doubt, for a worker to look at */
    ewi_list unwatched; /* directories that could not be read */
} ewi_nodes;

void ewi_nodes_init(ewi_nodes *nodes, int fd);

/* It leaves the watches to the closing of `fd`. */
void ewi_nodes_free(ewi_nodes *nodes);

/* Takes all the news as reported. */
void ewi_nodes_commit(ewi_nodes *nodes);

/* Sets `path` to `root`, which is "" for the root of all, and the node's path beneath it. False
 * when out of memory. */
bool ewi_node_path(const ewi_node *node, const char *root, ewi_buffer *path);

ewi_node *ewi_node_find(ewi_node *parent, const char *name);

/* Finds or makes a node, which the caller must at once mark as present. NULL when out of memory. */
ewi_node *ewi_node_get(ewi_node *parent, const char *name);

/* These two make it news, if it is any. Marking it gone may free it, and goes for all beneath it.
 * With `silently`, it is forgotten instead of being reported as removed. */
void ewi_node_mark_present(ewi_nodes *nodes, ewi_node *node, bool directory);
void ewi_node_mark_gone(ewi_nodes *nodes, ewi_node *node, bool silently);

void ewi_node_mark_changed(ewi_nodes *nodes, ewi_node *node);

/* Puts it in the work queue. Walks for new rules go first, as they may rule out the others. */
void ewi_node_doubt(ewi_nodes *nodes, ewi_node *node, bool needs_walk);

/* Watches the directory that `path` leads to. If that is not the one that the node had, all beneath
 * the node is gone and it needs a walk. Returns 0 or an errno. */
int ewi_node_watch(ewi_nodes *nodes, ewi_node *node, const char *path);

ewi_node *ewi_node_of_watch(ewi_nodes *nodes, int wd);

#endif
