/* A real OpenSSH server on a loopback port, with throwaway keys and a config of its own. */
#ifndef TESTS_REMOTE_SSHD_H
#define TESTS_REMOTE_SSHD_H

#include <stdbool.h>
#include <sys/types.h>

/* The destinations in its client config. Host key checking is on for all of them. */
#define SSHD_HOST "far"           /* a connection for each session */
#define SSHD_SHARED_HOST "shared" /* sessions on one connection, after sshd_share */
#define SSHD_STRANGER "stranger"  /* the same server, but its key is not known */

typedef struct sshd {
    char directory[256]; /* also HOME on the far side, so the user's rc files stay out of it */
    char config[300];    /* for ssh -F */
    pid_t server;
    pid_t master;
    int log;
    int master_input;
    int master_output;
} sshd;

/* Each says on stderr why it fails. Call sshd_stop in any case. */
bool sshd_start(sshd *self);
bool sshd_start_permitting(sshd *self, unsigned port); /* that loopback port for ssh -L, too */
bool sshd_share(sshd *self);
void sshd_stop(sshd *self);

#endif
