#ifndef EWI_TOOLS_SPAWN_ARGS_H
#define EWI_TOOLS_SPAWN_ARGS_H

#include <execworld/process.h>
#include <execworld/provider.h>

/* The `spawn` of an op's arguments, or NULL for the defaults, as a struct in the op's memory that
 * may be changed. NULL with a failure recorded in `op`. */
ew_spawn_args *ewi_spawn_args_copy(ew_op *op, const ew_spawn_args *given);

#endif
