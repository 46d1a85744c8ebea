#include "fs/names.h"

#include "machine/walk/names.h"

#include <errno.h>
#include <string.h>

int ewi_names_read(ew_op *op, int dir, ewi_buffer *names, size_t *count)
{
    ewi_buffer scratch = {0};
    size_t kept = names->length;
    int error = ewi_directory_names(op, dir, &scratch, names, count);
    ewi_buffer_free(&scratch);
    /* Each name has its type in front. */
    for (size_t at = kept + 1; at < names->length;) {
        size_t size = strlen(names->data + at) + 1;
        memmove(names->data + kept, names->data + at, size);
        kept += size;
        at += size + 1;
    }
    names->length = kept;
    if (error == ECANCELED)
        ew_op_check_stop(op);
    return error;
}
