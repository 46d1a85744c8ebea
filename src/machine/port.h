/* A descriptor of ours on the loop: one end of a pipe or socket, or a PTY master. It has one reader
 * and one writer, each of which tries its call first and waits only after EAGAIN. */
#ifndef EWI_MACHINE_PORT_H
#define EWI_MACHINE_PORT_H

#include <execworld/process.h>
#include <execworld/provider.h>

#include <stdbool.h>
#include <sys/types.h>

typedef struct ewi_port ewi_port;

typedef enum ewi_port_kind {
    EWI_PORT_PIPE,
    EWI_PORT_SOCKET,
    EWI_PORT_TCP, /* a socket on which a reset may have cost data, and so is no clean end */
    EWI_PORT_TERMINAL,
    EWI_PORT_PROCESS /* a pidfd */
} ewi_port_kind;

typedef enum ewi_direction {
    EWI_READABLE,
    EWI_WRITABLE
} ewi_direction;

typedef void (*ewi_port_fn)(void *user);

/* A port with one reference. It owns `fd`, and makes it non-blocking. On failure it sets errno,
 * returns NULL and leaves `fd` to the caller. */
ewi_port *ewi_port_new(ew_runtime *runtime, int fd, ewi_port_kind kind);
ewi_port *ewi_port_retain(ewi_port *port);

/* The last release closes the descriptor. Takes NULL; legal inside the port's callbacks. */
void ewi_port_release(ewi_port *port);

/* Closes the descriptor now, whoever else holds the port. No callback runs afterwards. */
void ewi_port_shut(ewi_port *port);

int ewi_port_fd(const ewi_port *port);
bool ewi_port_is_socket(const ewi_port *port);
ewi_port_kind ewi_port_kind_of(const ewi_port *port);

/* The count of bytes read so far, which lasts as long as the port. */
const uint64_t *ewi_port_bytes_read(const ewi_port *port);

/* Has `callback` run once, when that direction is ready, has hung up or has failed. It replaces any
 * earlier one, and NULL removes it. The call may be spurious. */
void ewi_port_await(ewi_port *port, ewi_direction direction, ewi_port_fn callback, void *user);

/* As read(2), with 0 for every kind of end, a master's EIO included, and -errno for a failure. */
ssize_t ewi_port_read(ewi_port *port, void *buffer, size_t capacity);

/* As write(2), without SIGPIPE, and with -errno for a failure. */
ssize_t ewi_port_write(ewi_port *port, const void *data, size_t length);

/* For an error that the caller has taken from a socket: the kernel tells each only once. */
void ewi_port_note_error(ewi_port *port, int error);

/* More than can be waiting to be read now: a bound for draining beside a writer that goes on. */
size_t ewi_port_backlog(const ewi_port *port);

/* Says that the other side's range is gone, although an outsider may hold its end open. Reads
 * deliver what is waiting and then end, writes give -EPIPE, and both callbacks run now. */
void ewi_port_finish(ewi_port *port);
bool ewi_port_finished(const ewi_port *port);

/* For a reader that leaves. A pipe or a socket is shut. A terminal's output is thrown away from now
 * on, since closing it would hang up. */
void ewi_port_abandon(ewi_port *port);

#endif
