/* The two points at which an op waits, and what a cancel does at each stage. */
#include "delayed.h"

/* splitmix64's finaliser. A wait depends on the seed and the op's number alone, never on the order
 * in which the inner world happened to answer. */
static uint64_t mix(uint64_t value)
{
    value += 0x9e3779b97f4a7c15U;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

uint64_t ewi_relay_delay(const ewi_relay *relay, ew_hold point)
{
    const ew_delayed_args *settings = &relay->world->settings;
    uint64_t random = mix(mix(mix(settings->seed) + relay->id) + point);
    uint64_t fixed = point == EW_HOLD_BEFORE ? settings->before_ms : settings->after_ms;
    return fixed + random % ((uint64_t)settings->jitter_ms + 1);
}

void ewi_relay_let_go(ewi_relay *relay)
{
    relay->held = 0;
    if (relay->stage == EWI_STAGE_BEFORE || relay->stage == EWI_STAGE_BETWEEN)
        relay->stage = EWI_STAGE_READY;
    else if (relay->stage == EWI_STAGE_AFTER)
        relay->stage = EWI_STAGE_DUE;
    else
        return;
    ew_op_set_timer(relay->op, 0, NULL, NULL);
}

void ewi_relay_rush(ewi_relay *relay)
{
    relay->rushed = true;
    ewi_relay_let_go(relay);
}

void ewi_relay_on_waited(ew_op *op, void *relay)
{
    (void)op;
    ewi_relay_let_go(relay);
    ewi_relay_proceed(relay);
}

static bool stop_ends_wait(const ewi_relay *relay, uint32_t holds)
{
    ew_code reason = ew_op_stop_reason(relay->op);
    bool outlasts =
        relay->stage == EWI_STAGE_AFTER && (holds & EW_HOLD_AFTER) && (holds & EW_HOLD_PAST_CANCEL);
    return reason == EW_CLOSED || (reason != EW_OK && !outlasts);
}

static void reach(ewi_relay *relay, ew_hold point)
{
    relay->stage = point == EW_HOLD_BEFORE ? EWI_STAGE_BEFORE : EWI_STAGE_AFTER;
    uint32_t holds = ewi_delayed_holds(relay->world, ew_op_name(relay->op));
    uint64_t delay = ewi_relay_delay(relay, point);
    bool passes = relay->rushed || relay->fault_point == point || stop_ends_wait(relay, holds);
    if (!passes && (holds & point)) {
        relay->held = holds & (point | EW_HOLD_PAST_CANCEL);
        ewi_delayed_answer_queries(relay->world);
    } else if (!passes && delay) {
        ew_op_set_timer(relay->op, delay, ewi_relay_on_waited, relay);
    } else {
        ewi_relay_let_go(relay);
    }
}

void ewi_relay_reach_after(ewi_relay *relay)
{
    relay->pieces_left = false;
    reach(relay, EW_HOLD_AFTER);
}

static void on_stop(ew_op *op, void *user)
{
    ewi_relay *relay = user;
    if (relay->stage == EWI_STAGE_INNER)
        ew_op_stop(relay->pending, ew_op_stop_reason(op));
    else if (stop_ends_wait(relay, relay->held))
        ewi_relay_let_go(relay);
    ewi_relay_proceed(relay);
}

void ewi_relay_start(ewi_delayed *world, ewi_delayed_handle *handle, ewi_role role, ew_op *op)
{
    if (world->disconnected) {
        ew_op_fail(op, EW_DISCONNECTED, 0, "%s: the connection was lost", ew_op_name(op));
        return;
    }
    ewi_relay *relay = ew_op_alloc(op, sizeof *relay);
    if (!relay) {
        if (role == EWI_ROLE_WRITE)
            ewi_delayed_note_gap(handle, ++world->issued);
        ew_op_settle(op);
        return;
    }
    *relay = (ewi_relay){
        .world = world, .handle = handle, .op = op, .id = ++world->issued, .role = role};
    ewi_list_append(&world->relays, &relay->in_world);
    ewi_list_init(&relay->in_handle);
    if (handle)
        ewi_list_append(&handle->relays, &relay->in_handle);
    ewi_delayed_assign_fault(relay);
    ew_op_on_stop(op, on_stop, relay);
    reach(relay, EW_HOLD_BEFORE);
    ewi_relay_proceed(relay);
}
