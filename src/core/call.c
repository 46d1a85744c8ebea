/* The one path by which every op starts. */
#include "core/call.h"
#include "core/handle.h"
#include "core/op.h"
#include "core/schema.h"
#include "core/stand_in.h"
#include "core/world.h"

#include <string.h>

/* A vtable from an earlier release is shorter, and lacks the methods past its size. */
static ew_method method_at(const void *vtable, size_t offset)
{
    uint32_t size = 0;
    ew_method function = NULL;
    if (vtable)
        memcpy(&size, vtable, sizeof size);
    if (vtable && offset + sizeof function <= size)
        memcpy(&function, (const char *)vtable + offset, sizeof function);
    return function;
}

static ew_method own_method(const ew_world *world, const ew_handle *handle,
                            const ewi_method *method)
{
    const void *vtable = world->provider.subprocess;
    if (handle)
        vtable = handle->vtable;
    else if (method->vtable == EWI_VTABLE_FS)
        vtable = world->provider.fs;
    return method_at(vtable, method->vtable_offset);
}

bool ewi_world_provides(ew_world *world, const ewi_method *method)
{
    const ew_provider *provider = &world->provider;
    ew_runtime_lock(world->runtime);
    bool reached = method->vtable == EWI_VTABLE_HANDLE ? method->since <= provider->api_level
                                                       : own_method(world, NULL, method) != NULL;
    bool provides = world->state != EWI_WORLD_CLOSED && (reached || provider->pass_on) &&
                    (!provider->has || provider->has(world->self, method->type.name));
    ew_runtime_unlock(world->runtime);
    return provides;
}

/* What is only passed on may have arguments of any level, as the inner world checks them again. */
static ew_method find_method(const ewi_start *request, ew_op *op)
{
    const char *name = request->type->name;
    const ew_provider *provider = &request->world->provider;
    ew_method function = own_method(request->world, request->handle, request->method);
    if (!function) {
        function = request->handle
                       ? method_at(request->handle->vtable, offsetof(ew_handle_vtable, pass_on))
                       : provider->pass_on;
        if (!function)
            ew_op_set_error(op, EW_UNSUPPORTED, 0, "%s: not supported by this %s", name,
                            request->handle ? "handle" : "world");
        return function;
    }
    const ew_field *field = ewi_schema_too_new(request->type->args, op->args, provider->api_level);
    if (field) {
        ew_op_set_error(op, EW_UNSUPPORTED, 0, "%s: this provider does not know `%s`", name,
                        field->name);
        return NULL;
    }
    if (provider->api_level < EW_API_LEVEL && request->type->args)
        ewi_schema_shorten(request->type->args, op->args, provider->api_level);
    return function;
}

static void check_kind(const ewi_start *request, ew_op *op)
{
    ewi_kind given = request->handle ? request->handle->kind : EWI_KIND_WORLD;
    if (request->method && request->world && request->method->on != given)
        ew_op_set_error(op, EW_INVALID, 0, "%s: needs a %s handle, but this is a %s handle",
                        request->type->name, ewi_kind_name(request->method->on),
                        ewi_kind_name(given));
}

static const char *why_closed(const ewi_start *request)
{
    if (!request->world)
        return request->runtime->closing ? "the runtime is closed" : NULL;
    if (request->world->state != EWI_WORLD_OPEN)
        return "the world is shut down";
    return request->handle && request->handle->state != EWI_HANDLE_OPEN ? "the handle is closed"
                                                                        : NULL;
}

static bool is_sent(const ewi_start *request, ew_op *op)
{
    const ew_world *world = request->world;
    return request->method && request->method->sendable && world && world->send_tool &&
           world->send_tool(world->self, op);
}

void ewi_start_run(const ewi_start *request, ew_op *op, ew_cancel *cancel)
{
    const char *closed = why_closed(request);
    ewi_op_begin(op, request->world, closed ? NULL : request->handle);
    if (closed)
        ew_op_set_error(op, EW_CLOSED, 0, "%s: %s", request->type->name, closed);
    ew_method function = request->function;
    check_kind(request, op);
    ewi_handle_check_gap(op);
    if (op->code == EW_OK && request->world && request->method && request->method->vtable)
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
    if (!is_sent(request, op))
        function(request->self, op);
    request->runtime->in_provider--;
}

/* Arguments are copied before the lock is taken, as they may be large. */
static ew_op *start(const ewi_start *request, const void *args, ew_cancel *cancel)
{
    ew_op *op = ewi_op_new(request->runtime, request->type);
    if (!op && request->method && request->method->writes == EWI_WRITES_PART && request->handle) {
        ew_runtime_lock(request->runtime);
        ewi_handle_lose_write(request->handle);
        ew_runtime_unlock(request->runtime);
    }
    if (!op)
        return NULL;
    op->method = request->method;
    if (request->type->args)
        ewi_schema_import(op, request->type->args, args, op->args);
    ew_runtime_lock(request->runtime);
    if (ewi_needs_stand_in(request))
        op = ewi_stand_in_start(request, op, cancel);
    else
        ewi_start_run(request, op, cancel);
    ew_runtime_unlock(request->runtime);
    return op;
}

static ew_op *start_on_world(ew_world *world, ewi_start request, const void *args,
                             ew_cancel *cancel)
{
    if (!world)
        return ewi_op_no_target();
    request.runtime = world->runtime;
    request.world = world;
    return start(&request, args, cancel);
}

static ew_op *start_on_handle(ew_handle *handle, ewi_start request, const void *args,
                              ew_cancel *cancel)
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
    ewi_start request = {.runtime = runtime, .type = type, .function = method, .self = self};
    return runtime ? start(&request, args, cancel) : ewi_op_no_target();
}

ew_op *ew_world_call(ew_world *world, const ew_op_type *type, ew_method method, const void *args,
                     ew_cancel *cancel)
{
    ewi_start request = {.type = type, .function = method, .self = world};
    return start_on_world(world, request, args, cancel);
}

ew_op *ew_handle_call(ew_handle *handle, const ew_op_type *type, ew_method method, const void *args,
                      ew_cancel *cancel)
{
    return start_on_handle(handle, (ewi_start){.type = type, .function = method}, args, cancel);
}

static ew_op *start_method(ew_world *world, const ewi_method *method, const void *args,
                           ew_cancel *cancel)
{
    ewi_start request = {.type = &method->type, .method = method, .function = method->function};
    request.self = world && method->vtable ? world->self : world;
    return start_on_world(world, request, args, cancel);
}

ew_op *ewi_call(void *target, const ewi_method *method, const void *args, ew_cancel *cancel)
{
    ewi_start request = {.type = &method->type, .method = method, .function = method->function};
    if (!target)
        return ewi_op_no_target();
    if (method->on == EWI_KIND_WORLD)
        return start_method(target, method, args, cancel);
    if (method->on != EWI_KIND_RUNTIME)
        return start_on_handle(target, request, args, cancel);
    request.runtime = target;
    return start(&request, args, cancel);
}

ew_op *ew_world_forward(ew_world *world, const ew_op *op)
{
    const ewi_method *method = op->method;
    return method && method->vtable ? start_method(world, method, op->args, NULL)
                                    : ewi_op_no_target();
}

ew_op *ew_handle_forward(ew_handle *handle, const ew_op *op)
{
    ewi_start request = {.type = op->type, .method = op->method};
    return op->method && op->method->vtable ? start_on_handle(handle, request, op->args, NULL)
                                            : ewi_op_no_target();
}

void ewi_op_offer_tools(ew_op *opening, bool (*send)(void *self, ew_op *op))
{
    opening->opened->send_tool = send;
}

const ewi_method *ewi_op_method(const ew_op *op)
{
    return op->method;
}

ew_handle *ewi_op_handle(const ew_op *op)
{
    return op->handle;
}
