/* Looking for runs of lines in a file, exactly or loosely, without reading it anew for each. */
#ifndef EWI_FS_CHANGE_FINDER_H
#define EWI_FS_CHANGE_FINDER_H

#include "fs/change/split.h"
#include "util/buffer.h"

#include <execworld/change_set.h>

#define EWI_NOWHERE SIZE_MAX

typedef struct ewi_line_key {
    uint64_t hash;
    size_t line;
} ewi_line_key;

/* The file at one looseness. */
typedef struct ewi_line_index {
    ewi_line_key *keys; /* sorted */
    uint64_t *sums;     /* of the lines before each, such that any run can be told in one step */
} ewi_line_index;

/* Set `lines`, and zero the rest. */
typedef struct ewi_finder {
    const ewi_split *lines;
    ewi_line_index indexes[EW_MATCH_TYPOGRAPHY + 1]; /* each is made on first use */
    ewi_buffer folded;
    bool no_memory; /* once set, nothing is found */

    /* What is being looked for. */
    const ewi_line_index *index;
    ewi_buffer hashes;
    size_t count;
    uint64_t sum;
    uint64_t power;
    size_t rarest;       /* the wanted line that the file has least often ... */
    size_t first, after; /* ... and its keys */
} ewi_finder;

/* Chooses what the next two look for: `count` lines, at least one. Endings are ignored. */
void ewi_finder_want(ewi_finder *finder, const ewi_split_line *wanted, size_t count,
                     ew_looseness looseness);

/* The line at which the first match from `from` on starts, or EWI_NOWHERE. */
size_t ewi_finder_next(const ewi_finder *finder, size_t from);

/* The same for the last one that starts from `from` on, and before `before`. */
size_t ewi_finder_last(const ewi_finder *finder, size_t from, size_t before);

void ewi_finder_free(ewi_finder *finder);

#endif
