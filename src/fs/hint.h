/* Saying why a text was not found: where the nearest place is, and what differs there first. */
#ifndef EWI_FS_HINT_H
#define EWI_FS_HINT_H

#include <stdbool.h>
#include <stddef.h>

enum {
    EWI_HINT_SIZE = 1024
};

typedef struct ewi_miss {
    const char *text; /* the file's */
    size_t length;
    char newline;
    size_t near;        /* the offset at which it was expected */
    const char *name;   /* of what was wanted, such as "the hunk" */
    const char *wanted; /* its LF matches any line ending */
    size_t wanted_length;
    const char *result; /* what was to take its place, or NULL */
    size_t result_length;
    bool loose; /* it is whole lines, and what a loose match ignores is no difference */
} ewi_miss;

/* Writes the rest of a message, which starts with "; ", or "" if there is nothing to say. Its cost
 * is bounded: it looks at 4 MiB of the text, around `near`. */
void ewi_hint(const ewi_miss *miss, char hint[EWI_HINT_SIZE]);

#endif
