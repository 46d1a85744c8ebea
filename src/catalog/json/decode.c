/* From the wire form, which is untrusted, to a described struct. */
#include "catalog/json/codec.h"
#include "core/schema.h"
#include "util/percent.h"

#include <string.h>

typedef struct decoder {
    ew_op *owner;
    ewi_unknown unknown;
    ew_code code;
} decoder;

static bool refuse(decoder *state, ew_code code, const char *name, const char *why)
{
    state->code = code;
    ew_op_set_error(state->owner, code, 0, "the field `%.64s` %s", name, why);
    return false;
}

static void *allocate(decoder *state, size_t size)
{
    void *memory = ew_op_alloc(state->owner, size);
    if (!memory)
        state->code = EW_NO_MEMORY;
    return memory;
}

/* With a NULL `length` the result must be a C string. */
static char *decode_bytes(decoder *state, const char *name, json_t *json, size_t *length)
{
    if (!json_is_string(json)) {
        refuse(state, EW_PROTOCOL, name, "is not a string");
        return NULL;
    }
    size_t capacity = json_string_length(json) + 1;
    char *bytes = allocate(state, capacity);
    if (!bytes)
        return NULL;
    size_t decoded = ewi_percent_decode(json_string_value(json), capacity - 1, bytes, capacity);
    if (decoded == SIZE_MAX || (!length && strlen(bytes) != decoded)) {
        refuse(state, EW_PROTOCOL, name, "has a bad percent escape, or a NUL");
        return NULL;
    }
    if (length)
        *length = decoded;
    return bytes;
}

static bool decode_struct(decoder *state, const ew_type *type, json_t *json, void *value, bool top);

static void *decode_item(decoder *state, const ew_field *field, json_t *json)
{
    if (!field->type)
        return decode_bytes(state, field->name, json, NULL);
    void *item = allocate(state, field->type->struct_size);
    return item && decode_struct(state, field->type, json, item, false) ? item : NULL;
}

static void *decode_list(decoder *state, const ew_field *field, json_t *json)
{
    if (!json_is_array(json)) {
        refuse(state, EW_PROTOCOL, field->name, "is not an array");
        return NULL;
    }
    size_t length = json_array_size(json);
    void **items = allocate(state, (length + 1) * sizeof *items);
    if (!items)
        return NULL;
    for (size_t i = 0; i < length; i++) {
        if (!(items[i] = decode_item(state, field, json_array_get(json, i))))
            return NULL;
    }
    items[length] = NULL;
    return items;
}

static bool decode_enum(decoder *state, const ew_field *field, json_t *json, void *value)
{
    if (!json_is_string(json))
        return refuse(state, EW_PROTOCOL, field->name, "is not a string");
    for (int64_t i = 0; field->names[i]; i++) {
        if (strcmp(field->names[i], json_string_value(json)) == 0) {
            ewi_field_set_integer(field, value, i);
            return true;
        }
    }
    return state->unknown == EWI_UNKNOWN_SKIP ||
           refuse(state, EW_UNSUPPORTED, field->name,
                  "has a value that this version does not know");
}

static bool decode_integer(decoder *state, const ew_field *field, json_t *json, void *value)
{
    bool flag = field->kind == EW_FIELD_FLAG;
    if (flag ? !json_is_boolean(json) : !json_is_integer(json))
        return refuse(state, EW_PROTOCOL, field->name,
                      flag ? "is not a boolean" : "is not an integer");
    int64_t integer = flag ? json_is_true(json) : json_integer_value(json);
    ewi_field_set_integer(field, value, integer);
    return ewi_field_integer(field, value) == integer ||
           refuse(state, EW_PROTOCOL, field->name, "is out of range");
}

static bool decode_field(decoder *state, const ew_field *field, json_t *json, void *value)
{
    const void *pointer;
    size_t length = 0;
    switch (field->kind) {
    case EW_FIELD_ENUM:
        return decode_enum(state, field, json, value);
    case EW_FIELD_BYTES:
        pointer = decode_bytes(state, field->name, json, &length);
        ewi_field_set_length(field, value, length);
        break;
    case EW_FIELD_STRING:
    case EW_FIELD_STRUCT:
        pointer = decode_item(state, field, json);
        break;
    case EW_FIELD_STRINGS:
    case EW_FIELD_STRUCTS:
        pointer = decode_list(state, field, json);
        break;
    default:
        return decode_integer(state, field, json, value);
    }
    ewi_field_set_pointer(field, value, pointer);
    return pointer != NULL;
}

static const ew_field *find_field(const ew_type *type, const char *name, bool top)
{
    for (size_t i = 0; type && type->fields[i]; i++) {
        const ew_field *field = type->fields[i];
        bool travels = field->kind != EW_FIELD_POINTER && field->kind != EW_FIELD_COUNT &&
                       !(top && field->kind == EW_FIELD_BYTES);
        if (travels && strcmp(field->name, name) == 0)
            return field;
    }
    return NULL;
}

/* A count never travels, so it cannot disagree with its list. */
static void fill_counts(const ew_type *type, void *value)
{
    for (size_t i = 0; type && type->fields[i]; i++) {
        if (i > 0 && type->fields[i]->kind == EW_FIELD_COUNT) {
            size_t count = ewi_list_length(ewi_field_pointer(type->fields[i - 1], value));
            ewi_field_set_integer(type->fields[i], value, (int64_t)count);
        }
    }
}

static bool is_default(json_t *json)
{
    return json_is_null(json) || json_is_false(json) ||
           (json_is_integer(json) && !json_integer_value(json));
}

static bool decode_struct(decoder *state, const ew_type *type, json_t *json, void *value, bool top)
{
    if (type)
        ewi_schema_widen(type, NULL, value);
    if (!json_is_object(json)) {
        state->code = EW_PROTOCOL;
        ew_op_set_error(state->owner, EW_PROTOCOL, 0, "a JSON object was expected");
        return false;
    }
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        const char *name = json_object_iter_key(at);
        json_t *member = json_object_iter_value(at);
        const ew_field *field = find_field(type, name, top);
        if (field && !json_is_null(member) && !decode_field(state, field, member, value))
            return false;
        if (!field && state->unknown == EWI_UNKNOWN_REFUSE && !is_default(member))
            return refuse(state, EW_UNSUPPORTED, name, "is not known to this version");
    }
    fill_counts(type, value);
    return true;
}

ew_code ewi_json_from_wire(ew_op *owner, const ew_type *type, json_t *json, void *value,
                           ewi_unknown unknown)
{
    decoder state = {.owner = owner, .unknown = unknown};
    if (!decode_struct(&state, type, json, value, true) && type)
        ewi_schema_widen(type, NULL, value);
    return state.code;
}

const char *ewi_json_string_from_wire(ew_op *owner, const char *name, json_t *json)
{
    decoder state = {.owner = owner};
    return decode_bytes(&state, name, json, NULL);
}
