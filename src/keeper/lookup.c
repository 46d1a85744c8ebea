#include "keeper/lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *search_path(const char *const *env)
{
    for (; *env; env++) {
        if (strncmp(*env, "PATH=", 5) == 0)
            return *env + 5;
    }
    return "/usr/local/bin:/usr/bin:/bin";
}

static bool join(char path[PATH_MAX], const char *directory, size_t length, const char *name)
{
    size_t name_size = strlen(name) + 1;
    if (length + 1 + name_size > PATH_MAX)
        return false;
    memcpy(path, directory, length);
    if (length && directory[length - 1] != '/')
        path[length++] = '/';
    memcpy(path + length, name, name_size);
    return true;
}

static int check_runnable(int cwd, const char *path, const struct stat *status)
{
    if (!S_ISREG(status->st_mode))
        return S_ISDIR(status->st_mode) ? EISDIR : EACCES;
    return faccessat(cwd, path, X_OK, AT_EACCESS) < 0 ? errno : 0;
}

static int search(int cwd, const char *program, const char *list, const ewi_lookup_filter *filter,
                  char found[PATH_MAX])
{
    int result = ENOENT;
    for (bool more = true; more;) {
        size_t length = strcspn(list, ":");
        /* An empty entry is the current directory. */
        const char *directory = length ? list : ".";
        more = list[length] != '\0';
        list += length + 1;
        char path[PATH_MAX];
        struct stat status;
        if (!join(path, directory, length ? length : 1, program) ||
            fstatat(cwd, path, &status, 0) < 0 || S_ISDIR(status.st_mode) ||
            (filter && filter->passes_over(filter->user, path)))
            continue;
        int error = check_runnable(cwd, path, &status);
        if (!error || result == ENOENT) {
            memcpy(found, path, strlen(path) + 1);
            result = error;
        }
        if (!error)
            break;
    }
    return result;
}

int ewi_lookup(int cwd, const char *program, const char *const *env,
               const ewi_lookup_filter *filter, char found[PATH_MAX])
{
    found[0] = '\0';
    if (!strchr(program, '/'))
        return search(cwd, program, search_path(env), filter, found);
    if (!join(found, "", 0, program))
        return ENAMETOOLONG;
    struct stat status;
    return fstatat(cwd, found, &status, 0) < 0 ? errno : check_runnable(cwd, found, &status);
}
