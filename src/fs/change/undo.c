/* The inverse of a change set. It clears away what the set made, brings back the directories that
 * it removed, moves back what it renamed, and then restores the files. */
#include "fs/change/set.h"
#include "fs/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    DEFAULT_MAX_BYTES = 16 * 1024 * 1024,
    CHANGES_PER_NODE = 3,
    REASON_SIZE = 512
};

typedef struct inverse {
    ew_op *op;
    const ew_file_change **list;
    size_t count;
    bool failed;
} inverse;

static const char *copy_of(inverse *u, const char *text)
{
    const char *copy = ew_op_copy(u->op, text, strlen(text));
    u->failed |= !copy;
    return copy;
}

static void add(inverse *u, const ewi_node *node, ew_file_change change)
{
    ew_file_change *copy = ew_op_alloc(u->op, sizeof *copy);
    change.size = sizeof change;
    change.path = copy_of(u, node->path);
    u->failed |= !copy;
    if (copy) {
        *copy = change;
        u->list[u->count++] = copy;
    }
}

/* A directory that the set made goes again, unless something else has come into it. */
static uint32_t new_parents(const ewi_node *node)
{
    uint32_t count = 0;
    for (; !S_ISDIR(node->parent->status.st_mode); node = node->parent)
        count++;
    return count;
}

static bool stays_a_file(const ewi_node *node)
{
    return S_ISREG(node->status.st_mode) && node->now.type == S_IFREG;
}

static void clear_away(inverse *u, const ewi_node *node)
{
    bool new_file = ewi_is_leaf(node->now.type) && !node->renamed && !stays_a_file(node);
    bool new_directory = node->now.type == S_IFDIR && !S_ISDIR(node->status.st_mode);
    if (new_file || (new_directory && !node->entries))
        add(u, node,
            (ew_file_change){.action = EW_ACTION_REMOVE,
                             .if_version = new_file ? node->version : EWI_VERSION_EMPTY,
                             .prune = new_parents(node)});
}

static void add_with_mode(inverse *u, const ewi_node *node, ew_file_change change)
{
    add(u, node, change);
    if (!(node->status.st_mode & ALLPERMS) && change.action != EW_ACTION_CHMOD)
        add(u, node, (ew_file_change){.action = EW_ACTION_CHMOD});
}

static void restore_directory(inverse *u, const ewi_node *node)
{
    bool there = node->now.type == S_IFDIR;
    if (S_ISDIR(node->status.st_mode))
        add_with_mode(u, node,
                      (ew_file_change){.action = there ? EW_ACTION_CHMOD : EW_ACTION_MKDIR,
                                       .if_version = there ? NULL : EW_VERSION_ABSENT,
                                       .mode = node->status.st_mode & ALLPERMS});
}

static void move_back(inverse *u, const ewi_node *node)
{
    if (!node->renamed)
        return;
    add(u, node->now.origin,
        (ew_file_change){.action = EW_ACTION_CHECK, .if_version = EW_VERSION_ABSENT});
    add(u, node,
        (ew_file_change){.action = EW_ACTION_RENAME,
                         .to = copy_of(u, node->now.origin->path),
                         .if_version = node->version,
                         .prune = new_parents(node)});
}

static void restore_file(inverse *u, ewi_node *node)
{
    const mode_t was = node->status.st_mode;
    const ewi_node *heir = node->moved_to ? node->moved_to : node;
    const bool there = node->moved_to || stays_a_file(node);
    ew_file_change change = {.mode = was & ALLPERMS};
    if (ewi_node_loses_content(node)) {
        const char *old = ew_op_adopt(u->op, node->old.data);
        u->failed |= !old;
        change.action = there ? EW_ACTION_REPLACE : EW_ACTION_CREATE;
        change.if_version = there ? heir->version : EW_VERSION_ABSENT;
        change.data = old;
        change.length = node->old.length;
        node->old = (ewi_buffer){0};
        /* A mode that the set did not change is not the undo's to set, unless it is in the way. */
        if (there && heir->now.origin == node && !ewi_node_changes_mode(heir) && was & S_IWUSR)
            change.mode = 0;
        if (S_ISLNK(was))
            change = (ew_file_change){
                .action = EW_ACTION_SYMLINK, .to = old, .if_version = EW_VERSION_ABSENT};
    } else if (S_ISREG(was) && ewi_node_changes_mode(heir)) {
        change.action = EW_ACTION_CHMOD;
        change.if_version = heir->version;
    } else {
        return;
    }
    add_with_mode(u, node, change);
}

/* Leaves `reason` as it is if there can be an undo. */
static void find_obstacle(const ewi_set *set, char *reason)
{
    uint64_t most = set->args->max_undo_bytes ? set->args->max_undo_bytes : DEFAULT_MAX_BYTES;
    uint64_t total = 0;
    for (size_t i = 0; i < set->count && !reason[0]; i++) {
        const ewi_node *node = set->changed[i];
        if (!ewi_node_loses_content(node))
            continue;
        total += (uint64_t)node->status.st_size;
        if (total > most)
            snprintf(reason, REASON_SIZE,
                     "with %.300s, the old content is larger than %" PRIu64
                     " bytes (max_undo_bytes)",
                     node->label, most);
        else if (!node->old.data)
            snprintf(reason, REASON_SIZE, "%.300s cannot be read, or is past max_bytes",
                     node->label);
    }
}

ew_code ewi_set_invert(ewi_set *set)
{
    inverse u = {.op = set->tree.op};
    char reason[REASON_SIZE] = "";
    if (set->args->undo_mode != EW_UNDO_NONE)
        find_obstacle(set, reason);
    if (reason[0] && set->args->undo_mode == EW_UNDO_REQUIRED)
        return ew_op_set_error(u.op, EW_TOO_LARGE, 0, "there would be no undo: %s", reason);
    if (reason[0] || set->args->undo_mode == EW_UNDO_NONE)
        set->result.no_undo_reason = copy_of(&u, reason[0] ? reason : "none was asked for");
    if (u.failed || set->result.no_undo_reason || set->args->dry_run)
        return u.failed ? EW_NO_MEMORY : EW_OK;
    u.list = ew_op_alloc(u.op, (CHANGES_PER_NODE * set->count + 1) * sizeof *u.list);
    if (!u.list)
        return EW_NO_MEMORY;
    for (size_t i = 0; i < set->count; i++)
        clear_away(&u, set->changed[i]);
    for (size_t i = 0; i < set->count; i++)
        restore_directory(&u, set->changed[i]);
    for (size_t i = 0; i < set->count; i++)
        move_back(&u, set->changed[i]);
    for (size_t i = 0; i < set->count; i++)
        restore_file(&u, set->changed[i]);
    u.list[u.count] = NULL;
    set->result.undo = u.list;
    return u.failed ? EW_NO_MEMORY : EW_OK;
}
