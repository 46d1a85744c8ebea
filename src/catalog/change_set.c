/* The call of change_set.h, and the tables of its structs. */
#include "catalog/change_set.h"
#include "catalog/methods.h"

#include <execworld/change_set.h>

static const ew_type hunk_type =
    EW_TYPE(ew_hunk, EWI_FLAG(ew_hunk, at_end, "The old lines are the last of the file."),
            EWI_BYTES(ew_hunk, data, "Its lines as in a unified diff, each after a space, - or +."),
            EWI_NUMBER(ew_hunk, line,
                       "Where the old lines are expected, counted from 1. The nearest wins."),
            EWI_STRINGS(ew_hunk, anchors, "Lines that come before the old lines, in this order."));

static const ew_type range_edit_type = EW_TYPE(
    ew_range_edit, EWI_NUMBER(ew_range_edit, start_line, "The first line, counted from 0."),
    EWI_NUMBER(ew_range_edit, start_column, "The first column, counted from 0."),
    EWI_NUMBER(ew_range_edit, end_line, "The line of the end."),
    EWI_NUMBER(ew_range_edit, end_column, "The column of the end, which is not included."),
    EWI_STRING(ew_range_edit, new_text, "What replaces the range, in the file's line endings."));

static const ew_type file_change_type = EW_TYPE(
    ew_file_change,
    EWI_ENUM(ew_file_change, action,
             EW_NAMES("edit", "create", "replace", "write", "remove", "rename", "copy", "chmod",
                      "mkdir", "symlink", "check"),
             "What to do. A write creates or replaces, and a check has only if_version."),
    EWI_STRING(ew_file_change, path, "What to do it to.", .required = 1),
    EWI_STRING(ew_file_change, to, "The target of a rename or a copy, or what a symlink holds."),
    EWI_STRING(ew_file_change, if_version,
               "Fail with stale_version unless the file had this version before the set. "
               "\"absent\" is the version of no file."),
    EWI_STRING(ew_file_change, text, "The content as text, to be stored in the file's encoding."),
    EWI_BYTES(ew_file_change, data, "The content as exact bytes, in place of text."),
    EWI_ENCODING(ew_file_change),
    EWI_STRUCTS(ew_file_change, replacements, &ewi_replacement_type, "An edit by literal text."),
    EWI_STRUCTS(ew_file_change, hunks, &hunk_type,
                "An edit by lines, in the file's order. For a removal, they must leave it empty."),
    EWI_STRUCTS(ew_file_change, ranges, &range_edit_type, "An edit by positions in the old text."),
    EWI_ENUM(ew_file_change, unit, EW_NAMES("utf-16", "utf-8", "utf-32"),
             "What the columns of ranges count."),
    EWI_FLAG(ew_file_change, binary, "Hunks match and write exact bytes, whatever the file holds."),
    EWI_NUMBER(ew_file_change, mode,
               "Exact permission bits. By default the old ones, or what the umask leaves."),
    EWI_NUMBER(ew_file_change, executable,
               "1 lets whoever may read the file run it, and -1 lets nobody."),
    EWI_FLAG(ew_file_change, recursive, "Remove a directory with all that is in it."),
    EWI_NUMBER(ew_file_change, prune,
               "After a removal or a rename, remove up to this many parents if they are empty."),
    EWI_FLAG(ew_file_change, overwrite, "A rename or a copy replaces a file or a link."),
    EWI_FLAG(ew_file_change, optional,
             "Skip a create, rename or copy whose target exists, or the removal of nothing."));

static const ew_type args_type =
    EW_TYPE(ew_apply_args, EWI_DRY_RUN(ew_apply_args),
            EWI_STRUCTS(ew_apply_args, changes, &file_change_type,
                        "The changes. Each sees the files as those before it have left them."),
            EWI_CWD(ew_apply_args), EWI_POLICY(ew_apply_args), EWI_APPLY_OPTIONS(ew_apply_args));

static const ew_type changed_file_type = EW_TYPE(
    ew_changed_file,
    EWI_ENUM(ew_changed_file, change, EW_NAMES("modified", "created", "removed", "renamed"),
             "What became of it. A renamed file may be modified too."),
    EWI_STRING(ew_changed_file, path, "Its canonical path, relative to cwd if it is beneath that.",
               .present = 1),
    EWI_STRING(ew_changed_file, from, "The old path of a renamed file."),
    EWI_STRING(ew_changed_file, old_version, "Its version before, or \"absent\".", .present = 1),
    EWI_STRING(ew_changed_file, version, "Its version after, or \"absent\".", .present = 1),
    EWI_NUMBER(ew_changed_file, added_lines, "The lines that the diff adds."),
    EWI_NUMBER(ew_changed_file, removed_lines, "The lines that the diff removes."),
    EWI_ENUM(ew_changed_file, match,
             EW_NAMES("exact", "trailing_space", "surrounding_space", "typography"),
             "What had to be ignored for its loosest hunk to match."),
    EWI_FLAG(ew_changed_file, binary,
             "The diff does not show its content, which is not text, too large or unreadable."),
    EWI_FLAG(ew_changed_file, link_split, "Other hard links keep the old content."),
    EWI_FLAG(ew_changed_file, owner_lost, "The old owner or group could not be kept."));

const ew_type ewi_applied_type = EW_TYPE(
    ew_applied,
    EWI_STRUCTS(ew_applied, files, &changed_file_type, "The files and links that changed, by path.",
                .present = 1),
    EWI_COUNT(ew_applied, count),
    EWI_BYTES(ew_applied, diff, "A unified diff as git writes one, unless it was left out."),
    EWI_STRUCTS(ew_applied, undo, &file_change_type,
                "The changes that take these back, for fs.apply. A dry run gives none."),
    EWI_STRING(ew_applied, no_undo_reason, "Why there is no undo, or would be none."),
    EWI_STRING(ew_applied, version, "The version of the whole set, for if_version.", .present = 1));

static bool check_applied(void *result, const void *args)
{
    const ew_applied *applied = result;
    for (const ew_changed_file *const *file = applied->files; *file; file++) {
        if ((*file)->change == EW_FILE_RENAMED && !(*file)->from)
            return false;
    }
    return applied->undo || applied->no_undo_reason || ((const ew_apply_args *)args)->dry_run;
}

static const ewi_method apply_method = {
    EWI_METHOD("fs.apply", &args_type, &ewi_applied_type,
               "Changes many files at once, all or nothing, and gives a diff and an undo."),
    EWI_IN_FS(apply), .since = 2, .writes = EWI_WRITES_PATHS, .check = check_applied};

const ewi_method *const ewi_change_set_methods[] = {&apply_method, NULL};

ew_op *ew_fs_apply(ew_world *world, const ew_apply_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &apply_method, args, cancel);
}

const ew_applied *ew_op_applied(const ew_op *op)
{
    return ew_op_result_as(op, &ewi_applied_type);
}
