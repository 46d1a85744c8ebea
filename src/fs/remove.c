/* remove. A tree of any depth takes two descriptors and no recursion. */
#include "fs/file.h"
#include "fs/names.h"
#include "fs/publish.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct level {
    struct level *up;
    const char *name; /* in the level above */
    ewi_buffer names;
    size_t next; /* offset in `names` */
    struct statx identity;
} level;

typedef struct removal {
    ew_op *op;
    const ewi_place *place;
    level *top;
    int dir; /* of `top`; at first and at last the place's */
} removal;

static void append_path(ewi_buffer *path, const level *at)
{
    if (!at || !at->up)
        return;
    append_path(path, at->up);
    ewi_buffer_printf(path, "/%s", at->name);
}

static ew_code fail(const removal *r, ew_code code, int error, const char *name, const char *why)
{
    size_t depth = 0;
    for (const level *at = r->top; at; at = at->up)
        depth++;
    ewi_buffer path = {0};
    if (depth > 64)
        ewi_buffer_append_text(&path, "/...");
    else
        append_path(&path, r->top);
    if (r->top)
        ewi_buffer_printf(&path, "/%s", name);
    code = ew_op_set_error(r->op, code, error, "cannot remove %s%s%s", r->place->label,
                           path.data ? path.data : "", why);
    ewi_buffer_free(&path);
    return code;
}

static void move_to(removal *r, int dir)
{
    if (r->dir != r->place->dir)
        close(r->dir);
    r->dir = dir;
}

static int open_directory(int dir, const char *name, struct statx *identity)
{
    int fd = openat(dir, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 || statx(fd, "", AT_EMPTY_PATH, STATX_INO, identity) == 0)
        return fd;
    int error = errno;
    close(fd);
    errno = error;
    return -1;
}

static void pop(removal *r)
{
    level *done = r->top;
    r->top = done->up;
    ewi_buffer_free(&done->names);
    free(done);
}

static ew_code enter(removal *r, const char *name)
{
    level entered = {.up = r->top, .name = name};
    int fd = open_directory(r->dir, name, &entered.identity);
    if (fd < 0)
        return errno == ENOENT ? EW_OK : fail(r, EW_OK, errno, name, "");
    size_t count = 0;
    /* What is mounted here belongs elsewhere, and the mount point could not be removed anyway. */
    bool mounted = entered.identity.stx_attributes & STATX_ATTR_MOUNT_ROOT;
    int error = mounted ? EBUSY : ewi_names_read(r->op, fd, &entered.names, &count);
    level *copy = error ? NULL : malloc(sizeof *copy);
    if (!copy) {
        close(fd);
        ewi_buffer_free(&entered.names);
        return fail(r, EW_OK, error ? error : ENOMEM, name, mounted ? ", a mount point" : "");
    }
    *copy = entered;
    r->top = copy;
    move_to(r, fd);
    return EW_OK;
}

static int unlink_entry(removal *r, const char *name, int flags)
{
    if (unlinkat(r->dir, name, flags) != 0)
        return errno == ENOENT && r->top ? 0 : errno;
    ew_op_set_effect(r->op, EW_EFFECT_PARTIAL);
    return 0;
}

/* Goes up by "..", which is trusted only if it is the directory that we came down from. */
static ew_code leave(removal *r)
{
    const char *name = r->top->name;
    pop(r);
    int dir = r->place->dir;
    if (r->top) {
        struct statx found;
        const struct statx *known = &r->top->identity;
        dir = open_directory(r->dir, "..", &found);
        if (dir < 0)
            return fail(r, EW_OK, errno, name, "");
        if (found.stx_ino != known->stx_ino || found.stx_dev_major != known->stx_dev_major ||
            found.stx_dev_minor != known->stx_dev_minor) {
            close(dir);
            return fail(r, EW_BUSY, 0, name, ": it was moved meanwhile");
        }
    }
    move_to(r, dir);
    int error = unlink_entry(r, name, AT_REMOVEDIR);
    return error ? fail(r, EW_OK, error, name, "") : EW_OK;
}

static ew_code remove_entry(removal *r, const char *name, bool recursive)
{
    int error = unlink_entry(r, name, 0);
    if (error == EISDIR)
        error = unlink_entry(r, name, AT_REMOVEDIR);
    if (error != ENOTEMPTY && error != EEXIST)
        return error ? fail(r, EW_OK, error, name, error == EBUSY ? ", a mount point" : "") : EW_OK;
    if (!recursive)
        return fail(r, EW_NOT_EMPTY, ENOTEMPTY, name, " without recursive");
    return enter(r, name);
}

static void remove_tree(ew_op *op, const ewi_place *place, bool recursive)
{
    removal r = {.op = op, .place = place, .dir = place->dir};
    ew_code code = remove_entry(&r, place->name, recursive);
    while (!code && r.top && !(code = ew_op_check_stop(op))) {
        if (r.top->next == r.top->names.length) {
            code = leave(&r);
            continue;
        }
        const char *name = r.top->names.data + r.top->next;
        r.top->next += strlen(name) + 1;
        code = remove_entry(&r, name, true);
    }
    while (r.top)
        pop(&r);
    move_to(&r, place->dir);
    if (!code)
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
    ewi_job_start_at(local, op, args->cwd, args->path, remove_work);
}
