/* Has the keeper program make namespaces, which a host with threads cannot do itself. Each call
 * holds up the loop while that program runs, for about a millisecond. Failures are recorded. */
#ifndef EWI_SUBPROCESS_NAMESPACES_H
#define EWI_SUBPROCESS_NAMESPACES_H

#include "keeper/isolate.h"
#include "subprocess/program.h"

/* Where a keeper must be. Only launches that agree on this may share one. */
typedef struct ewi_placement {
    bool isolated;
    bool unix_sockets;
    uint64_t network;       /* the serial number of a private one, or 0 */
    const int *network_fds; /* its descriptors, lent for the launch */
} ewi_placement;

/* As ewi_program_start, for an isolated keeper. `ends` is its socket pair, the host's end first. */
bool ewi_namespaces_start_keeper(ewi_program *program, const ewi_placement *placement,
                                 const int ends[2], ew_op *op, ewi_instance *instance,
                                 bool *own_pids);

/* The caller closes the descriptors. */
bool ewi_namespaces_make_network(ewi_program *program, ew_op *op, int fds[EWI_NETWORK_FD_COUNT]);

/* ewi_sockets_make, inside a private network. */
bool ewi_namespaces_make_sockets(ewi_program *program, const int *network, ew_op *op,
                                 int fds[EWI_NETWORK_FD_COUNT]);

#endif
