/* A resumable world whose carriers are relays in the test's hands. Each leads to a server of its
 * own on the test's runtime, so that thousands cost little. */
#ifndef TESTS_REMOTE_UNSTEADY_H
#define TESTS_REMOTE_UNSTEADY_H

#include "harness.h"
#include "relay.h"

#include <execworld/provider.h>

typedef struct unsteady unsteady;

/* The loop uses all of it. Once the world is open, a test holds the runtime's lock for the first
 * part, or calls the functions below. */
struct unsteady {
    /* Readies each carrier after the first. May be NULL. */
    void (*plan)(unsteady *self, relay *wire);
    unsigned seed;           /* for `plan` */
    uint64_t offset;         /* the same */
    relay_way way;           /* the same */
    const ew_policy *policy; /* the ceiling of the servers to come */
    uint64_t max_resume_ms;  /* theirs too */
    bool unreachable;
    size_t carriers;

    ewt *t;
    ew_world *world;
    ew_op *first_server;
    relay *wire;
    struct carrier *newest;
};

/* The fixture owns it. Its servers allow a minute. */
unsteady *unsteady_new(ewt *t);

/* Starts to open the world, with `resume_ms` a minute unless `args`, which may be NULL, has one. */
ew_op *unsteady_connect(unsteady *self, const ew_remote_args *args);

/* Both, and waits for the world. */
unsteady *unsteady_open(ewt *t, const ew_remote_args *args);

/* Waits until the link has changed more than `after` times, and is in that state. */
const ew_link *unsteady_await(unsteady *self, ew_link_state state, uint64_t after);

/* Each waits until the client has seen it. No carrier starts in between. */
void unsteady_take_down(unsteady *self);
void unsteady_bring_up(unsteady *self);

/* Lets carriers start again, without waiting. */
void unsteady_allow(unsteady *self);

/* Cuts the carrier, and waits until the client is on another. */
void unsteady_blink(unsteady *self);

/* The newest carrier. It is not cut or freed before the test ends. */
relay *unsteady_keep_wire(unsteady *self);

/* Starts a further server, and returns the socket that leads to it, for the caller to close. */
int unsteady_visit(unsteady *self);

#endif
