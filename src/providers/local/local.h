/* What the rest of the library may ask of a local world. */
#ifndef EWI_LOCAL_LOCAL_H
#define EWI_LOCAL_LOCAL_H

#include <execworld/local.h>

enum {
    EWI_LOCAL_SPILL_BYTES = 1 << 30 /* the default of ew_local_args.spill_bytes */
};

/* The arguments that an open local world was opened with; NULL for any other world. On the loop. */
const ew_local_args *ewi_local_args(const ew_world *world);

#endif
