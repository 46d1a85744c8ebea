/* Finds a workspace's git directory without running git.
 *
 * A confined program may have written the ".git" file, and what it names may be made writable. So
 * it is believed only where the directory that it names says the same of it. */
#include "sandbox/internal.h"

#include <execworld/fs.h>

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct paths {
    char top[PATH_MAX]; /* of the work tree; "" for the root directory */
    char entry[PATH_MAX];
    char directory[PATH_MAX];
    char other[PATH_MAX];
    char text[PATH_MAX];
    char joined[2 * PATH_MAX];
} paths;

static const char *join(paths *at, const char *directory, const char *name)
{
    snprintf(at->joined, sizeof at->joined, "%s/%s", name[0] == '/' ? "" : directory, name);
    return at->joined;
}

/* Puts in `out` the canonical form of the path that follows `key` in a file, which starts from
 * `directory`. */
static bool read_path(paths *at, const char *directory, const char *name, const char *key,
                      char *out)
{
    struct stat status;
    const char *file = join(at, directory, name);
    if (lstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int fd = open(file, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, at->text, sizeof at->text - 1);
    close(fd);
    at->text[length > 0 ? length : 0] = '\0';
    char *path = strstr(at->text, key);
    if (!path)
        return false;
    path += strlen(key);
    path[strcspn(path, "\r\n")] = '\0';
    return realpath(join(at, directory, path), out) != NULL;
}

static bool is_repository(paths *at, const char *directory)
{
    return access(join(at, directory, "HEAD"), F_OK) == 0 &&
           access(join(at, directory, "objects"), F_OK) == 0;
}

/* For a worktree or a submodule. It leaves the common directory in `other`. */
static bool follow_file(paths *at)
{
    if (!read_path(at, at->top, ".git", "gitdir: ", at->directory))
        return false;
    if (read_path(at, at->directory, "gitdir", "", at->other)) {
        if (strcmp(at->other, at->entry) != 0)
            return false;
        memcpy(at->other, at->directory, sizeof at->other);
        *strrchr(at->other, '/') = '\0';
        char *worktrees = strrchr(at->other, '/');
        if (!worktrees || strcmp(worktrees, "/worktrees") != 0)
            return false;
        *worktrees = '\0';
        return is_repository(at, at->other);
    }
    if (!read_path(at, at->directory, "config", "worktree = ", at->other) ||
        strcmp(at->other, at->top) != 0)
        return false;
    memcpy(at->other, at->directory, sizeof at->other);
    return is_repository(at, at->other);
}

static const char *copy(ew_op *op, const char *text)
{
    return ew_op_copy(op, text, strlen(text));
}

bool ewi_git_find(const char *workspace, ew_op *op, ewi_git *git)
{
    paths *at = malloc(sizeof *at);
    if (!at) {
        ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
        return false;
    }
    struct stat status = {0};
    bool present;
    snprintf(at->top, sizeof at->top, "%s", workspace[1] ? workspace : "");
    while (!(present = lstat(join(at, at->top, ".git"), &status) == 0) && at->top[0])
        *strrchr(at->top, '/') = '\0';
    snprintf(at->entry, sizeof at->entry, "%.*s/.git", PATH_MAX - 6, present ? at->top : workspace);
    *git = (ewi_git){.entry = copy(op, at->entry)};
    git->directory = git->common = git->entry;
    if (present && S_ISDIR(status.st_mode)) {
        git->found = true;
    } else if (present && follow_file(at)) {
        git->found = true;
        git->directory = copy(op, at->directory);
        git->common = copy(op, at->other);
    }
    free(at);
    return git->entry && git->directory && git->common;
}
