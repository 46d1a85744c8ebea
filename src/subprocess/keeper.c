#include "subprocess/keeper.h"

#include "keeper/forker.h"
#include "keeper/rights.h"
#include "machine/unshared.h"
#include "subprocess/failure.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    BURST = 4 /* keepers that are running when the forker takes over */
};

struct ewi_keeper {
    ewi_pool *pool;
    ewi_list link; /* among the idle */
    ewi_instance instance;
    ewi_port *socket;
    ewi_port *pidfd; /* without one, the end of the socket stands for its exit */
    uint64_t inheritance;
    ewi_placement placement;
    bool own_pids;
    bool awaits_pid;                     /* it is being forked */
    const ewi_keeper_listener *listener; /* NULL unless busy */
    void *user;
    ewi_buffer unsent; /* a launch larger than the socket's buffer */
    size_t sent;
    bool terminate_when_sent;
    bool spent;     /* not fit for another launch */
    bool dismissed; /* its reports no longer count */
    bool untouched;
    size_t received; /* bytes in `inbox` */
    ewi_report inbox[4];
};

static void leave_pool(ewi_keeper *self)
{
    if (self->pool->forker == self)
        self->pool->forker = NULL;
    if (ewi_list_empty(&self->link))
        return;
    ewi_list_remove(&self->link);
    self->pool->idle_count--;
}

/* At the end of its input, a keeper ends its range and exits. */
static void hang_up(ewi_keeper *self)
{
    self->spent = true;
    ewi_port_await(self->socket, EWI_WRITABLE, NULL, NULL);
    shutdown(ewi_port_fd(self->socket), SHUT_WR);
}

/* It has no range, or none that it can be trusted with. */
static void retire(ewi_keeper *self)
{
    leave_pool(self);
    self->dismissed = true;
    ewi_instance_signal(self->instance, SIGKILL);
    hang_up(self);
}

/* It first makes the keepers that it has been asked for. */
static void dismiss_forker(ewi_pool *pool)
{
    ewi_keeper *forker = pool->forker;
    if (!forker)
        return;
    leave_pool(forker);
    hang_up(forker);
    ewi_instance_signal(forker->instance, SIGCONT);
}

static bool is_placed(const ewi_keeper *self, const ewi_placement *placement)
{
    return self->placement.isolated == placement->isolated &&
           self->placement.network == placement->network;
}

static void become_idle(ewi_keeper *self)
{
    ewi_pool *pool = self->pool;
    self->listener = NULL;
    bool fit = !self->spent && self->inheritance && self->instance.pid;
    /* The one that was used longest ago may be for a policy that is no longer in use. */
    if (fit && pool->idle_count && pool->idle_count >= pool->idle_limit) {
        ewi_keeper *oldest = EWI_OWNER(pool->idle.prev, ewi_keeper, link);
        if (!is_placed(oldest, &self->placement))
            retire(oldest);
    }
    if (pool->idle_count >= pool->idle_limit)
        dismiss_forker(pool);
    if (!fit || pool->idle_count >= pool->idle_limit) {
        retire(self);
        return;
    }
    ewi_list_append(pool->idle.next, &self->link);
    pool->idle_count++;
}

void ewi_pool_drain(ewi_pool *pool)
{
    pool->idle_limit = 0;
    dismiss_forker(pool);
    EWI_LIST_EACH (link, &pool->idle)
        retire(EWI_OWNER(link, ewi_keeper, link));
}

static void on_keeper_exit(void *user);

/* False with errno. */
static bool watch_pidfd(ewi_keeper *self)
{
    if (self->instance.pidfd < 0)
        return true;
    self->pidfd = ewi_port_new(self->pool->runtime, self->instance.pidfd, EWI_PORT_PROCESS);
    if (self->pidfd)
        ewi_port_await(self->pidfd, EWI_READABLE, on_keeper_exit, self);
    return self->pidfd != NULL;
}

/* Until now it could not be signalled, so it gets what it may have missed. */
static void on_forked(ewi_keeper *self, pid_t pid)
{
    self->instance = ewi_instance_adopt(pid, ewi_port_fd(self->socket));
    if (!watch_pidfd(self)) {
        close(self->instance.pidfd);
        self->instance.pidfd = -1;
    }
    ewi_instance_signal(self->instance, self->dismissed ? SIGKILL : SIGCONT);
}

static void deliver(ewi_keeper *self, const ewi_report *report)
{
    const ewi_keeper_listener *listener = self->listener;
    bool awaited = self->awaits_pid;
    self->awaits_pid = false;
    if (awaited && report->kind == EWI_REPORT_FORKED && ewi_report_valid(report)) {
        on_forked(self, report->keeper);
        return;
    }
    if (self->dismissed)
        return;
    if (!listener || !ewi_report_valid(report)) {
        retire(self);
        return;
    }
    if (report->kind == EWI_REPORT_FAILED || report->kind == EWI_REPORT_EMPTY)
        become_idle(self);
    listener->report(self->user, report);
}

/* Returns what the read did. */
static ssize_t receive(ewi_keeper *self)
{
    char *inbox = (char *)self->inbox;
    int fd = ewi_port_fd(self->socket);
    if (fd < 0)
        return 0;
    ssize_t count = recv(fd, inbox + self->received, sizeof self->inbox - self->received, 0);
    if (count < 0) {
        self->untouched |= errno == ECONNRESET;
        return -errno;
    }
    self->received += (size_t)count;
    size_t whole = self->received / sizeof(ewi_report);
    for (size_t i = 0; i < whole; i++)
        deliver(self, &self->inbox[i]);
    self->received %= sizeof(ewi_report);
    memmove(inbox, inbox + whole * sizeof(ewi_report), self->received);
    return count;
}

static void on_keeper_exit(void *user)
{
    ewi_keeper *self = user;
    ewi_pool *pool = self->pool;
    self->spent = true;
    while (receive(self) > 0) {
    }
    leave_pool(self);
    ewi_instance_reap(self->instance);
    ewi_port_release(self->socket);
    ewi_port_release(self->pidfd);
    if (self->listener)
        self->listener->lost(self->user, self->untouched, self->own_pids);
    ewi_buffer_free(&self->unsent);
    free(self);
    pool->running--;
    pool->on_exit(pool->user);
}

static void on_readable(void *user)
{
    ewi_keeper *self = user;
    ssize_t count = receive(self);
    if (count > 0 || count == -EAGAIN) {
        ewi_port_await(self->socket, EWI_READABLE, on_readable, self);
    } else if (self->pidfd) {
        retire(self);
        ewi_port_shut(self->socket);
    } else {
        on_keeper_exit(self);
    }
}

/* Should the forker be gone or far behind, the keeper is started in the usual way. */
static bool ask_forker(ewi_keeper *self, int socket)
{
    const ewi_keeper *forker = self->pool->forker;
    uint32_t magic = EWI_KEEPER_MAGIC;
    const int fds[EWI_NETWORK_FD_COUNT] = {socket, -1};
    if (!forker || !ewi_rights_send(ewi_port_fd(forker->socket), &magic, sizeof magic, fds))
        return false;
    ewi_instance_signal(forker->instance, SIGCONT); /* a command may have stopped it */
    self->instance = (ewi_instance){.pidfd = -1};
    self->awaits_pid = true;
    return true;
}

static bool start_program(ewi_keeper *self, const int ends[2], const char *argument, ew_op *op)
{
    ewi_program *program = &self->pool->program;
    if (self->placement.isolated)
        return ewi_namespaces_start_keeper(program, &self->placement, ends, op, &self->instance,
                                           &self->own_pids);
    return ask_forker(self, ends[1]) ||
           ewi_program_start(program, ends[1], argument, op, &self->instance);
}

static bool connect_new(ewi_keeper *self, const char *argument, ew_op *op)
{
    int ends[2] = {-1, -1};
    if (ewi_unshared_socketpair(ends) == 0)
        self->socket = ewi_port_new(self->pool->runtime, ends[0], EWI_PORT_SOCKET);
    if (!self->socket)
        ew_op_set_error(op, EW_OK, errno, "cannot make a socket for the keeper");
    bool started = self->socket && start_program(self, ends, argument, op);
    if (!self->socket && ends[0] >= 0)
        ewi_unshared_close(ends[0]);
    if (ends[1] >= 0)
        ewi_unshared_close(ends[1]);
    return started;
}

static bool watch_exit(ewi_keeper *self, ew_op *op)
{
    if (watch_pidfd(self))
        return true;
    ew_op_set_error(op, EW_OK, errno, "cannot watch the keeper");
    retire(self);
    ewi_instance_reap(self->instance);
    close(self->instance.pidfd);
    return false;
}

static ewi_keeper *start(ewi_pool *pool, const ewi_placement *placement, const char *argument,
                         ew_op *op)
{
    ewi_keeper *self = calloc(1, sizeof *self);
    if (!self) {
        ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
        return NULL;
    }
    self->pool = pool;
    self->placement = *placement;
    ewi_list_init(&self->link);
    if (!connect_new(self, argument, op) || !watch_exit(self, op)) {
        ewi_port_release(self->socket);
        free(self);
        return NULL;
    }
    pool->running++;
    ewi_port_await(self->socket, EWI_READABLE, on_readable, self);
    return self;
}

typedef struct priming {
    ewi_pool *pool;
    ewi_placement placement;
} priming;

static void start_idle(void *user, ew_op *op)
{
    const priming *wanted = user;
    ewi_keeper *self = start(wanted->pool, &wanted->placement, NULL, op);
    if (self) {
        self->inheritance = ewi_program_inheritance();
        become_idle(self);
    }
    ew_op_settle(op);
}

/* In an op of its own, which runs at once, so that a failure is not the caller's. */
static ew_code start_aside(ewi_pool *pool, ew_method method, void *user)
{
    static const ew_op_type type = EW_OP_TYPE("keeper.start", NULL, NULL);
    ew_op *op = ew_runtime_call(pool->runtime, &type, method, user, NULL, NULL);
    ew_code code = ew_op_code(op);
    ew_op_release(op);
    return code;
}

ew_code ewi_pool_prime(ewi_pool *pool, bool isolated)
{
    return start_aside(pool, start_idle, &(priming){pool, {.isolated = isolated}});
}

static void start_forker(void *user, ew_op *op)
{
    ewi_pool *pool = user;
    pool->forker = start(pool, &(ewi_placement){0}, EWI_FORKER_ARGUMENT, op);
    ew_op_settle(op);
}

/* Its keepers inherit what it did, so it goes stale as an idle keeper does. */
static void renew_forker(ewi_pool *pool, uint64_t inheritance)
{
    if (pool->forker && pool->forker->inheritance != inheritance)
        dismiss_forker(pool);
    if (!pool->forker && inheritance && pool->running >= BURST)
        start_aside(pool, start_forker, pool);
    if (pool->forker)
        pool->forker->inheritance = inheritance;
}

/* Should even this little not go through, ending the range is the only safe thing left. */
static void request(ewi_keeper *self, ewi_request_kind kind, int signal)
{
    ewi_keeper_request message = {.magic = EWI_KEEPER_MAGIC, .kind = kind, .signal = signal};
    if (ewi_port_write(self->socket, &message, sizeof message) != sizeof message)
        hang_up(self);
    else
        ewi_instance_signal(self->instance, SIGCONT); /* a member may have stopped it */
}

/* A forker that cannot fork may hang up before the launch is sent. Its report says why. */
static bool was_not_forked(const ewi_keeper *self, int error)
{
    return self->awaits_pid && error == EPIPE;
}

static void send_rest(void *user)
{
    ewi_keeper *self = user;
    while (self->sent < self->unsent.length) {
        ssize_t count = ewi_port_write(self->socket, self->unsent.data + self->sent,
                                       self->unsent.length - self->sent);
        if (count == -EAGAIN) {
            ewi_port_await(self->socket, EWI_WRITABLE, send_rest, self);
            return;
        }
        if (count < 0 && was_not_forked(self, (int)-count))
            return;
        if (count < 0) {
            self->untouched = true;
            retire(self);
            return;
        }
        self->sent += (size_t)count;
    }
    ewi_buffer_free(&self->unsent);
    if (self->terminate_when_sent)
        request(self, EWI_REQUEST_TERMINATE, 0);
}

/* Sends the descriptors, and as much of the message as fits. Returns 0 or an errno value. */
static int send_start(ewi_keeper *self, const ewi_buffer *message, const int *fds)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(EWI_FD_COUNT * sizeof(int))] = {0};
    size_t size = 0;
    for (int slot = 0; slot < EWI_FD_COUNT; slot++) {
        if (fds[slot] < 0)
            continue;
        memcpy(control + CMSG_LEN(size), &fds[slot], sizeof(int));
        size += sizeof(int);
    }
    struct cmsghdr rights = {
        .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(control, &rights, sizeof rights);
    struct msghdr header = {.msg_iov = &(struct iovec){message->data, message->length},
                            .msg_iovlen = 1,
                            .msg_control = size ? control : NULL,
                            .msg_controllen = size ? CMSG_SPACE(size) : 0};
    ssize_t count = sendmsg(ewi_port_fd(self->socket), &header, MSG_NOSIGNAL);
    self->sent = count < 0 ? 0 : (size_t)count;
    return count < 0 ? errno : 0;
}

/* An idle keeper may be stale, or may have been killed a moment ago. */
static ewi_keeper *send_to_idle(ewi_pool *pool, const ewi_placement *placement,
                                uint64_t inheritance, const ewi_buffer *message, const int *fds)
{
    EWI_LIST_EACH (link, &pool->idle) {
        ewi_keeper *self = EWI_OWNER(link, ewi_keeper, link);
        if (!is_placed(self, placement))
            continue;
        leave_pool(self);
        if (self->inheritance == inheritance && send_start(self, message, fds) == 0)
            return self;
        retire(self);
    }
    return NULL;
}

static ewi_keeper *send_to_new(ewi_pool *pool, const ewi_placement *placement, ew_op *op,
                               const ewi_buffer *message, const int *fds)
{
    ewi_keeper *self = start(pool, placement, NULL, op);
    int error = self ? send_start(self, message, fds) : 0;
    if (!error || was_not_forked(self, error))
        return self;
    ew_op_set_error(op, ewi_shortage_code(error, EW_IO), error, "cannot reach the keeper");
    retire(self);
    return NULL;
}

ewi_keeper *ewi_keeper_launch(ewi_pool *pool, const ewi_placement *placement, ew_op *op,
                              ewi_buffer *message, const int fds[EWI_FD_COUNT],
                              const ewi_keeper_listener *listener, void *user)
{
    uint64_t inheritance = pool->idle_limit ? ewi_program_inheritance() : 0;
    ewi_keeper *self = send_to_idle(pool, placement, inheritance, message, fds);
    if (!self && !placement->isolated)
        renew_forker(pool, inheritance);
    if (!self && !(self = send_to_new(pool, placement, op, message, fds)))
        return NULL;
    self->inheritance = inheritance;
    self->listener = listener;
    self->user = user;
    self->terminate_when_sent = false;
    self->unsent = *message;
    *message = (ewi_buffer){0};
    send_rest(self);
    return self;
}

void ewi_keeper_terminate(ewi_keeper *keeper)
{
    if (keeper->unsent.data)
        keeper->terminate_when_sent = true;
    else
        request(keeper, EWI_REQUEST_TERMINATE, 0);
}

void ewi_keeper_signal(ewi_keeper *keeper, ewi_request_kind kind, int signal)
{
    request(keeper, kind, signal);
}

void ewi_keeper_abandon(ewi_keeper *keeper)
{
    keeper->listener = NULL;
    keeper->dismissed = true;
    hang_up(keeper);
}
