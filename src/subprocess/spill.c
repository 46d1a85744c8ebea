#include "subprocess/spill.h"

#include "machine/quiet.h"
#include "util/buffer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Whatever cleans the temp directory may have removed it, and anybody may then take its name. */
static bool is_still_ours(const char *directory)
{
    struct stat status;
    return lstat(directory, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

static const char *own_directory(ewi_spill_space *space)
{
    if (space->own_directory && is_still_ours(space->own_directory))
        return space->own_directory;
    ewi_buffer path = {0};
    if (!ewi_buffer_printf(&path, "%s/execworld-spill-XXXXXX", space->directory) ||
        !mkdtemp(path.data))
        ewi_buffer_free(&path);
    free(space->own_directory);
    return space->own_directory = path.data;
}

void ewi_spill_space_close(ewi_spill_space *space)
{
    if (space->own_directory)
        rmdir(space->own_directory);
    free(space->own_directory);
}

void ewi_spill_open(ewi_spill *spill, ewi_spill_space *space, uint64_t limit, bool enclosed)
{
    const char *directory = enclosed ? own_directory(space) : space->directory;
    ewi_buffer path = {0};
    int fd = -1;
    if (directory && ewi_buffer_printf(&path, "%s/%s-XXXXXX", directory,
                                       enclosed ? "output" : "execworld-spill"))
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
