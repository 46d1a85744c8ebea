/* Turns a language server's answers into lines, or into JSON. */
#include "lsp.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

typedef struct position {
    int64_t line;
    int64_t column;
} position;

/* One list, in the form that was asked for. */
typedef struct listing {
    const cli_lsp *lsp;
    ewi_json json;
    ewi_buffer text;
    bool failed;
    ewi_buffer path; /* of the latest item */
    ew_op *read;     /* of that file, unless it is the open document */
} listing;

bool cli_path_of_uri(ewi_jtext uri, ewi_buffer *path)
{
    ewi_buffer text = {0};
    bool ok = ewi_jtext_decode(uri, &text) && ewi_buffer_reserve(path, text.length);
    if (ok && !(path->length = ew_uri_to_path(text.data, path->data, path->capacity)))
        ok = ewi_buffer_append_text(path, text.data);
    ewi_buffer_free(&text);
    return ok;
}

/* Columns can be converted only with the text at hand. */
static void enter_file(listing *l, ewi_jtext uri)
{
    const cli_lsp *lsp = l->lsp;
    ewi_buffer path = {0};
    l->failed |= !cli_path_of_uri(uri, &path);
    if (l->failed || (l->path.data && !strcmp(path.data, l->path.data))) {
        ewi_buffer_free(&path);
        return;
    }
    ewi_buffer_free(&l->path);
    l->path = path;
    ew_op_release(l->read);
    l->read = NULL;
    if (!strcmp(path.data, lsp->document->path))
        return;
    /* Only the open document went through a decoder: the server read the others by itself. */
    const ew_read_args *args = EW_ARGS(ew_read_args, .path = path.data);
    l->read = ew_fs_read(lsp->cli->world, args, lsp->cli->cancel);
    if (ew_op_wait(l->read) == EW_NOT_TEXT) {
        ew_op_release(l->read);
        args = EW_ARGS(ew_read_args, .path = path.data, .binary = 1);
        l->read = ew_fs_read(lsp->cli->world, args, lsp->cli->cancel);
        ew_op_wait(l->read);
    }
    l->failed |= !l->read;
}

static uint64_t coordinate(ewi_jtext place, const char *name)
{
    int64_t value = 0;
    ewi_jtext_integer(ewi_jtext_get(place, name), &value);
    return value < 0 ? 0 : value > UINT32_MAX ? UINT32_MAX : (uint64_t)value;
}

static bool in_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (byte & 0x80);
}

static bool starts_word(const ew_content *file, uint64_t column, ew_lsp_unit unit)
{
    uint64_t at = ew_lsp_column(file->data, file->length, 0, column, unit, EW_LSP_UTF8);
    return in_word(file->data[at]) && (!at || !in_word(file->data[at - 1]));
}

/* In a file that they read by themselves some servers count a BOM as a column, and some do not.
 * A location is a name, so the reading that starts at a word is the one that was meant. */
static uint64_t counted_bom(const listing *l, ewi_jtext range)
{
    const ew_content *file = ew_op_content(l->read);
    const ew_lsp_unit unit = l->lsp->unit;
    const uint64_t width = unit == EW_LSP_UTF8 ? 3 : 1;
    ewi_jtext start = ewi_jtext_get(range, "start");
    uint64_t column = coordinate(start, "character");
    bool counted = file && file->bom && !coordinate(start, "line") && column >= width &&
                   !starts_word(file, column, unit) && starts_word(file, column - width, unit);
    return counted ? width : 0;
}

/* In a file that cannot be read, the server's own column is the best there is. */
static position convert(const listing *l, ewi_jtext range, const char *which)
{
    const cli_lsp *lsp = l->lsp;
    uint64_t line = coordinate(ewi_jtext_get(range, which), "line");
    uint64_t column = coordinate(ewi_jtext_get(range, which), "character");
    uint64_t bom = line ? 0 : counted_bom(l, range);
    column -= column < bom ? 0 : bom;
    if (!l->read)
        column = ew_lsp_column(lsp->document->text, lsp->document->length, line, column, lsp->unit,
                               EW_LSP_UTF32);
    else if (ew_op_code(l->read) == EW_OK)
        column = ew_lsp_column(ew_op_content(l->read)->data, ew_op_content(l->read)->length, line,
                               column, lsp->unit, EW_LSP_UTF32);
    return (position){(int64_t)line + 1, (int64_t)column + 1};
}

static void begin_item(listing *l, const char *path, ewi_jtext range)
{
    position start = convert(l, range, "start");
    if (!l->lsp->cli->json) {
        l->failed |=
            !cli_escape(&l->text, path) ||
            !ewi_buffer_printf(&l->text, ":%" PRId64 ":%" PRId64, start.line, start.column);
        return;
    }
    position end = convert(l, range, "end");
    ewi_json_open(&l->json, NULL, '{');
    ewi_json_text(&l->json, "path", path);
    ewi_json_number(&l->json, "line", start.line);
    ewi_json_number(&l->json, "column", start.column);
    ewi_json_number(&l->json, "end_line", end.line);
    ewi_json_number(&l->json, "end_column", end.column);
}

static void end_item(listing *l)
{
    if (l->lsp->cli->json)
        ewi_json_close(&l->json, '}');
    else
        l->failed |= !ewi_buffer_append_text(&l->text, "\n");
}

static int print_listing(listing *l)
{
    cli_context *cli = l->lsp->cli;
    int status;
    ewi_json_close(&l->json, ']');
    if (l->failed)
        status = cli_fail_memory(cli);
    else if (ew_cancel_reason(cli->cancel) != EW_OK)
        status = cli_fail(cli, EW_CANCELLED, "interrupted");
    else
        status = cli->json ? cli_json_print(cli, &l->json)
                           : cli_print(cli, l->text.data, l->text.length);
    ewi_buffer_free(&l->json.text);
    ewi_buffer_free(&l->text);
    ewi_buffer_free(&l->path);
    ew_op_release(l->read);
    return status;
}

/* A Location or a LocationLink. */
static void add_location(listing *l, ewi_jtext location)
{
    ewi_jtext target = ewi_jtext_get(location, "targetUri");
    enter_file(l, target.data ? target : ewi_jtext_get(location, "uri"));
    if (l->failed)
        return;
    begin_item(l, l->path.data,
               ewi_jtext_get(location, target.data ? "targetSelectionRange" : "range"));
    end_item(l);
}

int cli_print_locations(const cli_lsp *lsp, ewi_jtext locations)
{
    listing l = {.lsp = lsp};
    ewi_json_open(&l.json, "locations", '[');
    if (ewi_jtext_kind(locations) == '{')
        add_location(&l, locations);
    else
        for (ewi_jtext item = {0}; ewi_jtext_next(locations, NULL, &item);)
            add_location(&l, item);
    return print_listing(&l);
}

static void add_diagnostic(listing *l, ewi_jtext diagnostic)
{
    static const char *const names[] = {"error", "error", "warning", "information", "hint"};
    uint64_t level = coordinate(diagnostic, "severity");
    const char *severity = names[level < sizeof names / sizeof *names ? level : 0];
    ewi_buffer message = {0};
    if (!ewi_jtext_decode(ewi_jtext_get(diagnostic, "message"), &message)) {
        l->failed = true;
        return;
    }
    begin_item(l, l->lsp->document->path, ewi_jtext_get(diagnostic, "range"));
    if (l->lsp->cli->json) {
        ewi_json_text(&l->json, "severity", severity);
        ewi_json_bytes(&l->json, "message", message.data, message.length);
    } else {
        l->failed |=
            !ewi_buffer_printf(&l->text, ": %s: ", severity) || !cli_escape(&l->text, message.data);
    }
    end_item(l);
    ewi_buffer_free(&message);
}

int cli_print_diagnostics(const cli_lsp *lsp, const ew_lsp_diagnosis *diagnosis)
{
    static const char *const bases[] = {"pulled", "versioned", "quiet"};
    listing l = {.lsp = lsp};
    ewi_jtext diagnostics = cli_parse_json(diagnosis->diagnostics);
    ewi_json_text(&l.json, "basis", bases[diagnosis->basis]);
    ewi_json_open(&l.json, "diagnostics", '[');
    for (ewi_jtext item = {0}; ewi_jtext_next(diagnostics, NULL, &item);)
        add_diagnostic(&l, item);
    return print_listing(&l);
}

static const char *kind_of(ewi_jtext symbol)
{
    static const char *const names[] = {
        "symbol",   "file",     "module",        "namespace",   "package",     "class",
        "method",   "property", "field",         "constructor", "enum",        "interface",
        "function", "variable", "constant",      "string",      "number",      "boolean",
        "array",    "object",   "key",           "null",        "enum_member", "struct",
        "event",    "operator", "type_parameter"};
    uint64_t kind = coordinate(symbol, "kind");
    return names[kind < sizeof names / sizeof *names ? kind : 0];
}

/* A DocumentSymbol, which is inside `container`, or a SymbolInformation, which names its own. */
static void add_symbol(listing *l, ewi_jtext symbol, ewi_jtext container)
{
    ewi_jtext location = ewi_jtext_get(symbol, "location");
    ewi_buffer name = {0};
    ewi_buffer outer = {0};
    l->failed |= !ewi_jtext_decode(ewi_jtext_get(symbol, "name"), &name) ||
                 !ewi_jtext_decode(
                     location.data ? ewi_jtext_get(symbol, "containerName") : container, &outer);
    if (!l->failed) {
        begin_item(l, l->lsp->document->path,
                   location.data ? ewi_jtext_get(location, "range")
                                 : ewi_jtext_get(symbol, "selectionRange"));
        ewi_json_text(&l->json, "kind", kind_of(symbol));
        ewi_json_text(&l->json, "name", name.data);
        ewi_json_text(&l->json, "container", outer.length ? outer.data : NULL);
        l->failed |= !ewi_buffer_printf(&l->text, ": %s ", kind_of(symbol)) ||
                     !cli_escape(&l->text, name.data) ||
                     !ewi_buffer_append_text(&l->text, outer.length ? " in " : "") ||
                     !cli_escape(&l->text, outer.data);
        end_item(l);
    }
    ewi_buffer_free(&name);
    ewi_buffer_free(&outer);
}

/* The depth is bounded by that of JSON. */
static void add_symbols(listing *l, ewi_jtext symbols, ewi_jtext container)
{
    for (ewi_jtext item = {0}; !l->failed && ewi_jtext_next(symbols, NULL, &item);) {
        add_symbol(l, item, container);
        add_symbols(l, ewi_jtext_get(item, "children"), ewi_jtext_get(item, "name"));
    }
}

int cli_print_symbols(const cli_lsp *lsp, ewi_jtext symbols)
{
    listing l = {.lsp = lsp};
    ewi_json_open(&l.json, "symbols", '[');
    add_symbols(&l, symbols, (ewi_jtext){0});
    return print_listing(&l);
}

/* A string, an object with a `value`, or an array of those. */
static bool gather(ewi_jtext contents, ewi_buffer *text)
{
    if (ewi_jtext_kind(contents) != '[') {
        ewi_jtext value = ewi_jtext_get(contents, "value");
        return ewi_jtext_decode(value.data ? value : contents, text);
    }
    bool ok = ewi_buffer_reserve(text, 0);
    for (ewi_jtext item = {0}; ok && ewi_jtext_next(contents, NULL, &item);)
        ok = (!text->length || ewi_buffer_append_text(text, "\n\n")) &&
             (ewi_jtext_kind(item) == '[' || gather(item, text));
    return ok;
}

/* It is prose and code, so its line ends, tabs and backslashes stay. */
static int print_prose(cli_context *cli, char *text)
{
    ewi_buffer out = {0};
    bool ok = true;
    while (ok && *text) {
        char *end = text + strcspn(text, "\r\n\t\\");
        char kept = *end;
        *end = '\0';
        ok = cli_escape(&out, text) && ewi_buffer_append(&out, &kept, kept && kept != '\r');
        text = end + (kept != '\0');
    }
    if (ok && out.length && out.data[out.length - 1] != '\n')
        ok = ewi_buffer_append_text(&out, "\n");
    int status = ok ? cli_print(cli, out.data, out.length) : cli_fail_memory(cli);
    ewi_buffer_free(&out);
    return status;
}

int cli_print_hover(const cli_lsp *lsp, ewi_jtext hover)
{
    cli_context *cli = lsp->cli;
    ewi_buffer text = {0};
    int status;
    if (!gather(ewi_jtext_get(hover, "contents"), &text)) {
        status = cli_fail_memory(cli);
    } else if (cli->json) {
        ewi_json json = {0};
        ewi_json_bytes(&json, "text", text.length ? text.data : NULL, text.length);
        status = cli_json_print(cli, &json);
    } else {
        status = print_prose(cli, text.data);
    }
    ewi_buffer_free(&text);
    return status;
}
