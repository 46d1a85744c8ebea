/* resolve and stat. */
#include "fs/file.h"
#include "fs/version.h"
#include "machine/path.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

static bool follows(const ew_path_args *args)
{
    return !args->no_follow || ewi_path_means_directory(args->path);
}

static ew_code resolve(ew_op *op, const ewi_local *local, char *path)
{
    const ew_path_args *args = ew_op_args(op);
    return ewi_rules_resolve(ewi_sandbox_rules(local), op, local, args->cwd, args->path,
                             follows(args), path);
}

void ewi_fs_resolve_work(ew_op *op, void *local)
{
    ew_path *result = ew_op_result(op);
    char path[PATH_MAX];
    if (!resolve(op, local, path))
        ewi_path_name_result(op, path, &result->path, &result->uri);
}

void ewi_fs_stat_work(ew_op *op, void *local)
{
    const ew_path_args *args = ew_op_args(op);
    ew_stat *result = ew_op_result(op);
    char path[PATH_MAX];
    if (resolve(op, local, path))
        return;
    struct stat status;
    bool found = fstatat(AT_FDCWD, path, &status, follows(args) ? 0 : AT_SYMLINK_NOFOLLOW) == 0;
    if (!found && errno != ENOENT && errno != ENOTDIR) {
        ew_op_set_error(op, EW_OK, errno, "%s", args->path);
        return;
    }
    ewi_path_name_result(op, path, &result->path, &result->uri);
    if (!found || (!S_ISDIR(status.st_mode) && ewi_path_means_directory(args->path)))
        return;
    char version[EWI_STAT_VERSION_SIZE];
    ewi_stat_version(&status, version);
    result->version = ew_op_copy(op, version, strlen(version));
    result->type = ewi_type_of_mode(status.st_mode);
    result->bytes = (uint64_t)status.st_size;
    result->mtime_ns = ewi_file_time_ns(status.st_mtim);
    result->mode = status.st_mode & ALLPERMS;
    result->links = (uint32_t)status.st_nlink;
}
