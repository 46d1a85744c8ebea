/* A tool call: its thread, what it collects there, and how its result reaches the main thread. */
#include "divert.h"
#include "mcp.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROGRESS_MS = 1000
};

/* ---- On a call's own thread ---- */

/* Some clients show a model the structured content alone, so that has the text too. */
static ewi_json result_of(mcp_call *call)
{
    ewi_json message = mcp_begin_result(call->id, call->modern);
    bool starved = call->starved || call->facts.failed;
    const char *text = starved ? "The server ran out of memory for this result." : call->text.data;
    ewi_json_open(&message, "content", '[');
    if (call->image_type && !starved) {
        ewi_json_open(&message, NULL, '{');
        ewi_json_text(&message, "type", "image");
        ewi_json_text(&message, "mimeType", call->image_type);
        ewi_json_bytes(&message, "data", call->image.data, call->image.length);
        ewi_json_close(&message, '}');
    }
    size_t length = starved ? strlen(text) : call->text.length;
    ewi_json_open(&message, NULL, '{');
    ewi_json_text(&message, "type", "text");
    ewi_json_bytes(&message, "text", text ? text : "", length);
    ewi_json_close(&message, '}');
    ewi_json_close(&message, ']');
    if (!starved && !call->image_type) {
        if (call->cli.failed)
            ewi_json_text(&call->facts, "error", ew_code_name(call->failure));
        ewi_json_bytes(&call->facts, "text", text ? text : "", length);
        ewi_json_close(&call->facts, '}');
        ewi_json_raw(&message, "structuredContent", call->facts.text.data, call->facts.text.length);
        message.failed |= call->facts.failed;
    }
    ewi_json_flag(&message, "isError", call->cli.failed || starved);
    ewi_json_close(&message, '}');
    return message;
}

/* A message on its way to the main thread. */
typedef struct posted {
    ewi_list link;
    ewi_json message;
    mcp_call *ended; /* whose result it is; else NULL */
} posted;

/* A call and its result are one allocation, so that posting the result cannot fail. */
typedef struct running {
    mcp_call call;
    posted result;
} running;

static void post(mcp_server *server, posted *item)
{
    pthread_mutex_lock(&server->lock);
    bool first = ewi_list_empty(&server->outbox);
    ewi_list_append(&server->outbox, &item->link);
    pthread_mutex_unlock(&server->lock);
    if (first)
        cli_write(server->wake[1], "", 1, NULL);
}

static void tell_progress(mcp_call *call)
{
    ewi_jtext token = ewi_jtext_get(ewi_jtext_get(call->params, "_meta"), "progressToken");
    posted *item =
        token.data && ew_cancel_reason(call->cli.cancel) == EW_OK ? calloc(1, sizeof *item) : NULL;
    if (!item)
        return;
    item->message = cli_message_begin((ewi_jtext){0});
    ewi_json_text(&item->message, "method", "notifications/progress");
    ewi_json_open(&item->message, "params", '{');
    ewi_json_raw(&item->message, "progressToken", token.data, token.length);
    ewi_json_number(&item->message, "progress", (int64_t)++call->progress);
    ewi_json_text(&item->message, "message", "still running");
    ewi_json_close(&item->message, '}');
    post(call->server, item);
}

ew_code mcp_await(mcp_call *call, ew_op *op)
{
    while (ew_op_wait_for(op, PROGRESS_MS) == EW_BUSY && !ew_op_settled(op))
        tell_progress(call);
    return ew_op_code(op);
}

ew_op *mcp_succeeds(mcp_call *call, ew_op *op)
{
    if (mcp_await(call, op) == EW_OK)
        return op;
    cli_fail_op(&call->cli, op);
    ew_op_release(op);
    return NULL;
}

static void end_line(mcp_call *call)
{
    if (call->text.length && call->text.data[call->text.length - 1] != '\n')
        call->starved |= !ewi_buffer_append_text(&call->text, "\n");
}

void mcp_note(mcp_call *call, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *note;
    bool made = vasprintf(&note, format, values) >= 0;
    va_end(values);
    end_line(call);
    call->starved |= !made || !ewi_buffer_printf(&call->text, "[%s]\n", note);
    if (made)
        free(note);
}

static void collect_text(cli_context *cli, const char *text, size_t length)
{
    mcp_call *call = (mcp_call *)cli;
    call->starved |= !ewi_buffer_append(&call->text, text, length);
}

static void collect_failure(cli_context *cli, ew_code code, const char *message,
                            const ew_denial *denial)
{
    mcp_call *call = (mcp_call *)cli;
    call->failure = code;
    end_line(call);
    collect_text(cli, message, strlen(message));
    end_line(call);
    if (denial)
        mcp_explain_denial(call, denial);
}

static const cli_diversion into_result = {.print = collect_text, .fail = collect_failure};

static void *run_call(void *user)
{
    running *self = user;
    mcp_call *call = &self->call;
    cli_divert(&into_result);
    if (mcp_read_arguments(call, ewi_jtext_get(call->params, "arguments")))
        call->tool->run(call);
    mcp_leave_queue(call);
    mcp_free_arguments(call);
    self->result = (posted){.message = result_of(call), .ended = call};
    post(call->server, &self->result);
    return NULL;
}

/* ---- On the main thread ---- */

static void free_call(mcp_call *call)
{
    ew_cancel_release(call->cli.cancel);
    ewi_buffer_free(&call->request);
    ewi_buffer_free(&call->text);
    ewi_buffer_free(&call->facts.text);
    ewi_buffer_free(&call->image);
    free(call);
}

/* A cancelled request gets no answer. */
static void send_posted(mcp_server *server, posted *item)
{
    mcp_call *call = item->ended;
    if (call && ew_cancel_reason(call->cli.cancel) != EW_OK)
        ewi_buffer_free(&item->message.text);
    else
        cli_message_send(&server->transport, &item->message, NULL);
    if (!call) {
        free(item);
        return;
    }
    cli_output_flush(&server->transport.output);
    pthread_join(call->thread, NULL);
    ewi_list_remove(&call->link);
    server->call_count--;
    free_call(call);
}

void mcp_deliver(void *user)
{
    mcp_server *server = user;
    char byte;
    cli_read(server->wake[0], &byte, 1, NULL);
    for (;;) {
        pthread_mutex_lock(&server->lock);
        ewi_list *link = ewi_list_shift(&server->outbox);
        pthread_mutex_unlock(&server->lock);
        if (!link)
            return;
        send_posted(server, EWI_OWNER(link, posted, link));
    }
}

static mcp_call *new_call(mcp_server *server, const cli_request *request, const mcp_tool *tool)
{
    running *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    mcp_call *call = &self->call;
    call->cli = (cli_context){.command = server->cli->command,
                              .runtime = server->cli->runtime,
                              .world = server->cli->world,
                              .cancel = ew_cancel_new(server->cli->cancel, 0)};
    call->server = server;
    call->tool = tool;
    call->facts.form = EWI_JSON_LOSSY;
    if (!call->cli.cancel ||
        !ewi_buffer_append(&call->request, request->id.data, request->id.length) ||
        !ewi_buffer_append(&call->request, request->params.data, request->params.length)) {
        free_call(call);
        return NULL;
    }
    call->id = (ewi_jtext){call->request.data, request->id.length};
    call->params = (ewi_jtext){call->request.data + request->id.length, request->params.length};
    return call;
}

static int start_call(mcp_server *server, mcp_call *call)
{
    ewi_list_init(&call->in_queue);
    pthread_mutex_lock(&server->lock);
    if (call->tool->queue)
        ewi_list_append(&server->queues[call->tool->queue], &call->in_queue);
    pthread_mutex_unlock(&server->lock);
    int error = cli_start_thread(&call->thread, run_call, call);
    if (error) {
        mcp_leave_queue(call);
        free_call(call);
        return error;
    }
    ewi_list_append(&server->calls, &call->link);
    server->call_count++;
    return 0;
}

int mcp_start_call(mcp_server *server, const cli_request *request, const mcp_tool *tool,
                   bool modern)
{
    mcp_call *call = new_call(server, request, tool);
    if (!call)
        return ENOMEM;
    call->modern = modern;
    return start_call(server, call);
}

void mcp_cancel_calls(mcp_server *server, const ewi_jtext *id)
{
    EWI_LIST_EACH (link, &server->calls) {
        const mcp_call *call = EWI_OWNER(link, mcp_call, link);
        if (!id || (id->data && id->length == call->id.length &&
                    memcmp(id->data, call->id.data, id->length) == 0))
            ew_cancel_request(call->cli.cancel);
    }
    if (id && id->data)
        mcp_take_back_read(server, *id);
    pthread_mutex_lock(&server->lock);
    pthread_cond_broadcast(&server->turn_changed);
    pthread_mutex_unlock(&server->lock);
}
