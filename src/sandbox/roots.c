/* The directories and files that confined work may change. */
#include "keeper/names.h"
#include "sandbox/internal.h"
#include "util/home.h"
#include "util/length.h"

#include <execworld/fs.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Returns an errno value. */
static int find_root(const ew_info *info, const char *path, bool or_file, char canonical[PATH_MAX])
{
    char absolute[PATH_MAX];
    const char *base = path[0] == '/' ? "" : info->cwd;
    if (path[0] == '\0')
        return ENOENT;
    if (ewi_starts_at_home(path)) {
        base = info->home;
        path++;
    }
    if (snprintf(absolute, sizeof absolute, "%s/%s", base, path) >= PATH_MAX)
        return ENAMETOOLONG;
    struct stat status;
    if (!realpath(absolute, canonical) || stat(canonical, &status) != 0)
        return errno;
    return S_ISDIR(status.st_mode) || (or_file && S_ISREG(status.st_mode)) ? 0 : ENOTDIR;
}

static const char *resolve(const ewi_local *local, const char *path, bool or_file, ew_op *op)
{
    char canonical[PATH_MAX] = "";
    int errnum = find_root(&local->info, path, or_file, canonical);
    if (errnum == 0)
        return ew_op_copy(op, canonical, strlen(canonical));
    ew_op_set_error(op, EW_OK, errnum, "policy: writable root %s", path);
    return NULL;
}

const char *ewi_root_resolve(const ewi_local *local, const char *path, ew_op *op)
{
    return resolve(local, path, false, op);
}

const char *const *ewi_roots_resolve(const ewi_local *local, const char *const *paths,
                                     const char *git_of, ew_op *op)
{
    size_t count = ewi_list_length(paths);
    const char **roots = ew_op_alloc(op, (count + 2) * sizeof *roots);
    ewi_git git = {0};
    if (!roots || (git_of && !ewi_git_find(git_of, op, &git)))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        roots[i] = resolve(local, paths[i], true, op);
        if (!roots[i])
            return NULL;
    }
    roots[count] = NULL;
    if (git.found && !ew_path_contains(git_of, git.common) && !ewi_roots_find(roots, git.common))
        roots[count++] = git.common;
    roots[count] = NULL;
    return roots;
}

const char *const *ewi_roots_writable(const ewi_local *local, const char *workspace,
                                      const char *const *further, ew_op *op)
{
    size_t count = ewi_list_length(further);
    const char **roots = ew_op_alloc(op, (count + 4) * sizeof *roots);
    if (!roots)
        return NULL;
    roots[0] = workspace;
    memcpy(roots + 1, further, count * sizeof *roots);
    roots[count + 1] = local->info.sandbox_temp;
    roots[count + 2] = "/dev/shm";
    roots[count + 3] = NULL;
    return roots;
}

const char *ewi_roots_find(const char *const *roots, const char *path)
{
    const char *found = NULL;
    for (; *roots; roots++) {
        if (ew_path_contains(*roots, found ? found : path))
            found = *roots;
    }
    return found;
}

bool ewi_roots_overlap(const char *const *roots, const char *entry)
{
    size_t length;
    ewi_names_pattern(entry, &length);
    for (; *roots; roots++) {
        if (ew_path_contains(*roots, entry) ||
            (strncmp(*roots, entry, length) == 0 && (*roots)[length] == '/'))
            return true;
    }
    return false;
}

bool ewi_rules_is_root(const ewi_rules *rules, const char *path)
{
    const char *root = rules->confined ? ewi_roots_find(rules->roots, path) : NULL;
    return root && strcmp(root, path) == 0;
}

int ewi_root_open(const ewi_rules *rules, const char *root)
{
    return root == rules->temp ? ewi_temp_open(root) : ewi_open_canonical_directory(root);
}

static int enter_file(const char *path, const char **rest)
{
    char directory[PATH_MAX];
    *rest = strrchr(path, '/') + 1;
    snprintf(directory, sizeof directory, "%.*s", (int)(*rest - path), path);
    return ewi_open_canonical_directory(directory);
}

ew_code ewi_root_failed(const char *root, int errnum, ew_op *op)
{
    if (errnum == ELOOP)
        return ew_op_set_error(op, EW_POLICY_DENIED, 0,
                               "sandbox: the writable root %s now leads through a symlink", root);
    return ew_op_set_error(op, errnum == ENOSYS ? EW_SANDBOX_UNAVAILABLE : EW_OK, errnum,
                           "sandbox: cannot open the writable root %s", root);
}

int ewi_rules_enter(const ewi_rules *rules, const char *path, ew_op *op, const char **rest)
{
    const char *root = ewi_roots_find(rules->roots, path);
    if (!root) {
        ewi_deny(op, EWI_ACCESS_CHANGE, path, "outside what the policy lets be changed");
        return -1;
    }
    /* The temp directory may have to be made although a wider root holds it. */
    if (root != rules->temp && ew_path_contains(rules->temp, path))
        ewi_temp_make(rules->temp);
    int fd = ewi_root_open(rules, root);
    *rest = path + strlen(root);
    *rest += **rest == '/';
    if (fd < 0 && errno == ENOTDIR && !**rest)
        fd = enter_file(path, rest);
    if (fd < 0)
        ewi_root_failed(root, errno, op);
    return fd;
}
