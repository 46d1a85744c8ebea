/* A request's life: from its headers, through its turn, to its start. */
#include "serve/server.h"

#include "call/methods.h"

#include <stdlib.h>
#include <string.h>

void *ewi_request_opened(void *self, int32_t id)
{
    ewi_wire_request *request = calloc(1, sizeof *request);
    if (!request)
        return NULL;
    request->server = self;
    request->id = id;
    ewi_list_init(&request->turn);
    ewi_list_append(&request->server->requests, &request->link);
    return request;
}

/* Nothing else may be reached by name: a client must not open a world of its own here. */
static const ewi_method *find_method(const char *name)
{
    const ewi_method *method = ewi_any_method_find(name);
    return method && (method->vtable || method->sendable) ? method : NULL;
}

static void set_route(ewi_wire_request *request, const char *name)
{
    if (strcmp(name, EWI_WIRE_FLOW) == 0)
        request->route = EWI_ROUTE_FLOW;
    else if (strcmp(name, EWI_WIRE_SHUTDOWN) == 0)
        request->route = EWI_ROUTE_SHUTDOWN;
    else if (strcmp(name, EWI_WIRE_SESSION) == 0)
        request->route = EWI_ROUTE_SESSION;
    else
        request->method = find_method(name);
}

void ewi_request_header(void *stream, const char *name, const char *value)
{
    ewi_wire_request *request = stream;
    if (request->headed)
        return;
    if (strcmp(name, ":path") == 0 && value[0] == '/')
        set_route(request, value + 1);
    else if (strcmp(name, EWI_WIRE_HANDLE_HEADER) == 0 && !value[strspn(value, "0123456789")])
        request->handle = strtoull(value, NULL, 10);
}

/* Bodies overtake each other, but headers come in the order of their streams. So that is where a
 * request takes its place among those on its handle. */
void ewi_request_headers_came(void *stream)
{
    ewi_wire_request *request = stream;
    ewi_server *server = request->server;
    ewi_lent *lent = ewi_lent_find(server, request->handle);
    request->headed = true;
    if (request->route == EWI_ROUTE_SESSION && !server->session)
        server->session = request;
    else if (request->route == EWI_ROUTE_METHOD && lent)
        ewi_list_append(&lent->turns, &request->turn);
}

bool ewi_request_data(void *stream, const uint8_t *data, size_t length)
{
    ewi_wire_request *request = stream;
    if (request == request->server->session)
        ewi_session_data(request, data, length);
    else
        ewi_incoming_feed_all(&request->body, data, length, request->server->max_message_bytes);
    return true;
}

void ewi_request_ended(void *stream)
{
    ewi_wire_request *request = stream;
    request->whole = true;
    if (request == request->server->session)
        ewi_link_fail(request->server->link, EW_DISCONNECTED, "the client ended the session");
    else if (ewi_list_empty(&request->turn))
        ewi_request_start(request);
    else
        ewi_lent_advance(request->server, request->handle);
}

static void on_shut_down(ew_op *op, void *user)
{
    ewi_wire_request *request = user;
    request->pending = NULL;
    ewi_reply_with_outcome(request, op);
}

void ewi_request_start(ewi_wire_request *request)
{
    ewi_server *server = request->server;
    if (request->route == EWI_ROUTE_SESSION || !server->world) {
        ewi_refuse(request, EW_PROTOCOL, "there must be one session, ahead of all other requests");
    } else if (request->route == EWI_ROUTE_FLOW) {
        ewi_flow_start(request);
    } else if (request->route == EWI_ROUTE_SHUTDOWN) {
        server->shutdown_asked = true;
        ewi_request_await(request, ew_world_shutdown(server->world, NULL), on_shut_down);
    } else {
        ewi_dispatch(request);
    }
}

void ewi_request_await(ewi_wire_request *request, ew_op *op, ew_callback next)
{
    request->pending = op;
    if (ew_op_continue(op, next, request) != EW_OK)
        next(NULL, request);
}

void ewi_request_decode(ewi_wire_request *request, ew_method method)
{
    ew_op *scratch = ewi_server_scratch(request->server, method, request);
    if (ew_op_code(scratch) != EW_OK) {
        ewi_lent_skip(request);
        ewi_reply_with_outcome(request, scratch);
    }
    ew_op_release(scratch);
}

void ewi_request_free(ewi_wire_request *request)
{
    ewi_list_remove(&request->link);
    ewi_list_remove(&request->turn);
    ew_op_abandon(request->pending);
    ew_op_release(request->settled);
    ewi_incoming_free(&request->body);
    ewi_outgoing_free(&request->reply);
    free(request);
}

void ewi_request_closed(void *stream, bool reset)
{
    ewi_wire_request *request = stream;
    ewi_server *server = request->server;
    uint64_t awaited = ewi_list_empty(&request->turn) ? 0 : request->handle;
    int32_t id = request->id;
    if (request == server->session)
        ewi_link_fail(server->link, EW_DISCONNECTED, "the client ended the session");
    if (awaited)
        ewi_lent_skip(request);
    ewi_request_free(request);
    ewi_lent_advance(server, awaited);
    /* The client may never have learnt the numbers of what it published. */
    if (reset)
        ewi_lent_close_from(server, id);
}
