/* Opening a remote world: its limits, the hello and its answer. */
#include "providers/remote/client/client.h"

#include "catalog/methods.h"
#include "core/op.h"
#include "core/world.h"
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
    /* Credit goes back by halves, so this keeps ssh's own window of 2 MiB full. */
    DEFAULT_WINDOW = 4 << 20,
    LEAST_WINDOW = 64 << 10
};

/* ---- Failing. The op settles only once the carrier is gone, and has had its say ---- */

static void report_failure(void *self)
{
    ewi_client *client = self;
    char words[sizeof client->carrier->words + sizeof client->greeting.banner + 200];
    snprintf(words, sizeof words, "%s", client->cause);
    ewi_client_append_words(client, words, sizeof words);
    const ew_remote_args *args = ew_op_args(client->dialling);
    ew_op_fail(client->dialling, client->loss, 0, "%s%s: %s", args->host ? "ssh " : "remote",
               args->host ? args->host : "", words);
    ewi_client_free(client);
}

/* A failure that is already recorded in the op stands. */
static void fail_now(ewi_client *client, ew_code code, const char *cause)
{
    ew_op_set_effect(client->dialling, EW_EFFECT_NONE);
    ew_op_on_stop(client->dialling, NULL, NULL);
    ew_op_set_timer(client->dialling, 0, NULL, NULL);
    ewi_client_hang_up(client, code, cause, report_failure);
}

/* The link's events must not free the client, so where there is a link it reports the failure. */
static void fail(ewi_client *client, ew_code code, const char *cause)
{
    if (client->link)
        ewi_link_fail(client->link, code, cause);
    else
        fail_now(client, code, cause);
}

static void fail_as_recorded(ewi_client *client)
{
    fail(client, EW_CLOSED, "the world did not open");
}

void ewi_client_lost(void *self, ew_code code, const char *cause)
{
    ewi_client *client = self;
    if (!client->world) {
        fail_now(client, code,
                 code == EW_DISCONNECTED && !client->greeted ? "no server answered" : cause);
        return;
    }
    ewi_resume_stop(client);
    ewi_world_set_link(client->world, EW_LINK_LOST, cause);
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
    if (!ewi_client_note_methods(client, op, welcome->methods) ||
        !ewi_resume_agree(client, welcome))
        return false;
    /* The server's world may be remote too, with a lower limit. */
    if (info.max_message_bytes < EWI_WIRE_LEAST_MESSAGE ||
        info.max_message_bytes > client->limits.max_message_bytes)
        info.max_message_bytes = client->limits.max_message_bytes;
    info.label = ((const ew_remote_args *)ew_op_args(op))->host ? "ssh" : "remote";
    return ew_op_publish_world(op, &ewi_remote_provider, client, &info) == EW_OK;
}

void ewi_client_welcome(ewi_client *client)
{
    ew_op *op = client->dialling;
    ewi_outcome outcome;
    ewi_welcome welcome = {.size = sizeof welcome};
    if (!ewi_answer_decode(op, &client->welcome, EWI_ENDED_CLEANLY, &outcome) ||
        ewi_outcome_record(&outcome, op) != EW_OK ||
        ewi_incoming_decode(&client->welcome, op, "result", &ewi_welcome_type, &welcome, false) !=
            EW_OK ||
        ew_op_check_stop(op) != EW_OK || !publish(client, op, &welcome)) {
        fail_as_recorded(client);
        return;
    }
    ewi_op_offer_tools(op, ewi_client_send_run);
    ewi_incoming_free(&client->welcome);
    client->world = op->opened;
    client->world->link_state.resume_ms = client->resume.limit_ms;
    client->dialling = NULL;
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
        ew_op_set_error(client->dialling, errno == ENOMEM ? EW_NO_MEMORY : EW_LIMIT, errno,
                        "remote: the heartbeat thread");
    return client->pulse != NULL;
}

static void say_hello(ewi_client *client)
{
    const ew_remote_args *args = ew_op_args(client->dialling);
    const ewi_hello *hello =
        EW_ARGS(ewi_hello, .version = EWI_WIRE_VERSION, .lease_ms = client->limits.lease_ms,
                .max_message_bytes = client->limits.max_message_bytes, .cwd = args->cwd,
                .policy = args->policy, .default_policy = args->default_policy,
                .env_drop = args->env_drop, .env_keep = args->env_keep, .proxy = args->proxy,
                .spill_bytes = args->spill_bytes, .resume_ms = args->resume_ms);
    if (!ewi_resume_prepare(client)) {
        fail_as_recorded(client);
        return;
    }
    ewi_link_end_prelude(client->link);
    ewi_link_begin(client->link, "", (uint32_t)client->limits.window_bytes);
    if (ewi_session_start(client, client->dialling, hello) && keep_alive(client))
        ewi_link_flush(client->link, 0);
    else
        fail_as_recorded(client);
}

static const ewi_dial_kind first_dial = {.greeted = say_hello, .failed = fail};

/* ---- Starting ---- */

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
    client->carrier = &client->first_carrier;
    ewi_list_init(&client->exchanges);
    ewi_list_init(&client->fed_flows);
    ewi_client_prepare_dial(client, op, &first_dial);
    return client;
}

void ewi_remote_open(void *dialler, ew_op *op)
{
    ewi_client *client = new_client(op);
    if (client && dialler)
        client->dialler = *(ewi_dialler *)dialler;
    if (client)
        ewi_client_dial(client);
}

ew_op *ewi_remote_dial(ew_runtime *runtime, const ew_remote_args *args, ewi_dialler dialler)
{
    return ew_runtime_call(runtime, &ewi_remote_methods[0]->type, ewi_remote_open, &dialler, args,
                           NULL);
}

static void open_on_descriptors(void *descriptors, ew_op *op)
{
    const int *fds = descriptors;
    ewi_client *client = new_client(op);
    if (client)
        ewi_client_take_carrier(client, fds[0], fds[1]);
}

ew_op *ewi_remote_attach(ew_runtime *runtime, const ew_remote_args *args, int input_fd,
                         int output_fd)
{
    int fds[] = {input_fd, output_fd};
    return ew_runtime_call(runtime, &ewi_remote_methods[0]->type, open_on_descriptors, fds, args,
                           NULL);
}
