/* Builds messages, and writes them as fast as the client reads. */
#include "transport.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

enum {
    MOST_PARTS = 64,
    BULK_BYTES = 64 << 10
};

typedef struct queued {
    ewi_list link;
    ewi_buffer line;
    cli_trailer trailer;
    size_t written;
} queued;

ewi_json cli_message_begin(ewi_jtext id)
{
    ewi_json message = {.form = EWI_JSON_CALL};
    ewi_json_text(&message, "jsonrpc", "2.0");
    if (id.data)
        ewi_json_raw(&message, "id", id.data, id.length);
    return message;
}

/* A message may quote a path that is not UTF-8, and must still be a string. */
void cli_message_open_error(ewi_json *message, int number, ew_code code, ew_effect effect,
                            const char *text)
{
    static const char *const effects[] = {"none", "partial", "done", "unknown"};
    ewi_json_open(message, "error", '{');
    ewi_json_number(message, "code", number);
    ewi_json_begin(message, "message", "");
    message->failed |= !ewi_jtext_quote(&message->text, text, strlen(text));
    ewi_json_open(message, "data", '{');
    ewi_json_text(message, "code", ew_code_name(code));
    ewi_json_text(message, "effect", effects[effect]);
}

void cli_send_error(cli_transport *transport, ewi_jtext id, int number, ew_code code,
                    const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ewi_json message = cli_message_begin(id.data ? id : (ewi_jtext){"null", 4});
    cli_message_open_error(&message, number, code, EW_EFFECT_NONE, text);
    ewi_json_close(&message, '}');
    ewi_json_close(&message, '}');
    cli_message_send(transport, &message, NULL);
}

static size_t length_of(const queued *item)
{
    return item->line.length + item->trailer.length;
}

static void discard(ewi_buffer *line, const cli_trailer *trailer)
{
    ewi_buffer_free(line);
    if (trailer && trailer->done)
        trailer->done(trailer->user);
}

static void finish_first(cli_output *output)
{
    queued *item = EWI_OWNER(ewi_list_shift(&output->queue), queued, link);
    output->bytes -= length_of(item);
    discard(&item->line, &item->trailer);
    free(item);
}

void cli_output_drop(cli_output *output, int error)
{
    if (!output->error)
        output->error = error;
    while (!ewi_list_empty(&output->queue))
        finish_first(output);
}

void cli_message_send(cli_transport *transport, ewi_json *message, const cli_trailer *trailer)
{
    cli_output *output = &transport->output;
    ewi_json_close(message, '}');
    ewi_json_close(message, '\n');
    queued *item = message->failed || output->error ? NULL : malloc(sizeof *item);
    if (!item) {
        cli_output_drop(output, ENOMEM);
        discard(&message->text, trailer);
        return;
    }
    *item = (queued){.line = message->text, .trailer = trailer ? *trailer : (cli_trailer){0}};
    ewi_list_append(&output->queue, &item->link);
    output->bytes += length_of(item);
    if (length_of(item) >= BULK_BYTES && !output->widened) {
        output->widened = true;
        cli_widen(output->fd);
    }
}

/* Adds what is left of a part, of whose message `*skip` bytes are written. */
static int add_part(struct iovec *parts, int count, const void *data, size_t length, size_t *skip)
{
    size_t written = *skip < length ? *skip : length;
    *skip -= written;
    if (written == length)
        return count;
    const char *rest = (const char *)data + written;
    memcpy(&parts[count].iov_base, &rest, sizeof rest);
    parts[count].iov_len = length - written;
    return count + 1;
}

static int gather(cli_output *output, struct iovec *parts)
{
    int count = 0;
    for (ewi_list *link = output->queue.next; link != &output->queue && count + 2 <= MOST_PARTS;
         link = link->next) {
        const queued *item = EWI_OWNER(link, queued, link);
        size_t skip = item->written;
        count = add_part(parts, count, item->line.data, item->line.length, &skip);
        count = add_part(parts, count, item->trailer.content, item->trailer.length, &skip);
    }
    return count;
}

void cli_output_flush(cli_output *output)
{
    struct iovec parts[MOST_PARTS];
    while (!ewi_list_empty(&output->queue)) {
        ssize_t count = writev(output->fd, parts, gather(output, parts));
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            cli_output_drop(output, errno);
        if (count < 0)
            return;
        for (size_t left = (size_t)count; left;) {
            queued *item = EWI_OWNER(output->queue.next, queued, link);
            size_t rest = length_of(item) - item->written;
            item->written += left < rest ? left : rest;
            if (left < rest)
                return;
            left -= rest;
            finish_first(output);
        }
    }
}
