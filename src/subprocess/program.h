/* Starting the keeper program, and what it inherits from the host. */
#ifndef EWI_SUBPROCESS_PROGRAM_H
#define EWI_SUBPROCESS_PROGRAM_H

#include <execworld/provider.h>

#include <stdbool.h>
#include <sys/types.h>

typedef struct ewi_program {
    const char *path; /* configured; else NULL, for the embedded image or the installed copy */
    const char *temp; /* for keepers to remove, should the host be killed */
    int image;        /* a memfd, or -1 before the first start */
} ewi_program;

/* A host that reaps every child frees the pid for reuse, so it is used only where there are no
 * pidfds, as under an old valgrind. */
typedef struct ewi_instance {
    pid_t pid; /* 0 while a forked keeper has yet to tell it */
    int pidfd; /* or -1; the caller's to close */
} ewi_instance;

/* Starts a keeper with `socket` as its descriptor 0, and `argument` unless that is NULL. A failure
 * is recorded in `op`. */
bool ewi_program_start(ewi_program *program, int socket, const char *argument, ew_op *op,
                       ewi_instance *instance);
void ewi_program_close(ewi_program *program);

/* Sets the pidfd of a keeper that has just started. On failure, recorded, it is ended. */
bool ewi_instance_watch(ewi_instance *instance, ew_op *op);

/* The same for a forked keeper at the other end of `socket`, which may have a range already. So a
 * failure only leaves it without a pidfd. One that has exited is reaped, and keeps no pid. */
ewi_instance ewi_instance_adopt(pid_t pid, int socket);

void ewi_instance_signal(ewi_instance instance, int signal);

/* For a keeper that has exited or been killed. The host may have reaped it already. */
void ewi_instance_reap(ewi_instance instance);

/* A digest of the ids, capabilities, umask, no_new_privs, seccomp state and resource limits that a
 * keeper started now, on this thread, would hand on. 0 if it cannot be told. */
uint64_t ewi_program_inheritance(void);

#endif
