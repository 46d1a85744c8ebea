/* edit: from replacements to splices, with the file's own line endings. */
#include "fs/document.h"
#include "fs/match.h"
#include "fs/reader.h"
#include "fs/text.h"
#include "util/length.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_MAX_BYTES = 256 * 1024 * 1024,
    /* A match costs about this much memory, so max_bytes bounds their number too. */
    BYTES_PER_MATCH = 64,
    MATCHES_ALWAYS_ALLOWED = 65536,
    RANGES_MAX = 1000
};

typedef struct edit {
    ew_op *op;
    const ew_edit_args *args;
    uint64_t max_bytes;
    const ew_replacement *const *replacements;
    ewi_document document;
    char newline;
    ewi_buffer matches;
    ewi_splice *splices;
    size_t count;
    ewi_buffer fresh;
    const char *line_end; /* an LF that ends the line of the latest match, or the file's last */
    bool no_more_lf;
} edit;

static ew_code check_replacements(const edit *e, bool *ascii)
{
    const ew_edit_args *args = e->args;
    if (args->replacements && (args->old_text || args->new_text || args->all))
        return ew_op_set_error(e->op, EW_INVALID, 0, "give old_text or replacements, not both");
    if (!e->replacements[0])
        return ew_op_set_error(e->op, EW_INVALID, 0, "%s: there are no replacements", args->path);
    for (const ew_replacement *const *at = e->replacements; *at; at++) {
        const char *old = (*at)->old_text;
        const char *new = (*at)->new_text;
        if (!old || !old[0] || !new)
            return ew_op_set_error(e->op, EW_INVALID, 0, "%s: %s", args->path,
                                   old && old[0] ? "new_text is missing" : "the old text is empty");
        if (ewi_codec_require_utf8(e->op, args->path, "the old text", old) ||
            ewi_codec_require_utf8(e->op, args->path, "the new text", new))
            return EW_NOT_TEXT;
        *ascii &= ewi_text_is_ascii(old, strlen(old)) && ewi_text_is_ascii(new, strlen(new));
    }
    return EW_OK;
}

static const char *with_cr_endings(ew_op *op, const char *text)
{
    char *copy = ew_op_copy(op, text, strlen(text));
    char *out = copy;
    for (; out && *text; text++) {
        text += text[0] == '\r' && text[1] == '\n';
        *out++ = (char)(*text == '\n' ? '\r' : *text);
    }
    if (out)
        *out = '\0';
    return copy;
}

/* Where lines end in a bare CR, the request is put in those terms, and is then plainly literal. */
static bool adopt_cr_endings(edit *e)
{
    size_t count = ewi_list_length(e->replacements);
    ew_replacement *copies = ew_op_alloc(e->op, count * sizeof *copies);
    const ew_replacement **list = ew_op_alloc(e->op, (count + 1) * sizeof *list);
    if (!copies || !list)
        return false;
    for (size_t i = 0; i < count; i++) {
        copies[i] = *e->replacements[i];
        copies[i].old_text = with_cr_endings(e->op, copies[i].old_text);
        copies[i].new_text = with_cr_endings(e->op, copies[i].new_text);
        if (!copies[i].old_text || !copies[i].new_text)
            return false;
        list[i] = copies + i;
    }
    list[count] = NULL;
    e->replacements = list;
    return true;
}

static const char *ending_at(const edit *e, const char *lf)
{
    return lf > e->document.text && lf[-1] == '\r' ? "\r\n" : "\n";
}

/* The ending of the line that goes on from `offset`, or of the one before if that has none. NULL
 * in a file of one line. It remembers, so that many matches in one long line stay linear. */
static const char *ending_near(edit *e, size_t offset)
{
    const ewi_document *d = &e->document;
    if (!e->no_more_lf && (!e->line_end || e->line_end < d->text + offset)) {
        e->line_end = memchr(d->text + offset, '\n', d->length - offset);
        e->no_more_lf = !e->line_end;
        if (e->no_more_lf)
            e->line_end = memrchr(d->text, '\n', offset);
    }
    return e->line_end ? ending_at(e, e->line_end) : NULL;
}

/* Each line of new text ends as its counterpart in the match did, and further lines as the last. */
static bool add_fresh(edit *e, const ewi_match *match)
{
    const char *old = e->document.text + match->start;
    const char *old_end = e->document.text + match->end;
    const char *text = match->by->new_text;
    const char *ending = NULL;
    for (const char *lf; (lf = strchr(text, '\n')); text = lf + 1) {
        const char *old_lf = memchr(old, '\n', (size_t)(old_end - old));
        old = old_lf ? old_lf + 1 : old_end;
        ending = old_lf ? ending_at(e, old_lf) : ending ? ending : ending_near(e, match->end);
        size_t length = (size_t)(lf - text);
        length -= ending && length && lf[-1] == '\r';
        if (!ewi_buffer_append(&e->fresh, text, length) ||
            !ewi_buffer_append_text(&e->fresh, ending ? ending : "\n"))
            return false;
    }
    return ewi_buffer_append_text(&e->fresh, text);
}

static ew_code make_splices(edit *e)
{
    const ewi_document *d = &e->document;
    size_t most = e->max_bytes / BYTES_PER_MATCH;
    ewi_haystack haystack = {
        d->label,  d->text,    d->length,
        d->has_cr, e->newline, most > MATCHES_ALWAYS_ALLOWED ? most : MATCHES_ALWAYS_ALLOWED};
    ew_code code = ewi_match_all(e->op, &haystack, e->replacements, &e->matches);
    if (code)
        return code;
    const ewi_match *matches = (const ewi_match *)(void *)e->matches.data;
    e->count = e->matches.length / sizeof *matches;
    e->splices = malloc(e->count * sizeof *e->splices);
    if (!e->splices)
        return ewi_fs_no_memory(e->op);
    for (size_t i = 0; i < e->count; i++) {
        size_t before = e->fresh.length;
        if (!add_fresh(e, matches + i))
            return ewi_fs_no_memory(e->op);
        if (e->fresh.length > e->max_bytes)
            return ewi_reader_too_large(e->op, "the new text", e->max_bytes);
        e->splices[i] = (ewi_splice){matches[i].start, matches[i].end, e->fresh.length - before};
    }
    ewi_buffer_free(&e->matches);
    return EW_OK;
}

/* Past the most that are reported, the last range grows to cover all the rest. */
static const ew_range *const *make_ranges(const edit *e, size_t count)
{
    ew_range *ranges = ew_op_alloc(e->op, count * sizeof *ranges);
    const ew_range **list = ew_op_alloc(e->op, (count + 1) * sizeof *list);
    if (!ranges || !list)
        return NULL;
    const char *fresh = e->fresh.data;
    uint64_t line = 1;
    size_t old_at = 0;
    size_t new_at = 0;
    for (size_t i = 0; i < e->count; i++) {
        const ewi_splice *splice = e->splices + i;
        size_t kept = splice->start - old_at;
        if (i < count) {
            line += ewi_text_count(e->document.text + old_at, kept, e->newline);
            ranges[i] = (ew_range){sizeof *ranges, 0,
                                   line,           new_at + kept,
                                   splice->length, splice->end - splice->start};
            list[i] = ranges + i;
            line += ewi_text_count(fresh, splice->length, e->newline);
            fresh += splice->length;
        } else {
            ranges[count - 1].length += kept + splice->length;
            ranges[count - 1].old_length += splice->end - old_at;
        }
        old_at = splice->end;
        new_at += kept + splice->length;
    }
    list[count] = NULL;
    return list;
}

static void apply(edit *e, ewi_job *job, const ewi_place *place, const ewi_terms *terms)
{
    ewi_source source;
    e->newline = ewi_text_newline(e->document.text, e->document.length);
    if ((e->newline == '\r' && !adopt_cr_endings(e)) || make_splices(e) ||
        ewi_document_splice(&e->document, e->op, e->splices, e->count, e->fresh.data, &source))
        return;
    size_t count = e->count < RANGES_MAX ? e->count : RANGES_MAX;
    const ew_range *const *ranges = make_ranges(e, count);
    if (!ranges || ewi_publish(job, place, terms, &source))
        return;
    ew_change *change = ew_op_result(e->op);
    change->replacements = e->count;
    change->ranges = ranges;
    change->count = count;
}

static void edit_file(ewi_job *job)
{
    ew_op *op = job->op;
    const ew_edit_args *args = ew_op_args(op);
    const ew_replacement only = {sizeof only, args->all, args->old_text, args->new_text};
    const ew_replacement *const one[] = {&only, NULL};
    edit e = {.op = op,
              .args = args,
              .max_bytes = args->max_bytes ? args->max_bytes : DEFAULT_MAX_BYTES,
              .replacements = args->replacements ? args->replacements : one};
    ewi_place place = {.label = args->path, .cwd = args->cwd, .policy = args->policy};
    const ewi_terms terms = {.if_version = args->if_version,
                             .derived = true,
                             .in_place = args->in_place,
                             .no_sync = args->no_sync};
    bool ascii = true;
    if (!check_replacements(&e, &ascii) && !ewi_publish_open(job, &place, &terms) &&
        !ewi_document_load(&e.document, op, &place, &terms, args->encoding, e.max_bytes, ascii))
        apply(&e, job, &place, &terms);
    ewi_place_close(&place);
    ewi_document_free(&e.document);
    ewi_buffer_free(&e.matches);
    ewi_buffer_free(&e.fresh);
    free(e.splices);
}

void ewi_fs_edit(void *local, ew_op *op)
{
    const ew_edit_args *args = ew_op_args(op);
    ewi_job_start_at(local, op, args->cwd, args->path, edit_file);
}
