/* The TCP ports on which the members of a range listen, as the kernel has them. */
#ifndef EWI_SUBPROCESS_LISTENING_H
#define EWI_SUBPROCESS_LISTENING_H

#include "util/buffer.h"

#include <netinet/in.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct ewi_listening {
    uint16_t port;
    pid_t pid;
    size_t rank; /* of that member in the range, parents first */
    char address[INET6_ADDRSTRLEN];
} ewi_listening;

/* Both return 0, or an errno value if something may have been missed. */

/* Notes in `sockets` the network sockets that the members hold. It is quick. */
int ewi_listening_gather(pid_t keeper, ewi_buffer *sockets);

/* Appends an ewi_listening to `found` for each of those that listens in the keeper's own network.
 * For a worker: the kernel goes through its whole table of connections, for milliseconds. */
int ewi_listening_match(pid_t keeper, const ewi_buffer *sockets, ewi_buffer *found);

#endif
