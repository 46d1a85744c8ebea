/* The names in a directory, read in one go. */
#ifndef EWI_MACHINE_WALK_NAMES_H
#define EWI_MACHINE_WALK_NAMES_H

#include "util/buffer.h"

#include <execworld/fs.h>
#include <execworld/provider.h>

#include <sys/types.h>

/* Appends each name but "." and "..": a byte with its ew_file_type, which some file systems leave
 * unknown, then the name and its NUL. Adds to `count`. `scratch` is for the caller to free, or to
 * bring to the next call. Returns 0 or an errno: ECANCELED if `op`, which may be NULL, should stop.
 */
int ewi_directory_names(const ew_op *op, int dir, ewi_buffer *scratch, ewi_buffer *names,
                        size_t *count);

ew_file_type ewi_type_of_mode(mode_t mode);

#endif
