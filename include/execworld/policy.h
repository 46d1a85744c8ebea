/* What a file operation, a process or a terminal may read, change and reach.
 *
 * A world opens with a policy, its ceiling, and perhaps with a default policy below that. A call
 * may carry another. Asking for more than the ceiling is EW_POLICY_DENIED. What cannot be enforced
 * is EW_SANDBOX_UNAVAILABLE.
 */
#ifndef EXECWORLD_POLICY_H
#define EXECWORLD_POLICY_H

#include <execworld/base.h>

typedef enum ew_sandbox_mode {
    EW_SANDBOX_DEFAULT = 0, /* for a world, full; for a call, the world's mode */
    EW_SANDBOX_FULL = 1,
    EW_SANDBOX_WORKSPACE_WRITE = 2, /* the workspace, `roots`, /dev/shm and the private temp */
    EW_SANDBOX_READ_ONLY = 3        /* only the world's private temp directory */
} ew_sandbox_mode;

typedef enum ew_protect_git {
    EW_PROTECT_GIT_NONE = 0,
    EW_PROTECT_GIT_HOOKS = 1, /* hooks and config: git commit works, and accidents are stopped */
    EW_PROTECT_GIT_ALL = 2    /* the whole git directory: the one that stops a hostile program */
} ew_protect_git;

/* A call that names a mode starts from the ceiling, and any other from the default policy. What it
 * leaves zero is as it is there, and what is hidden or protected there stays so. But a call that
 * names a workspace or roots gets none of the further roots, one that names a network gets none of
 * the hosts, and one that names a mode must ask for PTYs itself.
 *
 * A relative path starts from the world's cwd. The workspace and the roots must exist. */
typedef struct ew_policy {
    uint32_t size;
    uint32_t mode;            /* ew_sandbox_mode */
    uint32_t no_network;      /* also rules out io_uring and connecting to Unix sockets */
    uint32_t allow_ptys;      /* let confined programs open further PTYs, the user's too */
    const char *workspace;    /* default: the world's workspace, which defaults to its cwd */
    const char *const *roots; /* further writable directories or files; refused under read-only */
    /* Neither readable nor changeable. An entry may also be a pattern for names at any depth of the
     * workspace, such as "*.pem"; docs/sandbox.md has the forms. */
    const char *const *hide;
    const char *const *protect; /* not changeable, even inside a writable root */
    uint32_t hide_credentials;  /* also hide ~/.ssh, ~/.aws and the other usual stores */
    uint32_t protect_git;       /* ew_protect_git, for the workspace's repository */
    uint32_t writable_git;      /* its git directory is a root, as a worktree needs */
    uint32_t loopback;          /* no network but a private loopback */
    /* That loopback, and these through a proxy: "host", "*.domain" or an address, each with an
     * optional ":port". Policies with the same hosts share one loopback. */
    const char *const *allow_hosts;
    uint64_t max_processes; /* a tree that passes either of these is killed; default no limit */
    uint64_t max_memory_bytes;
} ew_policy;

typedef enum ew_denial_kind {
    EW_DENIAL_READ = 0,    /* of a hidden path */
    EW_DENIAL_WRITE = 1,   /* to a path that is protected, or outside the writable roots */
    EW_DENIAL_NETWORK = 2, /* of a "host:port", by the proxy */
    /* Not stopped: a hidden or protected path was missing when the command started, so that nothing
     * could guard it, and it was there when the command ended. */
    EW_DENIAL_APPEARED = 3
} ew_denial_kind;

typedef struct ew_denial {
    uint32_t size;
    uint32_t kind; /* ew_denial_kind */
    const char *target;
    uint32_t inferred; /* from an error message of the program's, which could say anything */
    uint32_t reserved;
} ew_denial;

/* For a file operation that failed with EW_POLICY_DENIED: the path that was refused. NULL for any
 * other op, and for a policy that asks for more than the ceiling. */
EW_API const ew_denial *ew_op_denial(const ew_op *op);

#endif
