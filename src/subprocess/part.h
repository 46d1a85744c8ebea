/* Opening and closing the process half of a local world. */
#ifndef EWI_SUBPROCESS_PART_H
#define EWI_SUBPROCESS_PART_H

#include "machine/state.h"

/* Sets info.dropped_env. */
ew_code ewi_subprocess_open(ewi_local *local, ew_op *op);

/* Once the world is sure to be shut down. If it has a private temp directory already, this starts
 * the keeper that would remove it for a killed host. */
void ewi_subprocess_start(ewi_local *local);

/* Records in `op` whether every range was seen to be empty, and then passes it and `local` to
 * `next`. */
void ewi_subprocess_shutdown(ewi_local *local, ew_op *op, ew_callback next);
void ewi_subprocess_close(ewi_local *local);
extern const ew_subprocess_vtable ewi_subprocess_vtable;

#endif
