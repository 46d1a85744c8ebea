/* execworld watch. */
#include "cli.h"

#include <string.h>
#include <unistd.h>

static int print_events(cli_context *cli, ew_op *op)
{
    static const char *const kinds[] = {[EW_WATCH_CHANGED] = "changed ",
                                        [EW_WATCH_CREATED] = "created ",
                                        [EW_WATCH_REMOVED] = "removed "};
    if (cli->json)
        return cli_complete(cli, ew_op_retain(op), (const char *[]){"count", "", NULL});
    const ew_watch_events *events = ew_op_watch_events(op);
    int status = events->rescan ? cli_printf(cli, "rescan\n") : CLI_OK;
    for (size_t i = 0; status == CLI_OK && i < events->count; i++)
        status = cli_print_escaped(cli, events->changes ? kinds[events->changes[i]->kind] : "",
                                   events->paths[i]);
    return status;
}

/* Every result names all such directories, so only news of them is passed on. */
static void warn_of_unwatched(cli_context *cli, const ew_watch_events *events, ewi_buffer *said)
{
    ewi_buffer text = {0};
    for (const char *const *path = events->unwatched; path && *path; path++) {
        ewi_buffer_append_text(&text, "execworld: cannot watch inside ");
        cli_escape(&text, *path);
        ewi_buffer_append_text(&text, "\n");
    }
    if (text.length && (!said->data || strcmp(said->data, text.data) != 0))
        cli_write(STDERR_FILENO, text.data, text.length, cli->cancel);
    ewi_buffer_free(said);
    *said = text;
}

static int follow(cli_context *cli, ew_watch *watch, bool once, uint64_t timeout_ms)
{
    ew_cancel *cancel = ew_cancel_new(cli->cancel, timeout_ms);
    int status = cancel ? CLI_OK : cli_fail_memory(cli);
    ewi_buffer said = {0};
    for (bool more = true; more && status == CLI_OK;) {
        ew_op *op = ew_watch_next(watch, cancel);
        more = ew_op_wait(op) == EW_OK && !once;
        if (ew_op_code(op) == EW_OK && !cli->json)
            warn_of_unwatched(cli, ew_op_watch_events(op), &said);
        if (ew_op_code(op) == EW_OK)
            status = print_events(cli, op);
        else if (ew_op_code(op) != EW_TIMED_OUT)
            status = cli_fail_op(cli, op);
        else if (once)
            status = cli_fail(cli, EW_TIMED_OUT, "%s: nothing changed in time", cli->operands[0]);
        ew_op_release(op);
    }
    ewi_buffer_free(&said);
    ew_cancel_release(cancel);
    return status;
}

static int watch_main(cli_context *cli)
{
    ew_watch_args args = {.size = sizeof args};
    bool once = false;
    bool ready = false;
    uint64_t timeout_ms = 0;
    const cli_option options[] = {
        {"recursive", &args.recursive, CLI_SWITCH, 'r', NULL,
         "watch all beneath PATH but .git and what git ignores, and start each line with "
         "`created`, `changed` or `removed`"},
        {"no-ignore", &args.no_ignore, CLI_SWITCH, 0, NULL, "with -r: also watch what git ignores"},
        {"once", &once, CLI_FLAG, 0, NULL, "stop after the first changes"},
        {"ready", &ready, CLI_FLAG, 0, NULL, "first print `ready`, once no change can be missed"},
        {"timeout", &timeout_ms, CLI_SECONDS, 0, "SECONDS",
         "stop after this long; with --once, that is a failure"},
        {0},
    };
    if (!cli_parse(cli, options, 1, 1))
        return cli->status;
    if (args.no_ignore && !args.recursive)
        return cli_bad_usage(cli, "--no-ignore goes with -r");
    if (!cli_world(cli))
        return cli->status;
    args.path = cli->operands[0];
    ew_op *op = ew_fs_watch(cli->world, &args, cli->cancel);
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
    .summary = "Print the path of each change to a file, a directory or a tree",
    .help = "The file need not exist yet. The line `rescan` means that changes were missed.\n",
    .examples = "execworld watch src\n"
                "while execworld watch -r --once src; do make; done\n",
    .run = watch_main,
};
