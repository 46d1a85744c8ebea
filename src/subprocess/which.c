#include "keeper/lookup.h"
#include "machine/path.h"
#include "machine/system.h"
#include "sandbox/sandbox.h"
#include "subprocess/environment.h"
#include "subprocess/failure.h"
#include "subprocess/subprocess.h"

#include <execworld/fs.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has_detour(const char *path)
{
    return strstr(path, "/../") || strstr(path, "/./") || strstr(path, "//");
}

/* The program's own symlink stays as it is: many programs act on the name that they were run by.
 * Those of its directory are followed only where the path has to be made plain, since ".." cannot
 * be taken out by the text alone. */
static void give_path(ew_op *op, const char *cwd, const char *found)
{
    while (strncmp(found, "./", 2) == 0)
        found += 1 + strspn(found + 1, "/");
    char path[PATH_MAX];
    bool relative = found[0] != '/';
    int length = snprintf(path, sizeof path, "%s%s%s", relative ? cwd : "",
                          relative && cwd[strlen(cwd) - 1] != '/' ? "/" : "", found);
    int error = length >= PATH_MAX ? ENAMETOOLONG : 0;
    if (!error && has_detour(path))
        error = ewi_path_canonical(path, false);
    ew_path *result = ew_op_result(op);
    if (error)
        ew_op_set_error(op, EW_OK, error, "%.1024s", found);
    else
        ewi_path_name_result(op, path, &result->path, &result->uri);
}

typedef struct view {
    const ewi_rules *rules;
    const char *cwd;
} view;

/* It leaves the canonical path in `path`. */
static bool find_hidden(const view *from, const char *given, char path[PATH_MAX])
{
    if (!from->rules->hide)
        return false;
    int length = snprintf(path, PATH_MAX, "%s/%s", given[0] == '/' ? "" : from->cwd, given);
    return length < PATH_MAX && ewi_rules_canonical(from->rules, path, true) == 0 &&
           ewi_rules_hide(from->rules, path);
}

static bool is_hidden(const void *from, const char *given)
{
    char path[PATH_MAX];
    return find_hidden(from, given, path);
}

static void look_from(ew_op *op, const view *from, const char *const *env)
{
    const ew_which_args *args = ew_op_args(op);
    const char *cwd = from->cwd;
    char found[PATH_MAX];
    if (find_hidden(from, ".", found) ||
        (strchr(args->program, '/') && find_hidden(from, args->program, found))) {
        ewi_rules_check(from->rules, found, EWI_ACCESS_READ, op);
        return;
    }
    int directory = ewi_open_reference(AT_FDCWD, cwd, O_DIRECTORY);
    if (directory < 0) {
        ewi_fail_cwd(op, cwd, errno);
        return;
    }
    int error =
        ewi_lookup(directory, args->program, env, &(ewi_lookup_filter){is_hidden, from}, found);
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
    if (ewi_path_join(op, local, NULL, args->cwd ? args->cwd : local->start, cwd) != EW_OK)
        return;
    ewi_env_layers layers = {.base = args->env_base, .unset = args->unset, .set = args->env};
    const char **env = ewi_environment_build(&local->subprocess->bases, &layers, op);
    if (env)
        look_from(op, &(view){ewi_sandbox_rules(local), cwd}, env);
    free(env);
}

void ewi_which(void *self, ew_op *op)
{
    ew_op_work(op, work, NULL, self);
}
