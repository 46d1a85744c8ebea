/* What the parts of the local provider share. It is the `self` of every method of a local world. */
#ifndef EWI_LOCAL_STATE_H
#define EWI_LOCAL_STATE_H

#include <execworld/provider.h>

#include <stdbool.h>

enum {
    EWI_CAPABILITY_MAX = 16
};

typedef struct ewi_local {
    ew_runtime *runtime;
    /* The op that opened the world. It is retained, so its arguments (ew_local_args) and memory
     * from ew_op_alloc last as long as the world. */
    ew_op *origin;
    const char *const *env; /* the world's whole environment */
    ew_info info;           /* constant once open, so workers may read it; `cwd` is canonical */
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

/* The parts open in this order, on the loop. Each sets its own pointer above and adds its
 * capabilities, or records a failure in `op` and returns it. Each close takes a part that never
 * opened, and they close in reverse. */

/* Sets info.policy and info.sandbox_temp, and under a confined ceiling info.temp. */
ew_code ewi_sandbox_open(ewi_local *local, ew_op *op);
void ewi_sandbox_close(ewi_local *local);

ew_code ewi_fs_open(ewi_local *local, ew_op *op);
void ewi_fs_close(ewi_local *local);
extern const ew_fs_vtable ewi_fs_vtable;

/* Sets info.dropped_env. Shutdown settles `op` once every range is seen to be empty. */
ew_code ewi_subprocess_open(ewi_local *local, ew_op *op);
void ewi_subprocess_shutdown(ewi_local *local, ew_op *op);
void ewi_subprocess_close(ewi_local *local);
extern const ew_subprocess_vtable ewi_subprocess_vtable;

#endif
