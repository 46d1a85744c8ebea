#include "core/stand_in.h"

#include "core/handle.h"
#include "core/op.h"
#include "core/world.h"

enum {
    /* A link that is back sooner gives a stopped op its true outcome. */
    PATIENCE_MS = 1000,
    /* An op that ends its handle is a close, so it does not wait long even if it is not stopped. */
    ENDING_PATIENCE_MS = 5000,
    LOOK_EVERY_MS = 100
};

/* It lives in its op's memory. */
typedef struct stand_in {
    ewi_list link; /* among those that their handle holds back */
    ewi_start request;
    ew_op *op;
    ew_op *unbegun; /* the real op, until it starts */
} stand_in;

bool ewi_needs_stand_in(const ewi_start *request)
{
    return request->world && request->world->link_state.resume_ms && !request->runtime->in_provider;
}

static void on_answered(ew_op *real, void *user)
{
    ew_op *op = user;
    op->real = NULL;
    ew_op_set_outcome(op, real);
    ewi_op_move_handles(op, real);
    ew_op_settle(op);
}

/* ---- Stopping ---- */

static void ignore(ew_op *real, void *unused)
{
    (void)real, (void)unused;
}

/* An ending op that is still held back is dropped, as the close that follows it does its work. */
static void drop_unbegun(stand_in *self)
{
    ewi_list_remove(&self->link);
    ew_op_release(self->unbegun);
    if (ew_op_check_stop(self->op) == EW_OK)
        ew_op_set_error(self->op, EW_DISCONNECTED, 0, "%s: the link is down", ew_op_name(self->op));
    ew_op_settle(self->op);
}

static void give_up(ew_op *op)
{
    ew_op *real = op->real;
    ew_code reason = ew_op_stop_reason(op);
    op->real = NULL;
    real->overdue = true;
    real->callback = ignore;
    if (real->handle)
        real->handle->overdue++;
    if (reason == EW_OK)
        ew_op_set_error(op, EW_OUTCOME_UNKNOWN, 0,
                        "%s: the link is down, so the end was not seen; it comes when the link is "
                        "back, or when the far side's time is up",
                        ew_op_name(op));
    else
        ew_op_set_error(op, reason, 0, "%s: stopped while the link was down, %s", ew_op_name(op),
                        real->withdrawn ? "before it was sent" : "so its outcome was not seen");
    ew_op_set_effect(op, real->withdrawn ? EW_EFFECT_NONE : EW_EFFECT_UNKNOWN);
    ew_op_settle(op);
}

static void look_at_link(ew_op *op, void *user)
{
    stand_in *self = user;
    const ewi_link_state *link = &op->world->link_state;
    uint64_t patience_ms = ew_op_stop_reason(op) == EW_OK ? ENDING_PATIENCE_MS : PATIENCE_MS;
    bool overdue = link->state == EW_LINK_RECONNECTING &&
                   uv_hrtime() - link->changed_ns >= patience_ms * 1000000;
    if (overdue && self->unbegun)
        drop_unbegun(self);
    else if (overdue && op->real && !ew_op_settled(op->real))
        give_up(op);
    else
        ew_op_set_timer(op, LOOK_EVERY_MS, look_at_link, self);
}

/* The real op has been stopped too. It gets the time to end by itself, as a read does. */
static void on_stop(ew_op *op, void *user)
{
    stand_in *self = user;
    if (self->unbegun)
        drop_unbegun(self);
    else
        ew_op_set_timer(op, LOOK_EVERY_MS, look_at_link, self);
}

/* ---- Starting ---- */

static bool drains(const ew_op *op)
{
    return op->method && op->method->drains;
}

static void begin_real(stand_in *self, ew_cancel *cancel)
{
    ew_handle *handle = self->request.handle;
    ew_op *real = self->unbegun;
    self->unbegun = NULL;
    if (handle && handle->unclaimed && drains(real) && ew_op_stop_reason(self->op) == EW_OK) {
        on_answered(handle->unclaimed, self->op);
        ew_op_release(handle->unclaimed);
        handle->unclaimed = NULL;
        ew_op_release(real);
        return;
    }
    ewi_start_run(&self->request, real, cancel);
    self->op->real = real;
    ew_op_continue(real, on_answered, self->op);
}

/* A shell or a watch takes one op at a time, and the host believes that an overdue one is over. So
 * the next waits for it. */
ew_op *ewi_stand_in_start(const ewi_start *request, ew_op *real, ew_cancel *cancel)
{
    ew_handle *handle = request->handle;
    bool open = request->world->state == EWI_WORLD_OPEN &&
                (!handle || handle->state == EWI_HANDLE_OPEN) && real->code == EW_OK;
    ew_op *op = open ? ewi_op_new(request->runtime, request->type) : NULL;
    stand_in *self = op ? ew_op_alloc(op, sizeof *self) : NULL;
    if (!self) {
        if (open)
            ew_op_set_error(real, EW_NO_MEMORY, 0, "%s: out of memory", ew_op_name(real));
        ew_op_release(op);
        ewi_start_run(request, real, cancel);
        return real;
    }
    *self = (stand_in){.request = *request, .op = op, .unbegun = real};
    op->method = real->method;
    ewi_op_begin(op, request->world, handle);
    ewi_op_watch_token(op, cancel);
    ew_op_on_stop(op, on_stop, self);
    if (op->method && op->method->ends)
        ew_op_set_timer(op, LOOK_EVERY_MS, look_at_link, self);
    if (handle && handle->overdue)
        ewi_list_append(&handle->held_back, &self->link);
    else
        begin_real(self, cancel);
    return op;
}

void ewi_stand_ins_go_on(ew_handle *handle, ew_op *overdue)
{
    if (overdue->code == EW_OK && drains(overdue) && !handle->unclaimed)
        handle->unclaimed = ew_op_retain(overdue);
    if (--handle->overdue)
        return;
    EWI_LIST_EACH (link, &handle->held_back) {
        stand_in *self = EWI_OWNER(link, stand_in, link);
        if (ew_op_stop_reason(self->op) != EW_OK)
            continue;
        ewi_list_remove(link);
        begin_real(self, self->op->cancel);
    }
}
