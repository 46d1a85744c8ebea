#include "live.h"

#include "bench.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static double figure(pid_t pid, const char *file, const char *label)
{
    char text[8192] = "";
    snprintf(text, sizeof text, "/proc/%d/%s", pid, file);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    bench_require(fd >= 0 && read(fd, text, sizeof text - 1) > 0 && close(fd) == 0, file);
    const char *at = strstr(text, label);
    bench_require(at != NULL, label);
    return at ? strtod(at + strlen(label), NULL) : 0;
}

static double keepers_total(const pid_t *roots, size_t count, const char *file, const char *label)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += figure((pid_t)figure(roots[i], "status", "\nPPid:"), file, label);
    return sum;
}

/* Of the keepers, and of each of our threads but this one. */
static double wake_ups(const pid_t *roots, size_t count)
{
    struct rusage process, thread;
    getrusage(RUSAGE_SELF, &process);
    getrusage(RUSAGE_THREAD, &thread);
    return (double)(process.ru_nvcsw - thread.ru_nvcsw) +
           keepers_total(roots, count, "status", "\nvoluntary_ctxt_switches:");
}

double bench_live_begin(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
#ifdef __GLIBC__
    malloc_trim(0); /* or memory that earlier rows freed would hide the growth */
#endif
    return bench_rss();
}

void bench_live_report(const char *what, double begun, const pid_t *roots, size_t count)
{
    char name[128];
    double memory = bench_rss() - begun;
    memory += 1024 * keepers_total(roots, count, "smaps_rollup", "\nPss:");
    snprintf(name, sizeof name, "%s: memory each, with its keeper", what);
    bench_report(name, memory / (double)count, "B");

    double before = wake_ups(roots, count);
    sleep(1);
    snprintf(name, sizeof name, "%s: idle wake-ups", what);
    bench_report(name, wake_ups(roots, count) - before, "/s");
}
