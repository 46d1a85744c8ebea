/* copy_tree, and rename between mounts. */
#include "fs/copy/tree.h"
#include "fs/file.h"
#include "fs/removal.h"
#include "machine/system.h"
#include "machine/walk/walk.h"

#include <fcntl.h>
#include <unistd.h>

/* ---- Moving ---- */

static ew_code cannot_move(const ewi_tree_copy *copy, ew_code code, int error, const char *relative,
                           const char *why)
{
    return ew_op_set_error(copy->op, code, error, "cannot move %s%s%.300s to another mount%s",
                           copy->from_label, relative[0] ? "/" : "", relative, why);
}

/* What could not be removed afterwards is refused before anything is in place. */
static ew_code survey_entry(const ewi_tree_copy *copy, const ewi_walk_entry *entry,
                            uint64_t *digest)
{
    struct stat status;
    if (entry->step == EWI_WALK_ENTERED && ewi_is_mount_point(entry->dir) > 0)
        return cannot_move(copy, EW_BUSY, 0, entry->relative, ": it is a mount point");
    if (entry->step != EWI_WALK_ENTRY ||
        ewi_stat_entry(entry->dir, entry->name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return EW_OK;
    *digest += ewi_copy_digest(&status);
    if (faccessat(entry->dir, ".", W_OK, AT_EACCESS) != 0)
        return cannot_move(copy, EW_OK, errno, entry->relative, ", as it cannot be removed");
    return EW_OK;
}

static ew_code survey(const ewi_tree_copy *copy, uint64_t *digest)
{
    struct stat status;
    if (ewi_stat_entry(copy->from.dir, copy->from.name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        faccessat(copy->from.dir, ".", W_OK, AT_EACCESS) != 0)
        return cannot_move(copy, EW_OK, errno, "", ", as it cannot be removed");
    *digest = ewi_copy_digest(&status);
    if (!S_ISDIR(status.st_mode))
        return EW_OK;
    int top = ewi_open_reference(copy->from.dir, copy->from.name, O_DIRECTORY | O_NOFOLLOW);
    if (top < 0)
        return cannot_move(copy, EW_OK, errno, "", "");
    ewi_walk walk;
    ewi_walk_open(&walk, &(ewi_walk_args){.op = copy->op, .dir = top, .path = copy->from_path});
    ew_code code = EW_OK;
    for (const ewi_walk_entry *entry; !code && (entry = ewi_walk_next(&walk));)
        code = survey_entry(copy, entry, digest);
    int error = ewi_walk_close(&walk);
    close(top);
    if (code || (code = ew_op_check_stop(copy->op)))
        return code;
    return error ? cannot_move(copy, EW_OK, error, "", "") : EW_OK;
}

/* Whatever was written to the source during the copy would be lost with it. */
static ew_code approve_move(const ewi_tree_copy *copy)
{
    uint64_t digest = 0;
    ew_code code = survey(copy, &digest);
    if (code || digest == copy->digest)
        return code;
    return cannot_move(copy, EW_STALE_VERSION, 0, "",
                       ": it changed while it was being copied; try again");
}

void ewi_move_across(ewi_job *job, const ewi_place *from, const ewi_place *to, bool no_replace)
{
    ewi_rules rules;
    ewi_tree_copy copy = {.op = job->op,
                          .rules = &rules,
                          .from = {from->dir, from->name},
                          .from_path = from->path,
                          .from_label = from->label,
                          .to = to,
                          .no_replace = no_replace,
                          .approve = approve_move};
    uint64_t digest;
    if (ewi_sandbox_resolve(job->local, to->policy, job->op, &rules) || survey(&copy, &digest) ||
        ewi_copy_tree(&copy))
        return;
    /* The move has committed, so a cancel no longer stops it. */
    int error = ewi_remove(&(ewi_removal){.recursive = true}, from->dir, from->name);
    if (error)
        ew_op_set_error(job->op, EW_OK, error, "%s is whole, but %s could not be removed",
                        to->label, from->label);
    else
        ew_op_set_effect(job->op, EW_EFFECT_DONE);
}

/* ---- Copying ---- */

/* Sets `from`, whose name points into `path`. A link is followed only if a slash comes after it. */
static ew_code open_source(ewi_job *job, ewi_tree_copy *copy, char *path, struct stat *status)
{
    const ew_copy_tree_args *args = ew_op_args(job->op);
    bool directory = ewi_path_means_directory(args->from);
    ew_code code =
        ewi_rules_resolve(copy->rules, job->op, job->local, args->cwd, args->from, directory, path);
    if (code)
        return code;
    char *slash = strrchr(path, '/');
    *slash = '\0';
    copy->from.dir =
        ewi_rules_open(copy->rules, slash == path ? "/" : path, ewi_reference_flag | O_DIRECTORY);
    *slash = '/';
    copy->from.name = slash[1] ? slash + 1 : ".";
    if (copy->from.dir < 0 ||
        ewi_stat_entry(copy->from.dir, copy->from.name, status, AT_SYMLINK_NOFOLLOW) != 0)
        return ew_op_set_error(job->op, EW_OK, errno, "%s", args->from);
    if (directory && !S_ISDIR(status->st_mode))
        return ew_op_set_error(job->op, EW_OK, ENOTDIR, "%s", args->from);
    return EW_OK;
}

/* Refuses what is bound to fail before any parent is created for it. */
static ew_code check_target(ewi_job *job, const ewi_tree_copy *copy, const struct stat *source)
{
    const ewi_place *to = copy->to;
    char path[PATH_MAX];
    if (!S_ISDIR(source->st_mode) && to->label[0] && ewi_path_means_directory(to->label))
        return ew_op_set_error(job->op, EW_NOT_DIRECTORY, 0,
                               "cannot copy %s to %s: give the new name, not its directory",
                               copy->from_label, to->label);
    ew_code code = ewi_place_resolve(to, job, path);
    if (code || !ew_path_contains(copy->from_path, path))
        return code;
    return ew_op_set_error(job->op, EW_INVALID, 0, "cannot copy %s into itself", copy->from_label);
}

static void copy_work(ewi_job *job)
{
    ew_op *op = job->op;
    const ew_copy_tree_args *args = ew_op_args(op);
    char path[PATH_MAX];
    struct stat source = {0};
    ewi_rules rules;
    ewi_place to = {.label = args->to,
                    .cwd = args->cwd,
                    .policy = args->policy,
                    .make_parents = true,
                    .sync_parents = !args->no_sync};
    ewi_tree_copy copy = {.op = op,
                          .rules = &rules,
                          .from.dir = -1,
                          .from_path = path,
                          .from_label = args->from,
                          .to = &to,
                          .no_replace = args->no_replace,
                          .no_sync = args->no_sync};
    ew_copied *result = ew_op_result(op);
    if (ewi_sandbox_resolve(job->local, args->policy, op, &rules) ||
        open_source(job, &copy, path, &source))
        goto out;
    to.follow = !args->no_replace && !S_ISLNK(source.st_mode);
    if (check_target(job, &copy, &source) || ewi_place_open(&to, job))
        goto out;
    result->path = ew_op_copy(op, to.path, strlen(to.path));
    if (!result->path || ewi_copy_tree(&copy))
        goto out;
    result->entries = copy.entries;
    result->bytes = copy.bytes;
    ew_op_set_effect(op, EW_EFFECT_DONE);
out:
    ewi_place_close(&to);
    ewi_fd_close(copy.from.dir);
}

void ewi_fs_copy_tree(void *local, ew_op *op)
{
    const ew_copy_tree_args *args = ew_op_args(op);
    const char *const paths[] = {args->from, args->to, NULL};
    ewi_job_start(&(ewi_job){.op = op,
                             .local = local,
                             .paths = paths,
                             .cwd = args->cwd,
                             .work = copy_work,
                             .on_tree = true});
}
