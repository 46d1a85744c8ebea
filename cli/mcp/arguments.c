/* A tool's table of params gives both its input schema and the reading of its arguments. */
#include "mcp.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_NUMBER = 1000000000
};

static void describe_param(ewi_json *json, const mcp_param *param)
{
    static const char *const types[] = {[MCP_TEXT] = "string",
                                        [MCP_TEXTS] = "array",
                                        [MCP_INTEGER] = "integer",
                                        [MCP_SECONDS] = "number",
                                        [MCP_FLAG] = "boolean"};
    ewi_json_open(json, param->name, '{');
    ewi_json_text(json, "type", types[param->kind]);
    if (param->kind == MCP_TEXTS) {
        ewi_json_open(json, "items", '{');
        ewi_json_text(json, "type", "string");
        ewi_json_close(json, '}');
    }
    if (param->choices) {
        ewi_json_open(json, "enum", '[');
        for (const char *const *choice = param->choices; *choice; choice++)
            ewi_json_text(json, NULL, *choice);
        ewi_json_close(json, ']');
    }
    if (param->description)
        ewi_json_text(json, "description", param->description);
    ewi_json_close(json, '}');
}

void mcp_describe_tool(ewi_json *json, const mcp_tool *tool)
{
    ewi_json_open(json, NULL, '{');
    ewi_json_text(json, "name", tool->name);
    ewi_json_text(json, "description", tool->description);
    ewi_json_open(json, "inputSchema", '{');
    ewi_json_text(json, "type", "object");
    ewi_json_open(json, "properties", '{');
    for (const mcp_param *param = tool->params; param->name; param++)
        describe_param(json, param);
    ewi_json_close(json, '}');
    ewi_json_open(json, "required", '[');
    for (const mcp_param *param = tool->params; param->name; param++) {
        if (param->required)
            ewi_json_text(json, NULL, param->name);
    }
    ewi_json_close(json, ']');
    ewi_json_close(json, '}');
    ewi_json_open(json, "annotations", '{');
    ewi_json_flag(json, "readOnlyHint", tool->read_only);
    ewi_json_flag(json, "destructiveHint", !tool->read_only);
    ewi_json_flag(json, "openWorldHint", tool->reaches_out);
    ewi_json_close(json, '}');
    ewi_json_close(json, '}');
}

/* Each of these gives NULL, or what the value should have been. */

static const char *read_text(ewi_jtext value, char **text)
{
    ewi_buffer decoded = {0};
    if (ewi_jtext_kind(value) != '"')
        return "a string";
    if (!ewi_jtext_decode(value, &decoded))
        return "smaller: memory ran out";
    *text = decoded.data;
    return strlen(decoded.data) == decoded.length ? NULL : "free of NUL characters";
}

static const char *read_texts(ewi_jtext value, char ***texts)
{
    size_t count = 0;
    for (ewi_jtext item = {0}; ewi_jtext_next(value, NULL, &item);)
        count++;
    if (ewi_jtext_kind(value) != '[' || !(*texts = calloc(count + 1, sizeof **texts)))
        return "a list of strings";
    count = 0;
    for (ewi_jtext item = {0}; ewi_jtext_next(value, NULL, &item);) {
        if (read_text(item, &(*texts)[count++]))
            return "a list of strings";
    }
    return NULL;
}

static const char *read_number(ewi_jtext value, bool seconds, uint64_t *number)
{
    char kind = ewi_jtext_kind(value);
    double given = kind >= '0' && kind <= '9' ? strtod(value.data, NULL) : -1;
    if (given < 0 || given > MOST_NUMBER || (!seconds && (double)(uint64_t)given != given))
        return seconds ? "a number of seconds, from 0 to a billion"
                       : "a whole number, from 0 to a billion";
    /* To the library no time at all means for ever. */
    *number = seconds ? (uint64_t)(given * 1000) + (given < 0.001) : (uint64_t)given;
    return NULL;
}

static const char *read_value(const mcp_param *param, ewi_jtext value, void *place)
{
    switch (param->kind) {
    case MCP_TEXT:
        return read_text(value, place);
    case MCP_TEXTS:
        return read_texts(value, place);
    case MCP_FLAG:
        *(bool *)place = ewi_jtext_kind(value) == 't';
        return *(bool *)place || ewi_jtext_kind(value) == 'f' ? NULL : "true or false";
    default:
        return read_number(value, param->kind == MCP_SECONDS, place);
    }
}

static bool refuse_choice(mcp_call *call, const mcp_param *param)
{
    cli_fail(&call->cli, EW_INVALID, "`%s` must be one of these:", param->name);
    for (const char *const *choice = param->choices; *choice; choice++)
        cli_printf(&call->cli, "%s%s", *choice, choice[1] ? ", " : "\n");
    return false;
}

static bool is_empty(ewi_jtext value)
{
    ewi_jtext item = {0};
    return ewi_jtext_is(value, "") ||
           (ewi_jtext_kind(value) == '[' && !ewi_jtext_next(value, NULL, &item));
}

/* Some models give every argument, and leave empty those that they have no use for. */
static bool read_param(mcp_call *call, const mcp_param *param, ewi_jtext value)
{
    void *place = (char *)&call->args + param->offset;
    bool absent =
        !value.data || ewi_jtext_kind(value) == 'n' || (!param->required && is_empty(value));
    const char *wanted = absent ? NULL : read_value(param, value, place);
    if (absent && param->required)
        cli_fail(&call->cli, EW_INVALID, "%s needs `%s`", call->tool->name, param->name);
    else if (wanted)
        cli_fail(&call->cli, EW_INVALID, "`%s` must be %s", param->name, wanted);
    else if (!absent && param->choices && cli_find_name(*(char **)place, param->choices) < 0)
        return refuse_choice(call, param);
    return !call->cli.failed;
}

static bool is_known(mcp_call *call, ewi_jtext key)
{
    const mcp_param *params = call->tool->params;
    for (const mcp_param *param = params; param->name; param++) {
        if (ewi_jtext_is(key, param->name))
            return true;
    }
    cli_fail(&call->cli, EW_INVALID, "%s has no argument %.*s. It takes%s", call->tool->name,
             key.length < 64 ? (int)key.length : 64, key.data, params->name ? ":" : " none.");
    for (const mcp_param *param = params; param->name; param++)
        cli_printf(&call->cli, "%s%s", param->name, param[1].name ? ", " : "\n");
    return false;
}

bool mcp_read_arguments(mcp_call *call, ewi_jtext given)
{
    ewi_jtext key;
    if (given.data && !strchr("{n", ewi_jtext_kind(given))) {
        cli_fail(&call->cli, EW_INVALID, "the arguments must be an object");
        return false;
    }
    for (ewi_jtext item = {0}; ewi_jtext_next(given, &key, &item);) {
        if (!is_known(call, key))
            return false;
    }
    for (const mcp_param *param = call->tool->params; param->name; param++) {
        if (!read_param(call, param, ewi_jtext_get(given, param->name)))
            return false;
    }
    return true;
}

void mcp_free_arguments(mcp_call *call)
{
    for (const mcp_param *param = call->tool->params; param->name; param++) {
        char **owned = NULL;
        if (param->kind == MCP_TEXT || param->kind == MCP_TEXTS)
            memcpy(&owned, (char *)&call->args + param->offset, sizeof owned);
        for (size_t i = 0; param->kind == MCP_TEXTS && owned && owned[i]; i++)
            free(owned[i]);
        free(owned);
    }
}
