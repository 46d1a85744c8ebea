/* Resource limits by name. */
#ifndef EWI_SUBPROCESS_RLIMITS_H
#define EWI_SUBPROCESS_RLIMITS_H

#include "keeper/protocol.h"

#include <execworld/process.h>
#include <execworld/provider.h>

/* Enters `rlimits`, which may be NULL, in a launch. A failure is recorded and returned. */
ew_code ewi_rlimits_encode(const ew_rlimit *const *rlimits, ewi_launch *launch, ew_op *op);

const char *ewi_rlimit_name(uint32_t resource);

#endif
