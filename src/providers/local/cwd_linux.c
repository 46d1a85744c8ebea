#include "providers/local/cwd.h"

#include "util/home.h"

#include <execworld/local.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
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
    const char *pid = name && name[0] == '/' ? read_link(op, "/proc/self") : NULL;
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

bool ewi_cwd_open(ewi_local *local, ew_op *op)
{
    const ew_local_args *args = ew_op_args(op);
    const char *given = args->cwd ? args->cwd : args->policy ? args->policy->workspace : NULL;
    if (!given && args->default_policy)
        given = args->default_policy->workspace;
    const char *path = given ? given : ".";
    if (ewi_starts_at_home(path)) {
        size_t size = strlen(local->info.home) + strlen(path);
        char *expanded = ew_op_alloc(op, size);
        if (!expanded)
            return false;
        snprintf(expanded, size, "%s%s", local->info.home, path + 1);
        path = expanded;
    }
    char *canonical = ewi_canonical_directory(path);
    int error = errno;
    if (canonical)
        return (local->start = local->info.cwd = ew_op_adopt(op, canonical)) != NULL;
    if (!given && (error == ENOENT || error == EACCES) && keep_unreachable(local, op, error))
        return true;
    ew_op_set_error(op, EW_OK, error, "the world's cwd %s", path);
    return false;
}

void ewi_cwd_close(const ewi_local *local)
{
    if (local->unreachable.error)
        close(local->unreachable.fd);
}
