/* What the files of this folder share. */
#ifndef EWI_SANDBOX_INTERNAL_H
#define EWI_SANDBOX_INTERNAL_H

#include "sandbox/sandbox.h"

/* What the running kernel offers. */
typedef struct ewi_kernel {
    int landlock_abi;   /* 0 without Landlock */
    int landlock_errno; /* why there is none */
    int seccomp_errno;  /* 0 if filters work */
} ewi_kernel;

/* It lives in the memory of the op that opened the world. */
typedef struct ewi_sandbox {
    ew_policy ceiling;
    ewi_kernel kernel;
    const char *read_only_roots[2];
    const char *const *workspace_roots; /* all that workspace-write allows by default */
} ewi_sandbox;

/* EW_OK if `ok`; else the failure that a helper has recorded, since the first one stands. */
static inline ew_code ewi_recorded(ew_op *op, bool ok)
{
    return ok ? EW_OK : ew_op_set_error(op, EW_IO, 0, "policy");
}

void ewi_kernel_probe(ewi_kernel *kernel);

/* Adds the capabilities that follow from `kernel`. */
void ewi_kernel_announce(const ewi_kernel *kernel, ewi_local *local);

/* The canonical path, in the op's memory, of a directory that a policy names; or NULL, recorded. */
const char *ewi_root_resolve(const ewi_local *local, const char *path, ew_op *op);

/* The same for a list, which may be NULL. */
const char *const *ewi_roots_resolve(const ewi_local *local, const char *const *paths, ew_op *op);

/* All that workspace-write allows, given its canonical directories; or NULL, recorded. */
const char *const *ewi_roots_writable(const ewi_local *local, const char *workspace,
                                      const char *const *further, ew_op *op);

/* The outermost of `roots` that holds canonical `path`, or NULL. */
const char *ewi_roots_find(const char *const *roots, const char *path);

/* An O_PATH descriptor of one of the rules' roots, or -1 with errno. */
int ewi_root_open(const ewi_rules *rules, const char *root);

/* Records why ewi_root_open failed. */
ew_code ewi_root_failed(const char *root, int errnum, ew_op *op);

/* Chooses the private temp directory's path, without making it; or NULL, recorded. */
const char *ewi_temp_name(const char *parent, ew_op *op);

/* Makes it unless it is there. False with errno. */
bool ewi_temp_make(const char *path);

/* Makes it if need be, and opens it as ewi_root_open does. */
int ewi_temp_open(const char *path);

/* Removes it with all that is in it, if it was ever made. False if it is still there. */
bool ewi_temp_remove(const char *path);

/* An O_PATH descriptor of a directory whose path holds no symlink, or -1 with errno. */
int ewi_open_canonical(const char *path);

#endif
