/* Starts a process with the shell's directory and exported variables.
 *
 * It gets the shell's own arguments, plus what commands have changed since. So what a provider sets
 * for a policy, such as TMPDIR, suits the policy of the process and not that of the shell.
 */
#include "state.h"
#include "tools/methods.h"
#include "tools/spawn_args.h"
#include "util/home.h"
#include "util/length.h"

#include <string.h>

typedef struct environment {
    const char **env;
    const char **unset;
    size_t env_count;
    size_t unset_count;
} environment;

/* `change` is "NAME=value", or a NAME to remove. A later one wins. */
static void apply(environment *to, const char *change)
{
    size_t length = strcspn(change, "=");
    if (change[length]) {
        to->env[to->env_count++] = change;
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < to->env_count; i++)
        if (strncmp(to->env[i], change, length) != 0 || to->env[i][length] != '=')
            to->env[kept++] = to->env[i];
    to->env_count = kept;
    to->unset[to->unset_count++] = change;
}

/* The lists go in as they are, so that the spawn can refuse a malformed entry. */
static void apply_args(environment *to, const ew_spawn_args *args)
{
    for (const char *const *name = args->unset; name && *name; name++) {
        if (strchr(*name, '='))
            to->unset[to->unset_count++] = *name;
        else
            apply(to, *name);
    }
    for (const char *const *entry = args->env; entry && *entry; entry++)
        to->env[to->env_count++] = *entry;
}

static bool set_environment(ew_op *op, const ew_spawn_args *first, const ewi_buffer *changes,
                            ew_spawn_args *spawn)
{
    size_t most = 1 + ewi_list_length(first->env) + ewi_list_length(first->unset) +
                  ewi_list_length(spawn->env) + ewi_list_length(spawn->unset);
    for (size_t at = 0; at < changes->length; at++)
        most += !changes->data[at];
    environment merged = {.env = (const char **)ew_op_alloc(op, most * sizeof(char *)),
                          .unset = (const char **)ew_op_alloc(op, most * sizeof(char *))};
    if (!merged.env || !merged.unset)
        return false;
    apply_args(&merged, first);
    for (size_t at = 0; at < changes->length; at += strlen(changes->data + at) + 1)
        apply(&merged, changes->data + at);
    apply_args(&merged, spawn);
    merged.env[merged.env_count] = merged.unset[merged.unset_count] = NULL;
    spawn->env = merged.env;
    spawn->unset = merged.unset;
    spawn->env_base = first->env_base;
    return true;
}

static bool set_directory(const ewi_shell *shell, ew_spawn_args *spawn, ewi_buffer *path)
{
    const char *given = spawn->cwd;
    if (!shell->cwd.length || (given && (*given == '/' || ewi_starts_at_home(given))))
        return true;
    bool ok =
        ewi_buffer_printf(path, "%s%s%s", shell->cwd.data, given ? "/" : "", given ? given : "");
    spawn->cwd = path->data;
    return ok;
}

static void on_spawned(ew_op *inner, void *op)
{
    ew_op_set_outcome(op, inner);
    ewi_op_move_handles(op, inner);
    ew_op_settle(op);
}

static void start(const ewi_shell *shell, ew_op *op)
{
    const ew_spawn_args *first = ewi_shell_first_args(shell);
    ew_spawn_args *spawn = ewi_spawn_args_copy(op, ew_op_args(op));
    ewi_buffer changes = {0};
    ewi_buffer directory = {0};
    ew_op *inner = NULL;
    if (spawn && ewi_shell_changed_variables(shell, &changes) &&
        set_environment(op, first, &changes, spawn) && set_directory(shell, spawn, &directory)) {
        spawn->policy = spawn->policy ? spawn->policy : first->policy;
        inner = ew_spawn(shell->world, spawn, NULL);
    }
    ewi_buffer_free(&changes);
    ewi_buffer_free(&directory);
    if (!ewi_shell_relay(op, inner, on_spawned, op))
        on_spawned(NULL, op);
}

static void stop_waiting(ew_op *op, void *user)
{
    ewi_shell *shell = user;
    shell->variables.wanted_by = NULL;
    ew_op_check_stop(op);
    ew_op_settle(op);
}

void ewi_shell_spawn(void *self, ew_op *op)
{
    ewi_shell *shell = self;
    ewi_variables *variables = &shell->variables;
    if (shell->phase == EWI_PHASE_BROKEN) {
        ewi_shell_refuse_as_broken(shell, op);
    } else if (shell->phase == EWI_PHASE_EXITED) {
        ew_op_fail(op, EW_CLOSED, 0, "%s: the shell has exited", ew_op_name(op));
    } else if (variables->current || shell->restart.wanted) {
        start(shell, op);
    } else if (variables->wanted_by) {
        ew_op_fail(op, EW_BUSY, 0, "%s: an earlier spawn has not settled", ew_op_name(op));
    } else if (shell->phase != EWI_PHASE_IDLE && !variables->listing) {
        ew_op_fail(op, EW_BUSY, 0,
                   "%s: bash cannot list its variables until the last command has ended; a shell "
                   "opened with restart has them at all times",
                   ew_op_name(op));
    } else {
        variables->wanted_by = op;
        variables->listing = true;
        ew_op_on_stop(op, stop_waiting, shell);
        ewi_shell_event(shell, EWI_EVENT_LIST);
        ewi_shell_advance(shell);
    }
}

void ewi_shell_go_on_spawning(ewi_shell *shell)
{
    ew_op *op = shell->variables.wanted_by;
    if (!op || (shell->variables.listing && shell->phase < EWI_PHASE_EXITED))
        return;
    shell->variables.wanted_by = NULL;
    ew_op_on_stop(op, NULL, NULL);
    if (shell->phase == EWI_PHASE_IDLE && !shell->variables.current)
        ew_op_fail(op, EW_TOO_LARGE, 0, "%s: bash did not list its variables in 8 MiB or less",
                   ew_op_name(op));
    else
        ewi_shell_spawn(shell, op);
}
