#include "screen.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BACKLOG_BYTES = 256 * 1024,
    SHIFT_OUT = 0x0E,
    SHIFT_IN = 0x0F,
    MODE_APPLICATION_CURSOR = 1,
    MODE_ALTERNATE_SCREEN = 1049,
    MODE_BRACKETED_PASTE = 2004
};

ew_code ewi_screen_open(ewi_screen *screen, uint32_t rows, uint32_t columns)
{
    ew_code code = ewi_emulator_new(&screen->answers, &screen->emulator);
    if (code != EW_OK)
        return code;
    return ewi_screen_resize(screen, rows, columns) ? EW_OK : EW_NO_MEMORY;
}

void ewi_screen_free(ewi_screen *screen)
{
    ewi_emulator_free(screen->emulator);
    ewi_buffer_free(&screen->backlog);
    ewi_buffer_free(&screen->answers);
}

/* How much of the backlog can leave no trace. After a CR LF, one screenful of line feeds takes the
 * cursor to the bottom from anywhere, and a second scrolls out all that was there. */
static size_t scrolled_away(const ewi_screen *screen)
{
    const char *start = screen->backlog.data;
    size_t length = screen->backlog.length;
    if (screen->modes.margins)
        return 0;
    for (uint32_t feeds = 0; length; feeds++) {
        const char *feed = memrchr(start, '\n', length);
        length = feed ? (size_t)(feed - start) : 0;
        if (feeds >= 2 * screen->rows && length && feed[-1] == '\r')
            return length - 1;
    }
    return 0;
}

static bool catch_up(ewi_screen *screen)
{
    size_t length = screen->backlog.length;
    if (!length)
        return true;
    size_t skipped = scrolled_away(screen);
    screen->backlog.length = 0;
    return ewi_emulator_input(screen->emulator, screen->backlog.data + skipped, length - skipped);
}

static bool add_plain(ewi_screen *screen, const char *data, size_t length)
{
    return ewi_buffer_append(&screen->backlog, data, length) &&
           (screen->backlog.length < MOST_BACKLOG_BYTES || catch_up(screen));
}

/* Gives the emulator ESC and the two parts. */
static bool emulate(ewi_screen *screen, const char *opening, const char *rest)
{
    char sequence[sizeof((ewi_escapes *)0)->held + 8];
    int length = snprintf(sequence, sizeof sequence, "\033%s%s", opening, rest);
    screen->modes.altered = true;
    return catch_up(screen) && ewi_emulator_input(screen->emulator, sequence, (size_t)length);
}

/* libtsm also maps Latin-1 letters through G1, so it is only ever told about G0. */
static bool choose_character_set(ewi_screen *screen, bool *setting, bool value)
{
    ewi_screen_modes *modes = &screen->modes;
    bool was_graphics = modes->graphics[modes->shifted];
    *setting = value;
    modes->altered |= value;
    bool graphics = modes->graphics[modes->shifted];
    return graphics == was_graphics || emulate(screen, "(", graphics ? "0" : "B");
}

static bool add_control(ewi_screen *screen, const char *byte)
{
    if (*byte >= '\b' && *byte <= '\r')
        return add_plain(screen, byte, 1);
    if (*byte == SHIFT_OUT || *byte == SHIFT_IN)
        return choose_character_set(screen, &screen->modes.shifted, *byte == SHIFT_OUT);
    return true;
}

static bool reset(ewi_screen *screen, const char *sequence)
{
    bool ok = emulate(screen, "", sequence);
    screen->modes = (ewi_screen_modes){0};
    return ok;
}

static bool add_escape(ewi_screen *screen, const char *body)
{
    if (*body == '(' || *body == ')')
        return choose_character_set(screen, &screen->modes.graphics[*body == ')'], body[1] == '0');
    if (*body == 'c')
        return reset(screen, body);
    return !strchr("78DEHMZ", *body) || emulate(screen, "", body);
}

static void track_private_modes(ewi_screen *screen, const char *numbers, bool on)
{
    for (char *end;; numbers = end + 1) {
        unsigned long mode = strtoul(numbers, &end, 10);
        if (mode == MODE_APPLICATION_CURSOR)
            screen->modes.keys.application_cursor = on;
        else if (mode == MODE_ALTERNATE_SCREEN)
            screen->modes.alternate = on;
        else if (mode == MODE_BRACKETED_PASTE)
            screen->modes.keys.bracketed_paste = on;
        if (*end != ';')
            return;
    }
}

/* libtsm goes by the final byte alone, so it would take `CSI ? 1 r` for a scroll region. */
static bool add_private_csi(ewi_screen *screen, const char *body, char final)
{
    bool sets_modes = *body == '?' && (final == 'h' || final == 'l');
    if (sets_modes)
        track_private_modes(screen, body + 1, final == 'h');
    if (sets_modes || (*body == '>' && final == 'c'))
        return emulate(screen, "[", body);
    return true;
}

/* Next line and previous line: down or up, and to the first column. */
static bool move_by_lines(ewi_screen *screen, const ewi_token *token, char direction)
{
    char move[sizeof((ewi_escapes *)0)->held];
    snprintf(move, sizeof move, "%.*s%c", (int)token->length - 1, token->data, direction);
    return emulate(screen, "[", move) && add_plain(screen, "\r", 1);
}

static bool add_csi(ewi_screen *screen, const ewi_token *token)
{
    const char *body = token->data;
    char final = body[token->length - 1];
    if (final == 'm') /* a snapshot has no colours */
        return true;
    if (!strcmp(body, "K") || !strcmp(body, "0K")) /* compilers put one after every colour */
        return add_plain(screen, "\033[K", 3);
    if (!strcmp(body, "!p"))
        return reset(screen, "[!p");
    size_t private = *body == '?' || *body == '>';
    if (private + strspn(body + private, "0123456789;") != token->length - 1)
        return true;
    if (private)
        return add_private_csi(screen, body, final);
    if (final == 's' || final == 'u')
        return emulate(screen, "", final == 's' ? "7" : "8");
    if (final == 'E' || final == 'F')
        return move_by_lines(screen, token, final == 'E' ? 'B' : 'A');
    if (!strchr("@ABCDGHIJKLMPSTXZcdefghlnr", final))
        return true;
    bool ok = emulate(screen, "[", body);
    if (final != 'r')
        return ok;
    /* Setting the region also homes the cursor, which libtsm leaves out. */
    screen->modes.margins = token->length > 1;
    return ok && emulate(screen, "[", "H");
}

bool ewi_screen_add(ewi_screen *screen, const ewi_token *token)
{
    switch (token->kind) {
    case EWI_TOKEN_TEXT:
        return add_plain(screen, token->data, token->length);
    case EWI_TOKEN_CONTROL:
        return add_control(screen, token->data);
    case EWI_TOKEN_ESCAPE:
        return add_escape(screen, token->data);
    case EWI_TOKEN_CSI:
        return add_csi(screen, token);
    default:
        return true;
    }
}

bool ewi_screen_resize(ewi_screen *screen, uint32_t rows, uint32_t columns)
{
    if (rows == screen->rows && columns == screen->columns)
        return true;
    if (!catch_up(screen) || !ewi_emulator_resize(screen->emulator, rows, columns))
        return false;
    screen->rows = rows;
    screen->columns = columns;
    screen->modes.margins = false;
    return true;
}

bool ewi_screen_reset_modes(ewi_screen *screen)
{
    if (!screen->modes.altered)
        return true;
    if (screen->modes.alternate && !emulate(screen, "[", "?1049l"))
        return false;
    return reset(screen, "[!p");
}

bool ewi_screen_draw(ewi_screen *screen, ewi_buffer *rows, ew_screen *view)
{
    return catch_up(screen) && ewi_emulator_draw(screen->emulator, rows, view);
}
