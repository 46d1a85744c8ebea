/* What the parts of the server share. */
#ifndef EWI_SERVE_SERVER_H
#define EWI_SERVE_SERVER_H

#include "core/method.h"
#include "core/timer.h"
#include "machine/port.h"
#include "providers/remote/link.h"
#include "providers/remote/message.h"
#include "providers/remote/wire.h"
#include "util/list.h"

enum {
    EWI_HANDLE_BUCKETS = 256,
    EWI_VISITORS = 8
};

typedef enum ewi_route {
    EWI_ROUTE_METHOD,
    EWI_ROUTE_FLOW,
    EWI_ROUTE_SHUTDOWN,
    EWI_ROUTE_SESSION
} ewi_route;

typedef struct ewi_server ewi_server;

/* One HTTP/2 stream. It is freed when that closes. */
typedef struct ewi_wire_request {
    ewi_server *server;
    ewi_list link;
    ewi_list turn; /* among those that wait to start on one handle */
    int32_t id;
    ewi_route route;
    const ewi_method *method; /* NULL if the path names none */
    uint64_t handle;
    ewi_incoming body;
    bool headed;      /* its headers have come */
    bool whole;       /* the client has sent all of it */
    bool gap_follows; /* the write that was next on its handle has been reset */
    ew_code stop;     /* a cancel that came before it started */
    ew_op *pending;
    ew_op *settled; /* retained while its bytes are being sent */
    ewi_outgoing reply;
    bool drained;  /* a flow has met the end, or a failure, ... */
    bool orphaned; /* ... such as that its handle is gone */
} ewi_wire_request;

/* A handle that the client knows by its number. */
typedef struct ewi_lent {
    ewi_list link;
    uint64_t id;
    int32_t origin; /* the request that published it */
    ew_handle *handle;
    ewi_list turns;
} ewi_lent;

/* Another server, which has connected to pass on a client that has come back. */
typedef struct ewi_visitor {
    ewi_server *server;
    ewi_port *port; /* NULL for none */
    bool admitted;  /* its descriptors are awaited */
    uint64_t attempt;
    uint64_t received;
} ewi_visitor;

/* What lets a server wait for its client. */
typedef struct ewi_waiting {
    uint64_t limit_ms;
    ewi_tokens tokens;
    ewi_port *listener;
    ewi_timer pause;
    ewi_visitor visitors[EWI_VISITORS];
    size_t next_visitor;
    ewi_port *lender; /* the visitor whose descriptors are the carrier */
    uint64_t attempt; /* the one that brought those */
    bool counting;    /* the client is taken to be away */
} ewi_waiting;

struct ewi_server {
    ew_op *op;
    ew_world *ceiling;
    ew_world *world; /* once the session has begun: the ceiling, or a narrower one of our own */
    ewi_link *link;
    uint64_t max_message_bytes;
    ewi_wire_request *session;
    bool greeted; /* the hello has come */
    bool shutdown_asked;
    ewi_list requests;
    ewi_list handles[EWI_HANDLE_BUCKETS];
    uint64_t last_handle;
    int fds[2];
    int fd_flags[2];
    ewi_waiting waiting;
    ewi_incoming attach; /* of a client that has come back for another server */
    ewi_port *other;     /* that server */
};

/* ---- serve.c ---- */

/* Runs `method` at once, in an op that lends memory and records a failure. Release the op. */
ew_op *ewi_server_scratch(ewi_server *server, ew_method method, void *self);

/* Closes all that the client has, shuts the worlds down, and settles the op. */
void ewi_server_end(ewi_server *server);

/* ---- waiting.c ---- */

/* Makes the link resumable, and listens. Otherwise records why not in `scratch`. */
bool ewi_waiting_start(ewi_server *server, uint64_t resume_ms, ew_op *scratch);

/* The events of the link. */
void ewi_waiting_dropped(void *self, const char *cause);
void ewi_waiting_silent(void *self, const char *cause);
void ewi_waiting_received(void *self);

/* Admits no one from now on. The lender is let go only by the second, so that its carrier lasts
 * until the world is shut down. */
void ewi_waiting_stop(ewi_server *server);
void ewi_waiting_release_lender(ewi_server *server);

/* ---- hand_over.c ---- */

/* With the link closed, passes `server->attach` and the descriptors to the server that it names. */
void ewi_hand_over(ewi_server *server);

/* ---- rendezvous_linux.c. Each gives a socket for packets, or -1 with errno ---- */

int ewi_rendezvous_listen(const char *name);

/* The other end of each of these is the same user. Another user is EACCES. */
int ewi_rendezvous_accept(int listener);
int ewi_rendezvous_connect(const char *name);

/* ---- request.c ---- */

/* The events of the link. */
void *ewi_request_opened(void *self, int32_t id);
void ewi_request_header(void *stream, const char *name, const char *value);
void ewi_request_headers_came(void *stream);
bool ewi_request_data(void *stream, const uint8_t *data, size_t length);
void ewi_request_ended(void *stream);
void ewi_request_closed(void *stream, bool reset);

void ewi_request_start(ewi_wire_request *request);
void ewi_request_free(ewi_wire_request *request);

/* Makes `op` the pending one. `next` gets it once it has settled, or NULL at once. */
void ewi_request_await(ewi_wire_request *request, ew_op *op, ew_callback next);

/* Runs `method` on the request at once, in an op that lends memory for decoding. If the method
 * records a failure in that op, it is the answer. */
void ewi_request_decode(ewi_wire_request *request, ew_method method);

/* ---- reply.c. The request may be freed by the time that any of these returns ---- */

/* `result` must last as long as the request. `type` may be NULL. */
void ewi_reply(ewi_wire_request *request, const ewi_outcome *outcome, const ew_type *type,
               const void *result);
void ewi_reply_with_outcome(ewi_wire_request *request, const ew_op *op);
void ewi_refuse(ewi_wire_request *request, ew_code code, const char *message);

/* Sends the response's headers, with `body` to supply the rest. */
void ewi_respond(ewi_wire_request *request, nghttp2_data_source_read_callback body);

/* ---- dispatch.c ---- */

void ewi_dispatch(ewi_wire_request *request);

/* ---- flow.c ---- */

void ewi_flow_start(ewi_wire_request *request);

/* ---- handles.c ---- */

ewi_lent *ewi_lent_find(ewi_server *server, uint64_t id);

/* Takes all the handles of the request's settled op, or none if memory runs out. */
bool ewi_lend(ewi_wire_request *request, ew_op *op, ewi_handle_ids *ids);

/* Notes that a request will never reach the world. */
void ewi_lent_skip(const ewi_wire_request *request);

/* Starts the requests at the front of a handle's queue that are whole. */
void ewi_lent_advance(ewi_server *server, uint64_t id);
void ewi_lent_close(ewi_lent *lent);

/* Closes those that one request published or, with 0, all. */
void ewi_lent_close_from(ewi_server *server, int32_t origin);

/* ---- session.c ---- */

void ewi_session_data(ewi_wire_request *session, const uint8_t *data, size_t length);

/* ---- narrow.c ---- */

/* Whether the client asks for a world that differs from the server's. */
bool ewi_hello_narrows(const ewi_hello *hello);

/* Starts to open that world. Otherwise NULL, with the reason recorded in `scratch`. */
ew_op *ewi_narrow_open(ew_world *ceiling, const ewi_hello *hello, ew_op *scratch);

/* NULL if the one policy allows no more than the other; else how it does. Both are a world's. */
const char *ewi_policy_excess(const ew_policy *policy, const ew_policy *ceiling);

/* A server's ceiling, as it is compared with another's. It borrows from the world. */
ew_policy ewi_ceiling_of(ew_world *ceiling);

/* As ewi_policy_excess, for the server's world and such a ceiling, which it was not opened under.
 */
const char *ewi_server_excess(const ewi_server *server, const ew_policy *ceiling);

#endif
