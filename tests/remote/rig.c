#include "rig.h"

#include "providers/remote/client/client.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_OPTIONS = 8
};

const char *rig_command(void)
{
    const char *command = getenv("EWT_EXECWORLD");
    if (!command)
        fail_msg("EWT_EXECWORLD must be the path of the execworld command");
    return command;
}

static void stop_rig(void *thing)
{
    rig *self = thing;
    relay_free(self->wire);
    if (self->server > 0)
        waitpid(self->server, NULL, 0);
    char said[8192] = "";
    ssize_t length = pread(self->errors, said, sizeof said - 1, 0);
    close(self->errors);
    free(self);
    if (length > 0 &&
        (strncmp(said, "execworld: ", 11) != 0 || strcspn(said, "\n") + 1 < strlen(said)))
        fail_msg("the server said more than why it ended: %s", said);
}

static pid_t spawn_server(ewt *t, const char *const *options, int link, int errors)
{
    char *argv[MAX_OPTIONS + 3] = {ewt_format(t, "%s", rig_command()), ewt_format(t, "serve")};
    for (size_t i = 0; options && i < MAX_OPTIONS && options[i]; i++)
        argv[i + 2] = ewt_format(t, "%s", options[i]);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, link, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, link, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, t->dir);
    pid_t pid = 0;
    int error = posix_spawn(&pid, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    assert_int_equal(error, 0);
    return pid;
}

rig *rig_start(ewt *t, const char *const *options)
{
    rig *self = ewt_defer(t, calloc(1, sizeof *self), stop_rig);
    self->errors = memfd_create("stderr", MFD_CLOEXEC);
    self->wire = relay_new(0);
    assert_true(self->errors >= 0 && self->wire);
    int link = relay_take_end(self->wire, RELAY_DOWN);
    self->server = spawn_server(t, options, link, self->errors);
    close(link);
    return self;
}

ew_op *rig_connect(ewt *t, rig *self, const ew_remote_args *args)
{
    int link = relay_take_end(self->wire, RELAY_UP);
    ew_op *op = ewi_remote_attach(t->runtime, args, link, link);
    close(link);
    return ewt_keep(t, op);
}

ew_world *rig_world(ewt *t, ew_op *opening)
{
    return ewt_own_world(t, ew_op_take_world(ewt_ok(t, opening)));
}

rig *rig_open(ewt *t, const char *const *options, const ew_remote_args *args)
{
    rig *self = rig_start(t, options);
    self->world = rig_world(t, rig_connect(t, self, args));
    return self;
}

int rig_await_server(rig *self)
{
    int status = 0;
    assert_int_equal(waitpid(self->server, &status, 0), self->server);
    self->server = 0;
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

ew_op *rig_via(ewt *t, const char *script, const ew_remote_args *args)
{
    ew_remote_args via = args ? *args : (ew_remote_args){.size = sizeof via};
    via.carrier = EWT_LIST("sh", "-c", script, rig_command());
    return ewt_keep(t, ew_remote_open(t->runtime, &via, NULL));
}

static void stop_sshd(void *server)
{
    sshd_stop(server);
    free(server);
}

const sshd *rig_sshd(ewt *t)
{
    sshd *server = ewt_defer(t, calloc(1, sizeof *server), stop_sshd);
    assert_true(sshd_start(server));
    return server;
}

typedef struct serving {
    ewt *t;
    ew_op *op;
} serving;

/* The fixture disposes of things in reverse: the client before this, and the served world after. */
static void await_serving(void *thing)
{
    serving *server = thing;
    ewt_wait(server->t, server->op);
    ew_op_release(server->op);
    free(server);
}

ew_world *rig_serve(ewt *t, ew_world *served, const ew_remote_args *args)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    serving *server = ewt_defer(t, calloc(1, sizeof *server), await_serving);
    server->t = t;
    server->op =
        ew_serve(served, EW_ARGS(ew_serve_args, .input_fd = ends[0], .output_fd = ends[0]), NULL);
    ew_op *opening = ewt_keep(t, ewi_remote_attach(t->runtime, args, ends[1], ends[1]));
    close(ends[0]);
    close(ends[1]);
    return rig_world(t, opening);
}

ew_process *rig_spawn(ewt *t, ew_world *world, const char *line, int32_t *pid)
{
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", line), .control = 1,
                .stdin_mode = EW_STDIO_STREAM, .stdout_mode = EW_STDIO_STREAM,
                .stderr_mode = EW_STDIO_STREAM);
    ew_op *op = ewt_ok(t, ew_spawn(world, args, NULL));
    if (pid)
        *pid = ew_op_spawned(op)->pid;
    return ewt_own(t, ew_op_take_process(op));
}

ew_op **rig_block_writes(ewt *t, ew_stream *stream, size_t count)
{
    enum {
        UNCOUNTED = 8,
        OVER_A_PIPE = 2 << 20
    };
    const char *zeros = ewt_alloc(t, OVER_A_PIPE);
    ew_op **writes = ewt_alloc(t, (UNCOUNTED + count) * sizeof *writes);
    for (size_t i = 0; i < UNCOUNTED + count; i++)
        writes[i] = ewt_keep(t, ew_stream_write(stream, zeros, i ? 1 : OVER_A_PIPE, NULL));
    return writes + UNCOUNTED;
}

const char *rig_run(ewt *t, ew_world *world, const char *line)
{
    const ew_run_result *result =
        ew_op_run(ewt_ok(t, ew_run(world, EW_ARGS(ew_run_args, .command = line), NULL)));
    if (result->status->exit_code != 0)
        fail_msg("`%s` failed: %s", line, result->err->data);
    return result->out->data;
}

int32_t rig_await_pid(ewt *t, const char *name)
{
    const ew_watch_args *args = EW_ARGS(ew_watch_args, .path = ewt_path(t, name));
    ew_watch *watch = ewt_own(t, ew_op_take_watch(ewt_ok(t, ew_fs_watch(t->world, args, NULL))));
    while (!ewt_exists(t, name) || !strchr(ewt_get(t, name, NULL), '\n'))
        ewt_ok(t, ew_watch_next(watch, NULL));
    ewt_drop(t, watch);
    return (int32_t)strtol(ewt_get(t, name, NULL), NULL, 10);
}
