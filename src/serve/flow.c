/* Sending what a stream gives as raw data. The next chunk is read only when the last has left, and
 * that takes the client's credit, so a reader that stops holds the writer back. */
#include "serve/server.h"

#include <execworld/stream.h>

#include <stdio.h>

enum {
    CHUNK_BYTES = 128 << 10,
    /* So that even escaped, the trailer fits one frame, and no heartbeat can fall inside it. */
    MESSAGE_BYTES = 4096
};

/* A flow's reply is a message without a line: only the content. */
static void on_read(ew_op *op, void *user)
{
    ewi_wire_request *request = user;
    const ew_chunk *chunk = ew_op_chunk(op);
    request->pending = NULL;
    request->settled = ew_op_retain(op);
    request->drained = ew_op_code(op) != EW_OK || chunk->eof;
    if (!request->drained)
        request->reply = (ewi_outgoing){.content = chunk->data, .content_length = chunk->length};
    ewi_link *link = request->server->link;
    ewi_link_flush(link, nghttp2_session_resume_data(ewi_link_session(link), request->id));
}

static void read_next(ewi_wire_request *request)
{
    const ewi_lent *lent = ewi_lent_find(request->server, request->handle);
    ew_op_release(request->settled);
    request->settled = NULL;
    request->orphaned = !lent;
    if (lent)
        request->pending = ew_stream_read((ew_stream *)lent->handle, CHUNK_BYTES, NULL);
    if (!lent || ew_op_continue(request->pending, on_read, request) != EW_OK) {
        request->pending = NULL;
        request->drained = true;
    }
}

static ssize_t send_outcome(nghttp2_session *session, ewi_wire_request *request, uint32_t *flags)
{
    ewi_outcome outcome = ewi_outcome_of(request->settled);
    char message[MESSAGE_BYTES];
    if (request->orphaned) {
        outcome.code = ew_code_name(EW_CLOSED);
        outcome.message = "stream.read: the handle is closed";
    } else if (outcome.message) {
        snprintf(message, sizeof message, "%s", outcome.message);
        outcome.message = message;
    }
    ewi_outgoing trailer = {0};
    if (ewi_outgoing_build(&trailer, &outcome, NULL, NULL, EWI_WIRE_LEAST_MESSAGE) != EW_OK)
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    trailer.line.data[trailer.line.length - 1] = '\0';
    nghttp2_nv field = ewi_link_header(EWI_WIRE_OUTCOME_TRAILER, trailer.line.data);
    int result = nghttp2_submit_trailer(session, request->id, &field, 1);
    ewi_outgoing_free(&trailer);
    *flags |= NGHTTP2_DATA_FLAG_EOF | NGHTTP2_DATA_FLAG_NO_END_STREAM;
    return result == 0 ? 0 : NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
}

static ssize_t send_bytes(nghttp2_session *session, int32_t id, uint8_t *out, size_t capacity,
                          uint32_t *flags, nghttp2_data_source *source, void *link)
{
    (void)id, (void)link;
    ewi_wire_request *request = source->ptr;
    size_t length = ewi_outgoing_take(&request->reply, out, capacity);
    if (ewi_outgoing_done(&request->reply) && !request->pending && !request->drained)
        read_next(request);
    if (length > 0)
        return (ssize_t)length;
    return request->drained ? send_outcome(session, request, flags) : NGHTTP2_ERR_DEFERRED;
}

void ewi_flow_start(ewi_wire_request *request)
{
    ewi_respond(request, send_bytes);
}
