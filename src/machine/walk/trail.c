#include "machine/walk/trail.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    KEPT = 6,
    OPEN_FLAGS = O_RDONLY | O_DIRECTORY | O_CLOEXEC
};

typedef struct level {
    int fd;
    bool follow;
    size_t end;   /* of its path */
    dev_t device; /* these two from when its descriptor was given up */
    ino_t inode;
} level;

static level *level_at(const ewi_trail *trail, size_t depth)
{
    return (level *)(void *)trail->levels.data + depth;
}

bool ewi_trail_start(ewi_trail *trail, int dir, const char *path)
{
    *trail = (ewi_trail){.first_open = 1};
    level top = {.fd = dir, .end = strcmp(path, "/") ? strlen(path) : 0};
    return ewi_buffer_append(&trail->path, path, top.end) &&
           ewi_buffer_append(&trail->levels, &top, sizeof top);
}

void ewi_trail_close(ewi_trail *trail)
{
    for (size_t i = trail->first_open; i && i <= trail->last_open; i++)
        close(level_at(trail, i)->fd);
    ewi_buffer_free(&trail->path);
    ewi_buffer_free(&trail->levels);
    *trail = (ewi_trail){0};
}

size_t ewi_trail_name(ewi_trail *trail, const char *name, size_t length)
{
    if (!ewi_buffer_reserve(&trail->path, length + 1))
        return 0;
    char *end = trail->path.data + trail->path.length;
    *end = '/';
    memcpy(end + 1, name, length);
    end[length + 1] = '\0';
    return trail->path.length + 1 + length;
}

bool ewi_trail_push(ewi_trail *trail, const char *name, bool follow)
{
    level added = {.fd = -1, .follow = follow, .end = ewi_trail_name(trail, name, strlen(name))};
    if (!added.end || !ewi_buffer_append(&trail->levels, &added, sizeof added))
        return false;
    trail->path.length = added.end;
    trail->depth++;
    return true;
}

/* For when the last level is the only one open. */
static void reopen_parent(ewi_trail *trail)
{
    level *parent = level_at(trail, trail->depth - 1);
    struct stat status;
    parent->fd = openat(level_at(trail, trail->depth)->fd, "..", OPEN_FLAGS);
    if (parent->fd < 0)
        return;
    if (fstat(parent->fd, &status) == 0 && status.st_dev == parent->device &&
        status.st_ino == parent->inode)
        trail->first_open--;
    else
        close(parent->fd);
}

void ewi_trail_pop(ewi_trail *trail)
{
    if (trail->last_open == trail->depth) {
        if (trail->first_open == trail->depth && trail->depth > 1)
            reopen_parent(trail);
        close(level_at(trail, trail->last_open--)->fd);
        if (trail->first_open > trail->last_open) {
            trail->first_open = 1;
            trail->last_open = 0;
        }
    }
    trail->levels.length -= sizeof(level);
    trail->path.length = level_at(trail, --trail->depth)->end;
    trail->path.data[trail->path.length] = '\0';
}

static void give_up_first(ewi_trail *trail)
{
    level *first = level_at(trail, trail->first_open++);
    struct stat status = {0};
    (void)fstat(first->fd, &status);
    first->device = status.st_dev;
    first->inode = status.st_ino;
    close(first->fd);
}

static bool open_next(ewi_trail *trail)
{
    const level *parent = level_at(trail, trail->last_open);
    level *next = level_at(trail, trail->last_open + 1);
    char *end = trail->path.data + next->end;
    char after = *end;
    *end = '\0';
    for (;;) {
        next->fd = openat(parent->fd, trail->path.data + parent->end + 1,
                          OPEN_FLAGS | (next->follow ? 0 : O_NOFOLLOW));
        if (next->fd >= 0 || errno != EMFILE || trail->first_open >= trail->last_open)
            break;
        give_up_first(trail);
    }
    *end = after;
    if (next->fd < 0)
        return false;
    if (++trail->last_open - trail->first_open >= KEPT)
        give_up_first(trail);
    return true;
}

int ewi_trail_dir(ewi_trail *trail)
{
    while (trail->last_open < trail->depth) {
        if (!open_next(trail))
            return -1;
    }
    return level_at(trail, trail->depth)->fd;
}
