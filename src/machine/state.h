/* What the parts of the local provider share. It is the `self` of every method of a local world.
 *
 * The parts (sandbox, fs, subprocess) open in that order. Each sets its own pointer
 * below and adds its capabilities, or records a failure in the op and returns it. Each
 * close takes a part that never opened. */
#ifndef EWI_MACHINE_STATE_H
#define EWI_MACHINE_STATE_H

#include <execworld/provider.h>

#include <stdbool.h>
#include <string.h>

enum {
    EWI_CAPABILITY_MAX = 32,
    EWI_LOCAL_SPILL_BYTES = 1 << 30 /* the default of ew_local_args.spill_bytes */
};

typedef struct ewi_local {
    ew_runtime *runtime;
    ew_world *world; /* once it is open */
    /* The op that opened the world. It is retained, so its arguments (ew_local_args) and memory
     * from ew_op_alloc last as long as the world. */
    ew_op *origin;
    const char *const *env; /* the world's whole environment */
    ew_info info;           /* constant once open, so workers may read it; `cwd` is canonical */
    const char *start;      /* where programs start by default: `info.cwd`, if that leads there */
    const char *host_cwd;   /* when the world was asked for; NULL if it has no name */
    struct {
        int error; /* why it does not, or 0 */
        int fd;
    } unreachable;
    const char *capabilities[EWI_CAPABILITY_MAX + 1];
    size_t capability_count;
    struct ewi_sandbox *sandbox;
    struct ewi_fs *fs;
    struct ewi_subprocess *subprocess;
} ewi_local;

static inline void ewi_local_can(ewi_local *local, const char *capability)
{
    if (local->capability_count < EWI_CAPABILITY_MAX)
        local->capabilities[local->capability_count++] = capability;
}

/* The value of a variable in the world's whole environment, or NULL. */
static inline const char *ewi_local_variable(const ewi_local *local, const char *name)
{
    size_t length = strlen(name);
    for (const char *const *entry = local->env; *entry; entry++) {
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    }
    return NULL;
}

#endif
