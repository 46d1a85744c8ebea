/* Terminals. A terminal is a process, so everything in process.h applies to it; on a process that
 * is not a terminal, the calls here are EW_INVALID. ew_process_terminate hangs up first, and leaves
 * no operation on the terminal pending. Closing types nothing.
 *
 * Operations on one terminal take effect in the order issued, except that signal, inspect and
 * terminate do not wait behind a write that is blocked because nobody reads. A queued operation
 * that is cancelled has no effect. Once the root has exited, every call here is EW_CLOSED.
 */
#ifndef EXECWORLD_TERMINAL_H
#define EXECWORLD_TERMINAL_H

#include <execworld/process.h>

/* As ew_spawn, but the child leads a session on a new PTY, which is its stdin, stdout, stderr and
 * /dev/tty. Output is the EW_STDOUT channel: a stream, unless `stdout_mode` is EW_STDIO_COLLECT. */
EW_API ew_op *ew_terminal_open(ew_world *world, const ew_spawn_args *args, ew_cancel *cancel);

/* Types bytes. A line too long for canonical mode is never cut: it is passed on in pieces as a
 * program waits for them, or is EW_TOO_LARGE on a terminal without an end-of-file character. Once a
 * cancelled write has settled, no more of it goes in. Result: ew_op_written. */
EW_API ew_op *ew_terminal_write(ew_process *terminal, const void *data, size_t length,
                                ew_cancel *cancel);

/* Each is from 1 to 65,535. If the size changes, the foreground group gets SIGWINCH. */
EW_API ew_op *ew_terminal_resize(ew_process *terminal, uint32_t rows, uint32_t columns,
                                 ew_cancel *cancel);

typedef enum ew_input_wait {
    EW_INPUT_UNKNOWN = 0,
    EW_INPUT_NO = 1,
    EW_INPUT_YES = 2
} ew_input_wait;

/* What the kernel showed, for EW_INPUT_YES. */
typedef enum ew_evidence {
    EW_EVIDENCE_NONE = 0,
    EW_EVIDENCE_READ = 1,    /* a foreground thread is blocked reading this terminal */
    EW_EVIDENCE_POLL = 2,    /* one polls it, as an event loop with other work also does */
    EW_EVIDENCE_ECHO_OFF = 3 /* a password prompt from a program that cannot be inspected */
} ew_evidence;

typedef struct ew_terminal_state {
    uint32_t size;
    int32_t group;       /* the foreground process group */
    const char *program; /* its leader's name */
    uint32_t echo;
    uint32_t canonical;
    uint32_t input_wait; /* ew_input_wait */
    uint32_t evidence;   /* ew_evidence */
    uint32_t rows;
    uint32_t columns;
    /* How much output there had been, counted from the terminal's start: read that far to have the
     * prompt that goes with this state. */
    uint64_t output_bytes;
    uint32_t output_behind; /* some of that was still unread, so there may be more: ask again */
    uint32_t reserved;
    const char *waiter; /* the name of the program that waits, such as a pager; NULL if not seen */
} ew_terminal_state;

/* Result: ew_op_terminal_state. */
EW_API ew_op *ew_terminal_inspect(ew_process *terminal, ew_cancel *cancel);
EW_API const ew_terminal_state *ew_op_terminal_state(const ew_op *op);

typedef struct ew_wait_input_args {
    uint32_t size;
    uint32_t no_poll; /* do not settle on EW_EVIDENCE_POLL */
} ew_wait_input_args;

/* Settles when a program waits for input, on evidence newer than every write issued before it. It
 * holds up no later operation. `args` may be NULL. Result: ew_op_terminal_state. */
EW_API ew_op *ew_terminal_wait_input(ew_process *terminal, const ew_wait_input_args *args,
                                     ew_cancel *cancel);

typedef struct ew_signalled {
    uint32_t size;
    int32_t group; /* the process group that got the signal */
} ew_signalled;

/* Sends a real signal, by its Linux number, to the foreground group. EW_NOT_FOUND when that group
 * has died and no other has taken the terminal yet. Result: ew_op_signalled. */
EW_API ew_op *ew_terminal_signal(ew_process *terminal, int32_t signal, ew_cancel *cancel);
EW_API const ew_signalled *ew_op_signalled(const ew_op *op);

typedef struct ew_terminal_kill_args {
    uint32_t size;
    uint32_t reserved;
    const ew_member *const *spare; /* from an earlier ew_process_members */
} ew_terminal_kill_args;

/* Ends what the root has started since that list was taken, as a shell's job control cannot: it
 * sends SIGKILL to the foreground group and to every other member, and settles when they are gone.
 * It spares the root, and outside the foreground the listed members, their descendants, and those
 * that share a process group or a session with them but not with the root. `args` may be NULL. */
EW_API ew_op *ew_terminal_kill(ew_process *terminal, const ew_terminal_kill_args *args,
                               ew_cancel *cancel);

#endif
