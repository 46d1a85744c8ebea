#include "util/json_writer.h"

#include "util/base64.h"
#include "util/json_text.h"
#include "util/percent.h"
#include "util/utf8.h"

#include <inttypes.h>
#include <string.h>

static void put(ewi_json *json, const char *text)
{
    json->failed |= !ewi_buffer_append_text(&json->text, text);
}

/* A comma is due after anything that ends a value. */
void ewi_json_begin(ewi_json *json, const char *key, const char *suffix)
{
    if (!json->text.length && key)
        put(json, "{");
    else if (json->text.length && !strchr("{[:", json->text.data[json->text.length - 1]))
        put(json, ",");
    if (!key)
        return;
    put(json, "\"");
    put(json, key);
    put(json, suffix);
    put(json, "\":");
}

void ewi_json_open(ewi_json *json, const char *key, char bracket)
{
    ewi_json_begin(json, key, "");
    ewi_json_close(json, bracket);
}

void ewi_json_close(ewi_json *json, char bracket)
{
    json->failed |= !ewi_buffer_append(&json->text, &bracket, 1);
}

void ewi_json_raw(ewi_json *json, const char *key, const char *text, size_t length)
{
    ewi_json_begin(json, key, "");
    json->failed |= !ewi_buffer_append(&json->text, text, length);
}

static bool stands_for_itself(unsigned char byte)
{
    return byte >= ' ' && byte < 0x7F && byte != '%' && byte != '"' && byte != '\\';
}

bool ewi_json_percent_encode(ewi_buffer *out, const char *data, size_t length)
{
    size_t encoded = ewi_percent_encode(data, length, stands_for_itself, NULL, 0);
    if (!ewi_buffer_reserve(out, encoded))
        return false;
    out->length +=
        ewi_percent_encode(data, length, stands_for_itself, out->data + out->length, encoded + 1);
    return true;
}

static void put_percent_encoded(ewi_json *json, const char *data, size_t length)
{
    put(json, "\"");
    json->failed |= !ewi_json_percent_encode(&json->text, data, length);
    put(json, "\"");
}

void ewi_json_bytes(ewi_json *json, const char *key, const char *data, size_t length)
{
    ewi_json_begin(json, key, "");
    if (!data) {
        put(json, "null");
        return;
    }
    if (json->form == EWI_JSON_WIRE) {
        put_percent_encoded(json, data, length);
        return;
    }
    bool utf8 = ewi_utf8_valid(data, length) == length;
    if (!utf8 && json->form == EWI_JSON_CALL) {
        put(json, "{\"base64\":\"");
        json->failed |= !ewi_base64_encode(&json->text, data, length);
        put(json, "\"}");
        return;
    }
    json->failed |= !ewi_jtext_quote(&json->text, data, length);
    if (!utf8 && key && json->form == EWI_JSON_DISPLAY) {
        ewi_json_begin(json, key, "_bytes");
        put_percent_encoded(json, data, length);
    }
}

void ewi_json_text(ewi_json *json, const char *key, const char *text)
{
    ewi_json_bytes(json, key, text, text ? strlen(text) : 0);
}

void ewi_json_number(ewi_json *json, const char *key, int64_t number)
{
    ewi_json_begin(json, key, "");
    json->failed |= !ewi_buffer_printf(&json->text, "%" PRId64, number);
}

void ewi_json_flag(ewi_json *json, const char *key, bool flag)
{
    ewi_json_begin(json, key, "");
    put(json, flag ? "true" : "false");
}
