#include "fs/metadata.h"

#include "fs/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char acl[] = "system.posix_acl_access";

/* Returns the mode that is safe to give the file under the owner that it could be given. */
static mode_t inherit_owner(int fd, const struct stat *old, bool *lost)
{
    mode_t mode = old->st_mode & ALLPERMS;
    struct stat now;
    if (fstat(fd, &now) != 0)
        now = (struct stat){.st_uid = ~old->st_uid, .st_gid = ~old->st_gid};
    if (now.st_gid != old->st_gid && fchown(fd, (uid_t)-1, old->st_gid) != 0) {
        /* Members of the new group were "others" to the old file, and must gain nothing. */
        mode &= ~(mode_t)(S_ISGID | S_IRWXG) | (mode & S_IRWXO) << 3;
        *lost = true;
    }
    if (now.st_uid != old->st_uid && fchown(fd, old->st_uid, (gid_t)-1) != 0) {
        mode &= ~(mode_t)S_ISUID;
        *lost = true;
    }
    return mode;
}

static int copy_attribute(int from, int to, const char *name, char *value)
{
    /* These two are digests of the old content and inode. */
    if (strcmp(name, "security.ima") == 0 || strcmp(name, "security.evm") == 0)
        return 0;
    ssize_t length = fgetxattr(from, name, value, XATTR_SIZE_MAX);
    if (length >= 0 && fsetxattr(to, name, value, (size_t)length, 0) == 0)
        return 0;
    /* Labels and capabilities are the system's to give, and a write in place loses the latter too.
     */
    bool withheld = errno == EPERM || errno == EACCES || errno == EOPNOTSUPP;
    return errno == ENODATA || (withheld && strncmp(name, "security.", 9) == 0) ? 0 : errno;
}

/* Leaves the ACL for last, since it may take away the right to set the others. */
static int copy_attributes(int from, int to, bool *has_acl)
{
    ssize_t length = flistxattr(from, NULL, 0);
    if (length <= 0)
        return length == 0 || errno == EOPNOTSUPP ? 0 : errno;
    char *names = malloc(XATTR_LIST_MAX + XATTR_SIZE_MAX);
    if (!names)
        return ENOMEM;
    length = flistxattr(from, names, XATTR_LIST_MAX);
    int error = length < 0 ? errno : 0;
    for (const char *name = names; !error && name < names + length; name += strlen(name) + 1) {
        if (strcmp(name, acl) == 0)
            *has_acl = true;
        else
            error = copy_attribute(from, to, name, names + XATTR_LIST_MAX);
    }
    if (!error && *has_acl)
        error = copy_attribute(from, to, acl, names + XATTR_LIST_MAX);
    free(names);
    return error;
}

static int inherit_attributes(const ewi_place *place, int fd)
{
    int old = ewi_place_open_file(place, O_RDONLY);
    if (old < 0 && errno == EACCES)
        old = ewi_place_open_file(place, O_WRONLY);
    /* If another process has just removed or replaced it, its attributes are no longer ours. */
    int error = old >= 0 || errno == ENOENT || errno == ESTALE || errno == ELOOP ? 0 : errno;
    bool has_acl = false;
    if (old >= 0)
        error = copy_attributes(old, fd, &has_acl);
    ewi_fd_close(old);
    /* The directory's default ACL would let in readers that the old file kept out. */
    if (!error && !has_acl && fgetxattr(fd, acl, NULL, 0) > 0 && fremovexattr(fd, acl) != 0)
        error = errno;
    return error;
}

/* Some filesystems have one mode for all their files, and refuse to be told it. */
static int set_mode(int fd, mode_t mode)
{
    struct stat now;
    if (fchmod(fd, mode) == 0)
        return 0;
    int error = errno;
    return fstat(fd, &now) == 0 && (now.st_mode & ALLPERMS) == mode ? 0 : error;
}

ew_code ewi_metadata_inherit(ew_op *op, const ewi_place *place, int fd, bool *owner_lost)
{
    /* The owner comes first: chown clears set-id bits and capabilities. The umask may have taken
     * the write permission that setting an attribute needs. */
    mode_t mode = inherit_owner(fd, &place->status, owner_lost);
    fchmod(fd, S_IRUSR | S_IWUSR);
    int error = inherit_attributes(place, fd);
    if (!error)
        error = set_mode(fd, mode);
    if (!error)
        return EW_OK;
    return ew_op_set_error(op, EW_OK, error,
                           "cannot keep the mode and attributes of %s; " EWI_IN_PLACE_HINT,
                           place->label);
}

int ewi_metadata_copy(int from, const struct stat *status, int to)
{
    bool owner_lost = false;
    bool has_acl = false;
    mode_t mode = inherit_owner(to, status, &owner_lost);
    int error = copy_attributes(from, to, &has_acl);
    if (error && error != EOPNOTSUPP)
        return error;
    if (!has_acl)
        fremovexattr(to, acl);
    /* A filesystem with one mode for all its files, such as FAT, still takes the copy. */
    if (fchmod(to, mode) != 0 && errno != EPERM && errno != EOPNOTSUPP)
        return errno;
    futimens(to, (struct timespec[]){status->st_atim, status->st_mtim});
    return 0;
}

void ewi_metadata_advance(int fd, const struct stat *old)
{
    struct stat now;
    struct timespec then = old->st_mtim;
    if (fstat(fd, &now) != 0 || now.st_mtim.tv_sec != then.tv_sec ||
        now.st_mtim.tv_nsec > then.tv_nsec)
        return;
    then.tv_sec += (then.tv_nsec + 1) / 1000000000;
    then.tv_nsec = (then.tv_nsec + 1) % 1000000000;
    futimens(fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, then});
}
