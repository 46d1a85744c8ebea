/* The hunks of one file's diff. */
#include "fs/change/compare.h"
#include "fs/change/diff.h"
#include "fs/file.h"
#include "fs/nearest.h"
#include "fs/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CONTEXT = 3,
    STRIDE = 256
};

/* The part of the two texts in which they differ, with its context. */
typedef struct middle {
    ewi_split texts[2];
    bool *changed[2];
    size_t lines_before;
} middle;

void ewi_diff_put(ewi_diff *diff, const char *data, size_t length)
{
    diff->too_large |= diff->text.length + length > diff->max_bytes;
    if (!diff->too_large && !diff->no_memory)
        diff->no_memory = !ewi_buffer_append(&diff->text, data, length);
}

static size_t common_start(const ewi_diff_side s[2], size_t most)
{
    size_t at = 0;
    while (most - at >= STRIDE && memcmp(s[0].data + at, s[1].data + at, STRIDE) == 0)
        at += STRIDE;
    while (at < most && s[0].data[at] == s[1].data[at])
        at++;
    return at;
}

static size_t common_end(const ewi_diff_side s[2], size_t most)
{
    const char *old = s[0].data + s[0].length;
    const char *new = s[1].data + s[1].length;
    size_t at = 0;
    while (most - at >= STRIDE && memcmp(old - at - STRIDE, new - at - STRIDE, STRIDE) == 0)
        at += STRIDE;
    while (at < most && *(old - at - 1) == *(new - at - 1))
        at++;
    return at;
}

static bool is_changed(const middle *m, size_t which, size_t line)
{
    return line < m->texts[which].count && m->changed[which][line];
}

static bool at_change(const middle *m, const size_t at[2])
{
    return is_changed(m, 0, at[0]) || is_changed(m, 1, at[1]);
}

/* Moves past up to `most` lines that the texts share, and returns how many. */
static size_t pass_common(const middle *m, size_t at[2], size_t most)
{
    size_t count = 0;
    for (; count < most && at[0] < m->texts[0].count && !at_change(m, at); count++) {
        at[0]++;
        at[1]++;
    }
    return count;
}

static void put_line(ewi_diff *diff, const char *sign, const ewi_split *text, size_t line)
{
    static const char marker[] = "\n\\ No newline at end of file\n";
    ewi_diff_put(diff, sign, 1);
    ewi_diff_put(diff, text->text + text->starts[line],
                 text->starts[line + 1] - text->starts[line]);
    if (text->text[text->starts[line + 1] - 1] != '\n')
        ewi_diff_put(diff, marker, sizeof marker - 1);
}

static void put_range(ewi_diff *diff, const char *lead, size_t before, size_t count)
{
    char text[64];
    int length = count == 1
                     ? snprintf(text, sizeof text, "%s%zu", lead, before + 1)
                     : snprintf(text, sizeof text, "%s%zu,%zu", lead, before + (count > 0), count);
    ewi_diff_put(diff, text, (size_t)length);
}

static void put_hunk(ewi_diff *diff, const middle *m, size_t at[2], const size_t end[2])
{
    put_range(diff, "@@ -", m->lines_before + at[0], end[0] - at[0]);
    put_range(diff, " +", m->lines_before + at[1], end[1] - at[1]);
    ewi_diff_put(diff, " @@\n", 4);
    while (at[0] < end[0] || at[1] < end[1]) {
        size_t which = !is_changed(m, 0, at[0]);
        if (at_change(m, at)) {
            put_line(diff, which ? "+" : "-", m->texts + which, at[which]++);
            diff->lines[which]++;
        } else {
            put_line(diff, " ", m->texts, at[0]++);
            at[1]++;
        }
    }
}

static void put_hunks(ewi_diff *diff, const middle *m)
{
    for (size_t at[2] = {0, 0};;) {
        size_t common = pass_common(m, at, SIZE_MAX);
        if (!at_change(m, at))
            return;
        size_t lead = common < CONTEXT ? common : CONTEXT;
        size_t start[2] = {at[0] - lead, at[1] - lead};
        while (at_change(m, at)) {
            at[!is_changed(m, 0, at[0])]++;
            common = pass_common(m, at, (size_t)2 * CONTEXT);
        }
        size_t spare = common > CONTEXT ? common - CONTEXT : 0;
        at[0] -= spare;
        at[1] -= spare;
        put_hunk(diff, m, start, at);
    }
}

/* git apply takes a hunk with less context than usual for one at the file's start or end. Every
 * change must therefore stay clear of the context, although an equal line there might serve too. */
static ew_code compare_inside(ew_op *op, const middle *m, size_t lead, size_t trail)
{
    ewi_split inner[2] = {m->texts[0], m->texts[1]};
    for (size_t i = 0; i < 2; i++) {
        inner[i].starts += lead;
        inner[i].count -= lead + trail;
    }
    return ewi_compare_lines(op, inner,
                             (bool *const[]){m->changed[0] + lead, m->changed[1] + lead});
}

ew_code ewi_diff_hunks(ewi_diff *diff, const ewi_diff_side s[2])
{
    const char *old = s[0].data;
    size_t shorter = s[0].length < s[1].length ? s[0].length : s[1].length;
    size_t start = ewi_line_start(old, common_start(s, shorter), '\n');
    size_t end = s[0].length - common_end(s, shorter - start);
    size_t lead = 0;
    size_t trail = 0;
    for (; lead < CONTEXT && start; lead++)
        start = ewi_line_start(old, start - 1, '\n');
    /* The first of these may be only the end of a line. */
    for (; trail <= CONTEXT && end < s[0].length; trail++) {
        const char *lf = memchr(old + end, '\n', s[0].length - end);
        end = lf ? (size_t)(lf - old) + 1 : s[0].length;
    }
    middle m = {.lines_before = ewi_text_count(old, start, '\n')};
    bool fits = true;
    for (size_t i = 0; i < 2; i++) {
        size_t length = s[i].length - (s[0].length - end) - start;
        fits = fits && ewi_split_text(m.texts + i, s[i].data + start, length, '\n') &&
               (m.changed[i] = calloc(m.texts[i].count + 1, sizeof(bool)));
    }
    ew_code code =
        fits ? compare_inside(diff->op, &m, lead, trail - (trail > 0)) : ewi_fs_no_memory(diff->op);
    if (fits && !code)
        put_hunks(diff, &m);
    for (size_t i = 0; i < 2; i++) {
        free(m.texts[i].starts);
        free(m.changed[i]);
    }
    return code;
}
