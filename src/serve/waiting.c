/* A server that waits for its client to come back. A visitor sends two packets: the client's
 * attach, and then a byte with the carrier's descriptors. It is sent a packet only to be refused.
 */
#include "serve/server.h"

#include "core/op.h"
#include "keeper/rights.h"

#include <execworld/remote.h>

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    ACCEPT_PAUSE_MS = 100
};

/* ---- The countdown ---- */

static void on_expired(ew_op *op, void *self)
{
    (void)op;
    ewi_server *server = self;
    ewi_link_fail(server->link, EW_DISCONNECTED, "the client did not come back in time");
}

/* The carrier is kept, since the client may only be asleep. */
void ewi_waiting_silent(void *self, const char *cause)
{
    ewi_server *server = self;
    ewi_waiting *waiting = &server->waiting;
    bool brief = server->shutdown_asked && waiting->limit_ms > EWI_WIRE_LAST_CHANCE_MS;
    if (!server->world)
        ewi_link_fail(server->link, EW_DISCONNECTED, cause);
    else if (!waiting->counting)
        ew_op_set_timer(server->op, brief ? EWI_WIRE_LAST_CHANCE_MS : waiting->limit_ms, on_expired,
                        server);
    waiting->counting = true;
}

void ewi_waiting_dropped(void *self, const char *cause)
{
    ewi_waiting_release_lender(self);
    ewi_waiting_silent(self, cause);
}

void ewi_waiting_received(void *self)
{
    ewi_server *server = self;
    if (server->waiting.counting)
        ew_op_set_timer(server->op, 0, NULL, NULL);
    server->waiting.counting = false;
}

/* ---- Visitors ---- */

static void dismiss(ewi_visitor *visitor)
{
    ewi_port_release(visitor->port);
    *visitor = (ewi_visitor){.server = visitor->server};
}

static void refuse(ewi_visitor *visitor, const char *reason)
{
    ewi_port_write(visitor->port, reason, strlen(reason));
    dismiss(visitor);
}

/* The lender sends nothing more, so this is its end, and its descriptors lead nowhere. */
static void on_lender_gone(void *self)
{
    ewi_server *server = self;
    char byte;
    if (ewi_port_read(server->waiting.lender, &byte, 1) == -EAGAIN) {
        ewi_port_await(server->waiting.lender, EWI_READABLE, on_lender_gone, server);
        return;
    }
    ewi_waiting_release_lender(server);
    ewi_link_drop(server->link, "the other end closed it");
}

static void change_carrier(ewi_visitor *visitor)
{
    ewi_server *server = visitor->server;
    ewi_waiting *waiting = &server->waiting;
    char line[EWI_LINK_LINE];
    ewi_waiting_release_lender(server);
    waiting->lender = ewi_port_retain(visitor->port);
    waiting->attempt = visitor->attempt;
    ewi_port_await(waiting->lender, EWI_READABLE, on_lender_gone, server);
    ewi_waiting_received(server);
    snprintf(line, sizeof line, "\n" EWI_WIRE_ANSWER "ok %s %" PRIu64 "\n", waiting->tokens.proof,
             ewi_link_received(server->link));
    ewi_link_resume(server->link, line, visitor->received);
}

/* An attempt that the client gave up on may come late, and must not displace a newer one. */
static void take_descriptors(ewi_visitor *visitor, ew_op *scratch)
{
    ewi_server *server = visitor->server;
    int fds[EWI_NETWORK_FD_COUNT];
    char byte;
    bool came = ewi_rights_receive(ewi_port_fd(visitor->port), &byte, 1, fds, MSG_DONTWAIT);
    if (!came && errno == EAGAIN)
        return;
    if (came && visitor->attempt <= server->waiting.attempt)
        refuse(visitor, "a later attempt has been made");
    else if (came && !ewi_link_can_resume(server->link, visitor->received))
        refuse(visitor, "the client's count of bytes cannot be right");
    else if (came && ewi_link_attach(server->link, scratch, fds[0], fds[1]))
        change_carrier(visitor);
    ewi_rights_close(fds);
    dismiss(visitor);
}

/* Want of memory refuses nothing: the visitor is only dismissed, and the client tries again. */
static void judge(ewi_visitor *visitor, ewi_incoming *message, ew_op *scratch)
{
    ewi_server *server = visitor->server;
    ewi_attach attach = {.size = sizeof attach};
    if (ewi_incoming_check(message, scratch) != EW_OK ||
        ewi_incoming_decode(message, scratch, "args", &ewi_attach_type, &attach, true) != EW_OK ||
        !attach.ceiling || !attach.ceiling->workspace || !server->world) {
        dismiss(visitor);
        return;
    }
    const char *refusal = ewi_token_matches(server->waiting.tokens.secret, attach.secret)
                              ? ewi_server_excess(server, attach.ceiling)
                              : "the secret is wrong";
    visitor->admitted = true;
    visitor->attempt = attach.attempt;
    visitor->received = attach.received;
    if (refusal)
        refuse(visitor, refusal);
}

static void take_attach(ewi_visitor *visitor, ew_op *scratch)
{
    uint8_t *packet = ew_op_alloc(scratch, EWI_WIRE_LEAST_MESSAGE);
    ssize_t length = packet ? ewi_port_read(visitor->port, packet, EWI_WIRE_LEAST_MESSAGE) : 0;
    if (length == -EAGAIN)
        return;
    ewi_incoming message = {0};
    if (length > 0)
        ewi_incoming_feed_all(&message, packet, (size_t)length, EWI_WIRE_LEAST_MESSAGE);
    judge(visitor, &message, scratch);
    ewi_incoming_free(&message);
}

static void take_packet(void *self, ew_op *scratch)
{
    ewi_visitor *visitor = self;
    if (visitor->admitted)
        take_descriptors(visitor, scratch);
    else
        take_attach(visitor, scratch);
    ew_op_settle(scratch);
}

static void on_packet(void *self)
{
    ewi_visitor *visitor = self;
    ew_op *scratch = ewi_server_scratch(visitor->server, take_packet, visitor);
    if (ew_op_code(scratch) != EW_OK)
        dismiss(visitor);
    ew_op_release(scratch);
    if (visitor->port)
        ewi_port_await(visitor->port, EWI_READABLE, on_packet, visitor);
}

/* ---- Listening ---- */

static void on_connected(void *self);

static void after_pause(ewi_timer *timer)
{
    on_connected(EWI_OWNER(timer, ewi_server, waiting.pause));
}

/* The oldest visitor makes room, so that those who say nothing cannot keep the client out. */
static void on_connected(void *self)
{
    ewi_server *server = self;
    ewi_waiting *waiting = &server->waiting;
    ew_runtime *runtime = ew_op_runtime(server->op);
    int fd = ewi_rendezvous_accept(ewi_port_fd(waiting->listener));
    if (fd < 0 && errno != EAGAIN && errno != EACCES && errno != ECONNABORTED) {
        ewi_timer_set(&runtime->timers, &waiting->pause, ewi_deadline_after(ACCEPT_PAUSE_MS),
                      after_pause);
        return;
    }
    ewi_port_await(waiting->listener, EWI_READABLE, on_connected, server);
    if (fd < 0)
        return;
    ewi_visitor *visitor = &waiting->visitors[waiting->next_visitor++ % EWI_VISITORS];
    dismiss(visitor);
    visitor->server = server;
    visitor->port = ewi_port_new(runtime, fd, EWI_PORT_SOCKET);
    if (visitor->port)
        ewi_port_await(visitor->port, EWI_READABLE, on_packet, visitor);
    else
        close(fd);
}

static bool make_token(char token[EWI_WIRE_TOKEN_LENGTH + 1])
{
    uint64_t bits[2];
    if (getentropy(bits, sizeof bits) != 0)
        return false;
    snprintf(token, EWI_WIRE_TOKEN_LENGTH + 1, "%016" PRIx64 "%016" PRIx64, bits[0], bits[1]);
    return true;
}

bool ewi_waiting_start(ewi_server *server, uint64_t resume_ms, ew_op *scratch)
{
    const ew_serve_args *args = ew_op_args(server->op);
    ewi_waiting *waiting = &server->waiting;
    ewi_tokens *tokens = &waiting->tokens;
    if (!args->max_resume_ms) {
        ew_op_set_error(scratch, EW_UNSUPPORTED, 0, "this server does not allow a resume");
        return false;
    }
    waiting->limit_ms = resume_ms < args->max_resume_ms ? resume_ms : args->max_resume_ms;
    bool made = make_token(tokens->name) && make_token(tokens->secret) && make_token(tokens->proof);
    int fd = made ? ewi_rendezvous_listen(tokens->name) : -1;
    waiting->listener = fd >= 0 ? ewi_port_new(ew_op_runtime(scratch), fd, EWI_PORT_SOCKET) : NULL;
    if (!waiting->listener) {
        ew_op_set_error(scratch, EW_OK, errno, "the server cannot listen for a resume");
        if (fd >= 0)
            close(fd);
        return false;
    }
    ewi_port_await(waiting->listener, EWI_READABLE, on_connected, server);
    if (ewi_link_make_resumable(server->link))
        return true;
    ew_op_set_error(scratch, EW_NO_MEMORY, 0, "the server is out of memory");
    return false;
}

void ewi_waiting_stop(ewi_server *server)
{
    ewi_waiting *waiting = &server->waiting;
    ewi_waiting_received(server);
    ewi_timer_clear(&ew_op_runtime(server->op)->timers, &waiting->pause);
    ewi_port_release(waiting->listener);
    waiting->listener = NULL;
    for (size_t i = 0; i < EWI_VISITORS; i++)
        dismiss(&waiting->visitors[i]);
    if (waiting->lender)
        ewi_port_await(waiting->lender, EWI_READABLE, NULL, NULL);
}

void ewi_waiting_release_lender(ewi_server *server)
{
    ewi_port_release(server->waiting.lender);
    server->waiting.lender = NULL;
}
