/* apply: a change set, as one job. */
#include "fs/change/set.h"
#include "util/length.h"

enum {
    DEFAULT_MAX_BYTES = 256 * 1024 * 1024
};

static ew_code make_changes(ewi_set *set)
{
    const ew_file_change *const *changes = set->args->changes;
    ew_code code = EW_OK;
    for (size_t i = 0; !code && changes[i]; i++)
        code = ewi_change_check(set->tree.op, changes[i], i + 1);
    for (size_t i = 0; !code && changes[i]; i++)
        code = ewi_change_make(&set->tree, changes[i]);
    return code;
}

static void apply(ewi_job *job)
{
    const ew_apply_args *args = ew_op_args(job->op);
    ewi_set set = {.tree.max_bytes = args->max_bytes ? args->max_bytes : DEFAULT_MAX_BYTES,
                   .args = args,
                   .result.size = sizeof set.result};
    if (!ewi_tree_open(&set.tree, job, args->cwd, args->policy) && !make_changes(&set) &&
        !ewi_set_plan(&set) && !ewi_set_report(&set) && (args->dry_run || !ewi_set_prepare(&set)) &&
        !ewi_set_invert(&set) && (args->dry_run || !ewi_set_commit(&set)))
        *(ew_applied *)ew_op_result(job->op) = set.result;
    ewi_set_clear(&set);
    ewi_tree_free(&set.tree);
}

void ewi_fs_apply(void *local, ew_op *op)
{
    const ew_apply_args *args = ew_op_args(op);
    if (!args->changes) {
        ew_op_fail(op, EW_INVALID, 0, "%s: `changes` is required", ew_op_name(op));
        return;
    }
    const char **paths = ew_op_alloc(op, (2 * ewi_list_length(args->changes) + 1) * sizeof *paths);
    if (!paths) {
        ew_op_settle(op);
        return;
    }
    size_t count = 0;
    for (const ew_file_change *const *change = args->changes; *change; change++) {
        paths[count++] = (*change)->path;
        if ((*change)->to && (*change)->action != EW_ACTION_SYMLINK)
            paths[count++] = (*change)->to;
    }
    paths[count] = NULL;
    ewi_job_start(
        &(ewi_job){.op = op, .local = local, .paths = paths, .cwd = args->cwd, .work = apply});
}
