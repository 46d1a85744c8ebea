/* The handles of a delayed world: each wraps one of the inner world's. */
#include "delayed.h"

#include <stdlib.h>

#define METHOD(name, role)                                                                         \
    static void name(void *self, ew_op *op)                                                        \
    {                                                                                              \
        ewi_delayed_handle *handle = self;                                                         \
        ewi_relay_start(handle->world, handle, role, op);                                          \
    }

METHOD(relay_free, EWI_ROLE_FREE)
METHOD(relay_read, EWI_ROLE_READ)
METHOD(relay_next, EWI_ROLE_NEXT)
METHOD(relay_write, EWI_ROLE_WRITE)
METHOD(relay_end, EWI_ROLE_END)
METHOD(relay_type, EWI_ROLE_TYPE)
METHOD(relay_resize, EWI_ROLE_RESIZE)
METHOD(relay_wait_input, EWI_ROLE_WAIT_INPUT)
METHOD(relay_urgent, EWI_ROLE_URGENT)
METHOD(relay_terminate, EWI_ROLE_TERMINATE)

static void close_handle(void *self)
{
    ewi_delayed_handle *handle = self;
    ew_handle_close(handle->inner);
    free(handle);
}

static const ew_handle_vtable handle_vtable = {
    .size = sizeof handle_vtable,
    .close = close_handle,
    .read = relay_read,
    .write = relay_write,
    .end = relay_end,
    .next = relay_next,
    .wait = relay_free,
    .terminate = relay_terminate,
    .signal = relay_urgent,
    .members = relay_free,
    .output = relay_free,
    .terminal_write = relay_type,
    .terminal_resize = relay_resize,
    .terminal_inspect = relay_urgent,
    .terminal_wait_input = relay_wait_input,
    .terminal_signal = relay_urgent,
};

static void publish(ewi_relay *relay, ew_slot slot, ew_handle *inner)
{
    ewi_delayed_handle *handle = malloc(sizeof *handle);
    if (!handle) {
        ew_handle_close(inner);
        ew_op_set_error(relay->op, EW_NO_MEMORY, 0, "%s: out of memory", ew_op_name(relay->op));
        return;
    }
    *handle = (ewi_delayed_handle){
        .world = relay->world, .inner = inner, .terminal = relay->role == EWI_ROLE_TERMINAL_OPEN};
    handle->file = slot == EW_SLOT_STREAM;
    ewi_list_init(&handle->relays);
    ew_op_publish(relay->op, slot, &handle_vtable, handle);
}

void ewi_delayed_publish(ewi_relay *relay)
{
    for (ew_slot slot = EW_SLOT_STDIN; slot < EW_SLOT_LIMIT; slot++) {
        ew_handle *inner = ew_op_take(relay->answer, slot);
        if (inner)
            publish(relay, slot, inner);
    }
}
