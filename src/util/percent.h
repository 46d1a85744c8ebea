/* Percent-encoding, for URIs and for byte strings in JSON. */
#ifndef EWI_UTIL_PERCENT_H
#define EWI_UTIL_PERCENT_H

#include <stdbool.h>
#include <stddef.h>

/* Encodes each byte that `plain` rejects. As snprintf does, it writes at most `capacity` bytes, the
 * NUL included, and returns the whole length. */
size_t ewi_percent_encode(const char *bytes, size_t length, bool (*plain)(unsigned char byte),
                          char *out, size_t capacity);

/* Decodes once, in either hex case, in the same manner. SIZE_MAX for a malformed escape. */
size_t ewi_percent_decode(const char *text, size_t length, char *out, size_t capacity);

#endif
