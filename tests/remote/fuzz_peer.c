#include "fuzz_peer.h"

#include <nghttp2/nghttp2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAX_PAYLOAD = 16384,
    MAX_FIELD = 126, /* what one byte of HPACK can say */
    TURNS = 3
};

typedef struct frame {
    uint8_t bytes[9 + MAX_PAYLOAD];
    size_t length; /* of the payload */
} frame;

void peer_open(peer *self)
{
    int ends[2];
    if (uv_loop_init(&self->loop) != 0 ||
        ew_runtime_new(EW_ARGS(ew_runtime_args, .loop = &self->loop), &self->runtime) != EW_OK ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0)
        abort();
    self->ours = ends[0];
    self->theirs = ends[1];
}

static void transmit(peer *self, const void *data, size_t length)
{
    char waste[4096];
    send(self->ours, data, length, MSG_NOSIGNAL);
    for (int i = 0; i < TURNS; i++)
        uv_run(&self->loop, UV_RUN_NOWAIT);
    while (read(self->ours, waste, sizeof waste) > 0)
        ;
}

static void add(frame *out, const void *data, size_t length)
{
    length = length < MAX_PAYLOAD - out->length ? length : MAX_PAYLOAD - out->length;
    memcpy(out->bytes + 9 + out->length, data, length);
    out->length += length;
}

static void add_field(frame *out, const char *name, const void *value, size_t length)
{
    length = length < MAX_FIELD ? length : MAX_FIELD;
    add(out, (uint8_t[]){0, (uint8_t)strlen(name)}, 2);
    add(out, name, strlen(name));
    add(out, (uint8_t[]){(uint8_t)length}, 1);
    add(out, value, length);
}

static void send_frame(peer *self, frame *out, uint8_t type, uint8_t flags, uint8_t id)
{
    const uint8_t head[] = {
        0, (uint8_t)(out->length >> 8), (uint8_t)out->length, type, flags, 0, 0, 0, id};
    memcpy(out->bytes, head, sizeof head);
    transmit(self, out->bytes, sizeof head + out->length);
}

static void add_request(frame *out, const uint8_t *text, size_t length)
{
    const uint8_t *space = memchr(text, ' ', length);
    size_t path_length = space ? (size_t)(space - text) : length;
    add_field(out, ":method", "POST", 4);
    add_field(out, ":scheme", "http", 4);
    add_field(out, ":authority", "x", 1);
    add_field(out, ":path", text, path_length);
    if (space)
        add_field(out, "handle", space + 1, length - path_length - 1);
}

static void play_record(peer *self, uint8_t kind, uint8_t id, const uint8_t *text, size_t length)
{
    frame out;
    out.length = 0;
    switch (kind) {
    case 'Q':
        add_request(&out, text, length);
        send_frame(self, &out, NGHTTP2_HEADERS, NGHTTP2_FLAG_END_HEADERS, id);
        break;
    case 'A':
        add_field(&out, ":status", "200", 3);
        send_frame(self, &out, NGHTTP2_HEADERS, NGHTTP2_FLAG_END_HEADERS, id);
        break;
    case 'T':
        add_field(&out, "outcome", text, length);
        send_frame(self, &out, NGHTTP2_HEADERS, NGHTTP2_FLAG_END_HEADERS | NGHTTP2_FLAG_END_STREAM,
                   id);
        break;
    case 'D':
    case 'E':
        add(&out, text, length);
        send_frame(self, &out, NGHTTP2_DATA, kind == 'E' ? NGHTTP2_FLAG_END_STREAM : 0, id);
        break;
    case 'X':
        add(&out, (uint8_t[]){0, 0, 0, NGHTTP2_CANCEL}, 4);
        send_frame(self, &out, NGHTTP2_RST_STREAM, 0, id);
        break;
    default:
        transmit(self, text, length);
    }
}

void peer_play(peer *self, const char *prelude, const uint8_t *data, size_t size)
{
    transmit(self, prelude, strlen(prelude));
    transmit(self, (uint8_t[9]){[3] = NGHTTP2_SETTINGS}, 9);
    for (const uint8_t *end; (end = memchr(data, '|', size)); data = end + 1) {
        size_t length = (size_t)(end - data);
        if (length >= 2)
            play_record(self, data[0], (uint8_t)((data[1] - '0') * 2 + 1), data + 2, length - 2);
        size -= length + 1;
    }
    shutdown(self->ours, SHUT_RDWR);
}

void peer_finish(peer *self, ew_op *op)
{
    while (!ew_op_settled(op))
        uv_run(&self->loop, UV_RUN_NOWAIT);
    ew_op_release(op);
}

void peer_close(peer *self)
{
    ew_runtime_close(self->runtime);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    if (uv_loop_close(&self->loop) != 0)
        abort();
    close(self->ours);
    close(self->theirs);
}
