/* A delayed world and its handles: their vtables, and how they open and close. */
#include "delayed.h"

#include "core/link_state.h"

#include <stdio.h>
#include <stdlib.h>

/* ---- Handles: each wraps one of the inner world's ---- */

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
    .terminate = relay_terminate,
    .signal = relay_urgent,
    .terminal_write = relay_type,
    .terminal_resize = relay_resize,
    .terminal_inspect = relay_urgent,
    .terminal_wait_input = relay_wait_input,
    .terminal_signal = relay_urgent,
    .pass_on = relay_free,
    .poll = relay_next,
};

/* ---- The world ---- */

static void relay(void *self, ew_op *op)
{
    ewi_relay_start(self, NULL, EWI_ROLE_FREE, op);
}

static void relay_terminal_open(void *self, ew_op *op)
{
    ewi_relay_start(self, NULL, EWI_ROLE_TERMINAL_OPEN, op);
}

static const ew_subprocess_vtable subprocess_vtable = {
    .size = sizeof subprocess_vtable,
    .terminal_open = relay_terminal_open,
};

/* Every relay has been stopped, but one that is held past its cancel will not hear of it again. */
static void shut_down(void *self, ew_op *op)
{
    ewi_delayed *world = self;
    world->shutdown = op;
    EWI_LIST_EACH (link, &world->relays)
        EWI_OWNER(link, ewi_relay, in_world)->rushed = true;
    ewi_delayed_release_all(world);
    ewi_delayed_relay_ended(world);
}

static void close_world(void *self)
{
    ewi_delayed *world = self;
    ew_world_close(world->inner);
    ewi_delayed_free_rules(world);
    free(world);
}

static int has_method(void *self, const char *method)
{
    const ewi_delayed *world = self;
    return ew_world_has(world->inner, method);
}

const ew_provider ewi_delayed_provider = {
    .size = sizeof ewi_delayed_provider,
    .api_level = EW_API_LEVEL,
    .subprocess = &subprocess_vtable,
    .shutdown = shut_down,
    .close = close_world,
    .pass_on = relay,
    .has = has_method,
};

void ewi_delayed_open(void *self, ew_op *op)
{
    ew_world **inner = self;
    ewi_delayed *world = malloc(sizeof *world);
    if (!world) {
        ew_op_fail(op, EW_NO_MEMORY, 0, "%s: out of memory", ew_op_name(op));
        return;
    }
    *world = (ewi_delayed){.inner = *inner,
                           .handle_vtable = &handle_vtable,
                           .settings = *(const ew_delayed_args *)ew_op_args(op)};
    *inner = NULL;
    ewi_list_init(&world->relays);
    ewi_list_init(&world->rules);
    ewi_list_init(&world->faults);
    ewi_list_init(&world->queries);

    ew_info info = *ew_world_info(world->inner);
    char label[128];
    snprintf(label, sizeof label, "delayed %s", info.label ? info.label : "world");
    info.label = label;
    if (ew_op_publish_world(op, &ewi_delayed_provider, world, &info) != EW_OK)
        close_world(world);
    else
        ewi_op_share_link(op, world->inner);
    ew_op_settle(op);
}
