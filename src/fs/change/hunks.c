/* From a file's hunks to splices. Kept lines are never part of one, so they keep their bytes. */
#include "fs/change/hunk.h"
#include "fs/change/splices.h"
#include "fs/file.h"
#include "fs/text.h"
#include "util/length.h"

#include <stdlib.h>
#include <string.h>

/* How the new lines of a hunk get their endings. */
typedef enum endings {
    AS_GIVEN,     /* the hunk has shown that it knows the file's */
    AS_THE_FILE,  /* it has shown that it does not */
    CRLF_AS_GIVEN /* it has no old line to tell by */
} endings;

typedef struct splicer {
    const ewi_split *lines;
    const ewi_hunk_site *site;
    ewi_splices *out;
    endings endings;
    size_t start; /* the lines that the present run of changes removes */
    size_t end;
    size_t added;
    size_t fresh;       /* where its new text starts */
    size_t last_ending; /* the length of the ending of its last new line */
} splicer;

static endings choose_endings(const ewi_split *lines, const ewi_hunk_site *site)
{
    endings chosen = lines->keep_cr ? AS_GIVEN : CRLF_AS_GIVEN;
    size_t line = site->line;
    for (ewi_hunk_reader r = ewi_hunk_read(site->hunk, lines->keep_cr); ewi_hunk_next(&r);) {
        size_t has = r.sign == '+' ? 0 : ewi_split_at(lines, line++).ending;
        if (has && r.line.ending && has != r.line.ending)
            return AS_THE_FILE;
        if (has && r.line.ending)
            chosen = AS_GIVEN;
    }
    return chosen;
}

/* The nth new line ends as the nth that it replaces, or else as the line before. */
static const char *next_ending(const splicer *s, size_t given)
{
    const ewi_split *lines = s->lines;
    if (lines->newline == '\r')
        return "\r";
    size_t like = s->start + s->added < s->end ? s->start + s->added : s->end - (s->end > 0);
    size_t ending = like < lines->count ? ewi_split_at(lines, like).ending : 0;
    if (!ending && like)
        ending = ewi_split_at(lines, like - 1).ending;
    if (s->endings == AS_GIVEN || (s->endings == CRLF_AS_GIVEN && given == 2))
        ending = given;
    return ending == 2 ? "\r\n" : "\n";
}

static bool lacks_last_ending(const ewi_split *lines)
{
    return lines->count && !ewi_split_at(lines, lines->count - 1).ending;
}

static bool add_line(splicer *s, ewi_split_line line)
{
    ewi_buffer *fresh = &s->out->fresh;
    const char *ending = next_ending(s, line.ending);
    if (!s->added++ && s->start == s->lines->count && lacks_last_ending(s->lines) &&
        !ewi_buffer_append_text(fresh, ending))
        return false;
    s->last_ending = strlen(ending);
    return ewi_buffer_append(fresh, line.text, line.length) &&
           ewi_buffer_append_text(fresh, ending);
}

/* The file's last line keeps having an ending, or none, unless the hunk says that this changes. */
static bool end_run(splicer *s)
{
    const ewi_hunk_site *site = s->site;
    bool open = site->old_open == site->new_open ? lacks_last_ending(s->lines) : site->new_open;
    if (s->added && open && s->end == s->lines->count)
        s->out->fresh.length -= s->last_ending;
    ewi_splice splice = {s->lines->starts[s->start], s->lines->starts[s->end],
                         s->out->fresh.length - s->fresh};
    bool changes = s->added || s->start < s->end;
    s->added = 0;
    s->fresh = s->out->fresh.length;
    return !changes || ewi_buffer_append(&s->out->list, &splice, sizeof splice);
}

static bool splice_hunk(const ewi_split *lines, const ewi_hunk_site *site, ewi_splices *out)
{
    splicer s = {.lines = lines,
                 .site = site,
                 .out = out,
                 .endings = choose_endings(lines, site),
                 .start = site->line,
                 .end = site->line,
                 .fresh = out->fresh.length};
    for (ewi_hunk_reader r = ewi_hunk_read(site->hunk, lines->keep_cr); ewi_hunk_next(&r);) {
        if (r.sign == '+' ? !add_line(&s, r.line) : r.sign == ' ' && !end_run(&s))
            return false;
        s.end += r.sign != '+';
        s.start = r.sign == ' ' ? s.end : s.start;
    }
    return end_run(&s);
}

static int by_first_change(const void *a, const void *b)
{
    const ewi_hunk_site *first = a;
    const ewi_hunk_site *second = b;
    if (first->line + first->lead != second->line + second->lead)
        return first->line + first->lead < second->line + second->lead ? -1 : 1;
    return first->number < second->number ? -1 : 1;
}

static ew_code splice_all(ewi_hunk_search *search, ewi_hunk_site *sites, ewi_splices *out)
{
    qsort(sites, search->total, sizeof *sites, by_first_change);
    for (const ewi_hunk_site *site = sites; site < sites + search->total; site++) {
        size_t first = site->line + site->lead;
        if (site > sites && first < site[-1].line + site[-1].count - site[-1].trail)
            return ew_op_set_error(search->op, EW_AMBIGUOUS, 0,
                                   "%s: hunks %zu and %zu overlap at line %zu; merge them into one",
                                   search->label, site[-1].number, site->number, first + 1);
        if (!splice_hunk(search->finder.lines, site, out))
            return ewi_fs_no_memory(search->op);
    }
    return EW_OK;
}

/* To git, a file whose lines end in CR is one long line, and so its hunks have CRs inside them. */
static char newline_for(const ewi_document *d, const ew_hunk *const *hunks)
{
    char newline = ewi_text_newline(d->text, d->length);
    for (; newline == '\r' && *hunks; hunks++) {
        for (ewi_hunk_reader r = ewi_hunk_read(*hunks, false); ewi_hunk_next(&r);) {
            if (r.sign != '+' && memchr(r.line.text, '\r', r.line.length))
                return '\n';
        }
    }
    return newline;
}

ew_code ewi_splices_of_hunks(ew_op *op, const ewi_document *d, const ew_hunk *const *hunks,
                             bool binary, ewi_splices *out, ew_looseness *looseness)
{
    ewi_split lines = {0};
    ewi_hunk_search search = {
        .op = op, .label = d->label, .total = ewi_list_length(hunks), .finder.lines = &lines};
    ewi_hunk_site *sites = calloc(search.total + 1, sizeof *sites);
    if (!sites || !ewi_split_text(&lines, d->text, d->length,
                                  (char)(binary ? '\n' : newline_for(d, hunks)))) {
        free(sites);
        return ewi_fs_no_memory(op);
    }
    lines.keep_cr = binary;
    ew_code code = EW_OK;
    for (size_t i = 0; !code && i < search.total; i++) {
        sites[i] = (ewi_hunk_site){.hunk = hunks[i], .number = i + 1};
        code = ewi_hunk_locate(&search, sites + i);
    }
    if (!code)
        code = splice_all(&search, sites, out);
    *looseness = search.loosest;
    ewi_hunk_search_free(&search);
    free(lines.starts);
    free(sites);
    return code;
}
