/* execworld find. */
#include "search.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct finding {
    ew_find_args args;
    bool null;
} finding;

static ew_op *start(cli_context *cli, void *user, const char *cursor, uint32_t count)
{
    ew_find_args *args = &((finding *)user)->args;
    args->cursor = cursor;
    args->max_entries = count;
    return ew_fs_find(cli->world, args, cli->cancel);
}

static int print(cli_context *cli, void *user, const ew_op *op)
{
    const finding *f = user;
    const ew_found *found = ew_op_found(op);
    bool terminal = isatty(STDOUT_FILENO);
    ewi_buffer out = {0};
    int status = CLI_OK;
    for (size_t i = 0; status == CLI_OK && i < found->count; i++) {
        const char *path = found->entries[i]->path;
        bool built = cli_append_found(&out, path, strlen(path), terminal) &&
                     ewi_buffer_append(&out, f->null ? "" : "\n", 1);
        status = cli_flush_found(cli, &out, built, i + 1 == found->count);
    }
    ewi_buffer_free(&out);
    return status;
}

static int run(cli_context *cli, finding *f, const cli_walk *walk, const char *type)
{
    int index =
        cli_find_name(type, (const char *const[]){"file", "directory", "symlink", "any", NULL});
    if (index < 0)
        return cli_bad_usage(cli, "--type needs file, directory, symlink or any, not '%s'", type);
    if (!cli_walk_check(cli, walk, &f->args.sort, &f->args.max_depth, &f->args.threads) ||
        !cli_world(cli))
        return cli->status;
    f->args.type = (uint32_t)index;
    f->args.path = cli->operands[0];
    f->args.globs = walk->globs.items;
    f->args.paths_only = !cli->json;
    f->args.max_bytes = CLI_PAGE_BYTES;
    cli_pages pages = {.user = f, .start = start, .print = print};
    int status = cli_print_pages(cli, walk, f->args.cursor, &pages);
    return status == CLI_OK && pages.incomplete ? CLI_FAILED : status;
}

static int find_main(cli_context *cli)
{
    finding f = {.args.size = sizeof f.args};
    cli_walk walk = CLI_WALK_UNSET;
    const char *type = "file";
    const cli_option options[] = {
        CLI_WALK_OPTIONS(walk, f.args),
        {"type", &type, CLI_TEXT, 0, "file|directory|symlink|any", "what to list (default: file)"},
        {"null", &f.null, CLI_FLAG, '0', NULL, "end each path with a NUL, for xargs -0"},
        {0},
    };
    int status = cli_parse(cli, options, 0, 1) ? run(cli, &f, &walk, type) : cli->status;
    free(walk.globs.items);
    return status;
}

const cli_command cli_find_command = {
    .name = "find",
    .usage = "[OPTIONS] [PATH]",
    .summary = "List the files of a tree, less those that are ignored",
    .help = "It leaves out what git ignores, what .ignore files name, and hidden files. Anything\n"
            "that cannot be read is reported, and the exit status is then 1.\n",
    .examples = "execworld find --glob '*.{c,h}' src\n"
                "execworld --ssh build-box find --sort mtime --max 10\n",
    .run = find_main,
};
