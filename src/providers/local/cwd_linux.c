#include "providers/local/cwd.h"

#include "util/home.h"

#include <execworld/local.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *ewi_canonical_directory(const char *path)
{
    struct stat status;
    char *canonical = realpath(path, NULL);
    if (!canonical)
        return NULL;
    int error = stat(canonical, &status) ? errno : 0;
    if (!error && S_ISDIR(status.st_mode))
        return canonical;
    free(canonical);
    errno = error ? error : ENOTDIR;
    return NULL;
}

static const char *read_link(ew_op *op, const char *link)
{
    char *target = ew_op_alloc(op, PATH_MAX);
    ssize_t length = target ? readlink(link, target, PATH_MAX - 1) : -1;
    if (length < 0)
        return NULL;
    target[length] = '\0';
    return target;
}

/* No path leads to the host's directory: it was deleted, or lies beneath one that may not be
 * searched. Any other directory in its place could make a relative path hit the wrong file. So
 * relative paths are refused, and programs start in that very directory, as they would from a
 * shell. */
static bool keep_unreachable(ewi_local *local, ew_op *op, int error)
{
    const char *name = read_link(op, "/proc/self/cwd");
    bool same = name && (local->host_cwd ? strcmp(name, local->host_cwd) == 0 : name[0] == '/');
    const char *pid = same ? read_link(op, "/proc/self") : NULL;
    int fd = pid ? open("/proc/self/cwd", O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    local->unreachable.error = error;
    local->unreachable.fd = fd;
    local->info.cwd = name;
    char path[64];
    int length = snprintf(path, sizeof path, "/proc/%.16s/fd/%d", pid, fd);
    return (local->start = ew_op_copy(op, path, (size_t)length)) != NULL;
}

static const char *given_cwd(const ew_local_args *args)
{
    const char *given = args->cwd ? args->cwd : args->policy ? args->policy->workspace : NULL;
    return !given && args->default_policy ? args->default_policy->workspace : given;
}

static bool refuse(ew_op *op, int error, const char *path)
{
    ew_op_set_error(op, EW_OK, error, "the world's cwd %s", path ? path : ".");
    return false;
}

bool ewi_cwd_note(ewi_local *local, ew_op *op)
{
    const char *given = given_cwd(ew_op_args(op));
    if (given && (given[0] == '/' || ewi_starts_at_home(given)))
        return true;
    char *name = getcwd(NULL, 0);
    int error = errno;
    if (name)
        return (local->host_cwd = ew_op_adopt(op, name)) != NULL;
    return (!given && error == ENOENT && keep_unreachable(local, op, error)) ||
           refuse(op, error, given);
}

static const char *join(ew_op *op, const char *first, const char *between, const char *last)
{
    size_t size = strlen(first) + strlen(between) + strlen(last) + 1;
    char *path = ew_op_alloc(op, size);
    if (path)
        snprintf(path, size, "%s%s%s", first, between, last);
    return path;
}

bool ewi_cwd_open(ewi_local *local, ew_op *op)
{
    if (local->unreachable.error)
        return true;
    const char *given = given_cwd(ew_op_args(op));
    const char *path = given ? given : local->host_cwd;
    if (given && ewi_starts_at_home(given))
        path = given = join(op, local->info.home, "", given + 1);
    else if (given && given[0] && given[0] != '/')
        path = join(op, local->host_cwd, "/", given);
    if (!path)
        return false;
    char *canonical = ewi_canonical_directory(path);
    int error = errno;
    if (canonical)
        return (local->start = local->info.cwd = ew_op_adopt(op, canonical)) != NULL;
    return (!given && (error == ENOENT || error == EACCES) && keep_unreachable(local, op, error)) ||
           refuse(op, error, given);
}

void ewi_cwd_close(const ewi_local *local)
{
    if (local->unreachable.error)
        close(local->unreachable.fd);
}
