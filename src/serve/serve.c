/* The server's start and end. */
#include "serve/server.h"

#include <execworld/remote.h>

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    /* Until the hello nothing has started, and the host may be busy elsewhere. */
    FIRST_LEASE_MS = 10 * 60 * 1000
};

static void finish(ewi_server *server)
{
    for (size_t i = 0; i < 2; i++) {
        if (server->fd_flags[i] >= 0)
            (void)fcntl(server->fds[i], F_SETFL, server->fd_flags[i]);
    }
    ewi_waiting_release_lender(server);
    ewi_incoming_free(&server->attach);
    ew_op_settle(server->op);
    free(server);
}

static void shut_down_next(ewi_server *server);

static void on_shut_down(ew_op *op, void *user)
{
    ewi_server *server = user;
    if (ew_op_code(op) != EW_OK)
        ew_op_set_outcome(server->op, op);
    if (server->world == server->ceiling) {
        finish(server);
        return;
    }
    ew_world_close(server->world);
    server->world = NULL;
    shut_down_next(server);
}

/* The narrower world, if there is one, and then the caller's. */
static void shut_down_next(ewi_server *server)
{
    if (!server->world)
        server->world = server->ceiling;
    if (ew_op_continue(ew_world_shutdown(server->world, NULL), on_shut_down, server) != EW_OK)
        on_shut_down(NULL, server);
}

/* Descriptors that another server may still be using must not be made to block. */
void ewi_server_end(ewi_server *server)
{
    ew_op_on_stop(server->op, NULL, NULL);
    if (server->other)
        server->fd_flags[0] = server->fd_flags[1] = -1;
    ewi_port_release(server->other);
    ewi_waiting_stop(server);
    ewi_link_close(server->link);
    EWI_LIST_EACH (link, &server->requests)
        ewi_request_free(EWI_OWNER(link, ewi_wire_request, link));
    ewi_lent_close_from(server, 0);
    shut_down_next(server);
}

static void on_lost(void *self, ew_code code, const char *cause)
{
    ewi_server *server = self;
    if (ewi_incoming_ready(&server->attach)) {
        ewi_link_close(server->link);
        server->link = NULL;
        ewi_hand_over(server);
        return;
    }
    if (!server->shutdown_asked) {
        ew_op_set_error(server->op, code, 0, "serve: the link was lost: %s", cause);
        ew_op_set_effect(server->op, EW_EFFECT_PARTIAL);
    }
    ewi_server_end(server);
}

static void on_stop(ew_op *op, void *server)
{
    ew_op_check_stop(op);
    ew_op_set_effect(op, EW_EFFECT_PARTIAL);
    ewi_server_end(server);
}

/* HTTP/2's preface starts with a P. */
static size_t on_prelude(void *self, const uint8_t *data, size_t length)
{
    ewi_server *server = self;
    if (!server->attach.line.length && data[0] != '{') {
        ewi_link_end_prelude(server->link);
        return 0;
    }
    ewi_incoming_feed(&server->attach, data, length, EWI_WIRE_LEAST_MESSAGE);
    if (ewi_incoming_ready(&server->attach))
        ewi_link_fail(server->link, EW_CLOSED, "the client has come back for another server");
    return length;
}

ew_op *ewi_server_scratch(ewi_server *server, ew_method method, void *self)
{
    static const ew_op_type type = EW_OP_TYPE("remote.serve", NULL, NULL);
    return ew_runtime_call(ew_op_runtime(server->op), &type, method, self, NULL, NULL);
}

static const ewi_link_events link_events = {.prelude = on_prelude,
                                            .opened = ewi_request_opened,
                                            .header = ewi_request_header,
                                            .headers_came = ewi_request_headers_came,
                                            .data = ewi_request_data,
                                            .ended = ewi_request_ended,
                                            .closed = ewi_request_closed,
                                            .received = ewi_waiting_received,
                                            .dropped = ewi_waiting_dropped,
                                            .silent = ewi_waiting_silent,
                                            .lost = on_lost};

static ewi_server *new_server(ew_world *world, ew_op *op)
{
    const ew_serve_args *args = ew_op_args(op);
    ewi_server *server = calloc(1, sizeof *server);
    if (!server)
        return NULL;
    server->op = op;
    server->ceiling = world;
    server->max_message_bytes =
        args->max_message_bytes ? args->max_message_bytes : EWI_WIRE_DEFAULT_MESSAGE;
    server->fds[0] = args->input_fd;
    server->fds[1] = args->output_fd ? args->output_fd : STDOUT_FILENO;
    for (size_t i = 0; i < 2; i++)
        server->fd_flags[i] = fcntl(server->fds[i], F_GETFL);
    ewi_list_init(&server->requests);
    for (size_t i = 0; i < EWI_HANDLE_BUCKETS; i++)
        ewi_list_init(&server->handles[i]);
    return server;
}

static void serve(void *world, ew_op *op)
{
    ewi_server *server = new_server(world, op);
    if (!server) {
        ew_op_fail(op, EW_NO_MEMORY, 0, "serve: out of memory");
        return;
    }
    if (server->max_message_bytes < EWI_WIRE_LEAST_MESSAGE)
        ew_op_set_error(op, EW_INVALID, 0, "serve: `max_message_bytes` must be at least %d",
                        EWI_WIRE_LEAST_MESSAGE);
    else
        server->link = ewi_link_new(op, server->fds[0], server->fds[1], &link_events, server);
    if (!server->link) {
        finish(server);
        return;
    }
    ew_op_on_stop(op, on_stop, server);
    ewi_link_begin(server->link, "\n" EWI_WIRE_GREETING " 1\n", EWI_WIRE_OPEN_WINDOW);
    ewi_link_set_lease(server->link, FIRST_LEASE_MS);
}

static const ew_type args_type =
    EW_TYPE(ew_serve_args, EW_FIELD(ew_serve_args, input_fd, .kind = EW_FIELD_I32),
            EW_FIELD(ew_serve_args, output_fd, .kind = EW_FIELD_I32),
            EW_FIELD(ew_serve_args, max_message_bytes, .kind = EW_FIELD_U64),
            EW_FIELD(ew_serve_args, max_resume_ms, .kind = EW_FIELD_U64, .since = 2));

ew_op *ew_serve(ew_world *world, const ew_serve_args *args, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("remote.serve", &args_type, NULL);
    return ew_runtime_call(ew_world_runtime(world), &type, serve, world, args, cancel);
}
