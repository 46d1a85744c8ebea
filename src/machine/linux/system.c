#include "machine/system.h"

#include "machine/linux/fd_path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

const int ewi_reference_flag = O_PATH;

int ewi_open_reference(int dir, const char *path, int flags)
{
    return openat(dir, path, O_PATH | O_CLOEXEC | flags);
}

int ewi_connect_reference(int socket, int reference)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    ewi_fd_path(reference, address.sun_path);
    return connect(socket, (struct sockaddr *)&address, sizeof address);
}

int ewi_open_nameless(int dir, mode_t mode)
{
    int fd = openat(dir, ".", O_RDWR | O_TMPFILE | O_CLOEXEC, mode);
    /* These are the answers of a kernel that does not know the flag, such as gVisor. A directory
     * that has really gone is noticed when a file is made in it in the usual way. */
    if (fd < 0 && (errno == EISDIR || errno == ENOENT))
        errno = EOPNOTSUPP;
    return fd;
}

int ewi_link_descriptor(int fd, int dir, const char *name)
{
    char path[EWI_FD_PATH_SIZE];
    ewi_fd_path(fd, path);
    return linkat(AT_FDCWD, path, dir, name, AT_SYMLINK_FOLLOW);
}

bool ewi_can_link_descriptors(void)
{
    return access("/proc/thread-self/fd", X_OK) == 0;
}

int ewi_rename_no_replace(int from_dir, const char *from, int to_dir, const char *to)
{
    return renameat2(from_dir, from, to_dir, to, RENAME_NOREPLACE);
}

int ewi_stat_entry(int dir, const char *name, struct stat *status, int flags)
{
    return fstatat(dir, name, status, flags | AT_NO_AUTOMOUNT);
}

int ewi_is_mount_point(int dir)
{
    struct statx status;
    if (statx(dir, "", AT_EMPTY_PATH, 0, &status) != 0)
        return -1;
    return (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

int ewi_reserve_space(int fd, off_t size)
{
    return fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, size);
}

void ewi_start_writeback(int fd, off_t from, off_t length)
{
    sync_file_range(fd, from, length, SYNC_FILE_RANGE_WRITE);
}

void ewi_widen_pipe(int fd, int capacity)
{
    if (fcntl(fd, F_GETPIPE_SZ) < capacity)
        (void)fcntl(fd, F_SETPIPE_SZ, capacity);
}

void ewi_prefer_huge_pages(void *memory, size_t length)
{
    madvise(memory, length, MADV_HUGEPAGE);
}
