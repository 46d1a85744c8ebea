/* Removing and renaming in the tree in memory. A directory goes entry by entry, so that each file
 * in it meets the policy, shows in the diff and can be put back. */
#include "fs/change/set.h"
#include "fs/file.h"
#include "util/length.h"

#include <errno.h>
#include <string.h>

ew_code ewi_node_make_directory(ewi_tree *t, ewi_node *node)
{
    if (node->now.type == S_IFDIR)
        return EW_OK;
    if (node->now.type)
        return ew_op_set_error(t->op, EW_EXISTS, EEXIST, "cannot create directory %s", node->label);
    if (ewi_tree_take(t, node))
        return EW_BUSY;
    /* One that was pruned a moment ago just stays. */
    bool stays = S_ISDIR(node->status.st_mode);
    return ewi_node_fill(t, node,
                         (ewi_item){.type = S_IFDIR,
                                    .mode = stays ? node->status.st_mode & ALLPERMS : ACCESSPERMS,
                                    .less_umask = !stays,
                                    .origin = stays ? node : NULL});
}

ew_code ewi_node_fill(ewi_tree *t, ewi_node *node, ewi_item item)
{
    /* A link could stand in for a directory on the way to what is protected. */
    ew_code code =
        item.type == S_IFLNK ? ewi_rules_check_link(&t->rules, node->path, t->op) : EW_OK;
    if (!code && !(code = ewi_node_make_directory(t, node->parent)))
        item = ewi_node_swap(node, item);
    ewi_buffer_free(&item.data);
    return code;
}

static ew_code require_movable(const ewi_tree *t, const ewi_node *node, const char *path,
                               ewi_access access)
{
    char canonical[PATH_MAX];
    ewi_place place = {.label = path,
                       .path = memcpy(canonical, node->path, strlen(node->path) + 1),
                       .confined = t->rules.guarded,
                       .is_root = node->is_root,
                       .exists = node->now.type != 0,
                       .status.st_mode = node->now.type};
    ew_code code = ewi_place_require_movable(&place, t->op);
    return code ? code : ewi_rules_check(&t->rules, node->path, access, t->op);
}

static bool is_mount_point(const ewi_node *node)
{
    return S_ISDIR(node->status.st_mode) && node->status.st_dev != node->parent->status.st_dev;
}

/* Takes a node that is to go, and makes one for each entry that it has. */
static ew_code open_up(ewi_tree *t, ewi_node *node, bool recursive)
{
    if (ewi_tree_take(t, node))
        return EW_BUSY;
    mode_t type = node->now.type;
    if (type && type != S_IFDIR && type != S_IFLNK)
        return ewi_file_require_regular(t->op, &(struct stat){.st_mode = type}, node->label);
    if (type != S_IFDIR)
        return EW_OK;
    if (is_mount_point(node))
        return ew_op_set_error(t->op, EW_OK, EBUSY, "%s is a mount point", node->label);
    bool empty;
    int error = ewi_node_list(t, node, recursive, &empty);
    if (error)
        return ew_op_set_error(t->op, EW_OK, error, "cannot list %s", node->label);
    if (!empty && !recursive)
        return ew_op_set_error(t->op, EW_NOT_EMPTY, ENOTEMPTY, "cannot remove %s without recursive",
                               node->label);
    return EW_OK;
}

static void vacate(ewi_node *node)
{
    ewi_item item = ewi_node_swap(node, (ewi_item){0});
    ewi_buffer_free(&item.data);
}

static ew_code remove_all(ewi_tree *t, ewi_node *node, bool recursive)
{
    if (open_up(t, node, recursive))
        return EW_IO;
    for (ewi_node *child = node->child; child; child = child->sibling) {
        if (child->now.type && remove_all(t, child, true))
            return EW_IO;
    }
    vacate(node);
    return EW_OK;
}

static ew_code prune(ewi_tree *t, ewi_node *node, uint32_t levels)
{
    for (; levels-- && node != t->base && !is_mount_point(node); node = node->parent) {
        bool empty;
        int error = ewi_node_list(t, node, false, &empty);
        if (error && error != EACCES)
            return ew_op_set_error(t->op, EW_OK, error, "cannot list %s", node->label);
        if (empty && ewi_tree_take(t, node))
            return EW_BUSY;
        if (!empty || node->is_root)
            break;
        vacate(node);
    }
    return EW_OK;
}

static ew_code check_emptied(ewi_tree *t, const ewi_node *node, const ew_file_change *change)
{
    bool emptied = false;
    ewi_item item = {0};
    if (node->now.type != S_IFLNK &&
        ewi_file_require_regular(t->op, &(struct stat){.st_mode = node->now.type}, change->path))
        return EW_NOT_REGULAR;
    ew_code code = ewi_content_edit(t, node, change, &item, &emptied);
    if (code || emptied)
        return code;
    return ew_op_set_error(t->op, EW_NO_MATCH, 0,
                           "%s is to be removed, but has more lines than the change lists",
                           change->path);
}

ew_code ewi_change_remove(ewi_tree *t, ewi_node *node, const ew_file_change *change)
{
    if (!node->now.type)
        return change->optional ? EW_OK
                                : ew_op_set_error(t->op, EW_NOT_FOUND, ENOENT, "%s", change->path);
    if (require_movable(t, node, change->path, EWI_ACCESS_TAKE) ||
        (ewi_list_length(change->hunks) && check_emptied(t, node, change)) ||
        remove_all(t, node, change->recursive))
        return EW_IO;
    return prune(t, node->parent, change->prune);
}

static ew_code move_directory(ewi_tree *t, ewi_node *from, ewi_node *to)
{
    if (open_up(t, from, true) || ewi_tree_take(t, to) ||
        ewi_node_fill(t, to, ewi_node_swap(from, (ewi_item){0})))
        return EW_IO;
    for (ewi_node *child = from->child; child; child = child->sibling) {
        ewi_node *twin = NULL;
        int error =
            child->now.type ? ewi_tree_child(t, to, child->name, strlen(child->name), &twin) : 0;
        if (error)
            return ew_op_set_error(t->op, EW_OK, error, "%s/%s", to->label, child->name);
        if (twin && move_directory(t, child, twin))
            return EW_IO;
    }
    return EW_OK;
}

static ew_code check_target(const ewi_tree *t, const ewi_node *to, const ew_file_change *change,
                            mode_t type)
{
    if (to->now.type && !(change->overwrite && ewi_is_leaf(to->now.type) && type != S_IFDIR))
        return ew_op_set_error(t->op, EW_EXISTS, EEXIST, "cannot rename %s to %s", change->path,
                               change->to);
    if (type != S_IFDIR && ewi_path_means_directory(change->to))
        return ew_op_set_error(t->op, EW_NOT_DIRECTORY, 0,
                               "cannot rename %s to %s: give the new name, not its directory",
                               change->path, change->to);
    return require_movable(t, to, change->to, EWI_ACCESS_PUT);
}

/* The file leaves first, so that it can go to "a/b" from "a", or the other way. */
static ew_code move_file(ewi_tree *t, ewi_node *from, const ew_file_change *change, ewi_node **to)
{
    if (open_up(t, from, false))
        return EW_IO;
    ewi_item item = ewi_node_swap(from, (ewi_item){0});
    if (!prune(t, from->parent, change->prune) &&
        (*to = ewi_change_find(t, change, change->to, false))) {
        if ((*to)->now.type && change->optional && !change->overwrite) {
            *to = NULL;
            return ewi_node_fill(t, from, item);
        }
        if (!check_target(t, *to, change, item.type) && !open_up(t, *to, false))
            return ewi_node_fill(t, *to, item);
    }
    ewi_buffer_free(&item.data);
    return EW_IO;
}

ew_code ewi_change_rename(ewi_tree *t, ewi_node *from, const ew_file_change *change, ewi_node **out)
{
    if (!from->now.type)
        return ew_op_set_error(t->op, EW_NOT_FOUND, ENOENT, "%s", change->path);
    if (require_movable(t, from, change->path, EWI_ACCESS_TAKE))
        return EW_INVALID;
    if (from->now.type != S_IFDIR)
        return move_file(t, from, change, out);
    ewi_node *to = *out = ewi_change_find(t, change, change->to, false);
    if (!to || to == from)
        return to ? EW_OK : EW_BUSY;
    if (to->now.type && change->optional) {
        *out = NULL;
        return EW_OK;
    }
    if (ew_path_contains(from->path, to->path))
        return ew_op_set_error(t->op, EW_INVALID, 0, "cannot move %s into itself", change->path);
    if (check_target(t, to, change, S_IFDIR) || move_directory(t, from, to))
        return EW_IO;
    return prune(t, from->parent, change->prune);
}
