/* A link's HTTP/2 session, and its callbacks as the link's events. */
#include "providers/remote/link_parts.h"

#include "providers/remote/wire.h"

#include <string.h>

enum {
    MOST_QUEUED_FRAMES = 4 * EWI_WIRE_MAX_STREAMS
};

/* Releases of nghttp2 after 1.70 give up on a session that has 5,000 frames queued. Ours are
 * bounded by the streams. The symbol is weak, since the library that runs may be newer than its
 * header. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
void nghttp2_option_set_max_outbound_queue_size(nghttp2_option *option, size_t val)
    __attribute__((weak));

static void *stream_of(ewi_link *link, int32_t id)
{
    return link->fault ? NULL : nghttp2_session_get_stream_user_data(link->session, id);
}

static int on_begin_headers(nghttp2_session *session, const nghttp2_frame *frame, void *user)
{
    ewi_link *link = user;
    if (link->fault || frame->hd.type != NGHTTP2_HEADERS ||
        frame->headers.cat != NGHTTP2_HCAT_REQUEST)
        return 0;
    void *stream = link->events->opened(link->self, frame->hd.stream_id);
    if (!stream)
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    return nghttp2_session_set_stream_user_data(session, frame->hd.stream_id, stream);
}

/* nghttp2 ends both strings with a NUL, and lets none through inside them. */
static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_length, const uint8_t *value, size_t value_length, uint8_t flags,
                     void *user)
{
    (void)session, (void)name_length, (void)value_length, (void)flags;
    ewi_link *link = user;
    void *stream = stream_of(link, frame->hd.stream_id);
    if (stream)
        link->events->header(stream, (const char *)name, (const char *)value);
    return 0;
}

/* Connection credit goes back at once, so that no stream can starve another. */
static int on_data(nghttp2_session *session, uint8_t flags, int32_t id, const uint8_t *data,
                   size_t length, void *user)
{
    (void)flags;
    ewi_link *link = user;
    void *stream = stream_of(link, id);
    bool consumed = !stream || link->events->data(stream, data, length);
    ewi_link_flush(link, consumed ? nghttp2_session_consume(session, id, length)
                                  : nghttp2_session_consume_connection(session, length));
    return 0;
}

static int on_frame_came(nghttp2_session *session, const nghttp2_frame *frame, void *user)
{
    (void)session;
    ewi_link *link = user;
    if (frame->hd.type == NGHTTP2_GOAWAY && frame->goaway.error_code == NGHTTP2_NO_ERROR)
        ewi_link_fail(link, EW_DISCONNECTED, "the other end closed it");
    else if (frame->hd.type == NGHTTP2_GOAWAY)
        ewi_link_fail(link, EW_PROTOCOL, "the other end received bytes that are not valid HTTP/2");
    else if (frame->hd.type == NGHTTP2_PING && (frame->hd.flags & NGHTTP2_FLAG_ACK))
        ewi_link_take_receipt(link, frame->ping.opaque_data);
    void *stream = stream_of(link, frame->hd.stream_id);
    if (!stream || (frame->hd.type != NGHTTP2_HEADERS && frame->hd.type != NGHTTP2_DATA))
        return 0;
    if (frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST)
        link->events->headers_came(stream);
    if ((frame->hd.flags & NGHTTP2_FLAG_END_STREAM) && link->events->ended)
        link->events->ended(stream);
    return 0;
}

static int on_frame_sent(nghttp2_session *session, const nghttp2_frame *frame, void *user)
{
    (void)session;
    ewi_link *link = user;
    void *stream = stream_of(link, frame->hd.stream_id);
    if (stream && frame->hd.type == NGHTTP2_HEADERS && link->events->headers_sent)
        link->events->headers_sent(stream);
    return 0;
}

static int on_stream_closed(nghttp2_session *session, int32_t id, uint32_t error, void *user)
{
    ewi_link *link = user;
    void *stream = stream_of(link, id);
    if (stream)
        link->events->closed(stream, error != NGHTTP2_NO_ERROR ||
                                         nghttp2_session_get_stream_remote_close(session, id) != 1);
    return 0;
}

bool ewi_link_new_session(ewi_link *link)
{
    nghttp2_session_callbacks *callbacks = NULL;
    nghttp2_option *option = NULL;
    bool made = nghttp2_session_callbacks_new(&callbacks) == 0 && nghttp2_option_new(&option) == 0;
    if (made) {
        nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_begin_headers);
        nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
        nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
        nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame_came);
        nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, on_frame_sent);
        nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_closed);
        nghttp2_option_set_no_auto_window_update(option, 1);
        nghttp2_option_set_no_closed_streams(option, 1);
        if (nghttp2_option_set_max_outbound_queue_size)
            nghttp2_option_set_max_outbound_queue_size(option, MOST_QUEUED_FRAMES);
        made = (link->events->opened ? nghttp2_session_server_new2 : nghttp2_session_client_new2)(
                   &link->session, callbacks, link, option) == 0;
    }
    nghttp2_session_callbacks_del(callbacks);
    nghttp2_option_del(option);
    return made;
}

nghttp2_session *ewi_link_session(const ewi_link *link)
{
    return link->session;
}

nghttp2_nv ewi_link_header(const char *name, const char *value)
{
    /* nghttp2 copies these and never writes to them, but its struct has no const. */
    union {
        const char *given;
        uint8_t *taken;
    } key = {name}, text = {value};
    return (nghttp2_nv){key.taken, text.taken, strlen(name), strlen(value), NGHTTP2_NV_FLAG_NONE};
}
