/* From a call's ew_policy to what file operations and launches must obey.
 *
 * Rules do not change once the world is open, so workers may call any of this.
 * Roots are kept as canonical paths and opened for each use without following any symlink: a root
 * that was re-created still works, and one that was swapped for a link leads nowhere.
 */
#ifndef EWI_SANDBOX_SANDBOX_H
#define EWI_SANDBOX_SANDBOX_H

#include "machine/state.h"

#define EWI_NAMESPACES_REMEDY                                                                      \
    "Linux 5.12, with user namespaces allowed by the sysctls, AppArmor and the container"

/* A call's policy within the ceiling. It points into the op and the world, and needs no release. */
typedef struct ewi_rules {
    uint32_t mode;
    bool confined; /* only what lies beneath `roots` may change */
    bool guarded;  /* that, or some path is hidden or protected: every path must be checked */
    bool no_network;
    bool loopback;
    bool allow_ptys;
    bool temp_in_root; /* here or in wider rules, so a program can put another directory in its
                          place */
    uint32_t protect_git;
    const char *workspace;
    const char *temp;           /* the world's private temp directory; NULL unless confined */
    const char *const *roots;   /* canonical, `temp` among them; NULL unless confined */
    const char *const *further; /* the roots that were asked for by name */
    const char *const *hide;    /* canonical paths, and patterns as in keeper/names.h; or NULL */
    const char *const
        *protect;             /* canonical, and the symlinks on the way to all of these; or NULL */
    const char *const *hosts; /* with `loopback`; or NULL */
    uint64_t max_processes;   /* or 0 */
    uint64_t max_memory_bytes;
} ewi_rules;

/* The rules of a call that has no policy, which every read is. */
const ewi_rules *ewi_sandbox_rules(const ewi_local *local);

/* `policy` may be NULL. Records and returns EW_POLICY_DENIED if it asks for more than the ceiling.
 * It makes no system call unless `policy` names paths. */
ew_code ewi_sandbox_resolve(const ewi_local *local, const ew_policy *policy, ew_op *op,
                            ewi_rules *rules);

/* ---- For file operations ---- */

/* Whether canonical `path` is hidden. It makes no system call. A walk asks this of each entry, if
 * the rules are `guarded`, and leaves out those that are. */
bool ewi_rules_hide(const ewi_rules *rules, const char *path);

/* The same for a relative `name` in a canonical directory. */
bool ewi_rules_hide_in(const ewi_rules *rules, const char *directory, const char *name);

/* The same as a walk's filter. With `through_link`, the path need not be canonical. */
bool ewi_rules_conceal(const void *rules, const char *path, bool through_link);

typedef enum ewi_access {
    EWI_ACCESS_READ,
    EWI_ACCESS_CHANGE, /* its content or mode, or making it as a file or a directory */
    EWI_ACCESS_TAKE,   /* removing it or moving it away, with all that it holds */
    EWI_ACCESS_PUT     /* moving something there, or making it as a symlink */
} ewi_access;

/* Records and returns EW_POLICY_DENIED if something hidden or protected is in the way of that
 * access to canonical `path`. Whether a root holds it is for ewi_rules_enter to say. */
ew_code ewi_rules_check(const ewi_rules *rules, const char *path, ewi_access access, ew_op *op);

/* The same for putting a symlink, or any file that is not a regular one, at `path`. */
ew_code ewi_rules_check_link(const ewi_rules *rules, const char *path, ew_op *op);

/* As ewi_path_canonical, but a path that passes through a hidden one stays hidden. */
int ewi_rules_canonical(const ewi_rules *rules, char *path, bool follow);

/* ewi_path_join, ewi_rules_canonical, and then the check for reading. */
ew_code ewi_rules_resolve(const ewi_rules *rules, ew_op *op, const ewi_local *local,
                          const char *cwd, const char *path, bool follow, char *out);

/* As open(2), for a path that passed the check. A symlink that has been put on its way since then
 * gives ELOOP. */
int ewi_rules_open(const ewi_rules *rules, const char *path, int flags);

/* Whether canonical `path` is a writable root that no other root holds. */
bool ewi_rules_is_root(const ewi_rules *rules, const char *path);

/* Whether a rename would bring something into reach of a private loopback, as it would a socket of
 * the machine's. Landlock answers a program with EXDEV for that. */
bool ewi_sandbox_bars_rename(const ewi_local *local, const char *from, const char *to);

/* For a file operation under confined rules that is to change canonical `path`: an O_PATH
 * descriptor, which the caller closes, of the outermost root that holds it. `*rest` is the part of
 * `path` beneath that root, and "" for the root itself; a root that is a file is entered from its
 * directory. The caller must get from one to the other
 * without following a symlink. Otherwise -1, with EW_POLICY_DENIED or the like recorded. */
int ewi_rules_enter(const ewi_rules *rules, const char *path, ew_op *op, const char **rest);

/* ---- For connections: each records and returns what would stop a program under `rules` ---- */

ew_code ewi_sandbox_check_network(const ewi_local *local, const ewi_rules *rules, ew_op *op);

/* For the Unix socket at canonical `path`, once that and the check for reading have passed. */
ew_code ewi_sandbox_check_socket(const ewi_local *local, const ewi_rules *rules, const char *path,
                                 ew_op *op);

/* ---- For launches ---- */

/* What a launch takes to its keeper. */
typedef struct ewi_confinement {
    ewi_rules rules;
    uint32_t flags; /* EWI_CONFINE_ */
    int ruleset;    /* -1, or a descriptor for this one launch, which the caller closes */
    const char *const *writable; /* with EWI_CONFINE_READ_ONLY: the mounts to leave as they are */
    bool unix_sockets;           /* on a private loopback, the ruleset holds them in */
} ewi_confinement;

/* Resolves `policy` for a process or a terminal. Records and returns EW_POLICY_DENIED,
 * EW_SANDBOX_UNAVAILABLE and the like, and then there is no descriptor. An unconfined launch costs
 * no system call. */
ew_code ewi_sandbox_prepare(const ewi_local *local, const ew_policy *policy, ew_op *op,
                            ewi_confinement *confinement);

/* For when a keeper could not make them after all: later launches do what they can without. */
void ewi_sandbox_forgo_namespaces(const ewi_local *local);

#endif
