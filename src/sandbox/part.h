/* Opening and closing the sandbox of a local world. */
#ifndef EWI_SANDBOX_PART_H
#define EWI_SANDBOX_PART_H

#include "machine/state.h"

/* For a worker: sets the policies and sandbox_temp of `info`, and if its calls are confined by
 * default, temp. */
ew_code ewi_sandbox_open(ewi_local *local, ew_op *op);

/* Then, on the loop: finds what the kernel offers, and adds the capabilities. */
void ewi_sandbox_probe(ewi_local *local);

/* For a worker: removes the private temp directory, and says whether it is gone. */
bool ewi_sandbox_remove_temp(const ewi_local *local);
void ewi_sandbox_close(ewi_local *local);

/* The methods. `local` is the ewi_local. */
void ewi_sandbox_denied_hosts(void *local, ew_op *op);
void ewi_sandbox_allow_host(void *local, ew_op *op);
void ewi_sandbox_infer_denials(void *local, ew_op *op);

#endif
