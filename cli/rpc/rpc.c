/* execworld rpc: ew_call for a client on stdin and stdout. */
#include "transport.h"

#include <execworld/call.h>
#include <execworld/provider.h>

#include <stdlib.h>
#include <string.h>

enum {
    /* A call that fetches can have a large answer at once, so only this many run or wait to be
     * written for each handle. The others wait their turn, which costs only their text. */
    FETCHES_A_HANDLE = 16,
    WAITING_BYTES = 64 << 20
};

typedef struct server {
    cli_transport transport;
    ew_caller *caller;
    ewi_list calls; /* until they are answered, in the order received */
    ewi_list lanes;
    size_t waiting_bytes;
    pthread_mutex_t settled_lock;
    ewi_list settled; /* calls that the main thread is to answer */
} server;

/* The fetches of one handle. It lasts while it has any. */
typedef struct lane {
    ewi_list link;
    int64_t handle;
    size_t running;
    ewi_list waiting;
} lane;

typedef struct call {
    ewi_list link;
    ewi_list in_lane; /* while it waits */
    ewi_list in_settled;
    server *owner;
    lane *lane;
    ew_op *op;
    bool raw;
    ewi_jtext id;
    const char *method;
    char *params; /* until it starts */
    size_t params_length;
    char text[]; /* of the id and the method */
} call;

static void start(call *self, const void *content, size_t length);

static bool fetches(const char *method)
{
    static const char *const names[] = {"fs.read",   "fs.read_lines", "fs.list",     "fs.find",
                                        "fs.search", "stream.read",   "frames.read", NULL};
    return cli_find_name(method, names) >= 0;
}

static bool only_waits(const char *method)
{
    static const char *const names[] = {
        "stream.read",    "frames.read",         "watch.next", "lsp.next", "process.wait",
        "process.output", "terminal.wait_input", "shell.wait", NULL};
    return cli_find_name(method, names) >= 0;
}

static lane *lane_for(server *owner, int64_t handle)
{
    EWI_LIST_EACH (link, &owner->lanes) {
        lane *found = EWI_OWNER(link, lane, link);
        if (found->handle == handle)
            return found;
    }
    lane *made = calloc(1, sizeof *made);
    if (made) {
        made->handle = handle;
        ewi_list_init(&made->waiting);
        ewi_list_append(&owner->lanes, &made->link);
    }
    return made;
}

static void stop_waiting(call *self)
{
    ewi_list_remove(&self->in_lane);
    self->owner->waiting_bytes -= sizeof *self + self->params_length;
}

static void leave_lane(lane *left)
{
    if (!ewi_list_empty(&left->waiting)) {
        call *next = EWI_OWNER(left->waiting.next, call, in_lane);
        stop_waiting(next);
        start(next, NULL, 0);
    } else if (--left->running == 0) {
        ewi_list_remove(&left->link);
        free(left);
    }
}

static void finish(void *user)
{
    call *self = user;
    lane *left = self->lane;
    ew_op_release(self->op);
    free(self->params);
    free(self);
    if (left)
        leave_lane(left);
}

static void refuse(call *self, ew_code code, const char *why)
{
    ewi_list_remove(&self->link);
    if (self->id.data)
        cli_send_error(&self->owner->transport, self->id, CLI_RPC_FAILED, code, "%s: %s",
                       self->method, why);
    finish(self);
}

static void write_failure(ewi_json *message, const ew_op *op, const char *result)
{
    ew_code code = ew_op_code(op);
    int number = code == EW_INVALID ? CLI_RPC_INVALID_PARAMS : CLI_RPC_FAILED;
    if (strcmp(ew_op_name(op), "call") == 0)
        number = CLI_RPC_NO_METHOD;
    if (code == EW_OK)
        cli_message_open_error(message, number, EW_NO_MEMORY, ew_op_effect(op),
                               "out of memory for the answer");
    else
        cli_message_open_error(message, number, code, ew_op_effect(op), ew_op_message(op));
    if (ew_op_denial(op))
        cli_json_denial(message, "denial", ew_op_denial(op));
    if (*ew_op_errno_name(op))
        ewi_json_text(message, "errno", ew_op_errno_name(op));
    if (result && strcmp(result, "null") != 0)
        ewi_json_raw(message, "result", result, strlen(result));
    ewi_json_close(message, '}');
    ewi_json_close(message, '}');
}

static void answer(call *self)
{
    ew_op *op = self->op;
    server *owner = self->owner;
    ewi_list_remove(&self->link);
    if (!self->id.data) {
        finish(self);
        return;
    }
    cli_trailer trailer = {.done = finish, .user = self};
    bool succeeded = ew_op_code(op) == EW_OK;
    const char *result =
        succeeded && self->raw
            ? ew_call_answer_raw(owner->caller, op, &trailer.content, &trailer.length)
            : ew_call_answer(owner->caller, op);
    ewi_json message = cli_message_begin(self->id);
    if (succeeded && result)
        ewi_json_raw(&message, "result", result, strlen(result));
    else
        write_failure(&message, op, result);
    if (trailer.content)
        ewi_json_number(&message, "content", (int64_t)trailer.length);
    cli_message_send(&owner->transport, &message, &trailer);
}

/* This runs on the runtime's loop, which must not be kept for as long as it takes to turn a large
 * result into JSON. No answer overtakes one that was left for the main thread. */
static void on_settled(ew_op *op, void *user)
{
    (void)op;
    call *self = user;
    server *owner = self->owner;
    pthread_mutex_lock(&owner->settled_lock);
    bool here = (self->raw || !fetches(self->method)) && ewi_list_empty(&owner->settled) &&
                cli_transport_try_enter(&owner->transport);
    if (!here) {
        if (ewi_list_empty(&owner->settled))
            cli_transport_wake(&owner->transport);
        ewi_list_append(&owner->settled, &self->in_settled);
    }
    pthread_mutex_unlock(&owner->settled_lock);
    if (here) {
        answer(self);
        cli_transport_leave(&owner->transport);
    }
}

static bool answer_settled(void *user)
{
    server *owner = user;
    for (bool any = false;; any = true) {
        pthread_mutex_lock(&owner->settled_lock);
        ewi_list *link = ewi_list_shift(&owner->settled);
        pthread_mutex_unlock(&owner->settled_lock);
        if (!link)
            return any;
        answer(EWI_OWNER(link, call, in_settled));
    }
}

static void start(call *self, const void *content, size_t length)
{
    self->op = ew_call_raw(self->owner->caller, self->method, self->params, content, length, NULL);
    free(self->params);
    self->params = NULL;
    if (ew_op_continue(ew_op_retain(self->op), on_settled, self) != EW_OK)
        refuse(self, EW_NO_MEMORY, "out of memory");
}

static void cancel(call *self)
{
    if (self->op) {
        ew_op_cancel(self->op);
        return;
    }
    stop_waiting(self);
    self->lane = NULL;
    refuse(self, EW_CANCELLED, "cancelled before it began");
}

static void cancel_by_id(server *owner, ewi_jtext id)
{
    EWI_LIST_EACH (link, &owner->calls) {
        call *each = EWI_OWNER(link, call, link);
        if (id.data && each->id.length == id.length &&
            memcmp(each->id.data, id.data, id.length) == 0) {
            cancel(each);
            return;
        }
    }
}

/* From the last, so that stopping a blocked call lets none through that waited behind it. */
static void cancel_calls(server *owner, bool all)
{
    for (ewi_list *link = owner->calls.prev; link != &owner->calls;) {
        call *each = EWI_OWNER(link, call, link);
        link = link->prev;
        if (all || only_waits(each->method))
            cancel(each);
    }
}

static void cancel_all(void *user)
{
    cancel_calls(user, true);
}

static void cancel_waits(void *user)
{
    cancel_calls(user, false);
}

static call *new_call(server *owner, const cli_request *request)
{
    ewi_buffer method = {0};
    ewi_jtext params = ewi_jtext_kind(request->params) == 'n' ? (ewi_jtext){0} : request->params;
    call *self = ewi_jtext_decode(request->method, &method)
                     ? calloc(1, sizeof *self + request->id.length + method.length + 1)
                     : NULL;
    if (self && params.data && !(self->params = strndup(params.data, params.length))) {
        free(self);
        self = NULL;
    }
    if (self) {
        self->owner = owner;
        self->params_length = params.length;
        self->raw = ewi_jtext_kind(ewi_jtext_get(request->message, "raw")) == 't';
        if (request->id.data)
            self->id = (ewi_jtext){memcpy(self->text, request->id.data, request->id.length),
                                   request->id.length};
        /* A name with a NUL in it is no method's, and must not pass for the one before the NUL. */
        self->method = strlen(method.data) == method.length
                           ? memcpy(self->text + request->id.length, method.data, method.length)
                           : "";
        ewi_list_append(&owner->calls, &self->link);
    }
    ewi_buffer_free(&method);
    return self;
}

static void on_request(void *user, const cli_request *request)
{
    server *owner = user;
    if (ewi_jtext_is(request->method, "$/cancelRequest")) {
        cancel_by_id(owner, ewi_jtext_get(request->params, "id"));
        return;
    }
    call *self = new_call(owner, request);
    if (!self) {
        cli_send_error(&owner->transport, request->id, CLI_RPC_FAILED, EW_NO_MEMORY,
                       "out of memory");
        return;
    }
    int64_t handle = 0;
    if (fetches(self->method) && !request->content) {
        ewi_jtext_integer(ewi_jtext_get(request->params, "handle"), &handle);
        self->lane = lane_for(owner, handle);
    }
    if (self->lane && self->lane->running == FETCHES_A_HANDLE) {
        ewi_list_append(&self->lane->waiting, &self->in_lane);
        owner->waiting_bytes += sizeof *self + self->params_length;
        return;
    }
    if (self->lane)
        self->lane->running++;
    start(self, request->content, request->content_length);
}

static bool is_idle(void *user)
{
    return ewi_list_empty(&((server *)user)->calls);
}

static bool is_full(void *user)
{
    return ((server *)user)->waiting_bytes >= WAITING_BYTES;
}

static int rpc_main(cli_context *cli)
{
    uint64_t max_message_bytes = 0;
    const cli_option options[] = {{"max-message", &max_message_bytes, CLI_NUMBER, 0, "BYTES",
                                   "the most for one request (default 128 MiB)"},
                                  {0}};
    server self = {.settled_lock = PTHREAD_MUTEX_INITIALIZER};
    if (!cli_parse(cli, options, 0, 0) ||
        !cli_transport_open(&self.transport, cli, max_message_bytes))
        return cli->status;
    ewi_list_init(&self.calls);
    ewi_list_init(&self.lanes);
    ewi_list_init(&self.settled);
    const cli_service service = {.self = &self,
                                 .request = on_request,
                                 .idle = is_idle,
                                 .full = is_full,
                                 .cancel_all = cancel_all,
                                 .cancel_waits = cancel_waits,
                                 .deliver = answer_settled,
                                 .takes_content = true};
    if (cli_world(cli)) {
        self.caller = ew_caller_new(cli->runtime, cli->world);
        cli->status =
            self.caller ? cli_transport_serve(&self.transport, &service) : cli_fail_memory(cli);
    }
    cli_transport_close(&self.transport);
    ew_caller_close(self.caller);
    return cli->status;
}

const cli_command cli_rpc_command = {
    .name = "rpc",
    .usage = "[--max-message BYTES]",
    .summary = "Serve every method as JSON-RPC on stdin and stdout",
    .help = "Takes JSON-RPC 2.0 requests, one a line, and answers each when it is done. A call\n"
            "without a `handle` acts on the world that the world options open. When the client\n"
            "leaves, everything that it started ends. `execworld schema` lists the methods.\n",
    .examples = "echo '{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"world.info\"}' | execworld rpc\n",
    .run = rpc_main,
};
