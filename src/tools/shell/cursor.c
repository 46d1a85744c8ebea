/* A cursor that edits the end of a transcript in place.
 *
 * A line stays whole however wide it is, but programs count the rows that it wraps to, and so do
 * the moves here. Text at the end is only appended: the cursor is placed when a move needs it.
 */
#include "emulator.h"
#include "text.h"

#include "util/utf8.h"

#include <string.h>

enum {
    TAB_COLUMNS = 8,
    MOST_REACH_BYTES = 128 * 1024
};

static ewi_place past_character(const char *text, size_t length, ewi_place at)
{
    uint32_t character = (unsigned char)text[at.offset];
    if (character == '\t')
        return (ewi_place){at.offset + 1, (at.column / TAB_COLUMNS + 1) * TAB_COLUMNS};
    int size =
        character < 0x80 ? 1 : ewi_utf8_decode(text + at.offset, length - at.offset, &character);
    if (size <= 1)
        return (ewi_place){at.offset + 1, at.column + 1};
    return (ewi_place){at.offset + (size_t)size, at.column + ewi_emulator_width(character)};
}

ewi_place ewi_text_seek(const char *text, size_t length, size_t from, size_t column)
{
    ewi_place at = {0, from};
    while (at.offset < length) {
        ewi_place next = past_character(text, length, at);
        if (next.column > column)
            break;
        at = next;
    }
    return at;
}

static size_t line_end(const ewi_transcript *transcript)
{
    const ewi_buffer *text = &transcript->text;
    size_t line = transcript->cursor.line;
    const char *end =
        line < text->length ? memchr(text->data + line, '\n', text->length - line) : NULL;
    return end ? (size_t)(end - text->data) : text->length;
}

static size_t line_start(const ewi_transcript *transcript, size_t end)
{
    const char *text = transcript->text.data;
    size_t floor = transcript->floor;
    const char *feed = end > floor ? memrchr(text + floor, '\n', end - floor) : NULL;
    return feed ? (size_t)(feed - text) + 1 : floor;
}

/* In the cursor's line; the offset is in the whole text. */
static ewi_place seek(const ewi_transcript *transcript, size_t column)
{
    size_t line = transcript->cursor.line;
    size_t length = line_end(transcript) - line;
    ewi_place at = ewi_text_seek(length ? transcript->text.data + line : "", length, 0, column);
    at.offset += line;
    return at;
}

static size_t line_width(const ewi_transcript *transcript)
{
    return seek(transcript, SIZE_MAX).column;
}

static size_t last_row_start(const ewi_transcript *transcript)
{
    size_t width = line_width(transcript);
    return width ? (width - 1) / transcript->columns * transcript->columns : 0;
}

void ewi_cursor_place(ewi_transcript *transcript)
{
    ewi_cursor *cursor = &transcript->cursor;
    if (cursor->placed)
        return;
    cursor->placed = true;
    cursor->line = line_start(transcript, transcript->text.length);
    if (transcript->text.length - cursor->line > EWI_MOST_LINE_BYTES)
        transcript->floor = cursor->line = seek(transcript, last_row_start(transcript)).offset;
    /* Characters without width can make one row longer than that. */
    if (transcript->text.length - cursor->line > EWI_MOST_LINE_BYTES)
        transcript->floor = cursor->line = transcript->text.length;
    cursor->column = line_width(transcript);
    cursor->row_full = cursor->column && cursor->column % transcript->columns == 0;
}

size_t ewi_cursor_x(const ewi_transcript *transcript)
{
    return (transcript->cursor.column - transcript->cursor.row_full) % transcript->columns;
}

/* The column in which the cursor's row starts: 0, unless its line has wrapped. */
static size_t start_of_row(const ewi_transcript *transcript)
{
    return transcript->cursor.column - transcript->cursor.row_full - ewi_cursor_x(transcript);
}

void ewi_cursor_set_x(ewi_transcript *transcript, size_t x)
{
    transcript->cursor.column =
        start_of_row(transcript) + (x < transcript->columns ? x : transcript->columns - 1);
    transcript->cursor.row_full = false;
}

/* Makes `length` bytes of room, filled with `fill`, in place of the bytes from `from` to `to`. A
 * line that an earlier reply held is unread again once it changes. */
static bool splice(ewi_transcript *transcript, size_t from, size_t to, size_t length, char fill)
{
    ewi_buffer *text = &transcript->text;
    if (from == to && !length)
        return true;
    if (length > to - from && !ewi_buffer_reserve(text, length - (to - from)))
        return false;
    memmove(text->data + from + length, text->data + to, text->length - to);
    memset(text->data + from, fill, length);
    text->length = text->length - (to - from) + length;
    text->data[text->length] = '\0';

    size_t *saved = &transcript->saved.line;
    if (*saved > from)
        *saved = *saved >= to ? *saved - (to - from) + length : transcript->cursor.line;
    if (transcript->unread > from)
        transcript->unread = transcript->cursor.line;
    if (transcript->searched > from)
        transcript->searched = from;
    return true;
}

static void cut(ewi_transcript *transcript, size_t from, size_t to)
{
    (void)splice(transcript, from, to, 0, 0); /* shortening needs no memory */
}

void ewi_cursor_up(ewi_transcript *transcript, size_t rows)
{
    ewi_cursor *cursor = &transcript->cursor;
    size_t x = ewi_cursor_x(transcript);
    ewi_cursor_set_x(transcript, x);
    for (; rows && cursor->column > x; rows--)
        cursor->column -= transcript->columns;
    while (rows && cursor->line > transcript->floor) {
        size_t above = line_start(transcript, cursor->line - 1);
        if (cursor->line - above > EWI_MOST_LINE_BYTES ||
            transcript->text.length - above > MOST_REACH_BYTES) {
            transcript->floor = cursor->line;
            return;
        }
        cursor->line = above;
        cursor->column = last_row_start(transcript) + x;
        for (rows--; rows && cursor->column > x; rows--)
            cursor->column -= transcript->columns;
    }
}

static void trim_line(ewi_transcript *transcript)
{
    size_t end = line_end(transcript);
    size_t inked = end;
    while (inked > transcript->cursor.line && transcript->text.data[inked - 1] == ' ')
        inked--;
    if (transcript->overwritten && inked >= transcript->unread)
        cut(transcript, inked, end);
    transcript->overwritten = false;
}

bool ewi_cursor_next_line(ewi_transcript *transcript)
{
    trim_line(transcript);
    size_t end = line_end(transcript);
    if (end == transcript->text.length && !ewi_buffer_append(&transcript->text, "\n", 1))
        return false;
    transcript->cursor = (ewi_cursor){.placed = true, .line = end + 1};
    return true;
}

bool ewi_cursor_down(ewi_transcript *transcript, size_t rows)
{
    size_t x = ewi_cursor_x(transcript);
    for (; rows; rows--) {
        ewi_cursor_set_x(transcript, 0);
        if (transcript->cursor.column < last_row_start(transcript))
            transcript->cursor.column += transcript->columns;
        else if (!ewi_cursor_next_line(transcript))
            return false;
    }
    ewi_cursor_set_x(transcript, x);
    return true;
}

void ewi_cursor_to_top(ewi_transcript *transcript)
{
    transcript->cursor.placed = false;
    ewi_cursor_place(transcript);
    ewi_cursor_up(transcript, transcript->rows - 1);
}

/* `data` is NULL for spaces. A wide character or a tab that is partly covered becomes spaces. */
static bool replace(ewi_transcript *transcript, size_t columns, const char *data, size_t length)
{
    size_t first = transcript->cursor.column;
    size_t end = line_end(transcript);
    ewi_place from = seek(transcript, first);
    ewi_place to = seek(transcript, first + columns);
    if (to.column < first + columns && to.offset < end)
        to = past_character(transcript->text.data, end, to);
    size_t before = first - from.column;
    size_t after = to.column > first + columns ? to.column - first - columns : 0;
    transcript->overwritten |= from.offset < end;
    if (!splice(transcript, from.offset, to.offset, before + length + after, ' '))
        return false;
    if (data)
        memcpy(transcript->text.data + from.offset + before, data, length);
    return true;
}

bool ewi_cursor_write(ewi_transcript *transcript, const char *data, size_t length)
{
    ewi_cursor *cursor = &transcript->cursor;
    size_t column = ewi_text_seek(data, length, cursor->column, SIZE_MAX).column;
    if (!replace(transcript, column - cursor->column, data, length))
        return false;
    cursor->column = column;
    cursor->row_full = column && column % transcript->columns == 0;
    cursor->placed = seek(transcript, column).offset < transcript->text.length;
    return true;
}

bool ewi_cursor_blank(ewi_transcript *transcript, size_t columns, size_t blanks)
{
    return transcript->cursor.column >= line_width(transcript) ||
           replace(transcript, columns, NULL, blanks);
}

/* The other rows of a wrapped line stay where they are, as lines of their own. */
bool ewi_cursor_erase_row(ewi_transcript *transcript)
{
    ewi_cursor *cursor = &transcript->cursor;
    size_t row_start = start_of_row(transcript);
    size_t from = seek(transcript, cursor->column).offset;
    size_t to = seek(transcript, row_start + transcript->columns).offset;
    if (from == to)
        return true;
    bool rows_above = row_start && cursor->column == row_start;
    bool rows_below = to < line_end(transcript);
    if (!splice(transcript, from, to, (size_t)rows_above + rows_below, '\n'))
        return false;
    if (rows_above)
        *cursor = (ewi_cursor){.placed = true, .line = from + 1};
    return true;
}

void ewi_cursor_erase_rest(ewi_transcript *transcript)
{
    cut(transcript, seek(transcript, transcript->cursor.column).offset, transcript->text.length);
}

bool ewi_cursor_insert_line(ewi_transcript *transcript)
{
    size_t line = transcript->cursor.line;
    return line == transcript->text.length || splice(transcript, line, line, 1, '\n');
}

void ewi_cursor_delete_line(ewi_transcript *transcript)
{
    size_t end = line_end(transcript);
    cut(transcript, transcript->cursor.line, end + (end < transcript->text.length));
}

void ewi_cursor_tidy(ewi_transcript *transcript)
{
    const ewi_buffer *text = &transcript->text;
    ewi_cursor_place(transcript);
    trim_line(transcript);
    size_t end = line_end(transcript);
    if (end < text->length && end + strspn(text->data + end, " \n") == text->length)
        cut(transcript, end > transcript->cursor.line ? end + 1 : end, text->length);
}
