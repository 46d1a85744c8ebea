/* The directory that a local world starts in. */
#ifndef EWI_PROVIDERS_LOCAL_CWD_H
#define EWI_PROVIDERS_LOCAL_CWD_H

#include "machine/state.h"

/* The canonical path of a directory, to be freed; else NULL, with errno set. */
char *ewi_canonical_directory(const char *path);

/* Sets `info.cwd` and `start` from the op's ew_local_args. False with the failure in `op`. */
bool ewi_cwd_open(ewi_local *local, ew_op *op);
void ewi_cwd_close(const ewi_local *local);

#endif
