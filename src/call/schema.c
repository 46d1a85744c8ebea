/* The catalogue as JSON Schema. A `title` names a struct, or says what a string holds. */
#include "core/schema.h"
#include "call/caller.h"
#include "catalog/json/encode.h"

#include <string.h>

static void write_names(ewi_json *json, const char *key, const char *const *names)
{
    ewi_json_open(json, key, '[');
    for (; *names; names++)
        ewi_json_text(json, NULL, *names);
    ewi_json_close(json, ']');
}

static void write_types(ewi_json *json, const char *type, const char *other, bool nullable)
{
    const char *names[4] = {type, other};
    names[other ? 2 : 1] = nullable ? "null" : NULL;
    if (names[1])
        write_names(json, "type", names);
    else
        ewi_json_text(json, "type", type);
}

static void write_string(ewi_json *json, const char *title, bool nullable)
{
    static const char base64[] = "{\"base64\":{\"type\":\"string\"}}";
    ewi_json_text(json, "title", title);
    write_types(json, "string", "object", nullable);
    ewi_json_raw(json, "properties", base64, sizeof base64 - 1);
    write_names(json, "required", EW_NAMES("base64"));
}

static void write_number(ewi_json *json, const ew_field *field, bool result)
{
    bool wide = field->format == EW_FORMAT_WIDE;
    if (wide) {
        ewi_json_text(json, "title", "wide");
        ewi_json_text(json, "pattern", "^-?[0-9]+$");
    }
    write_types(json, wide ? "string" : "integer", wide && !result ? "integer" : NULL, false);
    if (!wide && (field->kind == EW_FIELD_U32 || field->kind == EW_FIELD_U64))
        ewi_json_number(json, "minimum", 0);
    if (field->default_value)
        ewi_json_number(json, "default", field->default_value);
}

static void write_object(ewi_json *json, const ew_type *type, bool result, const ewi_method *top);

static void write_item(ewi_json *json, const ew_field *field, bool result, bool nullable)
{
    if (field->type) {
        write_types(json, "object", NULL, nullable);
        write_object(json, field->type, result, NULL);
    } else if (field->format == EW_FORMAT_JSON && !result) {
        ewi_json_text(json, "title", "json");
    } else if (field->kind == EW_FIELD_BYTES) {
        write_string(json, "bytes", nullable);
    } else {
        write_string(json, field->format == EW_FORMAT_JSON ? "json" : "text", nullable);
    }
}

/* An older server leaves a later field out, whatever its table says. */
static bool is_nullable(const ew_field *const *place)
{
    const ew_field *field = *place;
    bool single = field->kind == EW_FIELD_STRING || field->kind == EW_FIELD_STRUCT;
    return !field->required && (!ewi_field_never_null(place) || (single && field->since));
}

static void write_field(ewi_json *json, const ew_field *const *place, bool result)
{
    const ew_field *field = *place;
    ewi_json_open(json, field->name, '{');
    ewi_json_text(json, "description", field->description);
    switch (field->kind) {
    case EW_FIELD_FLAG:
        ewi_json_text(json, "type", "boolean");
        break;
    case EW_FIELD_ENUM:
        ewi_json_text(json, "type", "string");
        write_names(json, "enum", field->names);
        break;
    case EW_FIELD_STRINGS:
    case EW_FIELD_STRUCTS:
        write_types(json, "array", NULL, is_nullable(place));
        ewi_json_open(json, "items", '{');
        write_item(json, field, result, false);
        ewi_json_close(json, '}');
        break;
    case EW_FIELD_STRING:
    case EW_FIELD_BYTES:
    case EW_FIELD_STRUCT:
        write_item(json, field, result, is_nullable(place));
        break;
    default:
        write_number(json, field, result);
    }
    ewi_json_close(json, '}');
}

static void write_handle(ewi_json *json, const char *key, const char *description)
{
    ewi_json_open(json, key, '{');
    ewi_json_text(json, "description", description);
    ewi_json_text(json, "type", "integer");
    ewi_json_number(json, "minimum", 1);
    ewi_json_close(json, '}');
}

static void write_published(ewi_json *json, ewi_kind kind)
{
    ewi_json_open(json, "handles", '{');
    ewi_json_text(json, "description", "The numbers of the new handles.");
    ewi_json_text(json, "type", "object");
    ewi_json_open(json, "properties", '{');
    write_handle(json, ewi_kind_name(kind), "The new handle.");
    for (ew_slot slot = 0; kind == EWI_KIND_PROCESS && slot <= EW_SLOT_CONTROL; slot++)
        write_handle(json, ewi_slot_name(slot, kind), "A stream, if one was asked for.");
    ewi_json_close(json, '}');
    write_names(json, "required", EW_NAMES(ewi_kind_name(kind)));
    ewi_json_close(json, '}');
}

static bool needs_handle(const ewi_method *method)
{
    return method->consumes || (method->on != EWI_KIND_RUNTIME && method->on != EWI_KIND_WORLD);
}

/* The members of an object's schema. `top` is the method, for its params or its result. */
static void write_object(ewi_json *json, const ew_type *type, bool result, const ewi_method *top)
{
    if (type && (result || !top))
        ewi_json_text(json, "title", type->name + strlen("ew_"));
    ewi_json_open(json, "properties", '{');
    if (top && !result && top->on != EWI_KIND_RUNTIME)
        write_handle(json, "handle",
                     needs_handle(top) ? "What it acts on." : "A world. By default the first one.");
    for (size_t i = 0; type && type->fields[i]; i++) {
        if (type->fields[i]->kind != EW_FIELD_COUNT)
            write_field(json, &type->fields[i], result);
    }
    if (top && result && top->publishes)
        write_published(json, top->publishes);
    ewi_json_close(json, '}');
    ewi_json_open(json, "required", '[');
    for (size_t i = 0; type && type->fields[i]; i++) {
        const ew_field *field = type->fields[i];
        if (field->kind != EW_FIELD_COUNT && (result || (field->required && !type->partial)))
            ewi_json_text(json, NULL, field->name);
    }
    if (top && (result ? top->publishes != EWI_KIND_NONE : needs_handle(top)))
        ewi_json_text(json, NULL, result ? "handles" : "handle");
    ewi_json_close(json, ']');
    if (!result)
        ewi_json_flag(json, "additionalProperties", false);
}

static void write_side(ewi_json *json, const ewi_method *method, bool result)
{
    const ew_type *type = result ? method->type.result : method->type.args;
    const ew_field *content = ewi_type_content(type);
    ewi_json_open(json, result ? "result" : "params", '{');
    ewi_json_text(json, "type", "object");
    write_object(json, type, result, method);
    ewi_json_close(json, '}');
    ewi_json_text(json, result ? "result_content" : "params_content",
                  content ? content->name : NULL);
}

static void write_method(ewi_json *json, const ewi_method *method)
{
    ewi_json_open(json, method->type.name, '{');
    ewi_json_text(json, "description", method->description);
    ewi_json_text(json, "on", method->on ? ewi_kind_name(method->on) : "handle");
    ewi_json_text(json, "publishes", method->publishes ? ewi_kind_name(method->publishes) : NULL);
    ewi_json_flag(json, "consumes", method->consumes);
    write_side(json, method, false);
    write_side(json, method, true);
    ewi_json_close(json, '}');
}

static void write_catalogue(ewi_buffer *text)
{
    ewi_json json = {.form = EWI_JSON_CALL};
    ewi_json_open(&json, "methods", '{');
    const ewi_method *method;
    for (size_t i = 0; (method = ewi_any_method_at(i)); i++)
        write_method(&json, method);
    ewi_json_close(&json, '}');
    write_names(&json, "codes", ewi_code_names + 1);
    ewi_json_number(&json, "none", EW_NONE);
    ewi_json_close(&json, '}');
    if (json.failed)
        ewi_buffer_free(&json.text);
    *text = json.text;
}

const char *ew_call_schema(ew_caller *caller)
{
    if (!caller)
        return NULL;
    ew_runtime_lock(caller->runtime);
    if (!caller->schema.data)
        write_catalogue(&caller->schema);
    const char *text = caller->schema.data;
    ew_runtime_unlock(caller->runtime);
    return text;
}
