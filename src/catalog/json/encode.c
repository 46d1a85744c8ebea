/* From a described struct to JSON: the wire form, and the form for people (ew_op_json). */
#include "catalog/json/codec.h"
#include "core/op.h"
#include "core/schema.h"
#include "util/buffer.h"
#include "util/percent.h"
#include "util/utf8.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum form {
    FORM_WIRE,
    FORM_DISPLAY
} form;

static bool is_plain(unsigned char byte)
{
    return byte >= ' ' && byte < 0x7F && byte != '%';
}

json_t *ewi_json_wire_string(const char *bytes, size_t length)
{
    size_t encoded = ewi_percent_encode(bytes, length, is_plain, NULL, 0);
    if (encoded == length)
        return json_stringn_nocheck(length ? bytes : "", length);
    char *text = malloc(encoded + 1);
    if (!text)
        return NULL;
    ewi_percent_encode(bytes, length, is_plain, text, encoded + 1);
    json_t *string = json_stringn_nocheck(text, encoded);
    free(text);
    return string;
}

static json_t *display_string(const char *bytes, size_t length, bool *lossy)
{
    if (ewi_utf8_valid(bytes, length) == length)
        return json_stringn_nocheck(bytes, length);
    *lossy = true;
    ewi_buffer text = {0};
    bool ok = true;
    for (size_t at = 0; ok && at < length; at++) {
        size_t valid = ewi_utf8_valid(bytes + at, length - at);
        ok = ewi_buffer_append(&text, bytes + at, valid);
        at += valid;
        ok = ok && (at == length || ewi_buffer_append_text(&text, "\xEF\xBF\xBD"));
    }
    json_t *string = ok ? json_stringn_nocheck(text.data, text.length) : NULL;
    ewi_buffer_free(&text);
    return string;
}

static json_t *encode_bytes(const char *bytes, size_t length, form style, bool *lossy)
{
    return style == FORM_WIRE ? ewi_json_wire_string(bytes, length)
                              : display_string(bytes, length, lossy);
}

static json_t *encode_struct(const ew_type *type, const void *value, form style, bool top);

static json_t *encode_item(const ew_field *field, const void *item, form style, bool *lossy)
{
    if (!item)
        return json_null();
    return field->type ? encode_struct(field->type, item, style, false)
                       : encode_bytes(item, strlen(item), style, lossy);
}

static json_t *encode_list(const ew_field *field, const void *const *items, form style, bool *lossy)
{
    json_t *array = json_array();
    for (size_t i = 0; array && items && items[i]; i++) {
        if (json_array_append_new(array, encode_item(field, items[i], style, lossy))) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

static json_t *encode_field(const ew_field *field, const void *value, form style, bool *lossy)
{
    switch (field->kind) {
    case EW_FIELD_FLAG:
        return json_boolean(ewi_field_integer(field, value));
    case EW_FIELD_ENUM: {
        size_t index = (size_t)ewi_field_integer(field, value);
        return json_string(index < ewi_list_length(field->names) ? field->names[index] : "unknown");
    }
    case EW_FIELD_BYTES: {
        const char *bytes = ewi_field_pointer(field, value);
        return encode_bytes(bytes ? bytes : "", bytes ? ewi_field_length(field, value) : 0, style,
                            lossy);
    }
    case EW_FIELD_STRING:
    case EW_FIELD_STRUCT:
        return encode_item(field, ewi_field_pointer(field, value), style, lossy);
    case EW_FIELD_STRINGS:
    case EW_FIELD_STRUCTS:
        return encode_list(field, ewi_field_pointer(field, value), style, lossy);
    default:
        return json_integer(ewi_field_integer(field, value));
    }
}

static bool is_left_out(const ew_field *field, const void *value, form style, bool top)
{
    if (field->kind == EW_FIELD_POINTER || field->kind == EW_FIELD_COUNT)
        return true;
    return style == FORM_WIRE &&
           (ewi_field_is_zero(field, value) || (top && field->kind == EW_FIELD_BYTES));
}

static bool add_field(json_t *object, const ew_field *field, const void *value, form style)
{
    bool lossy = false;
    if (json_object_set_new_nocheck(object, field->name, encode_field(field, value, style, &lossy)))
        return false;
    if (!lossy)
        return true;
    char name[128];
    snprintf(name, sizeof name, "%s_bytes", field->name);
    return !json_object_set_new_nocheck(object, name,
                                        encode_field(field, value, FORM_WIRE, &lossy));
}

static json_t *encode_struct(const ew_type *type, const void *value, form style, bool top)
{
    json_t *object = json_object();
    for (size_t i = 0; object && type && type->fields[i]; i++) {
        const ew_field *field = type->fields[i];
        if (!is_left_out(field, value, style, top) && !add_field(object, field, value, style)) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

json_t *ewi_json_to_wire(const ew_type *type, const void *value)
{
    return encode_struct(type, value, FORM_WIRE, true);
}

typedef struct dump {
    ewi_buffer *text;
    bool failed;
} dump;

/* The failure is remembered, as jansson overlooks one that comes while it writes a key. */
static int collect(const char *bytes, size_t length, void *user)
{
    dump *self = user;
    self->failed = self->failed || !ewi_buffer_append(self->text, bytes, length);
    return self->failed ? -1 : 0;
}

bool ewi_json_dump(const json_t *json, ewi_buffer *text)
{
    dump self = {.text = text};
    return json && json_dump_callback(json, collect, &self, JSON_COMPACT) == 0 && !self.failed;
}

const char *ew_op_json(ew_op *op)
{
    if (!op || !op->runtime || !ew_op_settled(op))
        return NULL;
    ewi_buffer text = {0};
    json_t *json = encode_struct(op->type->result, op->result, FORM_DISPLAY, true);
    bool made = ewi_json_dump(json, &text);
    json_decref(json);
    ew_runtime_lock(op->runtime);
    if (made && !op->json && ewi_arena_adopt(&op->arena, text.data))
        op->json = text.data;
    else
        ewi_buffer_free(&text);
    const char *result = op->json;
    ew_runtime_unlock(op->runtime);
    return result;
}
