/* execworld shell. */
#include "shell.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_JSON_TIMEOUT_MS = 60000,
    /* How often a command that runs on has its output shown, without --json. */
    PROGRESS_MS = 100
};

/* Rendered text may change until the command ends or waits, so it is shown only then. */
static uint64_t progress_ms(const cli_session *session)
{
    return session->rendered ? 0 : PROGRESS_MS;
}

static int print_output(cli_context *cli, const ew_shell_reply *reply)
{
    int status = cli_print(cli, reply->output, reply->gap);
    if (status == CLI_OK && reply->dropped)
        status = cli_printf(cli, "\n[%llu bytes dropped]\n", (unsigned long long)reply->dropped);
    if (status == CLI_OK)
        status = cli_print(cli, reply->output + reply->gap, reply->output_length - reply->gap);
    if (status == CLI_OK && reply->exit_code > 0)
        dprintf(STDERR_FILENO, "[exit %d]\n", reply->exit_code);
    if (status == CLI_OK && reply->spill_path)
        dprintf(STDERR_FILENO, "[all of that output is in %s]\n", reply->spill_path);
    if (status == CLI_OK && reply->restarted)
        dprintf(STDERR_FILENO, "[bash has exited, and was restarted]\n");
    return status;
}

/* Takes `op`, and shows output until the command ends or wants input. */
static int follow(const cli_session *session, ew_op *op, uint32_t *state)
{
    cli_context *cli = session->cli;
    const ew_shell_wait_args *args = EW_ARGS(ew_shell_wait_args, .no_poll = session->no_poll,
                                             .timeout_ms = progress_ms(session));
    for (;; op = ew_shell_wait(session->shell, args, cli->cancel)) {
        int status = cli_wait(cli, op);
        if (status == CLI_OK) {
            *state = ew_op_shell_reply(op)->state;
            status = print_output(cli, ew_op_shell_reply(op));
        }
        ew_op_release(op);
        if (status != CLI_OK || *state != EW_SHELL_RUNNING)
            return status;
    }
}

/* A line is input while a program waits for some, and otherwise a command. */
static int obey_line(const cli_session *session, const char *line, size_t length, uint32_t *state)
{
    cli_context *cli = session->cli;
    if (memchr(line, '\0', length))
        return cli_fail(cli, EW_INVALID, "a line of input holds a NUL byte");
    length -= line[length - 1] == '\n';
    length -= length && line[length - 1] == '\r';
    char *text = strndup(line, length);
    if (!text)
        return cli_fail_memory(cli);
    const ew_shell_send_args *keys =
        EW_ARGS(ew_shell_send_args, .text = text, .keys = (const char *const[]){"Enter", NULL},
                .no_poll = session->no_poll, .timeout_ms = progress_ms(session));
    const ew_shell_run_args *command =
        EW_ARGS(ew_shell_run_args, .command = text, .no_poll = session->no_poll,
                .timeout_ms = progress_ms(session));
    ew_op *op = *state == EW_SHELL_WAITING ? ew_shell_send(session->shell, keys, cli->cancel)
                                           : ew_shell_run(session->shell, command, cli->cancel);
    free(text);
    return follow(session, op, state);
}

static int converse(const cli_session *session)
{
    cli_lines lines = {0};
    uint32_t state = EW_SHELL_DONE;
    int status = CLI_OK;
    while (status == CLI_OK && state != EW_SHELL_EXITED) {
        const char *line;
        size_t length;
        status = cli_next_line(session->cli, &lines, &line, &length);
        if (status != CLI_OK || !length)
            break;
        status = obey_line(session, line, length, &state);
    }
    ewi_buffer_free(&lines.held);
    return status;
}

static uint32_t cells(uint64_t number)
{
    return number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

static int open_and_converse(cli_session *session, const ew_shell_args *args)
{
    cli_context *cli = session->cli;
    ew_op *op = ew_shell_open(cli->world, args, cli->cancel);
    int status = cli_wait(cli, op);
    session->shell = ew_op_take_shell(op);
    ew_op_release(op);
    if (status == CLI_OK)
        status = cli->json ? cli_serve_requests(session) : converse(session);
    ew_shell_close(session->shell);
    return status;
}

static int shell_main(cli_context *cli)
{
    cli_session session = {.cli = cli, .timeout_ms = DEFAULT_JSON_TIMEOUT_MS};
    ew_shell_args args = {.size = sizeof args};
    cli_texts env = {0};
    cli_texts unset = {0};
    cli_texts startup_files = {0};
    uint64_t rows = 0;
    uint64_t columns = 0;
    const cli_option options[] = {
        {"cwd", &args.cwd, CLI_TEXT, 0, "DIR", "where the shell starts"},
        {"env", &env, CLI_TEXTS, 0, "NAME=VALUE", "set a variable"},
        {"unset", &unset, CLI_TEXTS, 0, "NAME", "leave a variable out"},
        {"source", &startup_files, CLI_TEXTS, 0, "FILE",
         "a startup file, such as ~/.bashrc; none is read otherwise"},
        {"bash", &args.program, CLI_TEXT, 0, "PROGRAM", "the bash to run"},
        {"rows", &rows, CLI_NUMBER, 0, "N", "the terminal's height (default 24)"},
        {"columns", &columns, CLI_NUMBER, 0, "N", "the terminal's width (default 80)"},
        {"scrollback", &args.scrollback_bytes, CLI_NUMBER, 0, "BYTES",
         "how much of the latest text is kept (default 1048576)"},
        {"timeout", &session.timeout_ms, CLI_SECONDS, 0, "SECONDS",
         "the timeout of a request that names none (default 60; 0: never)"},
        {"no-poll", &session.no_poll, CLI_SWITCH, 0, NULL,
         "a program that only polls the terminal is not waiting"},
        {"unattended", &args.unattended, CLI_SWITCH, 0, NULL,
         "keep pagers, editors, colour and credential prompts away; use UTF-8 if no locale is set"},
        {"rendered", &args.rendered, CLI_SWITCH, 0, NULL,
         "give what a person would be left looking at"},
        {"restart", &args.restart, CLI_SWITCH, 0, NULL,
         "when bash exits, go on with its directory and exports"},
        {"spill", &args.spill, CLI_SWITCH, 0, NULL,
         "keep output that is too long for a reply in a file, named in spill_path"},
        {0},
    };
    bool ready = cli_parse(cli, options, 0, 0) && cli_world(cli);
    args.env = env.items;
    args.unset = unset.items;
    args.startup_files = startup_files.items;
    session.rendered = args.rendered;
    args.rows = cells(rows);
    args.columns = cells(columns);
    int status = ready ? open_and_converse(&session, &args) : cli->status;
    free(env.items);
    free(unset.items);
    free(startup_files.items);
    return status;
}

const cli_command cli_shell_command = {
    .name = "shell",
    .usage = "[OPTIONS]",
    .summary = "Keep one bash, and say when each command is done or wants input",
    .help =
        "Each line of stdin is a command or, while a program waits, its input. A status other\n"
        "than 0 is noted on stderr. At the end of stdin the shell and its jobs are ended.\n"
        "\n"
        "With --json each line is a request, and gets one line in reply:\n"
        "  {\"run\":\"make\"}       start a command\n"
        "  {\"send\":\"yes\\n\"}     type to it; \"paste\":true marks the text as a paste\n"
        "  {\"keys\":[\"C-d\"]}     press keys, alone or after \"send\"\n"
        "  {\"wait\":true}        wait again; with \"until_output\":true, for any new output\n"
        "  {\"interrupt\":true}   send SIGINT\n"
        "  {\"kill\":true}        kill the command and all that it started\n"
        "Those take \"timeout\", \"no_poll\" and \"until\", a text to wait for. They reply with\n"
        "the new \"output\" and a \"state\": done (with \"exit_code\" and \"cwd\"), waiting (for\n"
        "input), running (the timeout passed, and nothing was killed) or exited. An interrupt or "
        "a\n"
        "kill does not wait for the timeout of the request before it. The others are:\n"
        "  {\"screen\":true}\n"
        "  {\"scrollback\":true}  with \"first_line\" and \"max_lines\", if wanted\n"
        "  {\"resize\":true,\"rows\":50,\"columns\":120}\n",
    .examples = "printf 'cd src\\nls\\n' | execworld shell\n"
                "echo '{\"run\":\"make test\",\"timeout\":30}' | execworld --json shell\n",
    .run = shell_main,
};
