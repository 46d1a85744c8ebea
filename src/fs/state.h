/* What the file operations of one local world share.
 *
 * In this folder, a function that takes an op and fails has recorded the cause in it. The first
 * record stands, so what such a function returns matters only as EW_OK or not.
 */
#ifndef EWI_FS_STATE_H
#define EWI_FS_STATE_H

#include "machine/state.h"
#include "util/turns.h"

#include <execworld/fs.h>
#include <execworld/fs_change.h>

#include <pthread.h>

enum {
    /* Content moves in pieces that are still in the cache when they are checked and hashed. */
    EWI_FS_PIECE = 128 * 1024,
    EWI_FS_SNAPSHOTS = 8,
    EWI_FS_BOOKMARKS = 32
};

/* A place between two characters of a text file. */
typedef struct ewi_bookmark {
    uint64_t key;    /* of the file's version and encoding */
    uint64_t offset; /* in the stored bytes */
    uint64_t lines;  /* that end before it */
    char newline;
} ewi_bookmark;

typedef struct ewi_fs {
    bool has_proc; /* an open file can be named through /proc */

    /* Shared with the workers, under `mutex`. */
    pthread_mutex_t mutex;
    ewi_turns claims;                                 /* of jobs, on files */
    struct ewi_snapshot *snapshots[EWI_FS_SNAPSHOTS]; /* of listings under way, newest first */
    ewi_bookmark bookmarks[EWI_FS_BOOKMARKS];
    size_t bookmarks_kept;

    /* The loop's alone. */
    ewi_turns order; /* every job, in the order issued */
    struct ewi_notifier *notifier;
} ewi_fs;

/* Work functions: each runs on a worker, with the world's ewi_local. */
void ewi_fs_resolve_work(ew_op *op, void *local);
void ewi_fs_stat_work(ew_op *op, void *local);
void ewi_fs_read_work(ew_op *op, void *local);
void ewi_fs_lines_work(ew_op *op, void *local);
void ewi_fs_list_work(ew_op *op, void *local);

/* Methods. */
void ewi_fs_open_read(void *local, ew_op *op);
void ewi_fs_watch(void *local, ew_op *op);
void ewi_fs_write(void *local, ew_op *op);
void ewi_fs_open_write(void *local, ew_op *op);
void ewi_fs_edit(void *local, ew_op *op);
void ewi_fs_apply(void *local, ew_op *op);
void ewi_fs_mkdir(void *local, ew_op *op);
void ewi_fs_remove(void *local, ew_op *op);
void ewi_fs_rename(void *local, ew_op *op);
void ewi_fs_copy(void *local, ew_op *op);
void ewi_fs_copy_tree(void *local, ew_op *op);
void ewi_fs_chmod(void *local, ew_op *op);
void ewi_fs_symlink(void *local, ew_op *op);

void ewi_snapshot_free(struct ewi_snapshot *snapshot);

#endif
