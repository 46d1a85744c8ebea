/* From edits by line and column to splices, in one pass over the text. */
#include "fs/change/splices.h"
#include "fs/file.h"
#include "util/length.h"
#include "util/utf8.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct numbered {
    const ew_range_edit *edit;
    size_t number;
} numbered;

/* A position in the text, which only moves on. */
typedef struct position {
    const ewi_document *document;
    ew_column_unit unit;
    size_t offset;
    uint64_t line;
    uint64_t column;
    size_t line_end;
    const char *ending; /* of this line, or else of the one before; NULL in a text of one line */
} position;

static void find_line_end(position *p)
{
    const ewi_document *d = p->document;
    size_t at = p->offset;
    while (at < d->length && d->text[at] != '\n' && d->text[at] != '\r')
        at++;
    p->line_end = at;
    if (at < d->length && d->text[at] == '\n')
        p->ending = "\n";
    else if (at < d->length)
        p->ending = at + 1 < d->length && d->text[at + 1] == '\n' ? "\r\n" : "\r";
}

static void move_to(position *p, uint64_t line, uint64_t column)
{
    const ewi_document *d = p->document;
    for (; p->line < line && p->line_end < d->length; p->line++) {
        p->offset = p->line_end + strlen(p->ending);
        p->column = 0;
        find_line_end(p);
    }
    if (p->line < line)
        p->offset = d->length;
    while (p->offset < p->line_end) {
        int taken = ewi_utf8_decode(d->text + p->offset, p->line_end - p->offset, NULL);
        size_t size = taken > 0 ? (size_t)taken : 1;
        size_t width =
            p->unit == EW_COLUMN_UTF8 ? size : 1U + (p->unit == EW_COLUMN_UTF16 && size == 4);
        if (p->column + width > column)
            break;
        p->column += width;
        p->offset += size;
    }
}

static int compare(uint64_t line, uint64_t column, uint64_t other_line, uint64_t other_column)
{
    if (line != other_line)
        return line < other_line ? -1 : 1;
    return (column > other_column) - (column < other_column);
}

static bool is_insertion(const ew_range_edit *edit)
{
    return edit->start_line == edit->end_line && edit->start_column == edit->end_column;
}

/* What is inserted at one position keeps its order, and comes before what is replaced there. */
static int by_start(const void *a, const void *b)
{
    const numbered *first = a;
    const numbered *second = b;
    int order = compare(first->edit->start_line, first->edit->start_column,
                        second->edit->start_line, second->edit->start_column);
    if (!order)
        order = is_insertion(second->edit) - is_insertion(first->edit);
    return order ? order : first->number < second->number ? -1 : 1;
}

static bool add_text(ewi_buffer *fresh, const char *text, const char *ending)
{
    for (const char *lf; ending && (lf = strchr(text, '\n')); text = lf + 1) {
        size_t length = (size_t)(lf - text) - (lf > text && lf[-1] == '\r');
        if (!ewi_buffer_append(fresh, text, length) || !ewi_buffer_append_text(fresh, ending))
            return false;
    }
    return ewi_buffer_append_text(fresh, text);
}

static ew_code add_range(ew_op *op, position *p, const numbered *range, const numbered *before,
                         ewi_splices *out)
{
    const char *label = p->document->label;
    const ew_range_edit *edit = range->edit;
    if (compare(edit->start_line, edit->start_column, edit->end_line, edit->end_column) > 0)
        return ew_op_set_error(op, EW_INVALID, 0, "%s: range %zu ends before it starts", label,
                               range->number);
    if (before && compare(before->edit->end_line, before->edit->end_column, edit->start_line,
                          edit->start_column) > 0)
        return ew_op_set_error(op, EW_AMBIGUOUS, 0,
                               "%s: ranges %zu and %zu overlap; merge them into one", label,
                               before->number, range->number);
    move_to(p, edit->start_line, edit->start_column);
    ewi_splice splice = {.start = p->offset};
    size_t fresh = out->fresh.length;
    if (!add_text(&out->fresh, edit->new_text ? edit->new_text : "", p->ending))
        return ewi_fs_no_memory(op);
    move_to(p, edit->end_line, edit->end_column);
    splice.end = p->offset;
    splice.length = out->fresh.length - fresh;
    return ewi_buffer_append(&out->list, &splice, sizeof splice) ? EW_OK : ewi_fs_no_memory(op);
}

ew_code ewi_splices_of_ranges(ew_op *op, const ewi_document *document,
                              const ew_range_edit *const *ranges, ew_column_unit unit,
                              ewi_splices *out)
{
    size_t count = ewi_list_length(ranges);
    numbered *sorted = malloc((count + 1) * sizeof *sorted);
    if (!sorted)
        return ewi_fs_no_memory(op);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (numbered){ranges[i], i + 1};
    qsort(sorted, count, sizeof *sorted, by_start);
    position p = {.document = document, .unit = unit};
    find_line_end(&p);
    ew_code code = EW_OK;
    for (size_t i = 0; !code && i < count; i++)
        code = add_range(op, &p, sorted + i, i ? sorted + i - 1 : NULL, out);
    free(sorted);
    return code;
}
