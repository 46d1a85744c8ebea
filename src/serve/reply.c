/* Answering a request with one message. */
#include "serve/server.h"

/* The session's stream stays open after its answer. */
static ssize_t send_reply(nghttp2_session *session, int32_t id, uint8_t *out, size_t capacity,
                          uint32_t *flags, nghttp2_data_source *source, void *link)
{
    (void)session, (void)id, (void)link;
    ewi_wire_request *request = source->ptr;
    bool lasting = request == request->server->session;
    if (lasting && ewi_outgoing_done(&request->reply))
        return NGHTTP2_ERR_DEFERRED;
    size_t length = ewi_outgoing_take(&request->reply, out, capacity);
    if (!lasting && ewi_outgoing_done(&request->reply))
        *flags |= NGHTTP2_DATA_FLAG_EOF;
    return (ssize_t)length;
}

void ewi_respond(ewi_wire_request *request, nghttp2_data_source_read_callback body)
{
    ewi_link *link = request->server->link;
    nghttp2_nv status = ewi_link_header(":status", "200");
    nghttp2_data_provider provider = {.source.ptr = request, .read_callback = body};
    ewi_link_flush(
        link, nghttp2_submit_response(ewi_link_session(link), request->id, &status, 1, &provider));
}

static ew_code build(ewi_wire_request *request, const ewi_outcome *outcome, const ew_type *type,
                     const void *result)
{
    return ewi_outgoing_build(&request->reply, outcome, type, result,
                              request->server->max_message_bytes);
}

/* The effect stands although the result cannot be sent. */
static ew_code build_failure(ewi_wire_request *request, const ewi_outcome *outcome, ew_code code)
{
    const char *message =
        code == EW_TOO_LARGE
            ? "the result is over this world's max_message_bytes; raise it, or ask for less at once"
            : "the server is out of memory";
    if (outcome->handles)
        ewi_lent_close_from(request->server, request->id);
    return build(request,
                 EW_ARGS(ewi_outcome, .code = ew_code_name(code), .message = message,
                         .effect = outcome->effect),
                 NULL, NULL);
}

void ewi_reply(ewi_wire_request *request, const ewi_outcome *outcome, const ew_type *type,
               const void *result)
{
    ewi_link *link = request->server->link;
    ew_code code = build(request, outcome, type, result);
    if (code == EW_OK || build_failure(request, outcome, code) == EW_OK)
        ewi_respond(request, send_reply);
    else
        ewi_link_flush(link, nghttp2_submit_rst_stream(ewi_link_session(link), NGHTTP2_FLAG_NONE,
                                                       request->id, NGHTTP2_INTERNAL_ERROR));
}

void ewi_reply_with_outcome(ewi_wire_request *request, const ew_op *op)
{
    ewi_outcome outcome = ewi_outcome_of(op);
    ewi_reply(request, &outcome, NULL, NULL);
}

void ewi_refuse(ewi_wire_request *request, ew_code code, const char *message)
{
    ewi_reply(request, EW_ARGS(ewi_outcome, .code = ew_code_name(code), .message = message), NULL,
              NULL);
}
