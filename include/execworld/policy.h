/* What a file operation, a process or a terminal may change and reach. Reading is never confined.
 *
 * A world opens with a policy, its ceiling. A call may carry another, which can only narrow it:
 * asking for more is EW_POLICY_DENIED. What cannot be enforced is EW_SANDBOX_UNAVAILABLE.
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

/* In a call, what is left zero is as the world has it. But a call that names a workspace or roots
 * gets none of the world's further roots, and one that names a mode must ask for PTYs itself.
 * Directories must exist. A relative one starts from the world's cwd. */
typedef struct ew_policy {
    uint32_t size;
    uint32_t mode;            /* ew_sandbox_mode */
    uint32_t no_network;      /* also rules out io_uring and connecting to Unix sockets */
    uint32_t allow_ptys;      /* let confined programs open further PTYs, the user's too */
    const char *workspace;    /* default: the world's workspace, which defaults to its cwd */
    const char *const *roots; /* further writable directories; refused under read-only */
} ew_policy;

#endif
