/* A world's ceiling, and how a call narrows it. */
#include "sandbox/internal.h"
#include "sandbox/part.h"

#include <execworld/local.h>

static const char *mode_name(uint32_t mode)
{
    if (mode == EW_SANDBOX_READ_ONLY)
        return "read-only";
    return mode == EW_SANDBOX_WORKSPACE_WRITE ? "workspace-write" : "full";
}

static bool has_roots(const ew_policy *policy)
{
    return policy->roots && policy->roots[0];
}

static ew_code refuse_read_only_roots(ew_op *op, ew_code code, const ew_policy *policy)
{
    return ew_op_set_error(op, code, 0, "policy: %s cannot be a writable root under read-only",
                           policy->roots[0]);
}

static ew_code set_ceiling(const ewi_local *local, ew_op *op, ew_policy *ceiling)
{
    const ew_local_args *args = ew_op_args(op);
    *ceiling = args->policy ? *args->policy : (ew_policy){.size = sizeof *ceiling};
    if (ceiling->mode == EW_SANDBOX_DEFAULT)
        ceiling->mode = EW_SANDBOX_FULL;
    if (ceiling->mode == EW_SANDBOX_READ_ONLY && has_roots(ceiling))
        return refuse_read_only_roots(op, EW_INVALID, ceiling);
    /* Without a cwd of its own, the world's cwd was already resolved from the workspace. */
    if (ceiling->workspace && args->cwd)
        ceiling->workspace = ewi_root_resolve(local, ceiling->workspace, op);
    else
        ceiling->workspace = local->info.cwd;
    ceiling->roots = ewi_roots_resolve(local, ceiling->roots, op);
    return ewi_recorded(op, ceiling->workspace && ceiling->roots);
}

ew_code ewi_sandbox_open(ewi_local *local, ew_op *op)
{
    ewi_sandbox *sandbox = ew_op_alloc(op, sizeof *sandbox);
    const char *temp = ewi_temp_name(local->info.temp, op);
    if (!sandbox || !temp)
        return ewi_recorded(op, false);
    *sandbox = (ewi_sandbox){.read_only_roots = {temp}};
    ew_policy *ceiling = &sandbox->ceiling;
    ew_code code = set_ceiling(local, op, ceiling);
    if (code != EW_OK)
        return code;
    local->sandbox = sandbox;
    local->info.policy = ceiling;
    local->info.sandbox_temp = temp;
    ewi_kernel_probe(&sandbox->kernel);
    ewi_kernel_announce(&sandbox->kernel, local);
    sandbox->workspace_roots = ewi_roots_writable(local, ceiling->workspace, ceiling->roots, op);
    if (!sandbox->workspace_roots)
        return EW_NO_MEMORY;
    if (ceiling->mode != EW_SANDBOX_FULL) {
        local->info.temp = temp;
        /* So that it can be listed at once. If this fails, the first use of it says why. */
        ewi_temp_make(temp);
    }
    return EW_OK;
}

void ewi_sandbox_remove_temp(const ewi_local *local)
{
    ewi_temp_remove(local->info.sandbox_temp);
}

/* A file operation that was still in flight at the removal may have made the directory again. */
void ewi_sandbox_close(ewi_local *local)
{
    if (local->sandbox && !ewi_temp_remove(local->info.sandbox_temp))
        ew_runtime_log(local->runtime, EW_LOG_WARNING, "closing a world: %s could not be removed",
                       local->info.sandbox_temp);
    local->sandbox = NULL;
}

/* The modes are numbered from the widest to the narrowest. */
static ew_code check_switches(const ew_policy *ceiling, const ew_policy *policy, uint32_t mode,
                              ew_op *op)
{
    if (mode < ceiling->mode)
        return ew_op_set_error(op, EW_POLICY_DENIED, 0, "policy: %s is wider than this world's %s",
                               mode_name(mode), mode_name(ceiling->mode));
    if (policy->allow_ptys && !ceiling->allow_ptys && ceiling->mode != EW_SANDBOX_FULL)
        return ew_op_set_error(op, EW_POLICY_DENIED, 0,
                               "policy: this world does not allow further PTYs");
    if (mode == EW_SANDBOX_READ_ONLY && has_roots(policy))
        return refuse_read_only_roots(op, mode == ceiling->mode ? EW_POLICY_DENIED : EW_INVALID,
                                      policy);
    /* The caller expects to be confined to these, and would not be. */
    if (mode == EW_SANDBOX_FULL && policy->mode == EW_SANDBOX_DEFAULT &&
        (policy->workspace || has_roots(policy)))
        return ew_op_set_error(op, EW_INVALID, 0,
                               "policy: a workspace or roots need the mode workspace-write");
    return EW_OK;
}

static ew_code choose_roots(const ewi_local *local, const ew_policy *policy, ew_op *op,
                            ewi_rules *rules)
{
    const ewi_sandbox *sandbox = local->sandbox;
    const char *workspace = policy->workspace ? ewi_root_resolve(local, policy->workspace, op)
                                              : sandbox->ceiling.workspace;
    const char *const *further = ewi_roots_resolve(local, policy->roots, op);
    const char *const *roots =
        workspace && further ? ewi_roots_writable(local, workspace, further, op) : NULL;
    if (!roots)
        return ewi_recorded(op, false);
    for (size_t i = 0; sandbox->ceiling.mode != EW_SANDBOX_FULL && roots[i]; i++) {
        if (!ewi_roots_find(sandbox->workspace_roots, roots[i]))
            return ew_op_set_error(op, EW_POLICY_DENIED, 0,
                                   "policy: %s is outside this world's writable roots", roots[i]);
    }
    rules->roots = roots;
    return EW_OK;
}

ew_code ewi_sandbox_resolve(const ewi_local *local, const ew_policy *policy, ew_op *op,
                            ewi_rules *rules)
{
    static const ew_policy inherit = {.size = sizeof inherit};
    const ewi_sandbox *sandbox = local->sandbox;
    const ew_policy *ceiling = &sandbox->ceiling;
    if (!policy)
        policy = &inherit;
    bool own_mode = policy->mode != EW_SANDBOX_DEFAULT;
    uint32_t mode = own_mode ? policy->mode : ceiling->mode;
    *rules = (ewi_rules){
        .confined = mode != EW_SANDBOX_FULL,
        .no_network = policy->no_network || ceiling->no_network,
        .allow_ptys = policy->allow_ptys || (!own_mode && ceiling->allow_ptys),
    };
    ew_code code = check_switches(ceiling, policy, mode, op);
    if (code != EW_OK || !rules->confined)
        return code;
    rules->temp = local->info.sandbox_temp;
    if (mode == EW_SANDBOX_READ_ONLY)
        rules->roots = sandbox->read_only_roots;
    else if (policy->workspace || has_roots(policy))
        return choose_roots(local, policy, op, rules);
    else
        rules->roots = sandbox->workspace_roots;
    return EW_OK;
}
