/* execworld manual: the man page, from the same tables as --help. */
#include "cli.h"

#include <ctype.h>
#include <string.h>

static const char opening[] =
    ".TH EXECWORLD 1 \"\" \"libexecworld\" \"User Commands\"\n"
    ".nr HY 0\n"
    ".nh\n"
    ".ad l\n"
    ".SH NAME\n"
    "execworld \\- work with the files and programs of this machine, or of another\n"
    ".SH SYNOPSIS\n"
    ".B execworld\n"
    "[WORLD OPTIONS] [\\-\\-json] COMMAND [OPTIONS] [OPERANDS]\n";

static const char description[] =
    "An execution world is a filesystem and a process table that agree on paths. execworld opens\n"
    "one, carries out a command in it, and closes it. The commands behave alike on this machine,\n"
    "through ssh, and in a container. Whatever a command starts is gone when execworld exits,\n"
    "even a program that has detached itself. What the kernel cannot confine as asked does not\n"
    "run.\n"
    "\n"
    "Paths belong to the world. A relative one starts from the world's directory, and ~/ is the\n"
    "world's home. Options may stand before or after operands, except that those of run end at\n"
    "the program's name. -- ends the options. SECONDS may have a fraction.\n";

static const char output[] =
    "An error is one line on standard error. In errors and in printed names, control characters,\n"
    "backslashes and bytes that are not UTF-8 appear as \\n, \\r, \\t, \\\\ and \\xHH.\n"
    "\n"
    "With --json each result is one object on one line of standard output, and an error is\n"
    "  {\"error\":{\"code\":\"not_found\",\"message\":\"...\"}}\n"
    "\n"
    "JSON is always valid UTF-8. Where a field x would not be, it shows U+FFFD, and x_bytes holds\n"
    "the exact bytes, percent-encoded.\n";

static const char exit_status[] =
    "run, forward and search have their own, given above. Other commands exit with 0, with 1 on\n"
    "failure, with 2 on bad usage,\n"
    "and silently with 141 when the reader of their output has gone.\n"
    "\n"
    "SIGINT, SIGQUIT, SIGTERM and SIGHUP cancel the work, end what it started, and give 128+N.\n"
    "Another of them, a second or more later, exits without waiting for that.\n";

typedef struct page {
    ewi_buffer roff;
    bool failed;
} page;

static void add_roff(page *p, const char *roff)
{
    p->failed |= !ewi_buffer_append_text(&p->roff, roff);
}

/* Escapes what roff would act on or would turn into a character that no shell accepts. */
static void add_span(page *p, const char *text, size_t length)
{
    static const char special[] = "\\-'`~^\"";
    static const char *const escapes[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                          "\\(ti", "\\(ha", "\\(dq"};
    if (*text == '.')
        add_roff(p, "\\&");
    for (size_t i = 0; i < length; i++) {
        const char *found = strchr(special, text[i]);
        add_roff(p, found ? escapes[found - special] : (char[]){text[i], 0});
    }
}

static void add_text(page *p, const char *text)
{
    add_span(p, text, strlen(text));
}

/* Prose is filled. Indented lines, or all of them if `literal`, are shown as they are. */
static void add_lines(page *p, const char *lines, bool literal)
{
    bool showing = false;
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        if (showing != (literal || *lines == ' ')) {
            showing = !showing;
            add_roff(p, showing ? ".RS 2\n.EX\n" : ".EE\n.RE\n");
        }
        lines += strspn(lines, " ");
        add_span(p, lines, (size_t)(end - lines));
        add_roff(p, lines == end ? ".PP\n" : "\n");
    }
    if (showing)
        add_roff(p, ".EE\n.RE\n");
}

static void add_options(page *p, cli_options options)
{
    for (const cli_option *option = options.items; option->name; option++) {
        add_roff(p, ".TP\n\\fB");
        if (option->letter)
            add_text(p, (char[]){'-', option->letter, ',', ' ', 0});
        add_text(p, "--");
        add_text(p, option->name);
        if (option->takes) {
            add_roff(p, islower((unsigned char)*option->takes) ? " " : " \\fI");
            add_text(p, option->takes);
        }
        add_roff(p, "\\fR\n");
        add_text(p, option->help);
        add_text(p, cli_option_note(option));
        add_roff(p, "\n");
    }
}

static void add_command(page *p, const cli_command *command)
{
    add_roff(p, ".SS ");
    add_text(p, command->name);
    add_roff(p, " \\fR");
    add_text(p, command->usage);
    add_roff(p, "\n");
    add_text(p, command->summary);
    add_roff(p, ".\n");
    if (command->help) {
        add_roff(p, ".PP\n");
        add_lines(p, command->help, false);
    }
    add_options(p, cli_options_of(command));
    add_roff(p, ".PP\nExamples:\n");
    add_lines(p, command->examples, true);
}

static int manual_main(cli_context *cli)
{
    if (!cli_parse(cli, NULL, 0, 0))
        return cli->status;
    page p = {0};
    add_roff(&p, opening);
    add_roff(&p, ".SH DESCRIPTION\n");
    add_lines(&p, description, false);
    add_roff(&p, ".SH EXAMPLES\n");
    add_lines(&p, cli_examples, true);
    add_roff(&p, ".SH OPTIONS\nThese may stand before or after the command's name.\n");
    add_options(&p, cli_world_options(cli));
    add_options(&p, cli_general_options(cli));
    add_roff(&p, ".SH COMMANDS\n");
    for (const cli_command *const *each = cli_commands; *each; each++)
        add_command(&p, *each);
    add_roff(&p, ".SH OUTPUT\n");
    add_lines(&p, output, false);
    add_roff(&p, ".SH EXIT STATUS\n");
    add_lines(&p, exit_status, false);
    add_roff(&p, ".SH SEE ALSO\n.BR ssh (1),\n.BR timeout (1),\n.BR landlock (7)\n");
    int status = p.failed ? cli_fail_memory(cli) : cli_print(cli, p.roff.data, p.roff.length);
    ewi_buffer_free(&p.roff);
    return status;
}

const cli_command cli_manual_command = {
    .name = "manual",
    .usage = "",
    .summary = "Print the man page, in roff",
    .examples = "execworld manual | man -l -\n",
    .run = manual_main,
};
