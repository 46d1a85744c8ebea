/* Throughput through a real sshd on loopback, and round trips through a slow wire. */
#include "../tests/remote/relay.h"
#include "../tests/remote/sshd.h"
#include "bench.h"

#include "providers/remote/client/client.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BULK_BYTES = 256 << 20,
    READ_BYTES = 256 << 10,
    ONE_WAY_MS = 25
};

static pid_t start(char *const *argv, int input, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t pid = 0;
    bench_require(posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ) == 0, argv[0]);
    posix_spawn_file_actions_destroy(&actions);
    return pid;
}

static ew_world *take_world(ew_op *opening)
{
    ew_world *world = ew_op_take_world(bench_wait(opening));
    ew_op_release(opening);
    return world;
}

static void end_world(ew_world *world)
{
    bench_finish(ew_world_shutdown(world, NULL));
    ew_world_close(world);
}

/* ---- Bulk output. Both sides are timed from their first bytes, so that no login counts ---- */

typedef struct bulk {
    ew_world *world;
    char path[4200];
    size_t length;
} bulk;

static sshd server;

static void stop_server(void)
{
    sshd_stop(&server);
}

static double bulk_ours(void *state)
{
    const bulk *job = state;
    const char *const argv[] = {"cat", job->path, NULL};
    ew_op *spawn = bench_wait(ew_spawn(
        job->world, EW_ARGS(ew_spawn_args, .argv = argv, .stdout_mode = EW_STDIO_STREAM), NULL));
    ew_process *process = ew_op_take_process(spawn);
    ew_stream *out = ew_process_take_stream(process, EW_STDOUT);
    double begun = 0;
    size_t total = 0;
    for (size_t length = 1; length > 0; total += length) {
        ew_op *read = bench_wait(ew_stream_read(out, READ_BYTES, NULL));
        begun = total ? begun : bench_now();
        length = ew_op_chunk(read)->length;
        ew_op_release(read);
    }
    double rate = (double)total / (bench_now() - begun);
    bench_require(total == job->length, "bytes were lost");
    ew_stream_close(out);
    ew_process_close(process);
    ew_op_release(spawn);
    return rate;
}

static double bulk_plain(void *state)
{
    static char buffer[READ_BYTES];
    bulk *job = state;
    int ends[2] = {-1, -1};
    bench_require(pipe2(ends, O_CLOEXEC) == 0, "pipe");
    char *argv[] = {(char[]){"ssh"}, (char[]){"-nF"}, server.config, (char[]){SSHD_HOST},
                    (char[]){"cat"}, job->path,       NULL};
    pid_t pid = start(argv, STDIN_FILENO, ends[1]);
    close(ends[1]);
    double begun = 0;
    double last = 0;
    size_t total = 0;
    for (ssize_t length; (length = read(ends[0], buffer, sizeof buffer)) > 0;) {
        last = bench_now();
        begun = total ? begun : last;
        total += (size_t)length;
    }
    close(ends[0]);
    bench_require(waitpid(pid, NULL, 0) == pid && total == job->length, "ssh cat");
    return (double)total / (last - begun);
}

static void measure_bulk(ew_runtime *runtime)
{
    bulk job = {.length = BULK_BYTES * bench_scale()};
    snprintf(job.path, sizeof job.path, "%s/bulk", bench_directory());
    int fd = open(job.path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    bench_require(fd >= 0 && ftruncate(fd, (off_t)job.length) == 0 && close(fd) == 0, job.path);
    bool started = sshd_start(&server);
    atexit(stop_server);
    bench_require(started, "sshd");
    ew_remote_args *args = EW_ARGS(ew_remote_args, .host = SSHD_HOST, .ssh_config = server.config,
                                   .remote_command = EXECWORLD);
    for (int resumable = 0; resumable < 2; resumable++) {
        args->resume_ms = resumable ? 10000 : 0;
        job.world = take_world(ew_remote_open(runtime, args, NULL));
        bench_measure(&(bench_row){.name = resumable ? "remote: bulk output with resume on"
                                                     : "remote: bulk output through ssh",
                                   .baseline_name = "ssh host cat",
                                   .unit = "B/s",
                                   .ours = bulk_ours,
                                   .baseline = bulk_plain,
                                   .state = &job,
                                   .at_least = resumable ? 0.9 : 0.8});
        end_world(job.world);
    }
    unlink(job.path);
}

/* ---- Round trips ---- */

typedef struct slow_peer {
    relay *wire;
    pid_t pid;
    int link;
} slow_peer;

typedef struct trips {
    ew_world *world;
    slow_peer echo;
} trips;

static slow_peer start_slow(char *const *argv)
{
    slow_peer peer = {.wire = relay_new(ONE_WAY_MS)};
    bench_require(peer.wire != NULL, "the relay");
    int far = relay_take_end(peer.wire, RELAY_DOWN);
    peer.pid = start(argv, far, far);
    close(far);
    peer.link = relay_take_end(peer.wire, RELAY_UP);
    return peer;
}

static void stop_slow(slow_peer *peer)
{
    close(peer->link);
    relay_free(peer->wire);
    waitpid(peer->pid, NULL, 0);
}

static double echo_byte(void *state)
{
    int link = ((trips *)state)->echo.link;
    char byte = 0;
    double begun = bench_now();
    bench_require(write(link, &byte, 1) == 1 && read(link, &byte, 1) == 1, "the echo");
    return bench_now() - begun;
}

static double since(double begun, ew_op *op)
{
    bench_finish(op);
    return bench_now() - begun;
}

static double stat_file(void *state)
{
    double begun = bench_now();
    return since(begun,
                 ew_fs_stat(((trips *)state)->world, EW_ARGS(ew_path_args, .path = "small"), NULL));
}

static double read_file(void *state)
{
    double begun = bench_now();
    return since(begun,
                 ew_fs_read(((trips *)state)->world, EW_ARGS(ew_read_args, .path = "small"), NULL));
}

static double edit_file(void *state)
{
    const ew_edit_args *args =
        EW_ARGS(ew_edit_args, .path = "small", .old_text = "x", .new_text = "x+");
    double begun = bench_now();
    return since(begun, ew_fs_edit(((trips *)state)->world, args, NULL));
}

static double patch_files(void *state)
{
    static bool applied;
    const ew_patch_args *args = EW_ARGS(
        ew_patch_args, .reverse = applied,
        .text = "*** Begin Patch\n*** Add File: one\n+1\n*** Add File: two\n+2\n*** End Patch\n");
    applied = !applied;
    double begun = bench_now();
    return since(begun, ew_patch(((trips *)state)->world, args, NULL));
}

static double run_true(void *state)
{
    const ew_run_args *args = EW_ARGS(ew_run_args, .argv = (const char *const[]){"true", NULL});
    double begun = bench_now();
    return since(begun, ew_run(((trips *)state)->world, args, NULL));
}

/* The work itself takes time too, so a target is the count of round trips and a fifth of one. */
static void measure_trips(ew_runtime *runtime)
{
    static const struct {
        const char *name;
        bench_fn run;
        double at_most;
    } rows[] = {{"remote, 50 ms away: stat", stat_file, 1.2},
                {"remote, 50 ms away: small read", read_file, 1.2},
                {"remote, 50 ms away: edit", edit_file, 1.2},
                {"remote, 50 ms away: patch of two files", patch_files, 1.2},
                {"remote, 50 ms away: run true", run_true, 1.2}};
    slow_peer far = start_slow((char *[]){(char[]){EXECWORLD}, (char[]){"serve"}, NULL});
    const ew_remote_args *args = EW_ARGS(ew_remote_args, .cwd = bench_directory());
    trips state = {.world = take_world(ewi_remote_attach(runtime, args, far.link, far.link)),
                   .echo = start_slow((char *[]){(char[]){"cat"}, NULL})};
    bench_finish(
        ew_fs_write(state.world, EW_ARGS(ew_write_args, .path = "small", .text = "x"), NULL));
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        bench_measure(&(bench_row){.name = rows[i].name,
                                   .baseline_name = "one round trip",
                                   .unit = "s",
                                   .ours = rows[i].run,
                                   .baseline = echo_byte,
                                   .state = &state,
                                   .at_most = rows[i].at_most});
    end_world(state.world);
    stop_slow(&far);
    stop_slow(&state.echo);
}

void bench_remote(void)
{
    ew_runtime *runtime = ew_world_runtime(bench_world());
    measure_bulk(runtime);
    measure_trips(runtime);
}
