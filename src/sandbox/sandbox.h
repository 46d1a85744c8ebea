/* From a call's ew_policy to what file operations and launches must obey.
 *
 * Nothing here changes once the world is open, so workers may call all of it. Roots are kept as
 * canonical paths and opened for each use without following any symlink: a root that was re-created
 * still works, and one that was swapped for a link leads nowhere.
 */
#ifndef EWI_SANDBOX_SANDBOX_H
#define EWI_SANDBOX_SANDBOX_H

#include "machine/state.h"

/* A call's policy within the ceiling. It points into the op and the world, and needs no release. */
typedef struct ewi_rules {
    bool confined; /* only what lies beneath `roots` may change */
    bool no_network;
    bool allow_ptys;
    const char *temp;         /* the world's private temp directory; NULL unless confined */
    const char *const *roots; /* canonical, `temp` among them; NULL unless confined */
} ewi_rules;

/* `policy` may be NULL. Records and returns EW_POLICY_DENIED if it asks for more than the ceiling.
 * It makes no system call unless `policy` names directories. */
ew_code ewi_sandbox_resolve(const ewi_local *local, const ew_policy *policy, ew_op *op,
                            ewi_rules *rules);

/* For a file operation under confined rules that is to change canonical `path`: an O_PATH
 * descriptor, which the caller closes, of the outermost root that holds it. `*rest` is the part of
 * `path` beneath that root, and "" for the root itself. The caller must get from one to the other
 * without following a symlink. Otherwise -1, with EW_POLICY_DENIED or the like recorded. */
int ewi_rules_enter(const ewi_rules *rules, const char *path, ew_op *op, const char **rest);

/* What a launch takes to its keeper, for ewi_confine. */
typedef struct ewi_confinement {
    uint32_t flags;
    int ruleset;        /* -1, or a descriptor for this one launch, which the caller closes */
    const char *tmpdir; /* NULL, or TMPDIR: over any base, and under the call's env and unset */
} ewi_confinement;

/* Resolves `policy` for a process or a terminal. Records and returns EW_POLICY_DENIED,
 * EW_SANDBOX_UNAVAILABLE and the like, and then there is no descriptor. An unconfined launch costs
 * no system call. */
ew_code ewi_sandbox_prepare(const ewi_local *local, const ew_policy *policy, ew_op *op,
                            ewi_confinement *confinement);

#endif
