/* What commands have done to a shell's exported variables, from two listings by `declare -px`. */
#ifndef EWI_TOOLS_SHELL_VARIABLES_H
#define EWI_TOOLS_SHELL_VARIABLES_H

#include "util/buffer.h"

/* Appends "NAME=value" for each variable that is new or different in `after`, and "NAME" for each
 * that has gone, each with a NUL. False when out of memory. */
bool ewi_variables_compare(const char *before, const char *after, ewi_buffer *changes);

#endif
