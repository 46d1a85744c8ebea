/* Writes given bytes to a child's stdin, and then closes it. */
#ifndef EWI_SUBPROCESS_FEED_H
#define EWI_SUBPROCESS_FEED_H

#include "machine/port.h"

typedef struct ewi_feed {
    ewi_port *port; /* lent */
    char *data;     /* NULL when there is nothing left */
    size_t length;
    size_t written;
} ewi_feed;

/* Copies the bytes. False when out of memory. */
bool ewi_feed_start(ewi_feed *feed, ewi_port *port, const void *data, size_t length);

/* Takes a zeroed feed too. */
void ewi_feed_free(ewi_feed *feed);

#endif
