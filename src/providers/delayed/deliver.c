/* Settles an op: with the inner world's answer, a fault, a cancel or a lost connection. */
#include "delayed.h"

#include <execworld/process.h>
#include <execworld/stream.h>

#include <signal.h>
#include <stdlib.h>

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

static void settle(ewi_relay *relay)
{
    relay->stage = EWI_STAGE_SETTLED;
    relay->held = 0;
    ewi_list_remove(&relay->in_world);
    ewi_list_remove(&relay->in_handle);
    ewi_relay_give_way(relay);
    ew_op_abandon(relay->pending);
    ew_process_close(relay->doomed);
    ew_op_release(relay->answer);
    ew_op_settle(relay->op);
    ewi_delayed_relay_ended(relay->world);
}

static bool is_write(const ewi_relay *relay)
{
    return relay->role == EWI_ROLE_WRITE || relay->role == EWI_ROLE_TYPE;
}

/* For a write whose outcome is not simply that of one inner op. */
static void report_written(ewi_relay *relay)
{
    const ew_handle_args *args = ew_op_args(relay->op);
    ew_written *result = ew_op_result(relay->op);
    result->bytes = relay->written;
    if (relay->answer && ew_op_effect(relay->answer) == EW_EFFECT_UNKNOWN)
        ew_op_set_effect(relay->op, EW_EFFECT_UNKNOWN);
    else if (relay->written)
        ew_op_set_effect(relay->op,
                         relay->written < args->length ? EW_EFFECT_PARTIAL : EW_EFFECT_DONE);
}

static void record_fault(ewi_relay *relay)
{
    ew_op_set_error(relay->op, relay->fault, 0, "%s: failed on purpose, %s its effect",
                    ew_op_name(relay->op), relay->sent ? "after" : "before");
}

static void on_cleaned(ew_op *terminate, void *user)
{
    ewi_relay *relay = user;
    relay->pending = NULL;
    if (ew_op_code(terminate) != EW_OK)
        ew_op_set_effect(relay->op, EW_EFFECT_UNKNOWN);
    settle(relay);
}

/* Closes the handles of an answer that will not be published, and returns whether there were any.
 */
static bool close_handles(ewi_relay *relay)
{
    relay->doomed = (ew_process *)ew_op_take(relay->answer, EW_SLOT_PROCESS);
    bool any = relay->doomed != NULL;
    for (ew_slot slot = EW_SLOT_STDIN; slot < EW_SLOT_LIMIT; slot++) {
        ew_handle *handle = ew_op_take(relay->answer, slot);
        any |= handle != NULL;
        ew_handle_close(handle);
    }
    return any;
}

/* Nobody was ever given the process, so nobody is owed its grace. */
static void settle_when_clean(ewi_relay *relay)
{
    if (!relay->doomed) {
        settle(relay);
        return;
    }
    relay->stage = EWI_STAGE_CLEANING;
    ew_op_set_effect(relay->op, EW_EFFECT_PARTIAL);
    ew_op_release(ew_process_signal(relay->doomed, SIGKILL, EW_SIGNAL_RANGE, NULL));
    relay->pending = ew_process_terminate(relay->doomed, NULL);
    if (ew_op_continue(relay->pending, on_cleaned, relay) != EW_OK)
        on_cleaned(NULL, relay);
}

/* It stopped short of its effect, or of its next piece. */
static void deliver_unsent(ewi_relay *relay)
{
    if (relay->fault_point == EW_HOLD_BEFORE)
        record_fault(relay);
    ew_op_check_stop(relay->op);
    if (is_write(relay))
        report_written(relay);
    settle(relay);
}

static void deliver_fault(ewi_relay *relay)
{
    record_fault(relay);
    ew_op_set_effect(relay->op, ew_op_effect(relay->answer));
    if (is_write(relay))
        report_written(relay);
    close_handles(relay);
    settle_when_clean(relay);
}

static bool had_earlier_pieces(const ewi_relay *relay)
{
    const ew_written *last = ew_op_written(relay->answer);
    return relay->written > (last ? last->bytes : 0);
}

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
    ewi_list_init(&handle->relays);
    ew_op_publish(relay->op, slot, relay->world->handle_vtable, handle);
}

static void publish_handles(ewi_relay *relay)
{
    for (ew_slot slot = EW_SLOT_STDIN; slot < EW_SLOT_LIMIT; slot++) {
        ew_handle *inner = ew_op_take(relay->answer, slot);
        if (inner)
            publish(relay, slot, inner);
    }
}

static void deliver_answer(ewi_relay *relay)
{
    ew_code code = ew_op_code(relay->answer);
    if (had_earlier_pieces(relay)) {
        if (code != EW_OK)
            ew_op_set_error(relay->op, code, 0, "%s", ew_op_message(relay->answer));
        report_written(relay);
    } else {
        ew_op_set_outcome(relay->op, relay->answer);
        publish_handles(relay);
    }
    settle(relay);
}

void ewi_relay_deliver(ewi_relay *relay)
{
    if (relay->stage == EWI_STAGE_READY) {
        deliver_unsent(relay);
    } else if (relay->fault_point == EW_HOLD_AFTER) {
        deliver_fault(relay);
    } else if (ew_op_stop_reason(relay->op) != EW_OK && close_handles(relay)) {
        ew_op_check_stop(relay->op);
        settle_when_clean(relay);
    } else {
        deliver_answer(relay);
    }
}

void ewi_relay_lose(ewi_relay *relay)
{
    ew_op_set_error(relay->op, relay->sent ? EW_OUTCOME_UNKNOWN : EW_DISCONNECTED, 0,
                    "%s: the connection was lost", ew_op_name(relay->op));
    ew_op_set_effect(relay->op, relay->sent ? EW_EFFECT_UNKNOWN : EW_EFFECT_NONE);
    settle(relay);
}
