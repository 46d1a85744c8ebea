/* JSON-RPC 2.0 on stdin and stdout, a message a line, for the commands that serve a client.
 *
 * Requests are taken on the main thread, which holds the transport's lock except while it sleeps.
 * A thread that has an answer can enter and send it, which spares waking the main one only for it
 * to wake the client. Neither direction ever blocks. While answers wait for a slow client, no
 * further request is taken, so memory stays bounded. */
#ifndef CLI_RPC_TRANSPORT_H
#define CLI_RPC_TRANSPORT_H

#include "cli.h"
#include "util/json_writer.h"
#include "util/list.h"

enum {
    CLI_RPC_PARSE_ERROR = -32700,
    CLI_RPC_INVALID_REQUEST = -32600,
    CLI_RPC_NO_METHOD = -32601,
    CLI_RPC_INVALID_PARAMS = -32602,
    CLI_RPC_FAILED = -32000,
    CLI_RPC_MAX_MESSAGE = 128 << 20
};

/* A well-formed request or notification. It is lent for the handler's call. */
typedef struct cli_request {
    ewi_jtext message;
    ewi_jtext id; /* none in a notification */
    ewi_jtext method;
    ewi_jtext params;    /* may be none */
    const char *content; /* the raw bytes after the line, or NULL */
    size_t content_length;
} cli_request;

typedef struct cli_service {
    void *self;
    void (*request)(void *self, const cli_request *request);
    bool (*idle)(void *self); /* no request is waiting for its answer */
    bool (*full)(void *self); /* it can take no more requests for now; may be NULL */
    void (*cancel_all)(void *self);
    void (*cancel_waits)(void *self); /* the input has ended; may be NULL */
    /* Sends what was left for the main thread, and returns whether there was any; may be NULL. */
    bool (*deliver)(void *self);
    bool takes_content; /* a request's "content" announces raw bytes */
} cli_service;

/* What has been read and not yet handled. */
typedef struct cli_input {
    int fd;
    ewi_buffer bytes;
    size_t start;   /* of the next message */
    size_t scanned; /* how far past `start` there is no newline */
    size_t needed;  /* the whole length of a message whose content is still coming */
    uint64_t skip;  /* bytes of refused content that are still to come */
    bool skip_line; /* the rest of a refused line is still to come */
    bool ended;
} cli_input;

/* What is still to be written. */
typedef struct cli_output {
    int fd;
    ewi_list queue;
    size_t bytes;
    int error; /* once it is set, all output is dropped */
    bool widened;
} cli_output;

typedef struct cli_transport {
    cli_context *cli;
    const cli_service *service;
    uint64_t max_message_bytes;
    cli_input input;
    cli_output output;
    int flags[2]; /* of the two descriptors, as they were */
    pthread_mutex_t lock;
    pthread_t main_thread;
    int wake[2];
    bool awaits_answers; /* the main thread sleeps until there is room, or all is answered */
} cli_transport;

/* Moves stdin and stdout out of the reach of children, so call it before the world opens. From then
 * on, errors that are reported go to stderr. False once it has reported why not. */
bool cli_transport_open(cli_transport *transport, cli_context *cli, uint64_t max_message_bytes);
void cli_transport_close(cli_transport *transport);

/* Serves until the client has gone or a signal comes. Once the input has ended, pending requests
 * have until a second after the last of them to finish, and are then cancelled. Returns the exit
 * status once all have settled. */
int cli_transport_serve(cli_transport *transport, const cli_service *service);

/* Another thread brackets its sending, and its use of the service's state, with these. One that
 * holds a runtime's lock may only try, since the main thread takes that lock inside this one. */
void cli_transport_enter(cli_transport *transport);
bool cli_transport_try_enter(cli_transport *transport);
void cli_transport_leave(cli_transport *transport);

/* Has the main thread call the service's `deliver`. Any thread. */
void cli_transport_wake(cli_transport *transport);

/* ---- Sending (output.c) ---- */

/* Starts a message, with `id` unless that is none. */
ewi_json cli_message_begin(ewi_jtext id);

/* Bytes to follow a message's line. `done` runs once the message is written or dropped. */
typedef struct cli_trailer {
    const void *content;
    size_t length;
    void (*done)(void *user);
    void *user;
} cli_trailer;

/* Ends the message, takes its memory and queues it. `trailer` may be NULL. If memory ran out the
 * client would wait for ever, so the transport ends instead. */
void cli_message_send(cli_transport *transport, ewi_json *message, const cli_trailer *trailer);

/* Opens the members "error" and its "data", and fills in what every error has. */
void cli_message_open_error(ewi_json *message, int number, ew_code code, ew_effect effect,
                            const char *text);

/* Sends a whole error about a request that had no effect. With no `id`, it is null. */
void cli_send_error(cli_transport *transport, ewi_jtext id, int number, ew_code code,
                    const char *format, ...) __attribute__((format(printf, 5, 6)));

/* ---- Between the transport's own files ---- */

/* Reads what is there. */
void cli_input_read(cli_transport *transport);

/* Handles the next message, and returns false if none is whole yet. */
bool cli_input_step(cli_transport *transport);

/* Writes as much as goes. */
void cli_output_flush(cli_output *output);
void cli_output_drop(cli_output *output, int error);

/* Gives a pipe or a socket room for bulk data, if it can (pipe_linux.c). */
void cli_widen(int fd);

#endif
