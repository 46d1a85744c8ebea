/* The tools write, edit, patch and undo. Each is one change set, so it is all or nothing, and has a
 * diff and an inverse. */
#include "mcp.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DIFF_LINES = 60,
    DIFF_BYTES = 4096
};

static void show_diff(mcp_call *call, const char *diff, size_t length)
{
    size_t shown = 0;
    for (int lines = 0; lines < DIFF_LINES && shown < length; lines++) {
        const char *end = memchr(diff + shown, '\n', length - shown);
        size_t next = end ? (size_t)(end - diff) + 1 : length;
        if (next > DIFF_BYTES)
            break;
        shown = next;
    }
    cli_print(&call->cli, diff, shown);
    if (shown < length)
        mcp_note(call, "The rest of the diff is left out");
}

/* The caller frees it. NULL when out of memory. */
static char *canonical(const mcp_call *call, const char *path)
{
    const char *cwd = ew_world_info(call->cli.world)->cwd;
    ewi_buffer whole = {0};
    if (!ewi_buffer_printf(&whole, "%s%s%s", *path == '/' ? "" : cwd,
                           *path == '/' || !cwd[1] ? "" : "/", path))
        ewi_buffer_free(&whole);
    return whole.data;
}

static void note_version(mcp_call *call, const char *path, const char *version)
{
    char *whole = path ? canonical(call, path) : NULL;
    if (whole)
        mcp_note_written(call->server, whole,
                         version && strcmp(version, EW_VERSION_ABSENT) != 0 ? version : NULL);
    free(whole);
}

static void show_applied(mcp_call *call, const ew_applied *applied)
{
    static const char *const outcomes[] = {"modified", "created", "removed", "renamed"};
    if (applied->diff)
        show_diff(call, applied->diff, applied->diff_length);
    ewi_json_open(&call->facts, "files", '[');
    for (size_t i = 0; i < applied->count; i++) {
        const ew_changed_file *file = applied->files[i];
        const char *outcome = outcomes[file->change <= EW_FILE_RENAMED ? file->change : 0];
        mcp_note(call, "%s %s, +%" PRIu64 " -%" PRIu64 "%s", outcome, file->path, file->added_lines,
                 file->removed_lines,
                 file->match ? ". Its context matched only loosely, so check the diff" : "");
        ewi_json_open(&call->facts, NULL, '{');
        ewi_json_text(&call->facts, "path", file->path);
        ewi_json_text(&call->facts, "change", outcome);
        ewi_json_close(&call->facts, '}');
        note_version(call, file->from, NULL);
        note_version(call, file->path, file->version);
    }
    ewi_json_close(&call->facts, ']');
    if (!applied->count)
        mcp_note(call, "Nothing changed");
}

static void keep_for_undo(mcp_server *server, ew_op *op)
{
    if (server->undo_count == MCP_UNDO_DEPTH) {
        ew_op_release(server->undo[0]);
        memmove(server->undo, server->undo + 1, --server->undo_count * sizeof *server->undo);
    }
    server->undo[server->undo_count++] = ew_op_retain(op);
}

static void report_failure(mcp_call *call, const ew_op *op)
{
    ew_code code = ew_op_code(op);
    const char *step = "";
    if (code == EW_STALE_VERSION)
        step = ". The file has changed since you last saw it: read it again";
    else if (code == EW_AMBIGUOUS)
        step = call->tool == &mcp_edit_tool ? ". Give more of the text around it, or set `all`"
                                            : ". Give more lines of context";
    else if (code == EW_NO_MATCH)
        step = ". Read the file, and copy its text exactly";
    cli_fail_op(&call->cli, op);
    if (ew_op_effect(op) == EW_EFFECT_NONE)
        mcp_note(call, "Nothing changed%s", step);
}

void mcp_conclude_change(mcp_call *call, ew_op *op)
{
    if (mcp_await(call, op) != EW_OK) {
        report_failure(call, op);
    } else {
        const ew_applied *applied = ew_op_applied(op);
        show_applied(call, applied);
        if (applied->count)
            keep_for_undo(call->server, op);
        if (applied->no_undo_reason)
            mcp_note(call, "This cannot be undone: %s", applied->no_undo_reason);
    }
    ew_op_release(op);
}

static ew_op *apply(mcp_call *call, const ew_file_change *const *changes, ew_undo_mode undo)
{
    return ew_fs_apply(call->cli.world,
                       EW_ARGS(ew_apply_args, .changes = changes, .undo_mode = undo),
                       call->cli.cancel);
}

/* A file that has gone since it was read holds nothing that could be overwritten. */
static void change_file(mcp_call *call, ew_file_change *change)
{
    if (!mcp_take_turn(call, 0))
        return;
    ew_op *op =
        mcp_succeeds(call, ew_fs_stat(call->cli.world, EW_ARGS(ew_path_args, .path = change->path),
                                      call->cli.cancel));
    if (!op)
        return;
    char *version;
    char *encoding;
    mcp_recall_seen(call->server, ew_op_stat(op)->path, &version, &encoding);
    change->if_version = ew_op_stat(op)->type == EW_FILE_ABSENT ? NULL : version;
    change->encoding = encoding;
    mcp_conclude_change(call,
                        apply(call, (const ew_file_change *[]){change, NULL}, EW_UNDO_IF_SMALL));
    free(version);
    free(encoding);
    ew_op_release(op);
}

static void write_file(mcp_call *call)
{
    change_file(call, EW_ARGS(ew_file_change, .action = EW_ACTION_WRITE, .path = call->args.path,
                              .text = call->args.content));
}

static void edit_file(mcp_call *call)
{
    const mcp_arguments *args = &call->args;
    const ew_replacement *replacements[] = {EW_ARGS(ew_replacement, .old_text = args->old_text,
                                                    .new_text = args->new_text, .all = args->all),
                                            NULL};
    change_file(call, EW_ARGS(ew_file_change, .path = args->path, .replacements = replacements));
}

/* NULL if the model has not seen the file, or it is as the model saw it; else the failed op. */
static ew_op *check_seen(mcp_call *call, const ew_changed_file *file)
{
    char *path = file->change == EW_FILE_CREATED
                     ? NULL
                     : canonical(call, file->from ? file->from : file->path);
    char *version = NULL;
    char *encoding = NULL;
    if (path)
        mcp_recall_seen(call->server, path, &version, &encoding);
    const ew_file_change *check[] = {
        EW_ARGS(ew_file_change, .action = EW_ACTION_CHECK, .path = path, .if_version = version),
        NULL};
    ew_op *op = version ? apply(call, check, EW_UNDO_NONE) : NULL;
    free(path);
    free(version);
    free(encoding);
    if (!op || mcp_await(call, op) != EW_OK)
        return op;
    ew_op_release(op);
    return NULL;
}

/* Only a dry run tells which files the patch is for. */
static void patch_files(mcp_call *call)
{
    if (!mcp_take_turn(call, 0))
        return;
    ew_patch_args *args = EW_ARGS(ew_patch_args, .text = call->args.patch,
                                  .encoding = call->args.encoding, .dry_run = 1);
    ew_op *trial = ew_patch(call->cli.world, args, call->cli.cancel);
    if (mcp_await(call, trial) != EW_OK) {
        mcp_conclude_change(call, trial);
        return;
    }
    const ew_applied *planned = ew_op_applied(trial);
    ew_op *stale = NULL;
    for (size_t i = 0; i < planned->count && !stale; i++)
        stale = check_seen(call, planned->files[i]);
    args->dry_run = 0;
    args->if_version = planned->version;
    mcp_conclude_change(call, stale ? stale : ew_patch(call->cli.world, args, call->cli.cancel));
    ew_op_release(trial);
}

/* Such an undo would fail each time, and so stand in the way of all the earlier ones. */
static bool is_overtaken(const ew_op *undo)
{
    ew_code code = ew_op_code(undo);
    return ew_op_effect(undo) == EW_EFFECT_NONE &&
           (code == EW_STALE_VERSION || code == EW_NOT_FOUND || code == EW_EXISTS ||
            code == EW_NOT_EMPTY || code == EW_NOT_REGULAR || code == EW_NOT_DIRECTORY);
}

static void undo_latest(mcp_call *call)
{
    mcp_server *server = call->server;
    if (!mcp_take_turn(call, 0))
        return;
    if (!server->undo_count) {
        cli_fail(&call->cli, EW_NOT_FOUND,
                 "There is nothing to undo. Changes made with bash cannot be undone.");
        return;
    }
    ew_op *latest = server->undo[server->undo_count - 1];
    const ew_applied *applied = ew_op_applied(latest);
    ew_op *op = applied->undo ? apply(call, applied->undo, EW_UNDO_NONE) : NULL;
    if (!applied->undo) {
        cli_fail(&call->cli, EW_TOO_LARGE,
                 "The latest change cannot be undone: %s. The next undo is for the one before it.",
                 applied->no_undo_reason);
    } else if (mcp_await(call, op) == EW_OK) {
        show_applied(call, ew_op_applied(op));
    } else {
        cli_fail_op(&call->cli, op);
        if (is_overtaken(op))
            mcp_note(call, "Nothing changed. Undoing would lose a later change to that file, so "
                           "use edit. The next undo is for the change before this one");
    }
    if (!applied->undo || ew_op_code(op) == EW_OK || is_overtaken(op)) {
        ew_op_release(latest);
        ewi_json_number(&call->facts, "undos_left", (int64_t)--server->undo_count);
    }
    ew_op_release(op);
}

const mcp_tool mcp_write_tool = {
    .name = "write",
    .description = "Create or replace a file, and create its parents. Refused if the file has "
                   "changed since you read it. Returns a short diff.",
    .params = (const mcp_param[]){MCP_PARAM(path, MCP_TEXT, .required = true),
                                  MCP_PARAM(content, MCP_TEXT, .required = true),
                                  {0}},
    .run = write_file,
    .queue = MCP_FILES_QUEUE};

const mcp_tool mcp_edit_tool = {
    .name = "edit",
    .description =
        "Replace exact text in a file. It must occur once, unless `all` is set. Leave out the line "
        "numbers that read shows. "
        "Line endings and encoding are kept. Refused if the file has changed since you read it.",
    .params = (const mcp_param[]){MCP_PARAM(path, MCP_TEXT, .required = true),
                                  MCP_PARAM(old_text, MCP_TEXT, .required = true),
                                  MCP_PARAM(new_text, MCP_TEXT, .required = true),
                                  MCP_PARAM(all, MCP_FLAG, "Replace every occurrence."),
                                  {0}},
    .run = edit_file,
    .queue = MCP_FILES_QUEUE};

const mcp_tool mcp_patch_tool = {
    .name = "patch",
    .description = "Change, add, delete or move several files at once: all of them or none. Takes "
                   "a unified diff, whose line numbers may be "
                   "wrong, or the \"*** Begin Patch\" form.",
    .params =
        (const mcp_param[]){MCP_PARAM(patch, MCP_TEXT, .required = true),
                            MCP_PARAM(encoding, MCP_TEXT, "Of the files, if they are not UTF-8."),
                            {0}},
    .run = patch_files,
    .queue = MCP_FILES_QUEUE};

const mcp_tool mcp_undo_tool = {.name = "undo",
                                .description =
                                    "Take back the latest write, edit or patch. Repeat it to go "
                                    "further back, up to 32 steps. It does not cover bash.",
                                .params = (const mcp_param[]){{0}},
                                .run = undo_latest,
                                .queue = MCP_FILES_QUEUE};
