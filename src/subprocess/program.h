/* Starting the keeper program, and what it inherits from the host. */
#ifndef EWI_SUBPROCESS_PROGRAM_H
#define EWI_SUBPROCESS_PROGRAM_H

#include <stdint.h>

typedef struct ewi_program {
    const char *path; /* NULL while the embedded image is to be tried */
    int image;        /* a memfd, or -1 before the first start */
} ewi_program;

/* Starts a keeper with `socket` as its descriptor 0. Returns its pidfd, or -errno. */
int ewi_program_start(ewi_program *program, int socket);
void ewi_program_close(ewi_program *program);

void ewi_program_signal(int pidfd, int signal);

/* For a keeper that has exited or been killed. The host may have reaped it already. */
void ewi_program_reap(int pidfd);

/* A digest of the ids, capabilities, umask, no_new_privs, seccomp state and resource limits that a
 * keeper started now, on this thread, would hand on. 0 if it cannot be told. */
uint64_t ewi_program_inheritance(void);

#endif
