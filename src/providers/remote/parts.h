/* The bytes of the structs directly inside a result, such as a run's `out` and `err`. They travel
 * raw, one after another, as the message's content; the head's "parts" has each one's length. */
#ifndef EWI_PROVIDERS_REMOTE_PARTS_H
#define EWI_PROVIDERS_REMOTE_PARTS_H

#include "catalog/json/encode.h"

#include <jansson.h>

bool ewi_type_has_parts(const ew_type *type);

/* Writes "result", "parts" and "content", and appends the bytes to `content`. */
void ewi_parts_write(ewi_json *head, const ew_type *type, const void *result, ewi_buffer *content);

/* Gives the structs in a decoded `result` their bytes, in the op's memory. Records any failure. */
ew_code ewi_parts_read(ew_op *op, const json_t *parts, const ewi_buffer *content,
                       const ew_type *type, void *result);

#endif
