/* Reads a port as fast as it fills, keeps part of it, and answers ew_process_output. */
#ifndef EWI_SUBPROCESS_COLLECTOR_H
#define EWI_SUBPROCESS_COLLECTOR_H

#include "machine/port.h"
#include "subprocess/retained.h"
#include "subprocess/spill.h"
#include "util/list.h"

typedef struct ewi_collector {
    ewi_port *port; /* lent; NULL for a channel that is not collected */
    ewi_retained kept;
    ewi_spill spill;
    ewi_list readers;
    ewi_port_fn on_end;
    void *user;
    int error; /* output was lost to this, and the rest is thrown away */
    bool keep_spill;
    bool spill_named; /* a reader has been given its path */
    bool ended;
    bool complete; /* ended, or at least holding all that the root wrote */
} ewi_collector;

/* `on_end` runs when the stream has ended. */
void ewi_collector_start(ewi_collector *self, ewi_port *port, const ew_spawn_args *args,
                         ewi_spill_space *space, ewi_port_fn on_end, void *user);

/* Takes in what is waiting, and stops keeping readers of the end waiting for leftovers. */
void ewi_collector_complete(ewi_collector *self);

void ewi_collector_read(ewi_collector *self, ew_op *op);

/* Takes a zeroed one too. A spill file that nobody can have heard of is never kept. */
void ewi_collector_free(ewi_collector *self);

#endif
