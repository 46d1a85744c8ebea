/* execworld mcp: its safe defaults, its start and its end. */
#include "mcp.h"

#include <time.h>

static void choose_defaults(cli_context *cli, bool show_credentials)
{
    ew_policy *policy = &cli->policy;
    if (!policy->mode)
        policy->mode = EW_SANDBOX_WORKSPACE_WRITE;
    if (policy->mode == EW_SANDBOX_FULL)
        return;
    policy->hide_credentials |= !show_credentials;
    if (!cli->sandbox.protect_git && policy->mode == EW_SANDBOX_WORKSPACE_WRITE)
        policy->protect_git = EW_PROTECT_GIT_HOOKS;
}

static void explain_less(cli_context *cli)
{
    cli_warn(cli, "not starting without that protection. To choose less, give --show-credentials "
                  "--protect-git none, "
                  "which still confines writes, or --sandbox full, which confines nothing");
}

/* Only starting a command shows that this machine can enforce the policy. */
static bool open_world(cli_context *cli)
{
    if (!cli_world(cli))
        return false;
    if (cli->policy.mode == EW_SANDBOX_FULL)
        return true;
    ew_op *trial = ew_run(cli->world, EW_ARGS(ew_run_args, .command = ":"), cli->cancel);
    cli->status = cli_wait(cli, trial);
    if (ew_op_code(trial) == EW_SANDBOX_UNAVAILABLE || ew_op_code(trial) == EW_UNSUPPORTED)
        explain_less(cli);
    ew_op_release(trial);
    return cli->status == CLI_OK;
}

void mcp_prepare(mcp_server *server)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&server->turn_changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&server->lock, NULL);
    pthread_mutex_init(&server->effects_lock, NULL);
    ewi_list_init(&server->calls);
    ewi_list_init(&server->idle_threads);
    ewi_list_init(&server->seen_files);
    for (size_t i = 0; i < MCP_QUEUE_COUNT; i++)
        ewi_list_init(&server->queues[i]);
}

/* The world's shutdown then waits for all that these were running. */
void mcp_clean_up(mcp_server *server)
{
    mcp_end_threads(server);
    ew_shell_close(server->shell);
    ew_lsp_close(server->lsp);
    ew_watch_close(server->watch);
    mcp_close_jobs(server);
    for (size_t i = 0; i < server->undo_count; i++)
        ew_op_release(server->undo[i]);
    mcp_remove_spills(server);
    mcp_forget_seen(server);
}

static int mcp_main(cli_context *cli)
{
    mcp_server server = {.cli = cli};
    bool show_credentials = false;
    const cli_option options[] = {{"show-credentials", &show_credentials, CLI_FLAG, 0, NULL,
                                   "do not hide ~/.ssh, ~/.aws and the other usual stores"},
                                  {"lsp", &server.lsp_command, CLI_TEXT, 0, "COMMAND",
                                   "offer the tool lsp, on this language server"},
                                  {0}};
    if (!cli_parse(cli, options, 0, 0) || !cli_transport_open(&server.transport, cli, 0))
        return cli->status;
    choose_defaults(cli, show_credentials);
    mcp_prepare(&server);
    if (open_world(cli))
        cli->status = mcp_serve(&server);
    mcp_clean_up(&server);
    cli_transport_close(&server.transport);
    return cli->status;
}

const cli_command cli_mcp_command = {
    .name = "mcp",
    .usage = "[--show-credentials] [--lsp 'COMMAND']",
    .summary = "Give an agent a shell and files, as an MCP server on stdio",
    .help =
        "Serves the tools bash, bash_input, read, write, edit, patch, undo, glob and grep in the\n"
        "world that the world options open. Unless they say otherwise, the agent can change only\n"
        "the workspace, cannot read credential stores, and cannot change git's hooks or config.\n"
        "With --sandbox full none of that applies.\n",
    .examples = "execworld --workspace ~/project mcp\n"
                "execworld --ssh box --workspace project --allow-host registry.example mcp\n",
    .run = mcp_main,
};
