#include "cli.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static int run_command(cli_context *cli, char **arguments)
{
    if (!cli_parse_program(cli, arguments))
        return cli->status;
    int status = cli_close_world(cli, cli->command->run(cli));
    /* NFS, FUSE and quotas may report a full disk only when the file is closed. */
    int copy = status == CLI_OK ? dup(STDOUT_FILENO) : -1;
    if (copy >= 0 && close(copy) != 0) {
        cli->json = false;
        status = cli_fail_errno(cli, errno, "stdout");
    }
    return status != CLI_OK && cli_interrupted() ? CLI_SIGNALLED + cli_interrupted() : status;
}

/* glibc gives free memory back once there is twice as much as the largest mapped block that it has
 * seen freed. A stream's writes in flight would be faulted in anew again and again. */
static void keep_freed_memory(void)
{
    void *volatile block = malloc(4 << 20);
    free(block);
}

int main(int argc, char **argv)
{
    cli_context cli = {.policy.size = sizeof(ew_policy)};
    keep_freed_memory();
    if (!cli_plug_stdio())
        return cli_fail_errno(&cli, errno, "/dev/null");
    cli.cancel = ew_cancel_new(NULL, 0);
    int status;
    if (cli.cancel && cli_watch_signals(cli.cancel)) {
        status = run_command(&cli, argv + (argc > 0));
        cli_unwatch_signals();
    } else {
        status = cli_fail_errno(&cli, errno, "cannot start");
    }
    ew_cancel_release(cli.cancel);
    cli_sandbox_free(&cli.sandbox);
    return status;
}
