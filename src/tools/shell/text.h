/* The two ways in which tokens become a transcript's text, and the measures that they share. */
#ifndef EWI_TOOLS_SHELL_TEXT_H
#define EWI_TOOLS_SHELL_TEXT_H

#include "transcript.h"

enum {
    /* Cursor moves reach no further back in a line, which bounds the cost of each. */
    EWI_MOST_LINE_BYTES = 4096
};

/* Each returns false when out of memory. */

/* Everything that was printed, in order (plain.c). */
bool ewi_plain_add(ewi_transcript *transcript, const ewi_token *token);

/* What is left once cursor moves and erasures have had their effect (render.c). */
bool ewi_render_add(ewi_transcript *transcript, const ewi_token *token);

/* ---- cursor.c ---- */

/* A place between two characters. */
typedef struct ewi_place {
    size_t offset;
    size_t column;
} ewi_place;

/* The last place in `text` that is not past `column`, for text that starts in column `from`. */
ewi_place ewi_text_seek(const char *text, size_t length, size_t from, size_t column);

/* Works out where the cursor is, if it was only known to be at the end. The rest need that. */
void ewi_cursor_place(ewi_transcript *transcript);

/* The cursor's place in its row, from 0; and a move to another, which stops at the edge. */
size_t ewi_cursor_x(const ewi_transcript *transcript);
void ewi_cursor_set_x(ewi_transcript *transcript, size_t x);

void ewi_cursor_up(ewi_transcript *transcript, size_t rows);
bool ewi_cursor_down(ewi_transcript *transcript, size_t rows);
void ewi_cursor_to_top(ewi_transcript *transcript);
bool ewi_cursor_next_line(ewi_transcript *transcript);

/* Puts text at the cursor, in place of as many columns as it takes, and moves past it. */
bool ewi_cursor_write(ewi_transcript *transcript, const char *data, size_t length);

/* Puts `blanks` spaces in place of `columns` columns at the cursor. */
bool ewi_cursor_blank(ewi_transcript *transcript, size_t columns, size_t blanks);

/* These erase from the cursor to the end of its row, and of the text. */
bool ewi_cursor_erase_row(ewi_transcript *transcript);
void ewi_cursor_erase_rest(ewi_transcript *transcript);

bool ewi_cursor_insert_line(ewi_transcript *transcript);
void ewi_cursor_delete_line(ewi_transcript *transcript);

/* Removes the blanks that overwriting left at the end of the cursor's line, and if only blank
 * lines follow it, those too. */
void ewi_cursor_tidy(ewi_transcript *transcript);

#endif
