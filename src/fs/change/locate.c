/* Choosing a hunk's place: by how well it matches, and then by its line number or its anchors. */
#include "fs/change/hunk.h"

#include "fs/file.h"
#include "fs/fold.h"
#include "fs/text.h"
#include "util/length.h"

#include <string.h>

/* An anchor is looked for as a whole line at each looseness, and then as a part of one. */
enum {
    PART_OF_A_LINE = EW_MATCH_TYPOGRAPHY + 1
};

typedef struct candidates {
    size_t best;
    size_t rival; /* a place that is just as good */
} candidates;

static const candidates none = {EWI_NOWHERE, EWI_NOWHERE};

static const ewi_split_line *old_lines(const ewi_hunk_search *s)
{
    return (const ewi_split_line *)(const void *)s->old.data;
}

static bool same_text(ewi_split_line a, ewi_split_line b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static ew_code read_hunk(ewi_hunk_search *s, ewi_hunk_site *site)
{
    bool changes = false;
    s->old.length = 0;
    for (ewi_hunk_reader r = ewi_hunk_read(site->hunk, s->finder.lines->keep_cr);
         ewi_hunk_next(&r);) {
        bool is_old = r.sign != '+';
        bool is_new = r.sign != '-';
        if (is_old && is_new && r.sign != ' ')
            return ew_op_set_error(s->op, EW_INVALID, 0,
                                   "%s: each line of hunk %zu must start with a space, - or +",
                                   s->label, site->number);
        if ((is_old && site->old_open) || (is_new && site->new_open))
            return ew_op_set_error(s->op, EW_INVALID, 0,
                                   "%s: in hunk %zu, a line follows one that has no ending",
                                   s->label, site->number);
        site->old_open |= is_old && !r.line.ending;
        site->new_open |= is_new && !r.line.ending;
        changes |= r.sign != ' ';
        site->lead += !changes;
        site->trail = changes && r.sign == ' ' ? site->trail + 1 : 0;
        site->count += is_old;
        if (is_old && !ewi_buffer_append(&s->old, &r.line, sizeof r.line))
            return ewi_fs_no_memory(s->op);
    }
    return EW_OK;
}

static bool is_exactly_at(const ewi_hunk_search *s, const ewi_hunk_site *site, size_t line)
{
    const ewi_split *lines = s->finder.lines;
    if (line > lines->count || site->count > lines->count - line)
        return false;
    for (size_t i = 0; i < site->count; i++) {
        if (!same_text(ewi_split_at(lines, line + i), old_lines(s)[i]))
            return false;
    }
    return true;
}

static size_t expected_line(const ewi_hunk_search *s, const ewi_hunk_site *site)
{
    const uint64_t far = INT64_MAX / 4;
    int64_t line = (int64_t)(site->hunk->line < far ? site->hunk->line : far) - 1 + s->drift;
    return line < 0 ? 0 : (size_t)line;
}

static candidates nearest(const ewi_finder *f, size_t from, size_t expected)
{
    size_t after = ewi_finder_next(f, expected > from ? expected : from);
    size_t before = after == expected ? EWI_NOWHERE : ewi_finder_last(f, from, expected);
    if (before == EWI_NOWHERE || (after != EWI_NOWHERE && after - expected < expected - before))
        return (candidates){after, EWI_NOWHERE};
    bool tie = after != EWI_NOWHERE && after - expected == expected - before;
    return (candidates){before, tie ? after : EWI_NOWHERE};
}

static size_t find_anchor(ewi_finder *f, const char *anchor, size_t from, unsigned how)
{
    const ewi_split *lines = f->lines;
    if (how < PART_OF_A_LINE) {
        ewi_finder_want(f, &(ewi_split_line){anchor, strlen(anchor), 0}, 1, how);
        return ewi_finder_next(f, from);
    }
    anchor += strspn(anchor, " \t");
    if (!anchor[0] || from >= lines->count)
        return EWI_NOWHERE;
    size_t start = lines->starts[from];
    const char *hit = ewi_text_find(lines->text + start, lines->starts[lines->count] - start,
                                    anchor, strlen(anchor));
    return hit ? ewi_split_find(lines, (size_t)(hit - lines->text)) : EWI_NOWHERE;
}

typedef struct anchoring {
    size_t line;         /* of the last anchor, or EWI_NOWHERE */
    unsigned loosest;    /* the most that any of them needed */
    const char *missing; /* the first that was not found */
} anchoring;

static anchoring follow_anchors(ewi_finder *f, const char *const *anchors, size_t from,
                                unsigned allowed)
{
    anchoring a = {0};
    for (; *anchors; anchors++, from = a.line + 1) {
        unsigned how = 0;
        while ((a.line = find_anchor(f, *anchors, from, how)) == EWI_NOWHERE && how < allowed)
            how++;
        a.loosest = how > a.loosest ? how : a.loosest;
        if (a.line == EWI_NOWHERE) {
            a.missing = *anchors;
            break;
        }
    }
    return a;
}

/* The old lines may start with the anchor itself. New lines alone go right after it. */
static size_t first_after(ewi_hunk_search *s, const ewi_hunk_site *site, size_t anchor,
                          ew_looseness looseness)
{
    if (anchor == EWI_NOWHERE)
        return EWI_NOWHERE;
    if (!site->count)
        return anchor + 1 >= s->floor ? anchor + 1 : EWI_NOWHERE;
    ewi_finder_want(&s->finder, old_lines(s), site->count, looseness);
    return ewi_finder_next(&s->finder, anchor > s->floor ? anchor : s->floor);
}

/* Anchors choose nothing if they come again, and the old lines after them too. */
static candidates anchored(ewi_hunk_search *s, const ewi_hunk_site *site, anchoring first,
                           ew_looseness looseness)
{
    size_t best = first_after(s, site, first.line, looseness);
    if (best == EWI_NOWHERE)
        return none;
    anchoring again =
        follow_anchors(&s->finder, site->hunk->anchors, best + (site->count > 0), first.loosest);
    return (candidates){best, first_after(s, site, again.line, looseness)};
}

static candidates choose_by_anchors(ewi_hunk_search *s, const ewi_hunk_site *site,
                                    ew_looseness looseness, const char **missing)
{
    const char *const *anchors = site->hunk->anchors;
    anchoring a = follow_anchors(&s->finder, anchors, s->floor, PART_OF_A_LINE);
    candidates found = anchored(s, site, a, looseness);
    /* Two hunks in one function may both name it. */
    if (found.best == EWI_NOWHERE && s->floor) {
        a = follow_anchors(&s->finder, anchors, 0, PART_OF_A_LINE);
        found = anchored(s, site, a, looseness);
    }
    *missing = a.missing;
    return found;
}

static candidates choose(ewi_hunk_search *s, const ewi_hunk_site *site, ew_looseness looseness,
                         const char **missing)
{
    const ew_hunk *hunk = site->hunk;
    ewi_finder *f = &s->finder;
    bool at_end = hunk->at_end || site->old_open || site->new_open;
    if (!at_end && ewi_list_length(hunk->anchors))
        return choose_by_anchors(s, site, looseness, missing);
    size_t last = f->lines->count > site->count ? f->lines->count - site->count : 0;
    size_t expected = at_end || !hunk->line ? last : expected_line(s, site);
    if ((at_end || hunk->line || !site->count) && (expected >= s->floor || !site->count) &&
        is_exactly_at(s, site, expected))
        return (candidates){expected, EWI_NOWHERE};
    if (!site->count)
        return none;
    ewi_finder_want(f, old_lines(s), site->count, looseness);
    if (at_end)
        return (candidates){ewi_finder_next(f, last), EWI_NOWHERE};
    if (hunk->line) {
        candidates found = nearest(f, s->floor, expected);
        return found.best == EWI_NOWHERE ? nearest(f, 0, expected) : found;
    }
    size_t best = ewi_finder_next(f, s->floor);
    return best == EWI_NOWHERE ? none : (candidates){best, ewi_finder_next(f, best + 1)};
}

/* A hunk that only adds lines at its edge still matches once it is applied. */
static bool is_applied(const ewi_hunk_search *s, const ewi_hunk_site *site)
{
    const ewi_split *lines = s->finder.lines;
    if (!site->count || (site->lead != site->count && site->trail != site->count))
        return false;
    size_t added = 0;
    for (ewi_hunk_reader r = ewi_hunk_read(site->hunk, lines->keep_cr); ewi_hunk_next(&r);)
        added += r.sign == '+';
    if (site->lead ? added > lines->count - site->line - site->count : added > site->line)
        return false;
    size_t line = site->lead ? site->line + site->count : site->line - added;
    bool telling = false;
    for (ewi_hunk_reader r = ewi_hunk_read(site->hunk, lines->keep_cr); ewi_hunk_next(&r);) {
        if (r.sign != '+')
            continue;
        if (!same_text(r.line, ewi_split_at(lines, line++)))
            return false;
        /* A second blank line or closing brace is likely to be meant. */
        size_t visible = 0;
        for (size_t i = 0; i < r.line.length; i++)
            visible += !ewi_is_blank(r.line.text[i]) && !strchr("{}[]();,", r.line.text[i]);
        telling |= visible > 0;
    }
    return telling;
}

ew_code ewi_hunk_locate(ewi_hunk_search *s, ewi_hunk_site *site)
{
    if (ew_op_check_stop(s->op) || read_hunk(s, site))
        return EW_INVALID;
    const ew_looseness allowed = s->finder.lines->keep_cr ? EW_MATCH_EXACT : EW_MATCH_TYPOGRAPHY;
    ew_looseness looseness = EW_MATCH_EXACT;
    const char *missing = NULL;
    candidates found;
    while ((found = choose(s, site, looseness, &missing)).best == EWI_NOWHERE && !missing &&
           looseness < allowed)
        looseness++;
    if (found.best == EWI_NOWHERE && site->count)
        ewi_finder_want(&s->finder, old_lines(s), site->count, allowed);
    if (s->finder.no_memory)
        return ewi_fs_no_memory(s->op);
    if (found.best == EWI_NOWHERE)
        return ewi_hunk_refuse(s, site, missing);
    if (found.rival != EWI_NOWHERE)
        return ew_op_set_error(s->op, EW_AMBIGUOUS, 0,
                               "%s: hunk %zu of %zu matches both at line %zu and at line %zu; add "
                               "context, or an anchor",
                               s->label, site->number, s->total, found.best + 1, found.rival + 1);
    site->line = found.best;
    if (is_applied(s, site))
        return ew_op_set_error(s->op, EW_NO_MATCH, 0,
                               "%s: the change of hunk %zu of %zu is there already, at line %zu; "
                               "to add its lines again, give context on both sides",
                               s->label, site->number, s->total, site->line + 1);
    if (site->hunk->line)
        s->drift += (int64_t)site->line - (int64_t)expected_line(s, site);
    s->floor = site->line + site->count - site->trail;
    s->loosest = looseness > s->loosest ? looseness : s->loosest;
    return EW_OK;
}
