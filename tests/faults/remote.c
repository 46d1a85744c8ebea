/* The remote scenarios. Their server runs in this process too, so that both ends go short. */
#include "replay.h"

#include <execworld/provider.h>

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static struct {
    ew_world *world;
    int requests[2];
    int replies[2];
} server;

static void on_served(ew_op *op, void *unused)
{
    (void)op;
    (void)unused;
    close(server.requests[0]);
    close(server.replies[1]);
    ew_world_close(server.world);
}

static bool start_server(play *p)
{
    const ew_serve_args *args =
        EW_ARGS(ew_serve_args, .input_fd = server.requests[0], .output_fd = server.replies[1]);
    ew_runtime_lock(p->t->runtime);
    p->server = ew_serve(server.world, args, NULL);
    bool started = ew_op_continue(ew_op_retain(p->server), on_served, NULL) == EW_OK;
    ew_runtime_unlock(p->t->runtime);
    if (!started) {
        on_served(NULL, NULL);
        step(p, NULL);
    }
    return started;
}

static void write_bridge(char *line, size_t capacity)
{
    snprintf(line, capacity,
             "exec 3<&0 4>/proc/%d/fd/%d; cat <&3 >&4 & exec cat /proc/%d/fd/%d 4>&-", getpid(),
             server.requests[1], getpid(), server.replies[0]);
}

static ew_op *connect_directly(play *p)
{
    char line[128];
    write_bridge(line, sizeof line);
    const ew_remote_args *args = EW_ARGS(ew_remote_args, .carrier = EWT_LIST("sh", "-c", line));
    return ew_remote_open(p->t->runtime, args, NULL);
}

/* The file that is uploaded is the bridge. */
static ew_op *connect_by_upload(play *p)
{
    static const char far_side[] = "printf '#!/bin/sh\\n[ $1 = serve ] || exit 0\\n%s\\n' \"$1\" "
                                   ">\"$0/execworld-linux-$(uname -m)\"\n"
                                   "XDG_CACHE_HOME=$0 PATH=/usr/bin:/bin exec sh";
    char line[128];
    write_bridge(line, sizeof line);
    const ew_remote_args *args =
        EW_ARGS(ew_remote_args, .carrier = EWT_LIST("sh", "-c", far_side, p->t->dir, line),
                .upload = 1, .upload_from = p->t->dir);
    return ew_remote_open(p->t->runtime, args, NULL);
}

static void make_pipes(play *p)
{
    (void)p;
    assert_int_equal(pipe2(server.requests, O_CLOEXEC), 0);
    assert_int_equal(pipe2(server.replies, O_CLOEXEC), 0);
}

static ew_world *open_by(play *p, ew_op *(*connect)(play *))
{
    ew_world *world = NULL;
    server.world = open_local(p);
    if (!server.world)
        on_served(NULL, NULL);
    else if (start_server(p))
        world = ew_op_take_world(step(p, connect(p)));
    close(server.requests[1]);
    close(server.replies[0]);
    return world;
}

static ew_world *open_remote(play *p)
{
    return open_by(p, connect_directly);
}

static ew_world *open_by_upload(play *p)
{
    return open_by(p, connect_by_upload);
}

static void look_once(play *p)
{
    step(p, ew_fs_stat(p->world, EW_ARGS(ew_path_args, .path = "file"), NULL));
}

static void use_remote(play *p)
{
    edit_scenario.act(p);
    if (!p->failed)
        terminal_scenario.act(p);
}

const scenario remote_scenario = {
    .prepare = make_pipes, .open = open_remote, .act = use_remote, .may_lose_link = true};

const scenario upload_scenario = {
    .prepare = make_pipes, .open = open_by_upload, .act = look_once, .may_lose_link = true};
