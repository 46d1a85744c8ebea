#include "machine/walk/names.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum {
    BATCH = 32 * 1024
};

ew_file_type ewi_type_of_mode(mode_t mode)
{
    switch (mode & S_IFMT) {
    case S_IFREG:
        return EW_FILE_REGULAR;
    case S_IFDIR:
        return EW_FILE_DIRECTORY;
    case S_IFLNK:
        return EW_FILE_SYMLINK;
    case S_IFIFO:
        return EW_FILE_FIFO;
    case S_IFSOCK:
        return EW_FILE_SOCKET;
    case S_IFCHR:
    case S_IFBLK:
        return EW_FILE_DEVICE;
    default:
        return EW_FILE_UNKNOWN;
    }
}

/* On 64-bit Linux, struct dirent is the kernel's own record. */
static bool add_batch(const char *batch, size_t length, ewi_buffer *names, size_t *count)
{
    if (!ewi_buffer_reserve(names, length))
        return false;
    for (size_t at = 0; at < length;) {
        const char *name = batch + at + offsetof(struct dirent, d_name);
        mode_t type = (unsigned char)batch[at + offsetof(struct dirent, d_type)];
        unsigned short record;
        memcpy(&record, batch + at + offsetof(struct dirent, d_reclen), sizeof record);
        at += record;
        if (name[0] == '.' && (!name[1] || (name[1] == '.' && !name[2])))
            continue;
        names->data[names->length++] = (char)ewi_type_of_mode(DTTOIF(type));
        names->length = (size_t)(stpcpy(names->data + names->length, name) + 1 - names->data);
        ++*count;
    }
    names->data[names->length] = '\0';
    return true;
}

int ewi_directory_names(const ew_op *op, int dir, ewi_buffer *scratch, ewi_buffer *names,
                        size_t *count)
{
    if (!ewi_buffer_reserve(scratch, BATCH))
        return ENOMEM;
    for (ssize_t length; (length = getdents64(dir, (void *)scratch->data, BATCH)) != 0;) {
        if (length < 0)
            return errno;
        if (!add_batch(scratch->data, (size_t)length, names, count))
            return ENOMEM;
        if (op && ew_op_stop_reason(op))
            return ECANCELED;
    }
    return 0;
}
