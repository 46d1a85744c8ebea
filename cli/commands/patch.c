/* execworld patch. */
#include "cli.h"

#include <errno.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 64 * 1024,
    /* The library refuses a patch of this length, so the rest need not be read. */
    TOO_LONG = 64 * 1024 * 1024 + 1
};

static int read_patch(cli_context *cli, ewi_buffer *patch)
{
    for (ssize_t count = 1; count && patch->length < TOO_LONG; patch->length += (size_t)count) {
        if (!ewi_buffer_reserve(patch, BLOCK_BYTES))
            return cli_fail_memory(cli);
        count = cli_read(STDIN_FILENO, patch->data + patch->length, BLOCK_BYTES, cli->cancel);
        if (count < 0)
            return cli_fail_errno(cli, errno, "stdin");
    }
    return CLI_OK;
}

static bool describe(ewi_buffer *out, const ew_changed_file *file)
{
    static const char *const changes[] = {"modified ", "created ", "removed ", "renamed "};
    static const char *const matches[] = {
        "", " (matched ignoring trailing white space)",
        " (matched ignoring surrounding white space)",
        " (matched ignoring the kind of quotes, dashes and spaces)"};
    return ewi_buffer_append_text(out, changes[file->change]) &&
           (!file->from || (cli_escape(out, file->from) && ewi_buffer_append_text(out, " -> "))) &&
           cli_escape(out, file->path) &&
           ewi_buffer_printf(out, "%s%s%s\n", matches[file->match],
                             file->link_split ? " (other hard links keep the old content)" : "",
                             file->owner_lost ? " (its owner or group could not be kept)" : "");
}

/* A dry run keeps stdout for the diff, so that it can be piped on. */
static int print_result(cli_context *cli, const ew_applied *result, bool dry_run)
{
    ewi_buffer list = {0};
    bool fits = true;
    for (size_t i = 0; fits && i < result->count; i++)
        fits = describe(&list, result->files[i]);
    if (fits && dry_run)
        fits = ewi_buffer_printf(&list,
                                 "%snothing was changed; to apply exactly this, add --if-version ",
                                 result->diff ? "" : "the diff is too long to show\n") &&
               cli_escape(&list, result->version) && ewi_buffer_append_text(&list, "\n");
    int status = !fits     ? cli_fail_memory(cli)
                 : dry_run ? cli_print(cli, result->diff, result->diff_length)
                           : cli_print(cli, list.data, list.length);
    if (status == CLI_OK && dry_run)
        cli_write(STDERR_FILENO, list.data, list.length, cli->cancel);
    ewi_buffer_free(&list);
    return status;
}

int cli_complete_change_set(cli_context *cli, ew_op *op, bool dry_run)
{
    if (cli->json)
        return cli_complete(cli, op,
                            (const char *[]){"undo", "", "no_undo_reason", "", "count", "", NULL});
    int status = cli_wait(cli, op);
    if (status == CLI_OK)
        status = print_result(cli, ew_op_applied(op), dry_run);
    ew_op_release(op);
    return status;
}

static int apply(cli_context *cli, ew_patch_args *args, const ewi_buffer *patch)
{
    args->data = patch->data;
    args->length = patch->length;
    args->no_diff = !cli->json && !args->dry_run;
    return cli_complete_change_set(cli, ew_patch(cli->world, args, cli->cancel), args->dry_run);
}

static int patch_main(cli_context *cli)
{
    ew_patch_args args = {.size = sizeof args, .undo_mode = EW_UNDO_NONE};
    uint64_t strip = UINT64_MAX;
    const cli_option options[] = {
        {"dry-run", &args.dry_run, CLI_SWITCH, 'n', NULL,
         "print the diff that would result, and change nothing; the files and a version go to "
         "stderr"},
        {"reverse", &args.reverse, CLI_SWITCH, 'R', NULL, "take the patch back"},
        {"if-version", &args.if_version, CLI_TEXT, 0, "VERSION",
         "do exactly what the dry run with this version showed, or fail"},
        {"directory", &args.cwd, CLI_TEXT, 'd', "DIR", "where the patch's paths start"},
        {"strip", &strip, CLI_NUMBER, 'p', "N",
         "drop N leading components from the patch's paths (default: a/ and b/)"},
        {"encoding", &args.encoding, CLI_TEXT, 0, "NAME",
         "the files' encoding, if the patch is UTF-8 and they are not"},
        {"binary", &args.binary, CLI_SWITCH, 0, NULL,
         "match and write exact bytes, whatever the files hold"},
        {"no-sync", &args.no_sync, CLI_SWITCH, 0, NULL, "do not wait for the disk"},
        {"max-bytes", &args.max_bytes, CLI_NUMBER, 0, "N",
         "the most that the files may hold together; default 256 MiB"},
        {0},
    };
    if (!cli_parse(cli, options, 0, 0))
        return cli->status;
    if (args.binary && args.encoding)
        return cli_bad_usage(cli, "give --binary or --encoding, not both");
    if (strip != UINT64_MAX)
        args.strip = !strip ? EW_NONE : strip < INT32_MAX ? (int32_t)strip : INT32_MAX;
    if (!cli_world(cli))
        return cli->status;
    ewi_buffer patch = {0};
    int status = read_patch(cli, &patch);
    if (status == CLI_OK)
        status = apply(cli, &args, &patch);
    ewi_buffer_free(&patch);
    return status;
}

const cli_command cli_patch_command = {
    .name = "patch",
    .usage = "[OPTIONS] < PATCH",
    .summary = "Apply the patch on standard input, all or nothing",
    .help =
        "The patch is a unified diff, as git diff and diff -u write it, or the form that starts\n"
        "with *** Begin Patch. If any part of it does not apply, no file is changed.\n",
    .examples = "execworld patch --dry-run < fix.diff\n"
                "git diff | execworld --ssh build-box patch -d src/app\n",
    .run = patch_main,
};
