#include "fs/lock.h"

#include "fs/place.h"
#include "fs/version.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The bytes that stand for names lie far past any that another program would lock by themselves. */
#define FIRST_BYTE ((off_t)1 << 62)
#define BYTE_COUNT ((off_t)1 << 61)

enum {
    /* The kernel keeps a directory's locks in a list, so past this many, one lock takes it all. */
    NAMES_MAX = 64
};

typedef struct held {
    int fd;
    dev_t device;
    ino_t inode;
    size_t names;
} held;

/* The entry for what `fd` is open on, which is added if need be. NULL with errno set. */
static held *entry_for(ewi_locks *locks, int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return NULL;
    held *all = (held *)(void *)locks->held.data;
    size_t count = locks->held.length / sizeof *all;
    for (size_t i = count; i--;) {
        if (all[i].inode == status.st_ino && all[i].device == status.st_dev)
            return all + i;
    }
    held entry = {.device = status.st_dev, .inode = status.st_ino};
    entry.fd = S_ISDIR(status.st_mode) ? ewi_directory_open(fd) : fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (entry.fd < 0)
        return NULL;
    if (ewi_buffer_append(&locks->held, &entry, sizeof entry))
        return (held *)(void *)locks->held.data + count;
    close(entry.fd);
    errno = ENOMEM;
    return NULL;
}

int ewi_locks_take(ewi_locks *locks, int fd, const char *name)
{
    held *entry = entry_for(locks, fd);
    if (!entry)
        return errno == EACCES || errno == ENOENT ? 0 : errno;
    if (entry->names > NAMES_MAX)
        return 0;
    struct flock range = {.l_type = F_RDLCK, .l_start = FIRST_BYTE, .l_len = BYTE_COUNT};
    if (++entry->names <= NAMES_MAX) {
        range.l_start += name ? (off_t)(ewi_hash_key(name, strlen(name), 0) % BYTE_COUNT) : 0;
        range.l_len = 1;
    }
    /* A directory cannot be opened for writing, so only shared locks can be had on it. Each party
     * sets its own and then looks for another's: of two at once, at least one sees the other. */
    if (fcntl(entry->fd, F_OFD_SETLK, &range) != 0)
        return 0;
    range.l_type = F_WRLCK;
    bool taken = fcntl(entry->fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK &&
                 range.l_start >= FIRST_BYTE;
    return taken ? EAGAIN : 0;
}

void ewi_locks_release(ewi_locks *locks)
{
    const held *all = (const held *)(void *)locks->held.data;
    for (size_t i = 0; i < locks->held.length / sizeof *all; i++) {
        /* Closing alone would leave the lock to a child that the host has forked meanwhile. */
        fcntl(all[i].fd, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
        close(all[i].fd);
    }
    ewi_buffer_free(&locks->held);
}
