/* Columns in the three position encodings. */
#include "util/utf8.h"

#include <execworld/lsp.h>

#include <stdbool.h>

static bool ends_line(char byte)
{
    return byte == '\n' || byte == '\r';
}

/* The protocol ends a line at LF, CRLF or a CR by itself. */
static size_t line_start(const char *text, size_t length, uint64_t line)
{
    size_t at = 0;
    for (; line && at < length; at++)
        line -=
            ends_line(text[at]) && !(text[at] == '\r' && at + 1 < length && text[at + 1] == '\n');
    return at;
}

static uint64_t width(size_t bytes, ew_lsp_unit unit)
{
    if (unit == EW_LSP_UTF8)
        return bytes;
    return unit == EW_LSP_UTF16 && bytes == 4 ? 2 : 1;
}

uint64_t ew_lsp_column(const char *text, size_t length, uint64_t line, uint64_t column,
                       ew_lsp_unit from, ew_lsp_unit to)
{
    uint64_t converted = 0;
    if (!text)
        return 0;
    for (size_t at = line_start(text, length, line); at < length && !ends_line(text[at]);) {
        int decoded = ewi_utf8_decode(text + at, length - at, NULL);
        size_t bytes = decoded > 0 ? (size_t)decoded : 1;
        if (column < width(bytes, from))
            break;
        column -= width(bytes, from);
        converted += width(bytes, to);
        at += bytes;
    }
    return converted;
}
