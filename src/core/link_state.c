#include "core/link_state.h"

#include "core/op.h"
#include "core/world.h"

#include <stdio.h>
#include <string.h>

static bool is_due(const ewi_link_state *link, const ew_op *op)
{
    const ew_link_args *args = ew_op_args(op);
    return !args->wait || link->changes > args->after || link->state == EW_LINK_LOST;
}

static void answer(const ewi_link_state *link, ew_op *op)
{
    ew_link *result = ew_op_result(op);
    result->state = link->state;
    result->changes = link->changes;
    result->resume_ms = link->resume_ms;
    result->reason = ew_op_copy(op, link->reason, strlen(link->reason));
    ewi_list_remove(&op->queue_link);
    ew_op_settle(op);
}

void ewi_world_set_link(ew_world *world, ew_link_state state, const char *reason)
{
    for (; world && world->link_state.state != EW_LINK_LOST; world = world->link_state.wrapper) {
        ewi_link_state *link = &world->link_state;
        link->state = state;
        link->changes++;
        link->changed_ns = uv_hrtime();
        snprintf(link->reason, sizeof link->reason, "%s", reason);
        EWI_LIST_EACH (waiter, &link->waiters) {
            ew_op *op = EWI_OWNER(waiter, ew_op, queue_link);
            if (ew_op_stop_reason(op) == EW_OK && is_due(link, op))
                answer(link, op);
        }
    }
}

void ewi_op_share_link(ew_op *opening, ew_world *inner)
{
    ewi_link_state *link = &opening->opened->link_state;
    *link = inner->link_state;
    ewi_list_init(&link->waiters);
    inner->link_state.wrapper = opening->opened;
}

static void stop_waiting(ew_op *op, void *unused)
{
    (void)unused;
    ewi_list_remove(&op->queue_link);
    ew_op_check_stop(op);
    ew_op_settle(op);
}

void ewi_link_state_ask(void *world, ew_op *op)
{
    ewi_link_state *link = &((ew_world *)world)->link_state;
    if (is_due(link, op)) {
        answer(link, op);
        return;
    }
    ewi_list_append(&link->waiters, &op->queue_link);
    ew_op_on_stop(op, stop_waiting, NULL);
}
