/* execworld stat, resolve, ls and info. */
#include "cli.h"

#include <inttypes.h>
#include <time.h>

static const char *const size_rename[] = {"bytes", "size", NULL};

static const char *type_name(uint32_t type)
{
    static const char *const names[] = {"absent", "file",   "directory", "symlink",
                                        "fifo",   "socket", "device"};
    return type < sizeof names / sizeof *names ? names[type] : "unknown";
}

static bool add_line(ewi_buffer *out, const char *label, const char *text)
{
    return !text || (ewi_buffer_printf(out, "%s: ", label) && cli_escape(out, text) &&
                     ewi_buffer_append_text(out, "\n"));
}

/* Prints `text` if it could be built, and frees it. */
static int print_built(cli_context *cli, ewi_buffer *text, bool built)
{
    int status = built ? cli_print(cli, text->data, text->length) : cli_fail_memory(cli);
    ewi_buffer_free(text);
    return status;
}

static bool describe_file(ewi_buffer *out, const ew_stat *file)
{
    if (!add_line(out, "path", file->path) || !add_line(out, "uri", file->uri) ||
        !add_line(out, "type", type_name(file->type)))
        return false;
    if (file->type == EW_FILE_ABSENT)
        return true;
    char modified[64] = "unknown";
    time_t seconds = file->mtime_ns / 1000000000 - (file->mtime_ns % 1000000000 < 0);
    struct tm parts;
    if (gmtime_r(&seconds, &parts))
        strftime(modified, sizeof modified, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return ewi_buffer_printf(out, "size: %" PRIu64 "\nmode: %04o\nlinks: %u\nmodified: %s\n",
                             file->bytes, file->mode, file->links, modified) &&
           add_line(out, "version", file->version);
}

static bool describe_path(ewi_buffer *out, const ew_op *op, bool uri)
{
    if (ew_op_stat(op))
        return describe_file(out, ew_op_stat(op));
    return cli_escape(out, uri ? ew_op_path(op)->uri : ew_op_path(op)->path) &&
           ewi_buffer_append_text(out, "\n");
}

static int examine(cli_context *cli, ew_op *(*call)(ew_world *, const ew_path_args *, ew_cancel *))
{
    ew_path_args args = {.size = sizeof args};
    bool uri = false;
    const cli_option options[] = {
        {"no-follow", &args.no_follow, CLI_SWITCH, 0, NULL,
         "do not follow a symbolic link at the end of the path"},
        {call == ew_fs_resolve ? "uri" : NULL, &uri, CLI_FLAG, 0, NULL, "print it as a file: URI"},
        {0},
    };
    if (!cli_parse(cli, options, 1, 1) || !cli_world(cli))
        return cli->status;
    args.path = cli->operands[0];
    ew_op *op = call(cli->world, &args, cli->cancel);
    if (cli->json || ew_op_wait(op) != EW_OK)
        return cli_complete(cli, op, size_rename);
    ewi_buffer text = {0};
    int status = print_built(cli, &text, describe_path(&text, op, uri));
    ew_op_release(op);
    return status;
}

static int stat_main(cli_context *cli)
{
    return examine(cli, ew_fs_stat);
}

const cli_command cli_stat_command = {
    .name = "stat",
    .usage = "[--no-follow] PATH",
    .summary = "Print a file's type, size, mode and version",
    .help = "A path that does not exist is no failure: its type is absent.\n",
    .examples = "execworld stat Makefile\n"
                "execworld --json stat Makefile | jq -r .version\n",
    .run = stat_main,
};

static int resolve_main(cli_context *cli)
{
    return examine(cli, ew_fs_resolve);
}

const cli_command cli_resolve_command = {
    .name = "resolve",
    .usage = "[--no-follow] [--uri] PATH",
    .summary = "Print a canonical path, which need not exist",
    .examples = "execworld --ssh build-box resolve '~/project'\n",
    .run = resolve_main,
};

static int print_entries(cli_context *cli, const ew_listing *listing, bool detailed)
{
    ewi_buffer text = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < listing->count; i++) {
        const ew_entry *entry = listing->entries[i];
        ok = (!detailed || ewi_buffer_printf(&text, "%-9s %12" PRIu64 " ", type_name(entry->type),
                                             entry->bytes)) &&
             cli_escape(&text, entry->name) && ewi_buffer_append_text(&text, "\n");
    }
    return print_built(cli, &text, ok);
}

static int list_pages(cli_context *cli, ewi_json *json, bool detailed)
{
    ew_list_args args = {.size = sizeof args, .path = cli->operands[0] ? cli->operands[0] : "."};
    ew_op *op = NULL;
    int status;
    do {
        ew_op *next = ew_fs_list(cli->world, &args, cli->cancel);
        ew_op_release(op);
        op = next;
        if ((status = cli_wait(cli, op)) != CLI_OK)
            break;
        if (cli->json)
            cli_json_items(json, ewi_jtext_get(cli_json_of(json, op), "entries"), size_rename);
        else
            status = print_entries(cli, ew_op_listing(op), detailed);
        args.cursor = ew_op_listing(op)->cursor;
    } while (status == CLI_OK && args.cursor);
    ew_op_release(op);
    return status;
}

static int ls_main(cli_context *cli)
{
    bool detailed = false;
    const cli_option options[] = {
        {"long", &detailed, CLI_FLAG, 'l', NULL, "put the type and size before each name"}, {0}};
    if (!cli_parse(cli, options, 0, 1) || !cli_world(cli))
        return cli->status;
    ewi_json json = {0};
    ewi_json_open(&json, "entries", '[');
    int status = list_pages(cli, &json, detailed);
    ewi_json_close(&json, ']');
    if (status == CLI_OK && cli->json)
        status = cli_json_print(cli, &json);
    ewi_buffer_free(&json.text);
    return status;
}

const cli_command cli_ls_command = {
    .name = "ls",
    .usage = "[-l] [PATH]",
    .summary = "List every entry of a directory, in byte order",
    .examples = "execworld ls -l src\n"
                "execworld --json ls | jq -r '.entries[].name'\n",
    .run = ls_main,
};

/* One description, in both forms. */
typedef struct facts {
    ewi_json json;
    ewi_buffer text;
    bool failed;
} facts;

static void add_fact(facts *f, const char *key, const char *text)
{
    ewi_json_text(&f->json, key, text);
    f->failed |= !add_line(&f->text, key, text);
}

static void add_facts(facts *f, const char *key, const char *const *texts)
{
    ewi_json_open(&f->json, key, '[');
    f->failed |= !ewi_buffer_printf(&f->text, "%s:", key);
    for (; texts && *texts; texts++) {
        ewi_json_text(&f->json, NULL, *texts);
        f->failed |= !ewi_buffer_append_text(&f->text, " ") || !cli_escape(&f->text, *texts);
    }
    ewi_json_close(&f->json, ']');
    f->failed |= !ewi_buffer_append_text(&f->text, "\n");
}

static void add_policy(facts *f, const ew_policy *policy)
{
    add_fact(f, "sandbox", cli_sandbox_name(policy));
    add_fact(f, "workspace", policy->workspace);
    add_facts(f, "writable", policy->roots);
    ewi_json_flag(&f->json, "network", !policy->no_network);
    const char *reach = policy->no_network ? "no" : policy->loopback ? "loopback" : "yes";
    f->failed |= !add_line(&f->text, "network", reach);
    ewi_json_flag(&f->json, "loopback", policy->loopback);
    add_facts(f, "hosts", policy->allow_hosts);
    add_facts(f, "hidden", policy->hide);
    add_facts(f, "protected", policy->protect);
}

static int info_main(cli_context *cli)
{
    if (!cli_parse(cli, NULL, 0, 0) || !cli_world(cli))
        return cli->status;
    const ew_info *info = ew_world_info(cli->world);
    facts f = {0};
    add_fact(&f, "label", info->label);
    add_fact(&f, "os", info->os);
    add_fact(&f, "arch", info->arch);
    add_fact(&f, "cwd", info->cwd);
    add_fact(&f, "home", info->home);
    add_fact(&f, "temp", info->temp);
    add_fact(&f, "shell", info->shell);
    if (info->policy)
        add_policy(&f, info->default_policy ? info->default_policy : info->policy);
    add_facts(&f, "capabilities", info->capabilities);
    add_facts(&f, "dropped_env", info->dropped_env);
    int status = cli->json ? cli_json_print(cli, &f.json) : print_built(cli, &f.text, !f.failed);
    ewi_buffer_free(&f.json.text);
    ewi_buffer_free(&f.text);
    return status;
}

const cli_command cli_info_command = {
    .name = "info",
    .usage = "",
    .summary = "Describe the world: its system, directories, policy and capabilities",
    .help = "dropped_env names the variables that run leaves out as credentials.\n",
    .examples = "execworld --ssh build-box info\n",
    .run = info_main,
};
