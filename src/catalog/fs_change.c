/* The calls of fs_change.h, and the tables of their structs. */
#include "catalog/methods.h"

#include <execworld/fs_change.h>

static const ew_type write_args_type =
    EW_TYPE(ew_write_args, EW_FIELD(ew_write_args, if_absent, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_write_args, path, .kind = EW_FIELD_STRING, .required = 1),
            EW_FIELD(ew_write_args, cwd, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_write_args, policy, .kind = EW_FIELD_STRUCT, .type = &ewi_policy_type),
            EW_FIELD(ew_write_args, text, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_write_args, data, .kind = EW_FIELD_BYTES),
            EW_FIELD(ew_write_args, encoding, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_write_args, if_version, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_write_args, bom, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_write_args, in_place, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_write_args, no_sync, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_write_args, mode, .kind = EW_FIELD_U32));

static const ew_type range_type = EW_TYPE(ew_range, EW_FIELD(ew_range, line, .kind = EW_FIELD_U64),
                                          EW_FIELD(ew_range, offset, .kind = EW_FIELD_U64),
                                          EW_FIELD(ew_range, length, .kind = EW_FIELD_U64),
                                          EW_FIELD(ew_range, old_length, .kind = EW_FIELD_U64));

const ew_type ewi_change_type =
    EW_TYPE(ew_change, EW_FIELD(ew_change, created, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_change, version, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_change, replacements, .kind = EW_FIELD_U64),
            EW_FIELD(ew_change, ranges, .kind = EW_FIELD_STRUCTS, .type = &range_type),
            EW_FIELD(ew_change, count, .kind = EW_FIELD_COUNT),
            EW_FIELD(ew_change, link_split, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_change, owner_lost, .kind = EW_FIELD_FLAG));

static const ew_type replacement_type =
    EW_TYPE(ew_replacement, EW_FIELD(ew_replacement, all, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_replacement, old_text, .kind = EW_FIELD_STRING, .required = 1),
            EW_FIELD(ew_replacement, new_text, .kind = EW_FIELD_STRING, .required = 1));

static const ew_type edit_args_type = EW_TYPE(
    ew_edit_args, EW_FIELD(ew_edit_args, in_place, .kind = EW_FIELD_FLAG),
    EW_FIELD(ew_edit_args, path, .kind = EW_FIELD_STRING, .required = 1),
    EW_FIELD(ew_edit_args, cwd, .kind = EW_FIELD_STRING),
    EW_FIELD(ew_edit_args, policy, .kind = EW_FIELD_STRUCT, .type = &ewi_policy_type),
    EW_FIELD(ew_edit_args, old_text, .kind = EW_FIELD_STRING),
    EW_FIELD(ew_edit_args, new_text, .kind = EW_FIELD_STRING),
    EW_FIELD(ew_edit_args, replacements, .kind = EW_FIELD_STRUCTS, .type = &replacement_type),
    EW_FIELD(ew_edit_args, encoding, .kind = EW_FIELD_STRING),
    EW_FIELD(ew_edit_args, if_version, .kind = EW_FIELD_STRING),
    EW_FIELD(ew_edit_args, max_bytes, .kind = EW_FIELD_U64),
    EW_FIELD(ew_edit_args, all, .kind = EW_FIELD_FLAG),
    EW_FIELD(ew_edit_args, no_sync, .kind = EW_FIELD_FLAG));

static const ew_type mkdir_args_type =
    EW_TYPE(ew_mkdir_args, EW_FIELD(ew_mkdir_args, if_absent, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_mkdir_args, path, .kind = EW_FIELD_STRING, .required = 1),
            EW_FIELD(ew_mkdir_args, cwd, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_mkdir_args, policy, .kind = EW_FIELD_STRUCT, .type = &ewi_policy_type),
            EW_FIELD(ew_mkdir_args, mode, .kind = EW_FIELD_U32));

static const ew_type remove_args_type =
    EW_TYPE(ew_remove_args, EW_FIELD(ew_remove_args, recursive, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_remove_args, path, .kind = EW_FIELD_STRING, .required = 1),
            EW_FIELD(ew_remove_args, cwd, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_remove_args, policy, .kind = EW_FIELD_STRUCT, .type = &ewi_policy_type));

static const ew_type move_args_type =
    EW_TYPE(ew_move_args, EW_FIELD(ew_move_args, no_replace, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_move_args, from, .kind = EW_FIELD_STRING, .required = 1),
            EW_FIELD(ew_move_args, to, .kind = EW_FIELD_STRING, .required = 1),
            EW_FIELD(ew_move_args, cwd, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_move_args, policy, .kind = EW_FIELD_STRUCT, .type = &ewi_policy_type));

static const ew_type chmod_args_type =
    EW_TYPE(ew_chmod_args, EW_FIELD(ew_chmod_args, mode, .kind = EW_FIELD_U32),
            EW_FIELD(ew_chmod_args, path, .kind = EW_FIELD_STRING, .required = 1),
            EW_FIELD(ew_chmod_args, cwd, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_chmod_args, policy, .kind = EW_FIELD_STRUCT, .type = &ewi_policy_type));

static const ew_type symlink_args_type = EW_TYPE(
    ew_symlink_args, EW_FIELD(ew_symlink_args, path, .kind = EW_FIELD_STRING, .required = 1),
    EW_FIELD(ew_symlink_args, target, .kind = EW_FIELD_STRING, .required = 1),
    EW_FIELD(ew_symlink_args, cwd, .kind = EW_FIELD_STRING),
    EW_FIELD(ew_symlink_args, policy, .kind = EW_FIELD_STRUCT, .type = &ewi_policy_type));

static const ewi_method write_method =
    EWI_FS_METHOD("fs.write", write, &write_args_type, &ewi_change_type);
static const ewi_method open_write_method =
    EWI_FS_METHOD("fs.open_write", open_write, &write_args_type, NULL);
static const ewi_method edit_method =
    EWI_FS_METHOD("fs.edit", edit, &edit_args_type, &ewi_change_type);
static const ewi_method mkdir_method = EWI_FS_METHOD("fs.mkdir", mkdir, &mkdir_args_type, NULL);
static const ewi_method remove_method = EWI_FS_METHOD("fs.remove", remove, &remove_args_type, NULL);
static const ewi_method rename_method = EWI_FS_METHOD("fs.rename", rename, &move_args_type, NULL);
static const ewi_method copy_method =
    EWI_FS_METHOD("fs.copy", copy, &move_args_type, &ewi_change_type);
static const ewi_method chmod_method = EWI_FS_METHOD("fs.chmod", chmod, &chmod_args_type, NULL);
static const ewi_method symlink_method =
    EWI_FS_METHOD("fs.symlink", symlink, &symlink_args_type, NULL);

const ewi_method *const ewi_fs_change_methods[] = {
    &write_method,  &open_write_method, &edit_method,  &mkdir_method,   &remove_method,
    &rename_method, &copy_method,       &chmod_method, &symlink_method, NULL};

ew_op *ew_fs_write(ew_world *world, const ew_write_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &write_method, args, cancel);
}

ew_op *ew_fs_open_write(ew_world *world, const ew_write_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &open_write_method, args, cancel);
}

ew_op *ew_fs_edit(ew_world *world, const ew_edit_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &edit_method, args, cancel);
}

ew_op *ew_fs_mkdir(ew_world *world, const ew_mkdir_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &mkdir_method, args, cancel);
}

ew_op *ew_fs_remove(ew_world *world, const ew_remove_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &remove_method, args, cancel);
}

ew_op *ew_fs_rename(ew_world *world, const ew_move_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &rename_method, args, cancel);
}

ew_op *ew_fs_copy(ew_world *world, const ew_move_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &copy_method, args, cancel);
}

ew_op *ew_fs_chmod(ew_world *world, const ew_chmod_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &chmod_method, args, cancel);
}

ew_op *ew_fs_symlink(ew_world *world, const ew_symlink_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &symlink_method, args, cancel);
}

const ew_change *ew_op_change(const ew_op *op)
{
    return ew_op_result_as(op, &ewi_change_type);
}
