/* The client's HTTP/2 streams, whatever they carry. */
#include "providers/remote/client/client.h"

#include "catalog/json/decode.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* At the server's limit nghttp2 would queue a request without a word. New work gets only half of
 * the streams, so that it is refused while what has started can still go on. */
static bool has_room(const ewi_client *client, ewi_priority priority)
{
    size_t most = nghttp2_session_get_remote_settings(ewi_link_session(client->link),
                                                      NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS);
    const size_t kept[] = {[EWI_PRIORITY_NEW] = most / 2,
                           [EWI_PRIORITY_STARTED] = most / 8,
                           [EWI_PRIORITY_URGENT] = 0};
    return client->exchange_count < most - kept[priority];
}

static int32_t submit(ewi_exchange *exchange, const char *name, uint64_t handle)
{
    char path[64];
    char number[24];
    snprintf(path, sizeof path, "/%s", name);
    snprintf(number, sizeof number, "%" PRIu64, handle);
    const nghttp2_nv headers[] = {
        ewi_link_header(":method", "POST"), ewi_link_header(":scheme", "http"),
        ewi_link_header(":authority", "execworld"), ewi_link_header(":path", path),
        ewi_link_header(EWI_WIRE_HANDLE_HEADER, number)};
    nghttp2_data_provider body = {.source.ptr = exchange, .read_callback = exchange->kind->body};
    return nghttp2_submit_request(ewi_link_session(exchange->client->link), NULL, headers,
                                  handle ? 5 : 4, body.read_callback ? &body : NULL, exchange);
}

bool ewi_exchange_start(ewi_exchange *exchange, ew_op *op, const char *name, uint64_t handle,
                        ewi_priority priority)
{
    ewi_client *client = exchange->client;
    if (!client->link) {
        ewi_client_record_loss(client, op, false);
        return false;
    }
    exchange->id = has_room(client, priority) ? submit(exchange, name, handle) : 0;
    if (exchange->id <= 0) {
        bool memory = exchange->id == NGHTTP2_ERR_NOMEM;
        ew_op_set_error(op, memory ? EW_NO_MEMORY : EW_LIMIT, 0, "%s: %s", name,
                        memory ? "out of memory" : "the link has no stream left");
        return false;
    }
    ewi_list_append(&client->exchanges, &exchange->link);
    client->exchange_count++;
    return true;
}

void ewi_exchange_end(ewi_exchange *exchange, ewi_ending ending)
{
    ewi_list_remove(&exchange->link);
    exchange->client->exchange_count--;
    exchange->kind->ended(exchange, ending);
}

void ewi_exchange_header(void *stream, const char *name, const char *value)
{
    ewi_exchange *exchange = stream;
    if (exchange->kind->trailer && strcmp(name, EWI_WIRE_OUTCOME_TRAILER) == 0)
        exchange->kind->trailer(exchange, value);
}

bool ewi_exchange_data(void *stream, const uint8_t *data, size_t length)
{
    ewi_exchange *exchange = stream;
    return exchange->kind->data(exchange, data, length);
}

/* A result gets all its credit with the request, so that its size costs no further round trip. */
void ewi_exchange_sent(void *stream)
{
    ewi_exchange *exchange = stream;
    ewi_link *link = exchange->client->link;
    if (!exchange->kind->paced)
        ewi_link_flush(link, nghttp2_session_set_local_window_size(ewi_link_session(link),
                                                                   NGHTTP2_FLAG_NONE, exchange->id,
                                                                   EWI_WIRE_OPEN_WINDOW));
}

void ewi_exchange_closed(void *stream, bool reset)
{
    ewi_exchange_end(stream, reset ? EWI_ENDED_BY_RESET : EWI_ENDED_CLEANLY);
}

bool ewi_answer_decode(ew_op *op, const ewi_incoming *answer, ewi_ending ending,
                       ewi_outcome *outcome)
{
    if (ending == EWI_ENDED_BY_RESET) {
        ew_op_set_error(op, EW_OUTCOME_UNKNOWN, 0, "%s: the server reset the request",
                        ew_op_name(op));
        return false;
    }
    if (ewi_incoming_check(answer, op) != EW_OK ||
        ewi_json_decode(op, &ewi_outcome_type, answer->head, outcome, EWI_SOURCE_SERVER) != EW_OK)
        return false;
    if (!outcome->code)
        ew_op_set_error(op, EW_PROTOCOL, 0, "%s: the answer has no outcome", ew_op_name(op));
    return outcome->code != NULL;
}
