/* Copying one entry of a tree to a name that is free. These return 0 or an errno. */
#ifndef EWI_FS_COPY_ENTRY_H
#define EWI_FS_COPY_ENTRY_H

#include <execworld/provider.h>

#include <stdbool.h>
#include <sys/stat.h>

/* An open directory, and a name in it. */
typedef struct ewi_name_at {
    int dir;
    const char *name;
} ewi_name_at;

/* Anything but a directory, with its owner where allowed, its mode, attributes and times. ECANCELED
 * if `op` should stop, and ESTALE if the source is no longer what `status` says. A failure may
 * leave a part of the copy. */
int ewi_copy_entry(const ew_op *op, ewi_name_at from, const struct stat *status, ewi_name_at to,
                   bool sync);

/* Gives the open directory `to` the same of the directory `from`. Call it once it is filled. */
int ewi_copy_directory_metadata(ewi_name_at from, int to);

/* ---- content_linux.c ---- */

/* Fills the empty file `to`: by sharing the blocks where the filesystem can, and keeping holes. */
int ewi_copy_content(const ew_op *op, int from, const struct stat *status, int to);

/* Waits until all that was written to the filesystem of `fd` is on its disk. */
int ewi_sync_filesystem(int fd);

#endif
