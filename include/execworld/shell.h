/* A persistent bash on a terminal: cwd, variables, functions and jobs last from one command to the
 * next. It needs the world's "terminal" and "control" capabilities, bash 4.4 or later, and a build
 * with libtsm.
 *
 * Run, send, wait, interrupt and kill each take a turn, which settles with an ew_shell_reply. There
 * is one turn at a time; another is EW_BUSY. Run and send are also EW_BUSY until the write and the
 * signal of an earlier turn have settled, even if that turn timed out.
 *
 * Cancelling a run or a send before its write takes effect suppresses it (EW_EFFECT_NONE). Once the
 * write has landed, the foreground gets SIGINT and half a second to react; the op then fails with
 * the token's reason and still holds a reply. Cancelling a wait stops only the waiting.
 */
#ifndef EXECWORLD_SHELL_H
#define EXECWORLD_SHELL_H

#include <execworld/port.h>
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
    /* Keep pagers, editors, colour and credential prompts away, as ew_run does, and use a UTF-8
     * locale if none is set. */
    uint32_t unattended;
    uint32_t rendered; /* as in ew_run_args: what a person would be left looking at */
    /* When bash exits, end its jobs and go on in a new one with the same directory and exported
     * variables. The reply is then EW_SHELL_DONE, with the exit status and `restarted`. */
    uint32_t restart;
    uint32_t spill;       /* when a reply drops text, keep all of it in a file */
    uint64_t spill_bytes; /* a longer text gets no file; default 256 MiB */
} ew_shell_args;

/* Starts a shell, for ew_op_take_shell. `args` may be NULL. A startup file that cannot be read,
 * exits or waits for input is EW_EXEC_FAILED; one that takes too long is EW_TIMED_OUT. A bash that
 * is too old is EW_UNSUPPORTED. */
EW_API ew_op *ew_shell_open(ew_world *world, const ew_shell_args *args, ew_cancel *cancel);
EW_API ew_shell *ew_op_take_shell(ew_op *op);

typedef enum ew_shell_state {
    EW_SHELL_RUNNING = 0, /* the timeout passed, or the awaited text came; nothing was killed */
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
    uint64_t dropped;       /* bytes of that text that are no longer kept */
    uint64_t gap;           /* where in `output` they would have been */
    const char *spill_path; /* NULL, or a private file with all of it, for the caller to remove */
    uint32_t restarted;     /* bash has exited since the last reply, and this is a new one */
    uint32_t matched;       /* the text in `until` has appeared */
    uint32_t full_screen;   /* a program is on the alternate screen: see ew_shell_screen */
    uint32_t reserved2;
} ew_shell_reply;

EW_API const ew_shell_reply *ew_op_shell_reply(const ew_op *op);

typedef struct ew_shell_run_args {
    uint32_t size;
    uint32_t no_poll;    /* EW_EVIDENCE_POLL does not count as waiting */
    uint64_t timeout_ms; /* then the reply is EW_SHELL_RUNNING; default never */
    const char *command; /* any bash source, of any length */
    const char *until;   /* as in ew_shell_wait_args */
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
    const char *until; /* as in ew_shell_wait_args */
} ew_shell_send_args;

/* Types to the running command. What it leaves unread is discarded when it ends. If it has ended
 * since the last reply, nothing is typed and the reply says so; after that, EW_INVALID. */
EW_API ew_op *ew_shell_send(ew_shell *shell, const ew_shell_send_args *args, ew_cancel *cancel);

typedef struct ew_shell_wait_args {
    uint32_t size;
    uint32_t no_poll;
    uint64_t timeout_ms;
    /* Reply as soon as the text since the last reply holds this. Until then a program counts as
     * waiting only if it is blocked reading after a new prompt: an unfinished line. */
    const char *until;
    uint32_t until_output; /* the same for any text */
    uint32_t preempt;      /* first end a pending turn, as its timeout would */
} ew_shell_wait_args;

/* Waits again. With no command running, it repeats the last status at once. `args` may be NULL. */
EW_API ew_op *ew_shell_wait(ew_shell *shell, const ew_shell_wait_args *args, ew_cancel *cancel);

/* Sends SIGINT to the foreground of the running command, if there is one, and then waits. */
EW_API ew_op *ew_shell_interrupt(ew_shell *shell, const ew_shell_wait_args *args,
                                 ew_cancel *cancel);

/* Kills the running command, if there is one, and all that it started, and then waits. The status
 * is 137. Bash and the jobs of earlier commands stay, but its trap for SIGINT goes. */
EW_API ew_op *ew_shell_kill(ew_shell *shell, const ew_shell_wait_args *args, ew_cancel *cancel);

/* ---- These take no turn, so they can be called at any time ---- */

/* As ew_spawn, in the shell's directory and with its exported variables, as of the last command
 * that ended. `cwd`, `env` and `unset` apply on top of those, `env_base` is the shell's, and so is
 * the policy unless one is given. The process is the caller's, and outlives the shell.
 *
 * A shell without `restart` first asks bash for the variables. That is EW_BUSY while a command
 * runs, or another spawn is asking. */
EW_API ew_op *ew_shell_spawn(ew_shell *shell, const ew_spawn_args *args, ew_cancel *cancel);

/* As ew_process_ports, for all that runs in the shell. Result: ew_op_ports. */
EW_API ew_op *ew_shell_ports(ew_shell *shell, const ew_ports_args *args, ew_cancel *cancel);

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

/* A page of the text, consuming nothing. `args` may be NULL. Result: ew_op_scrollback. */
EW_API ew_op *ew_shell_scrollback(ew_shell *shell, const ew_scrollback_args *args,
                                  ew_cancel *cancel);
EW_API const ew_scrollback *ew_op_scrollback(const ew_op *op);

EW_API ew_op *ew_shell_resize(ew_shell *shell, uint32_t rows, uint32_t columns, ew_cancel *cancel);

/* Ends the shell and all that it started, as ew_process_terminate does, and fails a pending turn
 * with EW_CLOSED. Screen and scrollback stay readable. */
EW_API ew_op *ew_shell_terminate(ew_shell *shell, ew_cancel *cancel);

/* The same without waiting, and gives up the handle. */
EW_API void ew_shell_close(ew_shell *shell);

/* ---- For a terminal of your own that no person watches. Some programs ask where the cursor is,
 * and hang until they are told. A responder answers as the shell does. One thread at a time ---- */

typedef struct ew_responder ew_responder;

/* 0 is the default size. EW_NO_MEMORY, or EW_UNSUPPORTED in a build without libtsm. */
EW_API ew_code ew_responder_new(uint32_t rows, uint32_t columns, ew_responder **responder);

/* Takes the terminal's next output, and gives the text to type in answer, which is mostly empty. It
 * lasts until the next call. NULL when out of memory. */
EW_API const char *ew_responder_feed(ew_responder *responder, const void *output, size_t length);

/* Takes NULL. */
EW_API void ew_responder_close(ew_responder *responder);

#endif
