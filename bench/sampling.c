/* What it costs the host to wait for input in many shells whose commands only sleep. */
#include "bench.h"
#include "live.h"

#include <time.h>
#include <unistd.h>

enum {
    SHELLS = 400,
    MOST_SHELLS = 3000, /* a kernel has 4,096 PTYs by default */
    STATS = 200
};

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double share_of_a_core(void *unused)
{
    (void)unused;
    double cpu = cpu_seconds(), begun = bench_now();
    sleep(1);
    return 100 * (cpu_seconds() - cpu) / (bench_now() - begun);
}

static double whole_core(void *unused)
{
    (void)unused;
    return 100;
}

/* With pauses, so that the calls fall on every phase of the sampling. */
static double time_stat(ew_world *world)
{
    double spent = 0;
    for (size_t i = 0; i < STATS; i++) {
        usleep(1000);
        spent -= bench_now();
        bench_finish(ew_fs_stat(world, EW_ARGS(ew_path_args, .path = "/"), NULL));
        spent += bench_now();
    }
    return spent / STATS;
}

static double stat_beside_shells(void *unused)
{
    (void)unused;
    return time_stat(bench_threaded_world());
}

static double stat_alone(void *quiet_world)
{
    return time_stat(quiet_world);
}

static ew_shell *start_sleeper(void)
{
    ew_op *op = bench_wait(ew_shell_open(bench_threaded_world(), NULL, NULL));
    ew_shell *shell = ew_op_take_shell(op);
    ew_op_release(op);
    const ew_shell_run_args *args =
        EW_ARGS(ew_shell_run_args, .command = "sleep 600", .timeout_ms = 600000);
    ew_op_release(ew_shell_run(shell, args, NULL));
    return shell;
}

void bench_sampling(void)
{
    size_t count = SHELLS * bench_scale() < MOST_SHELLS ? SHELLS * bench_scale() : MOST_SHELLS;
    bench_live_begin();
    static ew_shell *shells[MOST_SHELLS];
    ew_runtime *quiet = NULL;
    bench_require(ew_runtime_new(NULL, &quiet) == EW_OK, "a second runtime");
    ew_op *open = bench_wait(ew_local_open(quiet, NULL, NULL));
    ew_world *quiet_world = ew_op_take_world(open);
    ew_op_release(open);
    for (size_t i = 0; i < count; i++)
        shells[i] = start_sleeper();

    bench_measure(&(bench_row){.name = "400 shells that sleep: the host's CPU",
                               .baseline_name = "one core",
                               .unit = "%",
                               .ours = share_of_a_core,
                               .baseline = whole_core,
                               .at_most = 0.06,
                               .runs = 3});
    bench_measure(&(bench_row){.name = "400 shells that sleep: a stat beside them",
                               .baseline_name = "on a runtime without them",
                               .unit = "s",
                               .ours = stat_beside_shells,
                               .baseline = stat_alone,
                               .state = quiet_world,
                               .at_most = 2,
                               .runs = 5});

    for (size_t i = 0; i < count; i++) {
        bench_finish(ew_shell_terminate(shells[i], NULL));
        ew_shell_close(shells[i]);
    }
    ew_world_close(quiet_world);
    ew_runtime_close(quiet);
}
