#include "fs/draft.h"

#include "fs/file.h"
#include "fs/place.h"
#include "machine/system.h"
#include "util/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    NAME_ATTEMPTS = 100,
    WRITEBACK_STEP = 2 * 1024 * 1024
};

void ewi_draft_name(char *name)
{
    static atomic_uint count;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(name, EWI_DRAFT_NAME_SIZE, EWI_DRAFT_PREFIX "%016" PRIx64,
             ewi_hash_key(&now, sizeof now, ewi_thread_number() << 32 | count++));
}

bool ewi_is_draft_name(const char *name)
{
    return strncmp(name, EWI_DRAFT_PREFIX, strlen(EWI_DRAFT_PREFIX)) == 0;
}

static int link_as(const ewi_draft *draft, int dir, const char *name)
{
    return ewi_link_descriptor(draft->fd, dir, name) == 0 ? 0 : errno;
}

static int create_as(ewi_draft *draft, mode_t mode)
{
    draft->fd = openat(draft->dir, draft->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return draft->fd < 0 ? errno : 0;
}

/* Gives the draft a name of its own, creating it if need be. The name owes nothing to the target's,
 * which may already be as long as a name can be. */
static int take_name(ewi_draft *draft, mode_t mode)
{
    int error = EEXIST;
    for (int attempt = 0; error == EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
        ewi_draft_name(draft->name);
        error = draft->fd < 0 ? create_as(draft, mode) : link_as(draft, draft->dir, draft->name);
    }
    if (error)
        draft->name[0] = '\0';
    return error;
}

int ewi_draft_open(ewi_draft *draft, int dir, mode_t mode, bool nameless)
{
    *draft = (ewi_draft){.open = true, .fd = -1, .dir = fcntl(dir, F_DUPFD_CLOEXEC, 0)};
    if (draft->dir < 0)
        return errno;
    ewi_hash_start(&draft->hash);
    /* virtiofs refuses to create a file that its owner could not open again in the same way. */
    draft->lent = EWI_DRAFT_PRIVATE & ~mode;
    mode |= EWI_DRAFT_PRIVATE;
    if (nameless) {
        draft->fd = ewi_open_nameless(dir, mode);
        if (draft->fd >= 0 || errno != EOPNOTSUPP)
            return draft->fd < 0 ? errno : 0;
    }
    return take_name(draft, mode);
}

int ewi_draft_append(ewi_draft *draft, const void *data, size_t length)
{
    ewi_hash_add(&draft->hash, data, length);
    int error = ewi_file_write(draft->fd, data, length, draft->size);
    if (error)
        return error;
    off_t from = (off_t)(draft->size - draft->size % WRITEBACK_STEP);
    draft->size += length;
    if (draft->will_sync && (off_t)draft->size - from >= WRITEBACK_STEP)
        ewi_start_writeback(draft->fd, from, WRITEBACK_STEP);
    return 0;
}

int ewi_draft_flush(ewi_draft *draft)
{
    /* Those filesystems report at every close, and the draft may have no name to be opened by. */
    int copy = fcntl(draft->fd, F_DUPFD_CLOEXEC, 0);
    if (copy < 0 || close(copy) != 0)
        return errno;
    struct stat status;
    if (draft->lent && fstat(draft->fd, &status) == 0)
        fchmod(draft->fd, status.st_mode & ALLPERMS & ~draft->lent);
    draft->lent = 0;
    return 0;
}

int ewi_draft_install(ewi_draft *draft, int dir, const char *name, bool exclusive)
{
    if (exclusive && !draft->name[0])
        return link_as(draft, dir, name);
    int error = draft->name[0] ? 0 : take_name(draft, 0);
    if (!error && exclusive)
        error = ewi_rename_exclusive(draft->dir, draft->name, dir, name);
    else if (!error && renameat(draft->dir, draft->name, dir, name) != 0)
        error = errno;
    if (!error)
        draft->name[0] = '\0';
    return error;
}

void ewi_draft_close(ewi_draft *draft)
{
    if (!draft->open)
        return;
    ewi_fd_close(draft->fd);
    if (draft->name[0])
        unlinkat(draft->dir, draft->name, 0);
    ewi_fd_close(draft->dir);
    draft->open = false;
}
