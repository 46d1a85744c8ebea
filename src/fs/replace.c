#include "fs/replace.h"

#include "fs/match.h"
#include "fs/reader.h"
#include "fs/text.h"
#include "util/length.h"

#include <string.h>

enum {
    /* A match costs about this much memory, so max_bytes bounds their number too. */
    BYTES_PER_MATCH = 64,
    MATCHES_ALWAYS_ALLOWED = 65536
};

typedef struct replacer {
    ew_op *op;
    const ew_replacement *const *replacements;
    const ewi_document *document;
    ewi_splices *out;
    const char *line_end; /* an LF that ends the line of the latest match, or the file's last */
    bool no_more_lf;
} replacer;

ew_code ewi_replacements_check(ew_op *op, const char *label,
                               const ew_replacement *const *replacements, bool *ascii)
{
    *ascii = true;
    if (!replacements[0])
        return ew_op_set_error(op, EW_INVALID, 0, "%s: there are no replacements", label);
    for (const ew_replacement *const *at = replacements; *at; at++) {
        const char *old = (*at)->old_text;
        const char *new = (*at)->new_text;
        if (!old || !old[0] || !new)
            return ew_op_set_error(op, EW_INVALID, 0, "%s: %s", label,
                                   old && old[0] ? "new_text is missing" : "the old text is empty");
        if (ewi_codec_require_utf8(op, label, "the old text", old) ||
            ewi_codec_require_utf8(op, label, "the new text", new))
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
static bool adopt_cr_endings(replacer *e)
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

static const char *ending_at(const replacer *e, const char *lf)
{
    return lf > e->document->text && lf[-1] == '\r' ? "\r\n" : "\n";
}

/* The ending of the line that goes on from `offset`, or of the one before if that has none. NULL
 * in a file of one line. It remembers, so that many matches in one long line stay linear. */
static const char *ending_near(replacer *e, size_t offset)
{
    const ewi_document *d = e->document;
    if (!e->no_more_lf && (!e->line_end || e->line_end < d->text + offset)) {
        e->line_end = memchr(d->text + offset, '\n', d->length - offset);
        e->no_more_lf = !e->line_end;
        if (e->no_more_lf)
            e->line_end = memrchr(d->text, '\n', offset);
    }
    return e->line_end ? ending_at(e, e->line_end) : NULL;
}

/* Each line of new text ends as its counterpart in the match did, and further lines as the last. */
static bool add_fresh(replacer *e, const ewi_match *match)
{
    const char *old = e->document->text + match->start;
    const char *old_end = e->document->text + match->end;
    const char *text = match->by->new_text;
    const char *ending = NULL;
    for (const char *lf; (lf = strchr(text, '\n')); text = lf + 1) {
        const char *old_lf = memchr(old, '\n', (size_t)(old_end - old));
        old = old_lf ? old_lf + 1 : old_end;
        ending = old_lf ? ending_at(e, old_lf) : ending ? ending : ending_near(e, match->end);
        size_t length = (size_t)(lf - text);
        length -= ending && length && lf[-1] == '\r';
        if (!ewi_buffer_append(&e->out->fresh, text, length) ||
            !ewi_buffer_append_text(&e->out->fresh, ending ? ending : "\n"))
            return false;
    }
    return ewi_buffer_append_text(&e->out->fresh, text);
}

static ew_code add_splices(replacer *e, const ewi_buffer *found, uint64_t max_bytes)
{
    const ewi_match *matches = (const ewi_match *)(const void *)found->data;
    for (size_t i = 0; i < found->length / sizeof *matches; i++) {
        size_t before = e->out->fresh.length;
        if (!add_fresh(e, matches + i))
            return ewi_fs_no_memory(e->op);
        if (e->out->fresh.length > max_bytes)
            return ewi_reader_too_large(e->op, "the new text", max_bytes);
        ewi_splice splice = {matches[i].start, matches[i].end, e->out->fresh.length - before};
        if (!ewi_buffer_append(&e->out->list, &splice, sizeof splice))
            return ewi_fs_no_memory(e->op);
    }
    return EW_OK;
}

ew_code ewi_splices_of_replacements(ew_op *op, const ewi_document *d,
                                    const ew_replacement *const *replacements, uint64_t max_bytes,
                                    ewi_splices *out)
{
    replacer e = {.op = op, .replacements = replacements, .document = d, .out = out};
    char newline = ewi_text_newline(d->text, d->length);
    if (newline == '\r' && !adopt_cr_endings(&e))
        return EW_NO_MEMORY;
    size_t most = max_bytes / BYTES_PER_MATCH;
    ewi_haystack haystack = {
        d->label,  d->text, d->length,
        d->has_cr, newline, most > MATCHES_ALWAYS_ALLOWED ? most : MATCHES_ALWAYS_ALLOWED};
    ewi_buffer matches = {0};
    ew_code code = ewi_match_all(op, &haystack, e.replacements, &matches);
    if (!code)
        code = add_splices(&e, &matches, max_bytes);
    ewi_buffer_free(&matches);
    return code;
}
