/* A hunk's lines, and finding the one place in a file that they mean. */
#ifndef EWI_FS_CHANGE_HUNK_H
#define EWI_FS_CHANGE_HUNK_H

#include "fs/change/finder.h"

#include <execworld/provider.h>

/* Reads the lines of an ew_hunk. */
typedef struct ewi_hunk_reader {
    const char *next;
    const char *end;
    bool keep_cr;
    char sign; /* of `line`: ' ', '-' or '+', unless the hunk is malformed */
    ewi_split_line line;
} ewi_hunk_reader;

ewi_hunk_reader ewi_hunk_read(const ew_hunk *hunk, bool keep_cr);

/* Moves on to the next line; false after the last. */
bool ewi_hunk_next(ewi_hunk_reader *reader);

/* Where a hunk applies. */
typedef struct ewi_hunk_site {
    const ew_hunk *hunk;
    size_t number; /* from 1 */
    size_t line;   /* of its first old line, from 0 */
    size_t count;  /* of its old lines */
    size_t lead;   /* kept lines before its first change ... */
    size_t trail;  /* ... and after its last */
    bool old_open; /* its last old line has no ending ... */
    bool new_open; /* ... and its last new line */
} ewi_hunk_site;

/* Finds one file's hunks, one after the other. Set the first four, and zero the rest. */
typedef struct ewi_hunk_search {
    ew_op *op;
    const char *label;
    size_t total;
    ewi_finder finder;

    ew_looseness loosest; /* of the hunks so far */
    size_t floor;         /* the line after the last change so far */
    int64_t drift;        /* how far the last hunk was from its line */
    ewi_buffer old;       /* the present hunk's old lines, as ewi_split_line */
} ewi_hunk_search;

/* Fills in a site whose `hunk` and `number` are set, or records why there is none. */
ew_code ewi_hunk_locate(ewi_hunk_search *search, ewi_hunk_site *site);

/* Records EW_NO_MATCH with a hint. `anchor` is NULL, or the one that was not found. */
ew_code ewi_hunk_refuse(ewi_hunk_search *search, const ewi_hunk_site *site, const char *anchor);

void ewi_hunk_search_free(ewi_hunk_search *search);

#endif
