/* The paths that a change set meets: what each holds on disk, and what it would hold after the
 * changes so far. Nothing here changes a file.
 *
 * Every directory is reached from "/" by descriptors, without following a link. So a node's path is
 * where its changes land, whatever is swapped in after the policy was checked.
 */
#ifndef EWI_FS_CHANGE_TREE_H
#define EWI_FS_CHANGE_TREE_H

#include "core/arena.h"
#include "fs/place.h"
#include "fs/version.h"
#include "sandbox/sandbox.h"

#include <execworld/change_set.h>

/* The version of a directory that holds nothing. */
#define EWI_VERSION_EMPTY "empty"

enum {
    EWI_TREE_OPEN_MAX = 16,
    EWI_ASIDE_NAME_SIZE = 32
};

typedef struct ewi_node ewi_node;

/* What a path would hold. A rename moves this from one node to another. */
typedef struct ewi_item {
    mode_t type;      /* S_IFREG and the like; 0 for nothing */
    mode_t mode;      /* permission bits ... */
    bool less_umask;  /* ... from which the umask is still to be taken */
    bool raw;         /* it was edited as bytes */
    ewi_node *origin; /* where it is on disk; NULL if it is new */
    ewi_buffer data;  /* the content or the link's target; without storage, it is the origin's */
    ew_looseness match;
} ewi_item;

struct ewi_node {
    const char *path;  /* canonical */
    const char *name;  /* its last component */
    const char *label; /* relative to the call's directory, if it is beneath that */
    ewi_node *parent;  /* of "/", itself */
    ewi_node *child;
    ewi_node *sibling;
    ewi_node *same_bucket;

    struct stat status; /* on disk; `st_mode` is 0 if nothing is there */
    ewi_buffer old;     /* its content on disk, if that has storage */
    ewi_item now;

    bool held;    /* it is the job's turn at it ... */
    bool taken;   /* ... and the policy allows changing it */
    bool is_root; /* "/" or a writable root */
    bool locked;  /* names in this directory are */
    bool counted; /* `entries` includes those on disk */
    int64_t entries;

    /* Set by ewi_set_plan. */
    bool dirty;         /* its content is not its origin's */
    bool renamed;       /* it has moved here from `now.origin`, which holds nothing now ... */
    ewi_node *moved_to; /* ... and has this */
    bool needs_draft;
    bool writable;
    ew_changed_file *report;
    char *version; /* of `now`, in the op's memory */

    /* For the commit: names in ewi_node_shelter, or "". */
    char draft[EWI_ASIDE_NAME_SIZE];
    char aside[EWI_ASIDE_NAME_SIZE];
    bool synced;
};

typedef struct ewi_tree {
    ewi_job *job;
    ew_op *op;
    const char *cwd;
    uint64_t max_bytes;
    ewi_rules rules;
    ewi_arena arena;
    ewi_node *root;
    ewi_node *base; /* the call's directory */
    ewi_node **buckets;
    size_t bucket_count;
    size_t count;
    size_t locked_directories;
    ewi_buffer held; /* ewi_node * */
    uint64_t old_bytes;
    uint64_t new_bytes;
    struct {
        const ewi_node *node;
        int fd;
    } open[EWI_TREE_OPEN_MAX]; /* the latest used comes first */
} ewi_tree;

/* `tree` starts zeroed. Free it whatever this returns. */
ew_code ewi_tree_open(ewi_tree *tree, ewi_job *job, const char *cwd, const ew_policy *policy);
void ewi_tree_free(ewi_tree *tree);

/* The node for a caller's path, through the links that the tree would have by now. Returns 0 or an
 * errno, which the caller records. */
int ewi_tree_resolve(ewi_tree *tree, const char *path, bool follow, ewi_node **node);
int ewi_tree_child(ewi_tree *tree, ewi_node *parent, const char *name, size_t length,
                   ewi_node **out);

/* Each checks the policy and takes the path's turn. As for ewi_place_open, anything but EW_OK means
 * return. A node must be held before its content is read, and taken before its `now` is changed. */
ew_code ewi_tree_hold(ewi_tree *tree, ewi_node *node);
ew_code ewi_tree_take(ewi_tree *tree, ewi_node *node);

/* Replaces `now`, and returns the one before, whose `data` the caller now owns. */
ewi_item ewi_node_swap(ewi_node *node, ewi_item item);

/* ---- The disk (tree_disk.c) ---- */

/* A descriptor for a directory on disk, or -1 with errno set. The tree owns it. It stays valid
 * through the next call, but no further. */
int ewi_tree_directory(ewi_tree *tree, const ewi_node *node);

/* Closes that descriptor; or with NULL, all of them. */
void ewi_tree_forget(ewi_tree *tree, const ewi_node *node);

/* Brings `status`, and with it `now`, up to date. Returns 0 or an errno. */
int ewi_node_look(ewi_tree *tree, ewi_node *node);

/* The node as the other file operations see it. It needs no closing. */
ew_code ewi_node_place(ewi_tree *tree, const ewi_node *node, ewi_place *place);

/* Fills `old`. Unless it is `required`, one that is too large or unreadable is left without. */
ew_code ewi_node_load(ewi_tree *tree, ewi_node *node, bool required);

/* The content of `now`, which is without storage if that was not loaded. */
const ewi_buffer *ewi_node_content(const ewi_node *node);

/* Whether the directory would hold nothing. With `children`, it first makes a node for each entry.
 * Returns 0 or an errno. */
int ewi_node_list(ewi_tree *tree, ewi_node *node, bool children, bool *empty);

/* The nearest directory above that is there both before and after. */
ewi_node *ewi_node_shelter(const ewi_node *node);

#endif
