/* Brings a watched tree's nodes into line with the disk, where events have left them in doubt. */
#include "fs/draft.h"
#include "fs/file.h"
#include "fs/watch/tree.h"
#include "machine/linux/fd_path.h"
#include "machine/system.h"
#include "machine/walk/walk.h"
#include "util/assert.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

typedef struct scan {
    ewi_watched_tree *tree;
    ewi_nodes *nodes;
    ewi_node *at;   /* the directory that the walk is in */
    ewi_node *next; /* the one that it is about to enter */
} scan;

/* Returns the error if it ends the scan. What has vanished is left to the event that says so. */
static int note_problem(ewi_nodes *nodes, ewi_node *node, int error)
{
    if (ewi_walk_is_fatal(error) || error == ENOSPC)
        return error;
    if (error && error != ENOENT && error != ENOTDIR && ewi_list_empty(&node->in_unwatched))
        ewi_list_append(&nodes->unwatched, &node->in_unwatched);
    return 0;
}

/* Always before the directory is read, so that each entry is either found or announced. Going
 * through /proc works at any depth, and cannot be led astray by a symlink. */
static int watch(ewi_watched_tree *tree, ewi_node *node, int dir, const char *name,
                 const char *path)
{
    char short_path[EWI_FD_PATH_SIZE + NAME_MAX + 1];
    ewi_fd_path(dir, short_path);
    snprintf(strchr(short_path, '\0'), NAME_MAX + 2, "/%s", name);
    bool was_unwatched = node->existed && !ewi_list_empty(&node->in_unwatched);
    ewi_list_remove(&node->in_unwatched);
    int error = ewi_node_watch(&tree->nodes, node, tree->local->fs->has_proc ? short_path : path);
    tree->rescan |= was_unwatched && !error;
    return error;
}

static int visit(scan *s, ewi_walk *walk, const ewi_walk_entry *entry)
{
    bool directory = entry->type == EW_FILE_DIRECTORY;
    if (ewi_is_draft_name(entry->name)) {
        ewi_walk_skip(walk);
        return 0;
    }
    ewi_node *node = ewi_node_get(s->at, entry->name);
    if (!node)
        return ENOMEM;
    /* Nobody knows what happened to it while it was ignored. */
    if (!node->exists && s->at->old_rules &&
        ewi_watched_tree_skips(s->tree, s->at, s->at->old_rules, entry->name, directory))
        s->tree->rescan = true;
    ewi_node_mark_present(s->nodes, node, directory);
    ewi_list_remove(&node->in_work);
    node->seen = true;
    s->next = node;
    int error = directory ? watch(s->tree, node, entry->dir, entry->name, entry->path) : 0;
    if (error)
        ewi_walk_skip(walk);
    return note_problem(s->nodes, node, error);
}

static void enter(scan *s, const ewi_walk_entry *entry)
{
    s->at = s->next;
    s->at->old_rules = s->at->rules;
    s->at->rules = ewi_ignore_retain(entry->rules);
    EWI_LIST_EACH (link, &s->at->children)
        EWI_OWNER(link, ewi_node, sibling)->seen = false;
}

/* What the walk has not seen is gone, or is ignored now. */
static void leave(scan *s)
{
    ewi_node *at = s->at;
    EWI_LIST_EACH (link, &at->children) {
        ewi_node *child = EWI_OWNER(link, ewi_node, sibling);
        if (child->exists && !child->seen && ewi_list_empty(&at->in_unwatched))
            ewi_node_mark_gone(
                s->nodes, child,
                ewi_watched_tree_skips(s->tree, at, at->rules, child->name, child->directory));
    }
    ewi_ignore_release(at->old_rules);
    at->old_rules = NULL;
    at->needs_walk = !ewi_list_empty(&at->in_work) || !ewi_list_empty(&at->in_unwatched);
    s->at = s->next = at->parent;
}

static int walk_beneath(ewi_watched_tree *tree, const ew_op *op, ewi_node *top, int dir,
                        const char *path)
{
    scan s = {.tree = tree, .nodes = &tree->nodes, .at = top->parent, .next = top};
    ewi_walk walk;
    ewi_walk_open(&walk, &(ewi_walk_args){.op = op,
                                          .dir = dir,
                                          .path = path,
                                          .filter = tree->filter,
                                          .inherits = top->parent,
                                          .rules = top->parent ? top->parent->rules : NULL});
    int error = 0;
    for (const ewi_walk_entry *entry; !error && (entry = ewi_walk_next(&walk));) {
        /* A walk enters its top first, and leaves it last. */
        EWI_ASSERT(entry->step == EWI_WALK_ENTERED ? s.next != NULL : s.at && s.next);
        if (entry->step == EWI_WALK_ENTERED)
            enter(&s, entry);
        else if (entry->step == EWI_WALK_ENTRY)
            error = visit(&s, &walk, entry);
        else if (entry->step == EWI_WALK_LEFT)
            leave(&s);
        else if (entry->type == EW_FILE_DIRECTORY)
            note_problem(s.nodes, strcmp(entry->name, s.next->name) ? s.at : s.next, entry->error);
    }
    int ended = ewi_walk_close(&walk);
    /* Directories that it did not get through are as before, for the next attempt. */
    for (; s.at != top->parent; s.at = s.at->parent) {
        ewi_ignore_release(s.at->rules);
        s.at->rules = s.at->old_rules;
        s.at->old_rules = NULL;
    }
    return error ? error : ended;
}

/* Opens the directory that has the last name of `path`, following no symlink. -1 with errno set. */
static int open_parent(char *path, const char **name)
{
    int dir = ewi_open_reference(AT_FDCWD, "/", O_DIRECTORY);
    char *rest = path + 1;
    for (char *slash; dir >= 0 && (slash = strchr(rest, '/')); rest = slash + 1) {
        *slash = '\0';
        int next = ewi_open_reference(dir, rest, O_DIRECTORY | O_NOFOLLOW);
        int error = errno;
        *slash = '/';
        close(dir);
        dir = next;
        errno = error;
    }
    *name = rest[0] ? rest : ".";
    return dir;
}

static int look_into(ewi_watched_tree *tree, const ew_op *op, ewi_node *node, int parent,
                     const char *name, const char *path)
{
    int error = watch(tree, node, parent, name, path);
    if (error || !node->needs_walk)
        return error;
    int dir = ewi_open_reference(parent, name, O_DIRECTORY | O_NOFOLLOW);
    error = dir < 0 ? errno : walk_beneath(tree, op, node, dir, path);
    ewi_fd_close(dir);
    return error;
}

/* The node may be freed, unless this fails. */
static int look_at(ewi_watched_tree *tree, const ew_op *op, ewi_node *node, ewi_buffer *path)
{
    if (!ewi_node_path(node, tree->root, path) ||
        (!path->length && !ewi_buffer_append_text(path, "/")))
        return ENOMEM;
    const char *name;
    struct stat status;
    int parent = open_parent(path->data, &name);
    bool found = parent >= 0 && fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    int error = found ? 0 : errno;
    node->moved_in = false;
    if (found)
        ewi_node_mark_present(&tree->nodes, node, S_ISDIR(status.st_mode));
    if (found && node->directory)
        error = look_into(tree, op, node, parent, name, path->data);
    ewi_fd_close(parent);
    if (found || (error != ENOENT && error != ENOTDIR))
        return note_problem(&tree->nodes, node, error);
    ewi_node_mark_gone(&tree->nodes, node, false);
    return 0;
}

int ewi_watched_tree_scan(ewi_watched_tree *tree, const ew_op *op)
{
    ewi_buffer path = {0};
    int error = 0;
    for (ewi_list *link; !error && (link = ewi_list_shift(&tree->nodes.work));) {
        ewi_node *node = EWI_OWNER(link, ewi_node, in_work);
        error = ew_op_stop_reason(op) ? ECANCELED : look_at(tree, op, node, &path);
        if (error)
            ewi_node_doubt(&tree->nodes, node, true);
        ewi_watched_tree_limit_news(tree);
    }
    ewi_buffer_free(&path);
    return error;
}
