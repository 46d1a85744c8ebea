/* The calls of stream.h, and the tables of their structs. */
#include "catalog/methods.h"

#include <execworld/stream.h>

enum {
    DEFAULT_READ_BYTES = 64 * 1024
};

static const ew_type read_args_type =
    EW_TYPE(ew_handle_args, EWI_NUMBER(ew_handle_args, max_bytes, "The most to give at once.",
                                       .default_value = DEFAULT_READ_BYTES));

const ew_type ewi_write_data_type =
    EW_TYPE(ew_handle_args, EWI_BYTES(ew_handle_args, data, "The bytes to write."));

static const ew_type chunk_type = EW_TYPE(
    ew_chunk, EWI_FLAG(ew_chunk, eof, "The stream has ended, and there is no data."),
    EWI_BYTES(ew_chunk, data, "The next bytes. A chunk can end inside a character.", .present = 1));

const ew_type ewi_written_type = EW_TYPE(
    ew_written, EWI_NUMBER(ew_written, bytes, "How many bytes went in, also after a failure."));

bool ewi_check_written(void *result, const void *args)
{
    return ((const ew_written *)result)->bytes <= ((const ew_handle_args *)args)->length;
}

static ew_op *start_read(void *stream, const void *args, ew_cancel *cancel)
{
    return ew_stream_read(stream, ((const ew_handle_args *)args)->max_bytes, cancel);
}

static const ewi_method read_method = {
    EWI_METHOD("stream.read", &read_args_type, &chunk_type,
               "Waits for some bytes, or the end. A cancelled read loses none."),
    EWI_IN_HANDLE(EWI_KIND_STREAM, read), .start = start_read};
static const ewi_method write_method = {
    EWI_METHOD("stream.write", &ewi_write_data_type, &ewi_written_type,
               "Writes bytes, and waits until all are in."),
    EWI_IN_HANDLE(EWI_KIND_STREAM, write), .writes = EWI_WRITES_PART, .check = ewi_check_written,
    .result_on_failure = true};
static const ewi_method end_method = {
    EWI_METHOD("stream.end", NULL, &ewi_change_type,
               "Ends the writing direction. On a streamed file, this publishes it."),
    EWI_IN_HANDLE(EWI_KIND_STREAM, end), .writes = EWI_WRITES_END};

const ewi_method *const ewi_stream_methods[] = {&read_method, &write_method, &end_method, NULL};

ew_op *ew_stream_read(ew_stream *stream, size_t max_bytes, ew_cancel *cancel)
{
    return ewi_call(
        stream, &read_method,
        EW_ARGS(ew_handle_args, .max_bytes = max_bytes ? max_bytes : DEFAULT_READ_BYTES), cancel);
}

ew_op *ew_stream_write(ew_stream *stream, const void *data, size_t length, ew_cancel *cancel)
{
    return ewi_call(stream, &write_method, EW_ARGS(ew_handle_args, .data = data, .length = length),
                    cancel);
}

ew_op *ew_stream_end(ew_stream *stream, ew_cancel *cancel)
{
    return ewi_call(stream, &end_method, NULL, cancel);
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
