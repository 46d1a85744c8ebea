/* Namespaces for a keeper, and for a private network.
 *
 * The library starts the keeper program with EWI_SETUP_ARGUMENT, sends an ewi_setup, waits for that
 * process to exit, and reads an ewi_setup_reply. With EWI_SETUP_KEEPER it leaves a keeper behind,
 * as a child of the host's, on the same socket. */
#ifndef EWI_KEEPER_ISOLATE_H
#define EWI_KEEPER_ISOLATE_H

#include <stdbool.h>
#include <stdint.h>

#define EWI_SETUP_ARGUMENT "--namespaces"

typedef enum ewi_setup_kind {
    EWI_SETUP_KEEPER = 1, /* in the network that comes with the request, if any */
    EWI_SETUP_NETWORK,    /* the reply brings it */
    EWI_SETUP_SOCKETS     /* the reply brings them, from the network that comes with the request */
} ewi_setup_kind;

/* A private network travels as these descriptors, in this order. */
typedef enum ewi_network_fd {
    EWI_NETWORK_LISTENER,  /* the proxy's, on every loopback address */
    EWI_NETWORK_NAMESPACE, /* with nothing but a loopback */
    EWI_NETWORK_OWNER,     /* its user namespace; absent if the host needed none */
    EWI_NETWORK_FD_COUNT
} ewi_network_fd;

typedef struct ewi_setup {
    uint32_t magic;
    uint32_t kind;
    uint32_t unix_sockets; /* in a private network: Landlock keeps them from the machine's */
} ewi_setup;

typedef enum ewi_setup_step {
    EWI_STEP_USERS,
    EWI_STEP_MOUNTS,
    EWI_STEP_NETWORK,
    EWI_STEP_FILTER,
    EWI_STEP_PROCESS,
    EWI_STEP_COUNT
} ewi_setup_step;

typedef struct ewi_setup_reply {
    uint32_t magic;
    int32_t error; /* an errno value, or 0 */
    uint32_t step; /* that failed */
    int32_t keeper;
    uint32_t own_pids;
} ewi_setup_reply;

/* Where a keeper is. All is false for an ordinary one. */
typedef struct ewi_isolation {
    bool isolated;
    bool own_users; /* not if it had the privileges to do without */
    bool own_pids;  /* it is pid 1; not where a new /proc cannot be mounted */
} ewi_isolation;

extern ewi_isolation ewi_keeper_isolation;

/* Serves the request on `socket`. It returns only in the keeper that it leaves behind. */
void ewi_isolate(int socket);

#endif
