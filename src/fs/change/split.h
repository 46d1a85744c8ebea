/* A text, cut into lines. */
#ifndef EWI_FS_CHANGE_SPLIT_H
#define EWI_FS_CHANGE_SPLIT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ewi_split {
    const char *text;
    size_t *starts; /* of each line, and then the text's length; the caller frees it */
    size_t count;
    char newline;
    bool keep_cr; /* a CR before an LF is content, not ending */
} ewi_split;

typedef struct ewi_split_line {
    const char *text;
    size_t length;
    size_t ending; /* how many bytes follow `length`: 0, 1 or 2 */
} ewi_split_line;

/* False when out of memory. */
bool ewi_split_text(ewi_split *split, const char *text, size_t length, char newline);

ewi_split_line ewi_split_at(const ewi_split *split, size_t index);

/* The line that holds the byte at `offset`. */
size_t ewi_split_find(const ewi_split *split, size_t offset);

#endif
