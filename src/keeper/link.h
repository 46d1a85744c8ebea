/* The keeper's end of its socket, and its watch on the host. */
#ifndef EWI_KEEPER_LINK_H
#define EWI_KEEPER_LINK_H

#include "keeper/child.h"

typedef struct ewi_host_link {
    int socket;
    int host; /* a pidfd, or -1: a fork of the host can keep the socket open past its death */
} ewi_host_link;

/* Reads one request, and for a launch fills `child`, which ewi_host_link_release then frees.
 * `*error` is set for a launch that arrived but cannot be carried out. False when the host is gone,
 * or does not speak this protocol. */
bool ewi_host_link_receive(const ewi_host_link *link, ewi_keeper_request *request, ewi_child *child,
                           int *error);
void ewi_host_link_release(ewi_child *child);

/* Reports gather until the flush, so that the host wakes once for an exit and an empty range. */
void ewi_host_link_report(const ewi_host_link *link, ewi_report report);
void ewi_host_link_flush(const ewi_host_link *link);

#endif
