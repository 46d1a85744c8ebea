/* What the terminal tests share. Results belong to the fixture. */
#ifndef EWT_TERMINALS_HELPERS_H
#define EWT_TERMINALS_HELPERS_H

#include "harness.h"

/* A terminal and its output. */
typedef struct ewt_tty {
    ewt *t;
    ew_process *process;
    ew_stream *output;
    int32_t pid;
} ewt_tty;

/* More than a PTY takes while nobody reads. */
#define EWT_TTY_FLOOD ((size_t)256 * 1024)

ewt_tty ewt_tty_start(ewt *t, const ew_spawn_args *args);

/* Runs a line with /bin/sh. */
ewt_tty ewt_tty_sh(ewt *t, const char *line);

/* Runs `setup`, and then `line`. It returns in between, with nothing in the output yet. */
ewt_tty ewt_tty_after(ewt *t, const char *setup, const char *line);

/* The same, but `line` starts only after ewt_tty_go, so that until then nobody reads. */
ewt_tty ewt_tty_gated(ewt *t, const char *setup, const char *line);
void ewt_tty_go(ewt_tty tty);

/* An interactive bash at its first prompt, which is "ready> ". */
ewt_tty ewt_tty_bash(ewt *t);

void ewt_tty_type(ewt_tty tty, const char *text);
const char *ewt_tty_expect(ewt_tty tty, const char *text);

/* Starts a write of EWT_TTY_FLOOD times `byte`. */
ew_op *ewt_tty_flood(ewt_tty tty, char byte);

const ew_terminal_state *ewt_tty_inspect(ewt_tty tty);
const ew_terminal_state *ewt_tty_wait_input(ewt_tty tty);

/* Inspects until the foreground has that name. */
const ew_terminal_state *ewt_tty_await_program(ewt_tty tty, const char *name);

/* Waits until the main thread of `pid` is in a state as ps shows it: S, T and so on. */
void ewt_await_state(ewt *t, int32_t pid, char state);

/* `length` times `byte`, and then `end`. */
char *ewt_repeat(ewt *t, char byte, size_t length, const char *end);

#endif
