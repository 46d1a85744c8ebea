/* Terminals: the echo round trip, inspection, and many that sit idle. */
#include "bench.h"
#include "live.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROUND_TRIPS = 2000,
    INSPECTIONS = 500,
    LIVE = 500,
    LIVE_MOST = 3000 /* the kernel's default allows 4,096 PTYs in all */
};

static char shell_path[] = "/bin/sh";
static char shell_flag[] = "-c";
static char echo_line[] = "stty raw -echo; printf .; exec cat";

typedef struct terminal {
    ew_process *process;
    ew_stream *output;
    pid_t pid;
} terminal;

static terminal open_terminal(ew_world *world, const char *line)
{
    const char *const argv[] = {shell_path, shell_flag, line, NULL};
    ew_op *op = bench_wait(ew_terminal_open(world, EW_ARGS(ew_spawn_args, .argv = argv), NULL));
    terminal opened = {.process = ew_op_take_process(op), .pid = ew_op_spawned(op)->pid};
    opened.output = ew_process_take_stream(opened.process, EW_STDOUT);
    ew_op_release(op);
    return opened;
}

static void close_terminal(terminal *self)
{
    bench_finish(ew_process_terminate(self->process, NULL));
    ew_stream_close(self->output);
    ew_process_close(self->process);
}

/* ---- Echo: a byte to cat and back ---- */

typedef struct echo {
    terminal ours;
    int master;
    pid_t pid;
} echo;

static void open_bare(echo *self)
{
    self->master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    bench_require(self->master >= 0 && unlockpt(self->master) == 0, "a bare PTY");
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 0, ptsname(self->master), O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&actions, 0, 1);
    char *const argv[] = {shell_path, shell_flag, echo_line, NULL};
    char mark;
    bench_require(posix_spawn(&self->pid, argv[0], &actions, &attributes, argv, environ) == 0 &&
                      read(self->master, &mark, 1) == 1,
                  "cat on a bare PTY");
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
}

static double echo_ours(void *state)
{
    const terminal *self = &((echo *)state)->ours;
    size_t count = ROUND_TRIPS * bench_scale();
    double began = bench_now();
    for (size_t i = 0; i < count; i++) {
        bench_finish(ew_terminal_write(self->process, "x", 1, NULL));
        ew_op *read = bench_wait(ew_stream_read(self->output, 0, NULL));
        bench_require(ew_op_chunk(read)->length == 1, "the echo");
        ew_op_release(read);
    }
    return (bench_now() - began) / (double)count;
}

static double echo_bare(void *state)
{
    const echo *self = state;
    size_t count = ROUND_TRIPS * bench_scale();
    char reply[64];
    double began = bench_now();
    for (size_t i = 0; i < count; i++) {
        bench_require(write(self->master, "x", 1) == 1 &&
                          read(self->master, reply, sizeof reply) == 1,
                      "the bare echo");
    }
    return (bench_now() - began) / (double)count;
}

static void measure_echo(const char *name, ew_world *world, double at_most)
{
    echo both = {.ours = open_terminal(world, echo_line)};
    bench_finish(ew_stream_read(both.ours.output, 1, NULL));
    open_bare(&both);
    bench_measure(&(bench_row){.name = name,
                               .baseline_name = "bare PTY",
                               .unit = "s",
                               .ours = echo_ours,
                               .baseline = echo_bare,
                               .state = &both,
                               .at_most = at_most});
    close_terminal(&both.ours);
    kill(both.pid, SIGKILL);
    waitpid(both.pid, NULL, 0);
    close(both.master);
}

/* ---- Inspection ---- */

static double inspect(void *state)
{
    const terminal *self = state;
    size_t count = INSPECTIONS * bench_scale();
    double began = bench_now();
    for (size_t i = 0; i < count; i++)
        bench_finish(ew_terminal_inspect(self->process, NULL));
    return (bench_now() - began) / (double)count;
}

static double inspect_in_a_crowd(void *state)
{
    bench_crowd(true);
    inspect(state); /* the crowd has to fall asleep */
    double cost = inspect(state);
    bench_crowd(false);
    return cost;
}

static double inspect_alone(void *state)
{
    inspect(state);
    return inspect(state);
}

static void measure_inspection(const char *name, const char *line, double at_most, bool in_a_crowd)
{
    terminal subject = open_terminal(bench_world(), line);
    bench_finish(ew_stream_read(subject.output, 1, NULL));
    bench_row row = {.name = name,
                     .baseline_name = "posix_spawn of /bin/true",
                     .unit = "s",
                     .ours = inspect,
                     .baseline = bench_spawn_true,
                     .state = &subject,
                     .at_most = at_most};
    if (in_a_crowd) {
        row.baseline_name = "the same without them";
        row.ours = inspect_in_a_crowd;
        row.baseline = inspect_alone;
        row.runs = 5;
    }
    bench_measure(&row);
    close_terminal(&subject);
}

/* ---- Many live terminals ---- */

static void measure_many(void)
{
    size_t count = LIVE * bench_scale() < LIVE_MOST ? LIVE * bench_scale() : LIVE_MOST;
    static terminal all[LIVE_MOST];
    static pid_t roots[LIVE_MOST];
    ew_world *world = bench_threaded_world();
    double begun = bench_live_begin();
    for (size_t i = 0; i < count; i++) {
        all[i] = open_terminal(world, "exec cat");
        roots[i] = all[i].pid;
        bench_finish(ew_terminal_wait_input(all[i].process, NULL, NULL));
        ew_op_release(ew_stream_read(all[i].output, 0, NULL));
    }
    bench_live_report("500 live terminals", begun, roots, count);
    for (size_t i = 0; i < count; i++)
        close_terminal(&all[i]);
}

void bench_terminals(void)
{
    const char *pipeline = "sleep 600 | { printf .; exec cat; }";
    measure_echo("terminal echo round trip", bench_world(), 2);
    measure_echo("terminal echo round trip, threaded", bench_threaded_world(), 0);
    measure_inspection("inspect cat", "printf .; exec cat", 0.25, false);
    measure_inspection("inspect an idle bash", "HISTFILE= exec bash --norc", 0.25, false);
    measure_inspection("inspect a pipeline", pipeline, 0.15, false);
    measure_inspection("inspect a pipeline beside 500 idle processes", pipeline, 1.2, true);
    measure_many();
}
