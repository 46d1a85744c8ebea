/* Connects to a server in the world, from where a program under the same policy would. */
#include "keeper/canonical.h"
#include "machine/path.h"
#include "machine/stream.h"
#include "machine/system.h"
#include "machine/tcp.h"
#include "subprocess/confined.h"
#include "subprocess/subprocess.h"

#include <execworld/port.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    BACKLOG_PAUSE_MS = 5
};

/* It lives in its op's memory. */
typedef struct attempt {
    const ewi_local *local;
    ew_op *op;
    const ew_connect_args *args;
    bool only_check;
    ewi_rules rules;
    bool allowed;
    ewi_port *port;
    bool found;      /* `file` is a socket that the policy allows */
    int next_socket; /* for ::1, should 127.0.0.1 fail; or -1 */
    int error;       /* why that failed */
    int file;        /* a reference to the Unix socket, or -1 */
} attempt;

static void finish(attempt *self)
{
    if (self->port)
        ewi_port_await(self->port, EWI_WRITABLE, NULL, NULL);
    ewi_port_release(self->port);
    if (self->next_socket >= 0)
        close(self->next_socket);
    if (self->file >= 0)
        close(self->file);
    ew_op_settle(self->op);
}

static void record_failure(const attempt *self, int error)
{
    if (self->args->path)
        ew_op_set_error(self->op, EW_OK, error, "cannot connect to %s", self->args->path);
    else
        ew_op_set_error(self->op, EW_OK, error, "cannot connect to port %" PRIu32,
                        self->args->port);
}

static void conclude(attempt *self, int error)
{
    if (ew_op_check_stop(self->op) == EW_OK && error)
        record_failure(self, error);
    else if (ew_op_check_stop(self->op) == EW_OK)
        ewi_stream_publish(self->op, EW_SLOT_STREAM, self->port);
    finish(self);
}

static void on_stop(ew_op *op, void *self)
{
    (void)op;
    conclude(self, ECANCELED);
}

/* Takes over `fd`, or the errno of a failure to make it. False once the attempt is concluded. */
static bool use_socket(attempt *self, int fd, ewi_port_kind kind)
{
    ewi_port *port = fd < 0 ? NULL : ewi_port_new(self->local->runtime, fd, kind);
    int error = errno;
    if (!port) {
        if (fd >= 0)
            close(fd);
        conclude(self, error);
        return false;
    }
    ewi_port_release(self->port);
    self->port = port;
    ew_op_on_stop(self->op, on_stop, self);
    return true;
}

/* ---- TCP ---- */

static void dial(attempt *self, int fd, int family);

/* Many systems have no ::1, so the first failure is the one to tell of. */
static void on_dialled(attempt *self, int error)
{
    int next = self->next_socket;
    self->error = self->error ? self->error : error;
    if (!error || next < 0) {
        conclude(self, error ? self->error : 0);
        return;
    }
    self->next_socket = -1;
    dial(self, next, AF_INET6);
}

static void on_writable(void *user)
{
    attempt *self = user;
    int fd = ewi_port_fd(self->port);
    int error = 0;
    (void)getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    /* Where nothing listens, a socket that is given that very port connects to itself. */
    if (!error && ewi_tcp_own_port(fd) == self->args->port) {
        ewi_tcp_reset_on_close(fd);
        error = ECONNREFUSED;
    }
    /* The server took the connection, and may have said why it then dropped it. */
    if (error == ECONNRESET || error == EPIPE) {
        ewi_port_note_error(self->port, error);
        error = 0;
    }
    on_dialled(self, error);
}

static void dial(attempt *self, int fd, int family)
{
    if (!use_socket(self, fd, EWI_PORT_TCP))
        return;
    ewi_tcp_no_delay(fd);
    if (ewi_tcp_connect(fd, family, (uint16_t)self->args->port) == 0 || errno == EINPROGRESS)
        ewi_port_await(self->port, EWI_WRITABLE, on_writable, self);
    else
        on_dialled(self, errno);
}

static void connect_to_port(attempt *self)
{
    int fds[EWI_NETWORK_FD_COUNT];
    if (self->only_check || !ewi_confined_sockets(self->local, &self->rules, self->op, fds)) {
        finish(self);
        return;
    }
    self->next_socket = fds[1];
    dial(self, fds[0], AF_INET);
}

/* ---- Unix sockets ---- */

/* On a worker. What is connected to is the file that was checked, whatever becomes of its name. */
static void find_socket(ew_op *op, void *user)
{
    attempt *self = user;
    char path[PATH_MAX];
    struct stat status;
    if (ewi_rules_resolve(&self->rules, op, self->local, self->args->cwd, self->args->path, true,
                          path) != EW_OK ||
        ewi_sandbox_check_socket(self->local, &self->rules, path, op) != EW_OK || self->only_check)
        return;
    int file = ewi_open_canonical(path, ewi_reference_flag);
    if (file < 0 || fstat(file, &status) != 0)
        record_failure(self, errno);
    else if (!S_ISSOCK(status.st_mode))
        ew_op_set_error(op, EW_INVALID, 0, "cannot connect to %s: it is not a socket", path);
    else
        self->found = true;
    self->file = file;
}

/* No event tells of room in a server's full backlog. */
static void try_socket(ew_op *op, void *user)
{
    attempt *self = user;
    int error = ewi_connect_reference(ewi_port_fd(self->port), self->file) == 0 ? 0 : errno;
    if (error == EAGAIN)
        ew_op_set_timer(op, BACKLOG_PAUSE_MS, try_socket, self);
    else
        conclude(self, error);
}

static void on_found(ew_op *op, void *user)
{
    attempt *self = user;
    if (!self->found || ew_op_check_stop(op) != EW_OK)
        finish(self);
    else if (use_socket(self, socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), EWI_PORT_SOCKET))
        try_socket(op, self);
}

/* ---- The methods ---- */

static ew_code check_arguments(attempt *self)
{
    const ew_connect_args *args = self->args;
    if (!args->port == !args->path)
        return ew_op_set_error(self->op, EW_INVALID, 0, "%s",
                               args->path ? "give a port or a path, not both"
                                          : "give a port from 1 to 65535, or a socket's path");
    if (args->port > UINT16_MAX)
        return ew_op_set_error(self->op, EW_INVALID, 0, "there is no port %" PRIu32, args->port);
    return EW_OK;
}

/* A policy may name paths, so with one this is for a worker. */
static void resolve_policy(ew_op *op, void *user)
{
    attempt *self = user;
    self->allowed = !ewi_sandbox_resolve(self->local, self->args->policy, op, &self->rules) &&
                    !ewi_sandbox_check_network(self->local, &self->rules, op);
}

static void on_resolved(ew_op *op, void *user)
{
    attempt *self = user;
    if (!self->allowed || ew_op_check_stop(op) != EW_OK)
        finish(self);
    else if (self->args->path)
        ew_op_work(op, find_socket, on_found, self);
    else
        connect_to_port(self);
}

static void start(const ewi_local *local, ew_op *op, bool only_check)
{
    attempt *self = ew_op_alloc(op, sizeof *self);
    if (!self) {
        ew_op_settle(op);
        return;
    }
    *self = (attempt){.local = local,
                      .op = op,
                      .args = ew_op_args(op),
                      .only_check = only_check,
                      .next_socket = -1,
                      .file = -1};
    if (check_arguments(self) != EW_OK) {
        finish(self);
    } else if (self->args->policy) {
        ew_op_work(op, resolve_policy, on_resolved, self);
    } else {
        resolve_policy(op, self);
        on_resolved(op, self);
    }
}

void ewi_connect(void *self, ew_op *op)
{
    start(self, op, false);
}

void ewi_check_connect(void *self, ew_op *op)
{
    start(self, op, true);
}
