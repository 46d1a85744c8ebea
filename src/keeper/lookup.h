/* Executable lookup, shared by the keeper and ew_which so that they cannot disagree. */
#ifndef EWI_KEEPER_LOOKUP_H
#define EWI_KEEPER_LOOKUP_H

#include <limits.h>
#include <stdbool.h>

/* For a lookup in the host, which sees more than a child would. */
typedef struct ewi_lookup_filter {
    bool (*passes_over)(const void *user, const char *path); /* a candidate from PATH */
    const void *user;
} ewi_lookup_filter;

/* Finds `program` as a child with environment `env` would, from the directory open as `cwd`.
 * Returns 0 with the path in `found`, relative to `cwd` unless absolute; else an errno value. With
 * EACCES or EISDIR, `found` is the first match that cannot be run. `filter` may be NULL. */
int ewi_lookup(int cwd, const char *program, const char *const *env,
               const ewi_lookup_filter *filter, char found[PATH_MAX]);

#endif
