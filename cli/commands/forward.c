/* execworld forward. */
#include "cli.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* Tells of failed clients on a thread of its own, while the main one waits for the end. */
typedef struct reporter {
    cli_context *cli;
    ew_forward *forward;
    ew_cancel *stop;
} reporter;

static bool scan_port(const char **text, uint32_t *port)
{
    uint64_t number = 0;
    bool ok = cli_scan_number(text, &number) && number <= UINT16_MAX;
    *port = (uint32_t)number;
    return ok;
}

static bool scan_route(const char *text, ew_forward_args *args)
{
    if (!scan_port(&text, &args->local_port) || *text++ != ':')
        return false;
    if (strchr(text, '/'))
        args->path = text;
    return args->path || (scan_port(&text, &args->port) && args->port && !*text);
}

static int announce(cli_context *cli, const ew_forward_args *args, ew_op *opened)
{
    uint32_t port = ew_op_forwarding(opened)->port;
    if (cli->json)
        return cli_complete(cli, ew_op_retain(opened), NULL);
    int status = cli_printf(cli, "%" PRIu32 "\n", port);
    if (status == CLI_OK && isatty(STDERR_FILENO))
        cli_warn(cli, "127.0.0.1:%" PRIu32 " leads to %s%s in the world", port,
                 args->path ? "" : "port ", strchr(cli->operands[0], ':') + 1);
    return status;
}

static void warn_of(cli_context *cli, const ew_forward_failure *failure)
{
    if (failure->count > 1)
        cli_warn(cli, "%s (the last of %" PRIu64 " clients)", failure->message, failure->count);
    else
        cli_warn(cli, "%s", failure->message);
}

static void *report_failures(void *user)
{
    const reporter *self = user;
    for (bool more = true; more;) {
        ew_op *op = ew_forward_next(self->forward, self->stop);
        more = ew_op_wait(op) == EW_OK;
        if (more)
            warn_of(self->cli, ew_op_forward_failure(op));
        ew_op_release(op);
    }
    return NULL;
}

/* A server that answers and exits leaves replies on their way. */
static int run_and_drain(cli_context *cli, ew_forward *forward)
{
    ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = (const char *const *)cli->operands + 1);
    int status = cli_run_streamed(cli, args, cli->json ? STDERR_FILENO : STDOUT_FILENO);
    ew_op *drain = ew_forward_drain(forward, cli->cancel);
    ew_op_wait(drain);
    ew_op_release(drain);
    return status;
}

static int carry_on(cli_context *cli, ew_forward *forward)
{
    reporter self = {cli, forward, ew_cancel_new(NULL, 0)};
    pthread_t thread;
    int error = self.stop ? cli_start_thread(&thread, report_failures, &self) : ENOMEM;
    if (error) {
        ew_cancel_release(self.stop);
        return cli_fail_errno(cli, error, "cannot start a thread");
    }
    int status = cli->operand_count > 1 ? run_and_drain(cli, forward) : cli_await_loss(cli);
    ew_cancel_request(self.stop);
    cli_join(thread);
    ew_cancel_release(self.stop);
    return status;
}

static int forward_main(cli_context *cli)
{
    ew_forward_args args = {.size = sizeof args};
    if (!cli_parse(cli, NULL, 1, CLI_ANY))
        return cli->status;
    if (!scan_route(cli->operands[0], &args))
        return cli_bad_usage(cli,
                             "needs LOCAL_PORT:PORT, such as 8080:3000, with ports up to 65535, or "
                             "LOCAL_PORT:./SOCKET, not '%s'",
                             cli->operands[0]);
    if (!cli_world(cli))
        return cli->status;
    ew_op *op = ew_port_forward(cli->world, &args, cli->cancel);
    int status = cli_wait(cli, op);
    ew_forward *forward = ew_op_take_forward(op);
    if (status == CLI_OK)
        status = announce(cli, &args, op);
    ew_op_release(op);
    if (status == CLI_OK)
        status = carry_on(cli, forward);
    ew_forward_close(forward);
    return status;
}

const cli_command cli_forward_command = {
    .name = "forward",
    .usage = "LOCAL_PORT:PORT [-- PROGRAM [ARGUMENT...]]",
    .summary = "Reach a server in the world from a port on this machine",
    .help = "It listens on 127.0.0.1, and first prints the port: with 0 for LOCAL_PORT, any free\n"
            "one. PORT is on the world's loopback, or is the path of a Unix socket if it has a\n"
            "slash. A client that the world refuses is reset, and that is said on stderr.\n"
            "\n"
            "It goes on until Ctrl-C, or until a remote world's link is lost. With a PROGRAM, it\n"
            "runs that in the same world, and ends with it and its exit status. With --json, the\n"
            "program's output goes to stderr.\n",
    .examples = "execworld --ssh build-box forward 8080:3000\n"
                "execworld --network loopback forward 3000:3000 -- npm run dev\n"
                "execworld --ssh build-box forward 0:/run/app.sock\n",
    .first_operand = "LOCAL_PORT:PORT",
    .run = forward_main,
};
