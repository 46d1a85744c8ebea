/* An op as one request and one response. It is the same for every method. */
#include "providers/remote/client/client.h"

#include "catalog/order.h"
#include "core/method.h"
#include "core/op.h"

#include <inttypes.h>

enum {
    NOTICES_PER_CALL = 2, /* a cancel and an abandon */
    /* So many pending ops on a handle are never refused: more than any tool needs to follow up. */
    ASSURED_CALLS = 8
};

typedef enum purpose {
    FOR_METHOD,
    FOR_CLEANUP, /* terminates what a method started for a caller who had stopped waiting */
    FOR_SHUTDOWN
} purpose;

/* It lives in its op's memory. */
typedef struct call {
    ewi_exchange exchange;
    ewi_list sibling; /* among the proxy's calls */
    ewi_proxy *proxy;
    ew_op *op;
    purpose purpose;
    ewi_class kind;
    ewi_priority priority;
    int32_t origin; /* the stream of the method's own request */
    ewi_turn turn;
    ewi_outgoing request;
    ewi_incoming response;
    uint64_t mark; /* where the request's last frame starts in the link's output */
    bool cancelled;
} call;

static const ewi_exchange_kind call_kind;

/* ---- Sending ---- */

/* The server starts an op when its request is whole, and a short one would overtake a long one. So
 * the body of a change to files waits until those that share a path with it have gone. So does a
 * write to any stream: were they sent side by side, none would be whole until all were. */
static bool join_changes(call *self, const ewi_proxy *proxy)
{
    bool streamed = proxy && ewi_op_method(self->op)->writes;
    return (!streamed || ewi_turn_join(&self->turn, proxy->id)) &&
           ewi_turn_join_changed_paths(&self->turn);
}

static void resume(const call *self)
{
    ewi_link *link = self->exchange.client->link;
    int result = link ? nghttp2_session_resume_data(ewi_link_session(link), self->exchange.id) : 0;
    if (nghttp2_is_fatal(result))
        ewi_link_fail(link, EW_NO_MEMORY, "out of memory");
}

/* Flush the link afterwards. */
static void give_way(call *self)
{
    ewi_list ready;
    ewi_list_init(&ready);
    ewi_turn_leave(&self->turn, &ready);
    for (ewi_list *link; (link = ewi_list_shift(&ready));)
        resume(EWI_OWNER(link, call, turn.link));
}

static ssize_t send_request(nghttp2_session *session, int32_t id, uint8_t *out, size_t capacity,
                            uint32_t *flags, nghttp2_data_source *source, void *link)
{
    (void)session, (void)id;
    call *self = source->ptr;
    if (self->turn.waiting)
        return NGHTTP2_ERR_DEFERRED;
    size_t length = self->request.line.data ? ewi_outgoing_take(&self->request, out, capacity) : 0;
    if (ewi_outgoing_done(&self->request)) {
        *flags |= NGHTTP2_DATA_FLAG_EOF;
        self->mark = ewi_link_mark(link);
        give_way(self);
    }
    return (ssize_t)length;
}

static bool build_request(call *self, const char *name, const ew_type *type)
{
    uint64_t limit = self->exchange.client->limits.max_message_bytes;
    ew_code code = ewi_outgoing_build(&self->request, NULL, type, ew_op_args(self->op), limit);
    if (code == EW_TOO_LARGE)
        ew_op_set_error(self->op, code, 0,
                        "%s: the arguments are over this world's max_message_bytes (%" PRIu64
                        "); raise it, or send the content through a stream in pieces",
                        name, limit);
    else if (code != EW_OK)
        ew_op_set_error(self->op, code, 0, "%s: out of memory", name);
    return code == EW_OK;
}

/* The response may settle the op as soon as the link is flushed, so that is left to the caller. */
static bool submit(call *self, const char *name, const ew_type *args, uint64_t handle)
{
    ewi_priority priority = self->purpose == FOR_METHOD ? self->priority : EWI_PRIORITY_URGENT;
    self->mark = UINT64_MAX;
    return build_request(self, name, args) &&
           ewi_exchange_start(&self->exchange, self->op, name, handle, priority);
}

static call *new_call(ewi_client *client, ew_op *op, ewi_class kind)
{
    call *self = ew_op_alloc(op, sizeof *self);
    if (!self || !ewi_notices_reserve(client, NOTICES_PER_CALL)) {
        ew_op_set_error(op, EW_NO_MEMORY, 0, "%s: out of memory", ew_op_name(op));
        return NULL;
    }
    *self = (call){.exchange = {.kind = &call_kind, .client = client}, .op = op, .kind = kind};
    ewi_list_init(&self->sibling);
    ewi_turn_init(&self->turn, &client->changes, op);
    client->calls[kind]++;
    return self;
}

static void finish(call *self)
{
    ewi_client *client = self->exchange.client;
    ewi_list_remove(&self->sibling);
    give_way(self);
    ewi_outgoing_free(&self->request);
    ewi_incoming_free(&self->response);
    ewi_notices_unreserve(client, NOTICES_PER_CALL);
    client->calls[self->kind]--;
    if (self->purpose == FOR_SHUTDOWN)
        client->shutdown_answered = true;
    else
        ew_op_settle(self->op);
    ewi_client_advance(client);
}

static void cancel_if_stopped(call *self)
{
    ew_code reason = ew_op_stop_reason(self->op);
    if (reason == EW_OK || self->cancelled)
        return;
    self->cancelled = true;
    bool unsent = self->turn.waiting || self->request.taken == 0;
    self->op->withdrawn = unsent || ewi_outgoing_cut(&self->request);
    if (unsent) {
        /* None of it has gone, and the server refuses an empty body. */
        ewi_outgoing_free(&self->request);
        give_way(self);
        resume(self);
    }
    if (!self->op->withdrawn)
        ewi_notice(self->exchange.client, "cancel", (uint64_t)self->exchange.id, reason);
}

/* Ops that were stopped together are cancelled from the last, or stopping a blocked one would let
 * those behind it through. */
static void on_stop(ew_op *op, void *user)
{
    (void)op;
    call *self = user;
    if (self->cancelled)
        return;
    for (ewi_list *at = self->proxy ? self->proxy->calls.prev : &self->sibling;
         at != &self->sibling; at = at->prev)
        cancel_if_stopped(EWI_OWNER(at, call, sibling));
    cancel_if_stopped(self);
    ewi_notices_send(self->exchange.client);
}

static bool is_assured(const ewi_proxy *proxy)
{
    size_t count = 0;
    for (const ewi_list *at = proxy->calls.next; at != &proxy->calls && count < ASSURED_CALLS;
         at = at->next)
        count++;
    return count < ASSURED_CALLS;
}

bool ewi_call_start(ewi_client *client, ewi_proxy *proxy, ew_op *op, ewi_class kind)
{
    const ew_op_type *type = &ewi_op_method(op)->type;
    bool assured = proxy && is_assured(proxy);
    ewi_priority priority = assured ? EWI_PRIORITY_STARTED : EWI_PRIORITY_NEW;
    if (kind == EWI_CLASS_URGENT)
        priority = EWI_PRIORITY_URGENT;
    if (assured)
        kind = EWI_CLASS_UNCOUNTED;
    if (kind != EWI_CLASS_UNCOUNTED && client->calls[kind] >= client->limits.max_ops) {
        ew_op_fail(op, EW_LIMIT, 0, "%s: %" PRIu64 " ops of its class are pending (max_ops)",
                   type->name, client->limits.max_ops);
        return false;
    }
    call *self = new_call(client, op, kind);
    if (!self) {
        ew_op_settle(op);
        return false;
    }
    self->priority = priority;
    if (!join_changes(self, proxy) ||
        !submit(self, type->name, type->args, proxy ? proxy->id : 0)) {
        finish(self);
        return false;
    }
    self->origin = self->exchange.id;
    self->proxy = proxy;
    if (proxy)
        ewi_list_append(&proxy->calls, &self->sibling);
    ew_op_on_stop(op, on_stop, self);
    ewi_link_flush(client->link, 0);
    return true;
}

void ewi_call_shutdown(ewi_client *client)
{
    call *self = new_call(client, client->shutdown, EWI_CLASS_UNCOUNTED);
    if (!self) {
        client->shutdown_answered = true;
        ewi_client_advance(client);
        return;
    }
    self->purpose = FOR_SHUTDOWN;
    if (submit(self, EWI_WIRE_SHUTDOWN, NULL, 0))
        ewi_link_flush(client->link, 0);
    else
        finish(self);
}

/* ---- Receiving ---- */

static bool take_response(ewi_exchange *exchange, const uint8_t *data, size_t length)
{
    call *self = (call *)exchange;
    ewi_incoming_feed_all(&self->response, data, length,
                          exchange->client->limits.max_message_bytes);
    return true;
}

/* Has the server close whatever the method published. */
static void abandon(call *self)
{
    ewi_notice(self->exchange.client, "abandon", (uint64_t)self->origin, EW_OK);
    ewi_notices_send(self->exchange.client);
}

static void give_up(call *self, ew_effect effect)
{
    ewi_result_clear(self->op);
    ew_op_set_effect(self->op, effect);
    abandon(self);
    finish(self);
}

static bool decode_result(call *self, const ewi_outcome *outcome)
{
    ew_op *op = self->op;
    if (ewi_incoming_decode(&self->response, op, "result", ewi_op_method(op)->type.result,
                            ew_op_result(op), false) != EW_OK)
        return false;
    if (ewi_result_check(op, self->proxy, ewi_wire_code(outcome->code) == EW_OK, outcome->handles))
        return true;
    ew_op_set_error(op, EW_PROTOCOL, 0, "%s: the server's result cannot be right", ew_op_name(op));
    return false;
}

/* The cancel and the answer crossed. The caller is promised no handle, and no process left. */
static void unpublish(call *self, uint64_t process)
{
    if (!process) {
        ew_op_check_stop(self->op);
        give_up(self, EW_EFFECT_NONE);
        return;
    }
    self->purpose = FOR_CLEANUP;
    self->cancelled = true;
    ewi_outgoing_free(&self->request);
    ewi_incoming_free(&self->response);
    if (!submit(self, "process.terminate", NULL, process))
        give_up(self, EW_EFFECT_UNKNOWN);
}

/* The server's own words name neither the method nor the remedy. */
static void explain_unknown_method(const call *self, const ewi_outcome *outcome)
{
    const char *name = ew_op_name(self->op);
    if (ewi_wire_code(outcome->code) == EW_UNSUPPORTED && ewi_op_method(self->op)->since > 1 &&
        !ewi_remote_provider.has(self->exchange.client, name))
        ew_op_set_error(
            self->op, EW_UNSUPPORTED, 0,
            "%s: the server lacks this method; it takes a newer execworld on the far side", name);
}

static void conclude_method(call *self, const ewi_outcome *outcome)
{
    if (!decode_result(self, outcome)) {
        give_up(self, EW_EFFECT_UNKNOWN);
        return;
    }
    explain_unknown_method(self, outcome);
    bool publishes = ewi_outcome_record(outcome, self->op) == EW_OK && outcome->handles;
    if (publishes && ew_op_stop_reason(self->op) != EW_OK)
        unpublish(self, outcome->handles->ids[EW_SLOT_PROCESS]);
    else if (publishes && !ewi_proxies_publish(self->exchange.client, self->op, outcome->handles))
        give_up(self, EW_EFFECT_UNKNOWN);
    else
        finish(self);
}

/* A terminate that meets the world's shutdown is refused, and the shutdown does its work. */
static void conclude_cleanup(call *self, const ewi_outcome *outcome)
{
    ew_code code = ewi_wire_code(outcome->code);
    bool superseded = self->exchange.client->shutdown != NULL;
    if (code != EW_OK && !superseded)
        ewi_outcome_record(outcome, self->op);
    ew_op_check_stop(self->op);
    give_up(self, code == EW_OK ? EW_EFFECT_PARTIAL : EW_EFFECT_UNKNOWN);
}

static void conclude_loss(call *self)
{
    ewi_client *client = self->exchange.client;
    ewi_result_clear(self->op);
    ewi_client_record_loss(client, self->op,
                           self->purpose == FOR_CLEANUP || self->mark < client->delivered);
    finish(self);
}

static void on_ended(ewi_exchange *exchange, ewi_ending ending)
{
    call *self = (call *)exchange;
    ewi_outcome outcome;
    if (self->op->withdrawn) {
        ew_op_check_stop(self->op);
        finish(self);
    } else if (ending == EWI_ENDED_BY_LOSS) {
        conclude_loss(self);
    } else if (!ewi_answer_decode(self->op, &self->response, ending, &outcome)) {
        give_up(self, EW_EFFECT_UNKNOWN);
    } else if (self->purpose == FOR_METHOD) {
        conclude_method(self, &outcome);
    } else if (self->purpose == FOR_CLEANUP) {
        conclude_cleanup(self, &outcome);
    } else {
        ewi_outcome_record(&outcome, self->op);
        finish(self);
    }
}

static const ewi_exchange_kind call_kind = {
    .body = send_request, .data = take_response, .ended = on_ended};
