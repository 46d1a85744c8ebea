/* Opening a remote world: the carrier, the greeting, the hello and its answer. */
#include "providers/remote/client/client.h"

#include "catalog/methods.h"
#include "providers/methods.h"
#include "providers/remote/api.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_MAX_OPS = 4096,
    MOST_MAX_OPS = 8192,
    DEFAULT_CONNECT_MS = 30000,
    DEFAULT_WINDOW = 1 << 20,
    LEAST_WINDOW = 64 << 10
};

/* ---- Failing. The op settles only once the carrier is gone, and has had its say ---- */

static void report_failure(void *self)
{
    ewi_client *client = self;
    const ewi_greeting *greeting = &client->greeting;
    char words[sizeof client->carrier.words + sizeof greeting->banner + 200];
    snprintf(words, sizeof words, "%s", client->cause);
    ewi_append_words(words, sizeof words, client->carrier.words, strlen(client->carrier.words));
    if (greeting->state != EWI_GREETING_FOUND)
        ewi_append_words(words, sizeof words, greeting->banner, strlen(greeting->banner));
    const ew_remote_args *args = ew_op_args(client->opening);
    ew_op_fail(client->opening, client->loss, 0, "%s%s: %s", args->host ? "ssh " : "remote",
               args->host ? args->host : "", words);
    ewi_client_free(client);
}

/* A failure that is already recorded in the op stands. */
static void fail(ewi_client *client, ew_code code, const char *cause)
{
    ew_op_set_effect(client->opening, EW_EFFECT_NONE);
    ew_op_on_stop(client->opening, NULL, NULL);
    ew_op_set_timer(client->opening, 0, NULL, NULL);
    ewi_client_hang_up(client, code, cause, report_failure);
}

/* From inside the link's events, which must not free the client. */
static void fail_later(void *self)
{
    ewi_client *client = self;
    ewi_link_fail(client->link, EW_CLOSED, "the world did not open");
}

static void on_stop(ew_op *op, void *client)
{
    fail(client, ew_op_check_stop(op), "stopped");
}

static void on_timeout(ew_op *op, void *client)
{
    (void)op;
    fail(client, EW_TIMED_OUT, "no server answered within connect_ms");
}

static void on_lost(void *self, ew_code code, const char *cause)
{
    ewi_client *client = self;
    bool never_greeted = code == EW_DISCONNECTED && client->greeting.state == EWI_GREETING_AWAITED;
    if (client->opening)
        fail(client, code, never_greeted ? "no server answered" : cause);
    else
        ewi_client_hang_up(client, code, cause, ewi_client_carrier_gone);
}

/* ---- The handshake ---- */

static bool publish(ewi_client *client, ew_op *op, const ewi_welcome *welcome)
{
    ew_info info = welcome->info ? *welcome->info : (ew_info){0};
    if (!ewi_result_complete(&ewi_info_type, &info) || !info.policy->workspace ||
        welcome->max_message_bytes < EWI_WIRE_LEAST_MESSAGE) {
        ew_op_set_error(op, EW_PROTOCOL, 0, "remote: the server's description cannot be right");
        return false;
    }
    if (welcome->max_message_bytes < client->limits.max_message_bytes)
        client->limits.max_message_bytes = welcome->max_message_bytes;
    if (!ewi_client_note_methods(client, op, welcome->methods))
        return false;
    info.label = ((const ew_remote_args *)ew_op_args(op))->host ? "ssh" : "remote";
    return ew_op_publish_world(op, &ewi_remote_provider, client, &info) == EW_OK;
}

void ewi_client_welcome(ewi_client *client)
{
    ew_op *op = client->opening;
    ewi_outcome outcome;
    ewi_welcome welcome = {.size = sizeof welcome};
    if (!ewi_answer_decode(op, &client->welcome, EWI_ENDED_CLEANLY, &outcome) ||
        ewi_outcome_record(&outcome, op) != EW_OK ||
        ewi_incoming_decode(&client->welcome, op, "result", &ewi_welcome_type, &welcome, false) !=
            EW_OK ||
        ew_op_check_stop(op) != EW_OK || !publish(client, op, &welcome)) {
        fail_later(client);
        return;
    }
    ewi_op_offer_tools(op, ewi_client_send_run);
    ewi_incoming_free(&client->welcome);
    client->opening = NULL;
    ew_op_settle(op);
}

/* A threaded runtime's loop never waits for the host, so only an attached one needs the pulse. */
static bool keep_alive(ewi_client *client)
{
    ewi_link_set_lease(client->link, client->limits.lease_ms);
    if (ew_runtime_fd(client->runtime) >= 0)
        return true;
    client->pulse = ewi_pulse_start(client->link, client->limits.lease_ms);
    if (!client->pulse)
        ew_op_set_error(client->opening, errno == ENOMEM ? EW_NO_MEMORY : EW_LIMIT, errno,
                        "remote: the heartbeat thread");
    return client->pulse != NULL;
}

static void say_hello(ewi_client *client)
{
    const ew_remote_args *args = ew_op_args(client->opening);
    const ewi_hello *hello = EW_ARGS(
        ewi_hello, .version = EWI_WIRE_VERSION, .lease_ms = client->limits.lease_ms,
        .max_message_bytes = client->limits.max_message_bytes, .cwd = args->cwd,
        .policy = args->policy, .default_policy = args->default_policy, .env_drop = args->env_drop,
        .env_keep = args->env_keep, .proxy = args->proxy, .spill_bytes = args->spill_bytes);
    ewi_link_begin(client->link, "", (uint32_t)client->limits.window_bytes);
    if (ewi_session_start(client, client->opening, hello) && keep_alive(client))
        ewi_link_flush(client->link, 0);
    else
        fail_later(client);
}

/* An upload that advances is not timed out. */
static void hear_report(ewi_client *client)
{
    bool heeded =
        ewi_upload_hear(&client->upload, client->greeting.line + strlen(EWI_UPLOAD_REPORT));
    ewi_greeting_go_on(&client->greeting, heeded);
    if (heeded)
        ew_op_set_timer(client->opening, client->limits.connect_ms, on_timeout, client);
}

/* Nothing is sent unasked before the greeting: until then, the reader might be a login shell. */
static size_t on_prelude(void *self, const uint8_t *data, size_t length)
{
    ewi_client *client = self;
    size_t taken = ewi_greeting_scan(&client->greeting, data, length);
    while (client->greeting.state == EWI_GREETING_REPORT) {
        hear_report(client);
        taken += ewi_greeting_scan(&client->greeting, data + taken, length - taken);
    }
    switch (client->greeting.state) {
    case EWI_GREETING_AWAITED:
    case EWI_GREETING_REPORT:
        break;
    case EWI_GREETING_FOUND:
        ewi_upload_stop(&client->upload);
        say_hello(client);
        break;
    case EWI_GREETING_OTHER_VERSION:
        ewi_link_fail(client->link, EW_UNSUPPORTED, "the server does not speak wire version 1");
        break;
    case EWI_GREETING_MANGLED:
        ewi_link_fail(client->link, EW_PROTOCOL, "the carrier changes bytes, as a terminal does");
        break;
    case EWI_GREETING_OVERDUE:
        ewi_link_fail(client->link, EW_PROTOCOL, "over 64 KiB came ahead of the server's greeting");
        break;
    }
    return taken;
}

static const ewi_link_events link_events = {.prelude = on_prelude,
                                            .header = ewi_exchange_header,
                                            .data = ewi_exchange_data,
                                            .headers_sent = ewi_exchange_sent,
                                            .closed = ewi_exchange_closed,
                                            .received = ewi_flows_serve,
                                            .lost = on_lost};

/* ---- Starting ---- */

static void on_started(void *self, ew_op *failure, int input_fd, int output_fd)
{
    ewi_client *client = self;
    if (input_fd < 0)
        ew_op_set_error(client->opening, ew_op_code(failure), 0, "starting the carrier: %s",
                        ew_op_message(failure));
    else
        client->link = ewi_link_new(client->opening, input_fd, output_fd, &link_events, client);
    if (!client->link)
        fail(client, EW_IO, "no link");
    else if (ewi_wants_upload(ew_op_args(client->opening)))
        ewi_upload_start(&client->upload, client->opening, output_fd, fail_later, client);
}

static bool set_limit(ew_op *op, const char *name, uint64_t *value, uint64_t fallback,
                      uint64_t least, uint64_t most)
{
    if (*value == 0)
        *value = fallback;
    if (*value >= least && *value <= most)
        return true;
    ew_op_set_error(op, EW_INVALID, 0, "remote: `%s` must be from %" PRIu64 " to %" PRIu64, name,
                    least, most);
    return false;
}

static bool set_limits(ew_op *op, ewi_limits *limits)
{
    const ew_remote_args *args = ew_op_args(op);
    *limits = (ewi_limits){args->max_ops, args->connect_ms, args->lease_ms, args->max_message_bytes,
                           args->window_bytes};
    return set_limit(op, "max_ops", &limits->max_ops, DEFAULT_MAX_OPS, 1, MOST_MAX_OPS) &&
           set_limit(op, "connect_ms", &limits->connect_ms, DEFAULT_CONNECT_MS, 1, INT64_MAX) &&
           set_limit(op, "lease_ms", &limits->lease_ms, EWI_WIRE_DEFAULT_LEASE_MS,
                     EWI_WIRE_LEAST_LEASE_MS, INT32_MAX) &&
           set_limit(op, "max_message_bytes", &limits->max_message_bytes, EWI_WIRE_DEFAULT_MESSAGE,
                     EWI_WIRE_LEAST_MESSAGE, INT64_MAX) &&
           set_limit(op, "window_bytes", &limits->window_bytes, DEFAULT_WINDOW, LEAST_WINDOW,
                     EWI_WIRE_OPEN_WINDOW);
}

/* NULL with the op settled on failure. */
static ewi_client *new_client(ew_op *op)
{
    ewi_limits limits;
    ewi_client *client = set_limits(op, &limits) ? calloc(1, sizeof *client) : NULL;
    if (!client) {
        ew_op_fail(op, EW_NO_MEMORY, 0, "remote: out of memory");
        return NULL;
    }
    client->runtime = ew_op_runtime(op);
    client->limits = limits;
    client->opening = op;
    ewi_list_init(&client->exchanges);
    ewi_list_init(&client->fed_flows);
    ew_op_on_stop(op, on_stop, client);
    ew_op_set_timer(op, limits.connect_ms, on_timeout, client);
    return client;
}

void ewi_remote_open(void *unused, ew_op *op)
{
    (void)unused;
    ewi_command command = ewi_carrier_command(op);
    ewi_client *client = command.argv ? new_client(op) : NULL;
    if (client)
        ewi_carrier_start(&client->carrier, client->runtime, command, on_started, client);
    else
        ew_op_settle(op);
}

static void open_on_descriptors(void *descriptors, ew_op *op)
{
    const int *fds = descriptors;
    ewi_client *client = new_client(op);
    if (client)
        on_started(client, NULL, fds[0], fds[1]);
}

ew_op *ewi_remote_attach(ew_runtime *runtime, const ew_remote_args *args, int input_fd,
                         int output_fd)
{
    int fds[] = {input_fd, output_fd};
    return ew_runtime_call(runtime, &ewi_remote_methods[0]->type, open_on_descriptors, fds, args,
                           NULL);
}
