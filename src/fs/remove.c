/* remove. */
#include "fs/file.h"
#include "fs/publish.h"
#include "fs/removal.h"

#include <errno.h>

static void remove_tree(ew_op *op, const ewi_place *place, bool recursive)
{
    ewi_removal removal = {.op = op, .recursive = recursive};
    int error = ewi_remove(&removal, place->dir, place->name);
    if (removal.removed_any)
        ew_op_set_effect(op, error ? EW_EFFECT_PARTIAL : EW_EFFECT_DONE);
    if (error == ECANCELED)
        ew_op_check_stop(op);
    else if (error == ENOTEMPTY && !recursive)
        ew_op_set_error(op, EW_NOT_EMPTY, error, "cannot remove %s without recursive",
                        place->label);
    else if (error)
        ew_op_set_error(op, EW_OK, error, "cannot remove %s%s%s", place->label, removal.culprit,
                        error == EBUSY ? ", a mount point" : "");
}

static void remove_work(ewi_job *job)
{
    const ew_remove_args *args = ew_op_args(job->op);
    ewi_place place = {.label = args->path, .cwd = args->cwd, .policy = args->policy};
    if (!ewi_place_open(&place, job) &&
        !ewi_publish_check_guards(job->op, &place, &(ewi_terms){.if_version = args->if_version}) &&
        !ewi_place_require(&place, job->op) && !ewi_place_require_movable(&place, job->op))
        remove_tree(job->op, &place, args->recursive);
    ewi_place_close(&place);
}

void ewi_fs_remove(void *local, ew_op *op)
{
    const ew_remove_args *args = ew_op_args(op);
    ewi_job_start(&(ewi_job){.op = op,
                             .local = local,
                             .paths = (const char *const[]){args->path, NULL},
                             .cwd = args->cwd,
                             .work = remove_work,
                             .on_tree = args->recursive});
}
