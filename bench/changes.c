/* Patches, beside git apply and beside single edits. Each run takes back what the last one did. */
#include "bench.h"
#include "util/buffer.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LINE "    total = total + weight(item, %zu) * %d; /* a line of source */\n"

enum {
    LINES_PER_HUNK = 20
};

typedef struct project {
    char directory[PATH_MAX];
    size_t files;
    size_t hunks; /* in each file */
    ewi_buffer unified;
    ewi_buffer envelope; /* the same without line numbers, so that each hunk is searched for */
    bool applied;
} project;

static void put(const project *p, const char *name, const ewi_buffer *content)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", p->directory, name);
    FILE *file = fopen(path, "we");
    bench_require(file && fwrite(content->data, 1, content->length, file) == content->length &&
                      fclose(file) == 0,
                  "write");
}

static void name_file(size_t index, char name[64])
{
    snprintf(name, 64, "part-%zu/file-%zu.c", index / 10, index);
}

static bool add_hunk(ewi_buffer *patch, size_t line)
{
    bool fits = true;
    for (size_t at = line - 3; at <= line + 3; at++)
        fits &= at == line ? ewi_buffer_printf(patch, "-" LINE "+" LINE, at, 1, at, 2)
                           : ewi_buffer_printf(patch, " " LINE, at, 1);
    return fits;
}

static void add_file(project *p, size_t index)
{
    char name[64];
    name_file(index, name);
    ewi_buffer content = {0};
    bool fits = ewi_buffer_printf(&p->unified, "--- a/%s\n+++ b/%s\n", name, name) &&
                ewi_buffer_printf(&p->envelope, "*** Update File: %s\n", name);
    for (size_t line = 1; line <= p->hunks * LINES_PER_HUNK; line++) {
        fits &= ewi_buffer_printf(&content, LINE, line, 1);
        if (line % LINES_PER_HUNK == LINES_PER_HUNK / 2)
            fits &= ewi_buffer_printf(&p->unified, "@@ -%zu,7 +%zu,7 @@\n", line - 3, line - 3) &&
                    add_hunk(&p->unified, line) && ewi_buffer_append_text(&p->envelope, "@@\n") &&
                    add_hunk(&p->envelope, line);
    }
    bench_require(fits, "memory");
    char *slash = strchr(name, '/');
    *slash = '\0';
    bench_finish(ew_fs_mkdir(bench_world(),
                             EW_ARGS(ew_mkdir_args, .path = name, .cwd = p->directory), NULL));
    *slash = '/';
    put(p, name, &content);
    ewi_buffer_free(&content);
}

static void make_project(project *p, size_t files, size_t hunks)
{
    *p = (project){.files = files, .hunks = hunks};
    snprintf(p->directory, sizeof p->directory, "%s/project", bench_directory());
    bench_require(ewi_buffer_append_text(&p->envelope, "*** Begin Patch\n"), "memory");
    for (size_t i = 0; i < files; i++)
        add_file(p, i);
    bench_require(ewi_buffer_append_text(&p->envelope, "*** End Patch\n"), "memory");
    put(p, "patch", &p->unified);
}

static void remove_project(project *p)
{
    bench_finish(ew_fs_remove(bench_world(),
                              EW_ARGS(ew_remove_args, .path = p->directory, .recursive = 1), NULL));
    ewi_buffer_free(&p->unified);
    ewi_buffer_free(&p->envelope);
}

static double git_apply(void *state)
{
    project *p = state;
    char words[][16] = {"git", "-C", "apply", "patch", "--reverse"};
    char *argv[] = {
        words[0], words[1], p->directory, words[2], words[3], p->applied ? words[4] : NULL, NULL};
    double start = bench_now();
    pid_t pid;
    int status;
    bench_require(posix_spawnp(&pid, "git", NULL, NULL, argv, environ) == 0 &&
                      waitpid(pid, &status, 0) == pid && status == 0,
                  "git apply");
    p->applied = !p->applied;
    return bench_now() - start;
}

static double apply(project *p, const ewi_buffer *patch, bool no_sync)
{
    double start = bench_now();
    ew_op *op = bench_wait(ew_patch(bench_world(),
                                    EW_ARGS(ew_patch_args, .text = patch->data, .cwd = p->directory,
                                            .reverse = p->applied, .no_sync = no_sync),
                                    NULL));
    const ew_applied *applied = ew_op_applied(op);
    bench_require(applied->count == p->files && applied->diff && applied->undo,
                  "a diff and an undo");
    ew_op_release(op);
    p->applied = !p->applied;
    return bench_now() - start;
}

static double our_patch(void *state)
{
    return apply(state, &((project *)state)->unified, true);
}

static double our_envelope(void *state)
{
    return apply(state, &((project *)state)->envelope, true);
}

static double our_synced_patch(void *state)
{
    return apply(state, &((project *)state)->unified, false);
}

/* One edit a file, which makes the same changes as its hunks. */
static double single_edits(void *state)
{
    project *p = state;
    char texts[2][2][128];
    ew_replacement replacements[2];
    for (size_t i = 0; i < 2; i++) {
        for (int side = 0; side < 2; side++)
            snprintf(texts[i][side], sizeof texts[i][side], LINE,
                     i * LINES_PER_HUNK + LINES_PER_HUNK / 2, side + 1);
        replacements[i] = *EW_ARGS(ew_replacement, .old_text = texts[i][p->applied],
                                   .new_text = texts[i][!p->applied]);
    }
    double start = bench_now();
    for (size_t i = 0; i < p->files; i++) {
        char name[64];
        name_file(i, name);
        const ew_replacement *const list[] = {replacements, replacements + 1, NULL};
        bench_finish(ew_fs_edit(
            bench_world(),
            EW_ARGS(ew_edit_args, .path = name, .cwd = p->directory, .replacements = list), NULL));
    }
    p->applied = !p->applied;
    return bench_now() - start;
}

void bench_changes(void)
{
    project p;
    make_project(&p, 100 * bench_scale(), 2);
    bench_measure(&(bench_row){"a patch of 100 files, not synced", "git apply", "s", our_patch,
                               git_apply, &p, .at_most = 1.5, .runs = 21});
    bench_measure(&(bench_row){"a patch of 100 files, synced", "100 edits", "s", our_synced_patch,
                               single_edits, &p, .at_most = 1});
    remove_project(&p);
    make_project(&p, 1, 500 * bench_scale());
    bench_measure(&(bench_row){"500 hunks in one file", "git apply", "s", our_patch, git_apply, &p,
                               .at_most = 1.5});
    bench_measure(&(bench_row){"500 hunks without line numbers", "with them", "s", our_envelope,
                               our_patch, &p, .runs = 21});
    remove_project(&p);
}
