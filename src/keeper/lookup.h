/* Executable lookup, shared by the keeper and ew_which so that they cannot disagree. */
#ifndef EWI_KEEPER_LOOKUP_H
#define EWI_KEEPER_LOOKUP_H

#include <limits.h>

/* Finds `program` as a child with environment `env` would, from the directory open as `cwd`.
 * Returns 0 with the path in `found`, relative to `cwd` unless absolute; else an errno value. With
 * EACCES or EISDIR, `found` is the first match that cannot be run. */
int ewi_lookup(int cwd, const char *program, const char *const *env, char found[PATH_MAX]);

#endif
