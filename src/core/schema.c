#include "core/schema.h"

#include <string.h>

/* No struct will grow this large, so such a size is one that was never set. */
enum {
    LARGEST_STRUCT = 4096
};

static bool all_zero(const char *bytes, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++) {
        if (bytes[i])
            return false;
    }
    return true;
}

ew_code ewi_schema_widen(const ew_type *type, const void *from, void *to)
{
    uint32_t size;
    memset(to, 0, type->struct_size);
    memcpy(to, &type->struct_size, sizeof size);
    if (!from)
        return EW_OK;
    memcpy(&size, from, sizeof size);
    if (size < sizeof size || size > LARGEST_STRUCT)
        return EW_INVALID;
    size_t known = sizeof size;
    for (size_t i = 0; type->fields[i] && type->fields[i]->offset < size; i++) {
        size_t start = type->fields[i]->offset;
        size_t end = start + ewi_field_width(type->fields[i]);
        if (end > size)
            return EW_INVALID;
        if (!all_zero(from, known, start))
            return EW_UNSUPPORTED;
        memcpy((char *)to + start, (const char *)from + start, end - start);
        known = end;
    }
    return all_zero(from, known, size) ? EW_OK : EW_UNSUPPORTED;
}

static const void *import_item(ew_op *op, const ew_field *field, const void *item)
{
    if (!field->type)
        return ew_op_copy(op, item, strlen(item));
    void *copy = ew_op_alloc(op, field->type->struct_size);
    return copy && ewi_schema_import(op, field->type, item, copy) == EW_OK ? copy : NULL;
}

static const void *import_list(ew_op *op, const ew_field *field, const void *const *items)
{
    size_t length = ewi_list_length(items);
    const void **copy = ew_op_alloc(op, (length + 1) * sizeof *copy);
    if (!copy)
        return NULL;
    for (size_t i = 0; i < length; i++) {
        if (!(copy[i] = import_item(op, field, items[i])))
            return NULL;
    }
    copy[length] = NULL;
    return copy;
}

static bool import_pointer(ew_op *op, const ew_field *field, void *value)
{
    const void *pointer = ewi_field_pointer(field, value);
    if (!pointer)
        return true;
    const void *copy = ewi_field_is_list(field) ? import_list(op, field, pointer)
                       : field->kind == EW_FIELD_BYTES
                           ? ew_op_copy(op, pointer, ewi_field_length(field, value))
                           : import_item(op, field, pointer);
    ewi_field_set_pointer(field, value, copy);
    return copy != NULL;
}

static bool refuse(ew_op *op, ew_code code, const ew_field *field, const char *why)
{
    ew_op_set_error(op, code, 0, "%s: `%s` %s", ew_op_name(op), field->name, why);
    return false;
}

static bool is_missing(const ew_type *type, const ew_field *field, const void *value)
{
    /* A table from the first release ends before `partial`. */
    if (!field->required || (type->size >= sizeof *type && type->partial))
        return false;
    return ewi_field_is_zero(field, value) ||
           (ewi_field_is_list(field) && !ewi_list_length(ewi_field_pointer(field, value)));
}

static bool import_field(ew_op *op, const ew_type *type, const ew_field *field, void *value)
{
    if (is_missing(type, field, value))
        return refuse(op, EW_INVALID, field, "is required");
    switch (field->kind) {
    case EW_FIELD_ENUM:
        return (size_t)ewi_field_integer(field, value) < ewi_list_length(field->names) ||
               refuse(op, EW_UNSUPPORTED, field, "has a value that this version does not know");
    case EW_FIELD_BYTES:
        if (!ewi_field_pointer(field, value) && ewi_field_length(field, value))
            return refuse(op, EW_INVALID, field, "is NULL, but has a length");
        return import_pointer(op, field, value);
    case EW_FIELD_STRING:
    case EW_FIELD_STRINGS:
    case EW_FIELD_STRUCT:
    case EW_FIELD_STRUCTS:
        return import_pointer(op, field, value);
    default:
        return true;
    }
}

ew_code ewi_schema_import(ew_op *op, const ew_type *type, const void *from, void *to)
{
    ew_code code = ewi_schema_widen(type, from, to);
    if (code != EW_OK) {
        return ew_op_set_error(
            op, code, 0, "%s: %s", ew_op_name(op),
            code == EW_INVALID ? "a struct's `size` is wrong; set it to its sizeof, or use EW_ARGS"
                               : "a field is set that this version does not know");
    }
    for (size_t i = 0; type->fields[i]; i++) {
        /* The failure is already recorded, so this only fetches it. */
        if (!import_field(op, type, type->fields[i], to))
            return ew_op_set_error(op, EW_INVALID, 0, "%s", type->fields[i]->name);
    }
    return EW_OK;
}

static const ew_field *too_new_within(const ew_field *field, const void *pointer, uint32_t level)
{
    if (!ewi_field_is_list(field))
        return ewi_schema_too_new(field->type, pointer, level);
    const ew_field *found = NULL;
    for (const void *const *item = pointer; *item && !found; item++)
        found = ewi_schema_too_new(field->type, *item, level);
    return found;
}

const ew_field *ewi_schema_too_new(const ew_type *type, const void *value, uint32_t api_level)
{
    const ew_field *found = NULL;
    for (size_t i = 0; type && type->fields[i] && !found; i++) {
        const ew_field *field = type->fields[i];
        if (ewi_field_is_zero(field, value))
            continue;
        if (field->since > api_level)
            found = field;
        else if (field->type)
            found = too_new_within(field, ewi_field_pointer(field, value), api_level);
    }
    return found;
}

uint32_t ewi_schema_size_at(const ew_type *type, uint32_t api_level)
{
    for (size_t i = 0; type->fields[i]; i++) {
        if (type->fields[i]->since > api_level)
            return type->fields[i]->offset;
    }
    return type->struct_size;
}

void ewi_schema_shorten(const ew_type *type, void *value, uint32_t api_level)
{
    uint32_t size = ewi_schema_size_at(type, api_level);
    memcpy(value, &size, sizeof size);
    for (size_t i = 0; type->fields[i]; i++) {
        const ew_field *field = type->fields[i];
        void *inner[2] = {NULL};
        if (field->type)
            memcpy(inner, (char *)value + field->offset, sizeof *inner);
        for (void **item = ewi_field_is_list(field) ? inner[0] : inner; item && *item; item++)
            ewi_schema_shorten(field->type, *item, api_level);
    }
}
