/* Base64, with the standard alphabet and padding. */
#ifndef EWI_UTIL_BASE64_H
#define EWI_UTIL_BASE64_H

#include "util/buffer.h"

/* Appends the encoding of `data`. False when out of memory. */
bool ewi_base64_encode(ewi_buffer *out, const void *data, size_t length);

/* Decodes into `out`, which has room for `length` bytes, and returns how many it wrote; SIZE_MAX if
 * the text is not base64. Padding may be left out. */
size_t ewi_base64_decode(const char *text, size_t length, char *out);

#endif
