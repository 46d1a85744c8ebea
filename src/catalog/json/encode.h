/* From a described struct to JSON, in any of the writer's forms. Keys are field names, flags are
 * booleans and enums are names. Counts are left out.
 *
 * The wire also leaves out what is zero, and sends a U64 from 2^63 up as the negative number with
 * the same bits. Calls by name spell a wide number as a string, and keep NULL apart from empty, so
 * that a result can be handed back as an argument. */
#ifndef EWI_CATALOG_JSON_ENCODE_H
#define EWI_CATALOG_JSON_ENCODE_H

#include "util/json_writer.h"

#include <execworld/schema.h>

/* Writes the fields as members of the object that is open. `type` may be NULL. `except` is NULL, or
 * a field to leave out because it travels as raw bytes. */
void ewi_json_fields(ewi_json *json, const ew_type *type, const void *value,
                     const ew_field *except);

/* The same as an object of its own. */
void ewi_json_struct(ewi_json *json, const char *key, const ew_type *type, const void *value,
                     const ew_field *except);

/* Whether a pointer of a result, given by its place in a table, is never null in a call's answer.
 */
bool ewi_field_never_null(const ew_field *const *place);

/* Gives the text to a settled op, and returns it; NULL if memory ran out. */
const char *ewi_json_keep(ewi_json *json, ew_op *op);

#endif
