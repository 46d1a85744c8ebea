/* A tool call: its thread, what it collects there, and how its result reaches the client. */
#include "divert.h"
#include "mcp.h"

#include <errno.h>
#include <semaphore.h>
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

/* A cancelled request hears nothing more. For a thread that has entered the transport. */
static void send_unless_cancelled(mcp_call *call, ewi_json *message)
{
    if (ew_cancel_reason(call->cli.cancel) == EW_OK)
        cli_message_send(&call->server->transport, message, NULL);
    else
        ewi_buffer_free(&message->text);
}

static void tell_progress(mcp_call *call)
{
    ewi_jtext token = ewi_jtext_get(ewi_jtext_get(call->params, "_meta"), "progressToken");
    if (!token.data)
        return;
    ewi_json message = cli_message_begin((ewi_jtext){0});
    ewi_json_text(&message, "method", "notifications/progress");
    ewi_json_open(&message, "params", '{');
    ewi_json_raw(&message, "progressToken", token.data, token.length);
    ewi_json_number(&message, "progress", (int64_t)++call->progress);
    ewi_json_text(&message, "message", "still running");
    ewi_json_close(&message, '}');
    cli_transport_enter(&call->server->transport);
    send_unless_cancelled(call, &message);
    cli_transport_leave(&call->server->transport);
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

static void free_call(mcp_call *call)
{
    ew_cancel_release(call->cli.cancel);
    ewi_buffer_free(&call->request);
    ewi_buffer_free(&call->text);
    ewi_buffer_free(&call->facts.text);
    ewi_buffer_free(&call->image);
    free(call);
}

/* Starting a thread takes as long as a small read does, so each stays for further calls. */
typedef struct call_thread {
    ewi_list link; /* while it is idle */
    pthread_t thread;
    sem_t go;
    mcp_call *call; /* NULL tells it to end */
} call_thread;

static void run_call(call_thread *self, mcp_call *call)
{
    mcp_server *server = call->server;
    if (mcp_read_arguments(call, ewi_jtext_get(call->params, "arguments")))
        call->tool->run(call);
    mcp_leave_queue(call);
    mcp_free_arguments(call);
    ewi_json message = result_of(call);
    cli_transport_enter(&server->transport);
    send_unless_cancelled(call, &message);
    ewi_list_remove(&call->link);
    server->call_count--;
    ewi_list_append(server->idle_threads.next, &self->link);
    cli_transport_leave(&server->transport);
    free_call(call);
}

static void *run_calls(void *user)
{
    call_thread *self = user;
    cli_divert(&into_result);
    for (;;) {
        if (sem_wait(&self->go) != 0)
            continue;
        if (!self->call)
            return NULL;
        run_call(self, self->call);
    }
}

/* ---- On the main thread ---- */

static int add_thread(mcp_server *server)
{
    call_thread *made = calloc(1, sizeof *made);
    if (!made)
        return ENOMEM;
    sem_init(&made->go, 0, 0);
    int error = cli_start_thread(&made->thread, run_calls, made);
    if (error)
        free(made);
    else
        ewi_list_append(&server->idle_threads, &made->link);
    return error;
}

static call_thread *hand_over(mcp_server *server, mcp_call *call)
{
    call_thread *idle = EWI_OWNER(ewi_list_shift(&server->idle_threads), call_thread, link);
    idle->call = call;
    sem_post(&idle->go);
    return idle;
}

void mcp_end_threads(mcp_server *server)
{
    while (!ewi_list_empty(&server->idle_threads)) {
        call_thread *ending = hand_over(server, NULL);
        pthread_join(ending->thread, NULL);
        free(ending);
    }
}

static mcp_call *new_call(mcp_server *server, const cli_request *request, const mcp_tool *tool)
{
    mcp_call *call = calloc(1, sizeof *call);
    if (!call)
        return NULL;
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

int mcp_start_call(mcp_server *server, const cli_request *request, const mcp_tool *tool,
                   bool modern)
{
    int error = ewi_list_empty(&server->idle_threads) ? add_thread(server) : 0;
    mcp_call *call = error ? NULL : new_call(server, request, tool);
    if (!call)
        return error ? error : ENOMEM;
    call->modern = modern;
    ewi_list_init(&call->in_queue);
    pthread_mutex_lock(&server->lock);
    if (tool->queue)
        ewi_list_append(&server->queues[tool->queue], &call->in_queue);
    pthread_mutex_unlock(&server->lock);
    ewi_list_append(&server->calls, &call->link);
    server->call_count++;
    hand_over(server, call);
    return 0;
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
