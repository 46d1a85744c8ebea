/* Starting a process, and what a terminal adds to one. Everything here runs on the loop. */
#ifndef EWI_SUBPROCESS_SPAWN_H
#define EWI_SUBPROCESS_SPAWN_H

#include "local/state.h"
#include "subprocess/port.h"

typedef struct ewi_process ewi_process;

/* Each is called with the link's `self`, at most once, and in this order. Any but `methods->close`
 * may be skipped, since a spawn can fail at any stage. */
typedef struct ewi_terminal_hooks {
    /* The root runs, and the handle is about to be published. `process` outlives `self`. */
    void (*started)(void *self, ewi_process *process);
    /* The root has exited. Output ends at EIO, so close any slave descriptor that is held. */
    void (*exited)(void *self);
    /* The range is empty, or out of reach. Settle every pending op now, and refuse later ones: the
     * ops of terminate and wait settle right after this. */
    void (*ended)(void *self);
    /* The terminal_ methods, which the process's handle passes on, and `close`. */
    const ew_handle_vtable *methods;
} ewi_terminal_hooks;

typedef struct ewi_terminal_link {
    const ewi_terminal_hooks *hooks;
    void *self;
    /* The process takes a reference of its own and is the reader, for the EW_STDOUT stream or
     * collector. Writing, and EWI_WRITABLE, are left to the terminal. */
    ewi_port *master;
    /* Becomes the child's stdio and controlling terminal. The keeper holds it open until the root
     * exits, so a root that closes its stdio does not end the output. */
    int slave;
} ewi_terminal_link;

/* Carries out an op whose arguments are ew_spawn_args, from validation to publishing or cleaning
 * up. `terminal` is NULL for a plain process. Otherwise this sets TERM, and owns `slave` and `self`
 * whatever happens; and to end the range, the keeper sends SIGHUP ahead of SIGTERM. */
void ewi_process_spawn(ewi_local *local, ew_op *op, const ewi_terminal_link *terminal);

/* The root's pid, which is also the id of its session. */
pid_t ewi_process_root(const ewi_process *process);

/* The `top` for an ewi_tree_walk of the range; 0 once the range has ended. */
pid_t ewi_process_keeper(const ewi_process *process);

#endif
