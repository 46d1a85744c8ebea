/* The state behind an ew_frames. Its two directions share only the stream and the cap. */
#ifndef EWI_TOOLS_FRAME_FRAMES_H
#define EWI_TOOLS_FRAME_FRAMES_H

#include "util/buffer.h"
#include "util/list.h"

#include <execworld/frame.h>
#include <execworld/provider.h>
#include <execworld/stream.h>

enum {
    EWI_FRAME_HEADER = 4
};

typedef struct ewi_frames {
    ew_stream *stream;
    uint32_t max_bytes;
    uint32_t max_queued;

    ewi_list reads;
    ew_op *reading; /* on the stream; it outlives a cancelled read, which so loses nothing */
    ewi_buffer input;
    size_t consumed; /* how much of `input` has been delivered */
    bool input_ended;
    ew_code input_lost; /* a failed read may have taken bytes with it */

    ewi_list writes; /* with the ends among them */
    uint32_t queued; /* the writes alone */
    ew_op *writing;  /* on the stream, for the first of `writes` */
    bool output_cut;
} ewi_frames;

typedef struct ewi_frame_write_args {
    uint32_t size;
    uint32_t reserved;
    const void *data;
    size_t length;
} ewi_frame_write_args;

/* A pending op's place in `reads` or `writes`. It lives in the op's memory. */
typedef struct ewi_frame_turn {
    ewi_list link;
    ewi_frames *frames;
    ew_op *op;
    const ewi_frame_write_args *payload; /* NULL but for a write */
} ewi_frame_turn;

/* Puts `op` last in `queue`, with `on_stop` as its hook; or settles it and returns false. */
bool ewi_frames_enqueue(ewi_frames *frames, ewi_list *queue, ew_op *op,
                        const ewi_frame_write_args *payload, ew_callback on_stop);

/* The methods. */
void ewi_frames_read(void *self, ew_op *op);
void ewi_frames_write(void *self, ew_op *op);
void ewi_frames_end(void *self, ew_op *op);

#endif
