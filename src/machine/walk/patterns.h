/* A list of patterns as in a .gitignore, where the last one that matches decides. A caller's globs
 * are such a list too. */
#ifndef EWI_MACHINE_WALK_PATTERNS_H
#define EWI_MACHINE_WALK_PATTERNS_H

#include "util/buffer.h"

#include <stdint.h>

/* Zeroed, it is empty. */
typedef struct ewi_patterns {
    ewi_buffer text; /* each glob, with its NUL */
    ewi_buffer list;
    bool has_plain; /* some pattern has no "!" */
} ewi_patterns;

typedef enum ewi_verdict {
    EWI_UNMATCHED,
    EWI_MATCHED,
    EWI_MATCHED_NEGATED
} ewi_verdict;

/* A path to be matched against several lists. */
typedef struct ewi_subject {
    const char *path;
    size_t length;
    size_t name;    /* the offset of the last component */
    uint64_t bytes; /* a bit for each byte of that component, which rules most patterns out */
    bool is_directory;
} ewi_subject;

ewi_subject ewi_subject_of(const char *path, size_t length, bool is_directory);

/* Adds the lines of an ignore file, which may have a BOM and CRLF. False when out of memory. */
bool ewi_patterns_parse(ewi_patterns *patterns, const char *text, size_t length);

/* Adds a glob that has passed ewi_glob_check. One that starts with `start` and a slash also counts
 * without them. Returns what ewi_glob_expand does. */
int ewi_patterns_add_glob(ewi_patterns *patterns, const char *glob, const char *start);

/* `base` is the offset in the subject of the part beneath the directory that the list is for. */
ewi_verdict ewi_patterns_match(const ewi_patterns *patterns, const ewi_subject *subject,
                               size_t base);

/* False if no pattern without "!" can match anything beneath that directory. */
bool ewi_patterns_reach(const ewi_patterns *patterns, const ewi_subject *directory, size_t base);

/* Removes every pattern without "!" that matches. */
void ewi_patterns_drop(ewi_patterns *patterns, const ewi_subject *subject, size_t base);

void ewi_patterns_free(ewi_patterns *patterns);

#endif
