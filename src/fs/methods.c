/* The local provider's table of file methods. */
#include "fs/search/methods.h"
#include "fs/part.h"
#include "fs/state.h"
#include "machine/system.h"

#include <stdlib.h>
#include <unistd.h>

ew_code ewi_fs_open(ewi_local *local, ew_op *op)
{
    ewi_fs *fs = calloc(1, sizeof *fs);
    if (!fs)
        return ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
    fs->has_proc = ewi_can_link_descriptors();
    pthread_mutex_init(&fs->mutex, NULL);
    local->fs = fs;
    ewi_local_can(local, "watch");
    if (ewi_fs_can_search)
        ewi_local_can(local, "search");
    return EW_OK;
}

void ewi_fs_close(ewi_local *local)
{
    ewi_fs *fs = local->fs;
    if (!fs)
        return;
    for (size_t i = 0; i < EWI_FS_SNAPSHOTS; i++)
        ewi_snapshot_free(fs->snapshots[i]);
    pthread_mutex_destroy(&fs->mutex);
    free(fs);
    local->fs = NULL;
}

static void start_resolve(void *local, ew_op *op)
{
    ew_op_work(op, ewi_fs_resolve_work, NULL, local);
}

static void start_stat(void *local, ew_op *op)
{
    ew_op_work(op, ewi_fs_stat_work, NULL, local);
}

static void start_read(void *local, ew_op *op)
{
    ew_op_work(op, ewi_fs_read_work, NULL, local);
}

static void start_lines(void *local, ew_op *op)
{
    ew_op_work(op, ewi_fs_lines_work, NULL, local);
}

static void start_list(void *local, ew_op *op)
{
    ew_op_work(op, ewi_fs_list_work, NULL, local);
}

const ew_fs_vtable ewi_fs_vtable = {
    .size = sizeof(ew_fs_vtable),
    .resolve = start_resolve,
    .stat = start_stat,
    .read = start_read,
    .open_read = ewi_fs_open_read,
    .read_lines = start_lines,
    .list = start_list,
    .watch = ewi_fs_watch,
    .write = ewi_fs_write,
    .open_write = ewi_fs_open_write,
    .edit = ewi_fs_edit,
    .mkdir = ewi_fs_mkdir,
    .remove = ewi_fs_remove,
    .rename = ewi_fs_rename,
    .copy = ewi_fs_copy,
    .copy_tree = ewi_fs_copy_tree,
    .chmod = ewi_fs_chmod,
    .symlink = ewi_fs_symlink,
    .apply = ewi_fs_apply,
    .find = ewi_fs_find,
    .search = ewi_fs_search,
};
