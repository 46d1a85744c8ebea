/* From the sandbox's world options to a policy, and from its denials to JSON. */
#include "cli.h"

#include <stdlib.h>
#include <string.h>

/* In the order of their modes, from EW_SANDBOX_FULL. */
static const char *const mode_names[] = {"full", "workspace-write", "read-only", NULL};
static const char *const network_names[] = {"full", "loopback", "none", NULL};
static const char *const git_names[] = {"none", "hooks", "all", NULL};

const char *cli_sandbox_name(const ew_policy *policy)
{
    bool named = policy && policy->mode >= EW_SANDBOX_FULL && policy->mode <= EW_SANDBOX_READ_ONLY;
    return mode_names[named ? policy->mode - EW_SANDBOX_FULL : 0];
}

/* Leaves `value` alone for NULL. */
static bool choose(const char *text, const char *const *names, uint32_t first, uint32_t *value)
{
    int index = text ? cli_find_name(text, names) : 0;
    if (text && index >= 0)
        *value = first + (uint32_t)index;
    return index >= 0;
}

static bool scan_bytes(const char *text, uint64_t *bytes)
{
    static const char units[] = "KMGT";
    if (!cli_scan_number(&text, bytes))
        return false;
    const char *unit = text[0] && !text[1] ? strchr(units, text[0] & ~0x20) : NULL;
    unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
    bool fits = *bytes <= (uint64_t)INT64_MAX >> shift;
    *bytes <<= shift;
    return fits && (unit ? *unit : !*text);
}

const char *cli_sandbox_apply(cli_context *cli, const char **value)
{
    const cli_sandbox *given = &cli->sandbox;
    ew_policy *policy = &cli->policy;
    uint32_t network = 0;
    policy->roots = given->writable.items;
    policy->hide = given->hide.items;
    policy->protect = given->protect.items;
    policy->allow_hosts = given->hosts.items;
    if (!choose(*value = given->mode, mode_names, EW_SANDBOX_FULL, &policy->mode))
        return "--sandbox needs read-only, workspace-write or full";
    if (!choose(*value = given->ceiling, mode_names, EW_SANDBOX_FULL, &cli->ceiling))
        return "--ceiling needs read-only, workspace-write or full";
    if (!choose(*value = given->protect_git, git_names, 0, &policy->protect_git))
        return "--protect-git needs hooks, all or none";
    if ((*value = given->max_memory) && !scan_bytes(*value, &policy->max_memory_bytes))
        return "--max-memory needs bytes, such as 500000000 or 512M";
    if (!choose(*value = given->network, network_names, 0, &network))
        return "--network needs full, loopback or none";
    policy->no_network = given->no_network || network == 2;
    policy->loopback = network == 1;
    if (given->no_network && given->network && network != 2)
        return "--no-network goes only with --network none";
    if (given->hosts.count && (policy->no_network || (given->network && network == 0))) {
        *value = network_names[policy->no_network ? 2 : 0];
        return "--allow-host goes only with --network loopback";
    }
    return NULL;
}

void cli_sandbox_free(cli_sandbox *given)
{
    free(given->writable.items);
    free(given->hide.items);
    free(given->protect.items);
    free(given->hosts.items);
}

void cli_json_denial(ewi_json *json, const char *key, const ew_denial *denial)
{
    static const char *const kinds[] = {"read", "write", "network", "appeared"};
    ewi_json_open(json, key, '{');
    ewi_json_text(json, "kind", denial->kind <= EW_DENIAL_APPEARED ? kinds[denial->kind] : NULL);
    ewi_json_text(json, "target", denial->target);
    ewi_json_flag(json, "inferred", denial->inferred);
    ewi_json_close(json, '}');
}

void cli_json_sandboxed(ewi_json *json, const ew_status *status)
{
    ewi_json_text(json, "cap",
                  status->cap == EW_CAP_NONE     ? NULL
                  : status->cap == EW_CAP_MEMORY ? "memory"
                                                 : "processes");
    ewi_json_open(json, "denials", '[');
    for (size_t i = 0; i < status->denial_count; i++)
        cli_json_denial(json, NULL, status->denials[i]);
    ewi_json_close(json, ']');
}

void cli_tell_sandboxed(cli_context *cli, const ew_status *status)
{
    for (size_t i = 0; i < status->denial_count; i++) {
        const ew_denial *denial = status->denials[i];
        if (denial->kind == EW_DENIAL_NETWORK)
            cli_warn(cli, "%s was refused; --allow-host allows it", denial->target);
        else if (denial->kind == EW_DENIAL_APPEARED)
            cli_warn(cli, "%s is hidden or protected, and was created meanwhile", denial->target);
    }
    if (status->cap)
        cli_warn(cli, "the command was killed for passing %s",
                 status->cap == EW_CAP_MEMORY ? "--max-memory" : "--max-processes");
}
