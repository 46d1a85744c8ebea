/* Reading what a node holds on disk. */
#include "fs/change/tree.h"
#include "fs/file.h"
#include "fs/names.h"
#include "fs/store.h"
#include "machine/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static size_t slot_of(const ewi_tree *t, const ewi_node *node)
{
    size_t slot = 0;
    while (slot < EWI_TREE_OPEN_MAX && t->open[slot].node != node)
        slot++;
    return slot;
}

static void close_slot(ewi_tree *t, size_t slot)
{
    if (t->open[slot].node)
        close(t->open[slot].fd);
    t->open[slot].node = NULL;
}

void ewi_tree_forget(ewi_tree *t, const ewi_node *node)
{
    for (size_t slot = 0; slot < EWI_TREE_OPEN_MAX; slot++) {
        if (!node || t->open[slot].node == node)
            close_slot(t, slot);
    }
}

static int open_directory(const ewi_tree *t, const ewi_node *node)
{
    const int flags = O_DIRECTORY | O_NOFOLLOW;
    if (node == t->root)
        return ewi_open_reference(AT_FDCWD, "/", flags);
    size_t slot = slot_of(t, node->parent);
    if (slot < EWI_TREE_OPEN_MAX)
        return ewi_open_reference(t->open[slot].fd, node->name, flags);
    int parent = open_directory(t, node->parent);
    if (parent < 0)
        return -1;
    int fd = ewi_open_reference(parent, node->name, flags);
    int error = errno;
    close(parent);
    errno = error;
    return fd;
}

int ewi_tree_directory(ewi_tree *t, const ewi_node *node)
{
    size_t slot = slot_of(t, node);
    int fd = slot < EWI_TREE_OPEN_MAX ? t->open[slot].fd : open_directory(t, node);
    /* A commit and its rollback must get by on the descriptors that planning had. */
    if (fd < 0 && errno == EMFILE) {
        for (size_t i = 1; i < EWI_TREE_OPEN_MAX; i++)
            close_slot(t, i);
        fd = open_directory(t, node);
    }
    if (fd < 0)
        return -1;
    if (slot == EWI_TREE_OPEN_MAX)
        close_slot(t, --slot);
    memmove(t->open + 1, t->open, slot * sizeof *t->open);
    t->open[0].node = node;
    t->open[0].fd = fd;
    return fd;
}

static int read_link(ewi_node *node, int dir)
{
    char target[PATH_MAX];
    ssize_t length = readlinkat(dir, node->name, target, sizeof target);
    if (length < 0)
        return errno;
    return ewi_buffer_append(&node->old, target, (size_t)length) ? 0 : ENOMEM;
}

int ewi_node_look(ewi_tree *t, ewi_node *node)
{
    if (!S_ISDIR(node->parent->status.st_mode))
        return 0;
    int dir = ewi_tree_directory(t, node->parent);
    if (dir < 0)
        return errno;
    if (fstatat(dir, node->name, &node->status, AT_SYMLINK_NOFOLLOW) != 0) {
        if (errno != ENOENT)
            return errno;
        node->status = (struct stat){0};
    }
    mode_t mode = node->status.st_mode;
    ewi_buffer_free(&node->old);
    int error = S_ISLNK(mode) ? read_link(node, dir) : 0;
    node->now =
        (ewi_item){.type = mode & S_IFMT, .mode = mode & ALLPERMS, .origin = mode ? node : NULL};
    return error;
}

ew_code ewi_node_place(ewi_tree *t, const ewi_node *node, ewi_place *place)
{
    *place = (ewi_place){.label = node->label,
                         .name = node->name,
                         .dir = ewi_tree_directory(t, node->parent),
                         .confined = t->rules.guarded,
                         .exists = node->status.st_mode != 0,
                         .status = node->status};
    return place->dir < 0 ? ew_op_set_error(t->op, EW_OK, errno, "%s", node->label) : EW_OK;
}

ew_code ewi_node_load(ewi_tree *t, ewi_node *node, bool required)
{
    uint64_t size = (uint64_t)node->status.st_size;
    if (node->old.data || !S_ISREG(node->status.st_mode))
        return EW_OK;
    if (size > t->max_bytes - t->old_bytes)
        return !required ? EW_OK
                         : ew_op_set_error(t->op, EW_TOO_LARGE, 0,
                                           "with %s, the files to read are larger than %" PRIu64
                                           " bytes; raise max_bytes",
                                           node->label, t->max_bytes);
    ewi_place place;
    if (ew_op_check_stop(t->op) || ewi_node_place(t, node, &place))
        return EW_IO;
    int error = ewi_place_read(&place, &node->old);
    t->old_bytes += error ? 0 : size;
    return !error || (error == EACCES && !required) ? EW_OK
                                                    : ewi_place_unreadable(&place, t->op, error);
}

const ewi_buffer *ewi_node_content(const ewi_node *node)
{
    return node->now.data.data || !node->now.origin ? &node->now.data : &node->now.origin->old;
}

static int read_entries(ewi_tree *t, ewi_node *node, bool children)
{
    int dir = ewi_tree_directory(t, node);
    int fd = dir < 0 ? -1 : ewi_directory_open(dir);
    if (fd < 0)
        return errno;
    ewi_buffer names = {0};
    size_t count = 0;
    int error = ewi_names_read(t->op, fd, &names, &count);
    close(fd);
    if (!error && !node->counted) {
        node->entries += (int64_t)count;
        node->counted = true;
    }
    for (size_t at = 0; children && !error && at < names.length; at++) {
        ewi_node *child;
        size_t length = strlen(names.data + at);
        error = ewi_tree_child(t, node, names.data + at, length, &child);
        at += length;
    }
    ewi_buffer_free(&names);
    return error;
}

int ewi_node_list(ewi_tree *t, ewi_node *node, bool children, bool *empty)
{
    bool reads = S_ISDIR(node->status.st_mode) && (children || !node->counted);
    int error = reads ? read_entries(t, node, children) : 0;
    *empty = !error && node->entries <= 0;
    return error;
}

ewi_node *ewi_node_shelter(const ewi_node *node)
{
    ewi_node *above = node->parent;
    while (!S_ISDIR(above->status.st_mode) || above->now.type != S_IFDIR)
        above = above->parent;
    return above;
}
