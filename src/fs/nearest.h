/* Finding the place in a file that is most like a text. */
#ifndef EWI_FS_NEAREST_H
#define EWI_FS_NEAREST_H

#include "fs/hint.h"

/* Sets `*start` to where `miss->wanted` would begin. False if nothing is much like it. */
bool ewi_nearest(const ewi_miss *miss, size_t *start);

size_t ewi_line_start(const char *text, size_t at, char newline);

#endif
