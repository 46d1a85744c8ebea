/* The private temp directory. It is made on first use, so most worlds never have one. */
#include "sandbox/internal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int ewi_open_canonical(const char *path)
{
    struct open_how how = {.flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
                           .resolve = RESOLVE_NO_SYMLINKS};
    return (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
}

const char *ewi_temp_name(const char *parent, ew_op *op)
{
    char canonical[PATH_MAX];
    char path[PATH_MAX + 32];
    uint64_t nonce;
    if (getrandom(&nonce, sizeof nonce, GRND_INSECURE) != sizeof nonce) {
        ew_op_set_error(op, EW_IO, errno, "cannot name a private temp directory");
        return NULL;
    }
    if (!realpath(parent, canonical) && !realpath("/tmp", canonical))
        strcpy(canonical, "/tmp");
    int length = snprintf(path, sizeof path, "%s/execworld-%016" PRIx64,
                          canonical[1] ? canonical : "", nonce);
    return ew_op_copy(op, path, (size_t)length);
}

bool ewi_temp_make(const char *path)
{
    return mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
}

int ewi_temp_open(const char *path)
{
    int fd = ewi_temp_make(path) ? ewi_open_canonical(path) : -1;
    struct stat status;
    if (fd < 0)
        return -1;
    if (fstat(fd, &status) == 0 && status.st_uid == geteuid())
        return fd;
    close(fd);
    errno = EEXIST;
    return -1;
}

void ewi_temp_remove(const char *path)
{
    rmdir(path);
}
