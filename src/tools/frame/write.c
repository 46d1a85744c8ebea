/* From frames to the bytes of a channel. One goes at a time, so that none can follow a cut one. */
#include "frames.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void serve_writes(ewi_frames *frames);

static void finish(ewi_frame_turn *turn)
{
    ewi_list_remove(&turn->link);
    turn->frames->queued -= turn->payload != NULL;
    ew_op_settle(turn->op);
}

static void on_written(ew_op *writing, void *user)
{
    ewi_frame_turn *turn = user;
    ewi_frames *frames = turn->frames;
    frames->writing = NULL;
    if (ew_op_code(writing) != EW_OK && ew_op_effect(writing) != EW_EFFECT_NONE)
        frames->output_cut = true;
    ew_op_set_outcome(turn->op, writing);
    finish(turn);
    serve_writes(frames);
}

static ew_op *write_frame(ew_stream *stream, const ewi_frame_write_args *payload)
{
    unsigned char *bytes = malloc(EWI_FRAME_HEADER + payload->length);
    if (!bytes)
        return NULL;
    for (int i = 0; i < EWI_FRAME_HEADER; i++)
        bytes[i] = (unsigned char)(payload->length >> 8 * (EWI_FRAME_HEADER - 1 - i));
    if (payload->length > 0)
        memcpy(bytes + EWI_FRAME_HEADER, payload->data, payload->length);
    ew_op *writing = ew_stream_write(stream, bytes, EWI_FRAME_HEADER + payload->length, NULL);
    free(bytes);
    return writing;
}

static ew_code begin(ewi_frame_turn *turn)
{
    ewi_frames *frames = turn->frames;
    const ewi_frame_write_args *payload = turn->payload;
    if (ew_op_stop_reason(turn->op) != EW_OK)
        return ew_op_check_stop(turn->op);
    if (payload && frames->output_cut)
        return ew_op_set_error(turn->op, EW_CLOSED, 0, "frames: an earlier frame was cut short");
    ew_op *writing =
        payload ? write_frame(frames->stream, payload) : ew_stream_end(frames->stream, NULL);
    ew_code code = ew_op_continue(writing, on_written, turn);
    if (code != EW_OK)
        return ew_op_set_error(turn->op, code, 0, "frames: cannot write: %s", ew_code_name(code));
    frames->writing = writing;
    return EW_OK;
}

static void serve_writes(ewi_frames *frames)
{
    while (!frames->writing && !ewi_list_empty(&frames->writes)) {
        ewi_frame_turn *turn = EWI_OWNER(frames->writes.next, ewi_frame_turn, link);
        if (begin(turn) != EW_OK)
            finish(turn);
    }
}

static void on_stop(ew_op *op, void *user)
{
    ewi_frame_turn *turn = user;
    ewi_frames *frames = turn->frames;
    /* Only the stream knows how much of the first one went in. */
    if (frames->writes.next == &turn->link) {
        ew_op_stop(frames->writing, ew_op_stop_reason(op));
        return;
    }
    ew_op_check_stop(op);
    finish(turn);
}

void ewi_frames_write(void *self, ew_op *op)
{
    ewi_frames *frames = self;
    const ewi_frame_write_args *payload = ew_op_args(op);
    if (payload->length > frames->max_bytes) {
        ew_op_fail(op, EW_TOO_LARGE, 0, "frames: cannot send %zu bytes; the limit is %" PRIu32,
                   payload->length, frames->max_bytes);
    } else if (frames->queued >= frames->max_queued) {
        ew_op_fail(op, EW_LIMIT, 0, "frames: %" PRIu32 " already wait for the program to read",
                   frames->queued);
    } else if (ewi_frames_enqueue(frames, &frames->writes, op, payload, on_stop)) {
        frames->queued++;
        serve_writes(frames);
    }
}

void ewi_frames_end(void *self, ew_op *op)
{
    ewi_frames *frames = self;
    if (ewi_frames_enqueue(frames, &frames->writes, op, NULL, on_stop))
        serve_writes(frames);
}
