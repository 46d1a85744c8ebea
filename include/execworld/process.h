/* Processes. For a command that just runs to its end, ew_run in run.h is shorter.
 *
 * A process handle stands for a managed range: the root that was spawned and all that descends from
 * it, however it detaches. Work handed to an outside daemon is not in the range. The range ends
 * when the handle closes, and when the host dies.
 */
#ifndef EXECWORLD_PROCESS_H
#define EXECWORLD_PROCESS_H

#include <execworld/policy.h>

typedef enum ew_stdio {
    EW_STDIO_DEFAULT = 0, /* stdin: `input`, or null. Output: collected; a terminal's, a stream */
    EW_STDIO_NULL = 1,
    EW_STDIO_STREAM = 2,  /* for ew_process_take_stream */
    EW_STDIO_COLLECT = 3, /* output only: for ew_process_output */
    EW_STDIO_INHERIT = 4, /* the host's own; needs the "inherit_stdio" capability */
    EW_STDIO_MERGE = 5    /* stderr only: into stdout */
} ew_stdio;

typedef enum ew_channel {
    EW_STDIN = 0,
    EW_STDOUT = 1,
    EW_STDERR = 2,
    EW_CONTROL = 3
} ew_channel;

typedef enum ew_env_base {
    EW_ENV_SCRUBBED = 0, /* the world's environment without credentials */
    EW_ENV_WHOLE = 1,
    EW_ENV_EMPTY = 2
} ew_env_base;

typedef enum ew_lifetime {
    EW_LIFETIME_ROOT = 0, /* leftovers end when the root exits; those that read a pipe may finish */
    EW_LIFETIME_HANDLE = 1 /* they live until terminate or close */
} ew_lifetime;

typedef struct ew_rlimit {
    uint32_t size;
    uint32_t reserved;
    const char *resource; /* RLIMIT_ name in lower case: "cpu", "as", "nofile", "fsize", ... */
    int64_t value;        /* soft and hard; EW_NONE for unlimited */
} ew_rlimit;

typedef struct ew_spawn_args {
    uint32_t size;
    uint32_t lifetime;       /* ew_lifetime */
    const char *const *argv; /* never a shell line; argv[0] is looked up in the child's PATH */
    const char *cwd;
    const ew_policy *policy;
    const char *const *env;   /* "NAME=value"; always wins */
    const char *const *unset; /* names to take out of the base */
    uint32_t env_base;        /* ew_env_base */
    uint32_t control;         /* a duplex stream on descriptor 7, named in EXECWORLD_CONTROL_FD */
    uint32_t stdin_mode;      /* ew_stdio */
    uint32_t stdout_mode;
    uint32_t stderr_mode;
    uint32_t spill;    /* also keep each collected stream whole in a private file */
    const void *input; /* all of stdin */
    size_t input_length;
    int64_t head_bytes;   /* collected from the start; default 64 KiB, or EW_NONE */
    int64_t tail_bytes;   /* collected from the end; default 1 MiB, or EW_NONE */
    uint64_t spill_bytes; /* a longer stream withdraws its file; default 256 MiB */
    uint64_t timeout_ms;  /* then the range is terminated; default never */
    int64_t grace_ms;     /* from TERM to KILL; default 2,000, or EW_NONE */
    const ew_rlimit *const *rlimits;
    uint32_t keep_spill; /* when the handle closes, leave each spill file whose path was given */
    uint32_t reserved;
    uint32_t rows;    /* terminals only; default 24 */
    uint32_t columns; /* terminals only; default 80 */
    const char *term; /* terminals only: TERM; default "xterm-256color" */
    /* As `spill`, but a stream gets its file only once it outgrows its head and tail, and the file
     * is in a private directory of the world's. */
    uint32_t spill_overflow;
    uint32_t reserved2;
    int64_t stderr_head_bytes; /* stderr's own caps; by default those above hold for it too */
    int64_t stderr_tail_bytes;
    uint64_t stderr_spill_bytes;
} ew_spawn_args;

typedef struct ew_spawned {
    uint32_t size;
    int32_t pid; /* the root's, in the world's process table */
} ew_spawned;

/* Starts a program, for ew_op_take_process. A failure names its stage: the cwd (EW_NOT_FOUND and
 * the like), lookup (EW_EXEC_NOT_FOUND), the sandbox, or exec (EW_EXEC_FAILED). A cancelled spawn
 * publishes nothing, and whatever it started is gone when it settles. Result: ew_op_spawned. */
EW_API ew_op *ew_spawn(ew_world *world, const ew_spawn_args *args, ew_cancel *cancel);
EW_API const ew_spawned *ew_op_spawned(const ew_op *op);
EW_API ew_process *ew_op_take_process(ew_op *op);

/* Moves out the stream that was asked for on a channel; NULL if there is none (left). The caller
 * closes it. Streams that nobody takes close with the process. */
EW_API ew_stream *ew_process_take_stream(ew_process *process, ew_channel channel);

typedef struct ew_which_args {
    uint32_t size;
    uint32_t env_base;
    const char *program;
    const char *cwd;
    const char *const *env;
    const char *const *unset;
} ew_which_args;

/* The file that a spawn with these arguments would run. Result: ew_op_path. */
EW_API ew_op *ew_which(ew_world *world, const ew_which_args *args, ew_cancel *cancel);

/* Leftovers that hold a pipe delay the end of output for the grace at most. Those that
 * EW_LIFETIME_HANDLE keeps delay it by 100 ms: all of the root's output is then in, `eof` stays 0,
 * and theirs goes on being collected. A terminal's output ends there, whoever still has it open. */
typedef enum ew_event {
    EW_EVENT_EXIT = 0,       /* the root has exited */
    EW_EVENT_OUTPUT_END = 1, /* that, and collected output is complete */
    EW_EVENT_QUIESCENT = 2   /* that, and the range is proven empty */
} ew_event;

typedef enum ew_cap {
    EW_CAP_NONE = 0,
    EW_CAP_PROCESSES = 1,
    EW_CAP_MEMORY = 2
} ew_cap;

typedef struct ew_status {
    uint32_t size;
    int32_t exit_code;  /* -1 if signalled */
    int32_t signal;     /* that ended the root; else 0 */
    uint32_t timed_out; /* the spawn's timeout passed while the root ran */
    uint32_t quiescent; /* the range is proven empty, and what follows is set */
    uint32_t reserved;
    uint64_t cpu_us;         /* user and system time of the whole range */
    uint64_t peak_rss_bytes; /* of its largest process */
    uint64_t leftovers;      /* processes that outlived the root's own exit, and had to be ended */
    uint32_t cap;            /* ew_cap: the policy's limit that the range was killed for passing */
    uint32_t reserved2;
    /* What the policy kept it from, each once and 64 at most. NULL from an older provider. */
    const ew_denial *const *denials;
    size_t denial_count;
} ew_status;

/* Settles at the event. A non-zero exit is a result, not an error. EW_OUTCOME_UNKNOWN when the
 * range could no longer be observed. Result: ew_op_status. */
EW_API ew_op *ew_process_wait(ew_process *process, ew_event event, ew_cancel *cancel);
EW_API const ew_status *ew_op_status(const ew_op *op);

/* TERM (and CONT), the grace, then KILL, for the whole range. It settles as soon as the range is
 * proven empty, or fails with a list of the members that cannot be killed. Repeating it changes
 * nothing, and once begun, cancelling stops only the waiting. Result: ew_op_status. */
EW_API ew_op *ew_process_terminate(ew_process *process, ew_cancel *cancel);

typedef enum ew_signal_target {
    EW_SIGNAL_ROOT = 0,
    EW_SIGNAL_RANGE = 1
} ew_signal_target;

/* Sends a signal, by its Linux number. EW_NOT_FOUND when the target has already gone. */
EW_API ew_op *ew_process_signal(ew_process *process, int32_t signal, ew_signal_target target,
                                ew_cancel *cancel);

typedef struct ew_member {
    uint32_t size;
    int32_t pid;
    const char *name;
} ew_member;

typedef struct ew_members {
    uint32_t size;
    uint32_t reserved;
    const ew_member *const *members;
    size_t count;
} ew_members;

/* The live members of the range. Result: ew_op_members. */
EW_API ew_op *ew_process_members(ew_process *process, ew_cancel *cancel);
EW_API const ew_members *ew_op_members(const ew_op *op);

typedef enum ew_output_wait {
    EW_OUTPUT_NOW = 0,
    EW_OUTPUT_MORE = 1, /* until there is something past `offset`, or the end */
    EW_OUTPUT_END = 2   /* until the end, as EW_EVENT_OUTPUT_END means it */
} ew_output_wait;

typedef struct ew_output_args {
    uint32_t size;
    uint32_t channel;   /* EW_STDOUT, the default, or EW_STDERR */
    uint64_t offset;    /* in the whole stream: 0, or an earlier `next_offset` */
    uint64_t max_bytes; /* default: all that is kept; with `text`, at least 4 */
    uint32_t wait;      /* ew_output_wait */
    uint32_t text;      /* never cut a UTF-8 character, at the gap or at either end */
} ew_output_args;

typedef struct ew_output {
    uint32_t size;
    uint32_t eof;     /* the stream has ended at `next_offset` */
    const char *data; /* followed by a NUL that `length` does not count */
    size_t length;
    uint64_t dropped; /* bytes between `offset` and `next_offset` that are no longer kept */
    uint64_t gap;     /* where in `data` they would have been */
    uint64_t next_offset;
    uint64_t total;         /* bytes that the stream has produced so far */
    const char *spill_path; /* holds the whole stream; NULL if not wanted, or withdrawn */
} ew_output;

/* Reads collected output, consuming nothing; also after exit. `args` may be NULL.
 * Result: ew_op_output. */
EW_API ew_op *ew_process_output(ew_process *process, const ew_output_args *args, ew_cancel *cancel);
EW_API const ew_output *ew_op_output(const ew_op *op);

/* Terminates the range without waiting. To know that it is gone, use ew_process_terminate first. */
EW_API void ew_process_close(ew_process *process);

#endif
