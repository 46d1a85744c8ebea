/* Opening the world that the options describe. No other file of the program names a provider. */
#include "cli.h"

#include <execworld/provider.h>

#include <stdio.h>
#include <unistd.h>

/* The library logs a slow upload's progress. Each message takes the place of the last. */
static void show_progress(ew_log_level level, const char *message, void *user)
{
    cli_context *cli = user;
    if (level != EW_LOG_PROGRESS)
        return;
    cli->progress_shown = true;
    dprintf(STDERR_FILENO, "\rexecworld: %s", message);
}

static void show_link(const ew_link *link)
{
    double seconds = (double)link->resume_ms / 1000;
    if (link->state == EW_LINK_RECONNECTING)
        dprintf(STDERR_FILENO, "execworld: the link is down (%s); reconnecting for up to %g s\n",
                link->reason, seconds);
    else if (link->state == EW_LINK_LOST)
        dprintf(STDERR_FILENO, "execworld: the link is lost: %s\n", link->reason);
    else
        dprintf(STDERR_FILENO, "execworld: the link is up again\n");
}

/* After a signal a command still waits to see its work end. If the link is down, the shutdown is
 * what bounds that wait. */
static void follow_link(ew_op *op, void *user)
{
    cli_context *cli = user;
    const ew_link *link = ew_op_link(op);
    if (ew_op_code(op) == EW_CANCELLED)
        ew_op_continue(ew_remote_link(cli->world, NULL, NULL), follow_link, cli);
    if (ew_op_code(op) != EW_OK)
        return;
    if (link->changes > cli->link_changes)
        show_link(link);
    cli->link_changes = link->changes;
    bool interrupted = ew_cancel_reason(cli->cancel) != EW_OK;
    const ew_link_args *args = EW_ARGS(ew_link_args, .wait = 1, .after = link->changes);
    if (interrupted && link->state == EW_LINK_RECONNECTING)
        ew_op_release(ew_world_shutdown(cli->world, NULL));
    else if (link->state != EW_LINK_LOST)
        ew_op_continue(ew_remote_link(cli->world, args, interrupted ? NULL : cli->cancel),
                       follow_link, cli);
}

static void start_following_link(cli_context *cli)
{
    ew_op *op = ew_remote_link(cli->world, NULL, NULL);
    if (ew_op_wait(op) == EW_OK && ew_op_link(op)->resume_ms < cli->resume_ms)
        dprintf(STDERR_FILENO, "execworld: the server waits only %g s for a resume\n",
                (double)ew_op_link(op)->resume_ms / 1000);
    ew_op_continue(op, follow_link, cli);
}

bool cli_may_upload(const cli_context *cli)
{
    return cli->via_sh || (cli->ssh && !cli->no_upload && !cli->remote_command);
}

static ew_op *open_base(cli_context *cli)
{
    const char *cwd = cli->policy.workspace;
    const char *line = cli->via ? cli->via : cli->via_sh;
    bool local = !cli->ssh && !line;
    /* The workspace follows the cwd, which only the world itself can resolve. */
    ew_policy policy = cli->policy;
    policy.workspace = NULL;
    /* What --writable names stays writable for a call that is given workspace-write. */
    const ew_policy *ceiling =
        EW_ARGS(ew_policy, .mode = cli->ceiling, .allow_ptys = policy.allow_ptys,
                .roots = policy.roots, .writable_git = policy.writable_git);
    const ew_policy *by_default = cli->ceiling ? &policy : NULL;
    if (!cli->ceiling)
        ceiling = &policy;
    if (local)
        return ew_local_open(
            cli->runtime,
            EW_ARGS(ew_local_args, .cwd = cwd, .policy = ceiling, .default_policy = by_default),
            cli->cancel);
    const char *const carrier[] = {"/bin/sh", "-c", line, NULL};
    ew_remote_args *args =
        EW_ARGS(ew_remote_args, .host = cli->ssh, .carrier = line ? carrier : NULL,
                .ssh_config = cli->ssh_config, .remote_command = cli->remote_command, .cwd = cwd,
                .policy = ceiling, .default_policy = by_default, .resume_ms = cli->resume_ms);
    if (cli_may_upload(cli)) {
        args->upload = 1;
        args->upload_from = cli->upload_from ? cli->upload_from : "/proc/self/exe";
    }
    return ew_remote_open(cli->runtime, args, cli->cancel);
}

static ew_world *take_world(cli_context *cli, ew_op *op)
{
    cli->status = cli_wait(cli, op);
    ew_world *world = ew_op_take_world(op);
    ew_op_release(op);
    return world;
}

ew_world *cli_world(cli_context *cli)
{
    if (cli->runtime)
        return cli->world;
    bool watched = cli_may_upload(cli) && isatty(STDERR_FILENO);
    ew_code code = ew_runtime_new(
        EW_ARGS(ew_runtime_args, .log = watched ? show_progress : NULL, .log_user = cli),
        &cli->runtime);
    if (code != EW_OK) {
        cli->status = cli_fail(cli, code, "cannot start a runtime: %s", ew_code_name(code));
        return NULL;
    }
    ew_op *opening = open_base(cli);
    ew_op_wait(opening);
    if (cli->progress_shown)
        dprintf(STDERR_FILENO, "\r\033[K");
    cli->world = take_world(cli, opening);
    if (cli->world && cli->delay_ms) {
        uint32_t ms = (uint32_t)cli->delay_ms;
        const ew_delayed_args *args = EW_ARGS(ew_delayed_args, .before_ms = ms, .after_ms = ms);
        cli->world = take_world(cli, ew_delayed_open(cli->world, args, cli->cancel));
    }
    if (cli->world && cli->resume_ms)
        start_following_link(cli);
    return cli->world;
}

int cli_await_loss(cli_context *cli)
{
    int status = CLI_OK;
    for (uint64_t seen = 0; status == CLI_OK;) {
        const ew_link_args *args = EW_ARGS(ew_link_args, .wait = 1, .after = seen);
        ew_op *op = ew_remote_link(cli->world, args, cli->cancel);
        status = cli_wait(cli, op);
        seen = status == CLI_OK ? ew_op_link(op)->changes : 0;
        if (status == CLI_OK && ew_op_link(op)->state == EW_LINK_LOST)
            status =
                cli_fail(cli, EW_DISCONNECTED, "the world is gone: %s", ew_op_link(op)->reason);
        ew_op_release(op);
    }
    return status;
}

int cli_close_world(cli_context *cli, int status)
{
    if (cli->world) {
        ew_op *op = ew_world_shutdown(cli->world, NULL);
        /* The command has given its one answer, so this goes to stderr. After an error it would
         * only repeat the cause. */
        cli->json = false;
        if (ew_op_wait(op) != EW_OK && !cli->failed)
            status = cli_fail_op(cli, op);
        ew_op_release(op);
        ew_world_close(cli->world);
    }
    ew_runtime_close(cli->runtime);
    return status;
}
