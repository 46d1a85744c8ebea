/* Spawning, collecting and terminating, and what idle processes cost. */
#include "bench.h"
#include "live.h"
#include "processes_peers.h"

#include <execworld/local.h>

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    SPAWNS = 40,
    SLOW_SPAWNS = 2, /* for a peer that copies a large host's page tables */
    BURST = 100,
    KILLS = 15,
    LIVE = 1000,
    GIB = 1 << 30
};

/* ---- The bare calls, with the stdio that a default spawn has ---- */

typedef struct bare_child {
    pid_t pid;
    int pipes[2];
} bare_child;

static bare_child bare_spawn(const char *const *argv)
{
    bare_child child = {0};
    int out[2] = {-1, -1}, err[2] = {-1, -1};
    bench_require(pipe2(out, O_CLOEXEC) == 0 && pipe2(err, O_CLOEXEC) == 0, "pipe2");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err[1], STDERR_FILENO);
    char *const *words;
    memcpy(&words, &argv, sizeof words);
    bench_require(posix_spawn(&child.pid, argv[0], &actions, NULL, words, environ) == 0, argv[0]);
    posix_spawn_file_actions_destroy(&actions);
    close(out[1]);
    close(err[1]);
    child.pipes[0] = out[0];
    child.pipes[1] = err[0];
    return child;
}

/* Returns how many bytes it wrote. */
static size_t bare_finish(bare_child child)
{
    static char buffer[64 * 1024];
    size_t total = 0;
    for (int i = 0; i < 2; i++) {
        for (ssize_t count; (count = read(child.pipes[i], buffer, sizeof buffer)) > 0;)
            total += (size_t)count;
        close(child.pipes[i]);
    }
    bench_require(waitpid(child.pid, NULL, 0) == child.pid, "waitpid");
    return total;
}

static ew_process *start(ew_world *world, const char *const *argv, pid_t *pid)
{
    ew_op *op = bench_wait(ew_spawn(world, EW_ARGS(ew_spawn_args, .argv = argv), NULL));
    ew_process *process = ew_op_take_process(op);
    if (pid)
        *pid = ew_op_spawned(op)->pid;
    ew_op_release(op);
    return process;
}

/* ---- Spawning ---- */

typedef void (*spawner)(void *world);

typedef struct contest {
    ew_world *world;
    spawner ours, theirs;
    size_t count;
} contest;

static void true_with_spawn(void *world)
{
    ew_process *process = start(world, LIST("/bin/true"), NULL);
    bench_finish(ew_process_wait(process, EW_EVENT_QUIESCENT, NULL));
    ew_process_close(process);
}

static void true_with_run(void *world)
{
    bench_finish(ew_run(world, EW_ARGS(ew_run_args, .argv = LIST("/bin/true")), NULL));
}

static void true_bare(void *unused)
{
    (void)unused;
    bare_finish(bare_spawn(LIST("/bin/true")));
}

static double time_spawns(const contest *self, spawner once)
{
    size_t count = self->count * bench_scale();
    double begun = bench_now();
    for (size_t i = 0; i < count; i++)
        once(self->world);
    return (bench_now() - begun) / (double)count;
}

static double our_spawns(void *self)
{
    return time_spawns(self, ((contest *)self)->ours);
}

static double their_spawns(void *self)
{
    return time_spawns(self, ((contest *)self)->theirs);
}

static void compare(const char *name, const char *rival, contest terms, double at_most)
{
    bench_measure(&(bench_row){.name = name,
                               .baseline_name = rival,
                               .unit = "s",
                               .ours = our_spawns,
                               .baseline = their_spawns,
                               .state = &terms,
                               .at_most = at_most,
                               .runs = 15});
}

static void compare_with_all(const char *name, size_t peer_count)
{
    ew_world *world = bench_world();
    compare(name, "posix_spawn + waitpid", (contest){world, true_with_spawn, true_bare, SPAWNS},
            1.3);
    compare(name, "uv_spawn", (contest){world, true_with_spawn, bench_true_with_libuv, peer_count},
            0);
#ifdef BENCH_HAS_GLIB
    compare(name, "GSubprocess",
            (contest){world, true_with_spawn, bench_true_with_glib, peer_count}, 0);
#endif
}

static void measure_spawning(void)
{
    const char *bare = "posix_spawn + waitpid";
    compare_with_all("spawn to quiescence", SPAWNS);
    compare("ew_run, threaded", bare,
            (contest){bench_threaded_world(), true_with_run, true_bare, SPAWNS}, 0);

    ew_op *open = bench_wait(ew_local_open(ew_world_runtime(bench_world()),
                                           EW_ARGS(ew_local_args, .keeper_pool = EW_NONE), NULL));
    ew_world *unpooled = ew_op_take_world(open);
    ew_op_release(open);
    compare("spawn to quiescence, a fresh keeper each", bare,
            (contest){unpooled, true_with_spawn, true_bare, SPAWNS / 4}, 0);
    bench_finish(ew_world_shutdown(unpooled, NULL));
    ew_world_close(unpooled);

    /* Small pages, as most of a real host's heap has. */
    char *ballast = mmap(NULL, GIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bench_require(ballast != MAP_FAILED, "1 GiB of memory");
    madvise(ballast, GIB, MADV_NOHUGEPAGE);
    memset(ballast, 1, GIB);
    compare_with_all("spawn to quiescence, 1 GiB host", SLOW_SPAWNS);
    munmap(ballast, GIB);
}

/* ---- A burst: all are started, and then all are waited for ---- */

/* Opening the world counts, and so does its shutdown, which waits for the last keeper. */
static double our_burst(void *unused)
{
    (void)unused;
    ew_op *runs[BURST];
    double begun = bench_now();
    ew_op *open = bench_wait(ew_local_open(ew_world_runtime(bench_world()), NULL, NULL));
    ew_world *world = ew_op_take_world(open);
    ew_op_release(open);
    for (size_t i = 0; i < BURST; i++)
        runs[i] = ew_run(world, EW_ARGS(ew_run_args, .argv = LIST("/bin/true")), NULL);
    for (size_t i = 0; i < BURST; i++)
        bench_finish(runs[i]);
    bench_finish(ew_world_shutdown(world, NULL));
    ew_world_close(world);
    return bench_now() - begun;
}

static double bare_burst(void *unused)
{
    (void)unused;
    bare_child children[BURST];
    double begun = bench_now();
    for (size_t i = 0; i < BURST; i++)
        children[i] = bare_spawn(LIST("/bin/true"));
    for (size_t i = 0; i < BURST; i++)
        bare_finish(children[i]);
    return bench_now() - begun;
}

/* ---- Collecting ---- */

static const char *const *flood(void)
{
    static char count[32];
    static const char *const argv[] = {"/bin/dd",     "if=/dev/zero", "bs=64K",
                                       "status=none", count,          NULL};
    snprintf(count, sizeof count, "count=%zu", GIB / 65536 * bench_scale());
    return argv;
}

static double collect(void *growth)
{
    double memory = bench_rss(), begun = bench_now();
    ew_process *process = start(bench_world(), flood(), NULL);
    ew_op *op = bench_wait(
        ew_process_output(process, EW_ARGS(ew_output_args, .wait = EW_OUTPUT_END), NULL));
    double seconds = bench_now() - begun;
    bench_require(ew_op_output(op)->total == GIB * bench_scale(), "all of the output");
    memory = bench_rss() - memory;
    if (memory > *(double *)growth)
        *(double *)growth = memory;
    ew_op_release(op);
    ew_process_close(process);
    return (double)(GIB * bench_scale()) / seconds;
}

static double read_bare(void *unused)
{
    (void)unused;
    double begun = bench_now();
    bench_require(bare_finish(bare_spawn(flood())) == GIB * bench_scale(), "all of the output");
    return (double)(GIB * bench_scale()) / (bench_now() - begun);
}

static void measure_collecting(void)
{
    double growth = 0;
    bench_measure(&(bench_row){.name = "collect 1 GiB",
                               .baseline_name = "read loop",
                               .unit = "B/s",
                               .ours = collect,
                               .baseline = read_bare,
                               .state = &growth,
                               .at_least = 0.9,
                               .runs = 5});
    bench_report("collect 1 GiB: the host's growth", growth, "B");
}

/* ---- Passing through the command ---- */

/* Of this process, and of every descendant that has been waited for. */
static double cpu_seconds(void)
{
    struct rusage own, others;
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &others);
    const struct timeval parts[] = {own.ru_utime, own.ru_stime, others.ru_utime, others.ru_stime};
    double seconds = 0;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        seconds += (double)parts[i].tv_sec + (double)parts[i].tv_usec / 1e6;
    return seconds;
}

static double cpu_to_drain(const char *const *argv)
{
    double before = cpu_seconds();
    bench_require(bare_finish(bare_spawn(argv)) == GIB * bench_scale(), "all of the output");
    return cpu_seconds() - before;
}

static double pass_through_command(void *unused)
{
    (void)unused;
    const char *const *dd = flood();
    return cpu_to_drain(LIST(EXECWORLD, "run", "--", dd[0], dd[1], dd[2], dd[3], dd[4]));
}

static double pass_through_pipe(void *unused)
{
    (void)unused;
    return cpu_to_drain(flood());
}

/* ---- Terminating ---- */

/* Both sides wait for the child to finish loading, so that they end the same thing. */
static void let_settle(void)
{
    usleep(3000);
}

static double terminate(void *unused)
{
    (void)unused;
    size_t count = KILLS * bench_scale();
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        ew_process *process = start(bench_world(), LIST("/bin/sleep", "20"), NULL);
        let_settle();
        seconds -= bench_now();
        bench_finish(ew_process_terminate(process, NULL));
        seconds += bench_now();
        ew_process_close(process);
    }
    return seconds / (double)count;
}

static double kill_bare(void *unused)
{
    (void)unused;
    size_t count = KILLS * bench_scale();
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        bare_child child = bare_spawn(LIST("/bin/sleep", "20"));
        let_settle();
        seconds -= bench_now();
        bench_require(kill(child.pid, SIGTERM) == 0 && waitpid(child.pid, NULL, 0) > 0, "kill");
        seconds += bench_now();
        close(child.pipes[0]);
        close(child.pipes[1]);
    }
    return seconds / (double)count;
}

static void measure_terminating(const char *name)
{
    bench_measure(&(bench_row){.name = name,
                               .baseline_name = "kill + waitpid",
                               .unit = "s",
                               .ours = terminate,
                               .baseline = kill_bare,
                               .at_most = 3});
}

/* ---- Idling ---- */

static void measure_idling(void)
{
    /* The scale is capped, since each takes two pids and four descriptors. */
    size_t count = LIVE * (bench_scale() < 4 ? bench_scale() : 4);
    ew_process **processes = calloc(count, sizeof *processes);
    pid_t *roots = calloc(count, sizeof *roots);
    bench_require(processes && roots, "memory");
    ew_world *world = bench_threaded_world();
    double begun = bench_live_begin();
    for (size_t i = 0; processes && i < count; i++)
        processes[i] = start(world, LIST("/bin/sleep", "600"), &roots[i]);
    bench_live_report("1,000 live processes", begun, roots, count);
    for (size_t i = 0; processes && i < count; i++) {
        bench_finish(ew_process_terminate(processes[i], NULL));
        ew_process_close(processes[i]);
    }
    free(processes);
    free(roots);
}

void bench_processes(void)
{
    measure_spawning();
    bench_measure(&(bench_row){"100 spawns at once on a new world", "posix_spawn + waitpid", "s",
                               our_burst, bare_burst, .at_most = 1.5, .runs = 21});
    measure_collecting();
    bench_measure(&(bench_row){"execworld run passing 1 GiB through, CPU time", "a pipe", "s",
                               pass_through_command, pass_through_pipe, .at_most = 1.2, .runs = 7});
    measure_terminating("terminate to quiescence");
    bench_crowd(true);
    measure_terminating("terminate to quiescence beside 500 idle processes");
    bench_crowd(false);
    measure_idling();
}
