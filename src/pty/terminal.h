/* What makes a local process a terminal: the PTY, and the operations on it. Launching, output and
 * the managed range are src/subprocess's, which owns one of these for each terminal. */
#ifndef EWI_PTY_TERMINAL_H
#define EWI_PTY_TERMINAL_H

#include <execworld/provider.h>

#include <sys/types.h>

typedef struct ewi_terminal ewi_terminal;

/* Whether this machine gives kernel evidence of input wait. */
int ewi_terminal_has_evidence(void);

/* Allocates a PTY for the ew_spawn_args of `op`. On failure records it there and returns NULL. */
ewi_terminal *ewi_terminal_new(ew_op *op);

/* The child's end. Lent until the terminal ends. */
int ewi_terminal_slave(const ewi_terminal *terminal);

/* The end that output is read from: non-blocking, and EIO is its end. Lent likewise, so dup it. */
int ewi_terminal_master(const ewi_terminal *terminal);

/* The root runs. `output_read` counts the bytes read from the master, and lasts until the end. */
void ewi_terminal_started(ewi_terminal *terminal, pid_t keeper, pid_t root,
                          const uint64_t *output_read);

/* The keeper has been told to terminate the range. Pending and later operations fail with
 * EW_CLOSED, and a program that misses the keeper's SIGHUP gets another. Takes NULL. */
void ewi_terminal_hang_up(ewi_terminal *terminal);

/* For when the root exits or the keeper is lost. Operations fail likewise, and the PTY is closed,
 * before which the output cannot end. Takes NULL, and may be repeated. */
void ewi_terminal_end(ewi_terminal *terminal);

/* Ends it first. Takes NULL. */
void ewi_terminal_free(ewi_terminal *terminal);

/* The terminal methods. */
void ewi_terminal_write(ewi_terminal *terminal, ew_op *op);
void ewi_terminal_resize(ewi_terminal *terminal, ew_op *op);
void ewi_terminal_inspect(ewi_terminal *terminal, ew_op *op);
void ewi_terminal_wait_input(ewi_terminal *terminal, ew_op *op);
void ewi_terminal_signal(ewi_terminal *terminal, ew_op *op);
void ewi_terminal_kill(ewi_terminal *terminal, ew_op *op);

#endif
