/* What a person would see. It stands between the tokens and the emulator: it passes on only the
 * sequences that the emulator gets right, tracks the modes that the emulator hides, and holds plain
 * text back so that lines which scroll away unseen are never emulated.
 */
#ifndef EWI_TOOLS_SHELL_SCREEN_H
#define EWI_TOOLS_SHELL_SCREEN_H

#include "emulator.h"
#include "escapes.h"
#include "keys.h"

/* The closest common entry that has no capability beyond the emulator, such as `rep`. */
#define EWI_SCREEN_TERM "screen-256color"

enum {
    EWI_SCREEN_ROWS = 24, /* by default */
    EWI_SCREEN_COLUMNS = 80,
    EWI_SCREEN_LEAST_CELLS = 2, /* in either direction */
    EWI_SCREEN_MOST_CELLS = 1000
};

typedef struct ewi_screen_modes {
    ewi_key_modes keys;
    bool alternate;   /* the main screen and its cursor are put aside */
    bool margins;     /* only a part of the screen scrolls */
    bool graphics[2]; /* G0 or G1 is the line-drawing set */
    bool shifted;     /* G1 is in use */
    bool altered;     /* some sequence has reached the emulator */
} ewi_screen_modes;

/* It must stay where it is once opened. */
typedef struct ewi_screen {
    ewi_emulator *emulator;
    uint32_t rows;
    uint32_t columns;
    ewi_buffer backlog; /* plain text that the emulator has not seen */
    ewi_buffer answers; /* to the terminal's queries; the owner types them and empties this */
    ewi_screen_modes modes;
} ewi_screen;

/* Starts from a zeroed screen, which needs ewi_screen_free whatever this returns. */
ew_code ewi_screen_open(ewi_screen *screen, uint32_t rows, uint32_t columns);
void ewi_screen_free(ewi_screen *screen);

/* The rest return false when out of memory. */
bool ewi_screen_add(ewi_screen *screen, const ewi_token *token);
bool ewi_screen_resize(ewi_screen *screen, uint32_t rows, uint32_t columns);

/* Undoes the modes that a command left behind, and keeps the text. */
bool ewi_screen_reset_modes(ewi_screen *screen);

/* As ewi_emulator_draw. */
bool ewi_screen_draw(ewi_screen *screen, ewi_buffer *rows, ew_screen *view);

#endif
