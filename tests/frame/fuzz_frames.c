/* Feeds a channel's bytes to ew_frames_read through a provider that has nothing else, and compares
 * each outcome with a plain reading of the same bytes. The first two bytes choose the cap and the
 * size of the pieces. */
#include <execworld/execworld.h>
#include <execworld/provider.h>

#include <uv.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct channel {
    const uint8_t *data;
    size_t left;
    size_t piece;
} channel;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void read_piece(void *self, ew_op *op)
{
    channel *source = self;
    ew_chunk *chunk = ew_op_result(op);
    chunk->length = source->left < source->piece ? source->left : source->piece;
    chunk->data = ew_op_copy(op, source->data, chunk->length);
    chunk->eof = chunk->length == 0;
    source->data += chunk->length;
    source->left -= chunk->length;
    ew_op_settle(op);
}

static void close_nothing(void *self)
{
    (void)self;
}

static void settle(void *self, ew_op *op)
{
    (void)self;
    ew_op_settle(op);
}

static void spawn(void *self, ew_op *op)
{
    static const ew_handle_vtable handle = {
        .size = sizeof handle, .close = close_nothing, .read = read_piece};
    ew_op_publish(op, EW_SLOT_PROCESS, &handle, self);
    ew_op_publish(op, EW_SLOT_CONTROL, &handle, self);
    ew_op_settle(op);
}

static void open_world(void *self, ew_op *op)
{
    static const ew_fs_vtable fs = {.size = sizeof fs};
    static const ew_subprocess_vtable subprocess = {.size = sizeof subprocess, .spawn = spawn};
    static const ew_provider provider = {.size = sizeof provider,
                                         .api_level = EW_API_LEVEL,
                                         .fs = &fs,
                                         .subprocess = &subprocess,
                                         .shutdown = settle,
                                         .close = close_nothing};
    ew_op_publish_world(op, &provider, self,
                        EW_ARGS(ew_info, .label = "fuzz", .os = "none", .arch = "none", .cwd = "/",
                                .home = "/", .temp = "/"));
    ew_op_settle(op);
}

static ew_op *finish(uv_loop_t *loop, ew_op *op)
{
    while (!ew_op_settled(op))
        uv_run(loop, UV_RUN_NOWAIT);
    return op;
}

/* Whether another frame may follow. */
static bool check_read(ew_op *read, channel *expected, size_t cap)
{
    const uint8_t *at = expected->data;
    size_t length = expected->left < 4
                        ? 0
                        : (size_t)at[0] << 24 | (size_t)at[1] << 16 | (size_t)at[2] << 8 | at[3];
    if (expected->left == 0) {
        require(ew_op_code(read) == EW_OK && ew_op_frame(read)->eof);
        return false;
    }
    if (length > cap || 4 + length > expected->left) {
        require(ew_op_code(read) == (length > cap ? EW_TOO_LARGE : EW_PROTOCOL));
        return false;
    }
    const ew_frame *frame = ew_op_frame(read);
    require(ew_op_code(read) == EW_OK && !frame->eof && frame->length == length);
    require(memcmp(frame->data, at + 4, length) == 0 && frame->data[length] == '\0');
    expected->data += 4 + length;
    expected->left -= 4 + length;
    return true;
}

static void read_frames(uv_loop_t *loop, ew_process *process, channel expected, size_t cap)
{
    ew_op *open =
        finish(loop, ew_frames_open(process, EW_ARGS(ew_frames_args, .max_bytes = cap), NULL));
    ew_frames *frames = ew_op_take_frames(open);
    require(frames != NULL);
    /* The last outcome is checked twice, since it must repeat. */
    for (int ends = 0; ends < 2;) {
        ew_op *read = finish(loop, ew_frames_read(frames, NULL));
        ends += !check_read(read, &expected, cap);
        ew_op_release(read);
    }
    ew_frames_close(frames);
    ew_op_release(open);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const ew_op_type open_type = EW_OP_TYPE("fuzz.open", NULL, NULL);
    uv_loop_t loop;
    ew_runtime *runtime;
    if (size < 2)
        return 0;
    channel source = {.data = data + 2, .left = size - 2, .piece = (size_t)data[1] + 1};
    require(uv_loop_init(&loop) == 0);
    require(ew_runtime_new(EW_ARGS(ew_runtime_args, .loop = &loop), &runtime) == EW_OK);
    ew_op *open =
        finish(&loop, ew_runtime_call(runtime, &open_type, open_world, &source, NULL, NULL));
    ew_world *world = ew_op_take_world(open);
    const ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = EW_NAMES("program"), .control = 1);
    ew_op *spawned = finish(&loop, ew_spawn(world, args, NULL));
    ew_process *process = ew_op_take_process(spawned);
    read_frames(&loop, process, source, data[0] == UINT8_MAX ? UINT32_MAX : (size_t)data[0] + 1);
    ew_process_close(process);
    ew_op_release(spawned);
    ew_op_release(open);
    ew_world_close(world);
    ew_runtime_close(runtime);
    uv_run(&loop, UV_RUN_DEFAULT);
    require(uv_loop_close(&loop) == 0);
    return 0;
}
