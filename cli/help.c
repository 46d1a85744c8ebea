#include "cli.h"

static const char introduction[] =
    "Usage: execworld [WORLD OPTIONS] [--json] COMMAND ...\n"
    "\n"
    "Works with the files and programs of an execution world: this machine, or another one.\n"
    "\n"
    "Commands:\n";

static const char details[] =
    "\n"
    "World options, before or after the command's name:\n"
    "  --ssh HOST             use HOST, through your own ssh\n"
    "  --ssh-config FILE      the configuration for that ssh\n"
    "  --remote-command PATH  where execworld is on HOST (default: in its PATH, or uploaded)\n"
    "  --no-upload            use only an execworld that is already on HOST\n"
    "  --via-sh 'COMMAND'     use the machine whose sh this line leads to, and upload the server\n"
    "  --upload-from DIR      where the servers to upload are (default: beside this program)\n"
    "  --via 'COMMAND'        use the `execworld serve` that this sh line leads to\n"
    "  --delay MS             hold every operation back, to show how a slow world behaves\n"
    "  --sandbox MODE         read-only, workspace-write or full (default)\n"
    "  --workspace DIR        the world's directory, writable under workspace-write\n"
    "  --writable PATH        another directory, or a file, that is; may be repeated\n"
    "  --writable-git         and so is the git directory of a worktree\n"
    "  --hide PATH            not readable; may be repeated, or be a pattern: '**/.env', '*.pem'\n"
    "  --hide-credentials     hide ~/.ssh, ~/.aws and the other usual stores\n"
    "  --protect PATH         not changeable, even in the workspace; may be repeated\n"
    "  --protect-git WHAT     protect git's hooks (and config), or all of .git\n"
    "  --network MODE         full (default), loopback (a private one) or none\n"
    "  --no-network           the same as --network none\n"
    "  --allow-host HOST[:PORT]  loopback, and this host through a proxy; may be repeated\n"
    "  --max-processes N      kill a command that has more processes\n"
    "  --max-memory BYTES     kill a command that has more memory in all, such as 2G\n"
    "  --ceiling MODE         make all these a default, which an rpc call may widen up to MODE\n"
    "  --allow-ptys           let confined programs open terminals of their own\n"
    "\n"
    "Other options:\n"
    "  --json                 print results and errors as one JSON object a line\n"
    "  -h, --help             show this, or after a command's name, its own help\n"
    "  --version              show the version\n"
    "\n"
    "The exit status is 0, 1 on failure or 2 on bad usage; run has its own.\n"
    "\n"
    "Examples:\n"
    "  execworld run --timeout 60 -- make test\n"
    "  execworld --sandbox workspace-write --no-network run -- ./configure\n"
    "  execworld edit --old 'port = 80' --new 'port = 8080' app.conf\n"
    "  execworld --ssh build-box --json read --lines 1:40 src/main.c\n";

int cli_print_help(cli_context *cli)
{
    const cli_command *one = cli->command;
    if (one)
        return cli_printf(cli, "Usage: execworld [WORLD OPTIONS] [--json] %s%s%s\n\n%s.\n\n%s",
                          one->name, *one->usage ? " " : "", one->usage, one->summary, one->help);
    ewi_buffer text = {0};
    bool ok = ewi_buffer_append_text(&text, introduction);
    for (const cli_command *const *each = cli_commands; ok && *each; each++)
        ok = ewi_buffer_printf(&text, "  %-9s%s\n", (*each)->name, (*each)->summary);
    ok = ok && ewi_buffer_append_text(&text, details);
    int status = ok ? cli_print(cli, text.data, text.length) : cli_fail_memory(cli);
    ewi_buffer_free(&text);
    return status;
}

int cli_print_version(cli_context *cli)
{
    if (!cli->json)
        return cli_printf(cli, "execworld %s\n", ew_version());
    ewi_json json = {0};
    ewi_json_text(&json, "version", ew_version());
    return cli_json_print(cli, &json);
}
