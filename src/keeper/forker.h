/* Making keepers for a burst of launches. A fork of a keeper costs a fraction of starting one.
 *
 * The library starts the keeper program with EWI_FORKER_ARGUMENT, and sends it EWI_KEEPER_MAGIC
 * with a socket for each keeper that it wants. That keeper is a child of the host's like any other,
 * and its first report is FORKED. If there can be none, the socket gets FAILED and is closed. */
#ifndef EWI_KEEPER_FORKER_H
#define EWI_KEEPER_FORKER_H

#include "keeper/link.h"

#define EWI_FORKER_ARGUMENT "--fork"

/* Returns in each new keeper, with its own socket in the place of the link's. In the forker itself
 * it returns only once the host has hung up or died. */
void ewi_fork_keepers(const ewi_host_link *link);

#endif
