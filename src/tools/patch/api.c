/* The call of patch.h, and the table of its struct. */
#include "catalog/change_set.h"
#include "patch.h"
#include "tools/methods.h"

#include <string.h>

static const ew_type args_type = EW_TYPE(
    ew_patch_args, EWI_DRY_RUN(ew_patch_args),
    EWI_STRING(ew_patch_args, text, "The patch: a unified diff, or the *** Begin Patch form."),
    EWI_BYTES(ew_patch_args, data, "The patch as exact bytes, in place of text."),
    EWI_CWD(ew_patch_args), EWI_POLICY(ew_patch_args),
    EWI_STRING(
        ew_patch_args, encoding,
        "The files' encoding, by its iconv name, where the patch is UTF-8 and they are not."),
    EWI_APPLY_OPTIONS(ew_patch_args), EWI_FLAG(ew_patch_args, reverse, "Take the patch back."),
    EWI_NUMBER(ew_patch_args, strip,
               "Leading components to drop from each name in a unified diff, or -1 for none. By "
               "default one is dropped where it is a prefix, as a/ and b/ are."),
    EWI_FLAG(ew_patch_args, binary, "Match and write exact bytes, whatever the files hold."));

static void on_applied(ew_op *apply, void *op)
{
    ew_op_set_outcome(op, apply);
    ew_op_settle(op);
}

static void on_stop(ew_op *op, void *apply)
{
    ew_op_stop(apply, ew_op_stop_reason(op));
}

static const ew_file_change *const *read_changes(ew_op *op, ewi_patch *patch)
{
    const ew_patch_args *args = ew_op_args(op);
    const char *text = args->text ? args->text : args->data ? args->data : "";
    if (args->text && args->length)
        ewi_patch_fail(patch, EW_INVALID, 0, "give text or data, not both");
    else if (!ewi_patch_parse(patch, text, args->text ? strlen(text) : args->length, args->strip) &&
             args->reverse)
        ewi_patch_reverse(patch);
    if (!patch->code)
        return ewi_patch_changes(op, patch);
    ew_op_set_error(op, patch->code, 0, "%s", patch->message);
    return NULL;
}

/* The patch is read at once, so that its changes keep their place among those issued around it. */
static void start(void *world, ew_op *op)
{
    const ew_patch_args *args = ew_op_args(op);
    ewi_patch patch = {0};
    const ew_apply_args set = {.size = sizeof set,
                               .dry_run = args->dry_run,
                               .changes = read_changes(op, &patch),
                               .cwd = args->cwd,
                               .policy = args->policy,
                               .if_version = args->if_version,
                               .max_bytes = args->max_bytes,
                               .max_undo_bytes = args->max_undo_bytes,
                               .max_diff_bytes = args->max_diff_bytes,
                               .undo_mode = args->undo_mode,
                               .no_diff = args->no_diff,
                               .no_sync = args->no_sync};
    ew_op *apply = set.changes ? ew_fs_apply(world, &set, NULL) : NULL;
    ewi_patch_free(&patch);
    ew_code code = ew_op_continue(apply, on_applied, op);
    if (code)
        ew_op_fail(op, code, 0, "patch: cannot start the change set");
    else
        ew_op_on_stop(op, on_stop, apply);
}

static const ewi_method patch_method = {
    EWI_METHOD("patch", &args_type, &ewi_applied_type,
               "Applies a patch to any number of files, all or nothing."),
    .on = EWI_KIND_WORLD, .function = start, .since = 2};

const ewi_method *const ewi_patch_methods[] = {&patch_method, NULL};

ew_op *ew_patch(ew_world *world, const ew_patch_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &patch_method, args, cancel);
}
