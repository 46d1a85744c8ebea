/* Myers's greedy search for the shortest edit script, made linear in two ways. Lines that the other
 * text lacks are set aside first. And after STEPS_MAX differences the search keeps the path that
 * has come furthest, and starts again from its end. */
#include "fs/change/compare.h"

#include "fs/file.h"
#include "fs/version.h"

#include <stdlib.h>
#include <string.h>

enum {
    STEPS_MAX = 1024,
    UNREACHED = -1
};

/* Lines with the same bytes. */
typedef struct kind {
    const char *text;
    size_t length;
    bool in[2];
} kind;

/* The lines of one text that are still to be compared. */
typedef struct side {
    size_t *kinds;
    size_t *lines;
    ptrdiff_t count;
    bool *changed;
} side;

static void classify(const ewi_split *text, size_t which, kind *table, size_t mask, size_t *kinds)
{
    for (size_t i = 0; i < text->count; i++) {
        const char *line = text->text + text->starts[i];
        size_t length = text->starts[i + 1] - text->starts[i];
        size_t slot = ewi_hash_key(line, length, 0) & mask;
        while (table[slot].text &&
               (table[slot].length != length || memcmp(table[slot].text, line, length) != 0))
            slot = (slot + 1) & mask;
        table[slot].text = line;
        table[slot].length = length;
        table[slot].in[which] = true;
        kinds[i] = slot;
    }
}

static void set_aside(side *s, size_t count, const kind *table)
{
    for (size_t i = 0; i < count; i++) {
        s->changed[i] = !table[s->kinds[i]].in[0] || !table[s->kinds[i]].in[1];
        if (!s->changed[i]) {
            s->kinds[s->count] = s->kinds[i];
            s->lines[s->count++] = i;
        }
    }
}

/* After `steps` differences, of which `removed` are in the old text: how many old lines the path
 * that has come furthest has passed. */
static ptrdiff_t *reach(ptrdiff_t *trace, ptrdiff_t steps, ptrdiff_t removed)
{
    return trace + steps * (steps + 1) / 2 + removed;
}

/* The same just after the last difference, and whether that was a removal. */
static ptrdiff_t step(const side s[2], ptrdiff_t *trace, ptrdiff_t steps, ptrdiff_t removed,
                      bool *removes)
{
    ptrdiff_t adding = removed < steps ? *reach(trace, steps - 1, removed) : UNREACHED;
    ptrdiff_t removing = removed ? *reach(trace, steps - 1, removed - 1) : UNREACHED;
    if (adding + steps - 2 * removed > s[1].count)
        adding = UNREACHED;
    removing = removing == UNREACHED || removing == s[0].count ? UNREACHED : removing + 1;
    *removes = removing > adding;
    return *removes ? removing : adding;
}

static void pass(side *s, ptrdiff_t count)
{
    s->kinds += count;
    s->lines += count;
    s->count -= count;
}

static void keep_path(side s[2], ptrdiff_t *trace, ptrdiff_t steps, ptrdiff_t removed)
{
    ptrdiff_t old = *reach(trace, steps, removed);
    ptrdiff_t new = old + steps - 2 * removed;
    for (bool removes = false; steps; steps--, removed -= removes) {
        ptrdiff_t at = step(s, trace, steps, removed, &removes);
        const side *in = s + !removes;
        in->changed[in->lines[(removes ? at : at + steps - 2 * removed) - 1]] = true;
    }
    pass(s, old);
    pass(s + 1, new);
}

static void search(side s[2], ptrdiff_t *trace)
{
    for (ptrdiff_t steps = 0;; steps++) {
        ptrdiff_t best = 0;
        ptrdiff_t furthest = UNREACHED;
        for (ptrdiff_t removed = 0; removed <= steps; removed++) {
            bool removes;
            ptrdiff_t old = steps ? step(s, trace, steps, removed, &removes) : 0;
            ptrdiff_t new = old + steps - 2 * removed;
            for (; old != UNREACHED && old < s[0].count &&
                   new < s[1].count &&s[0].kinds[old] == s[1].kinds[new];
                 old++)
                new ++;
            *reach(trace, steps, removed) = old;
            if (old != UNREACHED && old + new > furthest) {
                furthest = old + new;
                best = removed;
            }
        }
        if (furthest == s[0].count + s[1].count || steps == STEPS_MAX) {
            keep_path(s, trace, steps, best);
            return;
        }
    }
}

static ew_code compare(ew_op *op, side s[2])
{
    size_t most = (size_t)(s[0].count + s[1].count);
    most = (most < STEPS_MAX ? most : STEPS_MAX) + 1;
    ptrdiff_t *trace = malloc(most * (most + 1) / 2 * sizeof *trace);
    if (!trace)
        return ewi_fs_no_memory(op);
    ew_code code = EW_OK;
    while (s[0].count && s[1].count && !(code = ew_op_check_stop(op)))
        search(s, trace);
    free(trace);
    for (const side *rest = s; rest < s + 2; rest++) {
        for (ptrdiff_t i = 0; i < rest->count; i++)
            rest->changed[rest->lines[i]] = true;
    }
    return code;
}

ew_code ewi_compare_lines(ew_op *op, const ewi_split texts[2], bool *const changed[2])
{
    size_t total = texts[0].count + texts[1].count;
    size_t slots = 2;
    while (slots <= total + total / 4)
        slots *= 2;
    kind *table = calloc(slots, sizeof *table);
    size_t *numbers = calloc(2 * total + 1, sizeof *numbers);
    if (!table || !numbers) {
        free(table);
        free(numbers);
        return ewi_fs_no_memory(op);
    }
    side s[2];
    for (size_t i = 0; i < 2; i++) {
        size_t *kinds = numbers + i * texts[0].count;
        s[i] = (side){.kinds = kinds, .lines = kinds + total, .changed = changed[i]};
        classify(texts + i, i, table, slots - 1, kinds);
    }
    for (size_t i = 0; i < 2; i++)
        set_aside(s + i, texts[i].count, table);
    free(table);
    ew_code code = compare(op, s);
    free(numbers);
    return code;
}
