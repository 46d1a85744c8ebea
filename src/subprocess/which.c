#include "keeper/lookup.h"
#include "machine/path.h"
#include "subprocess/environment.h"
#include "subprocess/failure.h"
#include "subprocess/subprocess.h"

#include <execworld/fs.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Symlinks stay as they are: many programs act on the name that they were run by. */
static void give_path(ew_op *op, const char *cwd, const char *found)
{
    while (strncmp(found, "./", 2) == 0)
        found += 1 + strspn(found + 1, "/");
    ewi_buffer path = {0};
    bool relative = found[0] != '/';
    if (!ewi_buffer_printf(&path, "%s%s%s", relative ? cwd : "",
                           relative && cwd[strlen(cwd) - 1] != '/' ? "/" : "", found))
        ewi_buffer_free(&path);
    ew_path *result = ew_op_result(op);
    if (ew_op_adopt(op, path.data))
        ewi_path_name_result(op, path.data, &result->path, &result->uri);
}

static void look_from(ew_op *op, const char *cwd, const char *const *env)
{
    const ew_which_args *args = ew_op_args(op);
    int directory = open(cwd, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0) {
        ewi_fail_cwd(op, cwd, errno);
        return;
    }
    char found[PATH_MAX];
    int error = ewi_lookup(directory, args->program, env, found);
    close(directory);
    if (error)
        ewi_fail_lookup(op, args->program, found, error);
    else
        give_path(op, cwd, found);
}

static void work(ew_op *op, void *user)
{
    const ewi_local *local = user;
    const ew_which_args *args = ew_op_args(op);
    char cwd[PATH_MAX];
    if (ewi_path_join(op, local, NULL, args->cwd ? args->cwd : local->info.cwd, cwd) != EW_OK)
        return;
    ewi_env_layers layers = {.base = args->env_base, .unset = args->unset, .set = args->env};
    const char **env = ewi_environment_build(&local->subprocess->bases, &layers, op);
    if (env)
        look_from(op, cwd, env);
    free(env);
}

void ewi_which(void *self, ew_op *op)
{
    ew_op_work(op, work, NULL, self);
}
