/* From starting a carrier to the server's greeting, with an upload in between if one is needed. */
#include "providers/remote/client/client.h"

#include <string.h>
#include <unistd.h>

static void on_stop(ew_op *op, void *self)
{
    ewi_client *client = self;
    client->dial->failed(client, ew_op_check_stop(op), "stopped");
}

static void on_timeout(ew_op *op, void *self)
{
    (void)op;
    ewi_client *client = self;
    client->dial->failed(client, EW_TIMED_OUT, "no server answered within connect_ms");
}

/* The cause is recorded in the op. */
static void fail_as_recorded(void *self)
{
    ewi_client *client = self;
    client->dial->failed(client, EW_IO, "the server did not start");
}

void ewi_client_append_words(const ewi_client *client, char *text, size_t capacity)
{
    const char *banner = client->greeting.banner;
    ewi_append_words(text, capacity, client->carrier->words, strlen(client->carrier->words));
    if (!client->greeted)
        ewi_append_words(text, capacity, banner, strlen(banner));
}

/* ---- The lines ahead of HTTP/2 ---- */

/* An upload that advances is not timed out. */
static void hear_report(ewi_client *client)
{
    bool heeded =
        ewi_upload_hear(&client->upload, client->greeting.line + strlen(EWI_UPLOAD_REPORT));
    ewi_greeting_go_on(&client->greeting, heeded);
    if (heeded)
        ew_op_set_timer(client->dialling, client->limits.connect_ms, on_timeout, client);
}

/* Returns whether to look for another line. */
static bool hear_line(ewi_client *client)
{
    const ewi_dial_kind *dial = client->dial;
    switch (client->greeting.state) {
    case EWI_GREETING_AWAITED:
        return false;
    case EWI_GREETING_REPORT:
        hear_report(client);
        return true;
    case EWI_GREETING_FOUND:
        if (client->greeted)
            break;
        client->greeted = true;
        ewi_upload_stop(&client->upload);
        dial->greeted(client);
        if (!dial->answered)
            return false;
        break;
    case EWI_GREETING_ANSWER:
        if (!client->greeted)
            break;
        dial->answered(client, client->greeting.line + strlen(EWI_WIRE_ANSWER));
        return false;
    case EWI_GREETING_OTHER_VERSION:
        dial->failed(client, EW_UNSUPPORTED, "the server does not speak wire version 1");
        return false;
    case EWI_GREETING_MANGLED:
        dial->failed(client, EW_PROTOCOL, "the carrier changes bytes, as a terminal does");
        return false;
    case EWI_GREETING_OVERDUE:
        dial->failed(client, EW_PROTOCOL, "over 64 KiB came ahead of the server's greeting");
        return false;
    }
    ewi_greeting_go_on(&client->greeting, false);
    return true;
}

/* Nothing is sent unasked before the greeting: until then, the reader might be a login shell. */
static size_t on_prelude(void *self, const uint8_t *data, size_t length)
{
    ewi_client *client = self;
    size_t taken = 0;
    do
        taken += ewi_greeting_scan(&client->greeting, data + taken, length - taken);
    while (hear_line(client));
    return taken;
}

static const ewi_link_events link_events = {.prelude = on_prelude,
                                            .header = ewi_exchange_header,
                                            .data = ewi_exchange_data,
                                            .headers_sent = ewi_exchange_sent,
                                            .closed = ewi_exchange_closed,
                                            .received = ewi_flows_serve,
                                            .dropped = ewi_resume_dropped,
                                            .lost = ewi_client_lost};

/* ---- Starting ---- */

void ewi_client_take_carrier(ewi_client *client, int input_fd, int output_fd)
{
    ew_op *op = client->dialling;
    bool taken;
    if (client->link)
        taken = ewi_link_attach(client->link, op, input_fd, output_fd);
    else
        taken = (client->link = ewi_link_new(op, input_fd, output_fd, &link_events, client));
    if (!taken)
        fail_as_recorded(client);
    else if (ewi_wants_upload(ew_op_args(op)))
        ewi_upload_start(&client->upload, op, output_fd, fail_as_recorded, client);
}

static void on_started(void *self, ew_op *failure, int input_fd, int output_fd)
{
    ewi_client *client = self;
    if (input_fd >= 0) {
        ewi_client_take_carrier(client, input_fd, output_fd);
        return;
    }
    ew_op_set_error(client->dialling, ew_op_code(failure), 0, "starting the carrier: %s",
                    ew_op_message(failure));
    fail_as_recorded(client);
}

static void use_dialler(ewi_client *client)
{
    int fd = client->dialler.connect(client->dialler.user);
    if (fd < 0) {
        client->dial->failed(client, EW_DISCONNECTED, "no server answered");
        return;
    }
    ewi_client_take_carrier(client, fd, fd);
    close(fd);
}

void ewi_client_dial(ewi_client *client)
{
    if (client->dialler.connect) {
        use_dialler(client);
        return;
    }
    const ew_remote_args *args = ew_op_args(client->dialling);
    ewi_command command = ewi_carrier_command(client->dialling);
    command.lasting = args->resume_ms && client->carrier == &client->first_carrier;
    if (command.argv)
        ewi_carrier_start(client->carrier, client->runtime, command, on_started, client);
    else
        fail_as_recorded(client);
}

void ewi_client_prepare_dial(ewi_client *client, ew_op *op, const ewi_dial_kind *kind)
{
    client->dial = kind;
    client->dialling = op;
    client->greeting = (ewi_greeting){0};
    client->greeted = false;
    ew_op_on_stop(op, on_stop, client);
    ew_op_set_timer(op, client->limits.connect_ms, on_timeout, client);
}
