/* One connection to the proxy. Each direction has a mode, which says what becomes of its bytes.
 *
 *                        from the client          to the client
 *  at first              HEAD                     HELD
 *  while dialling        HELD                     HELD
 *  plain HTTP            BODY, then DROPPED       HEAD, then RELAYED
 *  a tunnel              RELAYED                  RELAYED
 *  ... through a proxy   HELD until its 2xx       HEAD, then RELAYED
 *  refused or failed     DROPPED                  the answer, then ENDING
 *
 * Nothing of the client's goes on unless it belongs to the one request that was checked. The
 * connection is closed when both directions have ENDED. */
#include "core/runtime.h"
#include "sandbox/network/state.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    READ_BYTES = 16 * 1024,
    STEPS_PER_TURN = 8 /* so that one fast connection cannot hold up the loop */
};

typedef enum mode {
    HELD,
    HEAD,
    BODY,
    RELAYED,
    DROPPED,
    ENDING,
    ENDED
} mode;

typedef struct connection connection;

typedef struct flow {
    connection *owner;
    mode mode;
    ewi_port *from;
    ewi_port *to;
    ewi_buffer in; /* read, and not yet dealt with */
    size_t seen;   /* of that, in the search for the end of a head */
    ewi_buffer out;
    size_t sent;
} flow;

struct connection {
    ewi_network *network;
    ewi_list link;
    uint32_t address;
    flow up;   /* from the client */
    flow down; /* to it */
    ewi_http_request request;
    ewi_dial dial;
    ewi_timer timer; /* for its next turn */
    bool orphaned;   /* its command has ended, so nobody waits for an answer */
    bool broken;
    bool moving; /* no callback may free it meanwhile */
};

static ewi_timers *timers(const connection *self)
{
    return &self->network->all->local->runtime->timers;
}

static void release(ewi_port *port, bool reset)
{
    /* A plain close would pass for the end of a response that has no length. */
    if (port && reset)
        setsockopt(ewi_port_fd(port), SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
                   sizeof(struct linger));
    ewi_port_release(port);
}

static void close_connection(connection *self)
{
    ewi_network *network = self->network;
    ewi_list_remove(&self->link);
    ewi_timer_clear(timers(self), &self->timer);
    ewi_dial_stop(&self->dial);
    release(self->up.from, self->broken);
    release(self->up.to, self->broken);
    ewi_buffer_free(&self->up.in);
    ewi_buffer_free(&self->up.out);
    ewi_buffer_free(&self->down.in);
    ewi_buffer_free(&self->down.out);
    free(self);
    network->connection_count--;
    ewi_listener_resume(&network->listener);
}

static void drop_the_rest(flow *up)
{
    up->mode = up->mode == ENDED ? ENDED : DROPPED;
    up->out.length = up->sent = 0;
}

/* The reason is in the status line too, since that is all that most clients show of a CONNECT. */
static void answer(connection *self, unsigned status, const char *subject, const char *reason)
{
    self->broken |= !ewi_buffer_printf(
        &self->down.out,
        "HTTP/1.1 %u %s%s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
        "Connection: close\r\n\r\nsandbox: %s%s\n",
        status, subject, reason, strlen(subject) + strlen(reason) + 10, subject, reason);
    self->down.mode = ENDING;
    drop_the_rest(&self->up);
}

static void refuse(connection *self, const ewi_host *host)
{
    char text[EWI_HOST_TEXT_SIZE];
    ewi_host_format(host, text);
    ewi_network_refused(self->network, self->address, host);
    answer(self, 403, text, " is not an allowed host");
}

static void send_at_once(const ewi_port *port)
{
    setsockopt(ewi_port_fd(port), IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

static void open_tunnel(connection *self)
{
    self->broken |=
        !ewi_buffer_append_text(&self->down.out, "HTTP/1.1 200 Connection established\r\n\r\n");
    self->up.mode = self->down.mode = RELAYED;
}

static void move(void *user);

static void on_dialled(ewi_dial *dial, ewi_port *server, const char *problem)
{
    connection *self = EWI_OWNER(dial, connection, dial);
    self->up.to = self->down.from = server;
    if (dial->refused.literal) {
        refuse(self, &dial->refused);
    } else if (!server) {
        answer(self, 502,
               dial->trusted ? "cannot reach the upstream proxy: " : "cannot connect: ", problem);
    } else {
        send_at_once(server);
        self->down.mode = HEAD;
        if (!self->request.tunnel)
            self->up.mode = BODY;
        else if (!dial->trusted)
            open_tunnel(self);
    }
    if (!self->moving)
        move(self);
}

/* The name is checked before it is resolved, since a lookup alone carries data out. */
static void take_request(connection *self, size_t length)
{
    ewi_http_request *request = &self->request;
    const char *problem = ewi_http_parse_request(self->up.in.data, length, request);
    if (problem) {
        answer(self, 400, "", problem);
        return;
    }
    if (!ewi_hosts_allow(ewi_network_hosts(self->network), &request->host)) {
        refuse(self, &request->host);
        return;
    }
    const ewi_upstream *upstream = ewi_upstream_for(self->network->all, request);
    const char *credentials = !upstream                    ? NULL
                              : upstream->credentials.data ? upstream->credentials.data
                                                           : "";
    self->up.mode = HELD;
    self->broken =
        !ewi_http_forward_request(self->up.in.data, length, request, credentials, &self->up.out);
    self->dial = (ewi_dial){.network = self->broken ? NULL : self->network,
                            .host = upstream ? &upstream->host : &request->host,
                            .trusted = upstream != NULL,
                            .done = on_dialled};
    if (!self->broken)
        ewi_dial_start(&self->dial);
}

static void take_response(connection *self, size_t length)
{
    flow *down = &self->down;
    unsigned status = ewi_http_status(down->in.data, length);
    if (!status) {
        answer(self, 502, "", "the answer is not HTTP");
    } else if (self->request.tunnel && status / 100 == 2) {
        open_tunnel(self);
    } else {
        self->broken = !ewi_http_forward_response(down->in.data, length, &down->out);
        down->mode = status < 200 ? HEAD : RELAYED;
        if (self->request.tunnel)
            drop_the_rest(&self->up);
    }
}

/* Deals with what has been read. False if more is needed first. */
static bool take_input(flow *self)
{
    connection *owner = self->owner;
    size_t length = self->in.length;
    if (self->mode == HEAD) {
        size_t searched = length < EWI_HTTP_HEAD_MAX ? length : EWI_HTTP_HEAD_MAX;
        length = ewi_http_head_length(self->in.data, searched, self->seen);
        self->seen = length ? 0 : searched;
        if (!length && searched < EWI_HTTP_HEAD_MAX)
            return false;
        if (!length)
            answer(owner, self == &owner->up ? 431 : 502, "", "the head is longer than 64 KiB");
        else
            (self == &owner->up ? take_request : take_response)(owner, length);
    } else if (self->mode == BODY) {
        size_t part = ewi_body_take(&owner->request.body, self->in.data, length);
        owner->broken = !ewi_buffer_append(&self->out, self->in.data, part) ||
                        owner->request.body.state == EWI_BODY_BROKEN;
        self->mode = part < length ? DROPPED : BODY;
    } else if (self->mode == RELAYED) {
        owner->broken = !ewi_buffer_append(&self->out, self->in.data, length);
    }
    ewi_buffer_consume(&self->in, length);
    return true;
}

static ssize_t receive(flow *self)
{
    int from = ewi_port_fd(self->from);
    if (self->mode == RELAYED)
        return ewi_relay(self->owner->network->all, from, ewi_port_fd(self->to), &self->out);
    if (!ewi_buffer_reserve(&self->in, READ_BYTES))
        return -ENOMEM;
    ssize_t count = recv(from, self->in.data + self->in.length, READ_BYTES, 0);
    self->in.length += count > 0 ? (size_t)count : 0;
    return count < 0 ? -errno : count;
}

/* False if it must wait. A server may answer and leave before it has read all. */
static bool send_output(flow *self)
{
    ssize_t count =
        ewi_port_write(self->to, self->out.data + self->sent, self->out.length - self->sent);
    if (count == -EAGAIN) {
        ewi_port_await(self->to, EWI_WRITABLE, move, self->owner);
        return false;
    }
    if (count < 0 && self == &self->owner->up)
        drop_the_rest(self);
    else if (count < 0)
        self->owner->broken = true;
    else if ((self->sent += (size_t)count) == self->out.length)
        self->out.length = self->sent = 0;
    return true;
}

/* False if it must wait, or has ended. */
static bool step(flow *self)
{
    connection *owner = self->owner;
    if (self->out.length)
        return self->to && send_output(self);
    if (self->mode == ENDING) {
        if (self->to)
            shutdown(ewi_port_fd(self->to), SHUT_WR);
        self->mode = ENDED;
    }
    if (self->mode == HELD || self->mode == ENDED)
        return false;
    if (self->in.length && take_input(self))
        return true;
    ssize_t count = receive(self);
    if (count == -EAGAIN)
        ewi_port_await(self->from, EWI_READABLE, move, owner);
    else if (count <= 0 && self->mode == HEAD && self == &owner->down)
        answer(owner, 502, "", "the server left without an answer");
    else if (count < 0 || (count == 0 && self->mode == HEAD))
        owner->broken = true;
    else if (count == 0)
        self->mode = ENDING;
    return count != -EAGAIN;
}

static void on_timer(ewi_timer *timer)
{
    move(EWI_OWNER(timer, connection, timer));
}

/* Either direction may set the other going, so both are tried until neither moves. */
static void move(void *user)
{
    connection *self = user;
    bool moved = true;
    self->moving = true;
    for (int turn = 0; moved && !self->broken && turn < STEPS_PER_TURN; turn++) {
        moved = step(&self->up);
        moved = (!self->broken && step(&self->down)) || moved;
    }
    self->moving = false;
    if (self->broken || (self->up.mode == ENDED && (self->down.mode == ENDED || self->orphaned)))
        close_connection(self);
    else if (moved)
        ewi_timer_set(timers(self), &self->timer, uv_hrtime(), on_timer);
}

void ewi_connection_open(ewi_network *network, int fd, uint32_t address)
{
    connection *self = calloc(1, sizeof *self);
    ewi_port *client =
        self ? ewi_port_new(network->all->local->runtime, fd, EWI_PORT_SOCKET) : NULL;
    if (!client) {
        free(self);
        close(fd);
        return;
    }
    *self = (connection){.network = network,
                         .address = address,
                         .up = {.owner = self, .mode = HEAD, .from = client},
                         .down = {.owner = self, .mode = HELD, .to = client}};
    ewi_list_append(&network->connections, &self->link);
    network->connection_count++;
    send_at_once(client);
    move(self);
}

/* What a command sent just before it ended still goes on, if the server is there to take it. */
void ewi_connections_close(ewi_network *network, uint32_t address)
{
    EWI_LIST_EACH (link, &network->connections) {
        connection *self = EWI_OWNER(link, connection, link);
        if (!address)
            close_connection(self);
        else if (self->address == address) {
            self->orphaned = true;
            ewi_timer_set(timers(self), &self->timer, uv_hrtime(), on_timer);
        }
    }
}
