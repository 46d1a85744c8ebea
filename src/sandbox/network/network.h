/* A world's private networks: one for each list of allowed hosts, each with a loopback and a proxy.
 * All of this is for the loop. */
#ifndef EWI_SANDBOX_NETWORK_NETWORK_H
#define EWI_SANDBOX_NETWORK_NETWORK_H

#include "keeper/isolate.h"
#include "sandbox/denials.h"
#include "sandbox/sandbox.h"
#include "util/list.h"

typedef struct ewi_networks ewi_networks;
typedef struct ewi_network ewi_network;

/* A command on a network. Each is told of another loopback address for the proxy, which shows whose
 * a request is. Zeroed, it is on none. */
typedef struct ewi_network_user {
    ewi_network *network;
    ewi_list link;
    uint32_t address;
    ewi_denials *denials;
} ewi_network_user;

/* Gives the descriptors of a new namespace, or records a failure in `op`. */
typedef bool (*ewi_network_maker)(void *user, ew_op *op, int fds[EWI_NETWORK_FD_COUNT]);

/* Puts `user` on the network of `rules`, which `make` is asked for if there is none yet. False with
 * the failure recorded. */
bool ewi_network_join(const ewi_local *local, const ewi_rules *rules, ewi_network_maker make,
                      void *maker, ew_op *op, ewi_network_user *user);

/* Also closes its connections. Takes one that is on no network. */
void ewi_network_leave(ewi_network_user *user);

/* For a keeper to enter it by. No two networks of a world ever have the same serial number. */
const int *ewi_network_fds(const ewi_network *network);
uint64_t ewi_network_serial(const ewi_network *network);

enum {
    EWI_NETWORK_VARIABLES = 9
};

/* Fills in the variables that lead programs to the proxy. False with the failure recorded. */
bool ewi_network_variables(const ewi_network_user *user, ew_op *op,
                           const char *entries[EWI_NETWORK_VARIABLES]);

/* Once no user is left. Takes NULL. */
void ewi_networks_close(ewi_networks *all);

#endif
