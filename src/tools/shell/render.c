/* Rendered text: what each control and escape sequence does to the cursor. */
#include "text.h"

#include <string.h>

enum {
    MODE_OLD_ALTERNATE_SCREEN = 47,
    MODE_CLEARED_ALTERNATE_SCREEN = 1047,
    MODE_ALTERNATE_SCREEN = 1049
};

/* A carriage return waits for what follows, so that CR LF never has to place the cursor. */
static void prepare(ewi_transcript *transcript)
{
    ewi_cursor_place(transcript);
    if (transcript->carriage_return)
        ewi_cursor_set_x(transcript, 0);
    transcript->carriage_return = false;
}

static bool at_end(const ewi_transcript *transcript)
{
    return !transcript->cursor.placed && !transcript->carriage_return;
}

static bool add_text(ewi_transcript *transcript, const char *data, size_t length)
{
    if (at_end(transcript))
        return ewi_buffer_append(&transcript->text, data, length);
    /* A frame that is wider than the terminal means to replace the whole of the last one. A line
     * editor, though, returns to the start of a row that it has just opened with a space. */
    ewi_cursor_place(transcript);
    if (transcript->carriage_return && ewi_cursor_x(transcript) > 1)
        transcript->cursor = (ewi_cursor){.placed = true, .line = transcript->cursor.line};
    prepare(transcript);
    return ewi_cursor_write(transcript, data, length);
}

static bool add_line_end(ewi_transcript *transcript)
{
    transcript->carriage_return = false;
    if (at_end(transcript) && !transcript->overwritten)
        return ewi_buffer_append(&transcript->text, "\n", 1);
    ewi_cursor_place(transcript);
    if (!ewi_cursor_next_line(transcript))
        return false;
    transcript->cursor.placed = transcript->cursor.line < transcript->text.length;
    return true;
}

static void move_left(ewi_transcript *transcript, size_t columns)
{
    size_t x = ewi_cursor_x(transcript);
    ewi_cursor_set_x(transcript, x > columns ? x - columns : 0);
}

static bool add_control(ewi_transcript *transcript, char control)
{
    if (control == '\n')
        return add_line_end(transcript);
    if (control == '\t')
        return add_text(transcript, "\t", 1);
    if (control == '\r') {
        transcript->carriage_return = true;
    } else if (control == '\b') {
        prepare(transcript);
        move_left(transcript, 1);
    }
    return true;
}

static void restore(ewi_transcript *transcript)
{
    const ewi_cursor *saved = &transcript->saved;
    transcript->in_margin = false;
    if (saved->placed && saved->line >= transcript->floor)
        transcript->cursor = *saved;
}

static bool move_to_row(ewi_transcript *transcript, size_t row)
{
    transcript->in_margin = transcript->last_scrolling_row && row > transcript->last_scrolling_row;
    if (transcript->in_margin)
        return true;
    size_t x = ewi_cursor_x(transcript);
    ewi_cursor_to_top(transcript);
    ewi_cursor_set_x(transcript, x);
    return ewi_cursor_down(transcript, row - 1);
}

static void clear_screen(ewi_transcript *transcript)
{
    ewi_cursor_to_top(transcript);
    ewi_cursor_set_x(transcript, 0);
    ewi_cursor_erase_rest(transcript);
    /* What is above has scrolled out of reach. */
    if (!transcript->cursor.column)
        transcript->floor = transcript->cursor.line;
}

static bool erase_in_row(ewi_transcript *transcript, size_t which)
{
    if (which == 0)
        return ewi_cursor_erase_row(transcript);
    size_t x = ewi_cursor_x(transcript);
    ewi_cursor_set_x(transcript, 0);
    bool ok =
        which == 1 ? ewi_cursor_blank(transcript, x + 1, x + 1) : ewi_cursor_erase_row(transcript);
    ewi_cursor_set_x(transcript, x);
    return ok;
}

static bool change_lines(ewi_transcript *transcript, bool insert, size_t count)
{
    transcript->cursor = (ewi_cursor){.placed = true, .line = transcript->cursor.line};
    for (; count; count--) {
        if (!insert)
            ewi_cursor_delete_line(transcript);
        else if (!ewi_cursor_insert_line(transcript))
            return false;
    }
    return true;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool edit(ewi_transcript *transcript, const ewi_csi *csi)
{
    size_t columns = least(csi->count, transcript->columns - ewi_cursor_x(transcript));
    switch (csi->final) {
    case 'K':
        return erase_in_row(transcript, csi->first);
    case 'J':
        if (csi->first == 0)
            ewi_cursor_erase_rest(transcript);
        else if (csi->first == 2)
            clear_screen(transcript);
        return true;
    case 'X':
        return ewi_cursor_blank(transcript, columns, columns);
    case 'P':
        return ewi_cursor_blank(transcript, columns, 0);
    case '@':
        return ewi_cursor_blank(transcript, 0, columns);
    default:
        return change_lines(transcript, csi->final == 'L', least(csi->count, transcript->rows));
    }
}

static bool move(ewi_transcript *transcript, const ewi_csi *csi)
{
    size_t rows = least(csi->count, transcript->rows);
    if (strchr("EF", csi->final))
        ewi_cursor_set_x(transcript, 0);
    else if (strchr("Hf", csi->final))
        ewi_cursor_set_x(transcript, csi->second ? csi->second - 1 : 0);
    switch (csi->final) {
    case 'A':
    case 'F':
        ewi_cursor_up(transcript, rows);
        return true;
    case 'B':
    case 'E':
        return ewi_cursor_down(transcript, rows);
    case 'C':
        ewi_cursor_set_x(transcript, ewi_cursor_x(transcript) + csi->count);
        return true;
    case 'D':
        move_left(transcript, csi->count);
        return true;
    case 'G':
        ewi_cursor_set_x(transcript, csi->count - 1);
        return true;
    case 's':
        transcript->saved = transcript->cursor;
        return true;
    case 'u':
        restore(transcript);
        return true;
    default:
        return move_to_row(transcript, rows);
    }
}

static bool switches_screen(size_t mode)
{
    return mode == MODE_OLD_ALTERNATE_SCREEN || mode == MODE_CLEARED_ALTERNATE_SCREEN ||
           mode == MODE_ALTERNATE_SCREEN;
}

static bool add_sequence(ewi_transcript *transcript, const ewi_csi *csi)
{
    if (csi->private) {
        if (strchr("hl", csi->final) &&
            (switches_screen(csi->first) || switches_screen(csi->second)))
            transcript->alternate = csi->final == 'h';
        return true;
    }
    if (transcript->alternate)
        return true;
    if (csi->final == 'r')
        transcript->last_scrolling_row = csi->second;
    bool moves = strchr("ABCDEFGHdfsu", csi->final) != NULL;
    if (!moves && (!strchr("@JKLMPX", csi->final) || transcript->in_margin))
        return true;
    prepare(transcript);
    return moves ? move(transcript, csi) : edit(transcript, csi);
}

/* Neither a full-screen program nor a status line outside the scrolling rows leaves any text. */
bool ewi_render_add(ewi_transcript *transcript, const ewi_token *token)
{
    bool shown = !transcript->alternate && !transcript->in_margin;
    if (token->kind == EWI_TOKEN_TEXT)
        return !shown || add_text(transcript, token->data, token->length);
    if (token->kind == EWI_TOKEN_CONTROL)
        return !shown || add_control(transcript, *token->data);
    ewi_csi csi;
    if (!ewi_escapes_read(token, &csi))
        return true;
    /* Compilers erase nothing after every colour. */
    return (csi.final == 'K' && !csi.first && at_end(transcript)) || add_sequence(transcript, &csi);
}
