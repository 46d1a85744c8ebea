/* What a replacement takes over from the file it replaces. */
#ifndef EWI_FS_METADATA_H
#define EWI_FS_METADATA_H

#include "fs/place.h"

/* Gives `fd` the owner, extended attributes and mode of the file at `place`. Call it after the last
 * write, which would clear some of them. */
ew_code ewi_metadata_inherit(ew_op *op, const ewi_place *place, int fd, bool *owner_lost);

/* Gives `to` the owner, where allowed, and the attributes, mode and times of `from`, whose status
 * is given. Attributes that its filesystem cannot hold are left out. Returns 0 or an errno. */
int ewi_metadata_copy(int from, const struct stat *status, int to);

/* Sees to it that `fd` is newer than `old`, even within one tick of the filesystem's clock, so that
 * a version from a stat cannot outlive a change. */
void ewi_metadata_advance(int fd, const struct stat *old);

#endif
