/* One glob against one path, as git matches them: `*`, `?`, classes, and `**` between slashes. */
#ifndef EWI_UTIL_GLOB_H
#define EWI_UTIL_GLOB_H

#include "util/buffer.h"

enum {
    EWI_GLOB_MOST_ALTERNATIVES = 1024,
    EWI_GLOB_MOST_BYTES = 4096
};

/* Whether all of `text` matches. With `unicode`, `?` and a class take a UTF-8 character; in git
 * they take a byte. A malformed glob matches nothing. The time is at most the product of the two
 * lengths. */
bool ewi_glob_match(const char *glob, const char *text, size_t length, bool unicode);

/* For a glob that a user typed, which may have braces: NULL, or what is wrong at offset `*at`. */
const char *ewi_glob_check(const char *glob, size_t *at);

/* Appends each alternative of a checked glob's braces, with its NUL. Returns 0, ENOMEM, or E2BIG
 * past EWI_GLOB_MOST_ALTERNATIVES. */
int ewi_glob_expand(const char *glob, ewi_buffer *out);

#endif
