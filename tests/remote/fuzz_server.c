/* What a client can send to a server. The world behind it touches no file and starts nothing. */
#include "fuzz_peer.h"

#include <execworld/execworld.h>

#include <nghttp2/nghttp2.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void succeed(void *self, ew_op *op)
{
    (void)self;
    ew_op_settle(op);
}

static void give_in(ew_op *op, void *unused)
{
    (void)unused;
    ew_op_check_stop(op);
    ew_op_settle(op);
}

static void linger(void *self, ew_op *op)
{
    (void)self;
    ew_op_on_stop(op, give_in, NULL);
}

static void read_twice(void *self, ew_op *op)
{
    unsigned *reads = self;
    ew_chunk *chunk = ew_op_result(op);
    chunk->eof = ++*reads > 2;
    chunk->data = "chunk";
    chunk->length = chunk->eof ? 0 : 5;
    ew_op_settle(op);
}

static const ew_handle_vtable handle = {.size = sizeof handle,
                                        .close = free,
                                        .read = read_twice,
                                        .write = succeed,
                                        .end = succeed,
                                        .wait = linger,
                                        .terminate = succeed,
                                        .output = succeed,
                                        .terminal_write = linger};

static void spawn(void *self, ew_op *op)
{
    (void)self;
    ew_op_publish(op, EW_SLOT_CONTROL, &handle, calloc(1, sizeof(unsigned)));
    ew_op_publish(op, EW_SLOT_PROCESS, &handle, NULL);
    ew_op_settle(op);
}

static void open_world(void *unused, ew_op *op)
{
    static const ew_fs_vtable fs = {
        .size = sizeof fs, .stat = succeed, .read = linger, .write = succeed, .edit = succeed};
    static const ew_subprocess_vtable subprocess = {.size = sizeof subprocess, .spawn = spawn};
    static const ew_provider provider = {
        .size = sizeof provider, .api_level = EW_API_LEVEL, .fs = &fs, .subprocess = &subprocess};
    ew_op_publish_world(op, &provider, unused, EW_ARGS(ew_info, .cwd = "/"));
    ew_op_settle(op);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const ew_op_type type = EW_OP_TYPE("inert.open", NULL, NULL);
    peer client;
    peer_open(&client);
    ew_op *open = ew_runtime_call(client.runtime, &type, open_world, NULL, NULL, NULL);
    ew_world *world = ew_op_take_world(open);
    if (!world)
        abort();
    ew_op_release(open);
    const ew_serve_args *args = EW_ARGS(ew_serve_args, .input_fd = client.theirs,
                                        .output_fd = client.theirs, .max_message_bytes = 64 << 10);
    ew_op *serve = ew_serve(world, args, NULL);
    peer_play(&client, NGHTTP2_CLIENT_MAGIC, data, size);
    peer_finish(&client, serve);
    ew_world_close(world);
    peer_close(&client);
    return 0;
}
