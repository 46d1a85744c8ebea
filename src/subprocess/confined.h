/* What a process holds because of its policy, from its launch until its handle is closed. */
#ifndef EWI_SUBPROCESS_CONFINED_H
#define EWI_SUBPROCESS_CONFINED_H

#include "core/chore.h"
#include "sandbox/network/network.h"
#include "subprocess/channels.h"
#include "subprocess/keeper.h"

/* Zeroed, it holds nothing. */
typedef struct ewi_confined {
    ewi_placement placement;
    ewi_network_user user;
    ewi_launch_record *record;
    ewi_denials denials;

    bool reviewing; /* a worker looks for denials in the output and on the disk */
    struct {
        ewi_chore chore;
        ew_world *world;
        const ewi_channels *channels;
        ewi_denials found;
        ewi_port_fn done;
        void *user;
    } review;
} ewi_confined;

/* For a worker: notes what is needed to find the denials later. Like the next, it records and
 * returns a failure. */
ew_code ewi_confined_record(ewi_confined *self, const ewi_rules *rules, const char *cwd, ew_op *op);

/* Joins the private network, if the rules have one. */
ew_code ewi_confined_open(ewi_confined *self, const ewi_local *local,
                          const ewi_confinement *confinement, ew_op *op);

/* Makes TCP sockets in the network that the rules give a program, as ewi_sockets_make does. False
 * with the failure recorded. */
bool ewi_confined_sockets(const ewi_local *local, const ewi_rules *rules, ew_op *op,
                          int fds[EWI_NETWORK_FD_COUNT]);

/* For when the range has ended. */
void ewi_confined_leave(ewi_confined *self);

/* For when its output is in too: completes `denials`. If that takes a worker, it is `reviewing`
 * until `done` runs, and must not be freed meanwhile. */
void ewi_confined_review(ewi_confined *self, const ewi_channels *channels, ewi_port_fn done,
                         void *user);
void ewi_confined_free(ewi_confined *self);

#endif
