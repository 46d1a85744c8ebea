/* Opens, shuts down and closes a delayed world. */
#include "delayed.h"

#include <stdio.h>
#include <stdlib.h>

static void relay(void *self, ew_op *op)
{
    ewi_relay_start(self, NULL, EWI_ROLE_FREE, op);
}

static void relay_terminal_open(void *self, ew_op *op)
{
    ewi_relay_start(self, NULL, EWI_ROLE_TERMINAL_OPEN, op);
}

static const ew_fs_vtable fs_vtable = {
    .size = sizeof fs_vtable,
    .resolve = relay,
    .stat = relay,
    .read = relay,
    .open_read = relay,
    .read_lines = relay,
    .list = relay,
    .watch = relay,
    .write = relay,
    .open_write = relay,
    .edit = relay,
    .mkdir = relay,
    .remove = relay,
    .rename = relay,
    .copy = relay,
    .chmod = relay,
    .symlink = relay,
};

static const ew_subprocess_vtable subprocess_vtable = {
    .size = sizeof subprocess_vtable,
    .which = relay,
    .spawn = relay,
    .terminal_open = relay_terminal_open,
};

static void on_inner_shutdown(ew_op *inner, void *shutdown)
{
    ew_op_set_outcome(shutdown, inner);
    ew_op_settle(shutdown);
}

static void on_unseen_shutdown(ew_op *inner, void *shutdown)
{
    (void)inner;
    ew_op_fail(shutdown, EW_DISCONNECTED, 0, "shutdown: the connection was lost");
}

/* The inner world goes last, because a cancelled spawn needs it to see its process gone. */
void ewi_delayed_relay_ended(ewi_delayed *world)
{
    ew_op *shutdown = world->shutdown;
    if (!shutdown || !ewi_list_empty(&world->relays))
        return;
    world->shutdown = NULL;
    ew_callback then = world->disconnected ? on_unseen_shutdown : on_inner_shutdown;
    if (ew_op_continue(ew_world_shutdown(world->inner, NULL), then, shutdown) != EW_OK)
        then(NULL, shutdown);
}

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

const ew_provider ewi_delayed_provider = {
    .size = sizeof ewi_delayed_provider,
    .api_level = EW_API_LEVEL,
    .fs = &fs_vtable,
    .subprocess = &subprocess_vtable,
    .shutdown = shut_down,
    .close = close_world,
};

/* `self` points to the inner world, and is left NULL once a delayed world owns that. */
static void open_world(void *self, ew_op *op)
{
    ew_world **inner = self;
    ewi_delayed *world = malloc(sizeof *world);
    if (!world) {
        ew_op_fail(op, EW_NO_MEMORY, 0, "%s: out of memory", ew_op_name(op));
        return;
    }
    *world = (ewi_delayed){.inner = *inner, .settings = *(const ew_delayed_args *)ew_op_args(op)};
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
    ew_op_settle(op);
}

static const ew_type args_type =
    EW_TYPE(ew_delayed_args, EW_FIELD(ew_delayed_args, before_ms, .kind = EW_FIELD_U32),
            EW_FIELD(ew_delayed_args, after_ms, .kind = EW_FIELD_U32),
            EW_FIELD(ew_delayed_args, jitter_ms, .kind = EW_FIELD_U32),
            EW_FIELD(ew_delayed_args, seed, .kind = EW_FIELD_U64),
            EW_FIELD(ew_delayed_args, max_read, .kind = EW_FIELD_U64),
            EW_FIELD(ew_delayed_args, max_write, .kind = EW_FIELD_U64));

ew_op *ew_delayed_open(ew_world *inner, const ew_delayed_args *args, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("delayed.open", &args_type, NULL);
    ew_op *op = ew_runtime_call(ew_world_runtime(inner), &type, open_world, &inner, args, cancel);
    ew_world_close(inner);
    return op;
}
