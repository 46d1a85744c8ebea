/* The tool lsp: the queries of `execworld lsp`, on a server that stays. */
#include "commands/lsp.h"
#include "mcp.h"

enum {
    TIMEOUT_MS = 60000
};

static int keep_changes(cli_context *cli, ew_op *op)
{
    mcp_conclude_change((mcp_call *)cli, op);
    return cli->failed ? CLI_FAILED : CLI_OK;
}

static bool is_complete(mcp_call *call, const cli_query *query)
{
    const mcp_arguments *args = &call->args;
    if (query->has_place && (!args->line || !args->column))
        cli_fail(&call->cli, EW_INVALID, "%s needs `line` and `column`, counted from 1",
                 query->name);
    else if (query->word && (!args->new_name || !*args->new_name))
        cli_fail(&call->cli, EW_INVALID, "rename needs `new_name`");
    return !call->cli.failed;
}

/* These are how a server fails that has gone, or has no room for another document. */
static bool needs_new_server(ew_code failure)
{
    return failure == EW_CLOSED || failure == EW_PROTOCOL || failure == EW_TOO_LARGE ||
           failure == EW_LIMIT;
}

static void ask(mcp_call *call)
{
    mcp_server *server = call->server;
    const mcp_arguments *args = &call->args;
    const cli_query *query = cli_find_query(args->action);
    if (!is_complete(call, query) || !mcp_take_turn(call, 0))
        return;
    const cli_question question = {
        .query = query,
        .line = query->has_place ? args->line : 0,
        .column = args->column,
        .word = args->new_name,
        .take_changes = keep_changes,
        .timeout_ms = TIMEOUT_MS,
        .server = server->lsp_command,
        .args = {.size = sizeof question.args, .edits = 1, .start_ms = TIMEOUT_MS},
        .file = {.size = sizeof question.file, .path = args->path}};
    cli_lsp lsp = {.cli = &call->cli,
                   .question = &question,
                   .cancel = ew_cancel_new(call->cli.cancel, TIMEOUT_MS),
                   .server = server->lsp,
                   .unit = server->lsp_unit};
    if ((lsp.server || cli_lsp_start(&lsp) == CLI_OK) && cli_lsp_answer(&lsp) == CLI_OK &&
        !call->text.length)
        mcp_note(call, query->method ? "The server finds nothing there"
                                     : "The server reports no problems");
    if (needs_new_server(call->failure)) {
        mcp_note(call, "The next call starts a new server");
        ew_lsp_close(lsp.server);
        lsp.server = NULL;
    }
    server->lsp = lsp.server;
    server->lsp_unit = lsp.unit;
    ew_cancel_release(lsp.cancel);
}

const mcp_tool mcp_lsp_tool = {
    .name = "lsp",
    .description = "Ask the language server about the files as they are now. diagnostics needs "
                   "only a path. rename changes every file or "
                   "none, and can be undone.",
    .params =
        (const mcp_param[]){
            MCP_PARAM(action, MCP_TEXT, .required = true,
                      .choices = (const char *const[]){"diagnostics", "definition", "references",
                                                       "hover", "rename", NULL}),
            MCP_PARAM(path, MCP_TEXT, .required = true),
            MCP_PARAM(line, MCP_INTEGER, "From 1."),
            MCP_PARAM(column, MCP_INTEGER, "From 1, in characters."),
            MCP_PARAM(new_name, MCP_TEXT),
            {0}},
    .run = ask,
    .queue = MCP_FILES_QUEUE};
