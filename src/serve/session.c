/* The session's stream: the hello, and then the client's notices. */
#include "serve/server.h"

#include "call/methods.h"

#include <string.h>

enum {
    MAX_CAPABILITIES = 64,
    MAX_METHODS = 128
};

/* ---- The hello ---- */

static void list_methods(ew_world *world, const char **names)
{
    const ewi_method *method;
    const char **end = names + MAX_METHODS;
    for (size_t i = 0; names < end && (method = ewi_any_method_at(i)); i++) {
        if (method->sendable || (method->vtable && ewi_world_provides(world, method)))
            *names++ = method->type.name;
    }
}

/* The server's own stdio is the link, so no child may have it. */
static void welcome(ewi_wire_request *session, ew_world *world)
{
    ewi_server *server = session->server;
    ew_info info = *ew_world_info(world);
    const char *capabilities[MAX_CAPABILITIES + 1] = {0};
    size_t count = 0;
    for (const char *const *at = info.capabilities; at && *at && count < MAX_CAPABILITIES; at++) {
        if (strcmp(*at, "inherit_stdio") != 0)
            capabilities[count++] = *at;
    }
    info.capabilities = capabilities;
    const char *methods[MAX_METHODS + 1] = {0};
    list_methods(world, methods);
    server->world = world;
    ewi_welcome *result = EW_ARGS(ewi_welcome, .max_message_bytes = server->max_message_bytes,
                                  .info = &info, .methods = methods);
    if (server->waiting.listener) {
        result->resume_ms = server->waiting.limit_ms;
        result->name = server->waiting.tokens.name;
        result->secret = server->waiting.tokens.secret;
        result->proof = server->waiting.tokens.proof;
    }
    ewi_reply(session, EW_ARGS(ewi_outcome, .code = ew_code_name(EW_OK), .effect = EW_EFFECT_DONE),
              &ewi_welcome_type, result);
}

/* The policies are compared as the two worlds resolved them, so no symlink can come in between. */
static void on_opened(ew_op *op, void *user)
{
    ewi_wire_request *session = user;
    session->pending = NULL;
    ew_world *world = ew_op_take_world(op);
    if (!world) {
        ewi_reply_with_outcome(session, op);
        return;
    }
    const char *excess = ewi_policy_excess(ew_world_info(world)->policy,
                                           ew_world_info(session->server->ceiling)->policy);
    if (excess) {
        ew_world_close(world);
        ewi_refuse(session, EW_POLICY_DENIED, excess);
    } else {
        welcome(session, world);
    }
}

static ew_code agree(ewi_server *server, const ewi_hello *hello, ew_op *scratch)
{
    uint64_t lease_ms = hello->lease_ms ? hello->lease_ms : EWI_WIRE_DEFAULT_LEASE_MS;
    uint64_t most = hello->max_message_bytes ? hello->max_message_bytes : server->max_message_bytes;
    if (hello->version != EWI_WIRE_VERSION)
        return ew_op_set_error(scratch, EW_UNSUPPORTED, 0, "the server speaks only wire version %d",
                               EWI_WIRE_VERSION);
    if (lease_ms < EWI_WIRE_LEAST_LEASE_MS || lease_ms > INT32_MAX || most < EWI_WIRE_LEAST_MESSAGE)
        return ew_op_set_error(scratch, EW_INVALID, 0,
                               "`lease_ms` or `max_message_bytes` is out of range");
    if (most < server->max_message_bytes)
        server->max_message_bytes = most;
    ewi_link_set_lease(server->link, lease_ms);
    return EW_OK;
}

static void take_hello(void *self, ew_op *scratch)
{
    ewi_wire_request *session = self;
    ewi_server *server = session->server;
    ewi_hello hello = {.size = sizeof hello};
    bool agreed = ewi_incoming_check(&session->body, scratch) == EW_OK &&
                  ewi_incoming_decode(&session->body, scratch, "args", &ewi_hello_type, &hello,
                                      true) == EW_OK &&
                  agree(server, &hello, scratch) == EW_OK &&
                  (!hello.resume_ms || ewi_waiting_start(server, hello.resume_ms, scratch));
    if (agreed && !ewi_hello_narrows(&hello)) {
        welcome(session, server->ceiling);
    } else if (agreed) {
        ew_op *open = ewi_narrow_open(server->ceiling, &hello, scratch);
        if (open)
            ewi_request_await(session, open, on_opened);
    }
    ew_op_settle(scratch);
}

/* ---- Notices. One about something that is already gone is no fault ---- */

static void cancel(ewi_server *server, int32_t id, const char *reason_name)
{
    ewi_wire_request *request =
        nghttp2_session_get_stream_user_data(ewi_link_session(server->link), id);
    ew_code reason = reason_name ? ewi_wire_code(reason_name) : EW_CANCELLED;
    if (reason != EW_TIMED_OUT && reason != EW_CLOSED)
        reason = EW_CANCELLED;
    if (!request || request->route != EWI_ROUTE_METHOD)
        return;
    request->stop = reason;
    ew_op_stop(request->pending, reason);
}

static json_int_t number_at(const json_t *notice, const char *verb, json_int_t most)
{
    json_int_t number = json_integer_value(json_object_get(notice, verb));
    return number > 0 && number <= most ? number : 0;
}

static void take_notice(ewi_server *server, const ewi_incoming *message)
{
    const json_t *notice = message->head;
    json_int_t number;
    if ((number = number_at(notice, "cancel", INT32_MAX))) {
        cancel(server, (int32_t)number, json_string_value(json_object_get(notice, "reason")));
    } else if ((number = number_at(notice, "abandon", INT32_MAX))) {
        ewi_lent_close_from(server, (int32_t)number);
    } else if ((number = number_at(notice, "close", INT64_MAX))) {
        ewi_lent *lent = ewi_lent_find(server, (uint64_t)number);
        if (lent)
            ewi_lent_close(lent);
    } else if (message->fault) {
        ewi_link_fail(server->link, message->fault, message->cause);
    } else {
        ewi_link_fail(server->link, EW_PROTOCOL, "the client sent a notice that is not known");
    }
}

void ewi_session_data(ewi_wire_request *session, const uint8_t *data, size_t length)
{
    ewi_server *server = session->server;
    while (length > 0) {
        size_t taken = ewi_incoming_feed(&session->body, data, length, EWI_WIRE_LEAST_MESSAGE);
        data += taken;
        length -= taken;
        if (!ewi_incoming_ready(&session->body))
            return;
        if (server->greeted)
            take_notice(server, &session->body);
        else
            ewi_request_decode(session, take_hello);
        server->greeted = true;
        ewi_incoming_free(&session->body);
    }
}
