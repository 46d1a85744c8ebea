/* execworld lsp: starts a language server, asks it one thing, and shuts it down. */
#include "lsp.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFINITION,
    REFERENCES,
    HOVER,
    DIAGNOSTICS
};

enum {
    DEFAULT_TIMEOUT_MS = 60000,
    /* Some servers report progress on the search itself, however often they are asked. */
    MOST_SEARCHES = 3
};

static const char *const queries[] = {"definition", "references", "hover", "diagnostics", NULL};

typedef struct question {
    int query;
    uint64_t line; /* from 1, as given */
    uint64_t column;
    uint64_t timeout_ms;
    const char *server;
    ew_lsp_args args;
    ew_lsp_document_args file;
} question;

static ewi_jtext parse(const char *json)
{
    return ewi_jtext_parse(json, strlen(json));
}

/* As cli_wait, but says what a deadline was about. */
static int await(const cli_lsp *lsp, const question *q, ew_op *op)
{
    if (ew_op_wait(op) != EW_TIMED_OUT || ew_cancel_reason(lsp->cancel) != EW_TIMED_OUT)
        return cli_wait(lsp->cli, op);
    return cli_fail(lsp->cli, EW_TIMED_OUT, "no answer from '%s' within --timeout, %g s: %s",
                    q->server, (double)q->timeout_ms / 1000, ew_op_message(op));
}

/* A place outside the text is a mistake that the server would answer with "nothing here". */
static int check_position(const cli_lsp *lsp, const question *q)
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

static ew_op *request(const cli_lsp *lsp, const question *q)
{
    static const char *const methods[] = {"textDocument/definition", "textDocument/references",
                                          "textDocument/hover", "textDocument/diagnostic"};
    const ew_lsp_document *doc = lsp->document;
    ewi_buffer params = {0};
    bool ok = ewi_buffer_printf(&params, "{\"textDocument\":{\"uri\":\"%s\"}", doc->uri);
    if (ok && q->query != DIAGNOSTICS)
        ok = ewi_buffer_printf(
            &params, ",\"position\":{\"line\":%" PRIu64 ",\"character\":%" PRIu64 "}", q->line - 1,
            ew_lsp_column(doc->text, doc->length, q->line - 1, q->column - 1, EW_LSP_UTF32,
                          lsp->unit));
    ok = ok && ewi_buffer_append_text(&params, q->query == REFERENCES
                                                   ? ",\"context\":{\"includeDeclaration\":true}}"
                                                   : "}");
    ew_op *op =
        ok ? ew_lsp_request(lsp->server, methods[q->query], params.data, lsp->cancel) : NULL;
    ewi_buffer_free(&params);
    return op;
}

/* The work that the server has announced, such as indexing. */
typedef struct progress {
    ew_op *next;
    size_t running;
    bool seen;
} progress;

static void note_progress(progress *work, const ew_lsp_event *event)
{
    if (!event->method || strcmp(event->method, "$/progress") != 0)
        return;
    ewi_jtext kind = ewi_jtext_get(ewi_jtext_get(parse(event->params), "value"), "kind");
    work->seen = true;
    work->running += ewi_jtext_is(kind, "begin");
    work->running -= work->running && ewi_jtext_is(kind, "end");
}

/* An event that had already arrived is handed over before a later call comes back. */
static bool has_event(const cli_lsp *lsp, const ew_op *next)
{
    if (!ew_op_settled(next)) {
        ew_op *later =
            ew_fs_resolve(lsp->cli->world, EW_ARGS(ew_path_args, .path = "/"), lsp->cancel);
        ew_op_wait(later);
        ew_op_release(later);
    }
    return ew_op_settled(next);
}

/* Takes the events so far, and more until no announced work is left. */
static int await_idle(const cli_lsp *lsp, progress *work)
{
    work->seen = false;
    while (work->running || has_event(lsp, work->next)) {
        if (ew_op_wait(work->next) == EW_TIMED_OUT)
            return cli_fail(lsp->cli, EW_TIMED_OUT,
                            "the server is still indexing, or otherwise busy; raise --timeout");
        if (ew_op_code(work->next) != EW_OK)
            return cli_fail_op(lsp->cli, work->next);
        note_progress(work, ew_op_lsp_event(work->next));
        ew_op_release(work->next);
        work->next = ew_lsp_next(lsp->server, lsp->cancel);
    }
    return CLI_OK;
}

/* A new server answers from what it has indexed so far, and may say only after its first answer
 * that it is indexing. So that answer never counts, nor does one given while it was at work. */
static int search_again(const cli_lsp *lsp, const question *q, ew_op **answer)
{
    progress work = {.next = ew_lsp_next(lsp->server, lsp->cancel)};
    int status = CLI_OK;
    for (int searches = 1; searches < MOST_SEARCHES; searches++) {
        if (ew_op_wait(*answer) != EW_OK && ew_op_code(*answer) != EW_STALE_VERSION)
            break;
        status = await_idle(lsp, &work);
        if (status != CLI_OK || (searches > 1 && !work.seen))
            break;
        ew_op_release(*answer);
        *answer = request(lsp, q);
    }
    ew_op_cancel(work.next);
    ew_op_release(work.next);
    return status;
}

static int ask(const cli_lsp *lsp, const question *q)
{
    ew_op *op = request(lsp, q);
    int status = q->query == REFERENCES ? search_again(lsp, q, &op) : CLI_OK;
    if (status == CLI_OK)
        status = await(lsp, q, op);
    if (status == CLI_OK) {
        ewi_jtext result = parse(ew_op_lsp_reply(op)->result);
        if (q->query == DIAGNOSTICS)
            status = cli_print_diagnostics(lsp, ewi_jtext_get(result, "items"));
        else
            status = (q->query == HOVER ? cli_print_hover : cli_print_locations)(lsp, result);
    }
    ew_op_release(op);
    return status;
}

/* By path, since servers differ in what they percent-encode. */
static bool diagnoses(const ew_lsp_event *event, const ew_lsp_document *doc)
{
    if (!event->method || strcmp(event->method, "textDocument/publishDiagnostics") != 0)
        return false;
    ewi_buffer path = {0};
    bool same = cli_path_of_uri(ewi_jtext_get(parse(event->params), "uri"), &path) &&
                !strcmp(path.data, doc->path);
    ewi_buffer_free(&path);
    return same;
}

static int await_diagnostics(const cli_lsp *lsp, const question *q)
{
    int status = CLI_OK;
    for (bool found = false; !found && status == CLI_OK;) {
        ew_op *op = ew_lsp_next(lsp->server, lsp->cancel);
        status = await(lsp, q, op);
        const ew_lsp_event *event = ew_op_lsp_event(op);
        found = status == CLI_OK && diagnoses(event, lsp->document);
        if (found)
            status = cli_print_diagnostics(lsp, ewi_jtext_get(parse(event->params), "diagnostics"));
        ew_op_release(op);
    }
    return status;
}

static int converse(cli_lsp *lsp, const question *q, const ew_lsp_server *server)
{
    ewi_jtext capabilities = ewi_jtext_get(parse(server->result), "capabilities");
    bool pulls = ewi_jtext_kind(ewi_jtext_get(capabilities, "diagnosticProvider")) == '{';
    ew_op *op = ew_lsp_open_document(lsp->server, &q->file, lsp->cancel);
    int status = await(lsp, q, op);
    lsp->unit = (ew_lsp_unit)server->unit;
    lsp->document = ew_op_lsp_document(op);
    if (status == CLI_OK && q->query != DIAGNOSTICS)
        status = check_position(lsp, q);
    if (status == CLI_OK)
        status = q->query == DIAGNOSTICS && !pulls ? await_diagnostics(lsp, q) : ask(lsp, q);
    ew_op_release(op);
    return status;
}

/* After a failure the server is not asked to leave: closing it terminates it, and the world's
 * shutdown sees it gone. That also reports a polite shutdown that could not be confirmed. */
static int consult(cli_context *cli, const question *q)
{
    cli_lsp lsp = {.cli = cli, .cancel = ew_cancel_new(cli->cancel, q->timeout_ms)};
    ew_op *opened = lsp.cancel ? ew_lsp_open(cli->world, &q->args, lsp.cancel) : NULL;
    int status = await(&lsp, q, opened);
    lsp.server = ew_op_take_lsp(opened);
    if (status == CLI_OK)
        status = converse(&lsp, q, ew_op_lsp_server(opened));
    if (status == CLI_OK) {
        ew_op *op = ew_lsp_shutdown(lsp.server, cli->cancel);
        ew_op_wait(op);
        ew_op_release(op);
    }
    ew_lsp_close(lsp.server);
    ew_op_release(opened);
    ew_cancel_release(lsp.cancel);
    return status;
}

/* Plain words are run directly, so that a missing server is reported as just that. */
static int launch(cli_context *cli, question *q)
{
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
    q->args.argv = argv;
    int status = words && argv ? consult(cli, q) : cli_fail_memory(cli);
    free(words);
    free(argv);
    return status;
}

/* From the right, because the path may have colons of its own. */
static bool split_place(char *place, question *q)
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
    question q = {
        .timeout_ms = DEFAULT_TIMEOUT_MS, .args.size = sizeof q.args, .file.size = sizeof q.file};
    const cli_option options[] = {
        {"server", &q.server, CLI_TEXT, 0},
        {"root", &q.args.root, CLI_TEXT, 0},
        {"options", &q.args.options, CLI_TEXT, 0},
        {"language", &q.file.language, CLI_TEXT, 0},
        {"encoding", &q.file.encoding, CLI_TEXT, 0},
        {"timeout", &q.timeout_ms, CLI_SECONDS, 0},
        {0},
    };
    if (!cli_parse(cli, options, 2, 2))
        return cli->status;
    q.query = cli_find_name(cli->operands[0], queries);
    q.file.path = cli->operands[1];
    /* --timeout covers the start too, and says more when it passes. */
    q.args.start_ms = UINT32_MAX;
    if (!q.server || !q.server[strspn(q.server, " \t")])
        return cli_bad_usage(cli, "lsp needs --server, such as --server clangd");
    if (q.query < 0)
        return cli_bad_usage(cli,
                             "lsp needs definition, references, hover or diagnostics, not '%s'",
                             cli->operands[0]);
    if (q.query != DIAGNOSTICS && !split_place(cli->operands[1], &q))
        return cli_bad_usage(cli, "%s needs PATH:LINE:COLUMN, counting from 1, not '%s'",
                             cli->operands[0], cli->operands[1]);
    return cli_world(cli) ? launch(cli, &q) : cli->status;
}

const cli_command cli_lsp_command = {
    .name = "lsp",
    .usage = "--server 'COMMAND' [OPTIONS] QUERY PLACE",
    .summary = "Ask a language server about a source file",
    .help = "Queries:\n"
            "  definition PATH:LINE:COLUMN\n"
            "  references PATH:LINE:COLUMN\n"
            "  hover PATH:LINE:COLUMN\n"
            "  diagnostics PATH\n"
            "\n"
            "Lines and columns count from 1, and columns are characters. The server runs in the\n"
            "world, for this one query. Finding nothing, or finding errors, is no failure.\n"
            "references waits for the server to finish indexing.\n"
            "\n"
            "Options:\n"
            "  --server 'COMMAND'  the server, as a line for sh\n"
            "  --root DIR          its workspace folder (default: the world's directory)\n"
            "  --options JSON      its initializationOptions\n"
            "  --language ID       the file's language (default: by its extension)\n"
            "  --encoding NAME     what the file is stored in, as iconv names it\n"
            "  --timeout SECONDS   give up after this long (default 60; 0: never)\n"
            "\n"
            "Examples:\n"
            "  execworld lsp --server clangd definition src/main.c:42:9\n"
            "  execworld --json lsp --server 'clangd --log=error' diagnostics src/main.c\n",
    .run = lsp_main,
};
