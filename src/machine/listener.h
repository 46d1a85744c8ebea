/* A listening socket on the loop. It hands over one client in each turn, while its owner has room.
 */
#ifndef EWI_MACHINE_LISTENER_H
#define EWI_MACHINE_LISTENER_H

#include "core/timer.h"
#include "machine/port.h"

/* Embedded in its owner. Zeroed, it is closed. */
typedef struct ewi_listener ewi_listener;
struct ewi_listener {
    /* Set by the owner. `accepted` takes over a non-blocking socket. */
    bool (*has_room)(ewi_listener *listener);
    void (*accepted)(ewi_listener *listener, int fd);

    ew_runtime *runtime;
    ewi_port *port;
    ewi_timer pause; /* after a failure to accept */
};

/* Takes over `fd`. On failure it sets errno and leaves `fd` to the caller. */
bool ewi_listener_open(ewi_listener *listener, ew_runtime *runtime, int fd);

/* For when there may be room again. Nothing is accepted inside the call. Takes a closed one. */
void ewi_listener_resume(ewi_listener *listener);

void ewi_listener_close(ewi_listener *listener);

#endif
