#include "core/handle.h"
#include "core/op.h"
#include "core/world.h"

#include <execworld/fs_change.h>

#include <stdlib.h>
#include <string.h>

static void close_self(const ew_handle_vtable *vtable, void *self)
{
    if (vtable->size >= offsetof(ew_handle_vtable, close) + sizeof vtable->close && vtable->close)
        vtable->close(self);
}

static ewi_kind kind_in(const ew_op *op, ew_slot slot)
{
    switch (slot) {
    case EW_SLOT_PROCESS:
        return EWI_KIND_PROCESS;
    case EW_SLOT_WATCH:
        return EWI_KIND_WATCH;
    case EW_SLOT_OBJECT:
        return op->method && !op->method->vtable ? op->method->publishes : EWI_KIND_NONE;
    default:
        return EWI_KIND_STREAM;
    }
}

ewi_kind ewi_handle_kind(const ew_handle *handle)
{
    return handle->kind;
}

const char *ewi_kind_name(ewi_kind kind)
{
    static const char *const names[EWI_KIND_COUNT] = {
        [EWI_KIND_NONE] = "foreign",  [EWI_KIND_RUNTIME] = "runtime",
        [EWI_KIND_WORLD] = "world",   [EWI_KIND_PROCESS] = "process",
        [EWI_KIND_STREAM] = "stream", [EWI_KIND_WATCH] = "watch",
        [EWI_KIND_SHELL] = "shell",   [EWI_KIND_LSP] = "lsp",
        [EWI_KIND_FRAMES] = "frames", [EWI_KIND_FORWARD] = "forward"};
    return names[kind];
}

/* The handle of a streamed file is followed by copies of its path and cwd. */
static ew_handle *new_handle(const ew_op *op, ew_slot slot)
{
    bool file = slot == EW_SLOT_STREAM && op->method && op->method->writes == EWI_WRITES_PATHS;
    const ew_write_args *args = file ? op->args : NULL;
    const char *cwd = args && args->cwd ? args->cwd : "";
    ew_handle *handle =
        calloc(1, sizeof *handle + (args ? strlen(args->path) + strlen(cwd) + 2 : 0));
    if (handle && args) {
        char *after = stpcpy((char *)(handle + 1), args->path) + 1;
        handle->path = (char *)(handle + 1);
        handle->cwd = memcpy(after, cwd, strlen(cwd) + 1);
    }
    return handle;
}

ew_code ew_op_publish(ew_op *op, ew_slot slot, const ew_handle_vtable *vtable, void *self)
{
    EWI_ASSERT_ON_LOOP(op->runtime);
    bool usable = op->world && !ew_op_settled(op) && slot < EW_SLOT_LIMIT && !op->slots[slot];
    ew_handle *handle = usable ? new_handle(op, slot) : NULL;
    if (!handle) {
        ew_code code = usable ? EW_NO_MEMORY : EW_INVALID;
        ew_op_set_error(op, code, 0, "%s: %s", ew_op_name(op),
                        usable ? "out of memory" : "a handle cannot be published in that slot");
        close_self(vtable, self);
        return code;
    }
    *handle = (ew_handle){.world = ewi_world_retain(op->world),
                          .vtable = vtable,
                          .self = self,
                          .path = handle->path,
                          .cwd = handle->cwd,
                          .kind = kind_in(op, slot),
                          .owned = true};
    ewi_list_init(&handle->link);
    ewi_list_init(&handle->ops);
    ewi_list_init(&handle->held_back);
    op->world->unclosed_handles++;
    op->slots[slot] = handle;
    return EW_OK;
}

static bool writes_file(const ew_op *op)
{
    return op->handle && op->handle->path && op->method && op->method->writes;
}

void ewi_handle_lose_write(ew_handle *handle)
{
    if (handle->path && !handle->refusal)
        handle->refusal = EW_CLOSED;
}

void ewi_handle_note_outcome(ew_op *op)
{
    if (op->effect == EW_EFFECT_DONE || !writes_file(op) || op->method->writes != EWI_WRITES_PART)
        return;
    ew_handle *handle = op->handle;
    if (!handle->refusal && handle->state == EWI_HANDLE_OPEN)
        handle->refusal = op->code == EW_DISCONNECTED || op->code == EW_OUTCOME_UNKNOWN
                              ? EW_DISCONNECTED
                              : EW_CLOSED;
    /* What follows an op that was stopped here has been stopped with it. */
    for (ewi_list *link = op->handle_link.next; link != &handle->ops; link = link->next) {
        ew_op *later = EWI_OWNER(link, ew_op, handle_link);
        if (later->stop == EW_CLOSED && !ew_op_settled(later))
            break;
        ew_op_stop(later, EW_CLOSED);
    }
}

ew_code ewi_handle_check_gap(ew_op *op)
{
    ew_code code = writes_file(op) ? (ew_code)op->handle->refusal : EW_OK;
    if (code == EW_OK)
        return EW_OK;
    return ew_op_set_error(op, code, 0,
                           "%s is left as it was: an earlier write to the stream failed",
                           op->handle->path);
}

void ewi_handle_enrol(ew_handle *handle)
{
    ewi_list_append(&handle->world->handles, &handle->link);
}

static void free_if_unused(ew_handle *handle)
{
    if (handle->owned || handle->state != EWI_HANDLE_CLOSED)
        return;
    EWI_ASSERT(ewi_list_empty(&handle->ops));
    ew_op_release(handle->unclaimed);
    ewi_world_release(handle->world);
    free(handle);
}

static void close_if_idle(ew_handle *handle)
{
    if (handle->state != EWI_HANDLE_DRAINING || !ewi_list_empty(&handle->ops))
        return;
    handle->state = EWI_HANDLE_CLOSING;
    close_self(handle->vtable, handle->self);
    handle->state = EWI_HANDLE_CLOSED;
    ewi_world_handle_closed(handle->world);
}

void ewi_handle_advance(ew_handle *handle)
{
    EWI_ASSERT_ON_LOOP(handle->world->runtime);
    close_if_idle(handle);
    free_if_unused(handle);
}

static void stop_ops(ew_handle *handle)
{
    if (handle->state != EWI_HANDLE_OPEN)
        return;
    handle->state = EWI_HANDLE_DRAINING;
    ewi_list_remove(&handle->link);
    EWI_LIST_EACH (link, &handle->ops)
        ew_op_stop(EWI_OWNER(link, ew_op, handle_link), EW_CLOSED);
}

void ewi_handle_shut(ew_handle *handle)
{
    stop_ops(handle);
    ewi_handle_advance(handle);
}

void ew_handle_close(ew_handle *handle)
{
    if (!handle)
        return;
    ew_runtime *runtime = handle->world->runtime;
    ew_runtime_lock(runtime);
    stop_ops(handle);
    close_if_idle(handle);
    for (size_t channel = 0; channel < EWI_CHANNEL_COUNT; channel++)
        ew_handle_close(handle->streams[channel]);
    handle->owned = false;
    free_if_unused(handle);
    ew_runtime_unlock(runtime);
}

static ew_handle *move_out(ew_runtime *runtime, ew_handle **place)
{
    ew_runtime_lock(runtime);
    ew_handle *handle = *place;
    *place = NULL;
    ew_runtime_unlock(runtime);
    return handle;
}

ew_handle *ew_op_take(ew_op *op, ew_slot slot)
{
    if (ew_op_code(op) != EW_OK || slot >= EW_SLOT_LIMIT)
        return NULL;
    return move_out(op->runtime, &op->slots[slot]);
}

/* A handle joins its world's list when the op that holds it settles. One that a shutdown has
 * already closed stays with the source. */
void ewi_op_move_handles(ew_op *op, ew_op *source)
{
    for (size_t slot = 0; ew_op_code(source) == EW_OK && slot < EW_SLOT_LIMIT; slot++) {
        ew_handle *handle = source->slots[slot];
        if (handle && handle->state != EWI_HANDLE_OPEN) {
            ew_op_set_error(op, EW_CLOSED, 0, "%s: the world has shut down", ew_op_name(op));
        } else if (handle) {
            ewi_list_remove(&handle->link);
            op->slots[slot] = move_out(op->runtime, &source->slots[slot]);
        }
    }
}

ew_handle *ewi_op_take_object(ew_op *op, ewi_kind kind)
{
    return op && kind_in(op, EW_SLOT_OBJECT) == kind ? ew_op_take(op, EW_SLOT_OBJECT) : NULL;
}

ew_handle *ewi_handle_take_process(ew_op *op)
{
    ew_handle *process = ew_op_take(op, EW_SLOT_PROCESS);
    if (!process)
        return NULL;
    ew_runtime_lock(op->runtime);
    for (size_t channel = 0; channel < EWI_CHANNEL_COUNT; channel++)
        process->streams[channel] = ew_op_take(op, (ew_slot)channel);
    ew_runtime_unlock(op->runtime);
    return process;
}

ew_handle *ewi_handle_take_stream(ew_handle *process, size_t channel)
{
    if (!process || channel >= EWI_CHANNEL_COUNT)
        return NULL;
    return move_out(process->world->runtime, &process->streams[channel]);
}
