/* Reads a port as fast as it fills, keeps part of it, and answers ew_process_output. */
#ifndef EWI_SUBPROCESS_COLLECTOR_H
#define EWI_SUBPROCESS_COLLECTOR_H

#include "machine/port.h"
#include "subprocess/retained.h"
#include "subprocess/spill.h"
#include "util/list.h"

/* What the collectors of one world share. */
typedef struct ewi_collecting {
    ewi_spill_space spills;
    char scratch[16 * 1024];
} ewi_collecting;

typedef struct ewi_collector {
    ewi_port *port; /* lent; NULL for a channel that is not collected */
    ewi_collecting *shared;
    ewi_retained kept;
    ewi_spill *spill;
    uint64_t overflow_limit; /* of a spill file that is yet to be needed; else 0 */
    ewi_list readers;
    ewi_port_fn on_end;
    void *user;
    int error; /* output was lost to this, and the rest is thrown away */
    bool keep_spill;
    bool spill_named; /* a reader has been given its path */
    bool ended;
    bool complete; /* ended, or at least holding all that the root wrote */
} ewi_collector;

/* `on_end` runs when the stream has ended, and again when its spill file has caught up. */
void ewi_collector_start(ewi_collector *self, ewi_port *port, ew_channel channel,
                         const ew_spawn_args *args, ewi_collecting *shared, ewi_port_fn on_end,
                         void *user);

/* Takes in what is waiting, and stops keeping readers of the end waiting for leftovers. */
void ewi_collector_complete(ewi_collector *self);

/* For after ewi_port_finish: takes in the rest, even if the spill file is behind. */
void ewi_collector_finish(ewi_collector *self);

void ewi_collector_read(ewi_collector *self, ew_op *op);

/* Takes a zeroed one too. A spill file that nobody can have heard of is never kept. */
void ewi_collector_free(ewi_collector *self);

#endif
