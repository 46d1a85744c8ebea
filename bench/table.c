/* Measuring rows and printing them, and the command line that chooses them. */
#include "bench.h"
#include "stage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_RUNS = 9,
    MOST_RUNS = 255
};

static const struct {
    const char *name;
    void (*run)(void);
} groups[] = {
    {"ops", bench_ops},
    {"files", bench_files},
    {"search", bench_search},
    {"changes", bench_changes},
    {"processes", bench_processes},
    {"sandbox", bench_sandbox},
    {"terminals", bench_terminals},
    {"remote", bench_remote},
    {"worlds", bench_worlds},
    {"ports", bench_ports},
    {"shell", bench_shell},
    {"rpc", bench_rpc},
    {"sampling", bench_sampling},
};

enum {
    GROUP_COUNT = sizeof groups / sizeof *groups
};

static size_t scale = 1;
static const char *only;
static FILE *json;
static unsigned missed;

size_t bench_scale(void)
{
    return scale;
}

static const char *show(char *text, size_t size, double value, const char *unit)
{
    if (strcmp(unit, "s") == 0 && value < 1e-3)
        snprintf(text, size, "%.3g us", value * 1e6);
    else if (strcmp(unit, "s") == 0)
        snprintf(text, size, "%.4g ms", value * 1e3);
    else if (strcmp(unit, "B/s") == 0)
        snprintf(text, size, "%.0f MiB/s", value / (1 << 20));
    else if (strcmp(unit, "B") == 0)
        snprintf(text, size, "%.0f KiB", value / (1 << 10));
    else
        snprintf(text, size, "%.4g %s", value, unit);
    return text;
}

static void json_text(const char *key, const char *text)
{
    fprintf(json, "\"%s\":\"", key);
    for (; *text; text++)
        fprintf(json, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
    fputs("\",", json);
}

static void json_start(const char *name, double ours, const char *unit)
{
    fputc('{', json);
    json_text("name", name);
    json_text("unit", unit);
    fprintf(json, "\"scale\":%zu,\"ours\":%.6g", scale, ours);
}

static void print_row(const bench_row *row, double ours, double baseline)
{
    double ratio = baseline > 0 ? ours / baseline : 0;
    bool met = !(row->at_most > 0 && ratio > row->at_most) && ratio >= row->at_least;
    missed += !met;
    char target[32] = "";
    char left[32];
    char right[32];
    if (row->at_most > 0 || row->at_least > 0)
        snprintf(target, sizeof target, "%s %g%s",
                 row->at_most > 0 ? "<=" : ">=", row->at_most > 0 ? row->at_most : row->at_least,
                 met ? "" : " MISSED");
    printf("| %s | %s | %s | %s | %.3g | %s |\n", row->name,
           show(left, sizeof left, ours, row->unit), row->baseline_name,
           show(right, sizeof right, baseline, row->unit), ratio, target);
    if (!json)
        return;
    json_start(row->name, ours, row->unit);
    fputc(',', json);
    json_text("baseline_name", row->baseline_name);
    fprintf(json, "\"baseline\":%.6g,\"ratio\":%.4g,\"at_most\":%g,\"at_least\":%g,\"met\":%s}\n",
            baseline, ratio, row->at_most, row->at_least, met ? "true" : "false");
}

static int by_value(const void *a, const void *b)
{
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

static double median(double *values, unsigned count)
{
    qsort(values, count, sizeof *values, by_value);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* Each side goes first in every other pair, so that neither always finds the caches warm. */
double bench_measure(const bench_row *row)
{
    if (only && !strstr(row->name, only))
        return 0;
    unsigned runs = row->runs ? row->runs : DEFAULT_RUNS;
    bench_require(runs <= MOST_RUNS, "too many runs");
    double ours[MOST_RUNS];
    double baseline[MOST_RUNS];
    for (unsigned i = 0; i < runs; i++) {
        if (i % 2)
            baseline[i] = row->baseline(row->state);
        ours[i] = row->ours(row->state);
        if (!(i % 2))
            baseline[i] = row->baseline(row->state);
    }
    print_row(row, median(ours, runs), median(baseline, runs));
    return median(ours, runs) / median(baseline, runs);
}

void bench_report(const char *name, double value, const char *unit)
{
    char text[32];
    if (only && !strstr(name, only))
        return;
    printf("| %s | %s | | | | |\n", name, show(text, sizeof text, value, unit));
    if (json) {
        json_start(name, value, unit);
        fputs("}\n", json);
    }
}

static bool choose(const char *name, bool *chosen)
{
    for (size_t i = 0; i < GROUP_COUNT; i++) {
        if (strcmp(groups[i].name, name) == 0)
            return chosen[i] = true;
    }
    return false;
}

static int usage(void)
{
    fputs("usage: bench [--scale N] [--only TEXT] [--json FILE] [GROUP...]\ngroups:", stderr);
    for (size_t i = 0; i < GROUP_COUNT; i++)
        fprintf(stderr, " %s", groups[i].name);
    fputc('\n', stderr);
    return 2;
}

int main(int argc, char **argv)
{
    bool chosen[GROUP_COUNT] = {false};
    bool all = true;
    for (int i = 1; i < argc; i++) {
        if (i + 1 < argc && strcmp(argv[i], "--scale") == 0)
            scale = strtoul(argv[++i], NULL, 10);
        else if (i + 1 < argc && strcmp(argv[i], "--only") == 0)
            only = argv[++i];
        else if (i + 1 < argc && strcmp(argv[i], "--json") == 0)
            bench_require((json = fopen(argv[++i], "we")) != NULL, "cannot write the JSON file");
        else if (choose(argv[i], chosen))
            all = false;
        else
            return usage();
    }
    if (scale < 1 || scale > 100)
        return usage();
    setvbuf(stdout, NULL, _IOLBF, 0);
    atexit(bench_strike_stage);
    puts("| Row | Ours | Baseline | Its cost | Ratio | Target |\n|---|--:|---|--:|--:|---|");
    for (size_t i = 0; i < GROUP_COUNT; i++) {
        if (all || chosen[i])
            groups[i].run();
    }
    bench_require(!json || fclose(json) == 0, "cannot write the JSON file");
    if (missed)
        fprintf(stderr, "bench: %u %s missed\n", missed, missed == 1 ? "target" : "targets");
    return missed > 0;
}
