/* execworld serve. */
#include "cli.h"

enum {
    DEFAULT_MAX_RESUME_MS = 24 * 60 * 60 * 1000
};

static int serve_main(cli_context *cli)
{
    uint64_t max_message_bytes = 0;
    uint64_t max_resume_ms = DEFAULT_MAX_RESUME_MS;
    const cli_option options[] = {
        {"max-message", &max_message_bytes, CLI_NUMBER, 0, "BYTES",
         "the most for one op's arguments or result (default 128 MiB)"},
        {"max-resume", &max_resume_ms, CLI_SECONDS, 0, "SECONDS",
         "the longest wait for a client that asks for --resume (default a day); 0 allows none"},
        {0}};
    if (!cli_parse(cli, options, 0, 0))
        return cli->status;
    /* Stdout is the link, so errors go to stderr, where the client finds them. */
    cli->json = false;
    if (!cli_world(cli))
        return cli->status;
    const ew_serve_args *args = EW_ARGS(ew_serve_args, .max_message_bytes = max_message_bytes,
                                        .max_resume_ms = max_resume_ms);
    ew_op *op = ew_serve(cli->world, args, cli->cancel);
    int status = cli_wait(cli, op);
    ew_op_release(op);
    return status;
}

const cli_command cli_serve_command = {
    .name = "serve",
    .usage = "[--max-message BYTES] [--max-resume SECONDS]",
    .summary = "Serve a world on stdin and stdout, for --ssh and --via",
    .help = "Speaks a binary protocol to one client, and ends the world's processes when that\n"
            "client leaves or falls silent. --sandbox, --workspace and --no-network set a ceiling\n"
            "that the client cannot lift.\n",
    .examples =
        "execworld --via 'docker exec -i box execworld serve' ls /\n"
        "execworld --via 'ssh box execworld serve --sandbox read-only' read /etc/hostname\n",
    .run = serve_main,
};
