/* What the rows stand on: worlds, a scratch directory, a clock, and a crowd of idle processes. */
#include "stage.h"
#include "bench.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

enum {
    CROWD = 500,
    SPAWNS = 100
};

static char directory[4096];
static ew_runtime *runtimes[2];
static ew_world *worlds[2];
static pid_t *crowd;
static size_t crowd_size;
static int crowd_input = -1;

double bench_now(void)
{
    return (double)uv_hrtime() / 1e9;
}

void bench_fail(const char *what)
{
    fprintf(stderr, "bench: %s (errno: %s)\n", what, strerror(errno));
    exit(1);
}

const char *bench_directory(void)
{
    if (!directory[0]) {
        const char *temp = getenv("TMPDIR");
        snprintf(directory, sizeof directory, "%s/execworld-bench-XXXXXX", temp ? temp : "/tmp");
        bench_require(mkdtemp(directory) != NULL, "mkdtemp");
    }
    return directory;
}

/* A pending op on the attached runtime is the one that refuses to be waited for. */
ew_op *bench_wait(ew_op *op)
{
    while (ew_op_wait(op) == EW_INVALID && !ew_op_settled(op))
        uv_run(uv_default_loop(), UV_RUN_ONCE);
    bench_require(ew_op_code(op) == EW_OK, ew_op_message(op));
    return op;
}

void bench_finish(ew_op *op)
{
    ew_op_release(bench_wait(op));
}

static ew_world *world_on(size_t kind, uv_loop_t *loop)
{
    if (worlds[kind])
        return worlds[kind];
    bench_require(ew_runtime_new(EW_ARGS(ew_runtime_args, .loop = loop), &runtimes[kind]) == EW_OK,
                  "ew_runtime_new");
    ew_op *op = bench_wait(
        ew_local_open(runtimes[kind], EW_ARGS(ew_local_args, .cwd = bench_directory()), NULL));
    worlds[kind] = ew_op_take_world(op);
    ew_op_release(op);
    return worlds[kind];
}

ew_world *bench_world(void)
{
    return world_on(0, uv_default_loop());
}

ew_world *bench_threaded_world(void)
{
    return world_on(1, NULL);
}

double bench_spawn_true(void *unused)
{
    (void)unused;
    char program[] = "/bin/true";
    char *argv[] = {program, NULL};
    double start = bench_now();
    for (int i = 0; i < SPAWNS; i++) {
        pid_t pid;
        bench_require(!posix_spawn(&pid, program, NULL, NULL, argv, environ) &&
                          waitpid(pid, NULL, 0) == pid,
                      "posix_spawn");
    }
    return (bench_now() - start) / SPAWNS;
}

/* Each is a `cat` on one pipe, so they end with this program whatever becomes of it. */
static void gather_crowd(void)
{
    char program[] = "/bin/cat";
    char *argv[] = {program, NULL};
    int ends[2];
    size_t wanted = CROWD * bench_scale();
    crowd = calloc(wanted, sizeof *crowd);
    if (!crowd || pipe2(ends, O_CLOEXEC)) {
        bench_require(false, "the crowd");
        return;
    }
    crowd_input = ends[1];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    for (; crowd_size < wanted; crowd_size++)
        bench_require(!posix_spawn(&crowd[crowd_size], program, &actions, NULL, argv, environ),
                      "posix_spawn");
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
}

void bench_crowd(bool present)
{
    if (present && !crowd)
        gather_crowd();
    if (present || !crowd)
        return;
    close(crowd_input);
    while (crowd_size)
        waitpid(crowd[--crowd_size], NULL, 0);
    free(crowd);
    crowd = NULL;
}

double bench_rss(void)
{
    size_t bytes = 0;
    bench_require(uv_resident_set_memory(&bytes) == 0, "resident memory");
    return (double)bytes;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
    (void)status;
    (void)type;
    (void)where;
    return remove(path);
}

void bench_strike_stage(void)
{
    bench_crowd(false);
    for (size_t kind = 0; kind < 2; kind++) {
        ew_world_close(worlds[kind]);
        ew_runtime_close(runtimes[kind]);
    }
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    if (directory[0])
        nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
