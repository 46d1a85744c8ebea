/* The command's JSON output: an op's result under the command's own names, and printing it. */
#include "cli.h"

#include "util/json_text.h"
#include "util/utf8.h"

#include <string.h>

enum {
    PART_BYTES = 32 * 1024
};

static void note(ewi_json *json, bool ok)
{
    json->failed |= !ok;
}

/* Starts the member under its new name, which its _bytes twin shares. False to leave it out. */
static bool begin_renamed(ewi_json *json, ewi_jtext key, const char *const *renames)
{
    static const char twin[] = "_bytes\"";
    for (; key.data && renames && renames[0]; renames += 2) {
        size_t length = strlen(renames[0]);
        if (strncmp(key.data + 1, renames[0], length) != 0)
            continue;
        bool is_twin = !strncmp(key.data + 1 + length, twin, sizeof twin - 1);
        if (!is_twin && key.length != length + 2)
            continue;
        if (*renames[1])
            ewi_json_begin(json, renames[1], is_twin ? "_bytes" : "");
        return *renames[1];
    }
    if (!json->text.length)
        ewi_json_close(json, '{');
    ewi_json_begin(json, NULL, "");
    if (key.data)
        note(json, ewi_buffer_printf(&json->text, "%.*s:", (int)key.length, key.data));
    return true;
}

/* Strings are written anew, for the control characters that JSON itself lets through. */
static bool append_scalar(ewi_buffer *out, ewi_jtext value)
{
    if (ewi_jtext_kind(value) != '"')
        return ewi_buffer_append(out, value.data, value.length);
    ewi_buffer text = {0};
    bool ok = ewi_jtext_decode(value, &text) && ewi_jtext_quote(out, text.data, text.length);
    ewi_buffer_free(&text);
    return ok;
}

void cli_json_items(ewi_json *json, ewi_jtext container, const char *const *renames)
{
    ewi_jtext key;
    for (ewi_jtext item = {0}; ewi_jtext_next(container, &key, &item);) {
        if (!begin_renamed(json, key, renames))
            continue;
        char kind = ewi_jtext_kind(item);
        if (kind != '{' && kind != '[') {
            note(json, append_scalar(&json->text, item));
            continue;
        }
        ewi_json_close(json, kind);
        cli_json_items(json, item, renames);
        ewi_json_close(json, kind == '{' ? '}' : ']');
    }
}

ewi_jtext cli_json_of(ewi_json *json, ew_op *op)
{
    const char *text = ew_op_json(op);
    note(json, text);
    return ewi_jtext_parse(text, text ? strlen(text) : 0);
}

void cli_json_result(ewi_json *json, ew_op *op, const char *const *renames)
{
    cli_json_items(json, cli_json_of(json, op), renames);
}

typedef bool (*encoder)(ewi_buffer *out, const char *data, size_t length);

static int print_string(cli_context *cli, ewi_json *json, encoder encode, const char *data,
                        size_t length)
{
    int status = CLI_OK;
    ewi_json_close(json, '"');
    for (size_t part; status == CLI_OK && !json->failed && length; data += part, length -= part) {
        part = length > PART_BYTES ? ewi_utf8_whole(data, PART_BYTES) : length;
        note(json, encode(&json->text, data, part));
        if (part < length && !json->failed) {
            status = cli_print(cli, json->text.data, json->text.length);
            json->text.length = 0;
        }
    }
    ewi_json_close(json, '"');
    return status;
}

int cli_json_print_bytes(cli_context *cli, ewi_json *json, const char *key, const char *data,
                         size_t length)
{
    ewi_json_begin(json, key, "");
    int status = print_string(cli, json, ewi_jtext_escape, data, length);
    if (status == CLI_OK && ewi_utf8_valid(data, length) != length) {
        ewi_json_begin(json, key, "_bytes");
        status = print_string(cli, json, ewi_json_percent_encode, data, length);
    }
    if (status != CLI_OK)
        ewi_buffer_free(&json->text);
    return status;
}

int cli_json_print(cli_context *cli, ewi_json *json)
{
    note(json, ewi_buffer_append_text(&json->text, json->text.length ? "}\n" : "{}\n"));
    int status =
        json->failed ? cli_fail_memory(cli) : cli_print(cli, json->text.data, json->text.length);
    ewi_buffer_free(&json->text);
    json->failed = false;
    return status;
}

int cli_complete(cli_context *cli, ew_op *op, const char *const *renames)
{
    int status = cli_wait(cli, op);
    if (status == CLI_OK && cli->json) {
        ewi_json json = {0};
        cli_json_result(&json, op, renames);
        status = cli_json_print(cli, &json);
    }
    ew_op_release(op);
    return status;
}
