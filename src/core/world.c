#include "core/world.h"
#include "core/handle.h"
#include "core/op.h"
#include "core/schema.h"

#include <stdlib.h>
#include <string.h>

static const ew_op_type shutdown_type = EW_OP_TYPE("world.shutdown", NULL, NULL);

static const ew_type provider_type =
    EW_TYPE(ew_provider, EW_FIELD(ew_provider, api_level, .kind = EW_FIELD_U32),
            EW_FIELD(ew_provider, fs, .kind = EW_FIELD_POINTER),
            EW_FIELD(ew_provider, subprocess, .kind = EW_FIELD_POINTER),
            EW_FIELD(ew_provider, shutdown, .kind = EW_FIELD_POINTER),
            EW_FIELD(ew_provider, close, .kind = EW_FIELD_POINTER),
            EW_FIELD(ew_provider, pass_on, .kind = EW_FIELD_POINTER),
            EW_FIELD(ew_provider, has, .kind = EW_FIELD_POINTER));

static size_t *census(ew_world *world)
{
    return world->inner ? &world->runtime->inner_worlds : &world->runtime->host_worlds;
}

static void report_shutdown(ew_world *world, ew_op *waiter)
{
    ew_op_set_outcome(waiter, world->shutdown);
    ew_op_settle(waiter);
}

static void finish_closing(ew_world *world)
{
    if (world->shutdown->code != EW_OK && ewi_list_empty(&world->shutdown_waiters))
        ew_runtime_log(world->runtime, EW_LOG_WARNING, "closing a world: %s",
                       ew_op_message(world->shutdown));
    for (ewi_list *link; (link = ewi_list_shift(&world->shutdown_waiters));)
        report_shutdown(world, EWI_OWNER(link, ew_op, queue_link));
    --*census(world);
    ewi_world_release(world);
}

/* A task, so that no provider is closed while code of its own is on the stack. */
static void close_provider(ewi_task *task)
{
    ew_world *world = EWI_OWNER(task, ew_world, close_task);
    world->state = EWI_WORLD_CLOSED;
    if (world->provider.close)
        world->provider.close(world->self);
    if (!world->chores)
        finish_closing(world);
}

static ew_code check_provider(ew_op *op, const ew_provider *given, ew_provider *provider)
{
    ew_code code = ewi_schema_widen(&provider_type, given, provider);
    if (code == EW_UNSUPPORTED || provider->api_level > EW_API_LEVEL)
        return ew_op_set_error(op, EW_UNSUPPORTED, 0, "the provider needs a newer libexecworld");
    bool paired = provider->pass_on || (provider->fs && provider->subprocess);
    if (code != EW_OK || !provider->api_level || !paired)
        return ew_op_set_error(op, EW_INVALID, 0,
                               "a provider needs its size, its API level and both vtables");
    if (op->opened || op->world)
        return ew_op_set_error(op, EW_INVALID, 0, "a world cannot be published in this op");
    return EW_OK;
}

/* An older provider that copied another world's info by assignment has copied its `size` too, but
 * only the fields of its own level. */
static ew_code import_info(ew_op *owner, const ew_info *given, uint32_t api_level, ew_info *info)
{
    uint32_t size = ewi_schema_size_at(&ewi_info_type, api_level);
    ew_info known = {0};
    if (given && api_level < EW_API_LEVEL && given->size > size) {
        given = memcpy(&known, given, size);
        known.size = size;
    }
    return ewi_schema_import(owner, &ewi_info_type, given, info);
}

ew_code ew_op_publish_world(ew_op *op, const ew_provider *provider, void *self, const ew_info *info)
{
    ew_provider full;
    ew_code code = check_provider(op, provider, &full);
    if (code != EW_OK)
        return code;
    ew_world *world = calloc(1, sizeof *world);
    ew_op *shutdown = world ? ewi_op_new(op->runtime, &shutdown_type) : NULL;
    if (!shutdown || import_info(shutdown, info, full.api_level, &world->info) != EW_OK) {
        code = ew_op_set_error(op, shutdown ? shutdown->code : EW_NO_MEMORY, 0,
                               "cannot copy the world's info");
        ew_op_release(shutdown);
        free(world);
        return code;
    }
    world->references = 2; /* the owner's, and the open provider's */
    world->runtime = op->runtime;
    world->identity = provider;
    world->provider = full;
    world->self = self;
    world->inner = op->from_provider;
    world->shutdown = shutdown;
    ewi_list_init(&world->link);
    ewi_list_init(&world->ops);
    ewi_list_init(&world->handles);
    ewi_list_init(&world->shutdown_waiters);
    ewi_list_init(&world->link_state.waiters);
    ewi_task_init(&world->close_task, close_provider);
    ++*census(world);
    op->opened = world;
    return EW_OK;
}

void ewi_world_enrol(ew_world *world)
{
    ewi_list_append(&world->runtime->worlds, &world->link);
}

ew_world *ew_op_take_world(ew_op *op)
{
    if (ew_op_code(op) != EW_OK)
        return NULL;
    ew_runtime_lock(op->runtime);
    ew_world *world = op->opened;
    op->opened = NULL;
    ew_runtime_unlock(op->runtime);
    return world;
}

static void close_when_idle(ew_world *world)
{
    if (world->state == EWI_WORLD_SHUTTING_DOWN && ewi_list_empty(&world->ops) &&
        !world->unclosed_handles && !world->chores)
        ewi_task_queue(world->runtime, &world->close_task);
}

void ewi_world_handle_closed(ew_world *world)
{
    world->unclosed_handles--;
    close_when_idle(world);
}

void ewi_world_chore_done(ew_world *world)
{
    world->chores--;
    if (world->state != EWI_WORLD_CLOSED)
        close_when_idle(world);
    else if (!world->chores)
        finish_closing(world);
}

/* Handles that an op in flight publishes during the shutdown are caught here too. */
void ewi_world_advance(ew_world *world)
{
    if (world->state != EWI_WORLD_SHUTTING_DOWN)
        return;
    for (ewi_list *link; (link = ewi_list_shift(&world->handles));)
        ewi_handle_shut(EWI_OWNER(link, ew_handle, link));
    close_when_idle(world);
}

static void shut(ew_world *world)
{
    if (world->state != EWI_WORLD_OPEN)
        return;
    world->state = EWI_WORLD_SHUTTING_DOWN;
    ewi_list_remove(&world->link);
    EWI_LIST_EACH (link, &world->ops)
        ew_op_cancel(EWI_OWNER(link, ew_op, link));
    ewi_op_begin(world->shutdown, world, NULL);
    ewi_world_advance(world);
    if (world->provider.shutdown)
        world->provider.shutdown(world->self, world->shutdown);
    else
        ew_op_settle(world->shutdown);
}

/* Shutting one down may shut down others, so the search starts over each time. */
void ewi_worlds_shut(ew_runtime *runtime, bool inner_too)
{
    for (ewi_list *link = runtime->worlds.next; link != &runtime->worlds;) {
        ew_world *world = EWI_OWNER(link, ew_world, link);
        link = link->next;
        if (inner_too || !world->inner) {
            shut(world);
            link = runtime->worlds.next;
        }
    }
}

static void stop_waiting(ew_op *op, void *unused)
{
    (void)unused;
    /* The runtime's close waits for this very shutdown, so its true outcome can still be given. */
    if (ew_op_stop_reason(op) == EW_CLOSED && op->runtime->closing)
        return;
    ewi_list_remove(&op->queue_link);
    ew_op_check_stop(op);
    ew_op_set_effect(op, EW_EFFECT_PARTIAL);
    ew_op_settle(op);
}

static void await_shutdown(ew_world *world, ew_op *op, ew_cancel *cancel)
{
    ewi_op_begin(op, NULL, NULL);
    if (world->state == EWI_WORLD_CLOSED && !world->chores) {
        report_shutdown(world, op);
        return;
    }
    ewi_list_append(&world->shutdown_waiters, &op->queue_link);
    ewi_op_watch_token(op, cancel);
    ew_op_on_stop(op, stop_waiting, NULL);
    shut(world);
}

ew_op *ew_world_shutdown(ew_world *world, ew_cancel *cancel)
{
    if (!world)
        return ewi_op_no_target();
    ew_op *op = ewi_op_new(world->runtime, &shutdown_type);
    if (op) {
        ew_runtime_lock(op->runtime);
        await_shutdown(world, op, cancel);
        ew_runtime_unlock(op->runtime);
    }
    return op;
}

void ew_world_close(ew_world *world)
{
    if (!world)
        return;
    ew_runtime *runtime = world->runtime;
    ew_runtime_lock(runtime);
    shut(world);
    ewi_world_release(world);
    ew_runtime_unlock(runtime);
}

ew_world *ewi_world_retain(ew_world *world)
{
    world->references++;
    return world;
}

/* The shutdown op holds the world's info, and its reference to the runtime. */
void ewi_world_release(ew_world *world)
{
    if (--world->references)
        return;
    ew_op_release(world->shutdown);
    free(world);
}
