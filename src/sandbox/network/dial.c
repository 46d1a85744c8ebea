/* Resolves a host once, and connects to an address that passed the rules. */
#include "core/describe.h"
#include "core/runtime.h"
#include "sandbox/network/state.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <unistd.h>

enum {
    LOOKUPS_MAX = 2,       /* each holds a worker, and file operations need the others */
    NEXT_ADDRESS_MS = 3000 /* a route that drops packets would otherwise take minutes to fail */
};

static ewi_timers *timers(const ewi_dial *dial)
{
    return &dial->network->all->local->runtime->timers;
}

/* ---- Connecting ---- */

static int open_socket(const ewi_address *address, uint16_t port)
{
    struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = htons(port)};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
    memcpy(&four.sin_addr, address->bytes + 12, sizeof four.sin_addr);
    memcpy(&six.sin6_addr, address->bytes, sizeof six.sin6_addr);
    bool ipv4 = ewi_address_is_ipv4(address);
    int fd = socket(ipv4 ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -errno;
    int result = ipv4 ? connect(fd, (struct sockaddr *)&four, sizeof four)
                      : connect(fd, (struct sockaddr *)&six, sizeof six);
    int error = result == 0 || errno == EINPROGRESS ? 0 : errno;
    if (error)
        close(fd);
    return error ? -error : fd;
}

static void try_next(ewi_dial *dial);

static void on_slow(ewi_timer *timer)
{
    try_next(EWI_OWNER(timer, ewi_dial, timer));
}

static void on_writable(void *user)
{
    ewi_dial *dial = user;
    ewi_port *port = dial->port;
    socklen_t size = sizeof dial->error;
    ewi_timer_clear(timers(dial), &dial->timer);
    if (getsockopt(ewi_port_fd(port), SOL_SOCKET, SO_ERROR, &dial->error, &size) != 0 ||
        dial->error) {
        try_next(dial);
        return;
    }
    dial->port = NULL;
    dial->done(dial, port, NULL);
}

static void try_next(ewi_dial *dial)
{
    ewi_port_release(dial->port);
    dial->port = NULL;
    while (!dial->port && dial->next < dial->count) {
        int fd = open_socket(&dial->addresses[dial->next++], dial->host->port);
        if (fd >= 0)
            dial->port = ewi_port_new(dial->network->all->local->runtime, fd, EWI_PORT_SOCKET);
        dial->error = fd < 0 ? -fd : dial->port ? 0 : errno;
        if (fd >= 0 && !dial->port)
            close(fd);
    }
    if (!dial->port) {
        dial->done(dial, NULL, uv_strerror(-dial->error));
        return;
    }
    ewi_port_await(dial->port, EWI_WRITABLE, on_writable, dial);
    if (dial->next < dial->count)
        ewi_timer_set(timers(dial), &dial->timer, uv_hrtime() + NEXT_ADDRESS_MS * 1000000ULL,
                      on_slow);
}

static void connect_to_any(ewi_dial *dial, const ewi_address *addresses, size_t count)
{
    uint16_t port = dial->host->port;
    for (size_t i = 0; i < count; i++) {
        if (dial->trusted ||
            ewi_hosts_allow_address(ewi_network_hosts(dial->network), &addresses[i], port))
            dial->addresses[dial->count++] = addresses[i];
    }
    if (dial->count) {
        try_next(dial);
        return;
    }
    bool ipv4 = ewi_address_is_ipv4(addresses);
    dial->refused = (ewi_host){.port = port, .literal = true, .address = addresses[0]};
    inet_ntop(ipv4 ? AF_INET : AF_INET6, addresses->bytes + (ipv4 ? 12 : 0), dial->refused.name,
              sizeof dial->refused.name);
    dial->done(dial, NULL, "its address is not allowed");
}

/* ---- Resolving. It is an op of its own, whose worker may outlive the connection ---- */

typedef struct lookup_args {
    uint32_t size;
    uint32_t reserved;
    const char *name;
} lookup_args;

typedef struct lookup_result {
    uint32_t size;
    uint32_t count;
    const ewi_address *addresses;
} lookup_result;

static const ew_type lookup_args_type =
    EW_TYPE(lookup_args, EW_FIELD(lookup_args, name, .kind = EW_FIELD_STRING));
static const ew_type lookup_result_type =
    EW_TYPE(lookup_result, EW_FIELD(lookup_result, count, .kind = EW_FIELD_U32),
            EW_FIELD(lookup_result, addresses, .kind = EW_FIELD_POINTER));
static const ew_op_type lookup_type =
    EW_OP_TYPE("proxy.resolve", &lookup_args_type, &lookup_result_type);

static void resolve(ew_op *op, void *unused)
{
    (void)unused;
    const lookup_args *args = ew_op_args(op);
    lookup_result *result = ew_op_result(op);
    ewi_address *addresses = ew_op_alloc(op, EWI_DIAL_ADDRESSES * sizeof *addresses);
    struct addrinfo *found = NULL;
    if (!addresses)
        return;
    int error =
        getaddrinfo(args->name, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    for (const struct addrinfo *at = found; at && result->count < EWI_DIAL_ADDRESSES;
         at = at->ai_next) {
        const void *any = at->ai_addr;
        if (at->ai_family == AF_INET)
            addresses[result->count++] =
                ewi_address_of_ipv4(&((const struct sockaddr_in *)any)->sin_addr);
        else if (at->ai_family == AF_INET6)
            memcpy(&addresses[result->count++], &((const struct sockaddr_in6 *)any)->sin6_addr,
                   sizeof *addresses);
    }
    result->addresses = addresses;
    if (found)
        freeaddrinfo(found);
    if (!result->count)
        ew_op_set_error(op, EW_NOT_FOUND, 0, "%s", gai_strerror(error ? error : EAI_NONAME));
}

static void start_lookup(void *unused, ew_op *op)
{
    ew_op_work(op, resolve, NULL, unused);
}

static void resolve_more(ewi_networks *all);

static void on_resolved(ew_op *op, void *user)
{
    ewi_dial *dial = user;
    ewi_networks *all = dial->network->all;
    const lookup_result *result = ew_op_result_as(op, &lookup_result_type);
    dial->lookup = NULL;
    all->resolving--;
    if (ew_op_code(op) == EW_OK)
        connect_to_any(dial, result->addresses, result->count);
    else
        dial->done(dial, NULL, ew_op_message(op));
    resolve_more(all);
}

static void resolve_more(ewi_networks *all)
{
    for (ewi_list *next; all->resolving < LOOKUPS_MAX && (next = ewi_list_shift(&all->lookups));) {
        ewi_dial *dial = EWI_OWNER(next, ewi_dial, link);
        ew_op *op = ew_runtime_call(all->local->runtime, &lookup_type, start_lookup, NULL,
                                    EW_ARGS(lookup_args, .name = dial->host->name), NULL);
        if (ew_op_continue(op, on_resolved, dial) != EW_OK) {
            dial->done(dial, NULL, "out of memory");
            continue;
        }
        dial->lookup = op;
        all->resolving++;
    }
}

void ewi_dial_start(ewi_dial *dial)
{
    ewi_list_init(&dial->link);
    if (dial->host->literal) {
        connect_to_any(dial, &dial->host->address, 1);
        return;
    }
    ewi_list_append(&dial->network->all->lookups, &dial->link);
    resolve_more(dial->network->all);
}

void ewi_dial_stop(ewi_dial *dial)
{
    if (!dial->network)
        return;
    ewi_list_remove(&dial->link);
    ewi_timer_clear(timers(dial), &dial->timer);
    ewi_port_release(dial->port);
    dial->port = NULL;
    if (!dial->lookup)
        return;
    ew_op_abandon(dial->lookup);
    dial->lookup = NULL;
    dial->network->all->resolving--;
    resolve_more(dial->network->all);
}
