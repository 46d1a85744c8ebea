/* remove. A tree is emptied on the walker, which follows no link. */
#include "fs/file.h"
#include "fs/publish.h"
#include "machine/system.h"
#include "machine/walk/walk.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    SHOWN_BYTES = 1024 /* of a path beneath the top, in a message */
};

static ew_code fail(ew_op *op, const ewi_place *place, const char *relative, int error)
{
    size_t length = strlen(relative);
    const char *shown = length > SHOWN_BYTES ? strrchr(relative, '/') + 1 : relative;
    return ew_op_set_error(op, EW_OK, error, "cannot remove %s%s%s%s", place->label,
                           shown != relative ? "/.../"
                           : length          ? "/"
                                             : "",
                           shown, error == EBUSY ? ", a mount point" : "");
}

/* Removes a file or an empty directory, whichever is there by now. Returns 0 or an errno. */
static int remove_name(ew_op *op, int dir, const char *name, bool was_directory)
{
    if (unlinkat(dir, name, was_directory ? AT_REMOVEDIR : 0) != 0 &&
        ((errno != EISDIR && errno != ENOTDIR) ||
         unlinkat(dir, name, was_directory ? 0 : AT_REMOVEDIR) != 0))
        return errno == EEXIST ? ENOTEMPTY : errno;
    ew_op_set_effect(op, EW_EFFECT_PARTIAL);
    return 0;
}

static int remove_step(ew_op *op, ewi_walk *walk, const ewi_walk_entry *entry)
{
    if (entry->step == EWI_WALK_PROBLEM)
        return entry->error;
    if (entry->dir < 0)
        return 0;
    if (entry->step == EWI_WALK_ENTERED) {
        /* What is mounted here belongs elsewhere, and the mount point could not be removed. */
        int mounted = ewi_is_mount_point(entry->dir);
        return mounted < 0 ? errno : mounted ? EBUSY : 0;
    }
    bool is_directory = entry->type == EW_FILE_DIRECTORY;
    int error = remove_name(op, entry->dir, entry->name, is_directory);
    if (error == ENOTEMPTY && is_directory && entry->step == EWI_WALK_ENTRY)
        return 0;
    ewi_walk_skip(walk);
    return error == ENOENT ? 0 : error;
}

static ew_code empty_directory(ew_op *op, const ewi_place *place)
{
    int top = ewi_open_reference(place->dir, place->name, O_DIRECTORY | O_NOFOLLOW);
    if (top < 0)
        return fail(op, place, "", errno);
    ewi_walk walk;
    ewi_walk_open(&walk, &(ewi_walk_args){.op = op, .dir = top, .path = place->path});
    close(top);
    ew_code code = EW_OK;
    for (const ewi_walk_entry *entry; !code && (entry = ewi_walk_next(&walk));) {
        int error = remove_step(op, &walk, entry);
        code = error ? fail(op, place, entry->relative, error) : EW_OK;
    }
    int error = ewi_walk_close(&walk);
    if (error == ECANCELED)
        return ew_op_check_stop(op);
    return error ? fail(op, place, "", error) : code;
}

static void remove_tree(ew_op *op, const ewi_place *place, bool recursive)
{
    int error = remove_name(op, place->dir, place->name, false);
    if (error == ENOTEMPTY && recursive) {
        if (empty_directory(op, place))
            return;
        error = remove_name(op, place->dir, place->name, true);
    }
    if (error == ENOTEMPTY && !recursive)
        ew_op_set_error(op, EW_NOT_EMPTY, error, "cannot remove %s without recursive",
                        place->label);
    else if (error)
        fail(op, place, "", error);
    else
        ew_op_set_effect(op, EW_EFFECT_DONE);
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
