/* The one validator and copier of size-prefixed structs. */
#ifndef EWI_CORE_SCHEMA_H
#define EWI_CORE_SCHEMA_H

#include "util/length.h"

#include <execworld/provider.h>

#include <stdbool.h>

/* Checks a caller's struct, of whatever size, and copies it to a full-sized `to`, shallowly. A NULL
 * `from` is all defaults. */
ew_code ewi_schema_widen(const ew_type *type, const void *from, void *to);

/* The same, but deeply, into memory of `op`, where it also records a failure. */
ew_code ewi_schema_import(ew_op *op, const ew_type *type, const void *from, void *to);

/* A field that is set in `value` and that a provider of `api_level` does not know; else NULL. */
const ew_field *ewi_schema_too_new(const ew_type *type, const void *value, uint32_t api_level);

/* The size that the struct had at `api_level`. */
uint32_t ewi_schema_size_at(const ew_type *type, uint32_t api_level);

/* Gives imported structs the sizes that they had at `api_level`. Code of that level may copy one by
 * assignment and pass it back, and its `size` must then be true of the copy. */
void ewi_schema_shorten(const ew_type *type, void *value, uint32_t api_level);

/* The type's first BYTES field, which can travel as raw bytes; else NULL. Takes NULL. */
const ew_field *ewi_type_content(const ew_type *type);

bool ewi_field_is_list(const ew_field *field);

size_t ewi_field_width(const ew_field *field);
bool ewi_field_is_zero(const ew_field *field, const void *value);

/* The pointer in a field; for BYTES, ewi_field_length gives the length beside it. */
const void *ewi_field_pointer(const ew_field *field, const void *value);
size_t ewi_field_length(const ew_field *field, const void *value);
void ewi_field_set_pointer(const ew_field *field, void *value, const void *pointer);
void ewi_field_set_length(const ew_field *field, void *value, size_t length);

/* A field of any integer kind. A U64 from 2^63 up is negative here. */
int64_t ewi_field_integer(const ew_field *field, const void *value);
void ewi_field_set_integer(const ew_field *field, void *value, int64_t integer);

#endif
