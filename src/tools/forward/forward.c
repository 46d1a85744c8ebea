/* The handle: takes clients while there is room, tells of those that were failed, and drains. */
#include "forward.h"

#include "machine/tcp.h"
#include "machine/unshared.h"
#include "machine/waiter.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Further clients wait in the kernel's backlog. */
enum {
    CLIENTS_MAX = 4096,
    CONNECTING_MAX = 32 /* so that a crowd does not use up a remote world's max_ops */
};

enum {
    WRITE_BYTES = 256 * 1024, /* a client's writes in flight then match ssh's own window */
    HEAD_BYTES = 1024,        /* of a message, beside its content */
    QUIET_MS = 2000
};

static bool has_room(ewi_listener *listener)
{
    const ewi_forward *forward = EWI_OWNER(listener, ewi_forward, listener);
    return forward->client_count < CLIENTS_MAX && forward->connecting < CONNECTING_MAX;
}

static void on_accepted(ewi_listener *listener, int fd)
{
    ewi_forward_serve(EWI_OWNER(listener, ewi_forward, listener), fd);
}

static void close_forward(void *self)
{
    ewi_forward *forward = self;
    ewi_listener_close(&forward->listener);
    ewi_forward_reset_clients(forward);
    ew_op_release(forward->check);
    ew_op_release(forward->failure);
    free(forward);
}

static const ew_handle_vtable vtable = {.size = sizeof vtable, .close = close_forward};

static size_t largest_write(const ew_world *world)
{
    uint64_t limit = ew_world_info(world)->max_message_bytes;
    return limit > HEAD_BYTES && limit < WRITE_BYTES + HEAD_BYTES ? limit - HEAD_BYTES
                                                                  : WRITE_BYTES;
}

void ewi_forward_publish(ew_op *op, ew_world *world, ew_op *check, int listener)
{
    size_t write_bytes = largest_write(world);
    ewi_forward *forward = malloc(sizeof *forward + write_bytes);
    if (forward)
        *forward = (ewi_forward){.world = world,
                                 .write_bytes = write_bytes,
                                 .listener = {.has_room = has_room, .accepted = on_accepted}};
    if (!forward || !ewi_listener_open(&forward->listener, ew_op_runtime(op), listener)) {
        ew_op_set_error(op, EW_OK, forward ? errno : ENOMEM, "cannot listen");
        ewi_unshared_close(listener);
        free(forward);
        return;
    }
    forward->check = ew_op_retain(check);
    ewi_list_init(&forward->clients);
    ewi_list_init(&forward->waiters);
    ewi_list_init(&forward->drains);
    if (ew_op_publish(op, EW_SLOT_OBJECT, &vtable, forward) == EW_OK)
        ((ew_forwarding *)ew_op_result(op))->port = ewi_tcp_own_port(listener);
}

/* ---- Failures ---- */

static bool answer(void *self, ew_op *op)
{
    ewi_forward *forward = self;
    if (!forward->failure_count)
        return false;
    ew_forward_failure *result = ew_op_result(op);
    const char *message = ew_op_message(forward->failure);
    if (ew_op_check_stop(op) != EW_OK ||
        !(result->message = ew_op_copy(op, message, strlen(message))))
        return true;
    result->code = ew_op_code(forward->failure);
    result->count = forward->failure_count;
    forward->failure_count = 0;
    return true;
}

void ewi_forward_next(void *self, ew_op *op)
{
    ewi_forward *forward = self;
    if (answer(forward, op))
        ew_op_settle(op);
    else
        ewi_waiter_add(&forward->waiters, op);
}

void ewi_forward_note_failure(ewi_forward *forward, ew_op *op)
{
    ew_op_release(forward->failure);
    forward->failure = ew_op_retain(op);
    forward->failure_count++;
    ewi_waiter_review(&forward->waiters, answer, forward);
}

/* ---- Draining ---- */

/* It lives in its op's memory. */
typedef struct drain {
    ewi_waiter *waiter;
    const ewi_forward *forward;
    uint64_t chunks; /* at the last look */
} drain;

/* A slow client is waited for, and a silent server is not. */
static void look_for_silence(ew_op *op, void *user)
{
    drain *self = user;
    if (self->chunks == self->forward->chunks && !self->forward->delivering) {
        ewi_waiter_settle(self->waiter);
        return;
    }
    self->chunks = self->forward->chunks;
    ew_op_set_timer(op, QUIET_MS, look_for_silence, self);
}

void ewi_forward_drain(void *self, ew_op *op)
{
    ewi_forward *forward = self;
    drain *state = ew_op_alloc(op, sizeof *state);
    ewi_waiter *waiter = state ? ewi_waiter_add(&forward->drains, op) : NULL;
    if (!waiter) {
        ew_op_settle(op);
        return;
    }
    *state = (drain){waiter, forward, forward->chunks};
    ewi_listener_close(&forward->listener);
    ew_op_set_effect(op, EW_EFFECT_DONE);
    if (forward->replying)
        ew_op_set_timer(op, QUIET_MS, look_for_silence, state);
    else
        ewi_waiter_settle(waiter);
}

void ewi_forward_note_reply_over(ewi_forward *forward)
{
    forward->replying--;
    for (ewi_waiter *each; !forward->replying && (each = ewi_waiter_first(&forward->drains));)
        ewi_waiter_settle(each);
}
