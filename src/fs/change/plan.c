/* From the tree as it would be to the nodes that differ, and how each gets there. */
#include "fs/change/diff.h"
#include "fs/change/set.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool ewi_node_changes_mode(const ewi_node *node)
{
    const ewi_item *now = &node->now;
    const ewi_node *was = now->type == S_IFDIR ? node : now->origin;
    if (!now->type || now->type == S_IFLNK || now->less_umask)
        return false;
    return !was || was->status.st_mode != (now->type | now->mode);
}

bool ewi_node_loses_content(const ewi_node *node)
{
    const ewi_node *heir = node->moved_to ? node->moved_to : node;
    return ewi_is_leaf(node->status.st_mode) && (heir->now.origin != node || heir->dirty);
}

bool ewi_node_is_in_the_way(const ewi_node *node)
{
    if (!node->status.st_mode)
        return false;
    if (node->now.type)
        return S_ISDIR(node->status.st_mode) != (node->now.type == S_IFDIR);
    while (!node->now.type)
        node = node->parent;
    return node->now.type != S_IFDIR;
}

static bool is_changed(const ewi_node *node)
{
    return (node->status.st_mode & S_IFMT) != node->now.type || ewi_node_changes_mode(node) ||
           ewi_node_loses_content(node);
}

/* A file is better described with its content, but can do without. */
static ew_code load_if_small(ewi_set *set, ewi_node *node)
{
    uint64_t size = (uint64_t)node->status.st_size;
    bool small = size <= EWI_DIFF_DEFAULT_MAX || size <= set->args->max_undo_bytes ||
                 size <= set->args->max_diff_bytes;
    return small ? ewi_node_load(&set->tree, node, false) : EW_OK;
}

static bool same_bytes(const ewi_buffer *a, const ewi_buffer *b)
{
    return a->data && a->length == b->length && memcmp(a->data, b->data, a->length) == 0;
}

/* Only a file that moves to a vacant path and leaves one behind is simply renamed. Two that swap,
 * say, are written anew, so that neither is ever without a name of the user's. */
static ew_code choose_way(ewi_set *set, ewi_node *node)
{
    ewi_node *origin = node->now.origin;
    if (!ewi_is_leaf(node->now.type))
        return EW_OK;
    if (origin && node->now.data.data && load_if_small(set, origin))
        return EW_IO;
    node->dirty = node->now.data.data && !(origin && same_bytes(&origin->old, &node->now.data));
    node->renamed =
        origin && !node->status.st_mode && !origin->now.type && !ewi_node_is_in_the_way(origin);
    if (node->renamed)
        origin->moved_to = node;
    bool same_mount =
        origin && ewi_node_shelter(node)->status.st_dev == origin->parent->status.st_dev;
    node->needs_draft = node->dirty || (origin != node && !(node->renamed && same_mount));
    return origin && node->needs_draft && !node->now.data.data
               ? ewi_node_load(&set->tree, origin, true)
               : EW_OK;
}

/* The commit would find these out too, but a dry run must know them, and nothing should have to be
 * taken back for them. */
static ew_code check_permission(ewi_tree *t, const ewi_node *node)
{
    ewi_node *parent =
        S_ISDIR(node->parent->status.st_mode) ? node->parent : ewi_node_shelter(node);
    const ewi_node *origin = node->now.type == S_IFDIR ? node : node->now.origin;
    if (ewi_node_changes_mode(node) && !node->needs_draft && origin->status.st_mode &&
        (origin->status.st_mode & S_IFMT) == node->now.type && origin->status.st_uid != geteuid() &&
        geteuid() != 0)
        return ew_op_set_error(t->op, EW_OK, EPERM, "cannot change the mode of %s", node->label);
    if (parent->writable ||
        ((node->status.st_mode & S_IFMT) == node->now.type && !node->needs_draft))
        return EW_OK;
    int dir = ewi_tree_directory(t, parent);
    parent->writable = dir >= 0 && faccessat(dir, ".", W_OK | X_OK, AT_EACCESS) == 0;
    return parent->writable ? EW_OK
                            : ew_op_set_error(t->op, EW_OK, errno, "cannot change %s, in %s",
                                              node->label, parent->path);
}

static int by_path(const void *a, const void *b)
{
    return strcmp((*(ewi_node *const *)a)->path, (*(ewi_node *const *)b)->path);
}

ew_code ewi_set_plan(ewi_set *set)
{
    ewi_tree *t = &set->tree;
    ewi_node **held = (ewi_node **)(void *)t->held.data;
    size_t count = t->held.length / sizeof *held;
    if (!count)
        return EW_OK;
    for (size_t i = 0; i < count; i++) {
        if (choose_way(set, held[i]))
            return EW_IO;
    }
    set->changed = ew_op_alloc(t->op, count * sizeof *held);
    if (!set->changed)
        return EW_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        if (is_changed(held[i]))
            set->changed[set->count++] = held[i];
    }
    qsort(set->changed, set->count, sizeof *held, by_path);
    /* What the undo needs has the first call on `max_bytes`. */
    for (size_t i = 0; i < set->count; i++) {
        ewi_node *node = set->changed[i];
        if (check_permission(t, node) || (ewi_node_loses_content(node) && load_if_small(set, node)))
            return EW_IO;
    }
    for (size_t i = 0; i < set->count; i++) {
        if (load_if_small(set, set->changed[i]))
            return EW_IO;
    }
    return EW_OK;
}
