/* A world of the client's choosing within the server's own. It is a second local world, so that its
 * policy is a true ceiling, and its cwd, temp directory and environment all follow from it. */
#include "serve/server.h"

#include "catalog/tables.h"
#include "core/schema.h"
#include "providers/local/local.h"
#include "providers/methods.h"
#include "util/home.h"

#include <execworld/fs.h>

#include <stdio.h>
#include <string.h>

/* Remembers that memory ran out, so that a NULL can go on meaning "the default". */
typedef struct merger {
    ew_op *scratch;
    const ew_info *ceiling;
    bool failed;
} merger;

static void *allocate(merger *merge, size_t size)
{
    void *memory = ew_op_alloc(merge->scratch, size);
    merge->failed |= !memory;
    return memory;
}

static const char *from_server_cwd(merger *merge, const char *path)
{
    if (!path || path[0] == '/' || ewi_starts_at_home(path))
        return path;
    size_t size = strlen(merge->ceiling->cwd) + strlen(path) + 2;
    char *joined = allocate(merge, size);
    if (joined)
        snprintf(joined, size, "%s/%s", merge->ceiling->cwd, path);
    return joined;
}

static const char *const *both(merger *merge, const char *const *first, const char *const *second)
{
    if (!first || !second)
        return first ? first : second;
    size_t first_count = ewi_list_length(first);
    size_t second_count = ewi_list_length(second);
    const char **list = allocate(merge, (first_count + second_count + 1) * sizeof *list);
    if (list)
        memcpy(mempcpy(list, first, first_count * sizeof *list), second,
               (second_count + 1) * sizeof *list);
    return list;
}

static uint64_t within(uint64_t ceiling, uint64_t asked)
{
    return asked ? asked : ceiling;
}

/* What the server hides and protects is in its lists as absolute paths, presets included. */
static void merge_limits(ew_policy *policy, const ew_policy *ceiling, merger *merge)
{
    policy->hide = both(merge, ceiling->hide, policy->hide);
    policy->protect = both(merge, ceiling->protect, policy->protect);
    policy->max_processes = within(ceiling->max_processes, policy->max_processes);
    policy->max_memory_bytes = within(ceiling->max_memory_bytes, policy->max_memory_bytes);
    if (policy->protect_git < ceiling->protect_git)
        policy->protect_git = ceiling->protect_git;
    if (policy->no_network || policy->loopback || ewi_list_length(policy->allow_hosts))
        return;
    policy->no_network = ceiling->no_network;
    policy->loopback = ceiling->loopback;
    policy->allow_hosts = ceiling->allow_hosts;
}

/* A client that names a mode describes its policy in full, as for a local world. One that does not
 * keeps the server's, wherever its cwd is. */
static ew_policy merge_policy(const ewi_hello *hello, const char *cwd, merger *merge)
{
    const ew_policy *ceiling = merge->ceiling->policy;
    ew_policy policy = hello->policy ? *hello->policy : (ew_policy){.size = sizeof policy};
    bool inherits = policy.mode == EW_SANDBOX_DEFAULT;
    merge_limits(&policy, ceiling, merge);
    if (inherits) {
        policy.mode = ceiling->mode;
        policy.allow_ptys |= ceiling->allow_ptys;
        policy.roots = policy.roots ? policy.roots : ceiling->roots;
    }
    if (!policy.workspace && (!cwd || (inherits && policy.mode == EW_SANDBOX_WORKSPACE_WRITE)))
        policy.workspace = ceiling->workspace;
    else if (!cwd)
        policy.workspace = from_server_cwd(merge, policy.workspace);
    return policy;
}

static bool says_anything(const ew_policy *policy)
{
    for (const ew_field *const *field = ewi_policy_type.fields; policy && *field; field++) {
        if (!ewi_field_is_zero(*field, policy))
            return true;
    }
    return false;
}

bool ewi_hello_narrows(const ewi_hello *hello)
{
    return hello->cwd || hello->env_drop || hello->env_keep || hello->proxy || hello->spill_bytes ||
           says_anything(hello->policy) || hello->default_policy;
}

ew_op *ewi_narrow_open(ew_world *ceiling, const ewi_hello *hello, ew_op *scratch)
{
    const ew_local_args *own = ewi_local_args(ceiling);
    if (!own) {
        ew_op_set_error(scratch, EW_UNSUPPORTED, 0,
                        "this server's world is not local, so it takes no cwd, policy or the like");
        return NULL;
    }
    merger merge = {.scratch = scratch, .ceiling = ew_world_info(ceiling)};
    ew_local_args args = *own;
    args.cwd = from_server_cwd(&merge, hello->cwd);
    ew_policy policy = merge_policy(hello, args.cwd, &merge);
    args.policy = &policy;
    if (!args.cwd && !(hello->policy && hello->policy->workspace))
        args.cwd = merge.ceiling->cwd;
    args.default_policy = hello->default_policy ? hello->default_policy : own->default_policy;
    args.env_drop = both(&merge, own->env_drop, hello->env_drop);
    args.env_keep = both(&merge, own->env_keep, hello->env_keep);
    /* The proxy is reached from outside the sandbox, wherever it is. */
    if (hello->proxy && merge.ceiling->policy->loopback) {
        ew_op_set_error(scratch, EW_POLICY_DENIED, 0,
                        "policy: a server that limits hosts takes no proxy from a client");
        return NULL;
    }
    args.proxy = hello->proxy ? hello->proxy : own->proxy;
    if (hello->spill_bytes &&
        hello->spill_bytes < (own->spill_bytes ? own->spill_bytes : EWI_LOCAL_SPILL_BYTES))
        args.spill_bytes = hello->spill_bytes;
    ew_op *open =
        merge.failed ? NULL : ewi_local_open_later(ew_world_runtime(ceiling), &args, NULL);
    if (!open)
        ew_op_set_error(scratch, EW_NO_MEMORY, 0, "the server is out of memory");
    return open;
}

static bool is_writable(const char *directory, const ew_policy *ceiling)
{
    for (const char *const *root = ceiling->roots; root && *root; root++) {
        if (ew_path_contains(*root, directory))
            return true;
    }
    return ew_path_contains(ceiling->workspace, directory);
}

/* The modes are numbered from the widest to the narrowest. */
const char *ewi_policy_excess(const ew_policy *policy, const ew_policy *ceiling)
{
    if (policy->mode < ceiling->mode)
        return "policy: that mode is wider than the server allows";
    if (ceiling->no_network && !policy->no_network)
        return "policy: the server allows no network";
    if ((ceiling->max_processes && policy->max_processes > ceiling->max_processes) ||
        (ceiling->max_memory_bytes && policy->max_memory_bytes > ceiling->max_memory_bytes))
        return "policy: a limit is higher than the server's";
    if (ceiling->loopback && !ewi_local_hosts_within(policy->allow_hosts, ceiling->allow_hosts))
        return "policy: a host is not among the server's";
    if (ceiling->mode == EW_SANDBOX_FULL)
        return NULL;
    if (policy->allow_ptys && !ceiling->allow_ptys)
        return "policy: the server does not allow further PTYs";
    if (policy->mode == EW_SANDBOX_READ_ONLY)
        return NULL;
    for (const char *const *root = policy->roots; root && *root; root++) {
        if (!is_writable(*root, ceiling))
            return "policy: a root is outside the server's writable roots";
    }
    return is_writable(policy->workspace, ceiling)
               ? NULL
               : "policy: the workspace is outside the server's writable roots";
}

static const ew_policy *policy_of(ew_world *world)
{
    static const ew_policy unstated = {
        .size = sizeof unstated, .mode = EW_SANDBOX_FULL, .workspace = "/"};
    const ew_policy *policy = ew_world_info(world)->policy;
    return policy && policy->workspace ? policy : &unstated;
}

/* What the lists resolve to changes with the files, so they are compared as they were given. */
ew_policy ewi_ceiling_of(ew_world *ceiling)
{
    ew_policy policy = *policy_of(ceiling);
    const ew_local_args *own = ewi_local_args(ceiling);
    if (own && own->policy) {
        policy.hide = own->policy->hide;
        policy.protect = own->policy->protect;
        policy.hide_credentials = own->policy->hide_credentials;
    }
    return policy;
}

static bool has_all(const char *const *list, const char *const *entries)
{
    for (; entries && *entries; entries++) {
        const char *const *at = list;
        while (at && *at && strcmp(*at, *entries) != 0)
            at++;
        if (!at || !*at)
            return false;
    }
    return true;
}

const char *ewi_server_excess(const ewi_server *server, const ew_policy *ceiling)
{
    const ew_policy *policy = policy_of(server->world);
    ew_policy own = ewi_ceiling_of(server->ceiling);
    if (!has_all(own.hide, ceiling->hide) || !has_all(own.protect, ceiling->protect) ||
        own.hide_credentials < ceiling->hide_credentials ||
        policy->protect_git < ceiling->protect_git)
        return "policy: the server hides or protects more";
    if (ceiling->loopback && !policy->loopback && !policy->no_network)
        return "policy: the server allows only a loopback";
    if ((ceiling->max_processes && !policy->max_processes) ||
        (ceiling->max_memory_bytes && !policy->max_memory_bytes))
        return "policy: a limit is higher than the server's";
    return ewi_policy_excess(policy, ceiling);
}
