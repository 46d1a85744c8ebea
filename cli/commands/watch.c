/* execworld watch. */
#include "cli.h"

static int print_events(cli_context *cli, ew_op *op)
{
    if (cli->json)
        return cli_complete(cli, ew_op_retain(op), (const char *[]){"count", "", NULL});
    const ew_watch_events *events = ew_op_watch_events(op);
    int status = events->rescan ? cli_printf(cli, "rescan\n") : CLI_OK;
    for (size_t i = 0; status == CLI_OK && i < events->count; i++)
        status = cli_print_escaped(cli, "", events->paths[i]);
    return status;
}

static int follow(cli_context *cli, ew_watch *watch, bool once, uint64_t timeout_ms)
{
    ew_cancel *cancel = ew_cancel_new(cli->cancel, timeout_ms);
    int status = cancel ? CLI_OK : cli_fail_memory(cli);
    for (bool more = true; more && status == CLI_OK;) {
        ew_op *op = ew_watch_next(watch, cancel);
        more = ew_op_wait(op) == EW_OK && !once;
        if (ew_op_code(op) == EW_OK)
            status = print_events(cli, op);
        else if (ew_op_code(op) != EW_TIMED_OUT)
            status = cli_fail_op(cli, op);
        else if (once)
            status = cli_fail(cli, EW_TIMED_OUT, "%s: nothing changed in time", cli->operands[0]);
        ew_op_release(op);
    }
    ew_cancel_release(cancel);
    return status;
}

static int watch_main(cli_context *cli)
{
    bool once = false;
    bool ready = false;
    uint64_t timeout_ms = 0;
    const cli_option options[] = {
        {"once", &once, CLI_FLAG, 0},
        {"ready", &ready, CLI_FLAG, 0},
        {"timeout", &timeout_ms, CLI_SECONDS, 0},
        {0},
    };
    if (!cli_parse(cli, options, 1, 1) || !cli_world(cli))
        return cli->status;
    ew_op *op =
        ew_fs_watch(cli->world, EW_ARGS(ew_watch_args, .path = cli->operands[0]), cli->cancel);
    int status = cli_wait(cli, op);
    ew_watch *watch = ew_op_take_watch(op);
    ew_op_release(op);
    if (status == CLI_OK && ready)
        status = cli_printf(cli, "%s\n", cli->json ? "{\"ready\":true}" : "ready");
    if (status == CLI_OK)
        status = follow(cli, watch, once, timeout_ms);
    ew_watch_close(watch);
    return status;
}

const cli_command cli_watch_command = {
    .name = "watch",
    .usage = "[OPTIONS] PATH",
    .summary = "Print the path of each change to a file, or to a directory's entries",
    .help = "The file need not exist yet. The line `rescan` means that changes were missed.\n"
            "\n"
            "Options:\n"
            "  --once              stop after the first changes\n"
            "  --timeout SECONDS   stop after this long; with --once, that is a failure\n"
            "  --ready             first print `ready`, once no change can be missed\n"
            "\n"
            "Examples:\n"
            "  execworld watch src\n"
            "  while execworld watch --once src; do make; done\n",
    .run = watch_main,
};
