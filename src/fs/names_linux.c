#include "fs/names.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH = 64 * 1024
};

static bool add_batch(const char *batch, size_t length, ewi_buffer *names, size_t *count)
{
    if (!ewi_buffer_reserve(names, length))
        return false;
    for (size_t at = 0; at < length;) {
        const char *name = batch + at + offsetof(struct dirent64, d_name);
        unsigned short record;
        memcpy(&record, batch + at + offsetof(struct dirent64, d_reclen), sizeof record);
        at += record;
        if (name[0] == '.' && (!name[1] || (name[1] == '.' && !name[2])))
            continue;
        names->length = (size_t)(stpcpy(names->data + names->length, name) + 1 - names->data);
        ++*count;
    }
    names->data[names->length] = '\0';
    return true;
}

int ewi_names_read(ew_op *op, int dir, ewi_buffer *names, size_t *count)
{
    char *batch = malloc(BATCH);
    int error = batch ? 0 : ENOMEM;
    for (ssize_t length; !error && (length = getdents64(dir, batch, BATCH)) != 0;) {
        if (length < 0)
            error = errno;
        else if (!add_batch(batch, (size_t)length, names, count))
            error = ENOMEM;
        else if (ew_op_check_stop(op))
            error = ECANCELED;
    }
    free(batch);
    return error;
}
