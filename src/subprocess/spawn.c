/* From ew_spawn_args to a launch. */
#include "keeper/confine.h"
#include "machine/path.h"
#include "subprocess/environment.h"
#include "subprocess/process.h"
#include "subprocess/rlimits.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_GRACE_MS = 2000
};

typedef struct plan {
    const ewi_local *local;
    ew_op *op;
    const ew_spawn_args *args;
    bool terminal;
    ewi_process *process;
    ewi_confinement confinement;
    bool prepared;
    ewi_child_ends ends;
    ewi_launch launch;
    const char **env;
    ewi_buffer message;
} plan;

static ew_code choose_terms(plan *self)
{
    const ew_spawn_args *args = self->args;
    if (!args->argv[0][0])
        return ew_op_set_error(self->op, EW_INVALID, 0, "argv[0] is empty");
    if (args->grace_ms < EW_NONE)
        return ew_op_set_error(self->op, EW_INVALID, 0, "grace_ms is negative");
    if (args->grace_ms != EW_NONE)
        self->launch.grace_ms = args->grace_ms ? (uint64_t)args->grace_ms : DEFAULT_GRACE_MS;
    self->launch.timeout_ms = args->timeout_ms;
    if (self->terminal)
        self->launch.flags |= EWI_LAUNCH_TERMINAL;
    if (args->lifetime == EW_LIFETIME_HANDLE)
        self->launch.flags |= EWI_LAUNCH_KEEP_LEFTOVERS;
    ew_code code = ewi_rlimits_encode(args->rlimits, &self->launch, self->op);
    if (code != EW_OK)
        return code;
    return ewi_channels_choose(&self->process->channels, self->op, self->terminal);
}

static ew_code choose_cwd(plan *self)
{
    const char *given = self->args->cwd;
    char cwd[PATH_MAX];
    self->process->cwd = self->local->start;
    if (!given)
        return EW_OK;
    if (!given[0])
        return ew_op_set_error(self->op, EW_INVALID, 0, "cwd is empty");
    ew_code code = ewi_path_join(self->op, self->local, NULL, given, cwd);
    if (code == EW_OK && !(self->process->cwd = ew_op_copy(self->op, cwd, strlen(cwd))))
        return EW_NO_MEMORY;
    return code;
}

/* This follows the policy's paths, so unless there are none it is for a worker. */
static void prepare(ew_op *op, void *user)
{
    plan *self = user;
    ewi_process *process = self->process;
    self->prepared =
        ewi_sandbox_prepare(self->local, self->args->policy, op, &self->confinement) == EW_OK &&
        ewi_confined_record(&process->confined, &self->confinement.rules, process->cwd, op) ==
            EW_OK;
}

/* Only a keeper can tell whether namespaces work, and without them a launch may have another way.
 */
static bool namespaces_fail(const plan *self)
{
    ewi_subprocess *part = self->process->part;
    const ewi_confinement *confinement = &self->confinement;
    if (!(confinement->flags & EWI_CONFINE_MOUNTS) || confinement->rules.loopback)
        return false;
    if (!part->namespaces_tried)
        part->namespaces_refused = ewi_pool_prime(&part->pool, true) == EW_SANDBOX_UNAVAILABLE;
    part->namespaces_tried = true;
    return part->namespaces_refused;
}

static void close_ruleset(plan *self)
{
    if (self->confinement.ruleset >= 0)
        close(self->confinement.ruleset);
    self->confinement.ruleset = -1;
}

static ew_code choose_confinement(plan *self)
{
    self->launch.confinement = self->confinement.flags;
    self->ends.fds[EWI_FD_RULESET] = self->confinement.ruleset;
    self->launch.max_processes = self->confinement.rules.max_processes;
    self->launch.max_memory_bytes = self->confinement.rules.max_memory_bytes;
    return ewi_confined_open(&self->process->confined, self->local, &self->confinement, self->op);
}

/* Programs such as make believe PWD, so the host's must not pass for the child's. */
static const char *pwd_change(const plan *self)
{
    const char *cwd = self->process->cwd;
    bool plain =
        !strstr(cwd, "/./") && !strstr(cwd, "/../") && (!cwd[1] || !ewi_path_means_directory(cwd));
    bool wanted = self->args->env_base != EW_ENV_EMPTY && ewi_local_variable(self->local, "PWD");
    bool named = !self->local->unreachable.error || self->args->cwd;
    return plain && named && wanted ? ewi_env_entry(self->op, "PWD", cwd) : "PWD";
}

static ew_code choose_environment(plan *self)
{
    const ew_spawn_args *args = self->args;
    const char *provided[7 + EWI_NETWORK_VARIABLES] = {
        args->control ? "EXECWORLD_CONTROL_FD=7" : "EXECWORLD_CONTROL_FD", pwd_change(self)};
    size_t count = 2;
    if (self->confinement.rules.temp)
        provided[count++] = ewi_env_entry(self->op, "TMPDIR", self->confinement.rules.temp);
    if (self->confinement.rules.loopback) {
        if (!ewi_network_variables(&self->process->confined.user, self->op, provided + count))
            return EW_NO_MEMORY;
        count += EWI_NETWORK_VARIABLES;
    }
    if (self->terminal) {
        provided[count++] =
            ewi_env_entry(self->op, "TERM", args->term ? args->term : "xterm-256color");
        /* The host's own size would override the terminal's. */
        provided[count++] = "COLUMNS";
        provided[count++] = "LINES";
    }
    for (size_t i = 0; i < count; i++) {
        if (!provided[i])
            return EW_NO_MEMORY;
    }
    ewi_env_layers layers = {args->env_base, provided, args->unset, args->env};
    self->env = ewi_environment_build(&self->process->part->bases, &layers, self->op);
    return self->env ? EW_OK : EW_INVALID;
}

static ew_code open_channels(plan *self)
{
    ewi_process *process = self->process;
    if (self->terminal && !(process->terminal = ewi_terminal_new(self->op)))
        return EW_IO;
    ew_code code = ewi_channels_open(&process->channels, self->op, process->terminal, &self->ends);
    if (code != EW_OK)
        return code;
    for (int slot = 0; slot < EWI_FD_COUNT; slot++)
        self->launch.descriptors |= self->ends.fds[slot] >= 0 ? 1U << slot : 0;
    return ewi_channels_start(&process->channels, self->op, &process->part->collecting,
                              ewi_process_review, process);
}

static size_t measure(const char *const *list, uint32_t *count)
{
    size_t size = 0;
    for (; list && list[*count] && size <= EWI_LAUNCH_MAX; ++*count)
        size += strlen(list[*count]) + 1;
    return size;
}

static void append_list(ewi_buffer *message, const char *const *list)
{
    for (; list && *list; list++)
        ewi_buffer_append(message, *list, strlen(*list) + 1);
}

static ew_code encode(plan *self)
{
    const char *cwd = self->process->cwd;
    size_t length = sizeof self->launch + strlen(cwd) + 1 +
                    measure(self->args->argv, &self->launch.argument_count) +
                    measure(self->env, &self->launch.variable_count);
    const ewi_confinement *confinement = &self->confinement;
    const char *const *paths[EWI_PATHS_COUNT] = {confinement->writable, confinement->rules.protect,
                                                 confinement->rules.hide};
    size_t lists = confinement->flags & EWI_CONFINE_MOUNTS ? EWI_PATHS_COUNT : 0;
    for (size_t i = 0; i < lists; i++)
        length += measure(paths[i], &self->launch.path_counts[i]);
    if (length > EWI_LAUNCH_MAX)
        return ew_op_set_error(self->op, EW_EXEC_FAILED, E2BIG, "cannot exec %.1024s",
                               self->args->argv[0]);
    ewi_keeper_request request = {
        .magic = EWI_KEEPER_MAGIC, .kind = EWI_REQUEST_LAUNCH, .length = (uint32_t)length};
    if (!ewi_buffer_reserve(&self->message, sizeof request + length))
        return ew_op_set_error(self->op, EW_NO_MEMORY, 0, "out of memory");
    ewi_buffer_append(&self->message, &request, sizeof request);
    ewi_buffer_append(&self->message, &self->launch, sizeof self->launch);
    append_list(&self->message, (const char *const[]){cwd, NULL});
    append_list(&self->message, self->args->argv);
    append_list(&self->message, self->env);
    for (size_t i = 0; i < lists; i++)
        append_list(&self->message, paths[i]);
    return EW_OK;
}

static void launch(ew_op *op, void *user)
{
    /* Each step records its own failure in the op. */
    static ew_code (*const steps[])(plan *) = {choose_confinement, choose_environment,
                                               open_channels, encode};
    plan *self = user;
    bool sound = self->prepared && ew_op_check_stop(op) == EW_OK;
    if (sound && namespaces_fail(self)) {
        close_ruleset(self);
        ewi_sandbox_forgo_namespaces(self->local);
        self->prepared = false;
        ew_op_work(op, prepare, launch, self);
        return;
    }
    for (size_t i = 0; sound && i < sizeof steps / sizeof steps[0]; i++)
        sound = steps[i](self) == EW_OK;
    sound = sound && ewi_process_launch(self->process, &self->message, self->ends.fds);

    close_ruleset(self);
    ewi_child_ends_close(&self->ends);
    ewi_buffer_free(&self->message);
    free(self->env);
    if (!sound) {
        ewi_process_free(self->process);
        ew_op_settle(op);
    }
}

static void spawn(const ewi_local *local, ew_op *op, bool terminal)
{
    plan *self = ew_op_alloc(op, sizeof *self);
    if (!self) {
        ew_op_settle(op);
        return;
    }
    *self = (plan){.local = local,
                   .op = op,
                   .args = ew_op_args(op),
                   .terminal = terminal,
                   .process = ewi_process_new(local->subprocess, op),
                   .confinement.ruleset = -1,
                   .ends.fds = {-1, -1, -1, -1, -1}};
    bool sound = self->process && choose_terms(self) == EW_OK && choose_cwd(self) == EW_OK;
    if (sound && (self->args->policy || ewi_sandbox_rules(local)->guarded)) {
        ew_op_work(op, prepare, launch, self);
        return;
    }
    if (sound)
        prepare(op, self);
    launch(op, self);
}

void ewi_spawn(void *self, ew_op *op)
{
    spawn(self, op, false);
}

void ewi_spawn_terminal(void *self, ew_op *op)
{
    spawn(self, op, true);
}
