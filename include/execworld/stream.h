/* Byte streams: pipes, terminal output, the control channel, and streamed files.
 *
 * Streams are pulled, so a reader that stops reading holds the writer back. Reads are served in the
 * order issued, and so are writes and the end. The two directions are independent.
 */
#ifndef EXECWORLD_STREAM_H
#define EXECWORLD_STREAM_H

#include <execworld/base.h>

/* Some bytes of a stream. */
typedef struct ew_chunk {
    uint32_t size;
    uint32_t eof;     /* the clean end; `length` is then 0. A lost link is an error instead */
    const char *data; /* followed by a NUL that `length` does not count */
    size_t length;
} ew_chunk;

/* How much of a write went in. It is also set when the write fails or is cancelled. */
typedef struct ew_written {
    uint32_t size;
    uint32_t reserved;
    uint64_t bytes;
} ew_written;

/* Settles with at least one byte and at most `max_bytes` (0: 64 KiB), or with the end. A cancelled
 * read loses no bytes. Result: ew_op_chunk. */
EW_API ew_op *ew_stream_read(ew_stream *stream, size_t max_bytes, ew_cancel *cancel);

/* Settles when all the bytes are in. EW_CLOSED if the reader is gone; there is no SIGPIPE. Once a
 * cancelled write has settled, no more of it goes in. Result: ew_op_written. */
EW_API ew_op *ew_stream_write(ew_stream *stream, const void *data, size_t length,
                              ew_cancel *cancel);

/* Ends the writing direction after the writes before it. On a stream from ew_fs_open_write this
 * publishes the file, and the result is ew_op_change. */
EW_API ew_op *ew_stream_end(ew_stream *stream, ew_cancel *cancel);

/* Pending writes are stopped, so wait for them, or for the end, first. */
EW_API void ew_stream_close(ew_stream *stream);

EW_API ew_stream *ew_op_take_stream(ew_op *op);
EW_API const ew_chunk *ew_op_chunk(const ew_op *op);
EW_API const ew_written *ew_op_written(const ew_op *op);

#endif
