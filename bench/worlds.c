/* What a host pays for holding many remote worlds. Each carrier is the server itself. */
#include "bench.h"

#include <dirent.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    WORLDS = 500,
    /* Under the default lease, each end sends one heartbeat in this time. */
    HEARTBEAT_MS = 7500
};

static double descriptors(void)
{
    DIR *listing = opendir("/proc/self/fd");
    bench_require(listing != NULL, "/proc/self/fd");
    double count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

static double cpu_seconds(const struct rusage *usage)
{
    return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
           (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1e6;
}

static void measure_idling(void)
{
    struct rusage before;
    struct rusage after;
    getrusage(RUSAGE_SELF, &before);
    usleep(HEARTBEAT_MS * 1000);
    getrusage(RUSAGE_SELF, &after);
    bench_report("500 remote worlds, idle: host CPU for each heartbeat",
                 (cpu_seconds(&after) - cpu_seconds(&before)) / WORLDS, "s");
}

void bench_worlds(void)
{
    static ew_world *worlds[WORLDS];
    static ew_op *ops[WORLDS];
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    ew_runtime *runtime = ew_world_runtime(bench_threaded_world());
    const ew_remote_args *args =
        EW_ARGS(ew_remote_args, .resume_ms = 10000,
                .carrier = (const char *const[]){EXECWORLD, "serve", NULL});
    const ew_run_args *run = EW_ARGS(ew_run_args, .argv = (const char *const[]){"true", NULL});
    double memory = bench_rss();
    double open = descriptors();
    for (size_t i = 0; i < WORLDS; i++)
        ops[i] = ew_remote_open(runtime, args, NULL);
    for (size_t i = 0; i < WORLDS; i++) {
        worlds[i] = ew_op_take_world(bench_wait(ops[i]));
        ew_op_release(ops[i]);
        ops[i] = ew_run(worlds[i], run, NULL);
    }
    for (size_t i = 0; i < WORLDS; i++)
        bench_finish(ops[i]);
    bench_report("500 remote worlds: host memory for each", (bench_rss() - memory) / WORLDS, "B");
    bench_report("500 remote worlds: host descriptors for each", (descriptors() - open) / WORLDS,
                 "");
    measure_idling();
    for (size_t i = 0; i < WORLDS; i++)
        ops[i] = ew_world_shutdown(worlds[i], NULL);
    for (size_t i = 0; i < WORLDS; i++) {
        bench_finish(ops[i]);
        ew_world_close(worlds[i]);
    }
    setrlimit(RLIMIT_NOFILE, &files);
}
