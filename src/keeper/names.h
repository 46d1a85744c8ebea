/* Finds what a pattern of names hides. Both the keeper and the library use it. */
#ifndef EWI_KEEPER_NAMES_H
#define EWI_KEEPER_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* In a list of hidden paths, this stands between a directory and a pattern for names in it. */
#define EWI_ANY_DEPTH "/**/"

/* The pattern in such an entry, with the length of its directory; NULL for a plain path. */
const char *ewi_names_pattern(const char *entry, size_t *directory_length);

/* Whether an entry, a plain path or a pattern, stands for absolute `path` or one of its parents. */
bool ewi_names_match(const char *entry, const char *path);

/* Returns 0 to go on. */
typedef int (*ewi_names_visit)(const char *path, void *user);

/* Visits each path beneath `directory` that one of `count` entries matches, without following
 * symlinks. A directory that cannot be listed may hold anything, so it is visited too. Returns 0,
 * what a visit returned, or an errno value for a shortage. */
int ewi_names_find(const char *directory, const char *const *entries, size_t count,
                   ewi_names_visit visit, void *user);

#endif
