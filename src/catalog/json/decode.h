/* From untrusted JSON to described structs. Only in builds with jansson. */
#ifndef EWI_CATALOG_JSON_DECODE_H
#define EWI_CATALOG_JSON_DECODE_H

#include <execworld/provider.h>

#include <jansson.h>
#include <stdbool.h>

/* Whether parsing it would take more memory than `limit`, however few bytes spell its values. */
bool ewi_json_too_many_values(const char *text, size_t length, uint64_t limit);

/* Parses one value, and refuses repeated keys. The errors are EW_NO_MEMORY, and EW_INVALID with its
 * cause in `error`, which may be NULL. */
ew_code ewi_json_load(const char *text, size_t length, size_t flags, json_t **value,
                      json_error_t *error);

/* Whose JSON it is. encode.h describes the forms. */
typedef enum ewi_source {
    /* The wire's. What is unknown is EW_UNSUPPORTED, as it might be a sandbox rule. */
    EWI_SOURCE_CLIENT,
    /* The wire's. An unknown key is passed over, and an unknown enum value is zero. */
    EWI_SOURCE_SERVER,
    /* A call by name. Any mistake is EW_INVALID. */
    EWI_SOURCE_CALLER
} ewi_source;

/* Fills in a full-sized `value`, with memory of `owner`, where it also records a failure. On the
 * wire a malformed field is EW_PROTOCOL. It keeps no pointer into `json`. `type` may be NULL. */
ew_code ewi_json_decode(ew_op *owner, const ew_type *type, json_t *json, void *value,
                        ewi_source source);

#endif
