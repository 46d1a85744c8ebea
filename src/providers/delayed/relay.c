/* Moves an op through its stages: the two points at which it waits, the inner world, and its turn
 * among other ops. This is all the order that is kept:
 *
 *   reads, and a watch's results    take effect and are delivered in the order issued
 *   writes and the end of a stream  the same
 *   operations on a terminal        take effect in the order issued
 *   changes that share a path       the same, but for those that a test holds by hand
 *
 * The inner world keeps the order of what it was sent, so an op waits only until those ahead of it
 * are sent, not until they settle.
 */
#include "catalog/order.h"
#include "delayed.h"

#include <execworld/stream.h>
#include <execworld/terminal.h>

/* ---- The two points at which an op waits ---- */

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

static void rush(ewi_relay *relay)
{
    relay->rushed = true;
    ewi_relay_let_go(relay);
}

static void on_waited(ew_op *op, void *relay)
{
    (void)op;
    ewi_relay_let_go(relay);
    ewi_relay_proceed(relay);
}

static void on_turn(ew_op *op, void *relay)
{
    (void)op;
    ewi_relay_proceed(relay);
}

/* The others go on from a timer, as this may be called while a handle's relays are gone through. */
void ewi_relay_give_way(ewi_relay *relay)
{
    ewi_list ready;
    ewi_list_init(&ready);
    ewi_turn_leave(&relay->turn, &ready);
    for (ewi_list *link; (link = ewi_list_shift(&ready));) {
        ewi_relay *next = EWI_OWNER(link, ewi_relay, turn.link);
        if (next->stage == EWI_STAGE_READY)
            ew_op_set_timer(next->op, 0, on_turn, next);
    }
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
        ewi_relay_give_way(relay);
        ewi_delayed_answer_queries(relay->world);
    } else if (!passes && delay) {
        ew_op_set_timer(relay->op, delay, on_waited, relay);
    } else {
        ewi_relay_let_go(relay);
    }
}

static void reach_after(ewi_relay *relay)
{
    relay->pieces_left = false;
    reach(relay, EW_HOLD_AFTER);
}

/* ---- Passing it to the inner world, whole or in pieces ---- */

/* No op says that a write is blocked, so a piece that takes this long is taken to be. */
enum {
    BLOCKED_AFTER_MS = 200
};

static bool is_split(const ewi_relay *relay)
{
    if (relay->role != EWI_ROLE_WRITE && relay->role != EWI_ROLE_TYPE)
        return false;
    const ew_handle_args *args = ew_op_args(relay->op);
    uint64_t most = relay->world->settings.max_write;
    return most && args->length > most;
}

static ew_op *start_piece(ewi_relay *relay)
{
    const ew_handle_args *args = ew_op_args(relay->op);
    const char *data = (const char *)args->data + relay->written;
    uint64_t length = args->length - relay->written;
    relay->pieces_left = length > relay->world->settings.max_write;
    if (relay->pieces_left)
        length = relay->world->settings.max_write;
    if (relay->role == EWI_ROLE_TYPE)
        return ew_terminal_write((ew_process *)relay->handle->inner, data, length, NULL);
    return ew_stream_write((ew_stream *)relay->handle->inner, data, length, NULL);
}

static ew_op *start_inner(ewi_relay *relay)
{
    if (!relay->handle)
        return ew_world_forward(relay->world->inner, relay->op);
    if (is_split(relay))
        return start_piece(relay);
    const ew_handle_args *args = ew_op_args(relay->op);
    uint64_t most = relay->world->settings.max_read;
    if (relay->role == EWI_ROLE_READ && most && args->max_bytes > most)
        return ew_stream_read((ew_stream *)relay->handle->inner, most, NULL);
    return ew_handle_forward(relay->handle->inner, relay->op);
}

static void wait_between_pieces(ewi_relay *relay)
{
    uint64_t delay = ewi_relay_delay(relay, EW_HOLD_BEFORE);
    relay->stage = EWI_STAGE_BETWEEN;
    if (delay && !relay->rushed && ew_op_stop_reason(relay->op) == EW_OK)
        ew_op_set_timer(relay->op, delay, on_waited, relay);
    else
        ewi_relay_let_go(relay);
}

/* `answer` is NULL if there was no memory to ask. */
static void take_answer(ewi_relay *relay, ew_op *answer)
{
    const ew_written *written = ew_op_written(answer);
    relay->written += written ? written->bytes : 0;
    relay->pending = NULL;
    relay->blocked = false;
    ew_op_set_timer(relay->op, 0, NULL, NULL);
    if (relay->pieces_left && ew_op_code(answer) == EW_OK) {
        wait_between_pieces(relay);
        return;
    }
    relay->answer = ew_op_retain(answer);
    reach_after(relay);
}

static void on_answer(ew_op *answer, void *relay)
{
    take_answer(relay, answer);
    ewi_relay_proceed(relay);
}

static void on_blocked(ew_op *op, void *user)
{
    (void)op;
    ewi_relay *relay = user;
    relay->blocked = true;
    ewi_relay_proceed(relay);
}

static void send_inner(ewi_relay *relay)
{
    relay->sent = true;
    relay->stage = EWI_STAGE_INNER;
    relay->pending = start_inner(relay);
    ewi_relay_give_way(relay);
    if (ew_op_continue(relay->pending, on_answer, relay) != EW_OK)
        take_answer(relay, NULL);
    else if (relay->pieces_left)
        ew_op_set_timer(relay->op, BLOCKED_AFTER_MS, on_blocked, relay);
}

/* ---- Whose turn it is ---- */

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
    if (relay->turn.waiting)
        return false;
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
            rush(other);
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
    return relay->fault_point == EW_HOLD_BEFORE || ew_op_stop_reason(relay->op) != EW_OK;
}

static void take_turn(ewi_relay *relay, const traffic *ahead, bool *progress)
{
    ewi_delayed_stage was = relay->stage;
    if (relay->stage == EWI_STAGE_READY && never_goes(relay))
        ewi_relay_deliver(relay);
    else if (relay->stage == EWI_STAGE_READY && may_send(relay, ahead))
        send_inner(relay);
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

/* ---- Starting, stopping and releasing ---- */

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
        ew_op_settle(op);
        return;
    }
    *relay = (ewi_relay){
        .world = world, .handle = handle, .op = op, .id = ++world->issued, .role = role};
    ewi_list_append(&world->relays, &relay->in_world);
    ewi_list_init(&relay->in_handle);
    if (handle)
        ewi_list_append(&handle->relays, &relay->in_handle);
    ewi_turn_init(&relay->turn, &world->changes, op);
    if (!ewi_turn_join_changed_paths(&relay->turn)) {
        relay->stage = EWI_STAGE_READY;
        ewi_relay_deliver(relay);
        return;
    }
    ewi_delayed_assign_fault(relay);
    ew_op_on_stop(op, on_stop, relay);
    reach(relay, EW_HOLD_BEFORE);
    ewi_relay_proceed(relay);
}

/* Letting one relay go can settle any other, so the search starts afresh each time. Only those that
 * were held at the call are marked: one that goes on to its next point stays there. */
void ewi_delayed_release_all(ewi_delayed *world)
{
    EWI_LIST_EACH (link, &world->relays) {
        ewi_relay *relay = EWI_OWNER(link, ewi_relay, in_world);
        relay->released = relay->held != 0;
        if (relay->released)
            ewi_relay_let_go(relay);
    }
    for (ewi_list *link = world->relays.next; link != &world->relays;) {
        ewi_relay *relay = EWI_OWNER(link, ewi_relay, in_world);
        link = link->next;
        if (!relay->released)
            continue;
        relay->released = false;
        ewi_relay_proceed(relay);
        link = world->relays.next;
    }
}
