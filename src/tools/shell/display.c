#include "display.h"

#include <string.h>

static bool add_token(ewi_display *display, const ewi_token *token)
{
    if (token->kind != EWI_TOKEN_MARKER)
        return ewi_transcript_add(&display->transcript, token) &&
               ewi_screen_add(&display->screen, token);
    if (!display->marker || strcmp(token->data, display->marker) != 0)
        return true;
    display->marked = true;
    return ewi_display_end_command(display);
}

bool ewi_display_end_command(ewi_display *display)
{
    ewi_transcript_end_command(&display->transcript);
    return ewi_screen_reset_modes(&display->screen);
}

bool ewi_display_add(ewi_display *display, const char *data, size_t length)
{
    display->received += length;
    display->transcript.rows = display->screen.rows;
    display->transcript.columns = display->screen.columns;
    for (size_t at = 0; at < length;) {
        ewi_token token;
        at += ewi_escapes_next(&display->parser, data + at, length - at, &token);
        if (token.kind != EWI_TOKEN_NONE && !add_token(display, &token))
            return false;
    }
    return ewi_transcript_trim(&display->transcript);
}

void ewi_display_free(ewi_display *display)
{
    ewi_transcript_free(&display->transcript);
    ewi_screen_free(&display->screen);
}
