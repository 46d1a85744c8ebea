/* The text of a terminal, in bounded memory: what the next reply holds, and the scrollback. */
#ifndef EWI_TOOLS_SHELL_TRANSCRIPT_H
#define EWI_TOOLS_SHELL_TRANSCRIPT_H

#include "escapes.h"
#include "util/buffer.h"

#include <stdint.h>

/* Where rendered text goes next. */
typedef struct ewi_cursor {
    bool placed;   /* else it is at the end of the text, and the rest means nothing */
    bool row_full; /* it is just past a row's last column, and has not yet wrapped */
    size_t line;   /* the offset of its line */
    size_t column; /* in that line, which may be shorter */
} ewi_cursor;

/* Zero it, and set the first group of fields. */
typedef struct ewi_transcript {
    size_t head_limit;
    size_t limit;
    uint32_t rows;
    uint32_t columns;
    bool rendered;
    ewi_buffer *overflow; /* NULL, or gets all unread text up to the tail, once some is dropped */

    ewi_buffer text;     /* the scrollback is the part from `start` on */
    size_t start;        /* text before it is dead, and is moved out only now and then */
    size_t unread;       /* where the part that no reply has held begins; at least `start` */
    uint64_t lines_gone; /* line ends before `start` */
    ewi_buffer head;     /* the start of unread text that has left the scrollback */
    uint64_t dropped;    /* and how much of it came after that */
    size_t floor;        /* cursor moves change nothing before it */
    bool carriage_return;

    const char *awaited;
    size_t searched; /* the text before it has been searched for that */
    bool found;

    /* Plain text: moves that no text has followed yet. */
    bool left_line;
    int shift; /* columns to the right */

    /* Rendered text. */
    ewi_cursor cursor;
    ewi_cursor saved;
    size_t last_scrolling_row; /* from 1; 0 if the whole screen scrolls */
    bool in_margin;            /* the cursor is below that row */
    bool alternate;            /* a full-screen program is drawing */
    bool overwritten;          /* the cursor's line was */
} ewi_transcript;

typedef struct ewi_transcript_span {
    const char *data;
    size_t length;
} ewi_transcript_span;

typedef struct ewi_unread {
    ewi_transcript_span head;
    uint64_t dropped;
    ewi_transcript_span tail;
} ewi_unread;

typedef struct ewi_text_page {
    ewi_transcript_span text;
    uint32_t lines;
    uint64_t first_line;
    uint64_t total_lines;
} ewi_text_page;

/* These two return false when out of memory. Trim after each chunk, and before looking. */
bool ewi_transcript_add(ewi_transcript *transcript, const ewi_token *token);
bool ewi_transcript_trim(ewi_transcript *transcript);

/* Makes the text so far final, and forgets the moves and modes that a command left behind. */
void ewi_transcript_end_command(ewi_transcript *transcript);

/* Has `found` set once `text`, which is not empty, ends in what is unread. It is borrowed until the
 * next call. NULL stops looking. */
void ewi_transcript_await(ewi_transcript *transcript, const char *text);

/* Spans last until the transcript next changes. */
ewi_unread ewi_transcript_unread(const ewi_transcript *transcript);
void ewi_transcript_mark_read(ewi_transcript *transcript);

/* `first_line` counts from 1; 0 gives the last page. */
ewi_text_page ewi_transcript_page(const ewi_transcript *transcript, uint64_t first_line,
                                  uint32_t max_lines);

void ewi_transcript_free(ewi_transcript *transcript);

#endif
