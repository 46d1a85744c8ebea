/* Sockets for a connection to a loopback. Both the keeper and the library make them. */
#ifndef EWI_KEEPER_SOCKETS_H
#define EWI_KEEPER_SOCKETS_H

#include "keeper/rights.h"

#include <errno.h>
#include <sys/socket.h>

/* Gives a TCP socket for IPv4, then one for IPv6 where the system has that, and then -1. False with
 * errno, and then there is none. */
static inline bool ewi_sockets_make(int fds[EWI_NETWORK_FD_COUNT])
{
    fds[0] = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    fds[1] = fds[0] < 0 ? -1 : socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
    fds[2] = -1;
    int error = errno;
    if (fds[1] < 0 && error != EAFNOSUPPORT)
        ewi_rights_close(fds);
    errno = error;
    return fds[0] >= 0;
}

#endif
