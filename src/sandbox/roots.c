/* The directories that confined work may change. */
#include "sandbox/internal.h"
#include "util/home.h"
#include "util/length.h"

#include <execworld/fs.h>

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Returns an errno value. */
static int canonical_directory(const ew_info *info, const char *path, char canonical[PATH_MAX])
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
    return S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
}

const char *ewi_root_resolve(const ewi_local *local, const char *path, ew_op *op)
{
    char canonical[PATH_MAX] = "";
    int errnum = canonical_directory(&local->info, path, canonical);
    if (errnum == 0)
        return ew_op_copy(op, canonical, strlen(canonical));
    ew_op_set_error(op, EW_OK, errnum, "policy: writable root %s", path);
    return NULL;
}

const char *const *ewi_roots_resolve(const ewi_local *local, const char *const *paths, ew_op *op)
{
    size_t count = ewi_list_length(paths);
    const char **roots = ew_op_alloc(op, (count + 1) * sizeof *roots);
    if (!roots)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        roots[i] = ewi_root_resolve(local, paths[i], op);
        if (!roots[i])
            return NULL;
    }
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

int ewi_root_open(const ewi_rules *rules, const char *root)
{
    return root == rules->temp ? ewi_temp_open(root) : ewi_open_canonical(root);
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
        ew_op_set_error(op, EW_POLICY_DENIED, 0, "%s: outside what the policy lets be changed",
                        path);
        return -1;
    }
    /* The temp directory may have to be made although a wider root holds it. */
    if (root != rules->temp && ew_path_contains(rules->temp, path))
        ewi_temp_make(rules->temp);
    int fd = ewi_root_open(rules, root);
    if (fd < 0)
        ewi_root_failed(root, errno, op);
    *rest = path + strlen(root);
    *rest += **rest == '/';
    return fd;
}
