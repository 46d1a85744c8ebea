#include "keeper/canonical.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Opens one name, and closes its directory. With O_PATH a link would be opened, not refused. */
static int open_next(int directory, const char *name, int flags)
{
    struct stat status;
    int fd = openat(directory, name, flags | O_NOFOLLOW | O_CLOEXEC);
    int error = errno;
    if ((fd < 0 ? fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) : fstat(fd, &status)) ==
            0 &&
        S_ISLNK(status.st_mode)) {
        if (fd >= 0)
            close(fd);
        fd = -1;
        error = ELOOP;
    }
    close(directory);
    errno = error;
    return fd;
}

/* Some containers lack openat2, and so does a program that is confined on Landlock ABI 2. */
static int open_name_by_name(const char *path, int flags)
{
    int fd = open("/", O_PATH | O_CLOEXEC);
    path += strspn(path, "/");
    while (fd >= 0) {
        char name[NAME_MAX + 2];
        size_t length = strcspn(path, "/");
        snprintf(name, sizeof name, "%.*s", length ? (int)length : 1, length ? path : ".");
        path += length + strspn(path + length, "/");
        fd = open_next(fd, name, *path ? O_PATH | O_DIRECTORY : flags);
        if (!*path)
            break;
    }
    return fd;
}

int ewi_open_canonical(const char *path, int flags)
{
    struct open_how how = {.flags = (unsigned)flags | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    int fd = (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
    return fd < 0 && (errno == ENOSYS || errno == EPERM) ? open_name_by_name(path, flags) : fd;
}

int ewi_open_canonical_directory(const char *path)
{
    return ewi_open_canonical(path, O_PATH | O_DIRECTORY);
}
