/* A world that touches no file and starts nothing. */
#include "fuzz_peer.h"

#include <execworld/execworld.h>

#include <stdlib.h>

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
    const ew_policy *policy = EW_ARGS(ew_policy, .mode = EW_SANDBOX_FULL, .workspace = "/");
    ew_op_publish_world(op, &provider, unused,
                        EW_ARGS(ew_info, .os = "linux", .arch = "none", .cwd = "/", .home = "/",
                                .temp = "/", .sandbox_temp = "/", .shell = "sh", .policy = policy));
    ew_op_settle(op);
}

ew_world *peer_inert_world(peer *self)
{
    static const ew_op_type type = EW_OP_TYPE("inert.open", NULL, NULL);
    ew_op *open = ew_runtime_call(self->runtime, &type, open_world, NULL, NULL, NULL);
    ew_world *world = ew_op_take_world(open);
    if (!world)
        abort();
    ew_op_release(open);
    return world;
}
