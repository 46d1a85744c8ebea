/* A world is one filesystem and one process table that agree on paths.
 *
 * Open one with ew_local_open, ew_delayed_open or ew_remote_open; the rest of the API is the same
 * on all of them.
 *
 * Handles (worlds, processes, streams, watches and so on) have one owner and one close, which takes
 * NULL, is legal inside any callback, and stops the handle's pending ops with EW_CLOSED. The
 * ew_op_take_ functions move a handle out of a settled op. They give NULL if it has none (left).
 */
#ifndef EXECWORLD_WORLD_H
#define EXECWORLD_WORLD_H

#include <execworld/policy.h>

typedef struct ew_info {
    uint32_t size;
    uint32_t reserved;
    const char *label; /* for display only: it grants nothing */
    const char *os;    /* "linux" */
    const char *arch;  /* as uname -m */
    const char *cwd;
    const char *home;
    const char *temp;                /* the temp directory under the world's own policy */
    const char *sandbox_temp;        /* the private TMPDIR of everything confined */
    const char *shell;               /* the user's preferred shell */
    const char *const *capabilities; /* see ew_world_can */
    const char *const *dropped_env;  /* the names that EW_ENV_SCRUBBED leaves out */
    const ew_policy *policy;         /* the ceiling, with its defaults filled in */
    /* That of a call without one, or NULL if that is the ceiling. It lists only the hidden and
     * protected paths that the ceiling does not. */
    const ew_policy *default_policy;
    uint64_t max_message_bytes; /* of one call's arguments or result; 0 if there is no limit */
} ew_info;

EW_API ew_world *ew_op_take_world(ew_op *op);

/* Facts that hold for the world's life. Owned by the world; NULL for NULL. */
EW_API const ew_info *ew_world_info(const ew_world *world);

/* Whether the world reports a capability:
 *   "watch"            ew_fs_watch
 *   "search"           ew_fs_search
 *   "terminal"         ew_terminal_open
 *   "input_wait"       kernel evidence in ew_terminal_inspect
 *   "control"          the channel on descriptor 7
 *   "inherit_stdio"    EW_STDIO_INHERIT
 *   "spill"            spill files
 *   "sandbox"          the confined modes
 *   "sandbox_network"  no_network
 *   "sandbox_devices"  confined programs cannot ioctl a device that they may not write
 *   "sandbox_metadata" no confined program can change modes or times outside; never on Linux
 *   "sandbox_signals"  confined programs cannot signal outside their sandbox
 *   "sandbox_paths"    hidden and protected paths anywhere; no modes or times then change outside
 *   "sandbox_loopback" a private loopback, and allowed hosts
 *   "sandbox_sockets"  on that loopback, programs can make Unix sockets of their own
 *   "sandbox_limits"   max_processes and max_memory_bytes */
EW_API int ew_world_can(const ew_world *world, const char *capability);

/* Whether the world, or its handles, have the method of that name, such as "fs.read". An older
 * provider or server lacks the later ones, and answers them with EW_UNSUPPORTED. */
EW_API int ew_world_has(ew_world *world, const char *method);

EW_API ew_runtime *ew_world_runtime(const ew_world *world);

/* Refuses new work, cancels the rest and ends the world's processes. It settles when they are seen
 * to be gone, and fails if that could not be seen. Handles that are still held answer EW_CLOSED.
 * It may be repeated, with the same outcome. Cancelling it stops only the waiting. */
EW_API ew_op *ew_world_shutdown(ew_world *world, ew_cancel *cancel);

/* Starts the same shutdown, if need be, and gives up the handle. */
EW_API void ew_world_close(ew_world *world);

#endif
