/* Searching one file, in bounded memory, and writing the lines that it gives after its record. */
#ifndef EWI_FS_SEARCH_SCAN_H
#define EWI_FS_SEARCH_SCAN_H

#include "fs/search/matcher.h"
#include "fs/search/query.h"
#include "fs/search/window.h"

enum {
    EWI_MOST_MATCH_LINES = 64 /* a match that spans lines may be this many times as long as one */
};

typedef enum ewi_line_kind {
    EWI_LINE_BEFORE,
    EWI_LINE_MATCH,
    EWI_LINE_AFTER
} ewi_line_kind;

/* Its ranges follow, and then its text. */
typedef struct ewi_line_record {
    uint32_t size; /* up to the next */
    uint32_t length;
    uint32_t range_count;
    uint8_t kind;
    bool cut_before;
    bool cut_after;
    uint64_t line;
    uint64_t offset; /* of the line, in the file's text */
    uint64_t column;
    ew_match_range ranges[];
} ewi_line_record;

/* One thread's. */
typedef struct ewi_scan {
    const ewi_query *query;
    const ew_search_args *args;
    size_t max_line_bytes;
    ewi_matcher matcher;
    ewi_window window;
    ewi_buffer raw;
    ewi_buffer ranges; /* of the present match: pairs of size_t, as offsets in the window */

    /* Of the present file. */
    const ewi_walk_entry *entry;
    ewi_walk_output *output;
    int64_t mtime_ns;
    ewi_source source;
    size_t record;    /* its offset in the output, once there is a match */
    uint64_t matches; /* so far */
    bool done;        /* the rest of the file is not needed */
    size_t at;        /* in the window: no match starts before this */
    size_t given;     /* the same: no line before this is context */
    size_t after_left;
    uint64_t lines_to_pass;
} ewi_scan;

/* Searches the open regular file `fd`. Returns 0, EILSEQ if it is binary, E2BIG past the matcher's
 * limit, or another errno. What matched before a failure stays in the output. */
int ewi_scan_file(ewi_scan *scan, const ewi_walk_entry *entry, int fd, const struct stat *status,
                  ewi_walk_output *output);

/* lines.c. Each returns 0 or ENOMEM. */

/* Writes the match in `ranges`, whose lines lie from `start` to `end`, and the context before it.
 */
int ewi_scan_write_match(ewi_scan *scan, size_t start, size_t end);

/* Writes the lines that are owed to the last match and start before `limit`. */
int ewi_scan_write_after(ewi_scan *scan, size_t limit);

/* Where the context before the line at `start` begins. `count` may be NULL. */
size_t ewi_scan_context_start(const ewi_scan *scan, size_t start, size_t *count);

#endif
