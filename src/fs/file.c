#include "fs/file.h"

#include "core/op.h"
#include "machine/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

int64_t ewi_file_time_ns(struct timespec time)
{
    const int64_t second = 1000000000;
    if (time.tv_sec >= INT64_MAX / second)
        return INT64_MAX;
    return time.tv_sec <= INT64_MIN / second ? INT64_MIN : time.tv_sec * second + time.tv_nsec;
}

ew_code ewi_file_require_regular(ew_op *op, const struct stat *status, const char *label)
{
    static const char *const names[] = {[EW_FILE_DIRECTORY] = "directory",
                                        [EW_FILE_SYMLINK] = "symlink",
                                        [EW_FILE_FIFO] = "FIFO",
                                        [EW_FILE_SOCKET] = "socket",
                                        [EW_FILE_DEVICE] = "device"};
    if (S_ISREG(status->st_mode))
        return EW_OK;
    if (S_ISDIR(status->st_mode) && op->code == EW_OK)
        ewi_op_set_errno_name(op, "EISDIR");
    return ew_op_set_error(op, EW_NOT_REGULAR, 0, "%s is a %s, not a regular file", label,
                           names[ewi_type_of_mode(status->st_mode)]);
}

/* The kernel's own walk is quicker than ours, and sees through /proc's magic links. Ours is needed
 * only to agree with ew_fs_resolve about "missing/..". */
static int look_up(char *path, struct stat *status)
{
    if (stat(path, status) == 0)
        return 0;
    if (errno != ENOENT || !strstr(path, "/.."))
        return errno;
    int error = ewi_path_canonical(path, true);
    return error || stat(path, status) == 0 ? error : errno;
}

int ewi_file_open(ew_op *op, const ewi_local *local, const ew_policy *policy, const char *cwd,
                  const char *path, struct stat *status)
{
    char full[PATH_MAX];
    ewi_rules rules;
    if (ewi_sandbox_resolve(local, policy, op, &rules) ||
        (rules.guarded ? ewi_rules_resolve(&rules, op, local, cwd, path, true, full)
                       : ewi_path_join(op, local, cwd, path, full)))
        return -1;
    /* Look first: merely opening a FIFO releases its writer, and opening a device can do worse. */
    int error = look_up(full, status);
    if (!error && !S_ISDIR(status->st_mode) && ewi_path_means_directory(path))
        error = ENOTDIR;
    if (error) {
        ew_op_set_error(op, EW_OK, error, "%s", path);
        return -1;
    }
    if (ewi_file_require_regular(op, status, path))
        return -1;
    int fd = ewi_rules_open(&rules, full, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || fstat(fd, status) != 0)
        ew_op_set_error(op, EW_OK, errno, "%s", path);
    else if (!ewi_file_require_regular(op, status, path))
        return fd;
    ewi_fd_close(fd);
    return -1;
}

ssize_t ewi_file_read(int fd, void *data, size_t length, uint64_t offset)
{
    size_t done = 0;
    while (done < length) {
        ssize_t count = pread(fd, (char *)data + done, length - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR)
            return -1;
        if (count == 0)
            break;
        done += count > 0 ? (size_t)count : 0;
    }
    return (ssize_t)done;
}

int ewi_file_check_size(uint64_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur ? EFBIG : 0;
}

int ewi_file_write(int fd, const void *data, size_t length, uint64_t offset)
{
    int error = length ? ewi_file_check_size(offset + length) : 0;
    for (size_t done = 0; !error && done < length;) {
        ssize_t count =
            pwrite(fd, (const char *)data + done, length - done, (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            error = count ? errno : EIO;
    }
    return error;
}

ew_code ewi_file_check_mode(ew_op *op, uint32_t mode)
{
    if (mode <= ALLPERMS)
        return EW_OK;
    return ew_op_set_error(op, EW_INVALID, 0, "mode 0%o is more than 07777", (unsigned)mode);
}

void ewi_fd_close(int fd)
{
    if (fd >= 0)
        close(fd);
}

ew_code ewi_fs_no_memory(ew_op *op)
{
    return ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
}
