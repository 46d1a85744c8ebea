/* Takes in a terminal's output, for the transcript and the screen, and watches for a marker. */
#ifndef EWI_TOOLS_SHELL_DISPLAY_H
#define EWI_TOOLS_SHELL_DISPLAY_H

#include "screen.h"
#include "transcript.h"

/* Zero it, set the transcript's limits and open the screen. */
typedef struct ewi_display {
    ewi_escapes parser;
    ewi_transcript transcript;
    ewi_screen screen;
    uint64_t received;  /* bytes so far */
    const char *marker; /* the body of the marker that ends a command; or NULL */
    bool marked;        /* it has been seen */
} ewi_display;

/* These return false when out of memory. */
bool ewi_display_add(ewi_display *display, const char *data, size_t length);

/* Does what the marker would, where none will come. */
bool ewi_display_end_command(ewi_display *display);

void ewi_display_free(ewi_display *display);

#endif
