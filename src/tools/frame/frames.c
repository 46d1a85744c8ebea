/* The handle and its public calls. */
#include "frames.h"

#include <execworld/process.h>

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_MAX_BYTES = 1 << 20,
    DEFAULT_MAX_QUEUED = 256
};

/* ew_frames_args and the process, which a method on another's handle is not otherwise given. */
typedef struct open_args {
    uint32_t size;
    uint32_t reserved;
    ew_process *process;
    const ew_frames_args *limits;
} open_args;

static const ew_type limits_type =
    EW_TYPE(ew_frames_args, EW_FIELD(ew_frames_args, max_queued, .kind = EW_FIELD_U32),
            EW_FIELD(ew_frames_args, max_bytes, .kind = EW_FIELD_U64));
static const ew_type open_type =
    EW_TYPE(open_args, EW_FIELD(open_args, process, .kind = EW_FIELD_POINTER),
            EW_FIELD(open_args, limits, .kind = EW_FIELD_STRUCT, .type = &limits_type));
static const ew_type frame_type = EW_TYPE(ew_frame, EW_FIELD(ew_frame, eof, .kind = EW_FIELD_FLAG),
                                          EW_FIELD(ew_frame, data, .kind = EW_FIELD_BYTES));
static const ew_type write_type =
    EW_TYPE(ewi_frame_write_args, EW_FIELD(ewi_frame_write_args, data, .kind = EW_FIELD_BYTES));

static const ew_op_type open_op = EW_OP_TYPE("frames.open", &open_type, NULL);
static const ew_op_type read_op = EW_OP_TYPE("frames.read", NULL, &frame_type);
static const ew_op_type write_op = EW_OP_TYPE("frames.write", &write_type, NULL);
static const ew_op_type end_op = EW_OP_TYPE("frames.end", NULL, NULL);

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
    static const ew_frames_args defaults = {.size = sizeof defaults};
    const open_args *args = ew_op_args(op);
    const ew_frames_args *limits = args->limits ? args->limits : &defaults;
    (void)self;
    if (limits->max_bytes > UINT32_MAX)
        ew_op_set_error(op, EW_INVALID, 0, "frames: max_bytes is more than a length can express");
    else
        publish_frames(op, args->process, limits);
    ew_op_settle(op);
}

ew_op *ew_frames_open(ew_process *process, const ew_frames_args *args, ew_cancel *cancel)
{
    return ew_handle_call((ew_handle *)process, &open_op, open_frames,
                          EW_ARGS(open_args, .process = process, .limits = args), cancel);
}

ew_frames *ew_op_take_frames(ew_op *op)
{
    /* The slot is shared with other consumers' handles. */
    if (strcmp(ew_op_name(op), open_op.name) != 0)
        return NULL;
    return (ew_frames *)ew_op_take(op, EW_SLOT_OBJECT);
}

ew_op *ew_frames_read(ew_frames *frames, ew_cancel *cancel)
{
    return ew_handle_call((ew_handle *)frames, &read_op, ewi_frames_read, NULL, cancel);
}

const ew_frame *ew_op_frame(const ew_op *op)
{
    return ew_op_result_as(op, &frame_type);
}

ew_op *ew_frames_write(ew_frames *frames, const void *data, size_t length, ew_cancel *cancel)
{
    return ew_handle_call((ew_handle *)frames, &write_op, ewi_frames_write,
                          EW_ARGS(ewi_frame_write_args, .data = data, .length = length), cancel);
}

ew_op *ew_frames_end(ew_frames *frames, ew_cancel *cancel)
{
    return ew_handle_call((ew_handle *)frames, &end_op, ewi_frames_end, NULL, cancel);
}

void ew_frames_close(ew_frames *frames)
{
    ew_handle_close((ew_handle *)frames);
}
