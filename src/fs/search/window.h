/* The part of a file's text that is in memory: what is still to be searched, and a little before.
 */
#ifndef EWI_FS_SEARCH_WINDOW_H
#define EWI_FS_SEARCH_WINDOW_H

#include "fs/search/source.h"

enum {
    EWI_WINDOW_FIRST = 256 * 1024,
    EWI_WINDOW_MOST = 8 << 20,
    /* What does not fit is searched in parts that overlap by this much. */
    EWI_WINDOW_OVERLAP = 1 << 20
};

/* Zeroed before its first file. It keeps its memory from one file to the next. */
typedef struct ewi_window {
    char *text;
    size_t length;
    size_t capacity;
    uint64_t base;      /* the offset of `text` in the whole */
    uint64_t line_base; /* the same, of the line that `text` starts in */
    size_t counted;     /* lines have been counted up to here */
    uint64_t line;      /* the number of the line there */
    size_t valid_from;  /* this much is known to be UTF-8 */
    size_t valid_to;
    ewi_buffer repaired;
} ewi_window;

/* Empties it, for text at `offset`, in line number `line`. */
void ewi_window_reset(ewi_window *window, uint64_t offset, uint64_t line);
void ewi_window_free(ewi_window *window);

/* Drops the first `length` bytes, and reads more. Returns 0 or an errno. */
int ewi_window_advance(ewi_window *window, ewi_source *source, size_t length);

/* The start of the line that has offset `at`, or 0 if that has been dropped. */
size_t ewi_window_line_start(const ewi_window *window, size_t at);

/* The offset of that line's LF, or `length`. */
size_t ewi_window_line_end(const ewi_window *window, size_t at);

/* That line's number. `at` must not be less than it was before. */
uint64_t ewi_window_line_number(ewi_window *window, size_t at);

/* `at`, or the start of the next character if it is inside one. */
size_t ewi_window_boundary(const ewi_window *window, size_t at);

/* The text between two offsets with each byte that is not UTF-8 replaced by one that is. It lasts
 * until the next call. NULL when out of memory. */
const char *ewi_window_valid(ewi_window *window, size_t start, size_t end);

#endif
