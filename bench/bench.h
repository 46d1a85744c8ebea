/* The benchmark harness. A row sets our cost beside a baseline's, as medians of interleaved runs.
 */
#ifndef BENCH_H
#define BENCH_H

#include <execworld/execworld.h>

#include <stdbool.h>

/* Does the work once, and returns its cost: as a rule seconds for each unit of work, timed with
 * bench_now so that set-up is left out. */
typedef double (*bench_fn)(void *state);

typedef struct bench_row {
    const char *name;
    const char *baseline_name;
    const char *unit; /* "s", shown as us or ms; "B/s"; "B"; or any other, shown as it is */
    bench_fn ours;
    bench_fn baseline;
    void *state;
    double at_most;  /* the target for ours / baseline; 0 for none */
    double at_least; /* for rows where more is better */
    unsigned runs;   /* of each side; default 9 */
} bench_row;

/* Measures a row and adds it to the table, unless the command line leaves it out. Returns its
 * ratio, or then 0. */
double bench_measure(const bench_row *row);

/* Adds a figure that has no baseline, such as memory for each process. */
void bench_report(const char *name, double value, const char *unit);

/* 1, or 10 under --scale 10. Multiply the size of the work by it. */
size_t bench_scale(void);

double bench_now(void);

/* A scratch directory, removed at exit. */
const char *bench_directory(void);

/* A local world in that directory, on an attached runtime or a threaded one; closed at exit. */
ew_world *bench_world(void);
ew_world *bench_threaded_world(void);

/* Waits on either kind of runtime, and exits with the op's message unless it succeeded. The caller
 * still owns the op. bench_finish also releases it. */
ew_op *bench_wait(ew_op *op);
void bench_finish(ew_op *op);

/* Exits with a message. */
_Noreturn void bench_fail(const char *what);

static inline void bench_require(bool condition, const char *what)
{
    if (!condition)
        bench_fail(what);
}

/* Seconds for one posix_spawn and waitpid of /bin/true: the unit of several targets. */
double bench_spawn_true(void *unused);

/* Starts or ends 500 idle processes, times the scale, outside every world. */
void bench_crowd(bool present);

/* This process's resident bytes. */
double bench_rss(void);

/* The groups of rows, a file each. */
void bench_ops(void);
void bench_processes(void);
void bench_files(void);
void bench_changes(void);
void bench_growth(void); /* a part of the files group */
void bench_sandbox(void);
void bench_search(void);
void bench_terminals(void);
void bench_shell(void);
void bench_sampling(void);
void bench_remote(void);
void bench_worlds(void);
void bench_ports(void);
void bench_rpc(void);

#endif
