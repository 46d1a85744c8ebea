/* White space is left out of both texts. Each run of three bytes that they share then votes for the
 * distance between its two positions, and the distance with the most votes is the place. */
#include "fs/nearest.h"

#include "fs/fold.h"
#include "fs/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    TEXT_MAX = 4 * 1024 * 1024,
    VOTERS_MAX = 2048,
    SLOT_BITS = 12,
    SLOTS = 1 << SLOT_BITS,
    ENOUGH_VOTES = 24,
    LINES_AROUND = 8, /* how many lines may be missing, or too many, ahead of the place */
    BYTES_AROUND = 256,
    COMPARED_MAX = 4096
};

/* The same byte in the two texts. */
typedef struct pairing {
    size_t in_text;
    size_t in_wanted;
} pairing;

typedef struct ballot {
    size_t width; /* of a run: 3, or 1 for a text that is shorter */
    struct {
        uint32_t run;
        size_t position;
        size_t offset;
    } voters[SLOTS];
    struct {
        size_t distance;
        size_t votes;
        pairing first;
    } tallies[SLOTS];
} ballot;

static bool is_space(char byte)
{
    return byte == '\n' || ewi_is_blank(byte);
}

static uint32_t roll(const ballot *b, uint32_t run, char byte)
{
    return (run << 8 | (unsigned char)byte) & ((1U << 8 * b->width) - 1);
}

static size_t slot_of(uint32_t run)
{
    return (uint32_t)(run * 2654435761U) >> (32 - SLOT_BITS);
}

static size_t apart(size_t a, size_t b)
{
    return a > b ? a - b : b - a;
}

static size_t register_voters(const ewi_miss *m, ballot *b)
{
    size_t count = 0;
    uint32_t run = 0;
    for (size_t at = 0, position = 0; at < m->wanted_length && position < VOTERS_MAX; at++) {
        if (is_space(m->wanted[at]))
            continue;
        run = roll(b, run, m->wanted[at]);
        size_t slot = slot_of(run);
        if (++position < b->width || b->voters[slot].position)
            continue;
        b->voters[slot].run = run;
        b->voters[slot].position = position;
        b->voters[slot].offset = at;
        count++;
    }
    return count;
}

static size_t count_votes(const ewi_miss *m, ballot *b, pairing *winner)
{
    size_t from = m->near > TEXT_MAX / 2 ? m->near - TEXT_MAX / 2 : 0;
    size_t to = m->length - from > TEXT_MAX ? from + TEXT_MAX : m->length;
    size_t most = 0;
    uint32_t run = 0;
    for (size_t at = from, position = VOTERS_MAX; at < to; at++) {
        if (is_space(m->text[at]))
            continue;
        run = roll(b, run, m->text[at]);
        position++;
        size_t voter = slot_of(run);
        if (b->voters[voter].run != run || !b->voters[voter].position)
            continue;
        size_t distance = position - b->voters[voter].position;
        size_t slot = distance % SLOTS;
        if (b->tallies[slot].distance != distance || !b->tallies[slot].votes) {
            b->tallies[slot].distance = distance;
            b->tallies[slot].votes = 0;
            b->tallies[slot].first = (pairing){at, b->voters[voter].offset};
        }
        pairing first = b->tallies[slot].first;
        size_t votes = ++b->tallies[slot].votes;
        if (votes > most ||
            (votes == most && apart(first.in_text, m->near) < apart(winner->in_text, m->near))) {
            most = votes;
            *winner = first;
        }
    }
    return most;
}

size_t ewi_line_start(const char *text, size_t at, char newline)
{
    const char *end = memrchr(text, newline, at);
    return end ? (size_t)(end - text) + 1 : 0;
}

static size_t line_end(const ewi_miss *m, size_t at)
{
    const char *end = memchr(m->text + at, m->newline, m->length - at);
    return end ? (size_t)(end - m->text) : m->length;
}

static size_t lines_back(const ewi_miss *m, size_t at, size_t count)
{
    for (at = ewi_line_start(m->text, at, m->newline); count && at; count--)
        at = ewi_line_start(m->text, at - 1, m->newline);
    return at;
}

/* How far into the wanted text the two agree from `at` on, white space apart. */
static size_t agreement(const ewi_miss *m, size_t at)
{
    size_t end = m->length - at > COMPARED_MAX ? at + COMPARED_MAX : m->length;
    for (size_t i = 0;; i++, at++) {
        while (i < m->wanted_length && i < COMPARED_MAX && is_space(m->wanted[i]))
            i++;
        while (at < end && is_space(m->text[at]))
            at++;
        if (i == m->wanted_length || at == end || m->wanted[i] != m->text[at])
            return i;
    }
}

/* Where in the line at `line` the wanted text agrees furthest, if it starts by `last`. */
static size_t best_in_line(const ewi_miss *m, size_t line, size_t last)
{
    if (m->loose)
        return line;
    size_t best = last - line > BYTES_AROUND ? last - BYTES_AROUND : line;
    size_t furthest = agreement(m, best);
    for (size_t at = best + 1; at <= last; at++) {
        size_t reach = agreement(m, at);
        if (reach > furthest) {
            best = at;
            furthest = reach;
        }
    }
    return best;
}

/* The wanted text's first visible byte is at `visible`, and this returns its place in the text. */
static size_t align(const ewi_miss *m, pairing shared, size_t visible)
{
    const char *first = m->wanted + visible;
    char newline = (char)(memchr(first, '\n', m->wanted_length - visible) ? '\n' : m->newline);
    size_t above = ewi_text_count(first, shared.in_wanted - visible, newline);
    size_t line = lines_back(m, shared.in_text, above);
    size_t best = best_in_line(m, line, above ? line_end(m, line) : shared.in_text);
    if (!above)
        return best;
    /* Another line is a better start only if all of the first wanted line agrees with it. */
    const char *first_end = memchr(first, newline, m->wanted_length - visible);
    size_t furthest = (size_t)(first_end - m->wanted);
    size_t reach = agreement(m, best);
    furthest = reach > furthest ? reach : furthest;
    line = lines_back(m, line, LINES_AROUND);
    for (int i = 0; i <= 2 * LINES_AROUND && line <= shared.in_text; i++) {
        size_t end = line_end(m, line);
        size_t at = best_in_line(m, line, end);
        if ((reach = agreement(m, at)) > furthest) {
            best = at;
            furthest = reach;
        }
        line = end + 1;
    }
    return best;
}

/* Moves back from the first visible byte, over what answers to the white space ahead of it. */
static size_t include_indent(const ewi_miss *m, size_t at, size_t visible)
{
    while (at < m->length && is_space(m->text[at]) && (!m->loose || m->text[at] != m->newline))
        at++;
    size_t above = ewi_text_count(m->wanted, visible, '\n');
    if (above || m->loose)
        at = lines_back(m, at, above);
    if (m->loose)
        return at;
    if (above)
        at = line_end(m, at);
    size_t indent = strspn(m->wanted, " \t");
    at -= above && at && m->text[at - 1] == '\r';
    if (at >= indent && memcmp(m->text + at - indent, m->wanted, indent) == 0)
        return at - indent;
    while (at && (m->text[at - 1] == ' ' || m->text[at - 1] == '\t'))
        at--;
    return at;
}

bool ewi_nearest(const ewi_miss *miss, size_t *start)
{
    ballot *b = calloc(1, sizeof *b);
    if (!b)
        return false;
    pairing shared = {0};
    b->width = 3;
    size_t voters = register_voters(miss, b);
    if (!voters) {
        b->width = 1;
        voters = register_voters(miss, b);
    }
    size_t votes = voters ? count_votes(miss, b, &shared) : 0;
    free(b);
    if (!votes || (votes < ENOUGH_VOTES && 3 * votes < voters))
        return false;
    size_t visible = 0;
    while (is_space(miss->wanted[visible]))
        visible++;
    *start = include_indent(miss, align(miss, shared, visible), visible);
    return true;
}
