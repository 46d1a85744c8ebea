/* What glibc declares and musl does not, under glibc's names. A build on musl includes this in
 * every file, and tells it which functions that version lacks. */
#ifndef EWI_MACHINE_LINUX_MUSL_H
#define EWI_MACHINE_LINUX_MUSL_H

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ACCESSPERMS 0777
#define ALLPERMS 07777
#define DEFFILEMODE 0666

#undef getdents64
#define getdents64(fd, buffer, size) ((ssize_t)syscall(SYS_getdents64, fd, buffer, (size_t)(size)))

/* musl keeps a leading "//", which would give a directory two canonical paths. */
static inline char *ewi_realpath(const char *path, char *buffer)
{
    char *resolved = realpath(path, buffer);
    if (resolved && resolved[0] == '/' && resolved[1] == '/')
        memmove(resolved, resolved + 1, strlen(resolved));
    return resolved;
}
#define realpath ewi_realpath

#ifdef EWI_LACKS_STATX
#include <linux/stat.h>

#ifndef AT_STATX_DONT_SYNC
#define AT_STATX_DONT_SYNC 0x4000
#endif

static inline int statx(int dir, const char *path, int flags, unsigned mask, struct statx *status)
{
    return (int)syscall(SYS_statx, dir, path, flags, mask, status);
}
#endif

#ifdef EWI_LACKS_RENAMEAT2
#define RENAME_NOREPLACE (1 << 0)
#define RENAME_EXCHANGE (1 << 1)

static inline int renameat2(int from_dir, const char *from, int to_dir, const char *to,
                            unsigned flags)
{
    return (int)syscall(SYS_renameat2, from_dir, from, to_dir, to, flags);
}
#endif

#endif
