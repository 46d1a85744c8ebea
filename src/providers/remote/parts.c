#include "providers/remote/parts.h"

#include "core/schema.h"

#include <execworld/provider.h>

#include <string.h>

/* The bytes field of a struct that `field` points to; else NULL. */
static const ew_field *part_of(const ew_field *field)
{
    return field->kind == EW_FIELD_STRUCT ? ewi_type_content(field->type) : NULL;
}

bool ewi_type_has_parts(const ew_type *type)
{
    bool found = false;
    for (const ew_field *const *field = type->fields; *field; field++)
        found |= part_of(*field) != NULL;
    return found && !ewi_type_content(type);
}

static void write_result(ewi_json *head, const ew_type *type, const void *result)
{
    ewi_buffer rest = {0};
    if (!ewi_buffer_append(&rest, result, type->struct_size)) {
        head->failed = true;
        return;
    }
    ewi_json_open(head, "result", '{');
    for (const ew_field *const *field = type->fields; *field; field++) {
        const void *inner = part_of(*field) ? ewi_field_pointer(*field, result) : NULL;
        if (!inner)
            continue;
        ewi_json_struct(head, (*field)->name, (*field)->type, inner, part_of(*field));
        ewi_field_set_pointer(*field, rest.data, NULL);
    }
    ewi_json_fields(head, type, rest.data, NULL);
    ewi_json_close(head, '}');
    ewi_buffer_free(&rest);
}

void ewi_parts_write(ewi_json *head, const ew_type *type, const void *result, ewi_buffer *content)
{
    write_result(head, type, result);
    ewi_json_open(head, "parts", '{');
    for (const ew_field *const *field = type->fields; *field; field++) {
        const ew_field *part = part_of(*field);
        const void *inner = part ? ewi_field_pointer(*field, result) : NULL;
        size_t length = inner ? ewi_field_length(part, inner) : 0;
        if (!length)
            continue;
        ewi_json_number(head, (*field)->name, (int64_t)length);
        if (!ewi_buffer_append(content, ewi_field_pointer(part, inner), length))
            head->failed = true;
    }
    ewi_json_close(head, '}');
    ewi_json_number(head, "content", (int64_t)content->length);
}

/* What is left over belongs to fields of a later release, which come after ours. */
ew_code ewi_parts_read(ew_op *op, const json_t *parts, const ewi_buffer *content,
                       const ew_type *type, void *result)
{
    size_t at = 0;
    for (const ew_field *const *field = type->fields; *field; field++) {
        const ew_field *part = part_of(*field);
        const json_t *given = part ? json_object_get(parts, (*field)->name) : NULL;
        if (!given)
            continue;
        void *inner = NULL;
        memcpy(&inner, (char *)result + (*field)->offset, sizeof inner);
        json_int_t length = json_integer_value(given);
        if (!inner || length <= 0 || (uint64_t)length > content->length - at)
            return ew_op_set_error(op, EW_PROTOCOL, 0,
                                   "%s: the parts of a message do not fit its content",
                                   ew_op_name(op));
        const char *bytes = ew_op_copy(op, content->data + at, (size_t)length);
        if (!bytes)
            return EW_NO_MEMORY;
        ewi_field_set_pointer(part, inner, bytes);
        ewi_field_set_length(part, inner, (size_t)length);
        at += (size_t)length;
    }
    return EW_OK;
}
