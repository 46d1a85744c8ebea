#include "subprocess/spill.h"

#include "core/chore.h"
#include "machine/quiet.h"
#include "machine/system.h"
#include "util/buffer.h"
#include "util/system.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* While the spill is busy, this part is the worker's. */
typedef struct file {
    bool enclosed;
    ewi_buffer path;
    int fd; /* -1 before it is made, and once it is over */
    ewi_buffer data;
    enum {
        WRITE,
        WRITE_AND_CLOSE,
        REMOVE
    } task;
    bool over; /* closed, removed, or never to be made */
} file;

struct ewi_spill {
    ewi_chore chore;
    ewi_spill_space *space;
    file file;
    ewi_buffer unwritten;
    uint64_t length; /* that counts against the world */
    uint64_t limit;
    bool busy;
    bool withdrawn;
    bool closed;
    void (*on_idle)(void *user);
    void *user;
};

void ewi_spill_space_open(ewi_spill_space *space, const char *directory, uint64_t bytes)
{
    *space = (ewi_spill_space){.directory = directory, .available = bytes};
    pthread_mutex_init(&space->mutex, NULL);
}

void ewi_spill_space_close(ewi_spill_space *space)
{
    if (space->own_directory)
        rmdir(space->own_directory);
    free(space->own_directory);
    pthread_mutex_destroy(&space->mutex);
}

/* ---- On a worker ---- */

/* Whatever cleans the temp directory may have removed it, and anybody may then take its name. */
static int open_if_ours(const char *directory)
{
    struct stat status;
    int fd = directory ? ewi_open_reference(AT_FDCWD, directory, O_DIRECTORY | O_NOFOLLOW) : -1;
    if (fd < 0 || (fstat(fd, &status) == 0 && status.st_uid == geteuid()))
        return fd;
    close(fd);
    return -1;
}

static int open_own_directory(ewi_spill_space *space)
{
    int fd = open_if_ours(space->own_directory);
    if (fd >= 0)
        return fd;
    ewi_buffer path = {0};
    if (!ewi_buffer_printf(&path, "%s/execworld-spill-XXXXXX", space->directory) ||
        !mkdtemp(path.data))
        ewi_buffer_free(&path);
    free(space->own_directory);
    space->own_directory = path.data;
    return open_if_ours(path.data);
}

/* Through the descriptor, since a command that may write the temp directory could put a symlink in
 * the directory's place. */
static int create_enclosed(ewi_spill_space *space, ewi_buffer *path)
{
    uint64_t nonce;
    pthread_mutex_lock(&space->mutex);
    int directory = open_own_directory(space);
    bool named = directory >= 0 && ewi_random(&nonce, sizeof nonce) &&
                 ewi_buffer_printf(path, "%s/output-%016" PRIx64, space->own_directory, nonce);
    pthread_mutex_unlock(&space->mutex);
    int fd = named ? openat(directory, strrchr(path->data, '/') + 1,
                            O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)
                   : -1;
    if (directory >= 0)
        close(directory);
    return fd;
}

static int create(ewi_spill_space *space, file *self)
{
    if (self->enclosed)
        return create_enclosed(space, &self->path);
    return ewi_buffer_printf(&self->path, "%s/execworld-spill-XXXXXX", space->directory)
               ? mkostemp(self->path.data, O_CLOEXEC)
               : -1;
}

static bool write_data(const file *self)
{
    size_t length = self->data.length;
    return !length || ewi_write_quietly(self->fd, self->data.data, length) == (ssize_t)length;
}

static void work(ewi_chore *chore)
{
    ewi_spill *spill = EWI_OWNER(chore, ewi_spill, chore);
    file *self = &spill->file;
    if (self->fd < 0 && self->task != REMOVE)
        self->fd = create(spill->space, self);
    bool whole = self->fd >= 0 && self->task != REMOVE && write_data(self);
    self->over = !whole || self->task != WRITE;
    if (!self->over || self->fd < 0)
        return;
    if (!whole)
        unlink(self->path.data);
    close(self->fd);
    self->fd = -1;
}

/* ---- On the loop ---- */

static void stop_counting(ewi_spill *spill)
{
    spill->space->available += spill->length;
    spill->length = 0;
}

static void withdraw(ewi_spill *spill)
{
    spill->withdrawn = true;
    stop_counting(spill);
    ewi_buffer_free(&spill->unwritten);
}

static void on_worked(ewi_chore *chore);

void ewi_spill_flush(ewi_spill *spill)
{
    if (!spill || spill->busy || spill->file.over)
        return;
    file *self = &spill->file;
    if (self->fd >= 0 && !spill->unwritten.length && !spill->withdrawn && !spill->closed)
        return;
    self->task = spill->withdrawn ? REMOVE : spill->closed ? WRITE_AND_CLOSE : WRITE;
    self->data = spill->unwritten;
    spill->unwritten = (ewi_buffer){0};
    spill->busy = true;
    ewi_chore_start(&spill->chore, spill->space->world, work, on_worked);
}

static void advance(ewi_spill *spill)
{
    ewi_spill_flush(spill);
    if (spill->busy)
        return;
    if (!spill->closed) {
        spill->on_idle(spill->user);
        return;
    }
    ewi_buffer_free(&spill->file.path);
    free(spill);
}

static void on_worked(ewi_chore *chore)
{
    ewi_spill *spill = EWI_OWNER(chore, ewi_spill, chore);
    spill->busy = false;
    ewi_buffer_free(&spill->file.data);
    if (spill->file.over)
        withdraw(spill);
    advance(spill);
}

ewi_spill *ewi_spill_open(ewi_spill_space *space, uint64_t limit, bool enclosed,
                          void (*on_idle)(void *user), void *user)
{
    ewi_spill *spill = malloc(sizeof *spill);
    if (spill)
        *spill = (ewi_spill){.space = space,
                             .file = {.enclosed = enclosed, .fd = -1},
                             .limit = limit,
                             .on_idle = on_idle,
                             .user = user};
    return spill;
}

void ewi_spill_append(ewi_spill *spill, const void *data, size_t length)
{
    if (!spill || spill->withdrawn)
        return;
    if (length > spill->limit - spill->length || length > spill->space->available ||
        !ewi_buffer_append(&spill->unwritten, data, length)) {
        withdraw(spill);
        return;
    }
    spill->length += length;
    spill->space->available -= length;
}

bool ewi_spill_busy(const ewi_spill *spill)
{
    return spill && spill->busy;
}

const char *ewi_spill_path(const ewi_spill *spill)
{
    return spill && !spill->withdrawn ? spill->file.path.data : NULL;
}

void ewi_spill_close(ewi_spill *spill, bool keep)
{
    if (!spill)
        return;
    spill->closed = true;
    (keep ? stop_counting : withdraw)(spill);
    advance(spill);
}
