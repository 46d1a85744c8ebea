#include "machine/stream.h"

#include "core/handle.h"
#include "machine/waiter.h"

#include <execworld/stream.h>

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

enum {
    CHUNK_MAX = 1024 * 1024 /* no pipe holds more */
};

typedef struct stream {
    ewi_port *port;
    ew_slot slot;
    ewi_list reads;  /* `data` is each one's buffer */
    ewi_list writes; /* and ends; `data` is the stream */
    bool ended;
} stream;

static const char *name_of(const stream *self)
{
    static const char *const names[] = {"stdin", "stdout", "stderr", "the control channel"};
    return self->slot == EW_SLOT_STREAM ? "the connection" : names[self->slot];
}

static size_t capacity_of(const ew_op *op)
{
    const ew_handle_args *args = ew_op_args(op);
    return args->max_bytes < CHUNK_MAX ? args->max_bytes : CHUNK_MAX;
}

/* Returns false if there is nothing to read yet. */
static bool try_read(stream *self, ew_op *op, char *buffer)
{
    if (ew_op_check_stop(op) != EW_OK)
        return true;
    ssize_t count = ewi_port_read(self->port, buffer, capacity_of(op));
    if (count == -EAGAIN)
        return false;
    if (count < 0) {
        ew_op_set_error(op, count == -ECONNRESET ? EW_IO : EW_OK, (int)-count, "cannot read %s",
                        name_of(self));
        return true;
    }
    ew_chunk *chunk = ew_op_result(op);
    buffer[count] = '\0';
    chunk->data = buffer;
    chunk->length = (size_t)count;
    chunk->eof = count == 0;
    return true;
}

static void serve_reads(void *user)
{
    stream *self = user;
    ewi_waiter *first;
    while ((first = ewi_waiter_first(&self->reads)) && try_read(self, first->op, first->data))
        ewi_waiter_settle(first);
    if (first)
        ewi_port_await(self->port, EWI_READABLE, serve_reads, self);
}

static void stream_read(void *user, ew_op *op)
{
    stream *self = user;
    if (self->slot == EW_SLOT_STDIN) {
        ew_op_fail(op, EW_INVALID, 0, "a process's stdin can only be written");
        return;
    }
    char *buffer = ew_op_alloc(op, capacity_of(op) + 1);
    ewi_waiter *waiter = buffer ? ewi_waiter_add(&self->reads, op) : NULL;
    if (!waiter) {
        ew_op_settle(op);
        return;
    }
    waiter->data = buffer;
    if (waiter == ewi_waiter_first(&self->reads))
        serve_reads(self);
}

/* Returns false if some of it has yet to go in. */
static bool try_write(stream *self, ew_op *op)
{
    const ew_handle_args *args = ew_op_args(op);
    ew_written *written = ew_op_result(op);
    size_t left = args->length - written->bytes;
    ssize_t count = 0;
    if (self->ended)
        ew_op_set_error(op, EW_CLOSED, 0, "%s has been ended", name_of(self));
    else if (left)
        count = ewi_port_write(self->port, (const char *)args->data + written->bytes, left);
    if (count > 0) {
        written->bytes += (size_t)count;
        ew_op_set_effect(op, (size_t)count == left ? EW_EFFECT_DONE : EW_EFFECT_PARTIAL);
    }
    if (count == -EAGAIN || (count > 0 && (size_t)count < left))
        return false;
    if (count < 0)
        ew_op_set_error(op, count == -EPIPE ? EW_CLOSED : EW_OK, (int)-count, "cannot write to %s",
                        name_of(self));
    return true;
}

static void end_writing(stream *self)
{
    self->ended = true;
    if (ewi_port_is_socket(self->port))
        shutdown(ewi_port_fd(self->port), SHUT_WR);
    else
        ewi_port_shut(self->port);
}

static void serve_writes(void *user)
{
    stream *self = user;
    for (ewi_waiter *first; (first = ewi_waiter_first(&self->writes)); ewi_waiter_settle(first)) {
        if (ew_op_check_stop(first->op) != EW_OK)
            continue;
        if (!ew_op_args(first->op)) {
            end_writing(self);
        } else if (!try_write(self, first->op)) {
            ewi_port_await(self->port, EWI_WRITABLE, serve_writes, self);
            return;
        }
    }
}

/* An end that waited behind this write needs no room, so it must not wait for any. */
static void on_write_stopped(ew_op *op, void *user)
{
    ewi_waiter *waiter = user;
    stream *self = waiter->data;
    ew_op_check_stop(op);
    ewi_waiter_settle(waiter);
    serve_writes(self);
}

static void stream_write_or_end(void *user, ew_op *op)
{
    stream *self = user;
    if (self->slot == EW_SLOT_STDOUT || self->slot == EW_SLOT_STDERR) {
        ew_op_fail(op, EW_INVALID, 0, "a process's %s can only be read", name_of(self));
        return;
    }
    ewi_waiter *waiter = ewi_waiter_add(&self->writes, op);
    if (!waiter)
        return;
    waiter->data = self;
    ew_op_on_stop(op, on_write_stopped, waiter);
    if (waiter == ewi_waiter_first(&self->writes))
        serve_writes(self);
}

static void stream_close(void *user)
{
    stream *self = user;
    ewi_port_abandon(self->port);
    ewi_port_release(self->port);
    free(self);
}

static const ew_handle_vtable stream_vtable = {
    .size = sizeof(ew_handle_vtable),
    .close = stream_close,
    .read = stream_read,
    .write = stream_write_or_end,
    .end = stream_write_or_end,
};

ew_code ewi_stream_publish(ew_op *op, ew_slot slot, ewi_port *port)
{
    stream *self = calloc(1, sizeof *self);
    if (!self)
        return ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
    self->port = ewi_port_retain(port);
    self->slot = slot;
    ewi_list_init(&self->reads);
    ewi_list_init(&self->writes);
    return ew_op_publish(op, slot, &stream_vtable, self);
}

int ewi_stream_descriptor(ew_stream *handle)
{
    const ew_handle *owner = (const ew_handle *)handle;
    if (!owner || owner->vtable != &stream_vtable || owner->state != EWI_HANDLE_OPEN)
        return -1;
    return ewi_port_fd(((const stream *)owner->self)->port);
}
