#include "catalog/json/decode.h"
#include "core/schema.h"
#include "util/base64.h"
#include "util/percent.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct decoder {
    ew_op *owner;
    ewi_source source;
    ew_code code;
} decoder;

static bool refuse_with(decoder *state, ew_code code, const char *name, const char *why,
                        const char *choices)
{
    state->code = state->source == EWI_SOURCE_CALLER ? EW_INVALID : code;
    ew_op_set_error(state->owner, state->code, 0, "%s: the field `%.64s` %s%s",
                    ew_op_name(state->owner), name, why, choices);
    return false;
}

static bool refuse(decoder *state, const char *name, const char *why)
{
    return refuse_with(state, EW_PROTOCOL, name, why, "");
}

static void *allocate(decoder *state, size_t size)
{
    void *memory = ew_op_alloc(state->owner, size);
    if (!memory)
        state->code = EW_NO_MEMORY;
    return memory;
}

static bool travels(const ew_field *field)
{
    return field->kind != EW_FIELD_POINTER && field->kind != EW_FIELD_COUNT;
}

static void add_choice(ewi_buffer *choices, const char *name)
{
    ewi_buffer_printf(choices, "%s%s", choices->length ? ", " : "; choose from ", name);
}

static bool refuse_unknown(decoder *state, const char *name, const char *why, ewi_buffer *choices)
{
    refuse_with(state, EW_UNSUPPORTED, name, why, choices->data ? choices->data : "");
    ewi_buffer_free(choices);
    return false;
}

/* ---- Strings ---- */

static size_t copy_plain(const char *text, size_t length, char *out)
{
    memcpy(out, text, length);
    return length;
}

static size_t copy_percent_encoded(const char *text, size_t length, char *out)
{
    return ewi_percent_decode(text, length, out, length + 1);
}

/* With a NULL `length` the result must be a C string. */
static char *decode_bytes(decoder *state, const char *name, json_t *json, size_t *length)
{
    size_t (*copy)(const char *, size_t, char *) = copy_percent_encoded;
    if (state->source == EWI_SOURCE_CALLER) {
        json_t *base64 = json_object_size(json) == 1 ? json_object_get(json, "base64") : NULL;
        copy = base64 ? ewi_base64_decode : copy_plain;
        json = base64 ? base64 : json;
    }
    if (!json_is_string(json)) {
        refuse(state, name, "is not a string");
        return NULL;
    }
    char *bytes = allocate(state, json_string_length(json) + 1);
    if (!bytes)
        return NULL;
    size_t decoded = copy(json_string_value(json), json_string_length(json), bytes);
    if (decoded == SIZE_MAX) {
        refuse(state, name,
               copy == ewi_base64_decode ? "is not valid base64" : "has a bad percent escape");
        return NULL;
    }
    bytes[decoded] = '\0';
    if (length)
        *length = decoded;
    else if (strlen(bytes) != decoded && !refuse(state, name, "cannot hold a NUL"))
        return NULL;
    return bytes;
}

/* A value that was given in place of its own text. */
static char *quote_json(decoder *state, json_t *json)
{
    size_t flags = JSON_COMPACT | JSON_ENCODE_ANY;
    size_t length = json_dumpb(json, NULL, 0, flags);
    char *text = allocate(state, length + 1);
    if (!text)
        return NULL;
    if (!length || json_dumpb(json, text, length, flags) != length) {
        state->code = ew_op_set_error(state->owner, EW_NO_MEMORY, 0, "out of memory");
        return NULL;
    }
    text[length] = '\0';
    return text;
}

/* ---- Numbers ---- */

static bool is_unsigned(const ew_field *field)
{
    return field->kind == EW_FIELD_U32 || field->kind == EW_FIELD_U64;
}

static bool decode_digits(decoder *state, const ew_field *field, const char *digits, void *value)
{
    const char *first = digits + (*digits == '-' && !is_unsigned(field));
    char *end;
    errno = 0;
    int64_t integer =
        is_unsigned(field) ? (int64_t)strtoull(digits, &end, 10) : strtoll(digits, &end, 10);
    ewi_field_set_integer(field, value, integer);
    return (*first >= '0' && *first <= '9' && !*end && !errno) ||
           refuse(state, field->name, "is not an integer in range");
}

/* Many languages have one type of number, and write a whole one as 5.0 or 1e3. */
static bool is_whole(const decoder *state, json_t *json)
{
    const double exact = 9007199254740992.0;
    double real = json_real_value(json);
    return state->source == EWI_SOURCE_CALLER && json_is_real(json) && real <= exact &&
           real >= -exact && (double)(int64_t)real == real;
}

static bool decode_integer(decoder *state, const ew_field *field, json_t *json, void *value)
{
    bool by_name = state->source == EWI_SOURCE_CALLER;
    if (by_name && field->format == EW_FORMAT_WIDE && json_is_string(json))
        return decode_digits(state, field, json_string_value(json), value);
    if (!json_is_integer(json) && !is_whole(state, json))
        return refuse(state, field->name, "is not an integer");
    int64_t integer =
        json_is_integer(json) ? json_integer_value(json) : (int64_t)json_real_value(json);
    ewi_field_set_integer(field, value, integer);
    if (by_name && integer < 0 && is_unsigned(field))
        return refuse(state, field->name, "cannot be negative");
    return ewi_field_integer(field, value) == integer ||
           refuse(state, field->name, "is out of range");
}

static bool decode_enum(decoder *state, const ew_field *field, json_t *json, void *value)
{
    const char *given = json_string_value(json);
    if (!given && state->source != EWI_SOURCE_CALLER)
        return refuse(state, field->name, "is not a string");
    for (int64_t i = 0; given && field->names[i]; i++) {
        if (strlen(field->names[i]) == json_string_length(json) &&
            strcmp(field->names[i], given) == 0) {
            ewi_field_set_integer(field, value, i);
            return true;
        }
    }
    if (state->source == EWI_SOURCE_SERVER)
        return true;
    ewi_buffer choices = {0};
    ewi_buffer why = {0};
    for (size_t i = 0; field->names[i]; i++)
        add_choice(&choices, field->names[i]);
    if (given)
        ewi_buffer_printf(&why, "has the value `%.64s`, which this version does not know", given);
    refuse_unknown(state, field->name, why.data ? why.data : "is not one of its names", &choices);
    ewi_buffer_free(&why);
    return false;
}

/* ---- Structs and lists ---- */

static bool decode_struct(decoder *state, const ew_type *type, json_t *json, void *value, bool top);

static void *decode_item(decoder *state, const ew_field *field, json_t *json)
{
    if (state->source == EWI_SOURCE_CALLER && field->format == EW_FORMAT_JSON &&
        !json_is_string(json))
        return quote_json(state, json);
    if (!field->type)
        return decode_bytes(state, field->name, json, NULL);
    if (!json_is_object(json) && !refuse(state, field->name, "is not an object"))
        return NULL;
    void *item = allocate(state, field->type->struct_size);
    return item && decode_struct(state, field->type, json, item, false) ? item : NULL;
}

static void *decode_list(decoder *state, const ew_field *field, json_t *json)
{
    if (!json_is_array(json)) {
        refuse(state, field->name, "is not an array");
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

static bool decode_field(decoder *state, const ew_field *field, json_t *json, void *value)
{
    const void *pointer;
    size_t length = 0;
    switch (field->kind) {
    case EW_FIELD_FLAG:
        ewi_field_set_integer(field, value, json_is_true(json));
        return json_is_boolean(json) || refuse(state, field->name, "is not a boolean");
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

static const ew_field *find_field(const ew_type *type, const char *name)
{
    for (size_t i = 0; type && type->fields[i]; i++) {
        if (travels(type->fields[i]) && strcmp(type->fields[i]->name, name) == 0)
            return type->fields[i];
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

/* A later client may name a later field, so long as it does not use it. A caller has made a typo.
 */
static bool skip_unknown(decoder *state, const ew_type *type, const char *name, json_t *json)
{
    bool unused = json_is_null(json) || json_is_false(json) ||
                  (json_is_integer(json) && !json_integer_value(json));
    if (state->source == EWI_SOURCE_SERVER || (state->source == EWI_SOURCE_CLIENT && unused))
        return true;
    ewi_buffer choices = {0};
    for (size_t i = 0; state->source == EWI_SOURCE_CALLER && type && type->fields[i]; i++) {
        if (travels(type->fields[i]))
            add_choice(&choices, type->fields[i]->name);
    }
    return refuse_unknown(state, name, "is not known to this version", &choices);
}

static bool decode_struct(decoder *state, const ew_type *type, json_t *json, void *value, bool top)
{
    const ew_field *raw = top && state->source != EWI_SOURCE_CALLER ? ewi_type_content(type) : NULL;
    if (type)
        ewi_schema_widen(type, NULL, value);
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        const char *name = json_object_iter_key(at);
        json_t *member = json_object_iter_value(at);
        const ew_field *field = find_field(type, name);
        bool taken = field && field != raw
                         ? json_is_null(member) || decode_field(state, field, member, value)
                         : skip_unknown(state, type, name, member);
        if (!taken)
            return false;
    }
    fill_counts(type, value);
    return true;
}

ew_code ewi_json_decode(ew_op *owner, const ew_type *type, json_t *json, void *value,
                        ewi_source source)
{
    decoder state = {.owner = owner, .source = source};
    if (!json_is_object(json))
        state.code = ew_op_set_error(owner, source == EWI_SOURCE_CALLER ? EW_INVALID : EW_PROTOCOL,
                                     0, "%s: a JSON object was expected", ew_op_name(owner));
    if ((state.code != EW_OK || !decode_struct(&state, type, json, value, true)) && type)
        ewi_schema_widen(type, NULL, value);
    return state.code;
}
