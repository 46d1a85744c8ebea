/* Messages over a process's control channel. A frame is a 4-byte big-endian length and then that
 * many bytes. What the program writes is untrusted: it cannot make the host hold more than one
 * frame and 64 KiB, since nothing is read until it is asked for.
 *
 * Reads are served in the order issued, and so are writes and the end.
 */
#ifndef EXECWORLD_FRAME_H
#define EXECWORLD_FRAME_H

#include <execworld/base.h>

typedef struct ew_frames ew_frames;

typedef struct ew_frames_args {
    uint32_t size;
    uint32_t max_queued; /* writes that may be pending at once; default 256 */
    uint64_t max_bytes;  /* of a payload, either way; default 1 MiB, most 4 GiB - 1 */
} ew_frames_args;

/* Takes over the control channel of a process or terminal, for ew_op_take_frames. EW_INVALID if it
 * was started without `control`, or the channel was taken already. `args` may be NULL. */
EW_API ew_op *ew_frames_open(ew_process *process, const ew_frames_args *args, ew_cancel *cancel);
EW_API ew_frames *ew_op_take_frames(ew_op *op);

typedef struct ew_frame {
    uint32_t size;
    uint32_t eof;     /* the channel ended between two frames. An empty frame is not the end */
    const char *data; /* followed by a NUL that `length` does not count */
    size_t length;
} ew_frame;

/* Settles with the next whole frame, or with the end. A cancelled read loses nothing. A length over
 * `max_bytes` is EW_TOO_LARGE, without waiting for the payload, and an end inside a frame is
 * EW_PROTOCOL; every later read then fails in the same way. Result: ew_op_frame. */
EW_API ew_op *ew_frames_read(ew_frames *frames, ew_cancel *cancel);
EW_API const ew_frame *ew_op_frame(const ew_op *op);

/* Settles when the whole frame is in the channel. EW_TOO_LARGE and EW_LIMIT (`max_queued`) send
 * nothing. After a write that fails with an effect other than EW_EFFECT_NONE, as one cancelled half
 * way does, the program could not find the next frame, so later writes are EW_CLOSED. */
EW_API ew_op *ew_frames_write(ew_frames *frames, const void *data, size_t length,
                              ew_cancel *cancel);

/* Ends the writing direction after the writes before it. Reading goes on. */
EW_API ew_op *ew_frames_end(ew_frames *frames, ew_cancel *cancel);

/* Closes the channel, not the process. Pending writes are stopped, so wait for them first. */
EW_API void ew_frames_close(ew_frames *frames);

#endif
