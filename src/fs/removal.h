/* Removing an entry with all that it holds. A tree is emptied on the walker, which follows no link.
 */
#ifndef EWI_FS_REMOVAL_H
#define EWI_FS_REMOVAL_H

#include <execworld/provider.h>

#include <stdbool.h>

enum {
    EWI_CULPRIT_SIZE = 1024
};

typedef struct ewi_removal {
    const ew_op *op; /* it ends with ECANCELED when this should stop; may be NULL */
    bool recursive;
    bool unlock; /* it is a draft, whose directories are made writable first */

    /* What came of it. */
    bool removed_any;
    char culprit[EWI_CULPRIT_SIZE]; /* "" or "/...": the entry beneath the top that failed */
} ewi_removal;

/* Stops at the first failure, and at a mount point with EBUSY. Returns 0 or an errno. */
int ewi_remove(ewi_removal *removal, int dir, const char *name);

#endif
