/* What the parts of the remote provider share. A client is the `self` of a remote world. */
#ifndef EWI_PROVIDERS_REMOTE_CLIENT_CLIENT_H
#define EWI_PROVIDERS_REMOTE_CLIENT_CLIENT_H

#include "core/timer.h"
#include "providers/remote/client/carrier.h"
#include "providers/remote/client/greeting.h"
#include "providers/remote/client/upload.h"
#include "providers/remote/link.h"
#include "providers/remote/message.h"
#include "providers/remote/pulse.h"
#include "providers/remote/wire.h"
#include "util/turns.h"

#include <execworld/remote.h>

typedef struct ewi_client ewi_client;
typedef struct ewi_exchange ewi_exchange;
typedef struct ewi_flow ewi_flow;

typedef enum ewi_ending {
    EWI_ENDED_CLEANLY,
    EWI_ENDED_BY_RESET,
    EWI_ENDED_BY_LOSS
} ewi_ending;

typedef struct ewi_exchange_kind {
    nghttp2_data_source_read_callback body; /* NULL for none */
    bool (*data)(ewi_exchange *exchange, const uint8_t *data, size_t length);
    void (*trailer)(ewi_exchange *exchange, const char *outcome); /* optional */
    void (*ended)(ewi_exchange *exchange, ewi_ending ending);
    bool paced; /* its credit follows the reader */
} ewi_exchange_kind;

/* One request and its response: an HTTP/2 stream. */
struct ewi_exchange {
    const ewi_exchange_kind *kind;
    ewi_client *client;
    ewi_list link;
    int32_t id;
};

/* Each class of op has a limit of its own, so that none can crowd another out. */
typedef enum ewi_class {
    EWI_CLASS_WORLD,
    EWI_CLASS_HANDLE,
    EWI_CLASS_URGENT,
    EWI_CLASS_RUN,
    EWI_CLASS_UNCOUNTED, /* bounded only by the link's streams */
    EWI_CLASS_COUNT
} ewi_class;

/* Who gets the last of the link's streams. */
typedef enum ewi_priority {
    EWI_PRIORITY_NEW,     /* new work */
    EWI_PRIORITY_STARTED, /* what it takes to see started work through */
    EWI_PRIORITY_URGENT
} ewi_priority;

/* A handle of the far side's. */
typedef struct ewi_proxy {
    ewi_client *client;
    uint64_t id;
    ewi_list calls; /* in the order issued */
    ewi_list reads;
    ewi_flow *flow;
    bool file; /* a streamed file */
} ewi_proxy;

/* From ew_remote_args, with the defaults filled in. */
typedef struct ewi_limits {
    uint64_t max_ops;
    uint64_t connect_ms;
    uint64_t lease_ms;
    uint64_t max_message_bytes;
    uint64_t window_bytes;
} ewi_limits;

/* What to do on the way to a server: for the first carrier, or for a later one. */
typedef struct ewi_dial_kind {
    void (*greeted)(ewi_client *client);
    void (*answered)(ewi_client *client, const char *answer); /* NULL if none is expected */
    /* It may be inside the link's events. `cause` is static. */
    void (*failed)(ewi_client *client, ew_code code, const char *cause);
} ewi_dial_kind;

/* In place of a carrier's program: gives a socket that leads to a server, or -1. The client closes
 * it. */
typedef struct ewi_dialler {
    int (*connect)(void *user);
    void *user;
} ewi_dialler;

typedef struct ewi_resume {
    ew_op *settings; /* holds the world's ew_remote_args; NULL without resume_ms */
    ewi_tokens tokens;
    uint64_t limit_ms;
    uint64_t attempts;
    uint64_t carried;  /* both ways, by the last drop */
    uint64_t pause_ms; /* before the next attempt */
    bool down;
    ewi_timer retry;
    ewi_timer deadline;
    char failure[400]; /* of the last attempt */
    char verdict[480];
} ewi_resume;

struct ewi_client {
    ew_runtime *runtime;
    ew_world *world; /* once it has opened */
    ewi_limits limits;
    ewi_dialler dialler;
    /* The server may be a descendant of the first carrier, so that is not ended before the world.
     */
    ewi_carrier first_carrier;
    ewi_carrier later_carrier;
    ewi_carrier *carrier; /* the newest */
    const ewi_dial_kind *dial;
    ew_op *dialling; /* the op that opens the world, or an attempt to resume it */
    ewi_greeting greeting;
    bool greeted;
    ewi_upload upload;
    ewi_resume resume;
    ewi_link *link; /* NULL once it is lost or closed */
    ewi_pulse *pulse;
    ew_code loss; /* why the link was lost */
    const char *cause;
    uint64_t delivered; /* how much the carrier had taken by then */
    void (*hung_up)(void *client);
    bool carrier_gone;

    ew_op *shutdown;
    bool shutdown_answered;

    ewi_exchange session;
    ewi_incoming welcome;
    bool welcomed;
    bool runs_whole;    /* the server has "run" */
    bool *provided;     /* for each method of the catalogue, whether the server has it */
    ewi_buffer notices; /* what is still to be sent on the session's stream */
    size_t notice_rooms;

    ewi_turns changes; /* to files, until their requests have been sent */
    ewi_list exchanges;
    size_t exchange_count;
    size_t calls[EWI_CLASS_COUNT];
    ewi_list fed_flows; /* those that got something in this batch of input */
};

/* ---- open.c ---- */

/* As ew_remote_open, on descriptors that already lead to a server. They stay the caller's. */
ew_op *ewi_remote_attach(ew_runtime *runtime, const ew_remote_args *args, int input_fd,
                         int output_fd);

/* The same with a dialler, whose `user` must outlive the world. */
ew_op *ewi_remote_dial(ew_runtime *runtime, const ew_remote_args *args, ewi_dialler dialler);

/* Finishes the opening op, once the answer to the hello is ready. */
void ewi_client_welcome(ewi_client *client);

/* The link's event. */
void ewi_client_lost(void *self, ew_code code, const char *cause);

/* ---- dial.c ---- */

/* Readies the client to look for a server's greeting, under `op`. That has the world's arguments,
 * records failures, and lends its hook and its timer. */
void ewi_client_prepare_dial(ewi_client *client, ew_op *op, const ewi_dial_kind *kind);

/* Then one of these: starts `client->carrier`, or takes descriptors that stay the caller's. */
void ewi_client_dial(ewi_client *client);
void ewi_client_take_carrier(ewi_client *client, int input_fd, int output_fd);

/* Appends what the carrier and the far side have said to a string. */
void ewi_client_append_words(const ewi_client *client, char *text, size_t capacity);

/* ---- resume.c ---- */

/* Before the hello, and after the welcome. Each returns false with the failure recorded. */
bool ewi_resume_prepare(ewi_client *client);
bool ewi_resume_agree(ewi_client *client, const ewi_welcome *welcome);

/* The link's event. */
void ewi_resume_dropped(void *self, const char *cause);

/* For a shutdown: if the link is down, tries at once, and not for long. */
void ewi_resume_hurry(ewi_client *client);

/* Makes no further attempt. */
void ewi_resume_stop(ewi_client *client);

/* ---- provider.c ---- */

extern const ew_provider ewi_remote_provider;
void ewi_client_free(void *self);

/* Takes the names from the welcome, or records that there was no memory. */
bool ewi_client_note_methods(ewi_client *client, ew_op *op, const char *const *names);

/* Closes the link for that reason, hears the carrier out, and ends all exchanges and carriers. */
void ewi_client_hang_up(ewi_client *client, ew_code code, const char *cause,
                        void (*ended)(void *client));

/* The `ended` for a world that has opened. */
void ewi_client_carrier_gone(void *self);

/* Takes the next step of a shutdown, if one is due. */
void ewi_client_advance(ewi_client *client);

/* Records why an op gets no answer. */
void ewi_client_record_loss(const ewi_client *client, ew_op *op, bool sent);

/* Publishes proxies for all the handles, or returns false with the failure recorded. */
bool ewi_proxies_publish(ewi_client *client, ew_op *op, const ewi_handle_ids *handles);

/* ---- exchange.c ---- */

/* `handle` is 0 for none. Failure is recorded in `op`. Flush the link afterwards. */
bool ewi_exchange_start(ewi_exchange *exchange, ew_op *op, const char *name, uint64_t handle,
                        ewi_priority priority);
void ewi_exchange_end(ewi_exchange *exchange, ewi_ending ending);

/* The events of the link. */
void ewi_exchange_header(void *stream, const char *name, const char *value);
bool ewi_exchange_data(void *stream, const uint8_t *data, size_t length);
void ewi_exchange_sent(void *stream);
void ewi_exchange_closed(void *stream, bool reset);

/* Decodes the outcome in an answer, or records why not. */
bool ewi_answer_decode(ew_op *op, const ewi_incoming *answer, ewi_ending ending,
                       ewi_outcome *outcome);

/* ---- session.c ---- */

/* Sends the hello, or returns false with the failure recorded in `op`. */
bool ewi_session_start(ewi_client *client, ew_op *op, const ewi_hello *hello);

/* Cancelling and closing cannot fail, so the room for each such notice is taken in advance. */
bool ewi_notices_reserve(ewi_client *client, size_t count);
void ewi_notices_unreserve(ewi_client *client, size_t count);

/* Queues {"verb":number}, with a "reason" unless that is EW_OK. */
void ewi_notice(ewi_client *client, const char *verb, uint64_t number, ew_code reason);
void ewi_notices_send(ewi_client *client);

/* ---- call.c ---- */

/* Carries out a method on the far side. `proxy` is NULL for one of the world's. Returns false if
 * the op was refused here, so that the server will never hear of it. */
bool ewi_call_start(ewi_client *client, ewi_proxy *proxy, ew_op *op, ewi_class kind);

/* Asks for the world's shutdown, and records the answer in its op without settling it. */
void ewi_call_shutdown(ewi_client *client);

/* ---- run.c ---- */

/* Takes over the op of an ew_run, or returns false. */
bool ewi_client_send_run(void *self, ew_op *op);

/* ---- flow.c ---- */

void ewi_flow_read(void *user, ew_op *op);
void ewi_flow_release(ewi_proxy *proxy);
void ewi_flows_serve(void *self);

/* ---- check.c ---- */

/* Whether a result can be handed to a caller that trusts it. `proxy` and `handles` may be NULL. */
bool ewi_result_check(ew_op *op, const ewi_proxy *proxy, bool succeeded,
                      const ewi_handle_ids *handles);
void ewi_result_clear(ew_op *op);

#endif
