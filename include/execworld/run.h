/* One-shot commands: run to the end, collect the output, leave nothing behind. */
#ifndef EXECWORLD_RUN_H
#define EXECWORLD_RUN_H

#include <execworld/process.h>

typedef struct ew_run_args {
    uint32_t size;
    uint32_t pty;            /* on a terminal, which answers queries; all output is in `out` */
    const char *command;     /* a line for /bin/sh -c, or ... */
    const char *const *argv; /* ... a program and its arguments */
    const char *cwd;
    uint64_t timeout_ms;
    /* Everything else; the fields above win where they are set. Streams, the control channel and
     * EW_LIFETIME_HANDLE are EW_INVALID. Spill files are always kept, for the caller to remove. */
    const ew_spawn_args *spawn;
    uint32_t unattended; /* keep pagers, editors, colour and credential prompts away */
    uint32_t reserved;
    /* The output is what a person would be left looking at: valid UTF-8 without escapes, and one
     * line for a progress bar. Its counts, and a spill file, are still of the command's own bytes.
     */
    uint32_t rendered;
    uint32_t reserved2;
} ew_run_args;

typedef enum ew_cause {
    EW_CAUSE_EXITED = 0,
    EW_CAUSE_TIMED_OUT = 1, /* by `timeout_ms`, or by the token's deadline */
    EW_CAUSE_CANCELLED = 2
} ew_cause;

typedef struct ew_run_result {
    uint32_t size;
    uint32_t cause; /* ew_cause: the first thing that ended the command */
    const ew_status *status;
    /* Empty if not collected. No character is cut at the gap, but the bytes are the command's own,
     * and need not be valid UTF-8. */
    const ew_output *out;
    const ew_output *err;
} ew_run_result;

/* Settles when the command and all that it started are gone. A non-zero exit and `timeout_ms` are
 * results. Cancelling ends the command, unless it has already ended. The op then fails with the
 * token's reason, and the result still holds the status and the output so far.
 *
 * After any failure, check the result's pointers: all are NULL if the spawn had not settled, and
 * `status` is if the end was not seen. Output that was not obtained is empty, without `eof`. So it
 * is when the world shuts down: the run is EW_CANCELLED at once, and it is the shutdown that waits
 * for the command to be gone. Result: ew_op_run. */
EW_API ew_op *ew_run(ew_world *world, const ew_run_args *args, ew_cancel *cancel);
EW_API const ew_run_result *ew_op_run(const ew_op *op);

#endif
