/* What a process holds because of its policy, from its launch until its handle is closed. */
#ifndef EWI_SUBPROCESS_CONFINED_H
#define EWI_SUBPROCESS_CONFINED_H

#include "sandbox/network/network.h"
#include "subprocess/channels.h"
#include "subprocess/keeper.h"

/* Zeroed, it holds nothing. */
typedef struct ewi_confined {
    ewi_placement placement;
    ewi_network_user user;
    ewi_launch_record *record;
    ewi_denials denials;
} ewi_confined;

/* Joins the private network, if the rules have one. A failure is recorded and returned. */
ew_code ewi_confined_open(ewi_confined *self, const ewi_local *local,
                          const ewi_confinement *confinement, const char *cwd, ew_op *op);

/* Makes TCP sockets in the network that the rules give a program, as ewi_sockets_make does. False
 * with the failure recorded. */
bool ewi_confined_sockets(const ewi_local *local, const ewi_rules *rules, ew_op *op,
                          int fds[EWI_NETWORK_FD_COUNT]);

/* For when the range has ended and its output is in: leaves the network, and completes `denials`.
 */
void ewi_confined_finish(ewi_confined *self, const ewi_channels *channels);
void ewi_confined_free(ewi_confined *self);

#endif
