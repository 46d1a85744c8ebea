/* A file's content, by the cheapest way that the two filesystems offer. */
#include "fs/copy/entry.h"
#include "fs/file.h"

#include <errno.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    STEP = 8 << 20, /* between two looks at whether to stop */
    SECTOR = 512
};

/* Up to `end`, or to the file's end if that comes first. Moves `*at` on. */
static int copy_by_reading(const ew_op *op, int from, int to, off_t *at, off_t end)
{
    char *piece = malloc(EWI_FS_PIECE);
    int error = piece ? 0 : ENOMEM;
    for (ssize_t count = 1; !error && count && *at < end; *at += count) {
        size_t wanted = end - *at < EWI_FS_PIECE ? (size_t)(end - *at) : EWI_FS_PIECE;
        count = ewi_file_read(from, piece, wanted, (uint64_t)*at);
        error = count < 0 ? errno : ewi_file_write(to, piece, (size_t)count, (uint64_t)*at);
        if (!error && ew_op_stop_reason(op))
            error = ECANCELED;
    }
    free(piece);
    return error;
}

/* Whatever the kernel will not copy is read and written, which also finds the true error. */
static int copy_range(const ew_op *op, int from, int to, off_t *at, off_t end)
{
    for (off_t out = *at; *at < end;) {
        size_t wanted = end - *at < STEP ? (size_t)(end - *at) : STEP;
        if (copy_file_range(from, at, to, &out, wanted, 0) <= 0)
            return copy_by_reading(op, from, to, at, end);
        if (ew_op_stop_reason(op))
            return ECANCELED;
    }
    return 0;
}

static int copy_around_holes(const ew_op *op, int from, int to, off_t size)
{
    for (off_t at = 0; at < size;) {
        off_t data = lseek(from, at, SEEK_DATA);
        if (data < 0 && errno == ENXIO)
            break;
        off_t hole = data < 0 ? -1 : lseek(from, data, SEEK_HOLE);
        at = data < 0 ? at : data;
        off_t end = hole <= at || hole > size ? size : hole;
        int error = copy_range(op, from, to, &at, end);
        /* A file in /sys is shorter than it says. */
        if (error || at < end)
            return error;
    }
    return ftruncate(to, size) == 0 ? 0 : errno;
}

int ewi_copy_content(const ew_op *op, int from, const struct stat *status, int to)
{
    off_t size = status->st_size;
    off_t at = 0;
    int error = ewi_file_check_size((uint64_t)size);
    if (error || (size && ioctl(to, FICLONE, from) == 0))
        return error;
    /* A file in /proc says that it is empty. */
    if (!size)
        return copy_by_reading(op, from, to, &at, INT64_MAX);
    return status->st_blocks < size / SECTOR ? copy_around_holes(op, from, to, size)
                                             : copy_range(op, from, to, &at, size);
}

int ewi_sync_filesystem(int fd)
{
    return syncfs(fd) == 0 ? 0 : errno;
}
