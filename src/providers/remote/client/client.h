/* What the parts of the remote provider share. A client is the `self` of a remote world. */
#ifndef EWI_PROVIDERS_REMOTE_CLIENT_CLIENT_H
#define EWI_PROVIDERS_REMOTE_CLIENT_CLIENT_H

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

struct ewi_client {
    ew_runtime *runtime;
    ewi_limits limits;
    ewi_carrier carrier;
    ewi_greeting greeting;
    ewi_upload upload;
    ewi_link *link; /* NULL once it is lost or closed */
    ewi_pulse *pulse;
    ew_code loss; /* why the link was lost */
    const char *cause;
    uint64_t delivered; /* how much the carrier had taken by then */
    bool carrier_gone;

    ew_op *opening;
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

/* Finishes the opening op, once the answer to the hello is ready. */
void ewi_client_welcome(ewi_client *client);

/* ---- provider.c ---- */

extern const ew_provider ewi_remote_provider;
void ewi_client_free(void *self);

/* Takes the names from the welcome, or records that there was no memory. */
bool ewi_client_note_methods(ewi_client *client, ew_op *op, const char *const *names);

/* Closes the link for that reason, hears the carrier out, and ends all exchanges and then it. */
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
