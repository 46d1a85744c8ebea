/* The command line. Parsing goes on after a mistake, because how to report it depends on --json and
 * on the command, which may come later. */
#include "cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct parser {
    cli_context *cli;
    const cli_option *own;
    cli_options world;
    cli_options general;
    char **next;
    bool options_ended;
} parser;

__attribute__((format(printf, 2, 3))) static void refuse(cli_context *cli, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (!*cli->refusal)
        vsnprintf(cli->refusal, sizeof cli->refusal, format, values);
    va_end(values);
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

bool cli_scan_number(const char **text, uint64_t *number)
{
    const char *start = *text;
    for (*number = 0; is_digit(**text); ++*text) {
        uint64_t digit = (uint64_t)(**text - '0');
        if (*number > (INT64_MAX - digit) / 10)
            return false;
        *number = *number * 10 + digit;
    }
    return *text > start;
}

bool cli_scan_mode(const char *text, uint32_t *mode)
{
    size_t digits = strspn(text, "01234567");
    unsigned long value = strtoul(text, NULL, 8);
    *mode = (uint32_t)value;
    return digits && !text[digits] && value <= 07777;
}

/* Rounds up, so that a very short time does not become zero, which means "never". */
static bool scan_seconds(const char *text, uint64_t *ms)
{
    uint64_t whole = 0;
    if (!(text[0] == '.' && is_digit(text[1])) && !cli_scan_number(&text, &whole))
        return false;
    *ms = whole * 1000;
    bool finer = false;
    if (*text == '.') {
        for (uint64_t scale = 100; is_digit(*++text); scale /= 10) {
            *ms += scale * (uint64_t)(*text - '0');
            finer |= !scale && *text != '0';
        }
    }
    *ms += finer;
    return !*text && whole <= UINT32_MAX;
}

int cli_find_name(const char *text, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (!strcmp(text, names[i]))
            return i;
    return -1;
}

static bool add_text(cli_texts *texts, const char *text)
{
    const char **items = realloc(texts->items, (texts->count + 2) * sizeof *items);
    if (!items)
        return false;
    items[texts->count++] = text;
    items[texts->count] = NULL;
    texts->items = items;
    return true;
}

/* NULL, or what the value should have been. */
static const char *store(const cli_option *option, const char *text)
{
    switch (option->kind) {
    case CLI_FLAG:
        *(bool *)option->value = true;
        return NULL;
    case CLI_SWITCH:
        *(uint32_t *)option->value = 1;
        return NULL;
    case CLI_TEXT:
        *(const char **)option->value = text;
        return NULL;
    case CLI_TEXTS:
        return add_text(option->value, text) ? NULL : "more memory";
    case CLI_NUMBER:
        return cli_scan_number(&text, option->value) && !*text ? NULL : "a whole number below 2^63";
    case CLI_SECONDS:
        return scan_seconds(text, option->value) ? NULL : "seconds, such as 30 or 0.5";
    default:
        return cli_scan_mode(text, option->value) ? NULL : "an octal mode, such as 644";
    }
}

static bool takes_value(const cli_option *option)
{
    return option->kind != CLI_FLAG && option->kind != CLI_SWITCH;
}

/* `attached` is the value that came in the same argument, if any. */
static void apply(parser *p, const cli_option *option, const char *attached)
{
    const char *text = attached;
    if (!takes_value(option) && text) {
        refuse(p->cli, "--%s takes no value", option->name);
        return;
    }
    if (takes_value(option) && !text) {
        if (!*p->next) {
            refuse(p->cli, "--%s needs a value", option->name);
            return;
        }
        text = *p->next++;
    }
    const char *wanted = store(option, text);
    if (wanted)
        refuse(p->cli, "--%s needs %s, not '%s'", option->name, wanted, text);
}

const cli_option *cli_find_option(const cli_option *table, const char *name, size_t length,
                                  char letter)
{
    for (; table && table->name; table++)
        if (name ? strlen(table->name) == length && !memcmp(table->name, name, length)
                 : table->letter == letter)
            return table;
    return NULL;
}

static const cli_option *find(const parser *p, const char *name, size_t length, char letter)
{
    const cli_option *option = cli_find_option(p->own, name, length, letter);
    if (!option)
        option = cli_find_option(p->world.items, name, length, letter);
    return option ? option : cli_find_option(p->general.items, name, length, letter);
}

static void read_long(parser *p, const char *name)
{
    size_t length = strcspn(name, "=");
    const cli_option *option = find(p, name, length, 0);
    if (option)
        apply(p, option, name[length] ? name + length + 1 : NULL);
    else
        refuse(p->cli, "unknown option --%.*s", (int)length, name);
}

static void read_letters(parser *p, const char *argument)
{
    for (const char *at = argument + 1; *at; at++) {
        const cli_option *option = find(p, NULL, 0, *at);
        if (!option) {
            refuse(p->cli, "unknown option %s", argument);
            return;
        }
        apply(p, option, takes_value(option) && at[1] ? at + 1 : NULL);
        if (takes_value(option))
            return;
    }
}

static void read_option(parser *p, const char *argument)
{
    cli_context *cli = p->cli;
    if (argument[1] == '-')
        read_long(p, argument + 2);
    else
        read_letters(p, argument);
    const char *value;
    const char *problem = cli_sandbox_apply(cli, &value);
    if (problem)
        refuse(cli, "%s, not '%s'", problem, value);
}

static parser new_parser(cli_context *cli, const cli_option *own, char **arguments)
{
    return (parser){.cli = cli,
                    .own = own,
                    .world = cli_world_options(cli),
                    .general = cli_general_options(cli),
                    .next = arguments};
}

/* Reads options up to the next operand, and returns that, or NULL at the end. */
static char *next_operand(parser *p)
{
    while (*p->next) {
        char *argument = *p->next++;
        if (p->options_ended || argument[0] != '-' || !argument[1])
            return argument;
        if (!strcmp(argument, "--"))
            p->options_ended = true;
        else
            read_option(p, argument);
    }
    return NULL;
}

/* Answers --help, --version or the first mistake, if there is one. */
static bool conclude(cli_context *cli)
{
    if (cli->help)
        cli->status = cli_print_help(cli);
    else if (cli->version)
        cli->status = cli_print_version(cli);
    else if (*cli->refusal)
        cli->status = cli_bad_usage(cli, "%s", cli->refusal);
    else
        return true;
    return false;
}

const cli_command *cli_command_named(const char *name)
{
    const cli_command *const *command = cli_commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

bool cli_parse_program(cli_context *cli, char **arguments)
{
    parser p = new_parser(cli, NULL, arguments);
    const char *name = next_operand(&p);
    if (name && !strcmp(name, "help")) {
        name = next_operand(&p);
        cli->help = !name || cli_command_named(name);
    }
    cli->operands = p.next;
    cli->command = name ? cli_command_named(name) : NULL;
    if (cli->command && !cli->help && !cli->version)
        return true;
    if (!name)
        refuse(cli, "no command given");
    else if (!cli->command)
        refuse(cli, "unknown command '%s'", name);
    return conclude(cli);
}

static void check_world_options(cli_context *cli)
{
    if (cli->ssh && cli->via)
        refuse(cli, "give --ssh or --via, not both");
    if (cli->via_sh && (cli->ssh || cli->via))
        refuse(cli, "give %s or --via-sh, not both", cli->ssh ? "--ssh" : "--via");
    if (cli->no_upload && !cli->ssh)
        refuse(cli, "--no-upload goes with --ssh");
    if (cli->upload_from && !cli_may_upload(cli))
        refuse(cli, "--upload-from goes with --via-sh, or with --ssh and no --no-upload or "
                    "--remote-command");
    if (!cli->ssh && (cli->ssh_config || cli->remote_command))
        refuse(cli, "--ssh-config and --remote-command go with --ssh");
    if (cli->resume_ms && !cli->ssh && !cli->via && !cli->via_sh)
        refuse(cli, "--resume goes with --ssh, --via or --via-sh");
    if (cli->delay_ms > UINT32_MAX)
        refuse(cli, "--delay needs at most %u milliseconds", UINT32_MAX);
}

cli_options cli_copy_options(const cli_option *table)
{
    cli_options copy = {0};
    size_t room = sizeof copy.items / sizeof *copy.items - 1;
    for (size_t i = 0; table && table[i].name && i < room; i++)
        copy.items[i] = table[i];
    return copy;
}

cli_options cli_options_of(const cli_command *command)
{
    cli_options options = {0};
    command->run(&(cli_context){.command = command, .describing = &options});
    return options;
}

bool cli_parse(cli_context *cli, const cli_option *options, size_t least, size_t most)
{
    if (cli->describing) {
        *cli->describing = cli_copy_options(options);
        cli->describing->most_operands = most;
        return false;
    }
    parser p = new_parser(cli, options, cli->operands);
    for (char *operand; (operand = next_operand(&p));) {
        cli->operands[cli->operand_count++] = operand;
        p.options_ended |= cli->command->runs_program;
    }
    cli->operands[cli->operand_count] = NULL;
    if (cli->operand_count < least)
        refuse(cli, "missing operand: %s %s", cli->command->name, cli->command->usage);
    if (cli->operand_count > most)
        refuse(cli, "unexpected operand '%s'", cli->operands[most]);
    check_world_options(cli);
    return conclude(cli);
}

bool cli_check_new_mode(cli_context *cli, uint32_t *mode)
{
    if (!*mode) {
        cli->status = cli_bad_usage(cli, "--mode cannot be 0; use chmod afterwards");
        return false;
    }
    if (*mode == UINT32_MAX)
        *mode = 0;
    return true;
}
