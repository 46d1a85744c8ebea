#include "catalog/json/encode.h"
#include "core/op.h"
#include "core/schema.h"
#include "util/utf8.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void write_item(ewi_json *json, const char *key, const ew_field *field, const void *item)
{
    if (item && field->type)
        ewi_json_struct(json, key, field->type, item, NULL);
    else
        ewi_json_text(json, key, item);
}

static void write_items(ewi_json *json, const ew_field *field, const void *const *items)
{
    ewi_json_close(json, '[');
    for (; items && *items; items++)
        write_item(json, NULL, field, *items);
    ewi_json_close(json, ']');
}

static bool all_utf8(const void *const *strings)
{
    for (; strings && *strings; strings++) {
        size_t length = strlen(*strings);
        if (ewi_utf8_valid(*strings, length) != length)
            return false;
    }
    return true;
}

static void write_list(ewi_json *json, const ew_field *field, const void *const *items)
{
    ewi_json_begin(json, field->name, "");
    write_items(json, field, items);
    if (json->form != EWI_JSON_DISPLAY || field->type || all_utf8(items))
        return;
    ewi_json_begin(json, field->name, "_bytes");
    json->form = EWI_JSON_WIRE;
    write_items(json, field, items);
    json->form = EWI_JSON_DISPLAY;
}

static void write_number(ewi_json *json, const ew_field *field, int64_t number)
{
    char digits[24];
    if (json->form != EWI_JSON_CALL || field->format != EW_FORMAT_WIDE) {
        ewi_json_number(json, field->name, number);
        return;
    }
    if (field->kind == EW_FIELD_U64)
        snprintf(digits, sizeof digits, "%" PRIu64, (uint64_t)number);
    else
        snprintf(digits, sizeof digits, "%" PRId64, number);
    ewi_json_text(json, field->name, digits);
}

bool ewi_field_never_null(const ew_field *const *place)
{
    return (*place)->present || (place[1] && place[1]->kind == EW_FIELD_COUNT);
}

static void write_field(ewi_json *json, const ew_field *const *place, const void *value)
{
    const ew_field *field = *place;
    bool sequence = ewi_field_is_list(field) || field->kind == EW_FIELD_BYTES;
    if (sequence && json->form == EWI_JSON_CALL && !ewi_field_pointer(field, value) &&
        !ewi_field_never_null(place)) {
        ewi_json_text(json, field->name, NULL);
        return;
    }
    switch (field->kind) {
    case EW_FIELD_FLAG:
        ewi_json_flag(json, field->name, ewi_field_integer(field, value));
        break;
    case EW_FIELD_ENUM: {
        size_t index = (size_t)ewi_field_integer(field, value);
        ewi_json_text(json, field->name,
                      index < ewi_list_length(field->names) ? field->names[index] : "unknown");
        break;
    }
    case EW_FIELD_BYTES: {
        const char *bytes = ewi_field_pointer(field, value);
        ewi_json_bytes(json, field->name, bytes ? bytes : "",
                       bytes ? ewi_field_length(field, value) : 0);
        break;
    }
    case EW_FIELD_STRING:
    case EW_FIELD_STRUCT:
        write_item(json, field->name, field, ewi_field_pointer(field, value));
        break;
    case EW_FIELD_STRINGS:
    case EW_FIELD_STRUCTS:
        write_list(json, field, ewi_field_pointer(field, value));
        break;
    default:
        write_number(json, field, ewi_field_integer(field, value));
    }
}

void ewi_json_fields(ewi_json *json, const ew_type *type, const void *value, const ew_field *except)
{
    for (size_t i = 0; type && type->fields[i]; i++) {
        const ew_field *field = type->fields[i];
        bool shown =
            field != except && field->kind != EW_FIELD_POINTER && field->kind != EW_FIELD_COUNT;
        if (shown && !(json->form == EWI_JSON_WIRE && ewi_field_is_zero(field, value)))
            write_field(json, &type->fields[i], value);
    }
}

void ewi_json_struct(ewi_json *json, const char *key, const ew_type *type, const void *value,
                     const ew_field *except)
{
    ewi_json_open(json, key, '{');
    ewi_json_fields(json, type, value, except);
    ewi_json_close(json, '}');
}

const char *ewi_json_keep(ewi_json *json, ew_op *op)
{
    ew_runtime_lock(op->runtime);
    bool kept = !json->failed && ewi_arena_adopt(&op->arena, json->text.data);
    ew_runtime_unlock(op->runtime);
    if (!kept)
        ewi_buffer_free(&json->text);
    return json->text.data;
}

const char *ew_op_json(ew_op *op)
{
    if (!op || !op->runtime || !ew_op_settled(op))
        return NULL;
    ew_runtime_lock(op->runtime);
    const char *text = op->json;
    ew_runtime_unlock(op->runtime);
    if (text)
        return text;
    /* A result can be large, so it is written with no lock held. */
    ewi_json json = {.form = EWI_JSON_DISPLAY};
    ewi_json_struct(&json, NULL, op->type->result, op->result, NULL);
    text = ewi_json_keep(&json, op);
    ew_runtime_lock(op->runtime);
    op->json = text;
    ew_runtime_unlock(op->runtime);
    return text;
}
