/* The state behind an ew_forward. Its sockets are the host's own; the world is reached by public
 * calls alone. */
#ifndef EWI_TOOLS_FORWARD_FORWARD_H
#define EWI_TOOLS_FORWARD_FORWARD_H

#include "machine/listener.h"
#include "util/list.h"

#include <execworld/port.h>

typedef struct ewi_forward {
    ew_world *world;
    ew_op *check; /* whose arguments say where the forward leads */
    ewi_listener listener;
    ewi_list clients;
    size_t client_count;
    size_t connecting;
    size_t replying;   /* the clients whose reply is not over */
    size_t delivering; /* those of them for whom a chunk is held */
    uint64_t chunks;   /* that have been delivered */
    ewi_list drains;

    ewi_list waiters; /* for a failure */
    uint64_t failure_count;
    ew_op *failure; /* the latest, retained; NULL if memory ran out */

    size_t write_bytes;
    char passing[]; /* that many, between a client's socket and a write's own copy */
} ewi_forward;

/* ---- open.c ---- */

void ewi_forward_open(void *world, ew_op *op);

/* ---- forward.c ---- */

/* Publishes a forward, which takes over `listener`, also on failure. That is recorded in `op`. */
void ewi_forward_publish(ew_op *op, ew_world *world, ew_op *check, int listener);

void ewi_forward_next(void *self, ew_op *op);
void ewi_forward_drain(void *self, ew_op *op);

/* Notes that a client will be sent nothing more. */
void ewi_forward_note_reply_over(ewi_forward *forward);

/* Notes that a client was failed by settled `op`, which may be NULL. */
void ewi_forward_note_failure(ewi_forward *forward, ew_op *op);

/* ---- client.c ---- */

/* Takes over a client's socket, and joins it to a new connection in the world. */
void ewi_forward_serve(ewi_forward *forward, int fd);
void ewi_forward_reset_clients(ewi_forward *forward);

#endif
