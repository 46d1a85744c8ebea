/* The new content that a change gives a file. */
#include "fs/change/hunk.h"
#include "fs/change/set.h"
#include "fs/change/splices.h"
#include "fs/file.h"
#include "fs/replace.h"
#include "fs/store.h"
#include "fs/text.h"
#include "util/length.h"

#include <string.h>

static ew_code join(ew_op *op, const ewi_source *source, ewi_buffer *out)
{
    return ewi_source_join(source, out) ? EW_OK : ewi_fs_no_memory(op);
}

ew_code ewi_content_store(ewi_tree *t, const ewi_node *node, const ew_file_change *change,
                          ewi_item *item)
{
    ewi_content_span spans[2] = {{0}, {change->data, change->length}};
    const ewi_source source = {.spans = spans, .count = 2};
    if (!change->text)
        return join(t->op, &source, &item->data);
    const ewi_buffer *old = ewi_node_content(node);
    ewi_head head = {.length = old->length < EWI_BOM_MAX ? old->length : EWI_BOM_MAX};
    ewi_place place;
    if (old->data)
        memcpy(head.bytes, old->data, head.length);
    else if (node->now.origin &&
             (ewi_node_place(t, node->now.origin, &place) || ewi_head_read(t->op, &place, &head)))
        return EW_IO;
    const ew_write_args args = {
        .path = change->path, .text = change->text, .encoding = change->encoding};
    ewi_buffer encoded = {0};
    ew_code code = ewi_store_text(t->op, &args, &head, &encoded, spans);
    if (!code)
        code = join(t->op, &source, &item->data);
    ewi_buffer_free(&encoded);
    return code;
}

/* git shows a BOM as the start of the first line, and a reader of the text does not see it. */
static bool includes_bom(const ew_hunk *hunk)
{
    ewi_hunk_reader r = ewi_hunk_read(hunk, false);
    while (ewi_hunk_next(&r)) {
        if (r.sign != '+')
            return r.line.length >= 3 && memcmp(r.line.text, "\xEF\xBB\xBF", 3) == 0;
    }
    return false;
}

enum {
    HAS_UTF8 = 1,
    HAS_OTHER = 2
};

static unsigned classify(const char *text, size_t length)
{
    if (ewi_text_is_ascii(text, length))
        return 0;
    return ewi_text_valid(text, length, true) == length ? HAS_UTF8 : HAS_OTHER;
}

/* Hunks are bytes, so a diff of a Latin-1 file applies to it as it is. But new lines in another
 * encoding than the lines that stay would garble the file. */
static ew_code check_encodings_agree(ew_op *op, const ewi_document *d, const ewi_splices *splices)
{
    unsigned added = classify(splices->fresh.data, splices->fresh.length);
    unsigned kept = d->codec.named || d->codec.skip ? HAS_UTF8 : 0;
    const ewi_splice *list = ewi_splices_list(splices);
    size_t count = ewi_splices_count(splices);
    for (size_t i = 0; added && i <= count; i++) {
        size_t from = i ? list[i - 1].end : 0;
        kept |= classify(d->text + from, (i < count ? list[i].start : d->length) - from);
    }
    if (added == HAS_UTF8 && kept == HAS_OTHER)
        return ew_op_set_error(op, EW_NOT_TEXT, 0,
                               "%s is not UTF-8 text, but the new lines are; name its encoding "
                               "(such as ISO-8859-1 or CP1252), or treat it as binary",
                               d->label);
    if (added == HAS_OTHER && kept == HAS_UTF8)
        return ew_op_set_error(op, EW_NOT_TEXT, 0,
                               "%s: the new lines are not UTF-8, as the text around them is; give "
                               "them as UTF-8, or treat the file as binary",
                               d->label);
    return EW_OK;
}

static ew_code by_hunks(ew_op *op, ewi_document *d, const ew_file_change *change, ewi_item *item,
                        ewi_splices *splices)
{
    ewi_leniency leniency = change->binary                   ? EWI_AS_BYTES
                            : includes_bom(change->hunks[0]) ? EWI_ANY_BYTES_WITH_BOM
                                                             : EWI_ANY_BYTES;
    ew_looseness match = EW_MATCH_EXACT;
    if (ewi_document_decode(d, op, change->encoding, leniency) ||
        ewi_splices_of_hunks(op, d, change->hunks, change->binary, splices, &match))
        return EW_IO;
    item->match = match > item->match ? match : item->match;
    item->raw |= change->binary != 0;
    return change->binary ? EW_OK : check_encodings_agree(op, d, splices);
}

static ew_code by_ranges(ew_op *op, ewi_document *d, const ew_file_change *change,
                         ewi_splices *splices)
{
    bool ascii = true;
    for (const ew_range_edit *const *range = change->ranges; *range; range++) {
        const char *text = (*range)->new_text ? (*range)->new_text : "";
        if (ewi_codec_require_utf8(op, d->label, "the new text", text))
            return EW_NOT_TEXT;
        ascii &= ewi_text_is_ascii(text, strlen(text));
    }
    if (ewi_document_decode(d, op, change->encoding, ascii ? EWI_ASCII_EDIT : EWI_STRICT))
        return EW_IO;
    return ewi_splices_of_ranges(op, d, change->ranges, change->unit, splices);
}

static ew_code by_replacements(const ewi_tree *t, ewi_document *d, const ew_file_change *change,
                               ewi_splices *splices)
{
    bool ascii;
    if (ewi_replacements_check(t->op, d->label, change->replacements, &ascii) ||
        ewi_document_decode(d, t->op, change->encoding, ascii ? EWI_ASCII_EDIT : EWI_STRICT))
        return EW_IO;
    return ewi_splices_of_replacements(t->op, d, change->replacements, t->max_bytes, splices);
}

static bool leaves_nothing(const ewi_document *d, const ewi_splices *splices)
{
    const ewi_splice *list = ewi_splices_list(splices);
    size_t removed = 0;
    for (size_t i = 0; i < ewi_splices_count(splices); i++)
        removed += list[i].end - list[i].start;
    return removed == d->length && !splices->fresh.length;
}

ew_code ewi_content_edit(ewi_tree *t, const ewi_node *node, const ew_file_change *change,
                         ewi_item *item, bool *emptied)
{
    ewi_document d = {.label = change->path, .stored = *ewi_node_content(node)};
    ewi_splices splices = {0};
    ewi_source source;
    ew_code code = ewi_buffer_reserve(&splices.fresh, 0) ? EW_OK : ewi_fs_no_memory(t->op);
    if (!code)
        code = ewi_list_length(change->hunks)    ? by_hunks(t->op, &d, change, item, &splices)
               : ewi_list_length(change->ranges) ? by_ranges(t->op, &d, change, &splices)
                                                 : by_replacements(t, &d, change, &splices);
    if (!code && emptied)
        *emptied = leaves_nothing(&d, &splices);
    else if (!code && !(code = ewi_document_splice(&d, t->op, &splices, &source)))
        code = join(t->op, &source, &item->data);
    d.stored = (ewi_buffer){0};
    ewi_document_free(&d);
    ewi_splices_free(&splices);
    return code;
}
