/* What the rest of the library may ask of a local world. */
#ifndef EWI_PROVIDERS_LOCAL_LOCAL_H
#define EWI_PROVIDERS_LOCAL_LOCAL_H

#include "machine/state.h"

#include <execworld/local.h>

/* The arguments that an open local world was opened with; NULL for any other world. On the loop. */
const ew_local_args *ewi_local_args(const ew_world *world);

/* Whether a list of allowed hosts allows nothing that `ceiling` does not. Both may be NULL. */
bool ewi_local_hosts_within(const char *const *hosts, const char *const *ceiling);

#endif
