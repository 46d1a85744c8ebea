#ifndef EWI_TOOLS_SPAWN_ARGS_H
#define EWI_TOOLS_SPAWN_ARGS_H

#include <execworld/process.h>
#include <execworld/provider.h>

/* A caller's struct, or NULL for the defaults, as one in the op's memory that may be changed. A
 * longer struct keeps its tail, so that the spawn can refuse what it does not know. NULL with a
 * failure recorded in `op`. */
ew_spawn_args *ewi_spawn_args_copy(ew_op *op, const ew_spawn_args *given);

#endif
