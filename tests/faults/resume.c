/* A link that drops and is resumed. All its servers run in this process, and so go short too. */
#include "replay.h"

#include "providers/remote/client/client.h"

#include <sys/socket.h>
#include <unistd.h>

enum {
    RESUME_MS = 2000,
    MOST_CARRIERS = 16
};

typedef struct server {
    int fd;
    ew_world *world;
} server;

static struct {
    ew_runtime *runtime;
    server servers[MOST_CARRIERS];
    size_t count;
    int first_end; /* the client's, until it dials */
} far;

static void on_served(ew_op *op, void *user)
{
    (void)op;
    server *self = user;
    close(self->fd);
    self->fd = -1;
    ew_world_close(self->world);
}

/* Returns a reference to the op. */
static ew_op *serve(server *self)
{
    ew_op *op = ew_serve(self->world,
                         EW_ARGS(ew_serve_args, .input_fd = self->fd, .output_fd = self->fd,
                                 .max_resume_ms = RESUME_MS),
                         NULL);
    if (ew_op_continue(ew_op_retain(op), on_served, self) != EW_OK)
        on_served(NULL, self);
    return op;
}

static void on_opened(ew_op *op, void *user)
{
    server *self = user;
    self->world = ew_op_take_world(op);
    ew_op_release(serve(self));
}

static server *new_server(int *client_end)
{
    int ends[2];
    server *self = &far.servers[far.count++ % MOST_CARRIERS];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    *self = (server){.fd = ends[0]};
    *client_end = ends[1];
    return self;
}

static int connect_anew(void *unused)
{
    (void)unused;
    int end = far.first_end;
    far.first_end = -1;
    server *next = end < 0 ? new_server(&end) : NULL;
    if (next && ew_op_continue(ew_local_open(far.runtime, NULL, NULL), on_opened, next) != EW_OK)
        on_served(NULL, next);
    return end;
}

static ew_world *open_resumable(play *p)
{
    ew_world *served = open_local(p);
    if (!served)
        return NULL;
    ew_runtime_lock(far.runtime = p->t->runtime);
    server *first = new_server(&far.first_end);
    first->world = served;
    p->server = serve(first);
    ew_op *open = ewi_remote_dial(far.runtime, EW_ARGS(ew_remote_args, .resume_ms = RESUME_MS),
                                  (ewi_dialler){connect_anew, NULL});
    if (far.first_end >= 0)
        close(far.first_end);
    far.first_end = -1;
    ew_runtime_unlock(far.runtime);
    return ew_op_take_world(step(p, open));
}

static void cut_and_go_on(play *p)
{
    ew_runtime_lock(far.runtime);
    shutdown(far.servers[(far.count - 1) % MOST_CARRIERS].fd, SHUT_RDWR);
    ew_runtime_unlock(far.runtime);
    ew_op *stat = step(p, ew_fs_stat(p->world, EW_ARGS(ew_path_args, .path = "file"), NULL));
    if (stat)
        step(p, ew_remote_link(p->world, NULL, NULL));
}

const scenario resume_scenario = {
    .open = open_resumable, .act = cut_and_go_on, .may_lose_link = true};
