/* The plain text of a terminal, in bounded memory: what the next reply holds, and the scrollback.
 */
#ifndef EWI_TOOLS_SHELL_TRANSCRIPT_H
#define EWI_TOOLS_SHELL_TRANSCRIPT_H

#include "escapes.h"
#include "util/buffer.h"

#include <stdint.h>

/* Zero it and set the two limits. */
typedef struct ewi_transcript {
    size_t head_limit;
    size_t limit;
    ewi_buffer text;     /* the scrollback is the part from `start` on */
    size_t start;        /* text before it is dead, and is moved out only now and then */
    size_t unread;       /* where the part that no reply has held begins; at least `start` */
    uint64_t lines_gone; /* line ends before `start` */
    ewi_buffer head;     /* the start of unread text that has left the scrollback */
    uint64_t dropped;    /* and how much of it came after that */
    bool carriage_return;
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

/* Spans last until the transcript next changes. */
ewi_unread ewi_transcript_unread(const ewi_transcript *transcript);
void ewi_transcript_mark_read(ewi_transcript *transcript);

/* `first_line` counts from 1; 0 gives the last page. */
ewi_text_page ewi_transcript_page(const ewi_transcript *transcript, uint64_t first_line,
                                  uint32_t max_lines);

void ewi_transcript_free(ewi_transcript *transcript);

#endif
