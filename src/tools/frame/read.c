/* From the bytes of a channel to frames. A bad frame stays unconsumed, so its error repeats. */
#include "frames.h"

#include <inttypes.h>

enum {
    READ_BYTES = 64 * 1024
};

static void serve_reads(ewi_frames *frames);

static ew_op *first_read(ewi_frames *frames)
{
    if (ewi_list_empty(&frames->reads))
        return NULL;
    return EWI_OWNER(frames->reads.next, ewi_frame_turn, link)->op;
}

static void settle_first_read(ewi_frames *frames)
{
    ew_op_settle(EWI_OWNER(ewi_list_shift(&frames->reads), ewi_frame_turn, link)->op);
}

static uint32_t decode_length(const char *header)
{
    uint32_t length = 0;
    for (int i = 0; i < EWI_FRAME_HEADER; i++)
        length = length << 8 | (unsigned char)header[i];
    return length;
}

static void deliver(ewi_frames *frames, ew_op *op, const char *payload, size_t length)
{
    ew_frame *frame = ew_op_result(op);
    frame->data = ew_op_copy(op, payload, length);
    if (!frame->data)
        return;
    frame->length = length;
    frames->consumed += EWI_FRAME_HEADER + length;
}

static void report_end(ew_op *op, size_t held, uint32_t length)
{
    if (held == 0)
        *(ew_frame *)ew_op_result(op) = (ew_frame){.size = sizeof(ew_frame), .eof = 1, .data = ""};
    else if (held < EWI_FRAME_HEADER)
        ew_op_set_error(op, EW_PROTOCOL, 0, "frames: the channel ended inside a frame's length");
    else
        ew_op_set_error(op, EW_PROTOCOL, 0,
                        "frames: the channel ended after %zu of a frame's %" PRIu32 " bytes",
                        held - EWI_FRAME_HEADER, length);
}

/* Records the outcome of `op`, unless that takes more input. */
static bool answer(ewi_frames *frames, ew_op *op)
{
    size_t held = frames->input.length - frames->consumed;
    const char *start = held ? frames->input.data + frames->consumed : "";
    uint32_t length = held >= EWI_FRAME_HEADER ? decode_length(start) : 0;
    if (length > frames->max_bytes)
        ew_op_set_error(op, EW_TOO_LARGE, 0,
                        "frames: the program announced %" PRIu32 " bytes; the limit is %" PRIu32,
                        length, frames->max_bytes);
    else if (held >= EWI_FRAME_HEADER + (size_t)length)
        deliver(frames, op, start + EWI_FRAME_HEADER, length);
    else if (frames->input_lost != EW_OK)
        ew_op_set_error(op, frames->input_lost, 0, "frames: an earlier read may have lost bytes");
    else if (frames->input_ended)
        report_end(op, held, length);
    else
        return false;
    return true;
}

static void on_bytes(ew_op *reading, void *user)
{
    ewi_frames *frames = user;
    frames->reading = NULL;
    if (ew_op_effect(reading) != EW_EFFECT_NONE)
        frames->input_lost = ew_op_code(reading);
    if (ew_op_code(reading) == EW_OK) {
        const ew_chunk *chunk = ew_op_chunk(reading);
        frames->input_ended = chunk->eof;
        /* The room was reserved before the read, so no byte can be lost here. */
        (void)ewi_buffer_append(&frames->input, chunk->data, chunk->length);
    } else if (first_read(frames)) {
        ew_op_set_outcome(first_read(frames), reading);
        settle_first_read(frames);
    }
    serve_reads(frames);
}

static bool read_more(ewi_frames *frames, ew_op *op)
{
    if (frames->consumed > 0)
        ewi_buffer_consume(&frames->input, frames->consumed);
    frames->consumed = 0;
    ew_op *reading = ewi_buffer_reserve(&frames->input, READ_BYTES)
                         ? ew_stream_read(frames->stream, READ_BYTES, NULL)
                         : NULL;
    ew_code code = ew_op_continue(reading, on_bytes, frames);
    if (code == EW_OK)
        frames->reading = reading;
    else
        ew_op_set_error(op, code, 0, "frames: cannot read: %s", ew_code_name(code));
    return code == EW_OK;
}

static void serve_reads(ewi_frames *frames)
{
    ew_op *op;
    while (!frames->reading && (op = first_read(frames))) {
        if (ew_op_check_stop(op) != EW_OK || answer(frames, op) || !read_more(frames, op))
            settle_first_read(frames);
    }
}

static void on_stop(ew_op *op, void *user)
{
    ewi_frame_turn *turn = user;
    ewi_list_remove(&turn->link);
    ew_op_check_stop(op);
    ew_op_settle(op);
}

void ewi_frames_read(void *self, ew_op *op)
{
    ewi_frames *frames = self;
    if (ewi_frames_enqueue(frames, &frames->reads, op, NULL, on_stop))
        serve_reads(frames);
}
