#include "fs/place.h"

#include "fs/file.h"
#include "fs/version.h"
#include "machine/system.h"
#include "sandbox/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int ewi_directory_open(int dir)
{
    return openat(dir, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int ewi_directory_sync(int dir)
{
    int fd = ewi_directory_open(dir);
    int error = fd < 0 || fsync(fd) != 0 ? errno : 0;
    ewi_fd_close(fd);
    return error == EACCES || error == EINVAL ? 0 : error;
}

static int make_parent(const ewi_place *place, const char *name)
{
    if (mkdirat(place->dir, name, ACCESSPERMS) != 0)
        return errno == EEXIST ? 0 : errno;
    return place->sync_parents ? ewi_directory_sync(place->dir) : 0;
}

/* Moves `dir` down into `name`. */
static int descend(ewi_place *place, const char *name)
{
    const int flags = O_DIRECTORY | (place->confined ? O_NOFOLLOW : 0);
    int next = ewi_open_reference(place->dir, name, flags);
    if (next < 0 && errno == ENOENT && place->make_parents) {
        int error = make_parent(place, name);
        if (error)
            return error;
        next = ewi_open_reference(place->dir, name, flags);
    }
    if (next < 0)
        return errno;
    close(place->dir);
    place->dir = next;
    return 0;
}

static bool is_link(int dir, const char *name)
{
    struct stat status;
    return fstatat(dir, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(status.st_mode);
}

/* Walks `dir` along `rest`, the tail of the canonical path, up to its last component. */
static ew_code walk(ewi_place *place, ew_op *op, char *rest)
{
    place->is_root = !rest[0];
    place->name = place->is_root ? "." : strrchr(place->path, '/') + 1;
    for (char *slash; (slash = strchr(rest, '/')); rest = slash + 1) {
        *slash = '\0';
        int error = descend(place, rest);
        ew_code code = EW_OK;
        if (error == ENOTDIR && place->confined && is_link(place->dir, rest))
            code = ew_op_set_error(op, EW_POLICY_DENIED, 0, "%s: %s has just become a symlink",
                                   place->label, place->path);
        else if (error && (error != ENOENT || place->make_parents))
            code = ew_op_set_error(op, EW_OK, error, "%s: %s", place->label, place->path);
        *slash = '/';
        if (error) {
            close(place->dir);
            place->dir = -1;
            return code;
        }
    }
    return EW_OK;
}

static ew_code open_parent(ewi_place *place, ew_op *op, const ewi_rules *rules)
{
    const char *rest = place->path + 1;
    if (rules->confined)
        place->dir = ewi_rules_enter(rules, place->path, op, &rest);
    else
        place->dir = ewi_open_reference(AT_FDCWD, "/", O_DIRECTORY);
    if (place->dir < 0)
        return ew_op_set_error(op, EW_OK, errno, "%s", place->label);
    return walk(place, op, strchr(place->path, '\0') - strlen(rest));
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Hard links and bind mounts are aliases that the path does not show. The file is looked at again
 * once it is claimed, since its last holder may have changed or replaced it. */
static ew_code claim_inode(ewi_place *place, ewi_job *job)
{
    struct stat claimed = {0};
    while ((place->exists =
                fstatat(place->dir, place->name, &place->status, AT_SYMLINK_NOFOLLOW) == 0)) {
        if (claimed.st_mode && same_file(&claimed, &place->status))
            return EW_OK;
        claimed = place->status;
        if (!ewi_job_claim(job, ewi_hash_key(&claimed.st_ino, sizeof(ino_t), claimed.st_dev)))
            return EW_BUSY;
    }
    return errno == ENOENT ? EW_OK : ew_op_set_error(job->op, EW_OK, errno, "%s", place->label);
}

/* Only what removes, moves or makes a name itself leaves a link there unfollowed. */
static ewi_access access_of(const ewi_place *place)
{
    if (place->follow)
        return EWI_ACCESS_CHANGE;
    return place->make_parents ? EWI_ACCESS_PUT : EWI_ACCESS_TAKE;
}

static ew_code resolve(const ewi_place *place, ewi_job *job, ewi_rules *rules, char *path)
{
    ew_code code = ewi_sandbox_resolve(job->local, place->policy, job->op, rules);
    return code ? code
                : ewi_rules_resolve(rules, job->op, job->local, place->cwd, place->label,
                                    place->follow, path);
}

ew_code ewi_place_resolve(const ewi_place *place, ewi_job *job, char path[PATH_MAX])
{
    ewi_rules rules;
    return resolve(place, job, &rules, path);
}

ew_code ewi_place_open(ewi_place *place, ewi_job *job)
{
    ewi_rules rules;
    char path[PATH_MAX];
    ew_code code = resolve(place, job, &rules, path);
    if (!code)
        code = ewi_rules_check(&rules, path, access_of(place), job->op);
    if (code)
        return code;
    if (!ewi_job_claim(job, ewi_hash_key(path, strlen(path), 0)))
        return EW_BUSY;
    place->dir = -1;
    place->confined = rules.guarded;
    place->path = strdup(path);
    if (!place->path)
        return ewi_fs_no_memory(job->op);
    code = open_parent(place, job->op, &rules);
    place->is_root |= ewi_rules_is_root(&rules, path);
    if (code || place->dir < 0)
        return code;
    return ewi_job_lock(job, place->dir, place->name, place->label) ? claim_inode(place, job)
                                                                    : EW_BUSY;
}

ew_code ewi_place_lock_file(ewi_place *place, ewi_job *job)
{
    int fd = ewi_place_open_file(place, O_RDONLY);
    if (fd < 0)
        return errno == EACCES ? EW_OK : ewi_place_unreadable(place, job->op, errno);
    ew_code code = ewi_job_lock(job, fd, NULL, place->label) ? EW_OK : EW_BUSY;
    /* The lock's last holder may have written to it. */
    if (!code && fstat(fd, &place->status) != 0)
        code = ewi_place_unreadable(place, job->op, errno);
    close(fd);
    return code;
}

void ewi_place_close(ewi_place *place)
{
    if (place->path)
        ewi_fd_close(place->dir);
    free(place->path);
    place->path = NULL;
}

ew_code ewi_place_require(const ewi_place *place, ew_op *op)
{
    return place->exists ? EW_OK : ew_op_set_error(op, EW_NOT_FOUND, ENOENT, "%s", place->label);
}

ew_code ewi_place_require_movable(const ewi_place *place, ew_op *op)
{
    if (place->is_root)
        return ew_op_set_error(op, place->confined ? EW_POLICY_DENIED : EW_INVALID, 0,
                               "%s is a root, and cannot be removed, moved or replaced",
                               place->path);
    size_t end = strlen(place->label);
    while (end && place->label[end - 1] == '/')
        end--;
    /* Whoever says this has most likely met a file that is called "~". */
    if (end == 1 && place->label[0] == '~')
        return ew_op_set_error(op, EW_INVALID, 0,
                               "%s is the home directory: give its full path if you mean it, or "
                               "./~ for a file of that name",
                               place->label);
    size_t start = end;
    while (start && place->label[start - 1] == '.')
        start--;
    if (start < end && end - start <= 2 && (!start || place->label[start - 1] == '/'))
        return ew_op_set_error(op, EW_INVALID, 0,
                               "%s: give the directory's name, not \".\" or \"..\"", place->label);
    if (place->label[end] && place->exists && !S_ISDIR(place->status.st_mode))
        return ew_op_set_error(op, EW_NOT_DIRECTORY, ENOTDIR, "%s", place->label);
    return EW_OK;
}

bool ewi_place_is_hard_link(const ewi_place *place, const ewi_place *other)
{
    return place->exists && other->exists && same_file(&place->status, &other->status) &&
           !S_ISDIR(place->status.st_mode) && place->status.st_nlink > 1 &&
           strcmp(place->path, other->path) != 0;
}

/* overlayfs copies a lower file when it is opened for writing, and the copy may be a new inode. */
static bool is_copy(const struct stat *a, const struct stat *b)
{
    return a->st_size == b->st_size && a->st_mode == b->st_mode &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

int ewi_place_open_file(const ewi_place *place, int access_mode)
{
    struct stat status;
    int fd = openat(place->dir, place->name,
                    access_mode | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 || (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
                   (same_file(&status, &place->status) ||
                    (access_mode != O_RDONLY && is_copy(&status, &place->status)))))
        return fd;
    close(fd);
    errno = ESTALE;
    return -1;
}

ew_code ewi_place_unreadable(const ewi_place *place, ew_op *op, int error)
{
    if (error == ESTALE || error == ENOENT || error == ELOOP)
        return ew_op_set_error(op, EW_STALE_VERSION, 0,
                               "%s was replaced by another process meanwhile; try again",
                               place->label);
    return ew_op_set_error(op, EW_OK, error, "cannot read %s", place->label);
}

/* Takes the name with something empty, which cannot replace anything, and then replaces that. */
static int rename_over_placeholder(int from_dir, const char *from, int to_dir, const char *to)
{
    struct stat status;
    if (fstatat(from_dir, from, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno;
    bool directory = S_ISDIR(status.st_mode);
    int made = directory
                   ? mkdirat(to_dir, to, S_IRWXU)
                   : openat(to_dir, to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (made < 0)
        return errno;
    if (!directory)
        close(made);
    if (renameat(from_dir, from, to_dir, to) == 0)
        return 0;
    int error = errno == ENOTEMPTY ? EEXIST : errno;
    unlinkat(to_dir, to, directory ? AT_REMOVEDIR : 0);
    return error;
}

int ewi_rename_exclusive(int from_dir, const char *from, int to_dir, const char *to)
{
    if (ewi_rename_no_replace(from_dir, from, to_dir, to) == 0)
        return 0;
    if (errno != EINVAL)
        return errno;
    /* NFS and FUSE lack the flag, but a link is just as exclusive, for what can be linked. */
    if (linkat(from_dir, from, to_dir, to, 0) != 0)
        return errno == EEXIST ? EEXIST : rename_over_placeholder(from_dir, from, to_dir, to);
    if (unlinkat(from_dir, from, 0) == 0)
        return 0;
    int error = errno;
    unlinkat(to_dir, to, 0);
    return error;
}
