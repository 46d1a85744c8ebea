#include "fs/match.h"

#include "fs/file.h"
#include "fs/hint.h"
#include "fs/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINES_SHOWN = 10,
    WASTE_ALLOWED = 256,
    STOP_CHECK_BYTES = 1024 * 1024
};

/* An LF in the pattern also matches CRLF. So memmem looks for a part without one, the anchor, and
 * the rest is compared outwards from there. Where the text has no CR, the anchor is all of it.
 *
 * In text of many equal lines, that would compare most of the pattern at every line. The search
 * then takes the line that differed as its anchor. If that is no better, it changes to
 * Knuth-Morris-Pratt, with each CRLF in the pattern and the text taken as LF. */
typedef struct search {
    ew_op *op;
    const ewi_haystack *in;
    const char *pattern;
    size_t length;
    size_t anchor;
    size_t anchor_length;
    size_t from;     /* where the anchor may be next */
    size_t floor;    /* where the match may start */
    size_t last_end; /* of the latest match */
    size_t wasted;   /* bytes compared at places that did not match */
    size_t differed; /* where in the pattern the latest of those did */
    bool reanchored;
    bool out_of_memory;
    char *folded; /* the pattern, for Knuth-Morris-Pratt */
    size_t folded_length;
    size_t *borders;
    char name[48];
} search;

static void choose_anchor(search *s)
{
    s->anchor_length = s->in->has_cr ? 0 : s->length;
    for (size_t at = 0; s->in->has_cr && at < s->length; at++) {
        size_t line = strcspn(s->pattern + at, "\n");
        if (line > s->anchor_length) {
            s->anchor = at;
            s->anchor_length = line;
        }
        at += line;
    }
    if (!s->anchor_length)
        s->anchor_length = 1;
}

static bool is_bare_lf(const search *s, size_t i)
{
    return s->pattern[i] == '\n' && (i == 0 || s->pattern[i - 1] != '\r');
}

static bool match_backwards(search *s, size_t *at)
{
    const char *text = s->in->text;
    for (size_t i = s->anchor;; i--, --*at) {
        if (is_bare_lf(s, i) && *at > s->floor && text[*at - 1] == '\r')
            --*at;
        if (i == 0)
            return true;
        s->differed = i - 1;
        if (*at == s->floor || text[*at - 1] != s->pattern[i - 1])
            return false;
    }
}

static bool match_forwards(search *s, size_t *at)
{
    const char *text = s->in->text;
    for (size_t i = s->anchor + s->anchor_length; i < s->length; i++, ++*at) {
        if (is_bare_lf(s, i) && *at < s->in->length && text[*at] == '\r')
            ++*at;
        s->differed = i;
        if (*at == s->in->length || text[*at] != s->pattern[i])
            return false;
    }
    return true;
}

static bool matches_around(search *s, size_t hit, ewi_match *match)
{
    match->start = hit;
    match->end = hit + s->anchor_length;
    if (match_backwards(s, &match->start) && match_forwards(s, &match->end) &&
        match->end > s->last_end) {
        s->last_end = match->end;
        return true;
    }
    s->wasted += match->end - match->start;
    return false;
}

static void reanchor(search *s)
{
    const char *lf = memrchr(s->pattern, '\n', s->differed);
    size_t start = lf ? (size_t)(lf + 1 - s->pattern) : 0;
    s->reanchored = true;
    if (s->pattern[start] == '\n')
        return;
    s->anchor = start;
    s->anchor_length = strcspn(s->pattern + start, "\n");
    s->from = s->floor;
    s->wasted = 0;
}

/* How much of the folded pattern ends at `byte`, if `matched` bytes of it ended just before. */
static size_t extend(const search *s, size_t matched, char byte)
{
    while (matched && s->folded[matched] != byte)
        matched = s->borders[matched - 1];
    return matched + (s->folded[matched] == byte);
}

/* The anchor becomes the last byte, or the one before a last CR, which may be half of a CRLF. */
static bool fold_pattern(search *s)
{
    s->borders = malloc(s->length * (sizeof *s->borders + 1));
    s->out_of_memory = !s->borders;
    if (!s->borders)
        return false;
    s->folded = (char *)(s->borders + s->length);
    s->anchor = s->length - 1 - (s->length > 1 && s->pattern[s->length - 1] == '\r');
    s->anchor_length = 1;
    size_t count = 0;
    for (size_t i = 0; i <= s->anchor; i++) {
        if (s->pattern[i] == '\r' && s->pattern[i + 1] == '\n')
            continue;
        s->folded[count] = s->pattern[i];
        s->borders[count] = count ? extend(s, s->borders[count - 1], s->pattern[i]) : 0;
        count++;
    }
    s->folded_length = count;
    return true;
}

static bool find_folded(search *s, ewi_match *match)
{
    const char *text = s->in->text;
    size_t matched = 0;
    for (size_t at = s->floor; at < s->in->length; at++) {
        if (at % STOP_CHECK_BYTES == 0 && ew_op_stop_reason(s->op))
            break;
        if (text[at] == '\r' && at + 1 < s->in->length && text[at + 1] == '\n')
            continue;
        matched = extend(s, matched, text[at]);
        if (matched < s->folded_length)
            continue;
        if (matches_around(s, at, match))
            return true;
        if (ew_op_stop_reason(s->op))
            break;
        matched = s->borders[matched - 1];
    }
    return false;
}

/* The next match may overlap this one, unless the caller moves `from` and `floor` past it. */
static bool find(search *s, ewi_match *match)
{
    for (unsigned tries = 1; tries % 1024 || !ew_op_stop_reason(s->op); tries++) {
        if (!s->reanchored && s->wasted > s->from + WASTE_ALLOWED)
            reanchor(s);
        if (s->borders || s->wasted > s->from + WASTE_ALLOWED)
            return (s->borders || fold_pattern(s)) && find_folded(s, match);
        const char *hit = ewi_text_find(s->in->text + s->from, s->in->length - s->from,
                                        s->pattern + s->anchor, s->anchor_length);
        if (!hit)
            break;
        s->from = (size_t)(hit - s->in->text) + 1;
        if (matches_around(s, s->from - 1, match))
            return true;
    }
    return false;
}

/* Records why a search that found no more did not get to the end, if it did not. */
static ew_code check_search(const search *s)
{
    return s->out_of_memory ? ewi_fs_no_memory(s->op) : ew_op_check_stop(s->op);
}

static size_t line_at(const ewi_haystack *in, size_t offset)
{
    return 1 + ewi_text_count(in->text, offset, in->newline);
}

static ew_code refuse_ambiguous(search *s, const ewi_match *first, ewi_match next)
{
    char lines[LINES_SHOWN * 22 + 8];
    size_t line = line_at(s->in, first->start);
    size_t seen = first->start;
    size_t count = 1;
    int used = snprintf(lines, sizeof lines, "%zu", line);
    do {
        if (++count <= LINES_SHOWN) {
            line += ewi_text_count(s->in->text + seen, next.start - seen, s->in->newline);
            seen = next.start;
            used += snprintf(lines + used, sizeof lines - (size_t)used, ", %zu", line);
        }
        s->from = s->floor = next.end;
    } while (find(s, &next));
    if (check_search(s))
        return EW_IO;
    return ew_op_set_error(s->op, EW_AMBIGUOUS, 0,
                           "%s: %s matches %zu times, at lines %s%s; add context, or replace all",
                           s->in->label, s->name, count, lines, count > LINES_SHOWN ? ", ..." : "");
}

static ew_code refuse_missing(const search *s, const ew_replacement *replacement)
{
    char hint[EWI_HINT_SIZE];
    ewi_hint(&(ewi_miss){.text = s->in->text,
                         .length = s->in->length,
                         .newline = s->in->newline,
                         .name = "the old text",
                         .wanted = s->pattern,
                         .wanted_length = s->length,
                         .result = replacement->new_text,
                         .result_length = strlen(replacement->new_text)},
             hint);
    return ew_op_set_error(s->op, EW_NO_MATCH, 0, "%s: %s was not found%s", s->in->label, s->name,
                           hint);
}

static ew_code add(const search *s, const ewi_match *match, ewi_buffer *matches)
{
    if (matches->length / sizeof *match >= s->in->max_matches)
        return ew_op_set_error(s->op, EW_LIMIT, 0, "%s: more than %zu matches; raise max_bytes",
                               s->in->label, s->in->max_matches);
    return ewi_buffer_append(matches, match, sizeof *match) ? EW_OK : ewi_fs_no_memory(s->op);
}

static ew_code match_one(search *s, const ew_replacement *replacement, ewi_buffer *matches)
{
    ewi_match match = {.by = replacement};
    ewi_match next = match;
    choose_anchor(s);
    bool found = find(s, &match);
    if (check_search(s))
        return EW_IO;
    if (!found)
        return refuse_missing(s, replacement);
    /* A second match that overlaps the first leaves just as much doubt about which was meant. */
    if (!replacement->all && find(s, &next))
        return refuse_ambiguous(s, &match, next);
    ew_code code;
    do {
        code = add(s, &match, matches);
        s->from = s->floor = match.end;
    } while (!code && replacement->all && find(s, &match));
    return code ? code : check_search(s);
}

static int by_start(const void *a, const void *b)
{
    const ewi_match *first = a;
    const ewi_match *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

ew_code ewi_match_all(ew_op *op, const ewi_haystack *in, const ew_replacement *const *replacements,
                      ewi_buffer *matches)
{
    for (size_t i = 0; replacements[i]; i++) {
        const char *pattern = replacements[i]->old_text;
        search s = {.op = op, .in = in, .pattern = pattern, .length = strlen(pattern)};
        if (replacements[1])
            snprintf(s.name, sizeof s.name, "the old text of replacement %zu", i + 1);
        else
            snprintf(s.name, sizeof s.name, "the old text");
        ew_code code = match_one(&s, replacements[i], matches);
        free(s.borders);
        if (code)
            return code;
    }
    if (!matches->data || !replacements[1])
        return EW_OK;
    ewi_match *all = (ewi_match *)(void *)matches->data;
    size_t count = matches->length / sizeof *all;
    qsort(all, count, sizeof *all, by_start);
    for (size_t i = 1; i < count; i++) {
        if (all[i].start < all[i - 1].end)
            return ew_op_set_error(op, EW_AMBIGUOUS, 0,
                                   "%s: two replacements overlap at line %zu; merge them into one",
                                   in->label, line_at(in, all[i].start));
    }
    return EW_OK;
}
