/* execworld lsp: starts a language server, asks it one thing, and shuts it down. */
#include "lsp.h"

#include <string.h>

enum {
    DEFAULT_TIMEOUT_MS = 60000
};

/* After a failure the server is not asked to leave: closing it terminates it, and the world's
 * shutdown sees it gone. That also reports a polite shutdown that could not be confirmed. */
static int consult(cli_context *cli, const cli_question *q)
{
    cli_lsp lsp = {.cli = cli, .question = q, .cancel = ew_cancel_new(cli->cancel, q->timeout_ms)};
    int status = cli_lsp_start(&lsp);
    if (status == CLI_OK)
        status = cli_lsp_answer(&lsp);
    if (status == CLI_OK) {
        ew_op *op = ew_lsp_shutdown(lsp.server, cli->cancel);
        ew_op_wait(op);
        ew_op_release(op);
    }
    ew_lsp_close(lsp.server);
    ew_cancel_release(lsp.cancel);
    return status;
}

/* From the right, because the path may have colons of its own. */
static bool split_place(char *place, cli_question *q)
{
    char *last = strrchr(place, ':');
    char *first = last ? memrchr(place, ':', (size_t)(last - place)) : NULL;
    if (!first || first == place)
        return false;
    const char *line = first + 1;
    const char *column = last + 1;
    if (!cli_scan_number(&line, &q->line) || line != last || !q->line ||
        !cli_scan_number(&column, &q->column) || *column || !q->column)
        return false;
    *first = '\0';
    return true;
}

static int lsp_main(cli_context *cli)
{
    cli_question q = {
        .timeout_ms = DEFAULT_TIMEOUT_MS, .args.size = sizeof q.args, .file.size = sizeof q.file};
    const cli_option options[] = {
        {"server", &q.server, CLI_TEXT, 0, "COMMAND", "the server, as a line for sh"},
        {"root", &q.args.root, CLI_TEXT, 0, "DIR",
         "its workspace folder (default: the world's directory)"},
        {"options", &q.args.options, CLI_TEXT, 0, "JSON", "its initializationOptions"},
        {"language", &q.file.language, CLI_TEXT, 0, "ID",
         "the file's language (default: by its extension)"},
        {"encoding", &q.file.encoding, CLI_TEXT, 0, "NAME",
         "what the file is stored in, as iconv names it"},
        {"timeout", &q.timeout_ms, CLI_SECONDS, 0, "SECONDS",
         "give up after this long (default 60; 0: never)"},
        {"quiet-for", &q.quiet_ms, CLI_SECONDS, 0, "SECONDS",
         "diagnostics: from a server that gives no sign of being done, take the last set that "
         "stands this long (default 2)"},
        {"dry-run", &q.dry_run, CLI_FLAG, 'n', NULL, "rename: print the diff, and change nothing"},
        {"if-version", &q.if_version, CLI_TEXT, 0, "VERSION",
         "rename: do exactly what that dry run showed, or fail"},
        {0},
    };
    if (!cli_parse(cli, options, 2, 3))
        return cli->status;
    q.query = cli_find_query(cli->operands[0]);
    q.file.path = cli->operands[1];
    /* --timeout covers the start too, and says more when it passes. */
    q.args.start_ms = UINT32_MAX;
    if (!q.server || !q.server[strspn(q.server, " \t")])
        return cli_bad_usage(cli, "lsp needs --server, such as --server clangd");
    if (!q.query)
        return cli_bad_usage(
            cli,
            "lsp needs definition, references, hover, diagnostics, symbols or rename, not '%s'",
            cli->operands[0]);
    if (q.query->has_place && !split_place(cli->operands[1], &q))
        return cli_bad_usage(cli, "%s needs PATH:LINE:COLUMN, counting from 1, not '%s'",
                             cli->operands[0], cli->operands[1]);
    bool renames = q.query->word != NULL;
    q.word = cli->operands[2];
    if (renames && (!q.word || !q.word[0]))
        return cli_bad_usage(cli, "'rename' needs the new name after the place");
    if (!renames && (q.word || q.dry_run || q.if_version))
        return cli_bad_usage(cli, "a new name, --dry-run and --if-version go with rename");
    /* Only an edit can be overtaken by a change to a file. */
    q.args.edits = renames;
    q.args.no_watch = !renames;
    q.args.capabilities = q.query->capabilities;
    return cli_world(cli) ? consult(cli, &q) : cli->status;
}

const cli_command cli_lsp_command = {
    .name = "lsp",
    .usage = "--server 'COMMAND' [OPTIONS] QUERY PLACE [NEW_NAME]",
    .summary = "Ask a language server about a source file",
    .help = "Queries:\n"
            "  definition PATH:LINE:COLUMN\n"
            "  references PATH:LINE:COLUMN\n"
            "  hover PATH:LINE:COLUMN\n"
            "  diagnostics PATH\n"
            "  symbols PATH\n"
            "  rename PATH:LINE:COLUMN NEW_NAME    changes all of its files, or none\n"
            "\n"
            "Lines and columns count from 1, and columns are characters. The server runs in the\n"
            "world, for this one query. Finding nothing, or finding errors, is no failure.\n"
            "references and rename wait for the server to finish indexing.\n",
    .examples = "execworld lsp --server clangd definition src/main.c:42:9\n"
                "execworld lsp --server 'pyright-langserver --stdio' rename app.py:3:5 total\n"
                "execworld --json lsp --server 'clangd --log=error' diagnostics src/main.c\n",
    .first_operand = "definition|references|hover|diagnostics|symbols|rename",
    .run = lsp_main,
};
