#include "keeper/temp.h"

#include "keeper/canonical.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool ewi_temp_make(const char *path)
{
    return mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
}

/* The parent is shared, so the name may have been taken by another user. */
static int open_own(const char *path)
{
    int fd = ewi_open_canonical(path, O_PATH | O_DIRECTORY);
    struct stat status;
    if (fd < 0)
        return -1;
    if (fstat(fd, &status) == 0 && status.st_uid == geteuid())
        return fd;
    close(fd);
    errno = EEXIST;
    return -1;
}

int ewi_temp_open(const char *path)
{
    return ewi_temp_make(path) ? open_own(path) : -1;
}

/* A confined program chose what is in here, so removal follows no link, and takes directories of
 * any mode and depth. In place of recursing, it moves each inner directory up to the top. */
typedef struct removal {
    int top;
    uint64_t next_name;
    bool progress;
} removal;

/* Removes a file or an empty directory. True for a directory that has to be emptied first, which a
 * mount point is never taken for. */
static bool remove_or_unlock(removal *state, int directory, const char *name)
{
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return false;
    if (unlinkat(directory, name, 0) == 0 || unlinkat(directory, name, AT_REMOVEDIR) == 0) {
        state->progress = true;
        return false;
    }
    if (errno != ENOTEMPTY && errno != EEXIST)
        return false;
    (void)fchmodat(directory, name, S_IRWXU, AT_SYMLINK_NOFOLLOW);
    return true;
}

static void hoist(removal *state, int directory, const char *name)
{
    char fresh[24];
    int result;
    do {
        snprintf(fresh, sizeof fresh, "%" PRIu64, state->next_name++);
        result = renameat(directory, name, state->top, fresh);
    } while (result != 0 && (errno == ENOTEMPTY || errno == EEXIST || errno == ENOTDIR));
    state->progress |= result == 0;
}

/* Removes what it can in a directory, and gives the rest to `visit`. It needs no heap. */
static void visit_entries(removal *state, int parent, const char *name,
                          void (*visit)(removal *state, int directory, const char *name))
{
    _Alignas(struct dirent64) char entries[4096];
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    ssize_t length;
    if (fd < 0)
        return;
    while ((length = getdents64(fd, entries, sizeof entries)) > 0) {
        for (ssize_t at = 0; at < length;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            if (remove_or_unlock(state, fd, entry->d_name))
                visit(state, fd, entry->d_name);
            at += entry->d_reclen;
        }
    }
    close(fd);
}

static void flatten(removal *state, int directory, const char *name)
{
    visit_entries(state, directory, name, hoist);
    state->progress |= unlinkat(directory, name, AT_REMOVEDIR) == 0;
}

bool ewi_temp_remove(const char *path)
{
    removal state = {.top = open_own(path)};
    if (state.top < 0)
        return access(path, F_OK) != 0;
    (void)fchmodat(AT_FDCWD, path, S_IRWXU, AT_SYMLINK_NOFOLLOW);
    do {
        state.progress = false;
        visit_entries(&state, state.top, ".", flatten);
    } while (state.progress);
    close(state.top);
    return rmdir(path) == 0 || errno == ENOENT;
}
