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

/* Appends an ewi_listening to `found` for each such socket in the keeper's own network. Returns 0,
 * or an errno value if some may have been missed. */
int ewi_listening_find(pid_t keeper, ewi_buffer *found);

#endif
