/* Passes an op to the inner world, whole or in pieces. */
#include "delayed.h"

#include <execworld/stream.h>
#include <execworld/terminal.h>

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
        ew_op_set_timer(relay->op, delay, ewi_relay_on_waited, relay);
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
    ewi_relay_reach_after(relay);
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

void ewi_relay_send(ewi_relay *relay)
{
    relay->sent = true;
    relay->stage = EWI_STAGE_INNER;
    relay->pending = start_inner(relay);
    /* Without the memory for it, the inner provider never learns of this write. */
    if (relay->role == EWI_ROLE_WRITE && ew_op_code(relay->pending) == EW_NO_MEMORY)
        ewi_delayed_note_gap(relay->handle, relay->id);
    if (ew_op_continue(relay->pending, on_answer, relay) != EW_OK)
        take_answer(relay, NULL);
    else if (relay->pieces_left)
        ew_op_set_timer(relay->op, BLOCKED_AFTER_MS, on_blocked, relay);
}
