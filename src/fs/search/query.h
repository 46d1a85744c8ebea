/* What find and search share: going through the call's paths, and writing records of what is there.
 */
#ifndef EWI_FS_SEARCH_QUERY_H
#define EWI_FS_SEARCH_QUERY_H

#include "fs/search/page.h"

#include <sys/stat.h>

typedef struct ewi_query {
    ewi_page page;
    const ewi_local *local;
    const char *const *paths; /* NULL or empty for the cwd */
    const char *cwd;
    const char *const *globs;
    const char *cursor;
    bool hidden;
    bool no_ignore;
    bool follow;
    bool reads_files; /* so a path that is named must be a directory or a regular file */
    size_t max_depth;
    ewi_visitor visitor; /* its `user` will be the query */

    /* Of the path that is being walked. */
    size_t root;
    const char *label;
    size_t label_length;
    ewi_filter filter;
} ewi_query;

/* The members that both kinds of arguments have. */
#define EWI_QUERY_OF(op_, local_, args)                                                            \
    .page.op = (op_), .page.max_bytes = (args)->max_bytes,                                         \
    .page.newest_first = (args)->sort == EW_SORT_MTIME, .local = (local_), .cwd = (args)->cwd,     \
    .globs = (args)->globs, .cursor = (args)->cursor, .hidden = (args)->hidden,                    \
    .no_ignore = (args)->no_ignore, .follow = (args)->follow, .max_depth = (args)->max_depth,      \
    .visitor.threads = (args)->threads

/* On a tree worker. A failure is recorded in the op. A path that is a file is visited at depth 0.
 */
ewi_page_lists ewi_query_run(ewi_query *query);

/* The rest is for a visitor. */

static inline int64_t ewi_mtime_of(const struct stat *status)
{
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000U +
                     (uint64_t)status->st_mtim.tv_nsec);
}

/* As ewi_page_compare. */
int ewi_query_compare(const ewi_query *query, const ewi_walk_entry *entry, int64_t mtime_ns);

/* Appends a record, which lasts until `output` grows. NULL when out of memory. */
ewi_record *ewi_query_record(const ewi_query *query, const ewi_walk_entry *entry,
                             ewi_walk_output *output);

/* These append a problem, and return 0 or an errno that ends the walk. */
int ewi_query_problem(const ewi_query *query, const ewi_walk_entry *entry, ew_code code,
                      const char *message, ewi_walk_output *output);
int ewi_query_errno(const ewi_query *query, const ewi_walk_entry *entry, int error,
                    ewi_walk_output *output);

#endif
