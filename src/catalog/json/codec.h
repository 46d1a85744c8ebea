/* JSON for described structs. Only in builds with jansson. */
#ifndef EWI_CATALOG_JSON_CODEC_H
#define EWI_CATALOG_JSON_CODEC_H

#include "util/buffer.h"

#include <execworld/provider.h>

#include <jansson.h>

/* The wire form: keys are field names, zero fields are left out, flags are booleans, enums are
 * names, and strings are percent-encoded, since JSON cannot hold arbitrary bytes. A U64 from 2^63
 * up is sent as the negative number with the same bits. The top-level BYTES field is left out, to
 * travel as raw data. A NULL `type` gives {}. NULL when out of memory. */
json_t *ewi_json_to_wire(const ew_type *type, const void *value);

/* A byte string in that form; NULL when out of memory. */
json_t *ewi_json_wire_string(const char *bytes, size_t length);

/* Appends `json` as one line, without a newline. False for NULL, or when out of memory. */
bool ewi_json_dump(const json_t *json, ewi_buffer *text);

typedef enum ewi_unknown {
    EWI_UNKNOWN_REFUSE, /* arguments: EW_UNSUPPORTED, as it might be a sandbox rule */
    EWI_UNKNOWN_SKIP    /* results: an unknown key is passed over, an unknown enum value is zero */
} ewi_unknown;

/* Fills in a full-sized `value` from untrusted JSON, with memory of `owner`, where it also records
 * a failure (EW_PROTOCOL, EW_UNSUPPORTED or EW_NO_MEMORY). It keeps no pointer into `json`. */
ew_code ewi_json_from_wire(ew_op *owner, const ew_type *type, json_t *json, void *value,
                           ewi_unknown unknown);

/* Decodes one wire string into memory of `owner`; else records why not, under `name`. */
const char *ewi_json_string_from_wire(ew_op *owner, const char *name, json_t *json);

#endif
