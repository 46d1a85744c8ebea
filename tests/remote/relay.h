/* A wire that can be delayed, held, cut and watched. A thread carries each direction. */
#ifndef TESTS_REMOTE_RELAY_H
#define TESTS_REMOTE_RELAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct relay relay;

typedef enum relay_way {
    RELAY_UP, /* from the client */
    RELAY_DOWN
} relay_way;

/* Each direction takes `delay_ms`. NULL on failure. */
relay *relay_new(unsigned delay_ms);

/* The socket of the side that sends that way, which the caller closes. */
int relay_take_end(relay *self, relay_way way);

/* While it is held, one direction delivers nothing, not even its end. */
void relay_hold(relay *self, relay_way way, bool held);

/* Waits until something is kept back by a hold. */
void relay_await_held(relay *self, relay_way way);

/* Breaks both directions: now, or once so many bytes in all have gone one way. */
void relay_cut(relay *self);
void relay_cut_at(relay *self, relay_way way, uint64_t offset);

/* The same, counted from the end of so many lines. */
void relay_cut_after_lines(relay *self, relay_way way, unsigned lines, uint64_t offset);

/* Puts bytes of the caller's own on the wire. */
void relay_inject(relay *self, relay_way way, const void *data, size_t length);

uint64_t relay_carried(relay *self, relay_way way);

/* How often bytes have come down after some went up. */
unsigned relay_round_trips(relay *self);

/* Cuts it first. Takes NULL. */
void relay_free(relay *self);

#endif
