/* The directory that a local world starts in. */
#ifndef EWI_PROVIDERS_LOCAL_CWD_H
#define EWI_PROVIDERS_LOCAL_CWD_H

#include "machine/state.h"

/* The canonical path of a directory, to be freed; else NULL, with errno set. */
char *ewi_canonical_directory(const char *path);

/* Notes the host's directory, which the host may leave as soon as its call returns. Like the next,
 * it is false with the failure in `op`. */
bool ewi_cwd_note(ewi_local *local, ew_op *op);

/* For a worker: sets `info.cwd` and `start` from the op's ew_local_args. */
bool ewi_cwd_open(ewi_local *local, ew_op *op);
void ewi_cwd_close(const ewi_local *local);

#endif
