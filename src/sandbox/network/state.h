/* What the files of this folder share. */
#ifndef EWI_SANDBOX_NETWORK_STATE_H
#define EWI_SANDBOX_NETWORK_STATE_H

#include "core/timer.h"
#include "machine/listener.h"
#include "sandbox/network/http.h"
#include "sandbox/network/network.h"

enum {
    EWI_DIAL_ADDRESSES = 16,
    EWI_REFUSALS_KEPT = 256
};

/* Another proxy, which the world's own programs would use. */
typedef struct ewi_upstream {
    bool present;
    ewi_host host;
    ewi_buffer credentials; /* a whole header, or empty */
} ewi_upstream;

struct ewi_networks {
    const ewi_local *local;
    ewi_list networks;
    uint64_t last_serial;
    ewi_upstream upstreams[2]; /* for plain HTTP, and for tunnels */
    int pipe[2];               /* that relayed bytes pass through; empty between turns */
    ewi_list lookups;          /* dials that wait for their turn to resolve */
    size_t resolving;
    char *refusals[EWI_REFUSALS_KEPT]; /* the last of `refusal_count`, in a ring */
    uint64_t refusal_count;
    ewi_list waiters; /* for the next of them */
};

struct ewi_network {
    ewi_networks *all;
    ewi_list link;
    uint64_t serial;
    int fds[EWI_NETWORK_FD_COUNT];
    ewi_listener listener; /* closed until a command needs the network */
    uint16_t port;
    char **hosts; /* ends in NULL */
    size_t host_count;
    size_t policy_host_count; /* the rest were allowed later */
    ewi_list users;
    uint32_t last_address;
    ewi_list connections;
    size_t connection_count;
};

/* ---- network.c ---- */

/* The world's, made on first use; or NULL, recorded. */
ewi_networks *ewi_networks_of(const ewi_local *local, ew_op *op);
ewi_network *ewi_network_of(const ewi_local *local, const ewi_rules *rules, ew_op *op);

/* False when out of memory. */
bool ewi_network_add_host(ewi_network *network, const char *host);

static inline const char *const *ewi_network_hosts(const ewi_network *network)
{
    return (const char *const *)network->hosts;
}

/* ---- asking.c ---- */

/* Notes that the command at `address` was refused `host`. */
void ewi_network_refused(ewi_network *network, uint32_t address, const ewi_host *host);

/* ---- upstream.c ---- */

ew_code ewi_upstreams_open(ewi_networks *all, ew_op *op);

/* The proxy to go through, or NULL. */
const ewi_upstream *ewi_upstream_for(const ewi_networks *all, const ewi_http_request *request);

/* ---- dial.c: resolving a host once, and connecting to an address that passed the rules ---- */

typedef struct ewi_dial ewi_dial;
struct ewi_dial {
    /* Set by the caller. */
    ewi_network *network;
    const ewi_host *host;
    bool trusted; /* it is the upstream proxy, which may be anywhere */
    /* Called once, perhaps at once: with a port to keep, or with NULL and why. */
    void (*done)(ewi_dial *dial, ewi_port *port, const char *problem);

    ewi_host refused; /* if `literal`: the rules kept it from every address, such as this one */

    ewi_list link;
    ew_op *lookup;
    ewi_address addresses[EWI_DIAL_ADDRESSES];
    size_t count;
    size_t next;
    int error;
    ewi_port *port;
    ewi_timer timer;
};

void ewi_dial_start(ewi_dial *dial);

/* `done` will not be called. Takes one that has ended, or that is zeroed. */
void ewi_dial_stop(ewi_dial *dial);

/* ---- connection.c ---- */

/* Takes over a client's socket. `address` is the one that it connected to. */
void ewi_connection_open(ewi_network *network, int fd, uint32_t address);

/* Closes those that came to `address` once they have passed on what was sent; for 0, all at once.
 */
void ewi_connections_close(ewi_network *network, uint32_t address);

/* ---- relay_linux.c ---- */

/* Moves some bytes from one socket to the other without copying them. What `to` would not take is
 * appended to `rest`. Returns how many were read, 0 at the end, or -errno. */
ssize_t ewi_relay(ewi_networks *all, int from, int to, ewi_buffer *rest);
void ewi_relay_close(ewi_networks *all);

#endif
