/* What a host needs to ask its user: news of refused hosts, and a way to allow one more. */
#include "machine/waiter.h"
#include "sandbox/internal.h"
#include "sandbox/network/state.h"
#include "sandbox/part.h"

#include <execworld/sandbox.h>

#include <stdlib.h>

static bool answer(void *user, ew_op *op)
{
    const ewi_networks *all = user;
    const ew_denied_hosts_args *args = ew_op_args(op);
    ew_denials *result = ew_op_result(op);
    if (args->wait && args->after >= all->refusal_count)
        return false;
    uint64_t oldest =
        all->refusal_count > EWI_REFUSALS_KEPT ? all->refusal_count - EWI_REFUSALS_KEPT : 0;
    ewi_denials list = {0};
    result->next = args->after > oldest ? args->after : oldest;
    for (; result->next < all->refusal_count && list.count < EWI_DENIALS_MAX; result->next++)
        ewi_denials_add(&list, EW_DENIAL_NETWORK, all->refusals[result->next % EWI_REFUSALS_KEPT],
                        false);
    ewi_denials_export(&list, op, &result->denials, &result->count);
    ewi_denials_free(&list);
    return true;
}

void ewi_sandbox_denied_hosts(void *local, ew_op *op)
{
    ewi_networks *all = ewi_networks_of(local, op);
    if (!all || answer(all, op))
        ew_op_settle(op);
    else
        ewi_waiter_add(&all->waiters, op);
}

void ewi_network_refused(ewi_network *network, uint32_t address, const ewi_host *host)
{
    ewi_networks *all = network->all;
    char target[EWI_HOST_TEXT_SIZE];
    ewi_host_format(host, target);
    EWI_LIST_EACH (link, &network->users) {
        const ewi_network_user *user = EWI_OWNER(link, ewi_network_user, link);
        if (user->address == address)
            ewi_denials_add(user->denials, EW_DENIAL_NETWORK, target, false);
    }
    char *copy = strdup(target);
    if (!copy)
        return;
    char **slot = &all->refusals[all->refusal_count++ % EWI_REFUSALS_KEPT];
    free(*slot);
    *slot = copy;
    ewi_waiter_review(&all->waiters, answer, all);
}

typedef struct allowing {
    const ewi_local *local;
    ewi_rules rules;
    bool resolved;
} allowing;

/* A policy may name paths, so with one this is for a worker. */
static void resolve_policy(ew_op *op, void *user)
{
    allowing *self = user;
    const ew_allow_host_args *args = ew_op_args(op);
    self->resolved = !ewi_sandbox_resolve(self->local, args->policy, op, &self->rules) &&
                     !ewi_hosts_check(&self->local->sandbox->ceiling,
                                      (const char *const[]){args->host, NULL}, op);
}

static void allow_host(const ewi_local *local, const ewi_rules *rules, ew_op *op)
{
    const ew_allow_host_args *args = ew_op_args(op);
    if (!rules->loopback) {
        ew_op_set_error(op, EW_INVALID, 0,
                        "%s cannot be allowed: that takes a policy with a loopback or allowed "
                        "hosts, and this one has %s",
                        args->host, rules->no_network ? "no network" : "the whole network");
        return;
    }
    ewi_network *network = ewi_network_of(local, rules, op);
    if (network && !ewi_upstreams_open(network->all, op) &&
        !ewi_network_add_host(network, args->host))
        ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
}

static void on_resolved(ew_op *op, void *user)
{
    const allowing *self = user;
    if (self->resolved && ew_op_check_stop(op) == EW_OK)
        allow_host(self->local, &self->rules, op);
    ew_op_settle(op);
}

void ewi_sandbox_allow_host(void *local, ew_op *op)
{
    const ew_allow_host_args *args = ew_op_args(op);
    allowing *self = ew_op_alloc(op, sizeof *self);
    if (!self) {
        ew_op_settle(op);
        return;
    }
    *self = (allowing){.local = local};
    if (args->policy) {
        ew_op_work(op, resolve_policy, on_resolved, self);
    } else {
        resolve_policy(op, self);
        on_resolved(op, self);
    }
}
