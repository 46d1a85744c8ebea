#include "unsteady.h"

#include "providers/remote/client/client.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MINUTE_MS = 60000
};

typedef struct carrier {
    struct carrier *older;
    unsteady *owner;
    relay *wire;
    bool kept;
    int fd;
    uint64_t max_resume_ms;
    ew_world *world;
    ew_op *step;
    ew_op *op; /* settles as its server does, once `fd` is closed */
} carrier;

/* ---- A server, as its process would be ---- */

static void on_served(ew_op *serve, void *user)
{
    carrier *self = user;
    close(self->fd);
    ew_world_close(self->world);
    ew_op_set_outcome(self->op, serve);
    ew_op_settle(self->op);
}

static void on_opened(ew_op *open, void *user)
{
    carrier *self = user;
    const ew_serve_args *args = EW_ARGS(ew_serve_args, .input_fd = self->fd, .output_fd = self->fd,
                                        .max_resume_ms = self->max_resume_ms);
    self->world = ew_op_take_world(open);
    self->step = ew_serve(self->world, args, NULL);
    ew_op_stop(ew_op_stop_reason(self->op) == EW_OK ? NULL : self->step, EW_CANCELLED);
    ew_op_continue(self->step, on_served, self);
}

static void on_stop(ew_op *op, void *user)
{
    (void)op;
    ew_op_cancel(((carrier *)user)->step);
}

static void serve(void *user, ew_op *op)
{
    carrier *self = user;
    const ew_local_args *args = EW_ARGS(ew_local_args, .cwd = self->owner->t->dir,
                                        .policy = self->owner->policy, .keeper_pool = EW_NONE);
    self->op = op;
    self->step = ew_local_open(ew_op_runtime(op), args, NULL);
    ew_op_continue(self->step, on_opened, self);
    ew_op_on_stop(op, on_stop, self);
}

static void start_server(unsteady *self, relay *wire, int fd)
{
    static const ew_op_type type = EW_OP_TYPE("unsteady.serve", NULL, NULL);
    carrier *next = calloc(1, sizeof *next);
    *next = (carrier){.older = self->newest,
                      .owner = self,
                      .wire = wire,
                      .fd = fd,
                      .max_resume_ms = self->max_resume_ms};
    self->newest = next;
    next->op = ew_runtime_call(self->t->runtime, &type, serve, next, NULL, NULL);
}

/* ---- Carriers ---- */

static int connect_anew(void *user)
{
    unsteady *self = user;
    if (self->unreachable)
        return -1;
    for (carrier *old = self->newest; old && self->wire; old = old->older) {
        if (old->wire == self->wire && !old->kept) {
            relay_free(old->wire);
            old->wire = self->wire = NULL;
        }
    }
    self->wire = relay_new(0);
    if (self->carriers++ && self->plan)
        self->plan(self, self->wire);
    start_server(self, self->wire, relay_take_end(self->wire, RELAY_DOWN));
    if (!self->first_server)
        self->first_server = self->newest->op;
    return relay_take_end(self->wire, RELAY_UP);
}

int unsteady_visit(unsteady *self)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    ew_runtime_lock(self->t->runtime);
    start_server(self, NULL, ends[0]);
    ew_runtime_unlock(self->t->runtime);
    return ends[1];
}

/* The world is the fixture's, and newer than this, so it has gone. */
static void dispose(void *thing)
{
    unsteady *self = thing;
    for (carrier *each = self->newest; each; each = each->older)
        ew_op_cancel(each->op);
    for (carrier *each; (each = self->newest); free(each)) {
        self->newest = each->older;
        ewt_wait(self->t, each->op);
        ew_op_release(each->op);
        relay_free(each->wire);
    }
    free(self);
}

unsteady *unsteady_new(ewt *t)
{
    unsteady *self = ewt_defer(t, calloc(1, sizeof *self), dispose);
    self->t = t;
    self->max_resume_ms = MINUTE_MS;
    return self;
}

ew_op *unsteady_connect(unsteady *self, const ew_remote_args *args)
{
    ew_remote_args given = args ? *args : (ew_remote_args){.size = sizeof given};
    given.resume_ms = given.resume_ms ? given.resume_ms : MINUTE_MS;
    return ewt_keep(self->t,
                    ewi_remote_dial(self->t->runtime, &given, (ewi_dialler){connect_anew, self}));
}

unsteady *unsteady_open(ewt *t, const ew_remote_args *args)
{
    unsteady *self = unsteady_new(t);
    self->world = ewt_own_world(t, ew_op_take_world(ewt_ok(t, unsteady_connect(self, args))));
    return self;
}

/* ---- Steering ---- */

const ew_link *unsteady_await(unsteady *self, ew_link_state state, uint64_t after)
{
    for (;;) {
        const ew_link_args *args = EW_ARGS(ew_link_args, .wait = 1, .after = after);
        const ew_link *link = ew_op_link(ewt_ok(self->t, ew_remote_link(self->world, args, NULL)));
        if (link->state == state)
            return link;
        if (link->state == EW_LINK_LOST)
            fail_msg("the link is lost: %s", link->reason);
        after = link->changes;
    }
}

/* Returns how often the link had changed. */
static uint64_t cut(unsteady *self, bool unreachable)
{
    uint64_t changes =
        ew_op_link(ewt_ok(self->t, ew_remote_link(self->world, NULL, NULL)))->changes;
    ew_runtime_lock(self->t->runtime);
    self->unreachable = unreachable;
    relay_cut(self->wire);
    ew_runtime_unlock(self->t->runtime);
    return changes;
}

void unsteady_take_down(unsteady *self)
{
    unsteady_await(self, EW_LINK_RECONNECTING, cut(self, true));
}

void unsteady_allow(unsteady *self)
{
    ew_runtime_lock(self->t->runtime);
    self->unreachable = false;
    ew_runtime_unlock(self->t->runtime);
}

void unsteady_bring_up(unsteady *self)
{
    unsteady_allow(self);
    unsteady_await(self, EW_LINK_UP, 0);
}

void unsteady_blink(unsteady *self)
{
    unsteady_await(self, EW_LINK_UP, cut(self, false));
}

relay *unsteady_keep_wire(unsteady *self)
{
    ew_runtime_lock(self->t->runtime);
    relay *wire = self->wire;
    for (carrier *each = self->newest; each; each = each->older)
        each->kept |= each->wire == wire;
    ew_runtime_unlock(self->t->runtime);
    return wire;
}
