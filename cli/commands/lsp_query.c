/* The queries that can be put to a language server, and starting one from a line. */
#include "lsp.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Only in this form does a symbol come with the place of its name. */
static const char symbol_capabilities[] =
    "{\"window\":{\"workDoneProgress\":true},"
    "\"textDocument\":{\"documentSymbol\":{\"hierarchicalDocumentSymbolSupport\":true}}}";

static const cli_query queries[] = {
    {"definition", "textDocument/definition", cli_print_locations, .has_place = true},
    {"references", "textDocument/references", cli_print_locations, .has_place = true,
     .searches = true, .members = ",\"context\":{\"includeDeclaration\":true}"},
    {"hover", "textDocument/hover", cli_print_hover, .has_place = true},
    {.name = "diagnostics"},
    {"symbols", "textDocument/documentSymbol", cli_print_symbols,
     .capabilities = symbol_capabilities},
    {"rename", "textDocument/rename", cli_lsp_rename, .has_place = true, .searches = true,
     .word = "newName"},
};

/* A place outside the text is a mistake that the server would answer with "nothing here". */
static int check_position(const cli_lsp *lsp, const cli_question *q)
{
    const ew_lsp_document *doc = lsp->document;
    uint64_t lines = 1;
    for (size_t i = 0; i + 1 < doc->length; i++)
        lines += doc->text[i] == '\n' || (doc->text[i] == '\r' && doc->text[i + 1] != '\n');
    uint64_t width =
        ew_lsp_column(doc->text, doc->length, q->line - 1, UINT64_MAX, EW_LSP_UTF32, EW_LSP_UTF32);
    if (q->line > lines)
        return cli_fail(lsp->cli, EW_INVALID, "%s: its last line is %" PRIu64, q->file.path, lines);
    if (q->column > width + 1)
        return cli_fail(lsp->cli, EW_INVALID, "%s: line %" PRIu64 " has %" PRIu64 " characters",
                        q->file.path, q->line, width);
    return CLI_OK;
}

static int ask(cli_lsp *lsp, const cli_question *q)
{
    ew_op *opened = ew_lsp_open_document(lsp->server, &q->file, lsp->cancel);
    ew_op *answer = NULL;
    int status = cli_lsp_await(lsp, opened);
    lsp->document = ew_op_lsp_document(opened);
    if (status == CLI_OK && q->query->has_place)
        status = check_position(lsp, q);
    if (status == CLI_OK)
        status = cli_lsp_ask(lsp, &answer);
    if (status == CLI_OK)
        status = q->query->use(lsp, cli_parse_json(ew_op_lsp_reply(answer)->result));
    ew_op_release(answer);
    ew_op_release(opened);
    return status;
}

static int diagnose(cli_lsp *lsp, const cli_question *q)
{
    const ew_lsp_diagnostics_args *args =
        EW_ARGS(ew_lsp_diagnostics_args, .path = q->file.path, .language = q->file.language,
                .encoding = q->file.encoding, .quiet_ms = q->quiet_ms, .timeout_ms = UINT64_MAX);
    ew_op *op = ew_lsp_diagnostics(lsp->server, args, lsp->cancel);
    int status = cli_lsp_await(lsp, op);
    if (status == CLI_OK) {
        lsp->document = ew_op_lsp_diagnosis(op)->document;
        status = cli_print_diagnostics(lsp, ew_op_lsp_diagnosis(op));
    }
    ew_op_release(op);
    return status;
}

int cli_lsp_answer(cli_lsp *lsp)
{
    return lsp->question->query->method ? ask(lsp, lsp->question) : diagnose(lsp, lsp->question);
}

/* Plain words are run directly, so that a missing server is reported as just that. */
int cli_lsp_start(cli_lsp *lsp)
{
    const cli_question *q = lsp->question;
    char *words = strdup(q->server);
    const char **argv = calloc(strlen(q->server) + 4, sizeof *argv);
    if (words && argv &&
        (strpbrk(words, "|&;<>()$`\\\"'*?[#~{!\n") || memchr(words, '=', strcspn(words, " \t")) ||
         !strncmp(words, "exec ", 5))) {
        memcpy(argv, (const char *[]){"/bin/sh", "-c", words}, 3 * sizeof *argv);
    } else if (words && argv) {
        char *rest = NULL;
        for (size_t i = 0; (argv[i] = strtok_r(i ? NULL : words, " \t", &rest));)
            i++;
    }
    ew_lsp_args args = q->args;
    args.argv = argv;
    ew_op *opened =
        words && argv && lsp->cancel ? ew_lsp_open(lsp->cli->world, &args, lsp->cancel) : NULL;
    int status = cli_lsp_await(lsp, opened);
    lsp->server = ew_op_take_lsp(opened);
    if (status == CLI_OK)
        lsp->unit = (ew_lsp_unit)ew_op_lsp_server(opened)->unit;
    ew_op_release(opened);
    free(words);
    free(argv);
    return status;
}

const cli_query *cli_find_query(const char *name)
{
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
        if (!strcmp(queries[i].name, name))
            return &queries[i];
    return NULL;
}
