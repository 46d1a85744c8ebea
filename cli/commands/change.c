/* execworld mkdir, rm, mv, cp, chmod and ln. */
#include "cli.h"

#include <string.h>

/* Makes the change to one of the operands, reports how it went, and returns the status. */
typedef int (*change_fn)(cli_context *cli, const char *path, void *args);

/* `copy` is NULL, or the op of a copy. */
static int print_path(cli_context *cli, const char *path, ew_op *copy)
{
    if (!cli->json)
        return CLI_OK;
    ewi_json json = {0};
    ewi_json_text(&json, "path", path);
    if (copy)
        cli_json_result(
            &json, copy,
            (const char *[]){"path", "", "replacements", "", "ranges", "", "count", "", NULL});
    return cli_json_print(cli, &json);
}

/* Waits for `op`, reports it and releases it. */
static int conclude(cli_context *cli, const char *path, ew_op *op)
{
    int status = cli_wait(cli, op);
    cli_warn_of_change(cli, op);
    if (status == CLI_OK)
        status = print_path(cli, path, ew_op_change(op) || ew_op_copied(op) ? op : NULL);
    ew_op_release(op);
    return status;
}

/* As the usual tools do, it goes on after a path that fails. */
static int change_each(cli_context *cli, char **paths, change_fn change, void *args)
{
    if (!cli_world(cli))
        return cli->status;
    int status = CLI_OK;
    for (; *paths && !(cli_interrupted() && status != CLI_OK); paths++) {
        int outcome = change(cli, *paths, args);
        status = outcome == CLI_OK ? status : outcome;
    }
    return status;
}

static int make_directory(cli_context *cli, const char *path, void *args)
{
    ((ew_mkdir_args *)args)->path = path;
    return conclude(cli, path, ew_fs_mkdir(cli->world, args, cli->cancel));
}

static int mkdir_main(cli_context *cli)
{
    ew_mkdir_args args = {.size = sizeof args, .mode = UINT32_MAX};
    bool parents = false;
    const cli_option options[] = {
        {"parents", &parents, CLI_FLAG, 'p', NULL, "changes nothing: parents are always created"},
        {"if-absent", &args.if_absent, CLI_SWITCH, 0, NULL, "fail if the directory exists"},
        {"mode", &args.mode, CLI_MODE, 'm', "MODE", "its permissions in octal, before the umask"},
        {0},
    };
    if (!cli_parse(cli, options, 1, CLI_ANY) || !cli_check_new_mode(cli, &args.mode))
        return cli->status;
    return change_each(cli, cli->operands, make_directory, &args);
}

const cli_command cli_mkdir_command = {
    .name = "mkdir",
    .usage = "[OPTIONS] PATH...",
    .summary = "Create directories, with their parents",
    .examples = "execworld mkdir build/debug build/release\n",
    .run = mkdir_main,
};

static int remove_path(cli_context *cli, const char *path, void *args)
{
    ((ew_remove_args *)args)->path = path;
    return conclude(cli, path, ew_fs_remove(cli->world, args, cli->cancel));
}

static int remove_if_there(cli_context *cli, const char *path, void *args)
{
    ((ew_remove_args *)args)->path = path;
    ew_op *op = ew_fs_remove(cli->world, args, cli->cancel);
    if (ew_op_wait(op) != EW_NOT_FOUND)
        return conclude(cli, path, op);
    ew_op_release(op);
    return print_path(cli, path, NULL);
}

static int rm_main(cli_context *cli)
{
    ew_remove_args args = {.size = sizeof args};
    bool force = false;
    const cli_option options[] = {
        {"recursive", &args.recursive, CLI_SWITCH, 'r', NULL, "also remove what a directory holds"},
        {"force", &force, CLI_FLAG, 'f', NULL, "a path that does not exist is no failure"},
        {0},
    };
    if (!cli_parse(cli, options, 1, CLI_ANY))
        return cli->status;
    return change_each(cli, cli->operands, force ? remove_if_there : remove_path, &args);
}

const cli_command cli_rm_command = {
    .name = "rm",
    .usage = "[-r] [-f] PATH...",
    .summary = "Remove files, links and directories",
    .help = "A symbolic link is removed, and never followed.\n",
    .examples = "execworld rm -rf build\n",
    .run = rm_main,
};

/* Sets `out` to the second operand or, if that is a directory, to the first one's name in it. */
static int destination(cli_context *cli, bool exact, ewi_buffer *out)
{
    const char *from = cli->operands[0];
    const char *to = cli->operands[1];
    if (!ewi_buffer_append_text(out, to))
        return cli_fail_memory(cli);
    if (exact)
        return CLI_OK;
    ew_op *op = ew_fs_stat(cli->world, EW_ARGS(ew_path_args, .path = to), cli->cancel);
    int status = cli_wait(cli, op);
    bool into = status == CLI_OK && ew_op_stat(op)->type == EW_FILE_DIRECTORY;
    ew_op_release(op);
    size_t end = strlen(from);
    while (end && from[end - 1] == '/')
        end--;
    size_t start = end;
    while (start && from[start - 1] != '/')
        start--;
    /* "." and ".." stand for what they hold. */
    into &= end - start > 2 || strspn(from + start, ".") < end - start;
    if (into && !ewi_buffer_printf(out, "%s%.*s", out->data[out->length - 1] == '/' ? "" : "/",
                                   (int)(end - start), from + start))
        return cli_fail_memory(cli);
    return status;
}

static int change_destination(cli_context *cli, bool exact, change_fn change, void *args)
{
    if (!cli_world(cli))
        return cli->status;
    ewi_buffer to = {0};
    int status = destination(cli, exact, &to);
    if (status == CLI_OK)
        status = change(cli, to.data, args);
    ewi_buffer_free(&to);
    return status;
}

/* It asks for a copy only once that is needed, so that a server which cannot make one still moves.
 */
static int move_to(cli_context *cli, const char *path, void *user)
{
    ew_move_args *args = user;
    args->to = path;
    ew_op *op = ew_fs_rename(cli->world, args, cli->cancel);
    if (ew_op_wait(op) == EW_UNSUPPORTED) {
        ew_op_release(op);
        args->across_mounts = 1;
        op = ew_fs_rename(cli->world, args, cli->cancel);
    }
    return conclude(cli, path, op);
}

static int copy_to(cli_context *cli, const char *path, void *user)
{
    ew_move_args *args = user;
    args->to = path;
    ew_op *op = ew_fs_copy(cli->world, args, cli->cancel);
    if (ew_op_wait(op) != EW_NOT_REGULAR)
        return conclude(cli, path, op);
    ew_op *source = ew_fs_stat(cli->world, EW_ARGS(ew_path_args, .path = args->from), cli->cancel);
    bool directory = ew_op_wait(source) == EW_OK && ew_op_stat(source)->type == EW_FILE_DIRECTORY;
    ew_op_release(source);
    if (!directory)
        return conclude(cli, path, op);
    ew_op_release(op);
    return cli_fail(cli, EW_NOT_REGULAR, "%s is a directory; copy it with -r", args->from);
}

static int copy_tree_to(cli_context *cli, const char *path, void *user)
{
    const ew_move_args *given = user;
    const ew_copy_tree_args *args = EW_ARGS(ew_copy_tree_args, .from = given->from, .to = path,
                                            .no_replace = given->no_replace);
    return conclude(cli, path, ew_fs_copy_tree(cli->world, args, cli->cancel));
}

/* `change_tree` is NULL, or what -r asks for. */
static int transfer(cli_context *cli, change_fn change, change_fn change_tree)
{
    ew_move_args args = {.size = sizeof args};
    bool exact = false;
    bool recursive = false;
    const cli_option options[] = {
        {"recursive", &recursive, CLI_FLAG, 'r', NULL,
         "copy a whole tree, and keep modes, times and links; a directory that is already there is "
         "merged into"},
        {"no-replace", &args.no_replace, CLI_SWITCH, 'n', NULL, "fail if the destination exists"},
        {"no-target-directory", &exact, CLI_FLAG, 'T', NULL,
         "TO is the destination, whatever it is"},
        {0},
    };
    if (!cli_parse(cli, change_tree ? options : options + 1, 2, 2))
        return cli->status;
    args.from = cli->operands[0];
    return change_destination(cli, exact, recursive && change_tree ? change_tree : change, &args);
}

static int mv_main(cli_context *cli)
{
    return transfer(cli, move_to, NULL);
}

static int cp_main(cli_context *cli)
{
    return transfer(cli, copy_to, copy_tree_to);
}

const cli_command cli_mv_command = {
    .name = "mv",
    .usage = "[-n] [-T] FROM TO",
    .summary = "Move a file or directory",
    .help = "Both paths are in the world. If TO is a directory, FROM goes into it. Between mounts\n"
            "it is copied, put in place, and only then removed.\n",
    .examples = "execworld mv -n draft.md docs/\n",
    .run = mv_main,
};

const cli_command cli_cp_command = {
    .name = "cp",
    .usage = "[-r] [-n] [-T] FROM TO",
    .summary = "Copy a file, or a tree",
    .help = "Both paths are in the world. If TO is a directory, FROM goes into it. A new\n"
            "destination appears whole or not at all.\n",
    .examples = "execworld cp app.conf app.conf.old\n"
                "execworld cp -r template new-project\n",
    .run = cp_main,
};

static int set_mode(cli_context *cli, const char *path, void *args)
{
    ((ew_chmod_args *)args)->path = path;
    return conclude(cli, path, ew_fs_chmod(cli->world, args, cli->cancel));
}

static int chmod_main(cli_context *cli)
{
    ew_chmod_args args = {.size = sizeof args};
    if (!cli_parse(cli, NULL, 2, CLI_ANY))
        return cli->status;
    if (!cli_scan_mode(cli->operands[0], &args.mode))
        return cli_bad_usage(cli, "chmod needs an octal mode, such as 644, not '%s'",
                             cli->operands[0]);
    return change_each(cli, cli->operands + 1, set_mode, &args);
}

const cli_command cli_chmod_command = {
    .name = "chmod",
    .usage = "MODE PATH...",
    .summary = "Set permissions, given in octal",
    .examples = "execworld chmod 755 bin/deploy\n",
    .first_operand = "MODE",
    .run = chmod_main,
};

static int make_link(cli_context *cli, const char *path, void *target)
{
    return conclude(cli, path,
                    ew_fs_symlink(cli->world,
                                  EW_ARGS(ew_symlink_args, .path = path, .target = target),
                                  cli->cancel));
}

static int ln_main(cli_context *cli)
{
    bool symbolic = false;
    bool exact = false;
    const cli_option options[] = {
        {"symbolic", &symbolic, CLI_FLAG, 's', NULL, "required: there are no hard links"},
        {"no-target-directory", &exact, CLI_FLAG, 'T', NULL, "PATH is the link, whatever it is"},
        {0},
    };
    if (!cli_parse(cli, options, 2, 2))
        return cli->status;
    if (!symbolic)
        return cli_bad_usage(cli, "ln makes symbolic links only, and needs -s");
    return change_destination(cli, exact, make_link, cli->operands[0]);
}

const cli_command cli_ln_command = {
    .name = "ln",
    .usage = "-s [-T] TARGET PATH",
    .summary = "Create a symbolic link",
    .help = "TARGET is stored as it is given. If PATH is a directory, the link goes into it.\n",
    .examples = "execworld ln -s build/compile_commands.json .\n",
    .run = ln_main,
};
