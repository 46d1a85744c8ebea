/* The remote provider: a world on the far side of a carrier, and the server that it talks to.
 *
 * A carrier is any program whose stdin and stdout lead to `execworld serve`. It runs with the
 * host's environment and without a terminal, so it cannot prompt. The library sends none of that
 * environment: the server's own is the base. With `upload`, the far side needs only a POSIX sh.
 *
 * When the link is lost, the server ends the world's processes. Ops that had been sent fail with
 * EW_OUTCOME_UNKNOWN, and all others with EW_DISCONNECTED. Nothing is replayed: open a new world.
 */
#ifndef EXECWORLD_REMOTE_H
#define EXECWORLD_REMOTE_H

#include <execworld/policy.h>

typedef struct ew_remote_args {
    uint32_t size;
    /* Pending ops of each class: on the world, on handles, and signals and terminates. More is
     * EW_LIMIT. Reads, waits and a handle's first eight never count. Default 4,096, most 8,192. */
    uint32_t max_ops;

    const char *host;               /* a destination for the user's ssh, or ... */
    const char *const *carrier;     /* ... the argv of any other carrier */
    const char *ssh_config;         /* a file for ssh -F */
    const char *const *ssh_options; /* more arguments for ssh, such as "-p", "2222" */
    const char *remote_command;     /* the path of execworld on `host`; default "execworld" */

    /* The world, as in ew_local_args. Paths are the far side's, and defaults are the server's. */
    const char *cwd;
    const ew_policy *policy; /* more than the server's own allows is EW_POLICY_DENIED */
    const char *const *env_drop;
    const char *const *env_keep;
    const char *proxy;
    uint64_t spill_bytes;

    uint64_t connect_ms; /* until the server answers or an upload advances; default 30,000 */
    uint64_t lease_ms;   /* silence after which either end gives up; default 30,000, least 100 */
    uint64_t max_message_bytes; /* one op's arguments or result; default 128 MiB, least 64 KiB */
    uint64_t window_bytes;      /* read ahead on each stream; default 1 MiB, least 64 KiB */

    /* Where the far side's PATH has no execworld, upload one and keep it there for the next time. A
     * `carrier` must then lead to a POSIX sh. With `remote_command`, nothing is uploaded. A slow
     * upload's progress goes to the runtime's log, at EW_LOG_PROGRESS. */
    uint32_t upload;
    uint32_t reserved;
    /* The directory that holds execworld-linux-x86_64 and its like; by default, this program's. It
     * may name an execworld in that directory, which is the last resort if it is static and fits.
     */
    const char *upload_from;
    const ew_policy *default_policy; /* as in ew_local_args */
} ew_remote_args;

/* Starts the carrier and opens a world, for ew_op_take_world. If no server answers, that is
 * EW_DISCONNECTED (EW_TIMED_OUT after `connect_ms`), with the carrier's own words. With no file to
 * upload for the far side's system, it is EW_UNSUPPORTED. */
EW_API ew_op *ew_remote_open(ew_runtime *runtime, const ew_remote_args *args, ew_cancel *cancel);

typedef struct ew_serve_args {
    uint32_t size;
    uint32_t reserved;
    int32_t input_fd;  /* a pipe or a socket; default stdin */
    int32_t output_fd; /* default stdout. Both stay the caller's, and are non-blocking meanwhile */
    uint64_t max_message_bytes; /* the most that a client may ask for; default 128 MiB */
} ew_serve_args;

/* Serves `world` to one client; keep it open until the op settles. Its policy is the ceiling. Only
 * a local world lets the client choose another cwd, a narrower policy and so on.
 *
 * However the session ends, the world is shut down before the op settles. It succeeds if the client
 * asked for that. Otherwise: EW_DISCONNECTED (the link ended or fell silent), EW_PROTOCOL, the
 * token's reason, or the failure of the shutdown. `args` may be NULL. */
EW_API ew_op *ew_serve(ew_world *world, const ew_serve_args *args, ew_cancel *cancel);

#endif
