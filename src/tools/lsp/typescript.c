/* typescript-language-server gives no sign of when its answers are complete. It publishes syntax
 * errors first and type errors any time later, neither with a version, and it answers from a single
 * file while the project loads. Both have a remedy that is particular to it. */
#include "state.h"

#include <inttypes.h>
#include <string.h>

static const char pass_through[] = "typescript.tsserverRequest";

static bool is_its_command_line(const char *const *argv)
{
    for (; *argv; argv++)
        if (strstr(*argv, "typescript-language-server"))
            return true;
    return false;
}

bool ewi_lsp_typescript_options(const ew_lsp_args *args, ewi_buffer *options)
{
    const char *text = args->options ? args->options : "{}";
    ewi_jtext given = ewi_jtext_parse(text, strlen(text));
    if (!is_its_command_line(args->argv) || ewi_jtext_kind(given) != '{' ||
        ewi_jtext_get(given, "tsserver").data)
        return !args->options || ewi_buffer_append_text(options, args->options);
    return ewi_buffer_printf(options, "{\"tsserver\":{\"useSyntaxServer\":\"never\"}%s%s",
                             ewi_jtext_next(given, NULL, &(ewi_jtext){0}) ? "," : "",
                             given.data + 1);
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

bool ewi_lsp_typescript_request(const char *uri, unsigned part, ewi_buffer *params)
{
    static const char *const parts[EWI_LSP_TYPESCRIPT_PARTS] = {"syntactic", "semantic",
                                                                "suggestion"};
    return ewi_buffer_printf(
        params, "{\"command\":\"%s\",\"arguments\":[\"%sDiagnosticsSync\",{\"file\":\"%s\"}]}",
        pass_through, parts[part], uri);
}

/* tsserver counts from 1. */
static bool add_position(ewi_buffer *set, const char *before, ewi_jtext place)
{
    int64_t line = 1;
    int64_t offset = 1;
    ewi_jtext_integer(ewi_jtext_get(place, "line"), &line);
    ewi_jtext_integer(ewi_jtext_get(place, "offset"), &offset);
    return ewi_buffer_printf(set, "%s{\"line\":%" PRId64 ",\"character\":%" PRId64 "}", before,
                             line - 1, offset - 1);
}

static bool add_member(ewi_buffer *set, const char *name, ewi_jtext value)
{
    return !value.data || (ewi_buffer_printf(set, ",\"%s\":", name) &&
                           ewi_buffer_append(set, value.data, value.length));
}

static int severity_of(ewi_jtext category)
{
    if (ewi_jtext_is(category, "warning"))
        return 2;
    return ewi_jtext_is(category, "suggestion") ? 4 : 1;
}

bool ewi_lsp_typescript_convert(ewi_jtext items, ewi_buffer *set)
{
    bool ok = true;
    for (ewi_jtext item = {0}; ok && ewi_jtext_next(items, NULL, &item);) {
        ok = ewi_buffer_append_text(set, set->length > 1 ? "," : "") &&
             add_position(set, "{\"range\":{\"start\":", ewi_jtext_get(item, "start")) &&
             add_position(set, ",\"end\":", ewi_jtext_get(item, "end")) &&
             ewi_buffer_printf(set, "},\"severity\":%d,\"source\":\"typescript\"",
                               severity_of(ewi_jtext_get(item, "category"))) &&
             add_member(set, "code", ewi_jtext_get(item, "code")) &&
             add_member(set, "message", ewi_jtext_get(item, "text")) &&
             ewi_buffer_append_text(set, "}");
    }
    return ok;
}
