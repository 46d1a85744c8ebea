/* Looks into JSON text where it lies, for values that must pass on byte for byte. A parser that
 * builds a tree refuses or changes lone surrogates and large numbers, and costs many times the
 * text.
 */
#ifndef EWI_UTIL_JSON_TEXT_H
#define EWI_UTIL_JSON_TEXT_H

#include "util/buffer.h"

#include <stdint.h>

enum {
    EWI_JTEXT_MAX_DEPTH = 2048
};

/* A well-formed value, or with a NULL `data` none. Every function takes none. */
typedef struct ewi_jtext {
    const char *data;
    size_t length;
} ewi_jtext;

/* The one value that `text` holds; none if it is malformed. Strings need not be UTF-8. */
ewi_jtext ewi_jtext_parse(const char *text, size_t length);

/* Its first character: '{', '[', '"', 'n', a digit and so on; 0 for none. */
char ewi_jtext_kind(ewi_jtext value);

/* Moves `item`, which starts as none, to the next one in an array or object. `key` may be NULL. */
bool ewi_jtext_next(ewi_jtext container, ewi_jtext *key, ewi_jtext *item);

/* An object's first member of that name, or none. */
ewi_jtext ewi_jtext_get(ewi_jtext object, const char *key);

/* Whether it is a string that decodes to `text`. */
bool ewi_jtext_is(ewi_jtext value, const char *text);

/* False unless it is written as an integer, and fits. */
bool ewi_jtext_integer(ewi_jtext value, int64_t *integer);

/* Appends what a string decodes to, with U+FFFD for a lone surrogate. Any other value adds nothing.
 * Afterwards the buffer has storage. False when out of memory. */
bool ewi_jtext_decode(ewi_jtext value, ewi_buffer *out);

/* Appends bytes as a string, with U+FFFD for each that is not UTF-8. False when out of memory. */
bool ewi_jtext_quote(ewi_buffer *out, const char *data, size_t length);

/* The same without the quotation marks, for a string that is written in parts. */
bool ewi_jtext_escape(ewi_buffer *out, const char *data, size_t length);

#endif
