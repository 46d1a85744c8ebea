/* The calls of stream.h, and the tables of their structs. */
#include "catalog/methods.h"

#include <execworld/stream.h>

enum {
    DEFAULT_READ_BYTES = 64 * 1024
};

const ew_type ewi_handle_args_type = EW_TYPE(
    ew_handle_args, EW_FIELD(ew_handle_args, signal, .kind = EW_FIELD_I32),
    EW_FIELD(ew_handle_args, data, .kind = EW_FIELD_BYTES),
    EW_FIELD(ew_handle_args, max_bytes, .kind = EW_FIELD_U64),
    EW_FIELD(ew_handle_args, event, .kind = EW_FIELD_ENUM,
             .names = EW_NAMES("exit", "output_end", "quiescent")),
    EW_FIELD(ew_handle_args, target, .kind = EW_FIELD_ENUM, .names = EW_NAMES("root", "range")),
    EW_FIELD(ew_handle_args, rows, .kind = EW_FIELD_U32),
    EW_FIELD(ew_handle_args, columns, .kind = EW_FIELD_U32));

static const ew_type chunk_type = EW_TYPE(ew_chunk, EW_FIELD(ew_chunk, eof, .kind = EW_FIELD_FLAG),
                                          EW_FIELD(ew_chunk, data, .kind = EW_FIELD_BYTES));

const ew_type ewi_written_type =
    EW_TYPE(ew_written, EW_FIELD(ew_written, bytes, .kind = EW_FIELD_U64));

static const ewi_method read_method =
    EWI_HANDLE_METHOD("stream.read", read, &ewi_handle_args_type, &chunk_type, EWI_STREAMS);
static const ewi_method write_method =
    EWI_HANDLE_METHOD("stream.write", write, &ewi_handle_args_type, &ewi_written_type, EWI_STREAMS);
static const ewi_method end_method =
    EWI_HANDLE_METHOD("stream.end", end, NULL, &ewi_change_type, EWI_STREAMS);

const ewi_method *const ewi_stream_methods[] = {&read_method, &write_method, &end_method, NULL};

ew_op *ew_stream_read(ew_stream *stream, size_t max_bytes, ew_cancel *cancel)
{
    return ewi_call_handle(
        (ew_handle *)stream, &read_method,
        EW_ARGS(ew_handle_args, .max_bytes = max_bytes ? max_bytes : DEFAULT_READ_BYTES), cancel);
}

ew_op *ew_stream_write(ew_stream *stream, const void *data, size_t length, ew_cancel *cancel)
{
    return ewi_call_handle((ew_handle *)stream, &write_method,
                           EW_ARGS(ew_handle_args, .data = data, .length = length), cancel);
}

ew_op *ew_stream_end(ew_stream *stream, ew_cancel *cancel)
{
    return ewi_call_handle((ew_handle *)stream, &end_method, NULL, cancel);
}

ew_stream *ew_op_take_stream(ew_op *op)
{
    return (ew_stream *)ew_op_take(op, EW_SLOT_STREAM);
}

void ew_stream_close(ew_stream *stream)
{
    ew_handle_close((ew_handle *)stream);
}

const ew_chunk *ew_op_chunk(const ew_op *op)
{
    return ew_op_result_as(op, &chunk_type);
}

const ew_written *ew_op_written(const ew_op *op)
{
    return ew_op_result_as(op, &ewi_written_type);
}
