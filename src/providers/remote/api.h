/* What carries out remote.open: the client, or in a build without one, a refusal. */
#ifndef EWI_PROVIDERS_REMOTE_API_H
#define EWI_PROVIDERS_REMOTE_API_H

#include <execworld/provider.h>

/* `dialler` is NULL but in tests. */
void ewi_remote_open(void *dialler, ew_op *op);

#endif
