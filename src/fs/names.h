/* The names in a directory, read in one go. */
#ifndef EWI_FS_NAMES_H
#define EWI_FS_NAMES_H

#include "util/buffer.h"

#include <execworld/provider.h>

/* Appends each name but "." and "..", with its NUL, and adds to `count`. Returns 0 or an errno:
 * ECANCELED, with the failure recorded, if `op` should stop. */
int ewi_names_read(ew_op *op, int dir, ewi_buffer *names, size_t *count);

#endif
