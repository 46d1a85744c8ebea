/* Making one change to the tree in memory: its guard, and the actions that give a path content. */
#include "fs/change/set.h"
#include "fs/file.h"
#include "fs/publish.h"
#include "util/length.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static ew_code stale(const ewi_tree *t, const char *label, const char *what)
{
    return ew_op_set_error(t->op, EW_STALE_VERSION, 0, "%s %s", label, what);
}

ewi_node *ewi_change_find(ewi_tree *t, const ew_file_change *change, const char *path, bool follow)
{
    ewi_node *node;
    int error = ewi_tree_resolve(t, path, follow, &node);
    if (error == ENOTDIR && change->if_version && path == change->path)
        stale(t, path, "is no longer in a directory");
    else if (error)
        ew_op_set_error(t->op, EW_OK, error, "%s", path);
    bool only_reads = path == change->path &&
                      (change->action == EW_ACTION_COPY || change->action == EW_ACTION_CHECK);
    return error || (only_reads ? ewi_tree_hold : ewi_tree_take)(t, node) ? NULL : node;
}

static ew_code check_version(ewi_tree *t, ewi_node *node, const char *wanted)
{
    ewi_node *origin = node->now.origin;
    if (strcmp(wanted, EW_VERSION_ABSENT) == 0)
        return node->now.type ? stale(t, node->label, "has been created meanwhile") : EW_OK;
    if (!node->now.type)
        return stale(t, node->label, "no longer exists");
    bool empty = false;
    if (node->now.type == S_IFDIR && strcmp(wanted, EWI_VERSION_EMPTY) == 0 &&
        !ewi_node_list(t, node, false, &empty) && empty)
        return EW_OK;
    const ewi_buffer *content = origin ? &origin->old : &node->now.data;
    ewi_place place = {.label = node->label};
    if (origin && !(content->data && ewi_version_is_hash(wanted)))
        return ewi_node_place(t, origin, &place)
                   ? EW_IO
                   : ewi_publish_check_guards(t->op, &place, &(ewi_terms){.if_version = wanted});
    char version[EWI_VERSION_SIZE];
    ewi_content_version(content->data, content->length, version);
    return ewi_publish_check_version(t->op, &place, version, wanted);
}

static ew_code require_file(const ewi_tree *t, const ewi_node *node, const char *path)
{
    if (!node->now.type)
        return ew_op_set_error(t->op, EW_NOT_FOUND, ENOENT, "%s", path);
    if (ewi_path_means_directory(path) && node->now.type == S_IFREG)
        return ew_op_set_error(t->op, EW_NOT_DIRECTORY, ENOTDIR, "%s", path);
    return ewi_file_require_regular(t->op, &(struct stat){.st_mode = node->now.type}, path);
}

/* Its owner may replace a read-only file by saying what its mode is to be. */
static ew_code require_writable(ewi_tree *t, const ewi_node *node, const ew_file_change *change)
{
    const ewi_node *origin = node->now.origin;
    if (!origin ||
        ((change->mode || ewi_node_changes_mode(node)) && origin->status.st_uid == geteuid()))
        return EW_OK;
    int dir = ewi_tree_directory(t, origin->parent);
    if (dir >= 0 && faccessat(dir, origin->name, W_OK, AT_EACCESS) == 0)
        return EW_OK;
    return ew_op_set_error(t->op, EW_OK, errno, "cannot write %s", node->label);
}

static ew_code count_bytes(ewi_tree *t, const ewi_node *node, size_t before)
{
    t->new_bytes = t->new_bytes - before + node->now.data.length;
    if (t->new_bytes <= t->max_bytes)
        return EW_OK;
    return ew_op_set_error(t->op, EW_TOO_LARGE, 0,
                           "with %s, the new content is larger than %" PRIu64
                           " bytes; raise max_bytes",
                           node->label, t->max_bytes);
}

static ew_code rewrite(ewi_tree *t, ewi_node *node, const ew_file_change *change)
{
    if (require_file(t, node, change->path) || require_writable(t, node, change))
        return EW_IO;
    ewi_item item = node->now;
    item.data = (ewi_buffer){0};
    ew_code code = change->action == EW_ACTION_EDIT ? ewi_content_edit(t, node, change, &item, NULL)
                                                    : ewi_content_store(t, node, change, &item);
    if (!code)
        item = ewi_node_swap(node, item);
    size_t before = item.data.length;
    ewi_buffer_free(&item.data);
    return code ? code : count_bytes(t, node, before);
}

static ew_code require_vacant(const ewi_tree *t, const ewi_node *node, const char *path)
{
    if (node->now.type)
        return ew_op_set_error(t->op, EW_EXISTS, EEXIST, "%s", path);
    if (ewi_path_means_directory(path))
        return ew_op_set_error(t->op, EW_NOT_REGULAR, 0, "%s names a directory", path);
    return EW_OK;
}

static ew_code create(ewi_tree *t, ewi_node *node, const ew_file_change *change)
{
    bool link = change->action == EW_ACTION_SYMLINK;
    ewi_item item = {.type = link ? S_IFLNK : S_IFREG, .mode = DEFFILEMODE, .less_umask = true};
    ew_code code = require_vacant(t, node, change->path);
    if (!code && link)
        code = ewi_buffer_append_text(&item.data, change->to) ? EW_OK : ewi_fs_no_memory(t->op);
    else if (!code)
        code = ewi_content_store(t, node, change, &item);
    if (code)
        ewi_buffer_free(&item.data);
    return code || ewi_node_fill(t, node, item) ? EW_IO : count_bytes(t, node, 0);
}

static ew_code copy(ewi_tree *t, ewi_node *from, const ew_file_change *change, ewi_node **out)
{
    ewi_node *to = ewi_change_find(t, change, change->to, false);
    if (!to || (from->now.type != S_IFLNK && require_file(t, from, change->path)))
        return EW_IO;
    *out = NULL;
    bool replaces = change->overwrite && ewi_is_leaf(to->now.type);
    if (to->now.type && (replaces ? to == from : change->optional))
        return EW_OK;
    if (!replaces && require_vacant(t, to, change->to))
        return EW_IO;
    const ewi_buffer *content = ewi_node_content(from);
    ewi_item item = {
        .type = from->now.type, .mode = from->now.mode & ACCESSPERMS, .less_umask = true};
    if (!ewi_buffer_append(&item.data, content->data, content->length))
        return ewi_fs_no_memory(t->op);
    *out = to;
    return ewi_node_fill(t, to, item) ? EW_IO : count_bytes(t, to, 0);
}

static ew_code set_mode(const ewi_tree *t, ewi_node *node, const ew_file_change *change)
{
    ewi_item *item = &node->now;
    if (!change->mode && !change->executable && change->action != EW_ACTION_CHMOD)
        return EW_OK;
    if (!item->type)
        return ew_op_set_error(t->op, EW_NOT_FOUND, ENOENT, "%s", change->path);
    if (item->type != S_IFDIR && require_file(t, node, node->label))
        return EW_NOT_REGULAR;
    if (change->executable > 0)
        item->mode |= (item->mode & 0444) >> 2;
    else if (change->executable < 0)
        item->mode &= ~(mode_t)0111;
    else
        item->mode = change->mode;
    item->less_umask &= change->executable != 0;
    return EW_OK;
}

/* Leaves `*node` at what is to get the change's mode, or at NULL. */
static ew_code act(ewi_tree *t, ewi_node **node, const ew_file_change *change)
{
    bool exists = (*node)->now.type != 0;
    switch (change->action) {
    case EW_ACTION_CREATE:
        if (exists && change->optional)
            *node = NULL;
        return *node ? create(t, *node, change) : EW_OK;
    case EW_ACTION_SYMLINK:
        return create(t, *node, change);
    case EW_ACTION_WRITE:
        return (exists ? rewrite : create)(t, *node, change);
    case EW_ACTION_EDIT:
    case EW_ACTION_REPLACE:
        return rewrite(t, *node, change);
    case EW_ACTION_REMOVE:
        return ewi_change_remove(t, *node, change);
    case EW_ACTION_RENAME:
        return ewi_change_rename(t, *node, change, node);
    case EW_ACTION_COPY:
        return copy(t, *node, change, node);
    case EW_ACTION_MKDIR:
        return ewi_node_make_directory(t, *node);
    default:
        return EW_OK;
    }
}

/* Even a link that leads nowhere is something that is there. */
static bool follows_links(const ew_file_change *change)
{
    if (change->if_version && strcmp(change->if_version, EW_VERSION_ABSENT) == 0)
        return false;
    return change->action != EW_ACTION_CREATE && change->action != EW_ACTION_SYMLINK &&
           change->action != EW_ACTION_REMOVE && change->action != EW_ACTION_RENAME &&
           change->action != EW_ACTION_COPY;
}

ew_code ewi_change_make(ewi_tree *t, const ew_file_change *change)
{
    ewi_node *node = ewi_change_find(t, change, change->path, follows_links(change));
    if (!node || ew_op_check_stop(t->op))
        return EW_BUSY;
    bool reads = change->action == EW_ACTION_EDIT || change->action == EW_ACTION_COPY ||
                 ewi_list_length(change->hunks);
    if ((reads && !node->now.data.data && node->now.origin &&
         ewi_node_load(t, node->now.origin, true)) ||
        (change->if_version && check_version(t, node, change->if_version)) || act(t, &node, change))
        return EW_IO;
    return node ? set_mode(t, node, change) : EW_OK;
}
