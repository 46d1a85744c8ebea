/* --help and --version. */
#include "cli.h"

#include <string.h>

enum {
    HELP_COLUMN = 25,
    LINE_WIDTH = 100
};

static const char introduction[] =
    "Usage: execworld [WORLD OPTIONS] [--json] COMMAND ...\n"
    "\n"
    "Works with the files and programs of an execution world: this machine, or another one.\n"
    "The exit status is 0, 1 on failure or 2 on bad usage; run and search have their own.\n"
    "\n"
    "Commands:\n";

const char cli_examples[] = "execworld run --timeout 60 -- make test\n"
                            "execworld --sandbox workspace-write --no-network run -- ./configure\n"
                            "execworld edit --old 'port = 80' --new 'port = 8080' app.conf\n"
                            "execworld --ssh build-box --json read --lines 1:40 src/main.c\n";

const char *cli_option_note(const cli_option *option)
{
    return option->kind == CLI_TEXTS ? "; may be repeated" : "";
}

/* Fills the right-hand column with `words`, on a line that has `column` characters so far. */
static bool append_wrapped(ewi_buffer *text, size_t column, const char *words)
{
    bool ok = true;
    for (bool first = true; ok && *words; first = false) {
        size_t length = strcspn(words, " ");
        if (first ? column + 2 > HELP_COLUMN : column + 1 + length > LINE_WIDTH) {
            ok = ewi_buffer_append_text(text, "\n");
            column = 0;
        }
        size_t gap = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
        ok = ok && ewi_buffer_printf(text, "%*s%.*s", (int)gap, "", (int)length, words);
        column += gap + length;
        words += length + (words[length] == ' ');
    }
    return ok && ewi_buffer_append_text(text, "\n");
}

static bool append_option(ewi_buffer *text, const cli_option *option)
{
    size_t start = text->length;
    ewi_buffer words = {0};
    bool ok = ewi_buffer_append_text(text, "  ") &&
              (!option->letter || ewi_buffer_printf(text, "-%c, ", option->letter)) &&
              ewi_buffer_printf(text, "--%s", option->name) &&
              (!option->takes || ewi_buffer_printf(text, " %s", option->takes)) &&
              ewi_buffer_printf(&words, "%s%s", option->help, cli_option_note(option)) &&
              append_wrapped(text, text->length - start, words.data);
    ewi_buffer_free(&words);
    return ok;
}

static bool append_options(ewi_buffer *text, const char *heading, cli_options options)
{
    bool ok = !options.items[0].name || ewi_buffer_printf(text, "\n%s:\n", heading);
    for (const cli_option *option = options.items; ok && option->name; option++)
        ok = append_option(text, option);
    return ok;
}

static bool append_examples(ewi_buffer *text, const char *lines)
{
    bool ok = ewi_buffer_append_text(text, "\nExamples:\n");
    for (const char *end; ok && (end = strchr(lines, '\n')); lines = end + 1)
        ok = ewi_buffer_printf(text, "  %.*s\n", (int)(end - lines), lines);
    return ok;
}

static bool append_command_help(ewi_buffer *text, const cli_command *command)
{
    return ewi_buffer_printf(text, "Usage: execworld [WORLD OPTIONS] [--json] %s%s%s\n\n%s.\n",
                             command->name, *command->usage ? " " : "", command->usage,
                             command->summary) &&
           (!command->help || ewi_buffer_printf(text, "\n%s", command->help)) &&
           append_options(text, "Options", cli_options_of(command)) &&
           append_examples(text, command->examples);
}

static bool append_program_help(ewi_buffer *text, cli_context *cli)
{
    bool ok = ewi_buffer_append_text(text, introduction);
    for (const cli_command *const *each = cli_commands; ok && *each; each++)
        ok = ewi_buffer_printf(text, "  %-13s%s\n", (*each)->name, (*each)->summary);
    return ok &&
           append_options(text, "World options, before or after the command's name",
                          cli_world_options(cli)) &&
           append_options(text, "Other options", cli_general_options(cli)) &&
           append_examples(text, cli_examples);
}

int cli_print_help(cli_context *cli)
{
    ewi_buffer text = {0};
    bool ok =
        cli->command ? append_command_help(&text, cli->command) : append_program_help(&text, cli);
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
