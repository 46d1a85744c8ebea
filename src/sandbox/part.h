/* Opening and closing the sandbox of a local world. */
#ifndef EWI_SANDBOX_PART_H
#define EWI_SANDBOX_PART_H

#include "machine/state.h"

/* Sets info.policy and info.sandbox_temp, and under a confined ceiling info.temp. */
ew_code ewi_sandbox_open(ewi_local *local, ew_op *op);

/* For a worker: removes the private temp directory ahead of the close. */
void ewi_sandbox_remove_temp(const ewi_local *local);
void ewi_sandbox_close(ewi_local *local);

#endif
