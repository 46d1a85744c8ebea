/* The one path by which every op starts. */
#include "core/handle.h"
#include "core/method.h"
#include "core/op.h"
#include "core/schema.h"
#include "core/world.h"

#include <string.h>

typedef struct call {
    ew_runtime *runtime;
    ew_world *world;
    ew_handle *handle;
    const ew_op_type *type;
    const ewi_method *method; /* a provider's, or else ... */
    ew_method function;       /* ... a consumer's own */
    void *self;
} call;

/* A vtable from an earlier release is shorter, and lacks the methods past its size. */
static ew_method method_at(const void *vtable, uint32_t offset)
{
    uint32_t size;
    ew_method function = NULL;
    memcpy(&size, vtable, sizeof size);
    if (offset + sizeof function <= size)
        memcpy(&function, (const char *)vtable + offset, sizeof function);
    return function;
}

static const void *vtable_of(const call *request)
{
    const ew_provider *provider = &request->world->provider;
    if (request->handle)
        return request->handle->vtable;
    if (request->method->target == EWI_TARGET_FS)
        return provider->fs;
    return provider->subprocess;
}

static bool suits_target(const call *request)
{
    if (!request->handle)
        return request->method->target != EWI_TARGET_HANDLE;
    return request->method->slots & 1U << request->handle->slot;
}

static ew_method find_method(const call *request, ew_op *op)
{
    const char *name = request->type->name;
    if (!suits_target(request)) {
        ew_op_set_error(op, EW_INVALID, 0, "%s: not a call for this kind of handle", name);
        return NULL;
    }
    const ew_field *field =
        ewi_schema_too_new(request->type->args, op->args, request->world->provider.api_level);
    if (field) {
        ew_op_set_error(op, EW_UNSUPPORTED, 0, "%s: this provider does not know `%s`", name,
                        field->name);
        return NULL;
    }
    ew_method function = method_at(vtable_of(request), request->method->vtable_offset);
    if (!function)
        ew_op_set_error(op, EW_UNSUPPORTED, 0, "%s: not supported by this %s", name,
                        request->handle ? "handle" : "world");
    return function;
}

static const char *why_closed(const call *request)
{
    if (!request->world)
        return request->runtime->closing ? "the runtime is closed" : NULL;
    if (request->world->state != EWI_WORLD_OPEN)
        return "the world is shut down";
    return request->handle && request->handle->state != EWI_HANDLE_OPEN ? "the handle is closed"
                                                                        : NULL;
}

static void run(const call *request, ew_op *op, ew_cancel *cancel)
{
    const char *closed = why_closed(request);
    ewi_op_begin(op, request->world, closed ? NULL : request->handle);
    if (closed)
        ew_op_set_error(op, EW_CLOSED, 0, "%s: %s", request->type->name, closed);
    ew_method function = request->function;
    if (op->code == EW_OK && request->method)
        function = find_method(request, op);
    if (op->code == EW_OK && !function)
        ew_op_set_error(op, EW_UNSUPPORTED, 0, "%s: not supported", request->type->name);
    if (op->code == EW_OK) {
        ewi_op_watch_token(op, cancel);
        ew_op_check_stop(op);
    }
    if (op->code != EW_OK || !function) {
        ew_op_settle(op);
        return;
    }
    request->runtime->in_provider++;
    function(request->self, op);
    request->runtime->in_provider--;
}

/* Arguments are copied before the lock is taken, as they may be large. */
static ew_op *start(const call *request, const void *args, ew_cancel *cancel)
{
    ew_op *op = ewi_op_new(request->runtime, request->type);
    if (!op)
        return NULL;
    op->method = request->method;
    if (request->type->args)
        ewi_schema_import(op, request->type->args, args, op->args);
    ew_runtime_lock(request->runtime);
    run(request, op, cancel);
    ew_runtime_unlock(request->runtime);
    return op;
}

static ew_op *start_on_world(ew_world *world, call request, const void *args, ew_cancel *cancel)
{
    if (!world)
        return ewi_op_no_target();
    request.runtime = world->runtime;
    request.world = world;
    return start(&request, args, cancel);
}

static ew_op *start_on_handle(ew_handle *handle, call request, const void *args, ew_cancel *cancel)
{
    if (!handle)
        return ewi_op_no_target();
    request.handle = handle;
    request.self = handle->self;
    return start_on_world(handle->world, request, args, cancel);
}

ew_op *ew_runtime_call(ew_runtime *runtime, const ew_op_type *type, ew_method method, void *self,
                       const void *args, ew_cancel *cancel)
{
    call request = {.runtime = runtime, .type = type, .function = method, .self = self};
    return runtime ? start(&request, args, cancel) : ewi_op_no_target();
}

ew_op *ew_world_call(ew_world *world, const ew_op_type *type, ew_method method, const void *args,
                     ew_cancel *cancel)
{
    call request = {.type = type, .function = method, .self = world};
    return start_on_world(world, request, args, cancel);
}

ew_op *ew_handle_call(ew_handle *handle, const ew_op_type *type, ew_method method, const void *args,
                      ew_cancel *cancel)
{
    return start_on_handle(handle, (call){.type = type, .function = method}, args, cancel);
}

ew_op *ewi_call_world(ew_world *world, const ewi_method *method, const void *args,
                      ew_cancel *cancel)
{
    call request = {.type = &method->type, .method = method, .self = world ? world->self : NULL};
    return start_on_world(world, request, args, cancel);
}

ew_op *ewi_call_handle(ew_handle *handle, const ewi_method *method, const void *args,
                       ew_cancel *cancel)
{
    return start_on_handle(handle, (call){.type = &method->type, .method = method}, args, cancel);
}

ew_op *ew_world_forward(ew_world *world, const ew_op *op)
{
    return op->method ? ewi_call_world(world, op->method, op->args, NULL) : ewi_op_no_target();
}

ew_op *ew_handle_forward(ew_handle *handle, const ew_op *op)
{
    return op->method ? ewi_call_handle(handle, op->method, op->args, NULL) : ewi_op_no_target();
}

const ewi_method *ewi_op_method(const ew_op *op)
{
    return op->method;
}
