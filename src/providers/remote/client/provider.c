/* The remote world's vtables, its handles, and its end. */
#include "providers/remote/client/client.h"

#include "catalog/methods.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* After a shutdown the server exits as soon as it sees the link close. */
    GOODBYE_PATIENCE_MS = 5000,
    /* A carrier that has dropped the link is about to exit, and to say why. */
    LOSS_PATIENCE_MS = 2000
};

/* ---- Handles ---- */

static bool is_listed(const char *const *names, const char *name)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

/* A wait does no work, and may be pending for as long as its handle lasts. */
static void on_handle(void *self, ew_op *op)
{
    static const char *const waits[] = {"watch.next",    "process.wait",        "process.output",
                                        "process.ports", "terminal.wait_input", NULL};
    ewi_proxy *proxy = self;
    ewi_call_start(proxy->client, proxy, op,
                   is_listed(waits, ew_op_name(op)) ? EWI_CLASS_UNCOUNTED : EWI_CLASS_HANDLE);
}

static void urgently(void *self, ew_op *op)
{
    ewi_proxy *proxy = self;
    ewi_call_start(proxy->client, proxy, op, EWI_CLASS_URGENT);
}

static void close_proxy(void *self)
{
    ewi_proxy *proxy = self;
    ewi_notice(proxy->client, "close", proxy->id, EW_OK);
    ewi_notices_send(proxy->client);
    ewi_notices_unreserve(proxy->client, 1);
    ewi_flow_release(proxy);
    free(proxy);
}

static const ew_handle_vtable proxy_vtable = {.size = sizeof proxy_vtable,
                                              .close = close_proxy,
                                              .read = ewi_flow_read,
                                              .terminate = urgently,
                                              .signal = urgently,
                                              .terminal_signal = urgently,
                                              .pass_on = on_handle};

static bool publish_proxy(ewi_client *client, ew_op *op, ew_slot slot, uint64_t id)
{
    ewi_proxy *proxy = calloc(1, sizeof *proxy);
    if (!proxy || !ewi_notices_reserve(client, 1)) {
        free(proxy);
        ew_op_set_error(op, EW_NO_MEMORY, 0, "%s: out of memory", ew_op_name(op));
        return false;
    }
    proxy->client = client;
    proxy->id = id;
    proxy->file = slot == EW_SLOT_STREAM && ewi_op_method(op)->writes;
    ewi_list_init(&proxy->calls);
    ewi_list_init(&proxy->reads);
    return ew_op_publish(op, slot, &proxy_vtable, proxy) == EW_OK;
}

bool ewi_proxies_publish(ewi_client *client, ew_op *op, const ewi_handle_ids *handles)
{
    for (ew_slot slot = 0; slot < EW_SLOT_OBJECT; slot++) {
        if (handles->ids[slot] && !publish_proxy(client, op, slot, handles->ids[slot]))
            return false;
    }
    return true;
}

/* ---- The end of the link ---- */

void ewi_client_record_loss(const ewi_client *client, ew_op *op, bool sent)
{
    ew_code code = client->loss == EW_PROTOCOL ? EW_PROTOCOL : EW_OUTCOME_UNKNOWN;
    const char *words = client->resume.down ? "" : client->carrier->words;
    ew_op_set_error(op, sent ? code : EW_DISCONNECTED, 0, "%s: the link was lost %s: %s%s%s",
                    ew_op_name(op), sent ? "before the answer came" : "before this was sent",
                    client->cause, *words ? "; " : "", words);
    ew_op_set_effect(op, sent ? EW_EFFECT_UNKNOWN : EW_EFFECT_NONE);
}

static uint64_t patience_ms(const ewi_client *client)
{
    if (client->resume.down)
        return 0;
    if (client->shutdown_answered)
        return GOODBYE_PATIENCE_MS;
    return client->loss == EW_DISCONNECTED ? LOSS_PATIENCE_MS : 0;
}

static void end_exchanges(void *self)
{
    ewi_client *client = self;
    while (!ewi_list_empty(&client->exchanges))
        ewi_exchange_end(EWI_OWNER(client->exchanges.next, ewi_exchange, link), EWI_ENDED_BY_LOSS);
}

static void heard_nothing(void *self)
{
    (void)self;
}

static void end_first_carrier(void *self)
{
    ewi_client *client = self;
    ewi_carrier_end(&client->first_carrier, 0, heard_nothing, client->hung_up, client);
}

void ewi_client_hang_up(ewi_client *client, ew_code code, const char *cause,
                        void (*ended)(void *client))
{
    client->loss = code;
    client->cause = cause;
    ewi_pulse_stop(client->pulse);
    client->pulse = NULL;
    client->hung_up = ended;
    if (client->link) {
        ewi_link_say_goodbye(client->link);
        client->delivered = ewi_link_delivered(client->link);
    }
    ewi_upload_stop(&client->upload);
    ewi_link_close(client->link);
    client->link = NULL;
    ewi_carrier_end(client->carrier, patience_ms(client), end_exchanges,
                    client->carrier == &client->first_carrier ? ended : end_first_carrier, client);
}

void ewi_client_carrier_gone(void *self)
{
    ewi_client *client = self;
    client->carrier_gone = true;
    ewi_client_advance(client);
}

/* Answers that were overtaken by the shutdown's own are waited for: they hold true outcomes. */
void ewi_client_advance(ewi_client *client)
{
    if (!client->shutdown_answered)
        return;
    for (size_t i = 0; i < EWI_CLASS_COUNT; i++) {
        if (client->calls[i])
            return;
    }
    if (client->link)
        ewi_link_fail(client->link, EW_CLOSED, "the world is shut down");
    else if (client->carrier_gone)
        ew_op_settle(client->shutdown);
}

/* ---- The world ---- */

static void on_world(void *self, ew_op *op)
{
    ewi_call_start(self, NULL, op, EWI_CLASS_WORLD);
}

static void shut_down(void *self, ew_op *op)
{
    ewi_client *client = self;
    client->shutdown = op;
    ewi_resume_hurry(client);
    ewi_call_shutdown(client);
}

void ewi_client_free(void *self)
{
    ewi_client *client = self;
    ew_op_release(client->resume.settings);
    ewi_incoming_free(&client->welcome);
    ewi_buffer_free(&client->notices);
    free(client->provided);
    free(client);
}

bool ewi_client_note_methods(ewi_client *client, ew_op *op, const char *const *names)
{
    size_t count = 1;
    while (ewi_method_at(count))
        count++;
    client->runs_whole = names && is_listed(names, "run");
    client->provided = calloc(count, sizeof *client->provided);
    if (!client->provided) {
        ew_op_set_error(op, EW_NO_MEMORY, 0, "%s: out of memory", ew_op_name(op));
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const ewi_method *method = ewi_method_at(i);
        client->provided[i] = names ? is_listed(names, method->type.name) : method->since <= 1;
    }
    return true;
}

static int has_method(void *self, const char *name)
{
    const ewi_client *client = self;
    const ewi_method *method;
    for (size_t i = 0; (method = ewi_method_at(i)); i++) {
        if (strcmp(method->type.name, name) == 0)
            return client->provided[i];
    }
    return 0;
}

const ew_provider ewi_remote_provider = {.size = sizeof ewi_remote_provider,
                                         .api_level = EW_API_LEVEL,
                                         .shutdown = shut_down,
                                         .close = ewi_client_free,
                                         .pass_on = on_world,
                                         .has = has_method};
