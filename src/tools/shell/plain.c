/* Plain text: all that was printed. Where the cursor moved, what follows is set apart by spaces, a
 * carriage return or a line end, so that no two pieces of text read as one. */
#include "text.h"

#include "util/utf8.h"

#include <string.h>

static bool at_line_start(const ewi_transcript *transcript)
{
    const ewi_buffer *text = &transcript->text;
    return !text->length || text->data[text->length - 1] == '\n';
}

static bool add_separator(ewi_transcript *transcript)
{
    ewi_buffer *text = &transcript->text;
    const char *separator = "";
    if (transcript->left_line)
        separator = text->length > transcript->floor ? "\n" : "";
    else if (transcript->carriage_return || transcript->shift < 0)
        separator = "\r";
    int spaces = transcript->shift > 0 ? transcript->shift : 0;
    return ewi_buffer_printf(text, "%s%*s", at_line_start(transcript) ? "" : separator, spaces, "");
}

static void forget_moves(ewi_transcript *transcript)
{
    transcript->carriage_return = false;
    transcript->left_line = false;
    transcript->shift = 0;
}

/* A move counts only where more text follows it, as in a progress bar. */
static bool add_text(ewi_transcript *transcript, const char *data, size_t length)
{
    if ((transcript->carriage_return || transcript->left_line || transcript->shift) &&
        !add_separator(transcript))
        return false;
    forget_moves(transcript);
    return ewi_buffer_append(&transcript->text, data, length);
}

/* Undoes overstriking and rubbed-out input, but never takes back what a reply has held. */
static void erase_character(ewi_transcript *transcript)
{
    ewi_buffer *text = &transcript->text;
    if (text->length == transcript->unread || at_line_start(transcript))
        return;
    text->length = ewi_utf8_whole(text->data, text->length - 1);
    text->data[text->length] = '\0';
    if (transcript->searched > text->length)
        transcript->searched = text->length;
}

static bool add_control(ewi_transcript *transcript, char control)
{
    if (control == '\n') {
        forget_moves(transcript);
        return ewi_buffer_append(&transcript->text, "\n", 1);
    }
    if (control == '\r') {
        transcript->carriage_return = true;
        transcript->shift = 0;
    } else if (control == '\b') {
        erase_character(transcript);
    }
    return control != '\t' || add_text(transcript, "\t", 1);
}

/* Of what was printed since the last line end or carriage return. */
static int printed_width(const ewi_transcript *transcript)
{
    const char *text = transcript->text.data;
    size_t end = transcript->text.length;
    size_t start = end;
    if (!end || transcript->carriage_return || transcript->left_line)
        return 0;
    while (start && end - start < EWI_MOST_LINE_BYTES && !strchr("\r\n", text[start - 1]))
        start--;
    return (int)ewi_text_seek(text + start, end - start, 0, SIZE_MAX).column;
}

static void add_move(ewi_transcript *transcript, const ewi_csi *csi)
{
    int most = (int)transcript->columns;
    int count = csi->count < transcript->columns ? (int)csi->count : most;
    int shift = transcript->shift;
    if (csi->final == 'C' || csi->final == 'D') {
        shift += csi->final == 'C' ? count : -count;
    } else if (csi->final == 'G') {
        shift = count - 1 - printed_width(transcript);
    } else if (csi->final == 'u') {
        shift = -1;
    } else if (strchr("ABEFHdf", csi->final)) {
        transcript->left_line = true;
        shift = 0;
    }
    transcript->shift = shift > most ? most : shift < -most ? -most : shift;
}

bool ewi_plain_add(ewi_transcript *transcript, const ewi_token *token)
{
    if (token->kind == EWI_TOKEN_TEXT)
        return add_text(transcript, token->data, token->length);
    if (token->kind == EWI_TOKEN_CONTROL)
        return add_control(transcript, *token->data);
    ewi_csi csi;
    if (ewi_escapes_read(token, &csi) && !csi.private)
        add_move(transcript, &csi);
    return true;
}
