/* mv between mounts, where nothing can be renamed.
 *
 * The world's own cp makes the copy, since it keeps owners, times and links throughout a tree. The
 * copy is made beside the destination and renamed into place, and only then is the source removed.
 */
#include "cli.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

static int finish(cli_context *cli, ew_op *op)
{
    int status = cli_wait(cli, op);
    ew_op_release(op);
    return status;
}

static int copy_all(cli_context *cli, const char *from, const char *to)
{
    const char *const argv[] = {"cp", "-a", "--", from, to, NULL};
    ew_op *op = ew_run(cli->world, EW_ARGS(ew_run_args, .argv = argv), cli->cancel);
    int status = cli_wait(cli, op);
    const ew_run_result *result = ew_op_run(op);
    if (status == CLI_OK && (result->status->signal || result->status->exit_code)) {
        const char *said = result->err->length ? result->err->data : "cp failed";
        status = cli_fail(cli, EW_IO, "cannot move %s to another mount: %.*s", from,
                          (int)strcspn(said, "\n"), said);
    }
    ew_op_release(op);
    return status;
}

static ew_op *remove_tree(cli_context *cli, const char *path, ew_cancel *cancel)
{
    return ew_fs_remove(cli->world, EW_ARGS(ew_remove_args, .path = path, .recursive = 1), cancel);
}

static int copy_through(cli_context *cli, const ew_move_args *args, const char *stage,
                        const char *copy)
{
    const ew_mkdir_args *private =
        EW_ARGS(ew_mkdir_args, .path = stage, .if_absent = 1, .mode = 0700);
    int status = finish(cli, ew_fs_mkdir(cli->world, private, cli->cancel));
    if (status != CLI_OK)
        return status;
    ew_move_args into_place = *args;
    into_place.from = copy;
    status = copy_all(cli, args->from, copy);
    if (status == CLI_OK)
        status = finish(cli, ew_fs_rename(cli->world, &into_place, cli->cancel));
    /* Also after Ctrl-C. */
    ew_op *tidying = remove_tree(cli, stage, NULL);
    ew_op_wait(tidying);
    ew_op_release(tidying);
    return status;
}

/* Both paths are canonical. */
static int move(cli_context *cli, const ew_move_args *args)
{
    ewi_buffer stage = {0};
    ewi_buffer copy = {0};
    bool named = ewi_buffer_printf(&stage, "%.*s/.execworld-%x-%llx",
                                   (int)(strrchr(args->to, '/') - args->to), args->to,
                                   (unsigned)getpid(), (unsigned long long)time(NULL)) &&
                 ewi_buffer_printf(&copy, "%s%s", stage.data, strrchr(args->from, '/'));
    int status = named ? copy_through(cli, args, stage.data, copy.data) : cli_fail_memory(cli);
    ewi_buffer_free(&stage);
    ewi_buffer_free(&copy);
    return status == CLI_OK ? finish(cli, remove_tree(cli, args->from, cli->cancel)) : status;
}

/* Two mounts can show one directory. Removing the source would then remove the copy. */
static bool same_file(const ew_stat *a, const ew_stat *b)
{
    return a->version && b->version && !strcmp(a->version, b->version);
}

static ew_op *examine(cli_context *cli, const char *path)
{
    return ew_fs_stat(cli->world, EW_ARGS(ew_path_args, .path = path, .no_follow = 1), cli->cancel);
}

int cli_move_across(cli_context *cli, const ew_move_args *args)
{
    ew_op *from = examine(cli, args->from);
    ew_op *to = examine(cli, args->to);
    int status = cli_wait(cli, from);
    if (status == CLI_OK)
        status = cli_wait(cli, to);
    if (status == CLI_OK && same_file(ew_op_stat(from), ew_op_stat(to)))
        status = cli_fail(cli, EW_INVALID, "%s and %s are the same file", args->from, args->to);
    if (status == CLI_OK)
        status = move(cli, EW_ARGS(ew_move_args, .from = ew_op_stat(from)->path,
                                   .to = ew_op_stat(to)->path, .no_replace = args->no_replace));
    ew_op_release(from);
    ew_op_release(to);
    return status;
}
