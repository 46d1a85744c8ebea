/* What the files of the delayed provider share. Everything here runs on the loop. */
#ifndef EWI_PROVIDERS_DELAYED_DELAYED_H
#define EWI_PROVIDERS_DELAYED_DELAYED_H

#include "util/turns.h"

#include <execworld/delayed.h>
#include <execworld/provider.h>

typedef struct ewi_delayed {
    ew_world *inner;
    const ew_handle_vtable *handle_vtable;
    ew_delayed_args settings;
    uint64_t issued;   /* the id of the latest op */
    ewi_list relays;   /* every pending op, in the order issued */
    ewi_list rules;    /* of ew_delayed_hold, the latest last */
    ewi_list faults;   /* of ew_delayed_inject */
    ewi_list queries;  /* of ew_delayed_held */
    ew_op *shutdown;   /* while it waits for the relays to end */
    ewi_turns changes; /* to files, until they are sent */
    bool disconnected;
} ewi_delayed;

typedef struct ewi_delayed_handle {
    ewi_delayed *world;
    ew_handle *inner;
    ewi_list relays; /* its pending ops, in the order issued */
    bool terminal;
} ewi_delayed_handle;

/* As much of what an op is as decides its order and how it is passed on. */
typedef enum ewi_role {
    EWI_ROLE_FREE,
    EWI_ROLE_TERMINAL_OPEN,
    EWI_ROLE_READ,
    EWI_ROLE_NEXT,
    EWI_ROLE_WRITE,
    EWI_ROLE_END,
    EWI_ROLE_TYPE,
    EWI_ROLE_RESIZE,
    EWI_ROLE_WAIT_INPUT,
    EWI_ROLE_URGENT, /* signal and inspect, on a terminal */
    EWI_ROLE_TERMINATE
} ewi_role;

typedef enum ewi_delayed_stage {
    EWI_STAGE_BEFORE,   /* held, or timed */
    EWI_STAGE_READY,    /* waits for its turn to be sent */
    EWI_STAGE_INNER,    /* the inner world has it, or a piece of it */
    EWI_STAGE_BETWEEN,  /* timed, between two pieces of a write */
    EWI_STAGE_AFTER,    /* held, or timed */
    EWI_STAGE_DUE,      /* waits for its turn to be delivered */
    EWI_STAGE_CLEANING, /* the process that it will not publish is being ended */
    EWI_STAGE_SETTLED
} ewi_delayed_stage;

/* One op on its way through. It lives in the op's memory. */
typedef struct ewi_relay {
    ewi_list in_world;
    ewi_list in_handle;
    ewi_turn turn;
    ewi_delayed *world;
    ewi_delayed_handle *handle; /* NULL for an op on the world */
    ew_op *op;
    ew_op *pending; /* on the inner world */
    ew_op *answer;  /* the inner op that settled last */
    ew_process *doomed;
    uint64_t id;
    uint64_t written; /* by the pieces that have settled */
    ewi_role role;
    ewi_delayed_stage stage;
    ew_code fault;        /* what the test fails it with ... */
    uint32_t fault_point; /* ... and where */
    uint32_t held;        /* the ew_hold values that keep it at its point */
    bool sent;            /* the inner world has seen some of it */
    bool pieces_left;     /* that have not been sent */
    bool blocked;         /* a piece is not going in */
    bool rushed;          /* no point keeps it any more */
    bool released;        /* by a call that has yet to move it on */
    bool draining;        /* a terminate that has rushed the others */
} ewi_relay;

/* What a test asks for by hand. Each call sets only the fields that it has. */
typedef struct ewi_delayed_command {
    uint32_t size;
    uint32_t points; /* ew_hold values */
    const char *name;
    uint32_t past_cancel;
    uint32_t code;
    uint64_t id;
    uint64_t nth;
} ewi_delayed_command;

/* Calls go down this list of files. */

/* ---- world.c ---- */

extern const ew_provider ewi_delayed_provider;

/* `self` points to the inner world, and is left NULL once a delayed world owns that. */
void ewi_delayed_open(void *self, ew_op *op);

/* ---- relay.c ---- */

void ewi_relay_start(ewi_delayed *world, ewi_delayed_handle *handle, ewi_role role, ew_op *op);

/* Ends its wait, and leaves the next step to ewi_relay_proceed. */
void ewi_relay_let_go(ewi_relay *relay);

/* Stops holding up later changes to its paths. */
void ewi_relay_give_way(ewi_relay *relay);

/* Sends and delivers whatever may go now, on the relay's handle. */
void ewi_relay_proceed(ewi_relay *relay);
void ewi_delayed_release_all(ewi_delayed *world);
uint64_t ewi_relay_delay(const ewi_relay *relay, ew_hold point);

/* ---- deliver.c ---- */

void ewi_relay_deliver(ewi_relay *relay);
void ewi_relay_lose(ewi_relay *relay);

/* Goes on with a shutdown, if the last relay has ended. */
void ewi_delayed_relay_ended(ewi_delayed *world);

/* ---- rules.c ---- */

ew_code ewi_delayed_add_hold(ewi_delayed *world, const ewi_delayed_command *asked);
ew_code ewi_delayed_add_fault(ewi_delayed *world, const ewi_delayed_command *asked);
uint32_t ewi_delayed_holds(const ewi_delayed *world, const char *name);
void ewi_delayed_assign_fault(ewi_relay *relay);
void ewi_delayed_free_rules(ewi_delayed *world);

/* Takes a delayed.held op. Newly held ops may then satisfy it. */
void ewi_delayed_add_query(ewi_delayed *world, ew_op *op);
void ewi_delayed_answer_queries(ewi_delayed *world);

#endif
