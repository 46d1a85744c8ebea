/* Cuts the input into messages, and refuses those that are no request. Whatever is wrong with one
 * message, the next is found and served. */
#include "transport.h"
#include "util/utf8.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    READ_BYTES = 256 << 10
};

void cli_input_read(cli_transport *transport)
{
    cli_input *input = &transport->input;
    if (input->start == input->bytes.length && input->bytes.capacity > (size_t)4 * READ_BYTES)
        ewi_buffer_free(&input->bytes);
    else if (input->start)
        ewi_buffer_consume(&input->bytes, input->start);
    input->start = 0;
    if (!ewi_buffer_reserve(&input->bytes, READ_BYTES + 1)) {
        cli_output_drop(&transport->output, ENOMEM);
        return;
    }
    ssize_t count = read(input->fd, input->bytes.data + input->bytes.length, READ_BYTES);
    if (count > 0)
        input->bytes.length += (size_t)count;
    input->ended = count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
    /* The last line may lack its newline. Raw content that ends short gets no such help. */
    if (input->ended && input->bytes.length && !input->needed)
        input->bytes.data[input->bytes.length++] = '\n';
}

static void advance(cli_input *input, size_t length)
{
    input->start += length;
    input->scanned = 0;
    input->needed = 0;
}

/* Answers repeat parts of a request, and one that is not UTF-8 could end the client's reading. */
static bool is_utf8(ewi_jtext text)
{
    return ewi_utf8_valid(text.data, text.length) == text.length;
}

/* It also finds the id in a line that is cut or broken further on. */
static ewi_jtext id_in(ewi_jtext message)
{
    ewi_jtext id = ewi_jtext_get(message, "id");
    char kind = ewi_jtext_kind(id);
    return kind && strchr("\"n-0123456789", kind) && is_utf8(id) ? id : (ewi_jtext){0};
}

static const char *objection(const cli_request *request)
{
    if (ewi_jtext_kind(request->message) != '{')
        return "a message must be one JSON object; batches are not served";
    if (!is_utf8(request->message))
        return "a message must be UTF-8";
    if (!ewi_jtext_is(ewi_jtext_get(request->message, "jsonrpc"), "2.0"))
        return "a request needs \"jsonrpc\":\"2.0\"";
    if (!request->id.data && ewi_jtext_get(request->message, "id").data)
        return "an `id` must be a string or a number";
    return ewi_jtext_kind(request->method) == '"' ? NULL
                                                  : "a request needs a `method`, as a string";
}

/* This end asks nothing, so an answer is a stray, and answering it could go on for ever. */
static bool is_answer(const cli_request *request)
{
    return !request->method.data && (ewi_jtext_get(request->message, "result").data ||
                                     ewi_jtext_get(request->message, "error").data);
}

static void deliver(cli_transport *transport, cli_request *request)
{
    request->method = ewi_jtext_get(request->message, "method");
    request->params = ewi_jtext_get(request->message, "params");
    const char *why = objection(request);
    if (!why)
        transport->service->request(transport->service->self, request);
    else if (!is_answer(request))
        cli_send_error(transport, request->id, CLI_RPC_INVALID_REQUEST, EW_INVALID, "%s", why);
}

static void refuse_size(cli_transport *transport, ewi_jtext id)
{
    cli_send_error(transport, id, CLI_RPC_INVALID_REQUEST, EW_TOO_LARGE,
                   "the message is over the limit of %" PRIu64
                   " bytes; raise --max-message, or send content through a stream",
                   transport->max_message_bytes);
}

/* `length` counts the newline. False if the line's content is still coming. */
static bool take_line(cli_transport *transport, const char *line, size_t length, size_t available)
{
    cli_input *input = &transport->input;
    cli_request request = {.message = ewi_jtext_parse(line, length)};
    request.id = id_in(request.message.data ? request.message : (ewi_jtext){line, length});
    ewi_jtext announced = transport->service->takes_content
                              ? ewi_jtext_get(request.message, "content")
                              : (ewi_jtext){0};
    int64_t content = 0;
    if (!request.message.data) {
        if (strspn(line, " \t\r") < length - 1)
            cli_send_error(transport, request.id, CLI_RPC_PARSE_ERROR, EW_INVALID,
                           "the line is not valid JSON");
    } else if (announced.data && (!ewi_jtext_integer(announced, &content) || content < 0)) {
        cli_send_error(transport, request.id, CLI_RPC_INVALID_REQUEST, EW_INVALID,
                       "`content` must be a count of bytes");
    } else if (length + (uint64_t)content > transport->max_message_bytes) {
        refuse_size(transport, request.id);
        input->skip = (uint64_t)content;
    } else if (length + (size_t)content > available) {
        input->needed = length + (size_t)content;
        return false;
    } else {
        request.content = announced.data ? line + length : NULL;
        request.content_length = (size_t)content;
        deliver(transport, &request);
        length += (size_t)content;
    }
    advance(input, length);
    return true;
}

bool cli_input_step(cli_transport *transport)
{
    cli_input *input = &transport->input;
    size_t available = input->bytes.length - input->start;
    if (!available || available < input->needed)
        return false;
    const char *line = input->bytes.data + input->start;
    if (input->skip) {
        size_t skipped = input->skip < available ? (size_t)input->skip : available;
        input->skip -= skipped;
        advance(input, skipped);
        return true;
    }
    const char *end = memchr(line + input->scanned, '\n', available - input->scanned);
    size_t length = end ? (size_t)(end - line) + 1 : available;
    if (input->skip_line || (!end && length > transport->max_message_bytes)) {
        if (!input->skip_line)
            refuse_size(transport, id_in((ewi_jtext){line, length}));
        input->skip_line = !end;
        advance(input, length);
        return true;
    }
    input->scanned = end ? length - 1 : length;
    return end && take_line(transport, line, length, available);
}
