/* What the parts of the local provider share. It is the `self` of every method of a local world. */
#ifndef EWI_LOCAL_STATE_H
#define EWI_LOCAL_STATE_H

#include <execworld/provider.h>

#include <stdbool.h>
#include <string.h>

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

/* The parts open in this order, on the loop. Each sets its own pointer above and adds its
 * capabilities, or records a failure in `op` and returns it. Each close takes a part that never
 * opened, and they close in reverse. */

/* Sets info.policy and info.sandbox_temp, and under a confined ceiling info.temp. The sweep, for a
 * worker, removes the private temp directory ahead of the close. */
ew_code ewi_sandbox_open(ewi_local *local, ew_op *op);
void ewi_sandbox_sweep(const ewi_local *local);
void ewi_sandbox_close(ewi_local *local);

ew_code ewi_fs_open(ewi_local *local, ew_op *op);
void ewi_fs_close(ewi_local *local);
extern const ew_fs_vtable ewi_fs_vtable;

/* Sets info.dropped_env. Shutdown records in `op` whether every range was seen to be empty, and
 * then passes it and `local` to `next`. */
ew_code ewi_subprocess_open(ewi_local *local, ew_op *op);
void ewi_subprocess_shutdown(ewi_local *local, ew_op *op, ew_callback next);
void ewi_subprocess_close(ewi_local *local);
extern const ew_subprocess_vtable ewi_subprocess_vtable;

#endif
