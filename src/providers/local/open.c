/* Puts the parts of the local provider together as a world. */
#include "core/chore.h"
#include "core/op.h"
#include "core/schema.h"
#include "core/world.h"
#include "fs/part.h"
#include "machine/state.h"
#include "providers/local/cwd.h"
#include "providers/local/local.h"
#include "providers/methods.h"
#include "sandbox/part.h"
#include "subprocess/part.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static const ew_type args_type = EW_TYPE(
    ew_local_args,
    EWI_NUMBER(ew_local_args, keeper_pool,
               "How many idle keepers to hold for reuse, or -1 for none.", .default_value = 4),
    EWI_STRING(ew_local_args, cwd,
               "The world's directory. By default the policy's workspace, else the host's cwd."),
    EWI_STRUCT(ew_local_args, policy, &ewi_policy_type,
               "The ceiling for everything in the world. By default full."),
    EWI_STRINGS(ew_local_args, env,
                "The world's whole environment, each as NAME=value. By default the host's."),
    EWI_ENV_DROP(ew_local_args), EWI_ENV_KEEP(ew_local_args), EWI_PROXY(ew_local_args),
    EWI_STRING(ew_local_args, keeper_path, "A keeper to run in place of the embedded one."),
    EWI_SPILL_SPACE(ew_local_args),
    EWI_STRUCT(ew_local_args, default_policy, &ewi_policy_type,
               "The policy of reads, and of calls that name no mode. By default the ceiling.",
               .since = 2));

static void open_local(void *at_once, ew_op *op);

static const ewi_method open_method = {
    EWI_METHOD("local.open", &args_type, NULL, "Opens a world on this machine."),
    .on = EWI_KIND_RUNTIME, .function = open_local, .publishes = EWI_KIND_WORLD};

const ewi_method *const ewi_local_methods[] = {&open_method, NULL};

static const char *copy_text(ew_op *op, const char *text)
{
    return ew_op_copy(op, text, strlen(text));
}

static const char *const *copy_host_environment(ew_op *op)
{
    size_t count = ewi_list_length(environ);
    const char **copy = ew_op_alloc(op, (count + 1) * sizeof *copy);
    if (!copy)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (!(copy[i] = copy_text(op, environ[i])))
            return NULL;
    }
    copy[count] = NULL;
    return copy;
}

/* A variable's value, if that is an absolute path. */
static const char *path_variable(const ewi_local *local, const char *name)
{
    const char *value = ewi_local_variable(local, name);
    return value && value[0] == '/' ? value : NULL;
}

static const char *find_temp(const ewi_local *local, ew_op *op)
{
    const char *named = path_variable(local, "TMPDIR");
    char *canonical = named ? ewi_canonical_directory(named) : NULL;
    return canonical ? ew_op_adopt(op, canonical) : "/tmp";
}

/* The user database may be a network service, so it is asked only for what the environment lacks.
 */
static bool find_user(ewi_local *local, ew_op *op)
{
    ew_info *info = &local->info;
    info->home = path_variable(local, "HOME");
    info->shell = path_variable(local, "SHELL");
    struct passwd entry;
    struct passwd *user = NULL;
    char storage[4096];
    if (!info->home || !info->shell)
        getpwuid_r(geteuid(), &entry, storage, sizeof storage, &user);
    if (!info->home)
        info->home = user && user->pw_dir[0] == '/' ? copy_text(op, user->pw_dir) : "/";
    if (!info->shell)
        info->shell = user && user->pw_shell[0] == '/' ? copy_text(op, user->pw_shell) : "/bin/sh";
    return info->home && info->shell;
}

/* What the host may change once its call has returned. */
static bool describe(ewi_local *local, ew_op *op)
{
    const ew_local_args *args = ew_op_args(op);
    ew_info *info = &local->info;
    struct utsname system;
    uname(&system);
    *info = (ew_info){
        .size = sizeof *info, .label = "local", .os = "linux", .capabilities = local->capabilities};
    local->env = args->env ? args->env : copy_host_environment(op);
    return local->env && (info->arch = copy_text(op, system.machine)) && ewi_cwd_note(local, op);
}

/* ---- Closing ---- */

/* The state, with what closing takes, since that must work with no memory to spare. */
typedef struct whole {
    ewi_local local;
    ewi_chore chore;
    ew_op *shutdown;
    bool has_temp;
} whole;

static void remove_on_worker(ew_op *op, void *local)
{
    (void)op;
    ewi_sandbox_remove_temp(local);
}

static void look_for_temp(ewi_chore *chore)
{
    whole *self = EWI_OWNER(chore, whole, chore);
    self->has_temp = access(self->local.info.sandbox_temp, F_OK) == 0;
}

/* It may be huge. Without a tree worker, it is left to the close. */
static void remove_temp(ewi_chore *chore)
{
    whole *self = EWI_OWNER(chore, whole, chore);
    if (self->has_temp && ewi_tree_workers_usable(&self->local.runtime->workers))
        ewi_op_work_on_tree(self->shutdown, remove_on_worker, NULL, &self->local);
    else
        ew_op_settle(self->shutdown);
}

static void on_processes_gone(ew_op *op, void *local)
{
    whole *self = EWI_OWNER(local, whole, local);
    self->shutdown = op;
    ewi_chore_start(&self->chore, self->local.world, look_for_temp, remove_temp);
}

static void shut_down(void *self, ew_op *op)
{
    ewi_subprocess_shutdown(self, op, on_processes_gone);
}

/* A file operation that was in flight at the shutdown may have made the temp directory again. */
static void clear_disk(ewi_chore *chore)
{
    whole *self = EWI_OWNER(chore, whole, chore);
    ewi_subprocess_close(&self->local);
    ewi_cwd_close(&self->local);
    self->has_temp = !ewi_sandbox_remove_temp(&self->local);
}

static void free_local(ewi_chore *chore)
{
    whole *self = EWI_OWNER(chore, whole, chore);
    if (self->has_temp)
        ew_runtime_log(self->local.runtime, EW_LOG_WARNING,
                       "closing a world: %s could not be removed", self->local.info.sandbox_temp);
    ew_op_release(self->local.origin);
    free(self);
}

static void close_local(void *local)
{
    whole *self = EWI_OWNER(local, whole, local);
    ewi_fs_close(local);
    ewi_sandbox_close(local);
    if (self->local.world) {
        ewi_chore_start(&self->chore, self->local.world, clear_disk, free_local);
    } else {
        clear_disk(&self->chore);
        free_local(&self->chore);
    }
}

/* ---- Opening ---- */

static const ew_provider provider = {.size = sizeof provider,
                                     .api_level = EW_API_LEVEL,
                                     .fs = &ewi_fs_vtable,
                                     .subprocess = &ewi_subprocess_vtable,
                                     .shutdown = shut_down,
                                     .close = close_local};

static void follow_paths(ew_op *op, void *self)
{
    ewi_local *local = self;
    if (find_user(local, op) && ewi_cwd_open(local, op) &&
        (local->info.temp = find_temp(local, op)))
        ewi_sandbox_open(local, op);
}

static void open_parts(ew_op *op, void *self)
{
    ewi_local *local = self;
    if (op->code == EW_OK) {
        ewi_sandbox_probe(local);
        if (ewi_fs_open(local, op) == EW_OK)
            ewi_subprocess_open(local, op);
    }
    ew_op_settle(op);
}

static void assemble(void *self, ew_op *op)
{
    if (describe(self, op))
        ew_op_work(op, follow_paths, open_parts, self);
    else
        ew_op_settle(op);
}

static void assemble_at_once(void *self, ew_op *op)
{
    if (describe(self, op))
        follow_paths(op, self);
    open_parts(op, self);
}

typedef struct opening {
    ew_op *op;
    ewi_local *local;
} opening;

static void on_assembled(ew_op *origin, void *user)
{
    ew_op *op = ((opening *)user)->op;
    ewi_local *local = ((opening *)user)->local;
    bool sound = ew_op_check_stop(op) == EW_OK;
    if (sound && ew_op_code(origin) != EW_OK) {
        ew_op_set_outcome(op, origin);
        sound = false;
    }
    if (sound && ew_op_publish_world(op, &provider, local, &local->info) == EW_OK) {
        local->world = op->opened;
        ewi_subprocess_start(local);
    } else {
        close_local(local);
    }
    ew_op_settle(op);
}

static void on_open_stopped(ew_op *op, void *origin)
{
    (void)op;
    ew_op_cancel(origin);
}

/* The world keeps the op whose memory it lives in. That must not be the caller's op, which holds an
 * untaken world until its last release, so the parts open in a second one. */
static void open_local(void *at_once, ew_op *op)
{
    opening *self = ew_op_alloc(op, sizeof *self);
    whole *state = self ? calloc(1, sizeof *state) : NULL;
    ewi_local *local = state ? &state->local : NULL;
    if (local) {
        *self = (opening){op, local};
        local->runtime = ew_op_runtime(op);
        local->origin =
            ew_runtime_call(local->runtime, &open_method.type,
                            at_once ? assemble_at_once : assemble, local, ew_op_args(op), NULL);
    }
    if (!local || !local->origin) {
        free(state);
        ew_op_fail(op, EW_NO_MEMORY, 0, "local.open: out of memory");
        return;
    }
    if (at_once) {
        on_assembled(local->origin, self);
        return;
    }
    ew_op_continue(ew_op_retain(local->origin), on_assembled, self);
    ew_op_on_stop(op, on_open_stopped, local->origin);
}

ew_op *ewi_local_open_later(ew_runtime *runtime, const ew_local_args *args, ew_cancel *cancel)
{
    return ewi_call(runtime, &open_method, args, cancel);
}

/* In release 1.0 the op had settled on return, so a program may take its world without waiting. */
ew_op *ew_local_open(ew_runtime *runtime, const ew_local_args *args, ew_cancel *cancel)
{
    if (runtime && !ewi_threaded_may_wait(runtime))
        return ew_runtime_call(runtime, &open_method.type, open_local, &(bool){true}, args, cancel);
    ew_op *op = ewi_local_open_later(runtime, args, cancel);
    ew_op_wait(op);
    return op;
}

const ew_local_args *ewi_local_args(const ew_world *world)
{
    const ewi_local *local = ew_world_self(world, &provider);
    return local ? ew_op_args(local->origin) : NULL;
}
