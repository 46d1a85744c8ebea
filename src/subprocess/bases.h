/* The environments that a world's children start from. They live in the op that opened it. */
#ifndef EWI_SUBPROCESS_BASES_H
#define EWI_SUBPROCESS_BASES_H

#include "machine/state.h"

#include <execworld/local.h>
#include <execworld/process.h>

typedef struct ewi_bases {
    const char *const *whole;
    const char *const *scrubbed;
    const char *const *proxy;       /* set over either; NULL without one */
    const char *const *shell_level; /* NULL, or what keeps bash from reading ~/.bashrc */
} ewi_bases;

/* Also sets info.dropped_env. A failure is recorded and returned. */
ew_code ewi_bases_open(ewi_bases *bases, ewi_local *local, ew_op *op);

/* "NAME=value" in the op's memory, or NULL. */
const char *ewi_env_entry(ew_op *op, const char *name, const char *value);

#endif
