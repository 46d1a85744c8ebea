/* A small message with a few descriptors. Both the keeper and the library use it. */
#ifndef EWI_KEEPER_RIGHTS_H
#define EWI_KEEPER_RIGHTS_H

#include "keeper/isolate.h"

#include <stddef.h>

/* Sends the descriptors up to the first -1. False with errno. */
bool ewi_rights_send(int socket, void *message, size_t size, const int fds[EWI_NETWORK_FD_COUNT]);

/* `flags` are for recvmsg. Descriptors that did not come are -1. False with errno, and then none
 * came. */
bool ewi_rights_receive(int socket, void *message, size_t size, int fds[EWI_NETWORK_FD_COUNT],
                        int flags);

/* Closes those that are not -1, and makes them so. */
void ewi_rights_close(int fds[EWI_NETWORK_FD_COUNT]);

#endif
