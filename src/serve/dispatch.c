/* From a request to a call of the method that it names, and back. It is the same for all. */
#include "serve/server.h"

#include "catalog/methods.h"
#include "core/schema.h"

#include <execworld/run.h>

#include <string.h>

enum {
    /* A chunk that did not fit its answer would be lost, so it fits under any agreed limit. */
    READ_BYTES = EWI_WIRE_LEAST_MESSAGE - 1024
};

static void on_settled(ew_op *op, void *user)
{
    ewi_wire_request *request = user;
    request->pending = NULL;
    request->settled = ew_op_retain(op);
    ewi_outcome outcome = ewi_outcome_of(op);
    ewi_handle_ids ids = {.size = sizeof ids};
    uint64_t last_handle = request->server->last_handle;
    if (!ewi_lend(request, op, &ids)) {
        outcome.code = ew_code_name(EW_NO_MEMORY);
        outcome.effect = EW_EFFECT_UNKNOWN;
    } else if (request->server->last_handle != last_handle) {
        outcome.handles = &ids;
    }
    const ew_type *type = request->method->type.result;
    const void *result = ew_op_result_as(op, type);
    ewi_reply(request, &outcome, result ? type : NULL, result);
}

/* What the public functions see to before they reach a method, or never meet. */
static ew_code vet(const ewi_method *method, void *args, ew_op *scratch)
{
    if (strcmp(method->type.name, "stream.read") == 0) {
        ew_handle_args *read = args;
        if (!read->max_bytes || read->max_bytes > READ_BYTES)
            read->max_bytes = READ_BYTES;
    }
    const ew_spawn_args *spawn = method->type.args == &ewi_spawn_args_type ? args : NULL;
    if (strcmp(method->type.name, "run") == 0)
        spawn = ((const ew_run_args *)args)->spawn;
    if (spawn && (spawn->stdin_mode == EW_STDIO_INHERIT || spawn->stdout_mode == EW_STDIO_INHERIT ||
                  spawn->stderr_mode == EW_STDIO_INHERIT))
        return ew_op_set_error(scratch, EW_UNSUPPORTED, 0,
                               "%s: a remote world cannot inherit stdio", method->type.name);
    return EW_OK;
}

static ew_code decode_args(ewi_wire_request *request, ew_op *scratch, void **args)
{
    const ew_type *type = request->method->type.args;
    if (type) {
        *args = ew_op_alloc(scratch, type->struct_size);
        if (!*args)
            return EW_NO_MEMORY;
        ewi_schema_widen(type, NULL, *args);
    }
    ew_code code = ewi_incoming_check(&request->body, scratch);
    if (code == EW_OK)
        code = ewi_incoming_decode(&request->body, scratch, "args", type, *args, true);
    return code == EW_OK && type ? vet(request->method, *args, scratch) : code;
}

static void call_method(void *self, ew_op *scratch)
{
    ewi_wire_request *request = self;
    const ewi_method *method = request->method;
    const ewi_lent *lent = ewi_lent_find(request->server, request->handle);
    void *args = NULL;
    ew_code code = decode_args(request, scratch, &args);
    ewi_incoming_free(&request->body);
    if (code != EW_OK)
        ewi_lent_skip(request);
    else if (method->on == EWI_KIND_WORLD)
        ewi_request_await(request, ewi_call(request->server->world, method, args, NULL),
                          on_settled);
    else if (lent)
        ewi_request_await(request, ewi_call(lent->handle, method, args, NULL), on_settled);
    else
        ew_op_set_error(scratch, EW_CLOSED, 0, "%s: the handle is closed", method->type.name);
    ew_op_settle(scratch);
}

void ewi_dispatch(ewi_wire_request *request)
{
    if (!request->method) {
        ewi_refuse(request, EW_UNSUPPORTED, "the server does not know this op");
    } else if (request->stop != EW_OK) {
        ewi_lent_skip(request);
        ewi_refuse(request, request->stop, "stopped before it began");
    } else {
        ewi_request_decode(request, call_method);
    }
}
