/* The commands find and search against ripgrep, on the large tree that BENCH_TREE names. Both run
 * as programs, with the same threads, and print into a pipe. BENCH_RG and BENCH_EXECWORLD choose
 * other programs, such as the static file. */
#include "bench.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    RUNS = 5,
    BUSY = 4,
    STATS = 500
};

typedef struct comparison {
    const char *name;
    const char *const *arguments; /* NULL for find */
    size_t lines;                 /* that either side printed, which the other must too */
} comparison;

static char threads[24];

static const char *setting(const char *name, const char *otherwise)
{
    return getenv(name) ? getenv(name) : otherwise;
}

static size_t count_lines(int fd)
{
    static char data[1 << 16];
    size_t lines = 0;
    for (ssize_t length; (length = read(fd, data, sizeof data)) > 0;) {
        for (const char *at = data; (at = memchr(at, '\n', (size_t)(data + length - at))); at++)
            lines++;
    }
    return lines;
}

static double time_program(comparison *c, const char *const *head)
{
    union {
        const char *given[16];
        char *taken[16];
    } argv = {{NULL}};
    size_t count = 0;
    for (; *head; head++)
        argv.given[count++] = *head;
    for (const char *const *each = c->arguments; each && *each; each++)
        argv.given[count++] = *each;
    int ends[2];
    int status;
    pid_t pid;
    posix_spawn_file_actions_t actions;
    const char *tree = getenv("BENCH_TREE");
    bench_require(tree, "BENCH_TREE");
    bench_require(!pipe2(ends, O_CLOEXEC), "pipe");
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, tree);
    double start = bench_now();
    bench_require(!posix_spawnp(&pid, argv.given[0], &actions, NULL, argv.taken, environ),
                  argv.given[0]);
    close(ends[1]);
    size_t lines = count_lines(ends[0]);
    bench_require(waitpid(pid, &status, 0) == pid && status == 0, "a search failed");
    double seconds = bench_now() - start;
    close(ends[0]);
    posix_spawn_file_actions_destroy(&actions);
    bench_require(!c->lines || c->lines == lines, "the two sides print different numbers of lines");
    c->lines = lines;
    return seconds;
}

static double ours(void *state)
{
    comparison *c = state;
    return time_program(c, LIST(setting("BENCH_EXECWORLD", EXECWORLD),
                                c->arguments ? "search" : "find", "-j", threads));
}

static double ripgrep(void *state)
{
    comparison *c = state;
    return time_program(c, LIST(setting("BENCH_RG", "rg"), "--no-config", "--no-heading",
                                c->arguments ? "-n" : "--files", "-j", threads));
}

static double given(void *state)
{
    return *(double *)state;
}

static double one(void *state)
{
    (void)state;
    return 1;
}

static void compare_programs(void)
{
    comparison searches[] = {
        {"Search: a literal", LIST("PM_RESUME"), 0},
        {"Search: ignoring case", LIST("-i", "PM_RESUME"), 0},
        {"Search: a whole word", LIST("-w", "PM_RESUME"), 0},
        {"Search: an alternation", LIST("ERR_SYS|PME_TURN_OFF|LINK_REQ_RST|CFG_BME_EVT"), 0},
        {"Search: the same, ignoring case",
         LIST("-i", "ERR_SYS|PME_TURN_OFF|LINK_REQ_RST|CFG_BME_EVT"), 0},
        {"Search: `\\w+_RESUME`", LIST("\\w+_RESUME"), 0},
        {"Search: no literal", LIST("\\w{5}\\s+\\w{5}\\s+\\w{5}\\s+\\w{5}\\s+\\w{5}"), 0},
        {"Search: not ASCII, ignoring case", LIST("-i", "Bj\xc3\xb6rn"), 0},
        {"Search: very many matches", LIST("return"), 0},
    };
    const size_t count = sizeof searches / sizeof *searches;
    comparison files = {0};
    bench_measure(
        &(bench_row){"Find", "`rg --files`", "s", ours, ripgrep, &files, .at_most = 1, .runs = 21});
    double product = 1;
    for (comparison *c = searches; c < searches + count; c++)
        product *= bench_measure(
            &(bench_row){c->name, "`rg`", "s", ours, ripgrep, c, .at_most = 1.5, .runs = 3});
    double mean = pow(product, 1.0 / (double)count);
    if (mean > 0)
        bench_measure(&(bench_row){"Search: the geometric mean", "`rg`", "x", given, one, &mean,
                                   .at_most = 1, .runs = 1});
}

typedef struct stats {
    bool mean;         /* in place of the median */
    double cancelling; /* the longest that it has taken to cancel all the searches */
} stats;

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Each of `busy`, if given, is kept at a search of the whole tree. */
static double time_stats(const stats *s, ew_op **busy)
{
    ew_world *world = bench_threaded_world();
    const ew_search_args *search =
        EW_ARGS(ew_search_args, .pattern = "PM_RESUME", .cwd = getenv("BENCH_TREE"));
    double seconds[STATS];
    double sum = 0;
    for (size_t i = 0; i < STATS; i++) {
        for (size_t k = 0; busy && k < BUSY; k++) {
            if (busy[k] && !ew_op_settled(busy[k]))
                continue;
            ew_op_release(busy[k]);
            busy[k] = ew_fs_search(world, search, NULL);
        }
        usleep(500);
        double start = bench_now();
        bench_finish(ew_fs_stat(world, EW_ARGS(ew_path_args, .path = "."), NULL));
        sum += seconds[i] = bench_now() - start;
    }
    qsort(seconds, STATS, sizeof *seconds, by_value);
    return s->mean ? sum / STATS : seconds[STATS / 2];
}

static double stat_alone(void *state)
{
    return time_stats(state, NULL);
}

static double stat_beside_searches(void *state)
{
    stats *s = state;
    ew_op *busy[BUSY] = {NULL};
    double seconds = time_stats(s, busy);
    double start = bench_now();
    for (size_t k = 0; k < BUSY; k++)
        ew_op_cancel(busy[k]);
    for (size_t k = 0; k < BUSY; k++) {
        ew_op_wait(busy[k]);
        ew_op_release(busy[k]);
    }
    s->cancelling = fmax(s->cancelling, bench_now() - start);
    return seconds;
}

void bench_search(void)
{
    if (!getenv("BENCH_TREE")) {
        fputs("The search rows need a large tree: run scripts/bench search\n", stderr);
        return;
    }
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    snprintf(threads, sizeof threads, "%ld", processors < 12 ? processors : 12);
    compare_programs();
    stats s = {0};
    for (int i = 0; i < 2; i++, s.mean = true)
        bench_measure(&(bench_row){s.mean ? "A stat beside four searches, mean"
                                          : "A stat beside four searches, median",
                                   "the same, idle", "s", stat_beside_searches, stat_alone, &s,
                                   .at_most = 3, .runs = RUNS});
    bench_report("A stat beside four searches: cancelling them, at worst", s.cancelling, "s");
}
