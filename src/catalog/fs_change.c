/* The calls of fs_change.h, and the tables of their structs. */
#include "catalog/change_set.h"
#include "catalog/methods.h"

#include <execworld/fs_change.h>

#define IF_VERSION(owner)                                                                          \
    EWI_STRING(owner, if_version, "Fail with stale_version unless the file still has this version.")
#define IN_PLACE(owner)                                                                            \
    EWI_FLAG(owner, in_place,                                                                      \
             "Keep the inode. That is not atomic, but the space is reserved first.")
#define NO_SYNC(owner)                                                                             \
    EWI_FLAG(owner, no_sync,                                                                       \
             "Do not wait for the disk: still atomic, but perhaps lost with the power.")
#define OLD_TEXT(owner, ...)                                                                       \
    EWI_STRING(owner, old_text, "The literal text to find. LF also matches CRLF.", __VA_ARGS__)
#define NEW_TEXT(owner, ...)                                                                       \
    EWI_STRING(owner, new_text, "What replaces it, in the line endings of the old text.",          \
               __VA_ARGS__)
#define ACCOUNT(owner)                                                                             \
    EWI_FLAG(owner, with_diff, "Give a unified diff with the result.", .since = 2),                \
        EWI_FLAG(owner, with_old, "Give the old content with the result.", .since = 2)
#define ALL(owner) EWI_FLAG(owner, all, "Replace every match, in place of exactly one.")

static const ew_type write_args_type = EW_TYPE(
    ew_write_args,
    EWI_FLAG(ew_write_args, if_absent, "Fail with exists if anything is already there."),
    EWI_STRING(ew_write_args, path, "The file.", .required = 1), EWI_CWD(ew_write_args),
    EWI_POLICY(ew_write_args),
    EWI_STRING(ew_write_args, text, "The content as text, to be stored in the file's encoding."),
    EWI_BYTES(ew_write_args, data, "The content as exact bytes, in place of text."),
    EWI_STRING(ew_write_args, encoding,
               "An iconv name for the text. By default the old file's BOM decides, else UTF-8."),
    IF_VERSION(ew_write_args), EWI_FLAG(ew_write_args, bom, "Put a BOM before the text."),
    IN_PLACE(ew_write_args), NO_SYNC(ew_write_args),
    EWI_NUMBER(ew_write_args, mode, "The permission bits of a new file, before the umask.",
               .default_value = 0666),
    ACCOUNT(ew_write_args));

static const ew_type range_type =
    EW_TYPE(ew_range, EWI_NUMBER(ew_range, line, "The line of its start, counted from 1."),
            EWI_NUMBER(ew_range, offset, "Where it starts in the new text, in bytes of UTF-8."),
            EWI_NUMBER(ew_range, length, "Its length there."),
            EWI_NUMBER(ew_range, old_length, "The length of what it replaced."));

const ew_type ewi_change_type =
    EW_TYPE(ew_change, EWI_FLAG(ew_change, created, "The file did not exist."),
            EWI_STRING(ew_change, version,
                       "The file's new version. Null only at the end of a stream that is no file."),
            EWI_NUMBER(ew_change, replacements, "How many matches an edit replaced."),
            EWI_STRUCTS(ew_change, ranges, &range_type,
                        "What an edit wrote. The 1,000th covers all the rest."),
            EWI_COUNT(ew_change, count),
            EWI_FLAG(ew_change, link_split, "Other hard links keep the old content."),
            EWI_FLAG(ew_change, owner_lost, "The old owner or group could not be kept."),
            EWI_STRING(ew_change, path, "The file's canonical path. Null from an older provider.",
                       .since = 2),
            EWI_BYTES(ew_change, diff, "A unified diff, if it was asked for and is at most 16 MiB.",
                      .since = 2),
            EWI_BYTES(ew_change, old_data,
                      "The old file's exact bytes, if they were asked for and are at most 16 MiB.",
                      .since = 2));

bool ewi_check_change(void *result, const void *args)
{
    (void)args;
    return ((const ew_change *)result)->version != NULL;
}

const ew_type ewi_replacement_type =
    EW_TYPE(ew_replacement, ALL(ew_replacement), OLD_TEXT(ew_replacement, .required = 1),
            NEW_TEXT(ew_replacement, .required = 1));

static const ew_type edit_args_type = EW_TYPE(
    ew_edit_args, IN_PLACE(ew_edit_args),
    EWI_STRING(ew_edit_args, path, "The file.", .required = 1), EWI_CWD(ew_edit_args),
    EWI_POLICY(ew_edit_args), OLD_TEXT(ew_edit_args, .required = 0),
    NEW_TEXT(ew_edit_args, .required = 0),
    EWI_STRUCTS(ew_edit_args, replacements, &ewi_replacement_type,
                "Several replacements in place of one, each matched in the old content."),
    EWI_ENCODING(ew_edit_args), IF_VERSION(ew_edit_args),
    EWI_NUMBER(ew_edit_args, max_bytes, "A larger file is too_large.", .default_value = 256 << 20),
    ALL(ew_edit_args), NO_SYNC(ew_edit_args), ACCOUNT(ew_edit_args));

static const ew_type mkdir_args_type = EW_TYPE(
    ew_mkdir_args,
    EWI_FLAG(ew_mkdir_args, if_absent, "Fail with exists if the directory is already there."),
    EWI_STRING(ew_mkdir_args, path, "The directory.", .required = 1), EWI_CWD(ew_mkdir_args),
    EWI_POLICY(ew_mkdir_args),
    EWI_NUMBER(ew_mkdir_args, mode, "The permission bits, before the umask.",
               .default_value = 0777));

static const ew_type remove_args_type =
    EW_TYPE(ew_remove_args,
            EWI_FLAG(ew_remove_args, recursive, "Remove a directory with all that is in it."),
            EWI_STRING(ew_remove_args, path, "What to remove.", .required = 1),
            EWI_CWD(ew_remove_args), EWI_POLICY(ew_remove_args),
            EWI_STRING(ew_remove_args, if_version,
                       "Fail with stale_version unless it still has this version.", .since = 2));

static const ew_type move_args_type = EW_TYPE(
    ew_move_args,
    EWI_FLAG(ew_move_args, no_replace, "Fail with exists if anything is at the target."),
    EWI_STRING(ew_move_args, from, "The source.", .required = 1),
    EWI_STRING(ew_move_args, to, "The target. Its parents are created.", .required = 1),
    EWI_CWD(ew_move_args), EWI_POLICY(ew_move_args),
    EWI_STRING(ew_move_args, if_version,
               "For a rename: fail with stale_version unless the source still has this version.",
               .since = 2),
    EWI_FLAG(ew_move_args, across_mounts, "For a rename: between mounts, copy and then remove.",
             .since = 2));

static const ew_type copy_tree_args_type = EW_TYPE(
    ew_copy_tree_args,
    EWI_FLAG(ew_copy_tree_args, no_replace, "Fail with exists if anything is at the target."),
    EWI_STRING(ew_copy_tree_args, from,
               "The source. A symlink is copied as one, unless a slash follows it.", .required = 1),
    EWI_STRING(ew_copy_tree_args, to, "The target. A directory that is there is merged into.",
               .required = 1),
    EWI_CWD(ew_copy_tree_args), EWI_POLICY(ew_copy_tree_args), NO_SYNC(ew_copy_tree_args));

static const ew_type copied_type =
    EW_TYPE(ew_copied, EWI_STRING(ew_copied, path, "The copy's canonical path.", .present = 1),
            EWI_NUMBER(ew_copied, entries, "How many files, directories and links were copied."),
            EWI_NUMBER(ew_copied, bytes, "The size of the files together."));

static const ew_type chmod_args_type = EW_TYPE(
    ew_chmod_args,
    EWI_NUMBER(ew_chmod_args, mode, "The permission bits, taken as they are: 0 is no access."),
    EWI_STRING(ew_chmod_args, path, "The file or directory.", .required = 1),
    EWI_CWD(ew_chmod_args), EWI_POLICY(ew_chmod_args));

static const ew_type symlink_args_type = EW_TYPE(
    ew_symlink_args, EWI_STRING(ew_symlink_args, path, "The link to create.", .required = 1),
    EWI_STRING(ew_symlink_args, target, "What it points to, stored as given.", .required = 1),
    EWI_CWD(ew_symlink_args), EWI_POLICY(ew_symlink_args));

static const ewi_method write_method = {
    EWI_METHOD("fs.write", &write_args_type, &ewi_change_type,
               "Creates or replaces a file atomically, and creates its parents."),
    EWI_IN_FS(write), .writes = EWI_WRITES_PATHS, .check = ewi_check_change};
static const ewi_method open_write_method = {
    EWI_METHOD("fs.open_write", &write_args_type, NULL,
               "Writes a file from a stream. Only the stream's end publishes it."),
    EWI_IN_FS(open_write), .writes = EWI_WRITES_PATHS, .publishes = EWI_KIND_STREAM};
static const ewi_method edit_method = {
    EWI_METHOD("fs.edit", &edit_args_type, &ewi_change_type,
               "Replaces literal text, all or nothing. No byte outside a match changes."),
    EWI_IN_FS(edit), .writes = EWI_WRITES_PATHS, .check = ewi_check_change};
static const ewi_method mkdir_method = {
    EWI_METHOD("fs.mkdir", &mkdir_args_type, NULL, "Creates a directory and its parents."),
    EWI_IN_FS(mkdir), .writes = EWI_WRITES_PATHS};
static const ewi_method remove_method = {
    EWI_METHOD("fs.remove", &remove_args_type, NULL,
               "Removes a file, a link or a directory. It follows no link and enters no mount."),
    EWI_IN_FS(remove), .writes = EWI_WRITES_PATHS};
static const ewi_method rename_method = {
    EWI_METHOD("fs.rename", &move_args_type, NULL, "Moves a file, a link or a directory."),
    EWI_IN_FS(rename), .writes = EWI_WRITES_PATHS};
static const ewi_method copy_method = {
    EWI_METHOD("fs.copy", &move_args_type, &ewi_change_type,
               "Copies a file, and publishes the copy as a write does."),
    EWI_IN_FS(copy), .writes = EWI_WRITES_PATHS, .check = ewi_check_change};
static const ewi_method copy_tree_method = {
    EWI_METHOD("fs.copy_tree", &copy_tree_args_type, &copied_type,
               "Copies a directory with all that it holds, and keeps modes, times and links."),
    EWI_IN_FS(copy_tree), .writes = EWI_WRITES_PATHS, .since = 2};
static const ewi_method chmod_method = {
    EWI_METHOD("fs.chmod", &chmod_args_type, NULL, "Sets the mode of a file or a directory."),
    EWI_IN_FS(chmod), .writes = EWI_WRITES_PATHS};
static const ewi_method symlink_method = {
    EWI_METHOD("fs.symlink", &symlink_args_type, NULL, "Creates a symlink and its parents."),
    EWI_IN_FS(symlink), .writes = EWI_WRITES_PATHS};

const ewi_method *const ewi_fs_change_methods[] = {
    &write_method,   &open_write_method, &edit_method, &mkdir_method,
    &remove_method,  &rename_method,     &copy_method, &chmod_method,
    &symlink_method, &copy_tree_method,  NULL};

ew_op *ew_fs_write(ew_world *world, const ew_write_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &write_method, args, cancel);
}

ew_op *ew_fs_open_write(ew_world *world, const ew_write_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &open_write_method, args, cancel);
}

ew_op *ew_fs_edit(ew_world *world, const ew_edit_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &edit_method, args, cancel);
}

ew_op *ew_fs_mkdir(ew_world *world, const ew_mkdir_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &mkdir_method, args, cancel);
}

ew_op *ew_fs_remove(ew_world *world, const ew_remove_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &remove_method, args, cancel);
}

ew_op *ew_fs_rename(ew_world *world, const ew_move_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &rename_method, args, cancel);
}

ew_op *ew_fs_copy(ew_world *world, const ew_move_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &copy_method, args, cancel);
}

ew_op *ew_fs_copy_tree(ew_world *world, const ew_copy_tree_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &copy_tree_method, args, cancel);
}

const ew_copied *ew_op_copied(const ew_op *op)
{
    return ew_op_result_as(op, &copied_type);
}

ew_op *ew_fs_chmod(ew_world *world, const ew_chmod_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &chmod_method, args, cancel);
}

ew_op *ew_fs_symlink(ew_world *world, const ew_symlink_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &symlink_method, args, cancel);
}

const ew_change *ew_op_change(const ew_op *op)
{
    return ew_op_result_as(op, &ewi_change_type);
}
