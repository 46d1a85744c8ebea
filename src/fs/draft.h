/* A file being written, which nobody sees until it is put in its place.
 *
 * Where the filesystem allows, it has no name until the last moment, so that even a killed writer
 * leaves nothing behind. These functions return 0 or an errno.
 */
#ifndef EWI_FS_DRAFT_H
#define EWI_FS_DRAFT_H

#include "fs/version.h"

#define EWI_DRAFT_PREFIX ".execworld-"
#define EWI_DRAFT_PRIVATE (S_IRUSR | S_IWUSR)

enum {
    EWI_DRAFT_NAME_SIZE = 32
};

typedef struct ewi_draft {
    bool open;
    int fd;
    int dir;                        /* where `name` is; its own descriptor */
    char name[EWI_DRAFT_NAME_SIZE]; /* "" while it has none */
    mode_t lent;                    /* permissions that it has only until it is flushed */
    uint64_t size;
    bool will_sync; /* then the disk may as well start early */
    ewi_hash hash;
} ewi_draft;

/* Makes up a name that is all but certain to be free. */
void ewi_draft_name(char *name);
bool ewi_is_draft_name(const char *name);

/* `nameless` says whether /proc is there to name it through later. */
int ewi_draft_open(ewi_draft *draft, int dir, mode_t mode, bool nameless);

int ewi_draft_append(ewi_draft *draft, const void *data, size_t length);

/* Call it after the last append. NFS, FUSE and quotas may report a full disk no sooner. */
int ewi_draft_flush(ewi_draft *draft);

/* Makes it `name` in `dir`, in one step. With `exclusive` an existing file is EEXIST. */
int ewi_draft_install(ewi_draft *draft, int dir, const char *name, bool exclusive);

/* Removes it unless it was installed. Takes a zeroed draft. */
void ewi_draft_close(ewi_draft *draft);

#endif
