/* One page of find or search. The walk's threads write records, which come here in path order. The
 * page takes as many as fit, and its cursor names the first that did not. */
#ifndef EWI_FS_SEARCH_PAGE_H
#define EWI_FS_SEARCH_PAGE_H

#include "machine/walk/parallel.h"

#include <execworld/fs_search.h>

/* A place in the order of results. */
typedef struct ewi_position {
    uint64_t root; /* which of the call's paths */
    int64_t mtime_ns;
    uint64_t line;
    uint64_t offset; /* of that line, in the file's text */
    const char *relative;
} ewi_position;

/* A file, with what a search has written after it, or a problem. */
typedef struct ewi_record {
    size_t size;     /* up to the next record */
    size_t head;     /* up to what follows its strings */
    size_t count;    /* of its results */
    uint64_t number; /* its size for find, and its count for search */
    int64_t mtime_ns;
    size_t root;
    size_t relative; /* an offset in `path` */
    uint32_t type;
    uint32_t code; /* of a problem, whose message follows the path */
    char path[];
} ewi_record;

typedef struct ewi_page ewi_page;

struct ewi_page {
    /* Set by the caller. */
    ew_op *op;
    size_t max_count;
    size_t max_bytes;
    bool newest_first;
    /* Makes results of a record, which lasts as long as the op, with ewi_page_has_room and
     * ewi_page_add. False once the page has ended, or the op has failed. */
    bool (*take)(ewi_page *page, const ewi_record *record);

    bool resumes;
    ewi_position from;

    ewi_buffer results; /* pointers */
    size_t bytes;
    const char *cursor;
    bool ended;
    ewi_buffer problems; /* pointers */
    uint64_t more_problems;
    ewi_buffer newest;   /* pointers to copies of the records that may yet be among the newest */
    size_t newest_count; /* these two: added since those were last sorted */
    size_t newest_bytes;
};

/* An output's count, once its thread has seen that the page will end within it. */
#define EWI_PAGE_OVERFLOWS (SIZE_MAX / 2)

/* Applies the defaults, and reads `cursor`, which may be NULL. */
ew_code ewi_page_open(ewi_page *page, const char *cursor);

/* Below 0 if what is at `position` was in earlier pages, and 0 if this page starts within it. */
int ewi_page_compare(const ewi_page *page, const ewi_position *position);

/* An ewi_visitor's `deliver`. */
bool ewi_page_deliver(ewi_page *page, ewi_walk_output *output);

/* Whether one more result fits. If not, the page ends, and the next will start at that line. */
bool ewi_page_has_room(ewi_page *page, const ewi_record *record, uint64_t line, uint64_t offset);

/* `bytes` is what it took in its record. False when out of memory, which is recorded. */
bool ewi_page_add(ewi_page *page, const void *result, size_t bytes);

/* The lists of a finished page, in the op's memory. */
typedef struct ewi_page_lists {
    const void *results;
    size_t count;
    const ew_problem *const *problems;
    size_t problem_count;
} ewi_page_lists;

/* Frees what the page holds, whether or not the op has failed. */
ewi_page_lists ewi_page_finish(ewi_page *page);

#endif
