/* UTF-8, one character at a time. */
#ifndef EWI_UTIL_UTF8_H
#define EWI_UTIL_UTF8_H

#include <stddef.h>
#include <stdint.h>

enum {
    EWI_UTF8_INVALID = -1,
    EWI_UTF8_INCOMPLETE = 0
};

/* The length of the character at `text`, or one of the values above. Overlong forms and surrogates
 * are invalid. `character` may be NULL. */
int ewi_utf8_decode(const char *text, size_t length, uint32_t *character);

/* How many bytes at the start are whole, valid characters. */
size_t ewi_utf8_valid(const char *text, size_t length);

/* Writes up to four bytes and returns how many. */
size_t ewi_utf8_encode(uint32_t character, char *out);

/* `length`, less an unfinished character at the end. */
size_t ewi_utf8_whole(const char *text, size_t length);

/* How many bytes at the start, three at most, are the rest of an earlier character. */
size_t ewi_utf8_remainder(const char *text, size_t length);

#endif
