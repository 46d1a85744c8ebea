/* The stream that lasts as long as the world: the hello and its answer, and then the notices. */
#include "providers/remote/client/client.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    NOTICE_ROOM = 80
};

static ssize_t send_notices(nghttp2_session *session, int32_t id, uint8_t *out, size_t capacity,
                            uint32_t *flags, nghttp2_data_source *source, void *link)
{
    (void)session, (void)id, (void)flags, (void)link;
    ewi_client *client = ((ewi_exchange *)source->ptr)->client;
    size_t length = client->notices.length < capacity ? client->notices.length : capacity;
    if (length == 0)
        return NGHTTP2_ERR_DEFERRED;
    memcpy(out, client->notices.data, length);
    ewi_buffer_consume(&client->notices, length);
    return (ssize_t)length;
}

/* What follows the answer is left for later versions to define. */
static bool take_welcome(ewi_exchange *session, const uint8_t *data, size_t length)
{
    ewi_client *client = session->client;
    if (client->welcomed)
        return true;
    ewi_incoming_feed(&client->welcome, data, length, client->limits.max_message_bytes);
    client->welcomed = ewi_incoming_ready(&client->welcome);
    if (client->welcomed)
        ewi_client_welcome(client);
    return true;
}

static void on_ended(ewi_exchange *session, ewi_ending ending)
{
    if (ending != EWI_ENDED_BY_LOSS)
        ewi_link_fail(session->client->link, EW_DISCONNECTED, "the server reset the session");
}

static const ewi_exchange_kind session_kind = {
    .body = send_notices, .data = take_welcome, .ended = on_ended};

bool ewi_session_start(ewi_client *client, ew_op *op, const ewi_hello *hello)
{
    ewi_outgoing message = {0};
    ew_code code =
        ewi_outgoing_build(&message, NULL, &ewi_hello_type, hello, EWI_WIRE_LEAST_MESSAGE);
    if (code != EW_OK) {
        ew_op_set_error(op, code, 0, "remote: the world's settings cannot be sent");
        return false;
    }
    client->notices = message.line;
    client->session = (ewi_exchange){.kind = &session_kind, .client = client};
    return ewi_exchange_start(&client->session, op, EWI_WIRE_SESSION, 0, EWI_PRIORITY_URGENT);
}

bool ewi_notices_reserve(ewi_client *client, size_t count)
{
    if (!ewi_buffer_reserve(&client->notices, (client->notice_rooms + count) * NOTICE_ROOM))
        return false;
    client->notice_rooms += count;
    return true;
}

void ewi_notices_unreserve(ewi_client *client, size_t count)
{
    client->notice_rooms -= count;
}

void ewi_notice(ewi_client *client, const char *verb, uint64_t number, ew_code reason)
{
    char line[NOTICE_ROOM];
    if (reason == EW_OK)
        snprintf(line, sizeof line, "{\"%s\":%" PRIu64 "}\n", verb, number);
    else
        snprintf(line, sizeof line, "{\"%s\":%" PRIu64 ",\"reason\":\"%s\"}\n", verb, number,
                 ew_code_name(reason));
    if (client->link && !ewi_buffer_append_text(&client->notices, line))
        ewi_link_fail(client->link, EW_NO_MEMORY, "out of memory");
}

void ewi_notices_send(ewi_client *client)
{
    if (client->link)
        ewi_link_flush(client->link, nghttp2_session_resume_data(ewi_link_session(client->link),
                                                                 client->session.id));
}
