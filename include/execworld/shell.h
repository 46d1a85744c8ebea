/* A persistent bash on a terminal: cwd, variables, functions and jobs last from one command to the
 * next. It needs the world's "terminal" and "control" capabilities, and a build with libtsm.
 *
 * Run, send, wait and interrupt each take a turn, which settles with an ew_shell_reply. There is
 * one turn at a time; another is EW_BUSY. Run and send are also EW_BUSY until the write and the
 * signal of an earlier turn have settled, even if that turn timed out.
 *
 * Cancelling a run or a send before its write takes effect suppresses it (EW_EFFECT_NONE). Once the
 * write has landed, the foreground gets SIGINT and half a second to react; the op then fails with
 * the token's reason and still holds a reply. Cancelling a wait stops only the waiting.
 */
#ifndef EXECWORLD_SHELL_H
#define EXECWORLD_SHELL_H

#include <execworld/process.h>

typedef struct ew_shell ew_shell;

typedef struct ew_shell_args {
    uint32_t size;
    uint32_t env_base; /* this and the next four are as in ew_spawn_args */
    const char *cwd;
    const ew_policy *policy;
    const char *const *env;
    const char *const *unset;
    const char *program;              /* the bash to run; default "bash" */
    const char *const *startup_files; /* to source, such as "~/.bashrc"; default none */
    uint64_t timeout_ms;              /* for bash to start and source them; default 10,000 */
    int64_t head_bytes;        /* kept from the start of a long reply; default 64 KiB, or EW_NONE */
    uint64_t scrollback_bytes; /* the latest text, for replies and pages; default 1 MiB */
    uint32_t rows;             /* 2 to 1,000; default 24 */
    uint32_t columns;          /* 2 to 1,000; default 80 */
} ew_shell_args;

/* Starts a shell, for ew_op_take_shell. `args` may be NULL. A startup file that cannot be read,
 * exits or waits for input is EW_EXEC_FAILED; one that takes too long is EW_TIMED_OUT. */
EW_API ew_op *ew_shell_open(ew_world *world, const ew_shell_args *args, ew_cancel *cancel);
EW_API ew_shell *ew_op_take_shell(ew_op *op);

typedef enum ew_shell_state {
    EW_SHELL_RUNNING = 0, /* the timeout passed; nothing was killed */
    EW_SHELL_DONE = 1,    /* the command has ended, and all its output is here */
    EW_SHELL_WAITING = 2, /* a program waits for input */
    EW_SHELL_EXITED = 3   /* the shell itself has ended; later runs and sends are EW_CLOSED */
} ew_shell_state;

typedef struct ew_shell_reply {
    uint32_t size;
    uint32_t state;    /* ew_shell_state */
    int32_t exit_code; /* done: the command's. Exited: the shell's, or 128 + a signal. Else -1 */
    uint32_t echo;     /* waiting: whether the terminal echoes what is sent */
    uint32_t evidence; /* waiting: ew_evidence */
    uint32_t reserved;
    const char *program; /* waiting: which; else NULL */
    const char *cwd;     /* as of the last command that ended */
    const char *output;  /* since the last reply: valid UTF-8 without escapes, followed by a NUL */
    size_t output_length;
    uint64_t dropped; /* bytes of that text that are no longer kept */
    uint64_t gap;     /* where in `output` they would have been */
} ew_shell_reply;

EW_API const ew_shell_reply *ew_op_shell_reply(const ew_op *op);

typedef struct ew_shell_run_args {
    uint32_t size;
    uint32_t no_poll;    /* EW_EVIDENCE_POLL does not count as waiting */
    uint64_t timeout_ms; /* then the reply is EW_SHELL_RUNNING; default never */
    const char *command; /* any bash source, of any length */
} ew_shell_run_args;

/* Runs a command. EW_BUSY while the last one has not ended. */
EW_API ew_op *ew_shell_run(ew_shell *shell, const ew_shell_run_args *args, ew_cancel *cancel);

typedef struct ew_shell_send_args {
    uint32_t size;
    uint32_t no_poll;
    uint64_t timeout_ms;
    const char *text; /* typed as it is */
    /* Pressed after the text: a character, or Enter, Tab, Escape, Backspace, Space, Up, Down, Left,
     * Right, Home, End, PageUp, PageDown, Insert, Delete, F1 to F12; each perhaps after "C-", "M-"
     * or "S-". */
    const char *const *keys;
    uint32_t paste; /* mark the text as a paste, if the program has asked for that */
    uint32_t reserved;
} ew_shell_send_args;

/* Types to the running command. What it leaves unread is discarded when it ends. If it has ended
 * since the last reply, nothing is typed and the reply says so; after that, EW_INVALID. */
EW_API ew_op *ew_shell_send(ew_shell *shell, const ew_shell_send_args *args, ew_cancel *cancel);

typedef struct ew_shell_wait_args {
    uint32_t size;
    uint32_t no_poll;
    uint64_t timeout_ms;
} ew_shell_wait_args;

/* Waits again. With no command running, it repeats the last status at once. `args` may be NULL. */
EW_API ew_op *ew_shell_wait(ew_shell *shell, const ew_shell_wait_args *args, ew_cancel *cancel);

/* Sends SIGINT to the foreground of the running command, if there is one, and then waits. */
EW_API ew_op *ew_shell_interrupt(ew_shell *shell, const ew_shell_wait_args *args,
                                 ew_cancel *cancel);

/* ---- These take no turn, so they can be called at any time ---- */

typedef struct ew_screen {
    uint32_t size;
    uint32_t alternate;       /* a full-screen program has switched to the alternate screen */
    const char *const *lines; /* one for each row, without trailing blanks */
    size_t count;
    uint32_t cursor_row; /* from 0 */
    uint32_t cursor_column;
} ew_screen;

/* What a person would see. Result: ew_op_screen. */
EW_API ew_op *ew_shell_screen(ew_shell *shell, ew_cancel *cancel);
EW_API const ew_screen *ew_op_screen(const ew_op *op);

typedef struct ew_scrollback_args {
    uint32_t size;
    uint32_t max_lines;  /* default 200 */
    uint64_t first_line; /* from 1 at the shell's start; default: so that the page ends the text */
} ew_scrollback_args;

typedef struct ew_scrollback {
    uint32_t size;
    uint32_t lines;   /* in this page */
    const char *text; /* followed by a NUL */
    size_t length;
    uint64_t first_line;  /* later than was asked for, if that line is no longer kept */
    uint64_t total_lines; /* so far, an unfinished one included */
} ew_scrollback;

/* A page of the plain text, consuming nothing. `args` may be NULL. Result: ew_op_scrollback. */
EW_API ew_op *ew_shell_scrollback(ew_shell *shell, const ew_scrollback_args *args,
                                  ew_cancel *cancel);
EW_API const ew_scrollback *ew_op_scrollback(const ew_op *op);

EW_API ew_op *ew_shell_resize(ew_shell *shell, uint32_t rows, uint32_t columns, ew_cancel *cancel);

/* Ends the shell and all that it started, as ew_process_terminate does, and fails a pending turn
 * with EW_CLOSED. Screen and scrollback stay readable. */
EW_API ew_op *ew_shell_terminate(ew_shell *shell, ew_cancel *cancel);

/* The same without waiting, and gives up the handle. */
EW_API void ew_shell_close(ew_shell *shell);

#endif
