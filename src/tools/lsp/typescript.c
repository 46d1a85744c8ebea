/* typescript-language-server gives no sign of when its answers are complete. It publishes syntax
 * errors first and type errors any time later, neither with a version, and it answers from a single
 * file while the project loads. Both have a remedy that is particular to it. */
#include "state.h"

#include <string.h>

static const char pass_through[] = "typescript.tsserverRequest";

static bool is_its_command_line(const char *const *argv)
{
    for (; *argv; argv++)
        if (strstr(*argv, "typescript-language-server"))
            return true;
    return false;
}

void ewi_lsp_typescript_options(const ew_lsp_args *args, ewi_json *params)
{
    static const char key[] = "initializationOptions";
    const char *text = args->options ? args->options : "{}";
    ewi_jtext given = ewi_jtext_parse(text, strlen(text));
    if (!is_its_command_line(args->argv) || ewi_jtext_kind(given) != '{' ||
        ewi_jtext_get(given, "tsserver").data) {
        if (args->options)
            ewi_json_raw(params, key, text, strlen(text));
        return;
    }
    ewi_json_open(params, key, '{');
    ewi_json_open(params, "tsserver", '{');
    ewi_json_text(params, "useSyntaxServer", "never");
    ewi_json_close(params, '}');
    if (ewi_jtext_next(given, NULL, &(ewi_jtext){0}))
        ewi_json_raw(params, NULL, given.data + 1, given.length - 2);
    ewi_json_close(params, '}');
}

bool ewi_lsp_typescript_can_pull(ewi_jtext capabilities)
{
    ewi_jtext commands =
        ewi_jtext_get(ewi_jtext_get(capabilities, "executeCommandProvider"), "commands");
    for (ewi_jtext command = {0}; ewi_jtext_next(commands, NULL, &command);)
        if (ewi_jtext_is(command, pass_through))
            return true;
    return false;
}

ewi_json ewi_lsp_typescript_request(const char *uri, unsigned part)
{
    static const char *const parts[EWI_LSP_TYPESCRIPT_PARTS] = {
        "syntacticDiagnosticsSync", "semanticDiagnosticsSync", "suggestionDiagnosticsSync"};
    ewi_json params = EWI_LSP_JSON;
    ewi_json_text(&params, "command", pass_through);
    ewi_json_open(&params, "arguments", '[');
    ewi_json_text(&params, NULL, parts[part]);
    ewi_json_open(&params, NULL, '{');
    ewi_json_text(&params, "file", uri);
    ewi_json_close(&params, '}');
    ewi_json_close(&params, ']');
    return params;
}

/* tsserver counts from 1. */
static void add_position(ewi_json *set, const char *key, ewi_jtext item)
{
    int64_t line = 1;
    int64_t offset = 1;
    ewi_jtext place = ewi_jtext_get(item, key);
    ewi_jtext_integer(ewi_jtext_get(place, "line"), &line);
    ewi_jtext_integer(ewi_jtext_get(place, "offset"), &offset);
    ewi_json_open(set, key, '{');
    ewi_json_number(set, "line", line - 1);
    ewi_json_number(set, "character", offset - 1);
    ewi_json_close(set, '}');
}

static void add_member(ewi_json *set, const char *key, ewi_jtext value)
{
    if (value.data)
        ewi_json_raw(set, key, value.data, value.length);
}

static int severity_of(ewi_jtext category)
{
    if (ewi_jtext_is(category, "warning"))
        return 2;
    return ewi_jtext_is(category, "suggestion") ? 4 : 1;
}

void ewi_lsp_typescript_convert(ewi_jtext items, ewi_json *set)
{
    for (ewi_jtext item = {0}; ewi_jtext_next(items, NULL, &item);) {
        ewi_json_open(set, NULL, '{');
        ewi_json_open(set, "range", '{');
        add_position(set, "start", item);
        add_position(set, "end", item);
        ewi_json_close(set, '}');
        ewi_json_number(set, "severity", severity_of(ewi_jtext_get(item, "category")));
        ewi_json_text(set, "source", "typescript");
        add_member(set, "code", ewi_jtext_get(item, "code"));
        add_member(set, "message", ewi_jtext_get(item, "text"));
        ewi_json_close(set, '}');
    }
}
