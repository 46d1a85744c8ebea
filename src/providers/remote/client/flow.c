/* Reading a stream. The first read asks the server to let the bytes flow. They wait here, and the
 * server gets credit only for those that were read, so at most one window is ever held. */
#include "providers/remote/client/client.h"

#include <execworld/stream.h>

#include <stdlib.h>
#include <string.h>

/* It lasts until its HTTP/2 stream has ended and its proxy has let go. */
struct ewi_flow {
    ewi_exchange exchange;
    ewi_proxy *proxy;
    ewi_list fed;
    ewi_buffer bytes;
    size_t start;
    ewi_incoming outcome;
    bool dropping; /* there was no memory for some bytes, so none after them may be read */
    bool ended;
    ewi_ending ending;
};

typedef struct reader {
    ewi_list link;
    ew_op *op;
} reader;

static size_t waiting(const ewi_flow *flow)
{
    return flow->bytes.length - flow->start;
}

static void free_flow(ewi_flow *flow)
{
    ewi_list_remove(&flow->fed);
    ewi_buffer_free(&flow->bytes);
    ewi_incoming_free(&flow->outcome);
    free(flow);
}

static void credit(ewi_flow *flow, size_t length)
{
    ewi_link *link = flow->exchange.client->link;
    if (link && !flow->ended)
        ewi_link_credit(link, flow->exchange.id, length);
}

static void give_bytes(ewi_flow *flow, ew_op *op)
{
    const ew_handle_args *args = ew_op_args(op);
    size_t length = waiting(flow) < args->max_bytes ? waiting(flow) : (size_t)args->max_bytes;
    ew_chunk *chunk = ew_op_result(op);
    chunk->data = ew_op_copy(op, flow->bytes.data + flow->start, length);
    if (!chunk->data)
        return;
    chunk->length = length;
    flow->start += length;
    if (flow->start >= waiting(flow)) {
        ewi_buffer_consume(&flow->bytes, flow->start);
        flow->start = 0;
    }
    credit(flow, length);
}

/* Only the server's word makes an end clean. */
static void give_end(const ewi_flow *flow, ew_op *op)
{
    ewi_outcome outcome;
    if (ewi_answer_decode(op, &flow->outcome, flow->ending, &outcome) &&
        ewi_outcome_record(&outcome, op) == EW_OK) {
        ew_chunk *chunk = ew_op_result(op);
        chunk->eof = 1;
        chunk->data = "";
    }
}

static void answer(ewi_flow *flow, ew_op *op)
{
    if (ew_op_check_stop(op) != EW_OK)
        return;
    if (waiting(flow)) {
        give_bytes(flow, op);
    } else if (flow->dropping) {
        ew_op_set_error(op, EW_NO_MEMORY, 0, "stream.read: bytes were lost for want of memory");
    } else if (flow->ending == EWI_ENDED_BY_LOSS) {
        ewi_client_record_loss(flow->exchange.client, op, true);
    } else {
        give_end(flow, op);
    }
}

static void serve(ewi_flow *flow)
{
    ewi_list_remove(&flow->fed);
    ewi_list *reads = &flow->proxy->reads;
    while (!ewi_list_empty(reads) && (waiting(flow) || flow->ended || flow->dropping)) {
        ew_op *op = EWI_OWNER(ewi_list_shift(reads), reader, link)->op;
        answer(flow, op);
        ew_op_settle(op);
    }
}

void ewi_flows_serve(void *self)
{
    ewi_client *client = self;
    for (ewi_list *link; (link = ewi_list_shift(&client->fed_flows));)
        serve(EWI_OWNER(link, ewi_flow, fed));
}

/* Reads are served after the whole batch of input, so that each gets more than one frame. */
static bool take_bytes(ewi_exchange *exchange, const uint8_t *data, size_t length)
{
    ewi_flow *flow = (ewi_flow *)exchange;
    ewi_client *client = exchange->client;
    if (!flow->proxy)
        return true;
    if (waiting(flow) + length > client->limits.window_bytes)
        ewi_link_fail(client->link, EW_PROTOCOL, "the server sent more than a stream's window");
    else if (!flow->dropping)
        flow->dropping = !ewi_buffer_append(&flow->bytes, data, length);
    if (ewi_list_empty(&flow->fed))
        ewi_list_append(&client->fed_flows, &flow->fed);
    return flow->dropping;
}

static void take_trailer(ewi_exchange *exchange, const char *outcome)
{
    ewi_flow *flow = (ewi_flow *)exchange;
    ewi_incoming_feed_all(&flow->outcome, (const uint8_t *)outcome, strlen(outcome),
                          EWI_WIRE_LEAST_MESSAGE);
    ewi_incoming_feed_all(&flow->outcome, (const uint8_t *)"\n", 1, EWI_WIRE_LEAST_MESSAGE);
}

static void on_ended(ewi_exchange *exchange, ewi_ending ending)
{
    ewi_flow *flow = (ewi_flow *)exchange;
    flow->ended = true;
    flow->ending = ending;
    if (flow->proxy)
        serve(flow);
    else
        free_flow(flow);
}

static const ewi_exchange_kind flow_kind = {
    .data = take_bytes, .trailer = take_trailer, .ended = on_ended, .paced = true};

static bool start_flow(ewi_proxy *proxy, ew_op *op)
{
    ewi_flow *flow = calloc(1, sizeof *flow);
    if (!flow) {
        ew_op_set_error(op, EW_NO_MEMORY, 0, "stream.read: out of memory");
        return false;
    }
    flow->exchange = (ewi_exchange){.kind = &flow_kind, .client = proxy->client};
    flow->proxy = proxy;
    ewi_list_init(&flow->fed);
    if (!ewi_exchange_start(&flow->exchange, op, EWI_WIRE_FLOW, proxy->id, EWI_PRIORITY_STARTED)) {
        free_flow(flow);
        return false;
    }
    proxy->flow = flow;
    ewi_link_flush(proxy->client->link, 0);
    return true;
}

static void on_stop(ew_op *op, void *user)
{
    reader *self = user;
    ewi_list_remove(&self->link);
    ew_op_check_stop(op);
    ew_op_settle(op);
}

void ewi_flow_read(void *user, ew_op *op)
{
    ewi_proxy *proxy = user;
    const ewi_flow *flow = proxy->flow;
    if (flow && flow->ending == EWI_ENDED_BY_LOSS && !waiting(flow)) {
        ewi_client_record_loss(proxy->client, op, false);
        ew_op_settle(op);
        return;
    }
    reader *self = ew_op_alloc(op, sizeof *self);
    if (!self || (!flow && !start_flow(proxy, op))) {
        ew_op_settle(op);
        return;
    }
    self->op = op;
    ewi_list_append(&proxy->reads, &self->link);
    ew_op_on_stop(op, on_stop, self);
    serve(proxy->flow);
}

/* The server cannot end a stream that has no credit, so what was unread counts as read. */
void ewi_flow_release(ewi_proxy *proxy)
{
    ewi_flow *flow = proxy->flow;
    if (!flow)
        return;
    if (flow->ended) {
        free_flow(flow);
        return;
    }
    size_t unread = waiting(flow);
    flow->proxy = NULL;
    ewi_list_remove(&flow->fed);
    ewi_buffer_free(&flow->bytes);
    credit(flow, unread);
}
