/* Puts one child's environment together. */
#ifndef EWI_SUBPROCESS_ENVIRONMENT_H
#define EWI_SUBPROCESS_ENVIRONMENT_H

#include "subprocess/bases.h"

/* In each list of changes, "NAME=value" sets and "NAME" unsets. Any list may be NULL. */
typedef struct ewi_env_layers {
    uint32_t base;               /* ew_env_base */
    const char *const *provided; /* the provider's changes */
    const char *const *unset;    /* then the call's */
    const char *const *set;
} ewi_env_layers;

/* A list without repeated names, which points into the layers and which the caller frees. NULL with
 * a failure recorded in `op`. Workers may call it. */
const char **ewi_environment_build(const ewi_bases *bases, const ewi_env_layers *layers, ew_op *op);

#endif
