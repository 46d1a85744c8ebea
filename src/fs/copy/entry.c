#include "fs/copy/entry.h"

#include "fs/draft.h"
#include "fs/file.h"
#include "fs/metadata.h"
#include "machine/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

static int copy_file(const ew_op *op, ewi_name_at from, ewi_name_at to, bool sync)
{
    struct stat status;
    int in = openat(from.dir, from.name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (in < 0)
        return errno == ELOOP || errno == ENOENT ? ESTALE : errno;
    int error = fstat(in, &status) != 0 ? errno : S_ISREG(status.st_mode) ? 0 : ESTALE;
    int out =
        error ? -1
              : openat(to.dir, to.name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, EWI_DRAFT_PRIVATE);
    if (!error)
        error = out < 0 ? errno : ewi_copy_content(op, in, &status, out);
    if (!error)
        error = ewi_metadata_copy(in, &status, out);
    if (!error && sync && fsync(out) != 0 && errno != EINVAL)
        error = errno;
    if (out >= 0 && close(out) != 0 && !error)
        error = errno;
    close(in);
    return error;
}

static int copy_link(ewi_name_at from, ewi_name_at to)
{
    char target[PATH_MAX];
    ssize_t length = readlinkat(from.dir, from.name, target, sizeof target - 1);
    if (length < 0)
        return errno == EINVAL || errno == ENOENT ? ESTALE : errno;
    target[length] = '\0';
    return symlinkat(target, to.dir, to.name) == 0 ? 0 : errno;
}

int ewi_copy_entry(const ew_op *op, ewi_name_at from, const struct stat *status, ewi_name_at to,
                   bool sync)
{
    if (S_ISREG(status->st_mode))
        return copy_file(op, from, to, sync);
    bool link = S_ISLNK(status->st_mode);
    int error = link ? copy_link(from, to) : 0;
    if (!link && mknodat(to.dir, to.name, status->st_mode & S_IFMT, status->st_rdev) != 0)
        error = errno;
    if (error)
        return error;
    /* None of these can be opened, so they go by name. */
    bool owned =
        fchownat(to.dir, to.name, status->st_uid, status->st_gid, AT_SYMLINK_NOFOLLOW) == 0;
    mode_t mode = status->st_mode & (owned ? ALLPERMS : ACCESSPERMS);
    if (!link && fchmodat(to.dir, to.name, mode, AT_SYMLINK_NOFOLLOW) != 0)
        return errno;
    utimensat(to.dir, to.name, (struct timespec[]){status->st_atim, status->st_mtim},
              AT_SYMLINK_NOFOLLOW);
    return 0;
}

int ewi_copy_directory_metadata(ewi_name_at from, int to)
{
    struct stat status;
    int fd = openat(from.dir, from.name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || errno == ENOTDIR || from.dir < 0 ? ESTALE : errno;
    int error = fstat(fd, &status) == 0 ? ewi_metadata_copy(fd, &status, to) : errno;
    close(fd);
    return error;
}
