/* What the files of this folder share. */
#ifndef EWI_SANDBOX_INTERNAL_H
#define EWI_SANDBOX_INTERNAL_H

#include "keeper/canonical.h"
#include "keeper/temp.h"
#include "sandbox/sandbox.h"

#include <stdatomic.h>

/* What the running kernel offers. */
typedef struct ewi_kernel {
    int landlock_abi;          /* 0 without Landlock */
    int landlock_errno;        /* why there is none */
    int seccomp_errno;         /* 0 if filters work */
    const char *no_namespaces; /* NULL, or why they are known not to work */
} ewi_kernel;

/* It lives in the memory of the op that opened the world. */
typedef struct ewi_sandbox {
    ew_policy ceiling_policy; /* as ew_info shows them */
    ew_policy default_policy;
    ewi_rules ceiling;
    ewi_rules by_default;
    ewi_kernel kernel;
    atomic_bool namespaces_refused; /* to a keeper, whatever `kernel` says */
    const char *read_only_roots[2];
    const char *const *workspace_roots; /* all that workspace-write allows by default */
    struct ewi_networks *networks;      /* on the loop only; NULL before the first */
} ewi_sandbox;

/* EW_OK if `ok`; else the failure that a helper has recorded, since the first one stands. */
static inline ew_code ewi_recorded(ew_op *op, bool ok)
{
    return ok ? EW_OK : ew_op_set_error(op, EW_IO, 0, "policy");
}

void ewi_kernel_probe(ewi_kernel *kernel);

/* Adds the capabilities that follow from `kernel`. */
void ewi_kernel_announce(const ewi_kernel *kernel, ewi_local *local);

/* A list of strings that grows in an op's memory. `items` is NULL or ends in NULL. */
typedef struct ewi_strings {
    ew_op *op;
    const char **items;
    size_t count;
    size_t capacity;
} ewi_strings;

/* Adds a copy, unless it has that string. False with the failure recorded. */
bool ewi_strings_add(ewi_strings *list, const char *text);

/* The same for a list, which may be NULL. */
bool ewi_strings_add_all(ewi_strings *list, const char *const *texts);

/* Adds what `policy` hides and protects to `rules`, whose workspace is set. Unless `shown` is NULL,
 * it gets the same as absolute paths, with the presets spelt out. */
ew_code ewi_guards_add(const ewi_local *local, const ew_policy *policy, ew_op *op, ewi_rules *rules,
                       ew_policy *shown);

/* Where the repository that holds a workspace is. Without one, where `git init` would put it. */
typedef struct ewi_git {
    const char *entry;     /* the ".git" in the work tree: a directory, or a file that names one */
    const char *directory; /* of this work tree */
    const char *common;    /* with the objects, hooks and config */
    bool found;
} ewi_git;

/* False with the failure recorded. */
bool ewi_git_find(const char *workspace, ew_op *op, ewi_git *git);

/* Refuses a private network, or one of `hosts`, that is malformed or beyond the ceiling. */
ew_code ewi_hosts_check(const ewi_rules *ceiling, const char *const *hosts, ew_op *op);

/* The devices that confined programs may write. It ends in NULL. */
extern const char *const ewi_harmless_devices[];

/* A Landlock ruleset for a launch whose flags are chosen; or a failure, recorded. */
ew_code ewi_ruleset_build(int abi, ew_op *op, ewi_confinement *confinement);

/* Whether an entry of `hide` or `protect` stands for anything that is in or above a root. */
bool ewi_roots_overlap(const char *const *roots, const char *entry);

/* Whether canonical `path` is protected. */
bool ewi_rules_protect(const ewi_rules *rules, const char *path);

/* Records EW_POLICY_DENIED for `path`. `why` ends the message. */
ew_code ewi_deny(ew_op *op, ewi_access access, const char *path, const char *why);

/* The canonical path, in the op's memory, of a directory that a policy names; or NULL, recorded. */
const char *ewi_root_resolve(const ewi_local *local, const char *path, ew_op *op);

/* The same for a list, which may be NULL and may name regular files. With `git_of`, the git
 * directory of that workspace is added. */
const char *const *ewi_roots_resolve(const ewi_local *local, const char *const *paths,
                                     const char *git_of, ew_op *op);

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

#endif
