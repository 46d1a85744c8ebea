/* Decides whose turn it is among the ops of one handle. This is all the order that is kept:
 *
 *   reads, and a watch's results    take effect and are delivered in the order issued
 *   writes and the end of a stream  the same
 *   operations on a terminal        take effect in the order issued
 *
 * The inner world keeps the order of what it was sent, so an op waits only until those ahead of it
 * are sent, not until they settle.
 */
#include "delayed.h"

typedef enum lane {
    LANE_NONE,
    LANE_IN,
    LANE_OUT,
    LANE_TERMINAL,
    LANE_COUNT
} lane;

/* What lies ahead of an op in its lane. */
typedef struct traffic {
    bool undelivered;
    bool unsent;
    bool blocked;
    bool held;
} traffic;

static lane lane_of(const ewi_relay *relay)
{
    switch (relay->role) {
    case EWI_ROLE_READ:
    case EWI_ROLE_NEXT:
        return LANE_IN;
    case EWI_ROLE_WRITE:
    case EWI_ROLE_END:
        return LANE_OUT;
    case EWI_ROLE_FREE:
    case EWI_ROLE_TERMINAL_OPEN:
        return LANE_NONE;
    default:
        return relay->handle->terminal ? LANE_TERMINAL : LANE_NONE;
    }
}

static void add_to_traffic(const ewi_relay *relay, traffic *ahead)
{
    if (relay->stage == EWI_STAGE_SETTLED || relay->role == EWI_ROLE_WAIT_INPUT)
        return;
    ahead->undelivered = true;
    if (relay->stage > EWI_STAGE_READY && !relay->pieces_left)
        return;
    ahead->unsent = true;
    ahead->blocked |= relay->blocked;
    ahead->held |= relay->held != 0;
}

static bool may_send(const ewi_relay *relay, const traffic *ahead)
{
    if (relay->role == EWI_ROLE_TERMINATE)
        return !ahead->unsent || ahead->blocked || ahead->held;
    return !ahead->unsent || (relay->role == EWI_ROLE_URGENT && ahead->blocked);
}

/* A terminate that succeeded leaves nothing pending: the rest is hurried on, and it goes last. The
 * hurrying happens once, so that ops which callbacks keep issuing cannot put it off for ever. */
static bool others_are_done(ewi_relay *terminate, bool *progress)
{
    bool first = !terminate->draining;
    bool done = true;
    terminate->draining = true;
    *progress |= first;
    EWI_LIST_EACH (link, &terminate->handle->relays) {
        ewi_relay *other = EWI_OWNER(link, ewi_relay, in_handle);
        if (first && other != terminate)
            ewi_relay_rush(other);
        done &= !other->rushed || other->role == EWI_ROLE_TERMINATE;
    }
    return done;
}

static bool may_deliver(ewi_relay *relay, const traffic *ahead, bool *progress)
{
    if (!relay->handle)
        return true;
    if (ew_op_code(relay->answer) != EW_OK && ew_op_stop_reason(relay->op) != EW_OK)
        return true;
    if (relay->role == EWI_ROLE_TERMINATE)
        return ew_op_code(relay->answer) != EW_OK || others_are_done(relay, progress);
    return lane_of(relay) == LANE_TERMINAL || !ahead->undelivered;
}

static bool never_goes(const ewi_relay *relay)
{
    return relay->fault_point == EW_HOLD_BEFORE || ew_op_stop_reason(relay->op) != EW_OK ||
           ewi_relay_follows_gap(relay);
}

static void take_turn(ewi_relay *relay, const traffic *ahead, bool *progress)
{
    ewi_delayed_stage was = relay->stage;
    if (relay->stage == EWI_STAGE_READY && never_goes(relay))
        ewi_relay_deliver(relay);
    else if (relay->stage == EWI_STAGE_READY && may_send(relay, ahead))
        ewi_relay_send(relay);
    if (relay->stage == EWI_STAGE_DUE && may_deliver(relay, ahead, progress))
        ewi_relay_deliver(relay);
    *progress |= relay->stage != was;
}

static bool advance_once(ewi_delayed_handle *handle)
{
    traffic ahead[LANE_COUNT] = {0};
    bool progress = false;
    EWI_LIST_EACH (link, &handle->relays) {
        ewi_relay *relay = EWI_OWNER(link, ewi_relay, in_handle);
        lane own = lane_of(relay);
        take_turn(relay, &ahead[own], &progress);
        if (own != LANE_NONE)
            add_to_traffic(relay, &ahead[own]);
    }
    return progress;
}

void ewi_relay_proceed(ewi_relay *relay)
{
    ewi_delayed_handle *handle = relay->handle;
    bool progress = false;
    if (!handle)
        take_turn(relay, &(traffic){0}, &progress);
    while (handle && advance_once(handle)) {
    }
}
