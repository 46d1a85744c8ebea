/* The options that every command takes. */
#include "cli.h"

#define MODES "read-only|workspace-write|full"

cli_options cli_world_options(cli_context *cli)
{
    cli_sandbox *sandbox = &cli->sandbox;
    const cli_option items[] = {
        {"ssh", &cli->ssh, CLI_TEXT, 0, "HOST",
         "use HOST, through your own ssh; it must log in without a prompt; if HOST has no "
         "execworld, one is uploaded to its ~/.cache/execworld"},
        {"ssh-config", &cli->ssh_config, CLI_TEXT, 0, "FILE", "the configuration for that ssh"},
        {"remote-command", &cli->remote_command, CLI_TEXT, 0, "PATH",
         "where execworld is on HOST; nothing is then uploaded"},
        {"no-upload", &cli->no_upload, CLI_FLAG, 0, NULL,
         "use only an execworld that is already on HOST"},
        {"via-sh", &cli->via_sh, CLI_TEXT, 0, "COMMAND",
         "use the machine whose sh this line leads to, such as 'docker exec -i box sh'; the server "
         "is uploaded"},
        {"upload-from", &cli->upload_from, CLI_TEXT, 0, "DIR",
         "where execworld-linux-x86_64 and its like are; by default they are beside this program, "
         "or a static one uploads itself"},
        {"via", &cli->via, CLI_TEXT, 0, "COMMAND",
         "use the `execworld serve` that this sh line leads to"},
        {"resume", &cli->resume_ms, CLI_SECONDS, 0, "SECONDS",
         "keep the far side that long after the link drops, and reconnect"},
        {"delay", &cli->delay_ms, CLI_NUMBER, 0, "MS",
         "hold every operation back, to show how a slow world behaves"},
        {"sandbox", &sandbox->mode, CLI_TEXT, 0, MODES,
         "what may be changed; read-only allows a private temporary directory, workspace-write "
         "also the workspace and /dev/shm, and full (the default) anything"},
        {"workspace", &cli->policy.workspace, CLI_TEXT, 0, "DIR",
         "the world's directory, writable under workspace-write; by default the current one, or "
         "the server's"},
        {"writable", &sandbox->writable, CLI_TEXTS, 0, "PATH",
         "another directory, or a file, that workspace-write allows"},
        {"writable-git", &cli->policy.writable_git, CLI_SWITCH, 0, NULL,
         "also allow the repository's git directory, which a worktree needs"},
        {"hide", &sandbox->hide, CLI_TEXTS, 0, "PATH",
         "let nothing read or change PATH; it may be a pattern, such as '**/.env' or '*.pem'"},
        {"hide-credentials", &cli->policy.hide_credentials, CLI_SWITCH, 0, NULL,
         "hide ~/.ssh, ~/.aws and the other usual stores"},
        {"protect", &sandbox->protect, CLI_TEXTS, 0, "PATH",
         "let nothing change, replace or move PATH, even in the workspace"},
        {"protect-git", &sandbox->protect_git, CLI_TEXT, 0, "none|hooks|all",
         "protect git's hooks and config, or all of .git"},
        {"network", &sandbox->network, CLI_TEXT, 0, "full|loopback|none",
         "all of the network (the default), a private loopback, or nothing"},
        {"no-network", &sandbox->no_network, CLI_FLAG, 0, NULL,
         "the same as --network none; it shuts out Unix sockets too"},
        {"allow-host", &sandbox->hosts, CLI_TEXTS, 0, "HOST[:PORT]",
         "a private loopback, and this host through a proxy; it is a name, *.DOMAIN or an address"},
        {"max-processes", &cli->policy.max_processes, CLI_NUMBER, 0, "N",
         "kill a command that has more processes"},
        {"max-memory", &sandbox->max_memory, CLI_TEXT, 0, "BYTES",
         "kill a command that has more memory in all; it may end in K, M, G or T"},
        {"ceiling", &sandbox->ceiling, CLI_TEXT, 0, MODES,
         "make the other sandbox options only a default; an rpc call may ask for up to this mode, "
         "and for any network"},
        {"allow-ptys", &cli->policy.allow_ptys, CLI_SWITCH, 0, NULL,
         "let confined programs open terminals of their own; that exposes your other terminals to "
         "them"},
        {0},
    };
    return cli_copy_options(items);
}

cli_options cli_general_options(cli_context *cli)
{
    const cli_option items[] = {
        {"json", &cli->json, CLI_FLAG, 0, NULL,
         "print results and errors as one JSON object a line"},
        {"help", &cli->help, CLI_FLAG, 'h', NULL,
         "show the commands or, after a command's name, its own help"},
        {"version", &cli->version, CLI_FLAG, 0, NULL, "show the version"},
        {0},
    };
    return cli_copy_options(items);
}
