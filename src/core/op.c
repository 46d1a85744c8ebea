/* Making, settling, finishing and freeing ops, and their callbacks. */
#include "core/op.h"
#include "core/handle.h"
#include "core/stand_in.h"
#include "core/world.h"

#include <stdlib.h>
#include <string.h>

/* Enough for the arguments of most calls, so that they cost one allocation. */
enum {
    INLINE_ARENA = 192
};

static const ew_op_type no_target_type = EW_OP_TYPE("invalid", NULL, NULL);
static ew_op no_target = {.type = &no_target_type,
                          .settled = true,
                          .finished = true,
                          .code = EW_INVALID,
                          .message = "the runtime, world or handle is NULL"};

ew_op *ewi_op_no_target(void)
{
    return &no_target;
}

static void deliver(ew_op *op)
{
    ew_runtime *runtime = op->runtime;
    ew_callback callback = op->callback;
    if (!callback)
        return;
    if (runtime->threaded && !op->callback_on_loop) {
        ewi_dispatch_add(op);
        return;
    }
    op->callback = NULL;
    runtime->in_provider += op->callback_on_loop;
    callback(op, op->callback_user);
    runtime->in_provider -= op->callback_on_loop;
    ew_op_release(op);
}

static void deliver_late(ewi_task *task)
{
    deliver(EWI_OWNER(task, ew_op, finish_task));
}

static void close_untaken(ew_op *op)
{
    /* From the top, so that a process is told to end before its pipes break. */
    for (size_t slot = EW_SLOT_LIMIT; slot-- > 0;) {
        ew_handle *handle = op->slots[slot];
        op->slots[slot] = NULL;
        ew_handle_close(handle);
    }
    ew_world *opened = op->opened;
    op->opened = NULL;
    ew_world_close(opened);
}

static void finish(ewi_task *task)
{
    ew_op *op = EWI_OWNER(task, ew_op, finish_task);
    ew_world *world = op->world;
    ew_handle *handle = op->handle;
    EWI_ASSERT(ew_op_settled(op) && !op->finished);
    ewi_op_drop_token(op);
    if (op->code != EW_OK || op->overdue)
        close_untaken(op);
    op->world = NULL;
    op->handle = NULL;
    ewi_list_remove(&op->link);
    ewi_list_remove(&op->handle_link);
    op->runtime->unfinished--;
    if (handle && op->overdue)
        ewi_stand_ins_go_on(handle, op);
    if (handle)
        ewi_handle_advance(handle);
    if (world) {
        ewi_world_advance(world);
        ewi_world_release(world);
    }
    op->finished = true;
    task->run = deliver_late;
    deliver(op);
    ew_op_release(op);
}

static void run_posted(ewi_task *task)
{
    ew_op *op = EWI_OWNER(task, ew_op, post_task);
    op->post_callback(op, op->post_user);
}

static size_t room_for(const ew_type *type)
{
    return type ? ewi_arena_round(type->struct_size) : 0;
}

static void *place(const ew_type *type, char *at)
{
    if (!type)
        return NULL;
    memcpy(at, &type->struct_size, sizeof type->struct_size);
    return at;
}

ew_op *ewi_op_new(ew_runtime *runtime, const ew_op_type *type)
{
    size_t args_at = ewi_arena_round(sizeof(ew_op));
    size_t result_at = args_at + room_for(type->args);
    size_t arena_at = result_at + room_for(type->result);
    ew_op *op = calloc(1, arena_at + INLINE_ARENA);
    if (!op)
        return NULL;
    atomic_init(&op->references, 1);
    op->runtime = ewi_runtime_retain(runtime);
    op->type = type;
    op->args = place(type->args, (char *)op + args_at);
    op->result = place(type->result, (char *)op + result_at);
    op->arena = (ewi_arena){.free_start = (char *)op + arena_at, .free_length = INLINE_ARENA};
    op->message = "";
    ewi_list_init(&op->link);
    ewi_list_init(&op->handle_link);
    ewi_list_init(&op->queue_link);
    ewi_task_init(&op->finish_task, finish);
    ewi_task_init(&op->post_task, run_posted);
    ewi_op_init_stop(op);
    return op;
}

void ewi_op_begin(ew_op *op, ew_world *world, ew_handle *handle)
{
    EWI_ASSERT_ON_LOOP(op->runtime);
    EWI_ASSERT(!ew_op_settled(op) && ewi_list_empty(&op->link));
    ew_runtime *runtime = op->runtime;
    ew_op_retain(op);
    runtime->unfinished++;
    op->from_provider = runtime->in_provider > 0;
    op->world = world ? ewi_world_retain(world) : NULL;
    op->handle = handle;
    ewi_list_append(world ? &world->ops : &runtime->ops, &op->link);
    if (handle)
        ewi_list_append(&handle->ops, &op->handle_link);
}

void ew_op_settle(ew_op *op)
{
    EWI_ASSERT_ON_LOOP(op->runtime);
    ew_runtime *runtime = op->runtime;
    if (atomic_load(&op->settled))
        return;
    if (!op->effect_set)
        op->effect = op->code == EW_OK ? EW_EFFECT_DONE : EW_EFFECT_NONE;
    ewi_handle_note_outcome(op);
    op->hook = NULL;
    ewi_timer_clear(&runtime->timers, &op->timer);
    ewi_timer_clear(&runtime->timers, &op->deadline);
    if (op->post_callback)
        ewi_task_remove(runtime, &op->post_task);
    for (size_t slot = EW_SLOT_LIMIT; slot-- > 0;) {
        if (op->slots[slot])
            ewi_handle_enrol(op->slots[slot]);
    }
    if (op->opened)
        ewi_world_enrol(op->opened);
    atomic_store(&op->settled, true);
    if (atomic_load(&op->awaited))
        runtime->threaded->wake_waiters = true;
    if (runtime->ended)
        finish(&op->finish_task);
    else
        ewi_task_queue(runtime, &op->finish_task);
}

static ew_code set_callback(ew_op *op, ew_callback callback, void *user, bool on_loop)
{
    if (!op || !op->runtime)
        return ew_op_code(op);
    ew_runtime *runtime = op->runtime;
    ew_runtime_lock(runtime);
    ew_code code = !callback          ? EW_INVALID
                   : op->had_callback ? EW_BUSY
                   : runtime->ended   ? EW_CLOSED
                                      : EW_OK;
    if (code == EW_OK) {
        op->had_callback = true;
        op->callback = callback;
        op->callback_user = user;
        op->callback_on_loop = on_loop;
        if (op->finished)
            ewi_task_queue(runtime, &op->finish_task);
    } else {
        ew_op_release(op);
    }
    ew_runtime_unlock(runtime);
    return code;
}

ew_code ew_op_then(ew_op *op, ew_callback callback, void *user)
{
    return set_callback(op, callback, user, false);
}

ew_code ew_op_continue(ew_op *op, ew_callback callback, void *user)
{
    return set_callback(op, callback, user, true);
}

void ew_op_abandon(ew_op *op)
{
    if (!op || !op->callback || !op->callback_on_loop)
        return;
    op->callback = NULL;
    if (op->finished)
        ewi_task_remove(op->runtime, &op->finish_task);
    ew_op_cancel(op);
    ew_op_release(op);
}

void ew_op_post(ew_op *op, ew_callback callback, void *user)
{
    op->post_callback = callback;
    op->post_user = user;
    ewi_task_post(op->runtime, &op->post_task);
}

static void on_timer(ewi_timer *timer)
{
    ew_op *op = EWI_OWNER(timer, ew_op, timer);
    op->timer_callback(op, op->timer_user);
}

void ew_op_set_timer(ew_op *op, uint64_t delay_ms, ew_callback callback, void *user)
{
    EWI_ASSERT_ON_LOOP(op->runtime);
    ewi_timers *timers = &op->runtime->timers;
    op->timer_callback = callback;
    op->timer_user = user;
    if (callback && !ew_op_settled(op))
        ewi_timer_set(timers, &op->timer, ewi_deadline_after(delay_ms), on_timer);
    else
        ewi_timer_clear(timers, &op->timer);
}

ew_op *ew_op_retain(ew_op *op)
{
    if (op && op->runtime)
        atomic_fetch_add(&op->references, 1);
    return op;
}

void ew_op_release(ew_op *op)
{
    while (op && op->runtime && atomic_fetch_sub(&op->references, 1) == 1) {
        ew_op *source = op->source;
        EWI_ASSERT(ewi_list_empty(&op->link) && !op->world); /* a pending op holds itself */
        close_untaken(op);
        ewi_arena_free(&op->arena);
        ewi_runtime_release(op->runtime);
        free(op);
        op = source;
    }
}

ew_runtime *ew_op_runtime(const ew_op *op)
{
    return op->runtime;
}
