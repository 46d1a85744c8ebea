/* A world's ceiling and its default policy, and the rules that a call gets within them. */
#include "sandbox/internal.h"
#include "sandbox/network/hosts.h"
#include "sandbox/network/network.h"
#include "sandbox/part.h"

#include <execworld/local.h>

#include <inttypes.h>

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

/* The modes are numbered from the widest to the narrowest. */
static ew_code check_switches(const ewi_rules *ceiling, const ew_policy *policy, uint32_t mode,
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
    bool named = policy->workspace || has_roots(policy);
    rules->further = ewi_roots_resolve(local, named ? policy->roots : rules->further,
                                       policy->writable_git ? rules->workspace : NULL, op);
    const char *const *roots =
        rules->further ? ewi_roots_writable(local, rules->workspace, rules->further, op) : NULL;
    if (!roots)
        return ewi_recorded(op, false);
    for (size_t i = 0; sandbox->ceiling.confined && roots[i]; i++) {
        if (!ewi_roots_find(sandbox->workspace_roots, roots[i]))
            return ew_op_set_error(op, EW_POLICY_DENIED, 0,
                                   "policy: %s is outside this world's writable roots", roots[i]);
    }
    rules->roots = roots;
    return EW_OK;
}

/* `rules` are those that the policy starts from. */
static ew_code choose_files(const ewi_local *local, const ew_policy *policy, ew_op *op,
                            ewi_rules *rules)
{
    const ewi_sandbox *sandbox = local->sandbox;
    bool own_mode = policy->mode != EW_SANDBOX_DEFAULT;
    rules->mode = own_mode ? policy->mode : rules->mode;
    rules->confined = rules->mode != EW_SANDBOX_FULL;
    rules->allow_ptys = policy->allow_ptys || (!own_mode && rules->allow_ptys);
    ew_code code = check_switches(&sandbox->ceiling, policy, rules->mode, op);
    if (code != EW_OK)
        return code;
    bool writes = rules->mode == EW_SANDBOX_WORKSPACE_WRITE;
    bool needs_workspace = writes || policy->hide || policy->protect_git;
    if (policy->workspace && needs_workspace &&
        !(rules->workspace = ewi_root_resolve(local, policy->workspace, op)))
        return ewi_recorded(op, false);
    rules->temp = rules->confined ? local->info.sandbox_temp : NULL;
    if (writes && (policy->workspace || has_roots(policy) || policy->writable_git))
        return choose_roots(local, policy, op, rules);
    if (own_mode && rules->confined)
        rules->roots = writes ? sandbox->workspace_roots : sandbox->read_only_roots;
    return EW_OK;
}

ew_code ewi_hosts_check(const ewi_rules *ceiling, const char *const *hosts, ew_op *op)
{
    if (ceiling->no_network)
        return ew_op_set_error(op, EW_POLICY_DENIED, 0, "policy: this world has no network");
    for (; hosts && *hosts; hosts++) {
        ewi_host host;
        if (!ewi_host_parse_rule(*hosts, &host))
            return ew_op_set_error(op, EW_INVALID, 0,
                                   "policy: \"%.300s\" is not a host such as example.com, "
                                   "*.example.com, example.com:443 or [::1]:80",
                                   *hosts);
        if (ceiling->loopback && !ewi_hosts_allow(ceiling->hosts, &host))
            return ew_op_set_error(op, EW_POLICY_DENIED, 0,
                                   "policy: %s is not among this world's hosts", *hosts);
    }
    return EW_OK;
}

static ew_code choose_network(const ewi_rules *ceiling, const ew_policy *policy, ew_op *op,
                              ewi_rules *rules)
{
    bool has_hosts = policy->allow_hosts && policy->allow_hosts[0];
    bool loopback = policy->loopback || has_hosts;
    if (policy->no_network && loopback)
        return ew_op_set_error(op, EW_INVALID, 0,
                               "policy: no network rules out a loopback and allowed hosts");
    if (!policy->no_network && !loopback)
        return EW_OK;
    rules->no_network = policy->no_network;
    rules->loopback = loopback;
    rules->hosts = has_hosts ? policy->allow_hosts : NULL;
    return loopback ? ewi_hosts_check(ceiling, rules->hosts, op) : EW_OK;
}

static ew_code choose_limit(uint64_t ceiling, uint64_t asked, const char *unit, ew_op *op,
                            uint64_t *limit)
{
    if (ceiling && asked > ceiling)
        return ew_op_set_error(op, EW_POLICY_DENIED, 0,
                               "policy: this world allows a command %" PRIu64 " %s at most",
                               ceiling, unit);
    *limit = asked ? asked : *limit;
    return EW_OK;
}

/* A cover over a root would make a sandbox in which nothing works, and say nothing of why. */
static ew_code check_roots_are_visible(const ewi_rules *rules, ew_op *op)
{
    for (const char *const *root = rules->roots; rules->hide && root && *root; root++) {
        if ((*root == rules->workspace || *root == rules->temp) && ewi_rules_hide(rules, *root))
            return ew_op_set_error(op, EW_INVALID, 0, "policy: the %s %s lies in a hidden path",
                                   *root == rules->temp ? "temp directory" : "workspace", *root);
    }
    return EW_OK;
}

/* All but the mode and the roots. */
static ew_code choose_the_rest(const ewi_local *local, const ew_policy *policy, ew_op *op,
                               ewi_rules *rules, ew_policy *shown)
{
    /* A copy, since `rules` are the ceiling's own while that is being made. */
    const ewi_rules ceiling = local->sandbox->ceiling;
    ew_code code = choose_network(&ceiling, policy, op, rules);
    if (!code)
        code = choose_limit(ceiling.max_processes, policy->max_processes, "processes", op,
                            &rules->max_processes);
    if (!code)
        code = choose_limit(ceiling.max_memory_bytes, policy->max_memory_bytes, "bytes", op,
                            &rules->max_memory_bytes);
    if (!code)
        code = ewi_guards_add(local, policy, op, rules, shown);
    rules->temp_in_root |= rules->confined && !ewi_rules_is_root(rules, rules->temp);
    rules->guarded = rules->confined || rules->hide || rules->protect;
    return code ? code : check_roots_are_visible(rules, op);
}

const ewi_rules *ewi_sandbox_rules(const ewi_local *local)
{
    return &local->sandbox->by_default;
}

ew_code ewi_sandbox_resolve(const ewi_local *local, const ew_policy *policy, ew_op *op,
                            ewi_rules *rules)
{
    const ewi_sandbox *sandbox = local->sandbox;
    *rules = policy && policy->mode != EW_SANDBOX_DEFAULT ? sandbox->ceiling : sandbox->by_default;
    if (!policy)
        return EW_OK;
    ew_code code = choose_files(local, policy, op, rules);
    return code ? code : choose_the_rest(local, policy, op, rules, NULL);
}

/* ---- A world's own ---- */

static ew_code set_ceiling(const ewi_local *local, ew_op *op)
{
    const ew_local_args *args = ew_op_args(op);
    ewi_sandbox *sandbox = local->sandbox;
    ew_policy *policy = &sandbox->ceiling_policy;
    *policy = args->policy ? *args->policy : (ew_policy){.size = sizeof *policy};
    if (policy->mode == EW_SANDBOX_DEFAULT)
        policy->mode = EW_SANDBOX_FULL;
    bool read_only = policy->mode == EW_SANDBOX_READ_ONLY;
    if (read_only && has_roots(policy))
        return refuse_read_only_roots(op, EW_INVALID, policy);
    /* Without a cwd of its own, the world's cwd was already resolved from the workspace. */
    if (policy->workspace && args->cwd)
        policy->workspace = ewi_root_resolve(local, policy->workspace, op);
    else
        policy->workspace = local->info.cwd;
    const char *git_of = policy->writable_git && !read_only ? policy->workspace : NULL;
    if (!policy->workspace ||
        !(policy->roots = ewi_roots_resolve(local, policy->roots, git_of, op)) ||
        !(sandbox->workspace_roots =
              ewi_roots_writable(local, policy->workspace, policy->roots, op)))
        return ewi_recorded(op, false);
    ewi_rules *rules = &sandbox->ceiling;
    *rules = (ewi_rules){.mode = policy->mode,
                         .confined = policy->mode != EW_SANDBOX_FULL,
                         .allow_ptys = policy->allow_ptys,
                         .workspace = policy->workspace,
                         .further = policy->roots};
    if (rules->confined) {
        rules->temp = local->info.sandbox_temp;
        rules->roots = read_only ? sandbox->read_only_roots : sandbox->workspace_roots;
    }
    ew_code code = choose_the_rest(local, policy, op, rules, policy);
    policy->loopback = rules->loopback;
    return code;
}

/* It is resolved as a call's would be, but once. */
static ew_code set_default(ewi_local *local, const ew_policy *policy, ew_op *op)
{
    ewi_sandbox *sandbox = local->sandbox;
    ewi_rules *rules = &sandbox->by_default;
    ew_policy *shown = &sandbox->default_policy;
    *shown = *policy;
    ew_code code = choose_files(local, policy, op, rules);
    if (!code)
        code = choose_the_rest(local, policy, op, rules, shown);
    shown->mode = rules->mode;
    shown->workspace = rules->workspace;
    shown->roots = rules->mode == EW_SANDBOX_WORKSPACE_WRITE ? rules->further : NULL;
    shown->allow_ptys = rules->allow_ptys;
    shown->no_network = rules->no_network;
    shown->loopback = rules->loopback;
    shown->allow_hosts = rules->hosts;
    shown->max_processes = rules->max_processes;
    shown->max_memory_bytes = rules->max_memory_bytes;
    local->info.default_policy = shown;
    return code;
}

ew_code ewi_sandbox_open(ewi_local *local, ew_op *op)
{
    const ew_local_args *args = ew_op_args(op);
    ewi_sandbox *sandbox = ew_op_alloc(op, sizeof *sandbox);
    const char *temp = ewi_temp_name(local->info.temp, op);
    if (!sandbox || !temp)
        return ewi_recorded(op, false);
    *sandbox = (ewi_sandbox){.read_only_roots = {temp}};
    local->sandbox = sandbox;
    local->info.policy = &sandbox->ceiling_policy;
    local->info.sandbox_temp = temp;
    ew_code code = set_ceiling(local, op);
    sandbox->by_default = sandbox->ceiling;
    if (!code && args->default_policy)
        code = set_default(local, args->default_policy, op);
    if (code)
        return code;
    if (sandbox->by_default.confined) {
        local->info.temp = temp;
        /* So that it can be listed at once. If this fails, the first use of it says why. */
        ewi_temp_make(temp);
    }
    return EW_OK;
}

void ewi_sandbox_probe(ewi_local *local)
{
    ewi_kernel_probe(&local->sandbox->kernel);
    ewi_kernel_announce(&local->sandbox->kernel, local);
}

bool ewi_sandbox_remove_temp(const ewi_local *local)
{
    return !local->info.sandbox_temp || ewi_temp_remove(local->info.sandbox_temp);
}

void ewi_sandbox_close(ewi_local *local)
{
    if (local->sandbox)
        ewi_networks_close(local->sandbox->networks);
    local->sandbox = NULL;
}
