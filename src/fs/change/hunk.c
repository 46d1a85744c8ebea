/* Reading a hunk, and saying why it was not found. */
#include "fs/change/hunk.h"

#include "fs/file.h"
#include "fs/hint.h"

#include <stdio.h>
#include <string.h>

ewi_hunk_reader ewi_hunk_read(const ew_hunk *hunk, bool keep_cr)
{
    const char *data = hunk->data ? hunk->data : "";
    return (ewi_hunk_reader){.next = data, .end = data + hunk->length, .keep_cr = keep_cr};
}

static const char *pass_line(ewi_hunk_reader *r)
{
    const char *lf = memchr(r->next, '\n', (size_t)(r->end - r->next));
    r->next = lf ? lf + 1 : r->end;
    return lf ? lf : r->end;
}

bool ewi_hunk_next(ewi_hunk_reader *r)
{
    if (r->next == r->end)
        return false;
    const char *start = r->next;
    const char *end = pass_line(r);
    r->sign = *start;
    start += start < end;
    r->line = (ewi_split_line){start, (size_t)(end - start), 1};
    if (r->next < r->end && *r->next == '\\') {
        pass_line(r);
        r->line.ending = 0;
    } else if (!r->keep_cr && start < end && end[-1] == '\r') {
        r->line.length--;
        r->line.ending++;
    }
    return true;
}

/* Appends the lines that have `sign` or are kept, each with an LF. False when out of memory. */
static bool append_side(const ew_hunk *hunk, char sign, ewi_buffer *out)
{
    for (ewi_hunk_reader r = ewi_hunk_read(hunk, false); ewi_hunk_next(&r);) {
        if ((r.sign == sign || r.sign == ' ') &&
            !(ewi_buffer_append(out, r.line.text, r.line.length) &&
              ewi_buffer_append(out, "\n", 1)))
            return false;
    }
    return ewi_buffer_reserve(out, 0);
}

/* The old lines may be in the file, but not where the hunk allows. */
static bool explain_place(ewi_hunk_search *s, const ewi_hunk_site *site, char *hint)
{
    size_t line = ewi_finder_next(&s->finder, 0);
    if (line == EWI_NOWHERE)
        return false;
    const ew_hunk *hunk = site->hunk;
    const char *why = "before the hunk ahead of it; put the hunks in the file's order";
    if (hunk->at_end || site->old_open || site->new_open)
        why = "but the hunk says that they end the file";
    else if (hunk->anchors && hunk->anchors[0] &&
             ewi_finder_next(&s->finder, s->floor) != EWI_NOWHERE)
        why = "before its anchor";
    snprintf(hint, EWI_HINT_SIZE, "; its lines are at line %zu, %s", line + 1, why);
    return true;
}

static bool explain(ewi_hunk_search *s, const ewi_hunk_site *site, const char *anchor, char *hint)
{
    const ewi_split *lines = s->finder.lines;
    ewi_buffer old = {0};
    ewi_buffer new = {0};
    bool fits = anchor ? ewi_buffer_append_text(&old, anchor)
                       : append_side(site->hunk, '-', &old) && append_side(site->hunk, '+', &new);
    size_t near = site->hunk->line ? site->hunk->line - 1 : s->floor;
    if (fits)
        ewi_hint(&(ewi_miss){.text = lines->text,
                             .length = lines->starts[lines->count],
                             .newline = lines->newline,
                             .near = lines->starts[near < lines->count ? near : lines->count],
                             .name = anchor ? "the anchor" : "the hunk",
                             .wanted = old.data,
                             .wanted_length = old.length,
                             .result = new.data,
                             .result_length = new.length,
                             .loose = !anchor && !lines->keep_cr},
                 hint);
    ewi_buffer_free(&old);
    ewi_buffer_free(&new);
    return fits;
}

ew_code ewi_hunk_refuse(ewi_hunk_search *s, const ewi_hunk_site *site, const char *anchor)
{
    char hint[EWI_HINT_SIZE] = "";
    if (!anchor && !site->count)
        snprintf(hint, sizeof hint, "; the file has only %zu lines", s->finder.lines->count);
    else if ((anchor || !explain_place(s, site, hint)) && !explain(s, site, anchor, hint))
        return ewi_fs_no_memory(s->op);
    if (anchor)
        return ew_op_set_error(s->op, EW_NO_MATCH, 0,
                               "%s: the anchor `%.200s` of hunk %zu of %zu was not found%s",
                               s->label, anchor, site->number, s->total, hint);
    return ew_op_set_error(s->op, EW_NO_MATCH, 0, "%s: hunk %zu of %zu was not found%s", s->label,
                           site->number, s->total, hint);
}

void ewi_hunk_search_free(ewi_hunk_search *search)
{
    ewi_finder_free(&search->finder);
    ewi_buffer_free(&search->old);
}
