/* Inputs whose cost could grow faster than their size, each beside a plain one of the same size. */
#include "bench.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MB = 1000000
};

typedef struct pair {
    char hard[PATH_MAX];
    char plain[PATH_MAX];
    char *old_text;
    size_t size;
} pair;

static void put(char *path, const char *name, const char *unit, size_t length, size_t count,
                const char *last)
{
    snprintf(path, PATH_MAX, "%s/%s", bench_directory(), name);
    FILE *file = fopen(path, "we");
    bench_require(file != NULL, "fopen");
    if (!file)
        return;
    while (count--)
        fwrite_unlocked(unit, 1, length, file);
    bench_require(fputs(last, file) >= 0 && fclose(file) == 0, "fclose");
}

/* ---- Paging ---- */

static double read_all_pages(void *state)
{
    const pair *p = state;
    double start = bench_now();
    bool eof = false;
    for (uint64_t first = 1; !eof;) {
        ew_op *op = bench_wait(ew_fs_read_lines(
            bench_world(), EW_ARGS(ew_lines_args, .path = p->hard, .first = first), NULL));
        eof = ew_op_page(op)->eof;
        first += ew_op_page(op)->count;
        ew_op_release(op);
    }
    return bench_now() - start;
}

static double read_one_page(void *state)
{
    const pair *p = state;
    double start = bench_now();
    bench_finish(ew_fs_read_lines(
        bench_world(),
        EW_ARGS(ew_lines_args, .path = p->hard, .count = p->size, .max_bytes = p->size), NULL));
    return bench_now() - start;
}

static void measure_paging(void)
{
    const char line[] = "2031-04-05 12:00:00 a line of a log, of a usual length for it\n";
    pair p = {.size = (size_t)31 * MB * bench_scale()};
    put(p.hard, "log", line, strlen(line), p.size / strlen(line), "");
    bench_measure(&(bench_row){"all pages of 31 MB", "the same lines as one page", "s",
                               read_all_pages, read_one_page, &p, .at_most = 2, .runs = 5});
    unlink(p.hard);
}

/* ---- Matching ---- */

static double edit(const char *path, const char *text)
{
    double start = bench_now();
    bench_finish(ew_fs_edit(
        bench_world(),
        EW_ARGS(ew_edit_args, .path = path, .old_text = text, .new_text = text, .no_sync = 1),
        NULL));
    return bench_now() - start;
}

static double edit_crlf(void *state)
{
    const pair *p = state;
    return edit(p->hard, p->old_text);
}

static double edit_lf(void *state)
{
    const pair *p = state;
    return edit(p->plain, p->old_text);
}

static void measure_matching(void)
{
    size_t lines = 1000 * bench_scale();
    pair p = {.old_text = malloc(6 * lines + 4)};
    bench_require(p.old_text != NULL, "memory");
    char *end = p.old_text;
    for (size_t i = 0; end && i <= lines; i++)
        end = stpcpy(end, i < lines ? "0,0,0\n" : "end");
    put(p.hard, "crlf", "0,0,0\r\n", 7, 400 * lines, "end\r\n");
    put(p.plain, "lf", "0,0,0\n", 6, 400 * lines, "end\n");
    bench_measure(&(bench_row){"edit 1,000 equal lines among 400,000 with CRLF", "the same with LF",
                               "s", edit_crlf, edit_lf, &p, .at_most = 2});
    unlink(p.hard);
    unlink(p.plain);
    free(p.old_text);
}

/* ---- JSON ---- */

static double read_as_json(char *path)
{
    char words[][16] = {"execworld", "--json", "read", "--bytes", "--max-bytes", "4000000000"};
    char *argv[] = {words[0], words[1], words[2], words[3], words[4], words[5], path, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    double start = bench_now();
    pid_t pid = 0;
    int status = -1;
    bench_require(posix_spawn(&pid, EXECWORLD, &actions, NULL, argv, environ) == 0 &&
                      waitpid(pid, &status, 0) == pid && status == 0,
                  "execworld read");
    posix_spawn_file_actions_destroy(&actions);
    return bench_now() - start;
}

static double time_nuls(void *state)
{
    return read_as_json(((pair *)state)->hard);
}

static double time_letters(void *state)
{
    return read_as_json(((pair *)state)->plain);
}

static void measure_json(void)
{
    pair p = {.size = (size_t)20 * MB * bench_scale()};
    put(p.hard, "nuls", "\0\0\0\0\0\0\0\0\0", 10, p.size / 10, "");
    put(p.plain, "letters", "abcdefghij", 10, p.size / 10, "");
    /* Each NUL is six bytes of JSON. */
    bench_measure(&(bench_row){"--json read of 20 MB of NULs", "20 MB of letters", "s", time_nuls,
                               time_letters, &p, .at_most = 6, .runs = 5});
    unlink(p.hard);
    unlink(p.plain);
}

void bench_growth(void)
{
    measure_paging();
    measure_matching();
    measure_json();
}
