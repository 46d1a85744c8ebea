/* The remote provider: a world on the far side of a carrier, and the server that it talks to.
 *
 * A carrier is any program whose stdin and stdout lead to `execworld serve`. It runs with the
 * host's environment and without a terminal, so it cannot prompt. The library sends none of that
 * environment: the server's own is the base. With `upload`, the far side needs only a POSIX sh.
 *
 * When the link is lost, the server ends the world's processes. Ops that had been sent fail with
 * EW_OUTCOME_UNKNOWN, and all others with EW_DISCONNECTED. Nothing is replayed: open a new world.
 * With `resume_ms`, a link that drops is lost only if it cannot be picked up again in that time.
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
    uint64_t window_bytes;      /* read ahead on each stream; default 4 MiB, least 64 KiB */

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

    /* When the carrier ends or falls silent, the far side waits this long, or as long as its server
     * allows, while the carrier is started again. Ops and handles go on where they were. A server
     * that cannot wait is EW_UNSUPPORTED. Default: no waiting.
     *
     * Once the link has been down for a second, an op that is stopped does not wait for it, and has
     * EW_EFFECT_UNKNOWN unless it was never sent. After five, nor does a terminate, which is
     * then EW_OUTCOME_UNKNOWN. A shutdown tries to reconnect for five seconds. */
    uint64_t resume_ms;
} ew_remote_args;

/* Starts the carrier and opens a world, for ew_op_take_world. If no server answers, that is
 * EW_DISCONNECTED (EW_TIMED_OUT after `connect_ms`), with the carrier's own words. With no file to
 * upload for the far side's system, it is EW_UNSUPPORTED. */
EW_API ew_op *ew_remote_open(ew_runtime *runtime, const ew_remote_args *args, ew_cancel *cancel);

typedef enum ew_link_state {
    EW_LINK_UP = 0,
    EW_LINK_RECONNECTING = 1,
    EW_LINK_LOST = 2 /* for good */
} ew_link_state;

typedef struct ew_link_args {
    uint32_t size;
    uint32_t wait;  /* until `changes` is past `after`, or the link is lost */
    uint64_t after; /* 0, or an earlier `changes` */
} ew_link_args;

typedef struct ew_link {
    uint32_t size;
    uint32_t state;     /* ew_link_state */
    uint64_t changes;   /* how often the state has changed */
    uint64_t resume_ms; /* how long the far side has agreed to wait */
    const char *reason; /* why the link is not up; else "" */
} ew_link;

/* Tells the state of a world's link, for ew_op_link, without using that link. It takes any world:
 * a local one is always up. */
EW_API ew_op *ew_remote_link(ew_world *world, const ew_link_args *args, ew_cancel *cancel);

/* The op owns the result. NULL for an op of another kind. */
EW_API const ew_link *ew_op_link(const ew_op *op);

typedef struct ew_serve_args {
    uint32_t size;
    uint32_t reserved;
    int32_t input_fd;  /* a pipe or a socket; default stdin */
    int32_t output_fd; /* default stdout. Both stay the caller's, and are non-blocking meanwhile */
    uint64_t max_message_bytes; /* the most that a client may ask for; default 128 MiB */
    uint64_t max_resume_ms;     /* the longest wait for a client to come back; default none */
} ew_serve_args;

/* Serves `world` to one client; keep it open until the op settles. Its policy is the ceiling. Only
 * a local world lets the client choose another cwd, a narrower policy and so on.
 *
 * However the session ends, the world is shut down before the op settles. It succeeds if the client
 * asked for that. Otherwise: EW_DISCONNECTED (the link ended or fell silent), EW_PROTOCOL, the
 * token's reason, or the failure of the shutdown. `args` may be NULL.
 *
 * A client that comes back is handed to the server that waits for it, if that server's world is
 * within this ceiling. The op then succeeds when that server has done with the descriptors. */
EW_API ew_op *ew_serve(ew_world *world, const ew_serve_args *args, ew_cancel *cancel);

#endif
