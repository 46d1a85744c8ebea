#include "machine/port.h"

#include "machine/quiet.h"
#include "machine/system.h"
#include "machine/unshared.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>
#include <uv.h>

enum {
    /* FIONREAD shows only the first 4 KiB of what a PTY holds. This is more than all of it. */
    TERMINAL_BACKLOG = 1024 * 1024,
    BULKY = 1024 * 1024,
    WIDE_PIPE = 256 * 1024
};

struct ewi_port {
    uv_poll_t poll;
    int fd; /* -1 once shut */
    ewi_port_kind kind;
    unsigned references;
    int events; /* that libuv watches for */
    bool poll_closed;
    bool finished;
    bool reset;
    size_t remaining; /* once finished */
    uint64_t bytes_read;
    struct {
        ewi_port_fn callback;
        void *user;
    } waiting[2];
};

static const int direction_events[] = {UV_READABLE, UV_WRITABLE};

ewi_port *ewi_port_new(ew_runtime *runtime, int fd, ewi_port_kind kind)
{
    ewi_port *port = calloc(1, sizeof *port);
    int error = port ? -uv_poll_init(ew_runtime_loop(runtime), &port->poll, fd) : ENOMEM;
    if (error) {
        free(port);
        errno = error;
        return NULL;
    }
    port->poll.data = port;
    port->fd = ewi_unshared(fd);
    port->kind = kind;
    port->references = 1;
    return port;
}

ewi_port *ewi_port_retain(ewi_port *port)
{
    port->references++;
    return port;
}

static void on_poll_closed(uv_handle_t *handle)
{
    ewi_port *port = handle->data;
    port->poll_closed = true;
    if (port->references == 0)
        free(port);
}

void ewi_port_shut(ewi_port *port)
{
    if (port->fd < 0)
        return;
    uv_close((uv_handle_t *)&port->poll, on_poll_closed);
    ewi_unshared_close(port->fd);
    port->fd = -1;
    port->waiting[EWI_READABLE].callback = NULL;
    port->waiting[EWI_WRITABLE].callback = NULL;
}

void ewi_port_release(ewi_port *port)
{
    if (!port || --port->references > 0)
        return;
    if (port->poll_closed)
        free(port);
    else
        ewi_port_shut(port);
}

int ewi_port_fd(const ewi_port *port)
{
    return port->fd;
}

ewi_port_kind ewi_port_kind_of(const ewi_port *port)
{
    return port->kind;
}

bool ewi_port_is_socket(const ewi_port *port)
{
    return port->kind == EWI_PORT_SOCKET || port->kind == EWI_PORT_TCP;
}

void ewi_port_note_error(ewi_port *port, int error)
{
    port->reset |= port->kind == EWI_PORT_TCP && error == ECONNRESET;
}

const uint64_t *ewi_port_bytes_read(const ewi_port *port)
{
    return &port->bytes_read;
}

/* Returns the events that nobody waited for. */
static int notify(ewi_port *port, int events)
{
    int unwanted = 0;
    for (int direction = EWI_READABLE; direction <= EWI_WRITABLE; direction++) {
        ewi_port_fn callback = port->waiting[direction].callback;
        if (!(events & direction_events[direction]))
            continue;
        port->waiting[direction].callback = NULL;
        if (callback)
            callback(port->waiting[direction].user);
        else
            unwanted |= direction_events[direction];
    }
    return unwanted;
}

static void on_poll(uv_poll_t *poll, int status, int events);

static void watch(ewi_port *port, int events)
{
    if (port->fd < 0 || events == port->events)
        return;
    port->events = events;
    if (events)
        uv_poll_start(&port->poll, events, on_poll);
    else
        uv_poll_stop(&port->poll);
}

/* Watching stops only once an event finds nobody waiting, which spares a reader that comes straight
 * back two system calls for each read. */
static void on_poll(uv_poll_t *poll, int status, int events)
{
    ewi_port *port = poll->data;
    if (status < 0) {
        /* POLLERR: libuv has stopped watching. The next read or write tells what is wrong. */
        port->events = 0;
        notify(port, UV_READABLE | UV_WRITABLE);
        return;
    }
    int unwanted = notify(port, events);
    for (int direction = EWI_READABLE; direction <= EWI_WRITABLE; direction++) {
        if (port->waiting[direction].callback)
            unwanted &= ~direction_events[direction];
    }
    watch(port, port->events & ~unwanted);
}

void ewi_port_await(ewi_port *port, ewi_direction direction, ewi_port_fn callback, void *user)
{
    port->waiting[direction].callback = callback;
    port->waiting[direction].user = user;
    if (callback)
        watch(port, port->events | direction_events[direction]);
}

/* A wider pipe means fewer trips through the loop. Pipe memory is rationed for each user, so only a
 * pipe that has proved bulky gets more. */
static void widen(const ewi_port *port)
{
    if (port->kind == EWI_PORT_PIPE)
        ewi_widen_pipe(port->fd, WIDE_PIPE);
}

ssize_t ewi_port_read(ewi_port *port, void *buffer, size_t capacity)
{
    if (port->finished && capacity > port->remaining)
        capacity = port->remaining;
    if (port->fd < 0 || capacity == 0)
        return 0;
    ssize_t count;
    do
        count = read(port->fd, buffer, capacity);
    while (count < 0 && errno == EINTR);
    if (count > 0) {
        if (port->bytes_read < BULKY && port->bytes_read + (size_t)count >= BULKY)
            widen(port);
        port->bytes_read += (size_t)count;
        port->remaining -= port->finished ? (size_t)count : 0;
        return count;
    }
    ewi_port_note_error(port, count < 0 ? errno : 0);
    if (port->reset)
        return -ECONNRESET;
    /* On a Unix socket, ECONNRESET comes after all the data, and means only that the peer left some
     * of ours unread. */
    if (count < 0 && errno != EIO && errno != ECONNRESET && !(errno == EAGAIN && port->finished))
        return -errno;
    port->remaining = 0;
    return 0;
}

ssize_t ewi_port_write(ewi_port *port, const void *data, size_t length)
{
    if (port->fd < 0 || port->finished)
        return -EPIPE;
    if (!ewi_port_is_socket(port))
        return ewi_write_quietly(port->fd, data, length);
    ssize_t count = send(port->fd, data, length, MSG_NOSIGNAL);
    if (count >= 0)
        return count;
    ewi_port_note_error(port, errno);
    return errno == ECONNRESET ? -EPIPE : -errno;
}

size_t ewi_port_backlog(const ewi_port *port)
{
    int waiting = 0;
    if (port->kind == EWI_PORT_TERMINAL)
        return TERMINAL_BACKLOG;
    return port->fd >= 0 && ioctl(port->fd, FIONREAD, &waiting) == 0 ? (size_t)waiting : 0;
}

void ewi_port_finish(ewi_port *port)
{
    if (port->finished)
        return;
    port->remaining = ewi_port_backlog(port);
    port->finished = true;
    notify(port, UV_READABLE | UV_WRITABLE);
}

bool ewi_port_finished(const ewi_port *port)
{
    return port->finished;
}

static void discard(void *user)
{
    ewi_port *port = user;
    char waste[4096];
    ssize_t count = ewi_port_read(port, waste, sizeof waste);
    if (!port->finished && (count > 0 || count == -EAGAIN))
        ewi_port_await(port, EWI_READABLE, discard, port);
    else
        ewi_port_shut(port);
}

void ewi_port_abandon(ewi_port *port)
{
    if (port->kind == EWI_PORT_TERMINAL)
        discard(port);
    else
        ewi_port_shut(port);
}
