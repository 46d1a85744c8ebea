/* Finding, making and closing the private networks, and taking connections to their proxies. */
#include "keeper/rights.h"
#include "sandbox/internal.h"
#include "sandbox/network/state.h"
#include "util/length.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

enum {
    UNUSED_MAX = 8,        /* networks that are kept for a later command */
    CONNECTIONS_MAX = 256, /* of one network; further ones wait */
    FIRST_ADDRESS = 0x7f800001,
    ADDRESS_COUNT = 0x7ffffe
};

static void *no_memory(ew_op *op)
{
    ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
    return NULL;
}

ewi_networks *ewi_networks_of(const ewi_local *local, ew_op *op)
{
    if (local->sandbox->networks)
        return local->sandbox->networks;
    ewi_networks *all = calloc(1, sizeof *all);
    if (!all)
        return no_memory(op);
    all->local = local;
    all->pipe[0] = all->pipe[1] = -1;
    ewi_list_init(&all->networks);
    ewi_list_init(&all->lookups);
    ewi_list_init(&all->waiters);
    return local->sandbox->networks = all;
}

static void close_network(ewi_network *network)
{
    ewi_list_remove(&network->link);
    ewi_connections_close(network, 0);
    if (network->listener.port)
        network->fds[EWI_NETWORK_LISTENER] = -1;
    ewi_listener_close(&network->listener);
    ewi_rights_close(network->fds);
    for (size_t i = 0; i < network->host_count; i++)
        free(network->hosts[i]);
    free(network->hosts);
    free(network);
}

void ewi_networks_close(ewi_networks *all)
{
    if (!all)
        return;
    /* Or closing one connection would start the lookup of the next. */
    while (ewi_list_shift(&all->lookups)) {
    }
    EWI_LIST_EACH (link, &all->networks)
        close_network(EWI_OWNER(link, ewi_network, link));
    for (size_t i = 0; i < EWI_REFUSALS_KEPT; i++)
        free(all->refusals[i]);
    ewi_buffer_free(&all->upstreams[0].credentials);
    ewi_buffer_free(&all->upstreams[1].credentials);
    ewi_relay_close(all);
    free(all);
}

static bool holds(const char *const *list, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(list[i], text) == 0)
            return true;
    }
    return false;
}

bool ewi_network_add_host(ewi_network *network, const char *host)
{
    if (holds(ewi_network_hosts(network), network->host_count, host))
        return true;
    char **hosts = realloc(network->hosts, (network->host_count + 2) * sizeof *hosts);
    if (!hosts)
        return false;
    network->hosts = hosts;
    hosts[network->host_count + 1] = NULL;
    hosts[network->host_count] = strdup(host);
    return hosts[network->host_count] && ++network->host_count;
}

static bool is_for(const ewi_network *network, const char *const *hosts)
{
    size_t count = ewi_list_length(hosts);
    for (size_t i = 0; i < count; i++) {
        if (!holds(ewi_network_hosts(network), network->policy_host_count, hosts[i]))
            return false;
    }
    for (size_t i = 0; i < network->policy_host_count; i++) {
        if (!holds(hosts, count, network->hosts[i]))
            return false;
    }
    return true;
}

ewi_network *ewi_network_of(const ewi_local *local, const ewi_rules *rules, ew_op *op)
{
    ewi_networks *all = ewi_networks_of(local, op);
    size_t unused = 0;
    if (!all)
        return NULL;
    EWI_LIST_EACH (link, &all->networks) {
        ewi_network *each = EWI_OWNER(link, ewi_network, link);
        if (is_for(each, rules->hosts))
            return each;
        if (ewi_list_empty(&each->users) && each->host_count == each->policy_host_count &&
            ++unused > UNUSED_MAX)
            close_network(each);
    }
    ewi_network *network = calloc(1, sizeof *network);
    if (!network)
        return no_memory(op);
    *network = (ewi_network){.all = all, .serial = ++all->last_serial, .fds = {-1, -1, -1}};
    ewi_list_init(&network->users);
    ewi_list_init(&network->connections);
    ewi_list_append(all->networks.next, &network->link);
    for (const char *const *host = rules->hosts; host && *host; host++) {
        if (!ewi_network_add_host(network, *host)) {
            close_network(network);
            return no_memory(op);
        }
    }
    network->policy_host_count = network->host_count;
    return network;
}

static struct sockaddr_in own_address(int fd)
{
    struct sockaddr_in address = {0};
    (void)getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return address;
}

static bool has_room(ewi_listener *listener)
{
    return EWI_OWNER(listener, ewi_network, listener)->connection_count < CONNECTIONS_MAX;
}

static void on_accepted(ewi_listener *listener, int fd)
{
    ewi_connection_open(EWI_OWNER(listener, ewi_network, listener), fd,
                        ntohl(own_address(fd).sin_addr.s_addr));
}

static bool start_proxy(ewi_network *network, ewi_network_maker make, void *maker, ew_op *op)
{
    if ((network->host_count && ewi_upstreams_open(network->all, op)) ||
        !make(maker, op, network->fds))
        return false;
    int fd = network->fds[EWI_NETWORK_LISTENER];
    network->listener = (ewi_listener){.has_room = has_room, .accepted = on_accepted};
    if (!ewi_listener_open(&network->listener, network->all->local->runtime, fd)) {
        ew_op_set_error(op, EW_OK, errno, "cannot listen for the sandbox's proxy");
        ewi_rights_close(network->fds);
        return false;
    }
    network->port = ntohs(own_address(fd).sin_port);
    return true;
}

bool ewi_network_join(const ewi_local *local, const ewi_rules *rules, ewi_network_maker make,
                      void *maker, ew_op *op, ewi_network_user *user)
{
    ewi_network *network = ewi_network_of(local, rules, op);
    if (!network || (!network->listener.port && !start_proxy(network, make, maker, op)))
        return false;
    user->network = network;
    user->address = FIRST_ADDRESS + network->last_address++ % ADDRESS_COUNT;
    ewi_list_append(&network->users, &user->link);
    return true;
}

void ewi_network_leave(ewi_network_user *user)
{
    if (!user->network)
        return;
    ewi_list_remove(&user->link);
    ewi_connections_close(user->network, user->address);
    user->network = NULL;
}

const int *ewi_network_fds(const ewi_network *network)
{
    return network->fds;
}

uint64_t ewi_network_serial(const ewi_network *network)
{
    return network->serial;
}

/* A loopback name that is an allowed host means the machine's, so it must go to the proxy. */
static void list_direct_hosts(const ewi_network *network, char *list)
{
    static const char *const names[] = {"localhost", "127.0.0.1", "::1"};
    char *end = list;
    *end = '\0';
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        bool allowed = false;
        ewi_host rule;
        for (size_t j = 0; j < network->host_count && !allowed; j++)
            allowed = ewi_host_parse_rule(network->hosts[j], &rule) && !strcmp(rule.name, names[i]);
        if (!allowed)
            end = stpcpy(stpcpy(end, end == list ? "" : ","), names[i]);
    }
}

bool ewi_network_variables(const ewi_network_user *user, ew_op *op,
                           const char *entries[EWI_NETWORK_VARIABLES])
{
    static const char *const names[] = {"NO_PROXY",    "no_proxy",    "HTTP_PROXY", "http_proxy",
                                        "HTTPS_PROXY", "https_proxy", "ALL_PROXY",  "all_proxy"};
    enum {
        COUNT = sizeof names / sizeof *names,
        ENTRY_SIZE = 48
    };
    char direct[32], url[32];
    char *text = ew_op_alloc(op, (size_t)COUNT * ENTRY_SIZE);
    if (!text)
        return false;
    list_direct_hosts(user->network, direct);
    snprintf(url, sizeof url, "http://127.%u.%u.%u:%u", user->address >> 16 & 255,
             user->address >> 8 & 255, user->address & 255, user->network->port);
    for (size_t i = 0; i < COUNT; i++, text += ENTRY_SIZE) {
        snprintf(text, ENTRY_SIZE, "%s=%s", names[i], i < 2 ? direct : url);
        entries[i] = text;
    }
    entries[COUNT] = "NODE_USE_ENV_PROXY=1";
    return true;
}
