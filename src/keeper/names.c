#include "keeper/names.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEPTH_MAX = 128
};

const char *ewi_names_pattern(const char *entry, size_t *directory_length)
{
    const char *mark = strstr(entry, EWI_ANY_DEPTH);
    *directory_length = mark ? (size_t)(mark - entry) : strlen(entry);
    return mark ? mark + strlen(EWI_ANY_DEPTH) : NULL;
}

bool ewi_names_match(const char *entry, const char *path)
{
    size_t length;
    const char *pattern = ewi_names_pattern(entry, &length);
    if (strncmp(entry, path, length) != 0 || (path[length] && path[length] != '/'))
        return false;
    if (!pattern)
        return true;
    for (const char *at = path + length; *at; at += length) {
        char name[NAME_MAX + 1] = "";
        length = strcspn(++at, "/");
        memcpy(name, at, length < NAME_MAX ? length : NAME_MAX);
        if (length && fnmatch(pattern, name, 0) == 0)
            return true;
    }
    return false;
}

typedef struct search {
    const char *const *entries;
    size_t count;
    ewi_names_visit visit;
    void *user;
    char path[PATH_MAX];
} search;

/* The parents have been tried already, so only the last name is. */
static bool matches(const search *self, const char *name)
{
    for (size_t i = 0; i < self->count; i++) {
        size_t length;
        const char *pattern = ewi_names_pattern(self->entries[i], &length);
        if (pattern && fnmatch(pattern, name, 0) == 0 &&
            strncmp(self->entries[i], self->path, length) == 0 && self->path[length] == '/')
            return true;
    }
    return false;
}

static int search_directory(search *self, int parent, const char *name, unsigned depth)
{
    size_t length = strlen(self->path);
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 && errno != EACCES)
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ? 0 : errno;
    if (fd < 0 || depth == DEPTH_MAX || length + NAME_MAX + 2 > PATH_MAX) {
        if (fd >= 0)
            close(fd);
        return self->visit(self->path, self->user);
    }
    DIR *listing = fdopendir(fd);
    if (!listing) {
        close(fd);
        return ENOMEM;
    }
    int result = 0;
    while (!result) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (!entry) {
            result = errno ? self->visit(self->path, self->user) : 0;
            break;
        }
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        stpcpy(stpcpy(self->path + length, "/"), entry->d_name);
        if (matches(self, entry->d_name))
            result = self->visit(self->path, self->user);
        else if (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN)
            result = search_directory(self, fd, entry->d_name, depth + 1);
        self->path[length] = '\0';
    }
    closedir(listing);
    return result;
}

int ewi_names_find(const char *directory, const char *const *entries, size_t count,
                   ewi_names_visit visit, void *user)
{
    search *self = malloc(sizeof *self);
    if (!self)
        return ENOMEM;
    *self = (search){.entries = entries, .count = count, .visit = visit, .user = user};
    if (strcmp(directory, "/") != 0)
        memcpy(self->path, directory, strnlen(directory, PATH_MAX - 1));
    int result = search_directory(self, AT_FDCWD, directory[0] ? directory : "/", 0);
    free(self);
    return result;
}
