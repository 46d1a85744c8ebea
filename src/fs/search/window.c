#include "fs/search/window.h"

#include "fs/search/outline.h"
#include "fs/text.h"
#include "util/utf8.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHECKED_AHEAD = 1024 /* for the lines that may be asked for next */
};

void ewi_window_reset(ewi_window *window, uint64_t offset, uint64_t line)
{
    window->length = window->counted = 0;
    window->base = window->line_base = offset;
    window->line = line;
}

void ewi_window_free(ewi_window *window)
{
    free(window->text);
    ewi_buffer_free(&window->repaired);
}

static void drop(ewi_window *window, size_t length)
{
    size_t start = ewi_window_line_start(window, length);
    if (start)
        window->line_base = window->base + start;
    if (window->counted < length)
        ewi_window_line_number(window, length);
    window->counted -= length;
    window->base += length;
    window->length -= length;
    memmove(window->text, window->text + length, window->length);
}

int ewi_window_advance(ewi_window *window, ewi_source *source, size_t length)
{
    if (length)
        drop(window, length);
    window->valid_from = window->valid_to = 0;
    if (window->length >= window->capacity / 2 && window->capacity < EWI_WINDOW_MOST) {
        size_t capacity = window->capacity ? 2 * window->capacity : EWI_WINDOW_FIRST;
        char *text = realloc(window->text, capacity);
        if (!text)
            return ENOMEM;
        window->text = text;
        window->capacity = capacity;
    }
    /* No more than is there already, so that what is read is still in the cache when searched. */
    size_t room = window->capacity - window->length;
    size_t enough = window->length > EWI_WINDOW_FIRST ? window->length : EWI_WINDOW_FIRST;
    ssize_t count =
        ewi_source_read(source, window->text + window->length, room < enough ? room : enough);
    if (count < 0)
        return errno;
    window->length += (size_t)count;
    return 0;
}

size_t ewi_window_line_start(const ewi_window *window, size_t at)
{
    if (!at || window->text[at - 1] == '\n')
        return at;
    const char *newline = memrchr(window->text, '\n', at);
    return newline ? (size_t)(newline + 1 - window->text) : 0;
}

size_t ewi_window_line_end(const ewi_window *window, size_t at)
{
    const char *newline = memchr(window->text + at, '\n', window->length - at);
    return newline ? (size_t)(newline - window->text) : window->length;
}

uint64_t ewi_window_line_number(ewi_window *window, size_t at)
{
    window->line += ewi_text_count(window->text + window->counted, at - window->counted, '\n');
    window->counted = at;
    return window->line;
}

size_t ewi_window_boundary(const ewi_window *window, size_t at)
{
    return at + ewi_utf8_remainder(window->text + at, window->length - at);
}

const char *ewi_window_valid(ewi_window *window, size_t start, size_t end)
{
    if (start < window->valid_from || end > window->valid_to) {
        size_t reach = end - start > CHECKED_AHEAD ? end : start + CHECKED_AHEAD;
        reach = reach < window->length ? reach : window->length;
        window->valid_from = start;
        window->valid_to = start + ewi_text_valid(window->text + start, reach - start, true);
    }
    if (end <= window->valid_to)
        return window->text + start;
    window->repaired.length = 0;
    if (!ewi_buffer_append(&window->repaired, window->text + start, end - start))
        return NULL;
    char *copy = window->repaired.data;
    for (size_t at = window->valid_to - start; at < end - start;) {
        copy[at++] = EWI_STRAY_BYTE;
        at += ewi_utf8_valid(copy + at, end - start - at);
    }
    return copy;
}
