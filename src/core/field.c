/* Reading and writing one field of a described struct. */
#include "core/schema.h"

#include <string.h>

bool ewi_field_is_list(const ew_field *field)
{
    return field->kind == EW_FIELD_STRINGS || field->kind == EW_FIELD_STRUCTS;
}

size_t ewi_field_width(const ew_field *field)
{
    switch (field->kind) {
    case EW_FIELD_FLAG:
    case EW_FIELD_ENUM:
    case EW_FIELD_U32:
    case EW_FIELD_I32:
        return sizeof(uint32_t);
    case EW_FIELD_BYTES:
        return sizeof(void *) + sizeof(size_t);
    default:
        return sizeof(uint64_t);
    }
}

bool ewi_field_is_zero(const ew_field *field, const void *value)
{
    static const char zero[sizeof(void *) + sizeof(size_t)];
    return memcmp((const char *)value + field->offset, zero, ewi_field_width(field)) == 0;
}

const void *ewi_field_pointer(const ew_field *field, const void *value)
{
    const void *pointer;
    memcpy(&pointer, (const char *)value + field->offset, sizeof pointer);
    return pointer;
}

size_t ewi_field_length(const ew_field *field, const void *value)
{
    size_t length;
    memcpy(&length, (const char *)value + field->offset + sizeof(void *), sizeof length);
    return length;
}

void ewi_field_set_pointer(const ew_field *field, void *value, const void *pointer)
{
    memcpy((char *)value + field->offset, &pointer, sizeof pointer);
}

void ewi_field_set_length(const ew_field *field, void *value, size_t length)
{
    memcpy((char *)value + field->offset + sizeof(void *), &length, sizeof length);
}

int64_t ewi_field_integer(const ew_field *field, const void *value)
{
    const char *at = (const char *)value + field->offset;
    if (ewi_field_width(field) == sizeof(int64_t)) {
        int64_t wide;
        memcpy(&wide, at, sizeof wide);
        return wide;
    }
    uint32_t narrow;
    memcpy(&narrow, at, sizeof narrow);
    return field->kind == EW_FIELD_I32 ? (int64_t)(int32_t)narrow : (int64_t)narrow;
}

void ewi_field_set_integer(const ew_field *field, void *value, int64_t integer)
{
    uint32_t narrow = (uint32_t)integer;
    if (ewi_field_width(field) == sizeof integer)
        memcpy((char *)value + field->offset, &integer, sizeof integer);
    else
        memcpy((char *)value + field->offset, &narrow, sizeof narrow);
}

const ew_field *ewi_type_content(const ew_type *type)
{
    for (size_t i = 0; type && type->fields[i]; i++) {
        if (type->fields[i]->kind == EW_FIELD_BYTES)
            return type->fields[i];
    }
    return NULL;
}
