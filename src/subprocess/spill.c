#include "subprocess/spill.h"

#include "machine/quiet.h"
#include "util/buffer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

void ewi_spill_open(ewi_spill *spill, ewi_spill_space *space, uint64_t limit)
{
    ewi_buffer path = {0};
    int fd = -1;
    if (ewi_buffer_printf(&path, "%s/execworld-spill-XXXXXX", space->directory))
        fd = mkostemp(path.data, O_CLOEXEC);
    if (fd < 0)
        ewi_buffer_free(&path);
    *spill = (ewi_spill){.space = space, .path = path.data, .fd = fd, .limit = limit};
}

void ewi_spill_append(ewi_spill *spill, const void *data, size_t length)
{
    if (!spill->path)
        return;
    if (length > spill->limit - spill->length || length > spill->space->available ||
        ewi_write_quietly(spill->fd, data, length) != (ssize_t)length) {
        ewi_spill_close(spill, false);
        return;
    }
    spill->length += length;
    spill->space->available -= length;
}

void ewi_spill_close(ewi_spill *spill, bool keep)
{
    if (!spill->path)
        return;
    close(spill->fd);
    if (!keep)
        unlink(spill->path);
    spill->space->available += spill->length;
    free(spill->path);
    spill->path = NULL;
}
