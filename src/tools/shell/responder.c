/* Answers a terminal's queries as the shell does, for a terminal that has no shell. */
#include "screen.h"

#include <stdlib.h>

struct ew_responder {
    ewi_escapes parser;
    ewi_screen screen;
};

static uint32_t cells(uint32_t asked, uint32_t otherwise)
{
    if (!asked)
        return otherwise;
    if (asked < EWI_SCREEN_LEAST_CELLS)
        return EWI_SCREEN_LEAST_CELLS;
    return asked < EWI_SCREEN_MOST_CELLS ? asked : EWI_SCREEN_MOST_CELLS;
}

ew_code ew_responder_new(uint32_t rows, uint32_t columns, ew_responder **responder)
{
    ew_responder *made = calloc(1, sizeof *made);
    ew_code code = made ? ewi_screen_open(&made->screen, cells(rows, EWI_SCREEN_ROWS),
                                          cells(columns, EWI_SCREEN_COLUMNS))
                        : EW_NO_MEMORY;
    if (code != EW_OK)
        ew_responder_close(made);
    *responder = code == EW_OK ? made : NULL;
    return code;
}

const char *ew_responder_feed(ew_responder *responder, const void *output, size_t length)
{
    ewi_buffer *answers = &responder->screen.answers;
    answers->length = 0;
    for (size_t at = 0; at < length;) {
        ewi_token token;
        at += ewi_escapes_next(&responder->parser, (const char *)output + at, length - at, &token);
        if (!ewi_screen_add(&responder->screen, &token))
            return NULL;
    }
    return answers->length ? answers->data : "";
}

void ew_responder_close(ew_responder *responder)
{
    if (responder)
        ewi_screen_free(&responder->screen);
    free(responder);
}
