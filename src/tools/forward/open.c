/* Opens a forward: asks the world whether it may, listens, and makes sure that it is no loop. */
#include "forward.h"
#include "machine/tcp.h"
#include "machine/unshared.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>

/* It lives in its op's memory. */
typedef struct opening {
    ew_world *world;
    ew_op *op;
    const ew_forward_args *args;
    ew_op *pending;
    ew_op *check;
    int listener;
    int decoy;
} opening;

static void finish(opening *self)
{
    ew_op_abandon(self->pending);
    ew_op_release(self->check);
    if (self->listener >= 0)
        ewi_unshared_close(self->listener);
    if (self->decoy >= 0)
        ewi_unshared_close(self->decoy);
    ew_op_settle(self->op);
}

static void on_stop(ew_op *op, void *self)
{
    ew_op_check_stop(op);
    finish(self);
}

static void await(opening *self, ew_op *op, ew_callback next)
{
    self->pending = op;
    if (ew_op_continue(op, next, self) != EW_OK)
        next(NULL, self);
}

/* -1 with the failure recorded. */
static int listen_on(const opening *self, uint32_t port)
{
    int fd = ewi_unshared(ewi_tcp_listen((uint16_t)port));
    if (fd < 0)
        ew_op_set_error(self->op, errno == EADDRINUSE ? EW_BUSY : EW_OK, errno,
                        "cannot listen on 127.0.0.1:%" PRIu32, port);
    return fd;
}

static void publish(opening *self)
{
    int listener = self->listener;
    if (ew_op_check_stop(self->op) != EW_OK)
        return;
    self->listener = -1;
    ewi_forward_publish(self->op, self->world, self->check, listener);
}

static void on_probed(ew_op *probe, void *user)
{
    opening *self = user;
    ew_code code = ew_op_code(probe);
    self->pending = NULL;
    if (code != EW_OK && code != EW_REFUSED)
        ew_op_set_outcome(self->op, probe);
    else if (code == EW_OK && poll(&(struct pollfd){self->decoy, POLLIN, 0}, 1, 0) > 0)
        ew_op_set_error(self->op, EW_INVALID, 0,
                        "port %" PRIu32 " would lead to itself, since the world shares the host's "
                        "network: connect to it directly, or choose another local port",
                        self->args->port);
    else
        publish(self);
    finish(self);
}

/* A port that leads to itself would make clients without end. Only a connection tells whether the
 * world's loopback is the host's, and it goes to a decoy so that the real server is left alone. */
static void probe(opening *self)
{
    self->decoy = listen_on(self, 0);
    if (self->decoy < 0) {
        finish(self);
        return;
    }
    const ew_connect_args *args = EW_ARGS(ew_connect_args, .port = ewi_tcp_own_port(self->decoy),
                                          .policy = self->args->policy);
    await(self, ew_port_connect(self->world, args, NULL), on_probed);
}

static bool has_same_number(const opening *self)
{
    return self->listener >= 0 && ewi_tcp_own_port(self->listener) == self->args->port;
}

static void on_checked(ew_op *check, void *user)
{
    opening *self = user;
    self->pending = NULL;
    self->check = ew_op_retain(check);
    if (ew_op_code(check) == EW_OK)
        self->listener = listen_on(self, self->args->local_port);
    else
        ew_op_set_outcome(self->op, check);
    if (has_same_number(self) && !self->args->local_port) {
        int unlucky = self->listener;
        self->listener = listen_on(self, 0);
        ewi_unshared_close(unlucky);
    }
    if (has_same_number(self)) {
        probe(self);
        return;
    }
    if (self->listener >= 0)
        publish(self);
    finish(self);
}

void ewi_forward_open(void *world, ew_op *op)
{
    const ew_forward_args *args = ew_op_args(op);
    if (args->local_port > UINT16_MAX) {
        ew_op_fail(op, EW_INVALID, 0, "there is no port %" PRIu32, args->local_port);
        return;
    }
    opening *self = ew_op_alloc(op, sizeof *self);
    if (!self) {
        ew_op_settle(op);
        return;
    }
    *self = (opening){.world = world, .op = op, .args = args, .listener = -1, .decoy = -1};
    ew_op_on_stop(op, on_stop, self);
    const ew_connect_args *target = EW_ARGS(ew_connect_args, .port = args->port, .path = args->path,
                                            .cwd = args->cwd, .policy = args->policy);
    await(self, ew_port_check(world, target, NULL), on_checked);
}
