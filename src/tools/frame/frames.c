/* The handle and its public calls. */
#include "frames.h"
#include "tools/methods.h"

#include <execworld/process.h>

#include <stdlib.h>

enum {
    DEFAULT_MAX_BYTES = 1 << 20,
    DEFAULT_MAX_QUEUED = 256
};

bool ewi_frames_enqueue(ewi_frames *frames, ewi_list *queue, ew_op *op,
                        const ewi_frame_write_args *payload, ew_callback on_stop)
{
    ewi_frame_turn *turn = ew_op_alloc(op, sizeof *turn);
    if (!turn) {
        ew_op_settle(op);
        return false;
    }
    *turn = (ewi_frame_turn){.frames = frames, .op = op, .payload = payload};
    ewi_list_append(queue, &turn->link);
    ew_op_on_stop(op, on_stop, turn);
    return true;
}

static void close_frames(void *self)
{
    ewi_frames *frames = self;
    ew_op_abandon(frames->reading);
    ew_stream_close(frames->stream);
    ewi_buffer_free(&frames->input);
    free(frames);
}

static const ew_handle_vtable vtable = {.size = sizeof vtable, .close = close_frames};

static void publish_frames(ew_op *op, ew_process *process, const ew_frames_args *limits)
{
    ewi_frames *frames = calloc(1, sizeof *frames);
    if (!frames) {
        ew_op_set_error(op, EW_NO_MEMORY, 0, "frames: out of memory");
        return;
    }
    frames->max_bytes = limits->max_bytes ? (uint32_t)limits->max_bytes : DEFAULT_MAX_BYTES;
    frames->max_queued = limits->max_queued ? limits->max_queued : DEFAULT_MAX_QUEUED;
    ewi_list_init(&frames->reads);
    ewi_list_init(&frames->writes);
    /* The stream is taken last, so that any other failure leaves it with the process. */
    if (ew_op_publish(op, EW_SLOT_OBJECT, &vtable, frames) != EW_OK)
        return;
    frames->stream = ew_process_take_stream(process, EW_CONTROL);
    if (!frames->stream)
        ew_op_set_error(op, EW_INVALID, 0,
                        "frames: the process has no control channel, or it was already taken");
}

static void open_frames(void *self, ew_op *op)
{
    const ew_frames_args *limits = ew_op_args(op);
    (void)self;
    if (limits->max_bytes > UINT32_MAX)
        ew_op_set_error(op, EW_INVALID, 0, "frames: max_bytes is more than a length can express");
    else
        publish_frames(op, (ew_process *)ewi_op_handle(op), limits);
    ew_op_settle(op);
}

static const ew_type open_args =
    EW_TYPE(ew_frames_args,
            EWI_NUMBER(ew_frames_args, max_queued, "The most writes that may be pending.",
                       .default_value = DEFAULT_MAX_QUEUED),
            EWI_NUMBER(ew_frames_args, max_bytes, "The largest payload, either way.",
                       .default_value = DEFAULT_MAX_BYTES));
static const ew_type frame_type =
    EW_TYPE(ew_frame, EWI_FLAG(ew_frame, eof, "The channel ended between two frames."),
            EWI_BYTES(ew_frame, data, "The payload.", .present = 1));
static const ew_type write_args =
    EW_TYPE(ewi_frame_write_args, EWI_BYTES(ewi_frame_write_args, data, "The payload."));

static const ewi_method open_method = {
    EWI_METHOD(
        "frames.open", &open_args, NULL,
        "Takes over a process's control channel, for messages that start with their length."),
    .on = EWI_KIND_PROCESS, .function = open_frames, .publishes = EWI_KIND_FRAMES};
static const ewi_method read_method = {
    EWI_METHOD("frames.read", NULL, &frame_type, "Waits for the next whole frame, or the end."),
    .on = EWI_KIND_FRAMES, .function = ewi_frames_read};
static const ewi_method write_method = {
    EWI_METHOD("frames.write", &write_args, NULL, "Writes one frame."), .on = EWI_KIND_FRAMES,
    .function = ewi_frames_write};
static const ewi_method end_method = {
    EWI_METHOD("frames.end", NULL, NULL, "Ends the writing direction."), .on = EWI_KIND_FRAMES,
    .function = ewi_frames_end};

const ewi_method *const ewi_frames_methods[] = {&open_method, &read_method, &write_method,
                                                &end_method, NULL};

ew_op *ew_frames_open(ew_process *process, const ew_frames_args *args, ew_cancel *cancel)
{
    return ewi_call(process, &open_method, args, cancel);
}

ew_frames *ew_op_take_frames(ew_op *op)
{
    return (ew_frames *)ewi_op_take_object(op, EWI_KIND_FRAMES);
}

ew_op *ew_frames_read(ew_frames *frames, ew_cancel *cancel)
{
    return ewi_call(frames, &read_method, NULL, cancel);
}

const ew_frame *ew_op_frame(const ew_op *op)
{
    return ew_op_result_as(op, &frame_type);
}

ew_op *ew_frames_write(ew_frames *frames, const void *data, size_t length, ew_cancel *cancel)
{
    return ewi_call(frames, &write_method,
                    EW_ARGS(ewi_frame_write_args, .data = data, .length = length), cancel);
}

ew_op *ew_frames_end(ew_frames *frames, ew_cancel *cancel)
{
    return ewi_call(frames, &end_method, NULL, cancel);
}

void ew_frames_close(ew_frames *frames)
{
    ew_handle_close((ew_handle *)frames);
}
