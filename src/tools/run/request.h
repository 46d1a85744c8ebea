/* From ew_run_args to the spawn that carries them out. */
#ifndef EWI_TOOLS_RUN_REQUEST_H
#define EWI_TOOLS_RUN_REQUEST_H

#include <execworld/provider.h>
#include <execworld/run.h>

/* The result borrows from the caller's `spawn`, so it is good only inside the call to ew_run. NULL
 * with a failure recorded in `op`. */
const ew_spawn_args *ewi_run_request(ew_op *op);

#endif
