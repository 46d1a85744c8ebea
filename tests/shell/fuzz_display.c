/* Any output, cut anywhere, gives the same valid text, and harms neither emulator nor marker. */
#include "tools/shell/display.h"
#include "util/utf8.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_plain(ewi_transcript_span text)
{
    for (size_t at = 0; at < text.length;) {
        uint32_t character;
        int size = ewi_utf8_decode(text.data + at, text.length - at, &character);
        require(size > 0);
        require(character >= ' ' || character == '\n' || character == '\t' || character == '\r');
        at += (size_t)size;
    }
}

static void check_screen(ewi_screen *screen)
{
    ewi_buffer rows = {0};
    ew_screen view = {0};
    require(ewi_screen_draw(screen, &rows, &view));
    require(view.cursor_row < screen->rows && view.cursor_column < screen->columns);
    size_t at = 0;
    for (size_t row = 0; row < view.count; row++) {
        require(at < rows.length);
        ewi_transcript_span line = {rows.data + at, strlen(rows.data + at)};
        check_plain(line);
        at += line.length + 1;
    }
    require(view.count == screen->rows && at == rows.length);
    ewi_buffer_free(&rows);
}

/* The first four bytes choose the size, the chunks, the kind of text and the limit. A 0xFF, which
 * is never part of a character, starts a chunk and resizes. */
static void play(ewi_display *display, const uint8_t *data, size_t size, size_t chunk, size_t limit)
{
    display->transcript =
        (ewi_transcript){.head_limit = 7, .limit = limit, .rendered = data[2] >= 0x80};
    display->marker = "314159265358979";
    require(ewi_screen_open(&display->screen, 2 + data[0] % 30U, 2 + data[1] % 90U) == EW_OK);
    for (size_t at = 4, length; at < size; at += length) {
        length = size - at < chunk ? size - at : chunk;
        const uint8_t *resize = memchr(data + at + 1, 0xFF, length - 1);
        length = resize ? (size_t)(resize - data) - at : length;
        if (data[at] == 0xFF)
            require(
                ewi_screen_resize(&display->screen, 2 + (uint32_t)at % 29, 2 + (uint32_t)at % 97));
        require(ewi_display_add(display, (const char *)data + at, length));
    }
    check_screen(&display->screen);
    static const char marker[] = "\033]" EWI_MARKER_PREFIX "314159265358979\r\n";
    require(ewi_display_add(display, marker, sizeof marker - 1) && display->marked);
    ewi_unread unread = ewi_transcript_unread(&display->transcript);
    require(unread.head.length <= 7 && unread.tail.length <= limit);
    check_plain(unread.head);
    check_plain(unread.tail);
    check_plain(ewi_transcript_page(&display->transcript, data[0] % 8U, 3).text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 4)
        return 0;
    ewi_display whole = {0};
    ewi_display cut = {0};
    ewi_display bounded = {0};
    play(&whole, data, size, size, SIZE_MAX);
    play(&cut, data, size, 1 + data[2] % 16U, SIZE_MAX);
    play(&bounded, data, size, 1 + data[2] % 16U, 1 + (size_t)data[3]);
    ewi_transcript_span one = ewi_transcript_unread(&whole.transcript).tail;
    ewi_transcript_span other = ewi_transcript_unread(&cut.transcript).tail;
    require(one.length == other.length && memcmp(one.data, other.data, one.length) == 0);
    ewi_display_free(&whole);
    ewi_display_free(&cut);
    ewi_display_free(&bounded);
    return 0;
}
