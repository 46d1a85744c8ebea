/* Telling which lines of two texts differ. */
#ifndef EWI_FS_CHANGE_COMPARE_H
#define EWI_FS_CHANGE_COMPARE_H

#include "fs/change/split.h"

#include <execworld/provider.h>

/* Sets a flag for each line of either text that is not common to both. `changed` holds two zeroed
 * arrays. The answer is always right, and is the shortest unless the texts differ widely. */
ew_code ewi_compare_lines(ew_op *op, const ewi_split texts[2], bool *const changed[2]);

#endif
