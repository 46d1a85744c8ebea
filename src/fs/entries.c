/* Changes to directory entries: mkdir, symlink, chmod and rename. */
#include "fs/copy/tree.h"
#include "fs/file.h"
#include "fs/publish.h"
#include "sandbox/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static int make_directory(const ewi_place *place, const ew_mkdir_args *args)
{
    struct stat status = place->status;
    if (!place->exists) {
        if (mkdirat(place->dir, place->name, args->mode ? args->mode : ACCESSPERMS) == 0)
            return 0;
        if (errno != EEXIST || fstatat(place->dir, place->name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            return errno;
    }
    return S_ISDIR(status.st_mode) && !args->if_absent ? 0 : EEXIST;
}

static void mkdir_work(ewi_job *job)
{
    const ew_mkdir_args *args = ew_op_args(job->op);
    ewi_place place = {.label = args->path,
                       .cwd = args->cwd,
                       .policy = args->policy,
                       .follow = !args->if_absent,
                       .make_parents = true};
    if (!ewi_file_check_mode(job->op, args->mode) && !ewi_place_open(&place, job)) {
        int error = make_directory(&place, args);
        if (error)
            ew_op_set_error(job->op, EW_OK, error, "cannot create directory %s", args->path);
    }
    ewi_place_close(&place);
}

void ewi_fs_mkdir(void *local, ew_op *op)
{
    const ew_mkdir_args *args = ew_op_args(op);
    ewi_job_start_at(local, op, args->cwd, args->path, mkdir_work);
}

static void symlink_work(ewi_job *job)
{
    const ew_symlink_args *args = ew_op_args(job->op);
    ewi_place place = {
        .label = args->path, .cwd = args->cwd, .policy = args->policy, .make_parents = true};
    if (!args->target[0])
        ew_op_set_error(job->op, EW_INVALID, 0, "%s: the link's target is empty", args->path);
    else if (!ewi_place_open(&place, job) && symlinkat(args->target, place.dir, place.name) != 0)
        ew_op_set_error(job->op, EW_OK, errno, "cannot create symlink %s", args->path);
    ewi_place_close(&place);
}

void ewi_fs_symlink(void *local, ew_op *op)
{
    const ew_symlink_args *args = ew_op_args(op);
    ewi_job_start_at(local, op, args->cwd, args->path, symlink_work);
}

static void chmod_work(ewi_job *job)
{
    const ew_chmod_args *args = ew_op_args(job->op);
    ewi_place place = {
        .label = args->path, .cwd = args->cwd, .policy = args->policy, .follow = true};
    /* Links are already resolved, so one that is there now was swapped in. */
    if (!ewi_file_check_mode(job->op, args->mode) && !ewi_place_open(&place, job) &&
        !ewi_place_require(&place, job->op) &&
        fchmodat(place.dir, place.name, args->mode, place.confined ? AT_SYMLINK_NOFOLLOW : 0) != 0)
        ew_op_set_error(job->op, EW_OK, errno, "cannot change the mode of %s", args->path);
    ewi_place_close(&place);
}

void ewi_fs_chmod(void *local, ew_op *op)
{
    const ew_chmod_args *args = ew_op_args(op);
    ewi_job_start_at(local, op, args->cwd, args->path, chmod_work);
}

static void move(ewi_job *job, const ewi_place *from, const ewi_place *to)
{
    ew_op *op = job->op;
    const ew_move_args *args = ew_op_args(op);
    bool no_replace = args->no_replace;
    /* The kernel would report success, and leave both names. */
    if (!no_replace && ewi_place_is_hard_link(from, to)) {
        ew_op_set_error(op, EW_INVALID, 0, "%s and %s are the same file; remove one name instead",
                        from->label, to->label);
        return;
    }
    int error = 0;
    if (ewi_sandbox_bars_rename(job->local, from->path, to->path))
        error = EXDEV;
    else if (no_replace)
        error = ewi_rename_exclusive(from->dir, from->name, to->dir, to->name);
    else if (renameat(from->dir, from->name, to->dir, to->name) != 0)
        error = errno == EEXIST ? ENOTEMPTY : errno;
    if (error == EXDEV && args->across_mounts)
        ewi_move_across(job, from, to, no_replace);
    else if (error == EXDEV)
        ew_op_set_error(op, EW_UNSUPPORTED, error,
                        "cannot rename %s to %s on another mount; set across_mounts to copy it",
                        from->label, to->label);
    else if (error)
        ew_op_set_error(op, EW_OK, error, "cannot rename %s to %s", from->label, to->label);
}

/* Refuses what is bound to fail before any parent is created for it. */
static ew_code check_destination(ewi_job *job, const ewi_place *from, const ewi_place *to)
{
    char path[PATH_MAX];
    if (!S_ISDIR(from->status.st_mode) && to->label[0] && ewi_path_means_directory(to->label))
        return ew_op_set_error(job->op, EW_NOT_DIRECTORY, 0,
                               "cannot rename %s to %s: give the new name, not its directory",
                               from->label, to->label);
    ew_code code = ewi_place_resolve(to, job, path);
    if (code || !ew_path_contains(from->path, path) || ew_path_contains(path, from->path))
        return code;
    return ew_op_set_error(job->op, EW_INVALID, 0, "cannot move %s into itself", from->label);
}

static void rename_work(ewi_job *job)
{
    ew_op *op = job->op;
    const ew_move_args *args = ew_op_args(op);
    ewi_place from = {.label = args->from, .cwd = args->cwd, .policy = args->policy};
    ewi_place to = {
        .label = args->to, .cwd = args->cwd, .policy = args->policy, .make_parents = true};
    if (!ewi_place_open(&from, job) &&
        !ewi_publish_check_guards(op, &from, &(ewi_terms){.if_version = args->if_version}) &&
        !ewi_place_require(&from, op) && !ewi_place_require_movable(&from, op) &&
        !check_destination(job, &from, &to) && !ewi_place_open(&to, job) &&
        !ewi_place_require_movable(&to, op))
        move(job, &from, &to);
    ewi_place_close(&to);
    ewi_place_close(&from);
}

void ewi_fs_rename(void *local, ew_op *op)
{
    ewi_job_start_move(local, op, rename_work);
}
