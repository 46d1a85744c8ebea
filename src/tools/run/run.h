/* One-shot commands, built on the public calls alone. */
#ifndef EWI_TOOLS_RUN_RUN_H
#define EWI_TOOLS_RUN_RUN_H

#include <execworld/provider.h>

/* The method of ew_run. */
void ewi_run_start(void *world, ew_op *op);

#endif
