/* The environment of a command that nobody attends. */
#ifndef EWI_TOOLS_UNATTENDED_H
#define EWI_TOOLS_UNATTENDED_H

#include <execworld/process.h>
#include <execworld/provider.h>

#include <stdbool.h>

/* Puts the settings that keep pagers, editors, colour and credential prompts away beneath the
 * spawn's own, in the op's memory. False with a failure recorded in `op`. */
bool ewi_make_unattended(ew_op *op, ew_spawn_args *spawn);

#endif
