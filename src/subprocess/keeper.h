/* The library's side of its keepers: a connection to each, and a world's pool of idle ones. */
#ifndef EWI_SUBPROCESS_KEEPER_H
#define EWI_SUBPROCESS_KEEPER_H

#include "keeper/protocol.h"
#include "machine/port.h"
#include "subprocess/namespaces.h"
#include "util/buffer.h"
#include "util/list.h"

typedef struct ewi_keeper ewi_keeper;

typedef struct ewi_pool {
    ew_runtime *runtime;
    ewi_program program;
    ewi_list idle;
    size_t idle_count;
    size_t idle_limit;
    size_t running;     /* keepers not yet seen to have exited, whether busy, idle or retired */
    ewi_keeper *forker; /* makes the new keepers during a burst; else NULL */
    ewi_port_fn on_exit;
    void *user;
} ewi_pool;

/* Starts a keeper ahead of the launch that will need it. Returns how that went, and records
 * nothing. */
ew_code ewi_pool_prime(ewi_pool *pool, bool isolated);

/* Retires the idle keepers, and keeps none from now on. */
void ewi_pool_drain(ewi_pool *pool);

typedef struct ewi_keeper_listener {
    /* After FAILED or EMPTY, the keeper is no longer the listener's. */
    void (*report)(void *user, const ewi_report *report);
    /* Nor after this: it died. With `untouched`, it had not read the launch. With `emptied`, the
     * kernel ended its whole range first, as it does for the pid 1 of a namespace. */
    void (*lost)(void *user, bool untouched, bool emptied);
} ewi_keeper_listener;

/* Sends a launch to an idle keeper or a new one. `message`, a request and its launch, is taken.
 * `fds` has -1 for those absent, and stays the caller's. NULL with a failure recorded in `op`. */
ewi_keeper *ewi_keeper_launch(ewi_pool *pool, const ewi_placement *placement, ew_op *op,
                              ewi_buffer *message, const int fds[EWI_FD_COUNT],
                              const ewi_keeper_listener *listener, void *user);

void ewi_keeper_terminate(ewi_keeper *keeper);

/* One at a time, and only after STARTED. The answer is SIGNALLED, or the range's end. */
void ewi_keeper_signal(ewi_keeper *keeper, ewi_request_kind kind, int signal);

/* Stops listening to a keeper whose range cannot be ended. It exits soon after. */
void ewi_keeper_abandon(ewi_keeper *keeper);

#endif
