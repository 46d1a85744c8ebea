/* Linux's descriptor-based mount calls (5.12), spelt out because C libraries lag the kernel. */
#ifndef EWI_KEEPER_MOUNT_CALLS_LINUX_H
#define EWI_KEEPER_MOUNT_CALLS_LINUX_H

#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

/* The same on every architecture that this library builds for. */
enum {
    EWI_SYS_OPEN_TREE = 428,
    EWI_SYS_MOVE_MOUNT = 429,
    EWI_SYS_FSPICK = 433, /* the last of the calls that begin with open_tree */
    EWI_SYS_MOUNT_SETATTR = 442,
    EWI_SYS_OPEN_TREE_ATTR = 467
};

enum {
    EWI_MOUNT_READ_ONLY = 1,
    EWI_MOUNT_NO_DEVICES = 4,
    EWI_MOUNT_RECURSIVE = 0x8000
};

/* A detached copy of the mount at `path`, or at `at` itself for "". A symlink is not followed.
 * `flags` is 0 or EWI_MOUNT_RECURSIVE. -1 with errno. */
static inline int ewi_mount_copy(int at, const char *path, int flags)
{
    const int copy = 1;
    return (int)syscall(EWI_SYS_OPEN_TREE, at, path,
                        copy | O_CLOEXEC | AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW | flags);
}

/* Puts a detached mount on top of what is at `path`, or at `at` itself for "". */
static inline int ewi_mount_attach(int mount, int at, const char *path)
{
    const int from_descriptor = 0x4, to_descriptor = 0x40;
    return (int)syscall(EWI_SYS_MOVE_MOUNT, mount, "", at, path, from_descriptor | to_descriptor);
}

/* Adds EWI_MOUNT_ attributes to a mount and all beneath it. `propagation` is 0 or an MS_ flag. */
static inline int ewi_mount_restrict(int at, const char *path, uint64_t attributes,
                                     uint64_t propagation)
{
    const uint64_t change[4] = {attributes, 0, propagation, 0};
    return (int)syscall(EWI_SYS_MOUNT_SETATTR, at, path, AT_EMPTY_PATH | EWI_MOUNT_RECURSIVE,
                        change, sizeof change);
}

#endif
