/* One client of a forward, and its stream in the world. Each direction ends by itself, and holds
 * its writer back when its reader stops. Only an end that was seen is passed on as a clean one: all
 * else resets the client. */
#include "forward.h"

#include "machine/tcp.h"

#include <execworld/stream.h>

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    READ_BYTES = 256 * 1024,
    WRITES_MAX = 8 /* in flight; a remote world never refuses so many on one handle */
};

typedef struct client {
    ewi_forward *forward;
    ewi_list link;
    ewi_port *socket;
    ew_op *connecting;
    ew_stream *stream;

    ew_op *writes[WRITES_MAX]; /* and the end; NULL where there is room */
    bool request_over;         /* nothing more is taken from the client */

    ew_op *reading;
    ew_op *chunk; /* a settled read, of which the client has taken `delivered` */
    size_t delivered;
    bool reply_over;
} client;

static void close_client(client *self)
{
    ewi_forward *forward = self->forward;
    ewi_list_remove(&self->link);
    forward->client_count--;
    forward->connecting -= self->connecting != NULL;
    forward->delivering -= self->chunk != NULL;
    if (!self->reply_over)
        ewi_forward_note_reply_over(forward);
    ew_op_abandon(self->connecting);
    ew_op_abandon(self->reading);
    ew_op_release(self->chunk);
    for (size_t i = 0; i < WRITES_MAX; i++)
        ew_op_abandon(self->writes[i]);
    ew_stream_close(self->stream);
    ewi_port_shut(self->socket);
    ewi_port_release(self->socket);
    free(self);
    ewi_listener_resume(&forward->listener);
}

static void reset(client *self)
{
    ewi_tcp_reset_on_close(ewi_port_fd(self->socket));
    close_client(self);
}

static void fail(client *self, ew_op *op)
{
    ewi_forward_note_failure(self->forward, op);
    reset(self);
}

static void close_if_over(client *self)
{
    bool over = self->request_over && self->reply_over;
    for (size_t i = 0; i < WRITES_MAX; i++)
        over = over && !self->writes[i];
    if (over)
        close_client(self);
}

/* ---- From the client to the world ---- */

static ew_op **find_write(client *self, const ew_op *op)
{
    for (size_t i = 0; i < WRITES_MAX; i++) {
        if (self->writes[i] == op)
            return &self->writes[i];
    }
    return NULL;
}

static void take_request(void *user);

/* A server may stop listening to a request and still answer it, so its reply goes on. */
static void on_written(ew_op *op, void *user)
{
    client *self = user;
    ew_code code = ew_op_code(op);
    *find_write(self, op) = NULL;
    self->request_over |= code == EW_CLOSED;
    if (code != EW_OK && code != EW_CLOSED)
        fail(self, op);
    else if (self->request_over)
        close_if_over(self);
    else
        ewi_port_await(self->socket, EWI_READABLE, take_request, self);
}

static void take_request(void *user)
{
    client *self = user;
    ew_op **place = find_write(self, NULL);
    if (!place || self->request_over)
        return;
    char *data = self->forward->passing;
    ssize_t count = ewi_port_read(self->socket, data, self->forward->write_bytes);
    if (count < 0 && count != -EAGAIN) {
        reset(self);
        return;
    }
    if (count >= 0) {
        ew_op *op = count ? ew_stream_write(self->stream, data, (size_t)count, NULL)
                          : ew_stream_end(self->stream, NULL);
        /* Nothing may follow a write that was refused. */
        self->request_over = !count || (ew_op_settled(op) && ew_op_code(op) != EW_OK);
        if (ew_op_continue(op, on_written, self) != EW_OK) {
            fail(self, NULL);
            return;
        }
        *place = op;
    }
    if (!self->request_over)
        ewi_port_await(self->socket, EWI_READABLE, take_request, self);
}

/* ---- From the world to the client ---- */

static void read_reply(client *self);

static void deliver(void *user)
{
    client *self = user;
    const ew_chunk *chunk = ew_op_chunk(self->chunk);
    ssize_t count = ewi_port_write(self->socket, chunk->data + self->delivered,
                                   chunk->length - self->delivered);
    if (count < 0 && count != -EAGAIN) {
        reset(self);
        return;
    }
    self->delivered += count > 0 ? (size_t)count : 0;
    if (self->delivered < chunk->length) {
        ewi_port_await(self->socket, EWI_WRITABLE, deliver, self);
        return;
    }
    ew_op_release(self->chunk);
    self->chunk = NULL;
    self->forward->delivering--;
    self->forward->chunks++;
    read_reply(self);
}

static void on_read(ew_op *op, void *user)
{
    client *self = user;
    self->reading = NULL;
    if (ew_op_code(op) != EW_OK) {
        fail(self, op);
    } else if (ew_op_chunk(op)->eof) {
        self->reply_over = true;
        ewi_forward_note_reply_over(self->forward);
        shutdown(ewi_port_fd(self->socket), SHUT_WR);
        close_if_over(self);
    } else {
        self->chunk = ew_op_retain(op);
        self->delivered = 0;
        self->forward->delivering++;
        deliver(self);
    }
}

static void read_reply(client *self)
{
    self->reading = ew_stream_read(self->stream, READ_BYTES, NULL);
    if (ew_op_continue(self->reading, on_read, self) != EW_OK)
        on_read(NULL, self);
}

/* ---- The start ---- */

static void on_connected(ew_op *op, void *user)
{
    client *self = user;
    self->connecting = NULL;
    self->forward->connecting--;
    ewi_listener_resume(&self->forward->listener);
    self->stream = ew_op_take_stream(op);
    if (!self->stream) {
        fail(self, op);
        return;
    }
    ewi_port_await(self->socket, EWI_READABLE, take_request, self);
    read_reply(self);
}

void ewi_forward_serve(ewi_forward *forward, int fd)
{
    client *self = malloc(sizeof *self);
    ewi_port *socket = self ? ewi_port_new(forward->listener.runtime, fd, EWI_PORT_TCP) : NULL;
    if (!socket) {
        ewi_tcp_reset_on_close(fd);
        close(fd);
        free(self);
        ewi_forward_note_failure(forward, NULL);
        return;
    }
    ewi_tcp_no_delay(fd);
    *self = (client){.forward = forward, .socket = socket};
    ewi_list_append(&forward->clients, &self->link);
    forward->client_count++;
    forward->connecting++;
    forward->replying++;
    self->connecting = ew_port_connect(forward->world, ew_op_args(forward->check), NULL);
    if (ew_op_continue(self->connecting, on_connected, self) != EW_OK)
        on_connected(NULL, self);
}

/* A client that has been given its whole reply keeps what it has yet to read. */
void ewi_forward_reset_clients(ewi_forward *forward)
{
    EWI_LIST_EACH (link, &forward->clients) {
        client *each = EWI_OWNER(link, client, link);
        if (each->reply_over)
            close_client(each);
        else
            reset(each);
    }
}
