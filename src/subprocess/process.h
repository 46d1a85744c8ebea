/* A local process: one managed range, from its launch until it has ended and its handle is closed.
 */
#ifndef EWI_SUBPROCESS_PROCESS_H
#define EWI_SUBPROCESS_PROCESS_H

#include "pty/terminal.h"
#include "subprocess/confined.h"
#include "subprocess/subprocess.h"

typedef struct ewi_process {
    ewi_subprocess *part;
    ewi_list link;
    ew_op *spawn;       /* until it settles */
    const char *cwd;    /* in its memory */
    ewi_keeper *keeper; /* NULL once the range has ended, or is out of sight */
    ewi_terminal *terminal;
    ewi_channels channels;
    ewi_confined confined;
    pid_t root; /* 0 until it runs */
    pid_t keeper_pid;
    uint64_t started; /* when the root was first known to run, as ewi_survey_clock counts */
    ew_status status;
    bool exited;
    bool empty;   /* reported so; the status says it once the output has ended too */
    bool emptied; /* by the kernel, when the keeper was killed */
    bool terminating;
    bool stuck;
    int stuck_error;
    bool held; /* by a handle */
    ewi_list waits;
    ewi_list signals; /* not yet sent */
    ew_op *signal;    /* sent, and not yet answered */
} ewi_process;

/* NULL with the failure recorded in `spawn`. */
ewi_process *ewi_process_new(ewi_subprocess *part, ew_op *spawn);

/* Takes `message` to a keeper. From here on the process settles its spawn and frees itself, unless
 * this records a failure and returns false. */
bool ewi_process_launch(ewi_process *process, ewi_buffer *message, const int fds[EWI_FD_COUNT]);

/* For one that was never launched. Takes NULL. */
void ewi_process_free(ewi_process *process);

/* Begins to end the range, unless that has begun. It may free a process that no handle holds. */
void ewi_process_end(ewi_process *process);

/* ---- The handle's side, in methods.c ---- */

extern const ew_handle_vtable ewi_process_vtable;

/* Settles the waits that can be settled by now. */
void ewi_process_review(void *process);

/* Settles the signal that was sent with the keeper's answer, and goes on to the next. */
void ewi_process_signalled(ewi_process *process, int error);

/* ---- ports.c ---- */

void ewi_process_ports(void *process, ew_op *op);

#endif
