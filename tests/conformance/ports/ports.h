/* What the tests of ports share. They connect only to ports that their own servers hold. */
#ifndef EWT_PORTS_H
#define EWT_PORTS_H

#include "harness.h"

#define EWT_PORT(number) EW_ARGS(ew_connect_args, .port = (number))
#define EWT_SOCKET(name) EW_ARGS(ew_connect_args, .path = (name))

typedef struct ewt_server {
    ew_process *process;
    int32_t pid;
    ew_stream *in;
    ew_stream *out;
    uint32_t port;
} ewt_server;

/* Starts children/socket_server.c in the cwd of `world`. `late` and `policy` may be NULL. */
ewt_server ewt_socket_server(ewt *t, ew_world *world, const char *where, const char *late,
                             const ew_policy *policy);

/* Has a late server listen, and waits until it does. */
void ewt_server_listen(ewt *t, const ewt_server *server);

/* Connects, and sends `request`. */
ew_stream *ewt_ask(ewt *t, ew_world *world, const ew_connect_args *target, const char *request);

/* Each checks one thing that a connection to such a server owes, however it is made. */
void ewt_assert_reached(ewt *t, ew_world *world, const ew_connect_args *target);
void ewt_assert_bulk_is_echoed(ewt *t, ew_world *world, const ew_connect_args *target);
void ewt_assert_reset_is_no_end(ewt *t, ew_world *world, const ew_connect_args *target);
void ewt_assert_server_is_held_back(ewt *t, ew_world *world, const ew_connect_args *target,
                                    const ewt_server *server);
void ewt_assert_client_is_held_back(ewt *t, ew_world *world, const ew_connect_args *target);

#endif
