#include "support.h"

#include <stdio.h>
#include <stdlib.h>

static void settle_stopped(ew_op *op, void *unused)
{
    (void)unused;
    ew_op_check_stop(op);
    ew_op_settle(op);
}

static void stay_pending(void *self, ew_op *op)
{
    ((toy *)self)->calls++;
    ew_op_on_stop(op, settle_stopped, NULL);
}

static void toy_stat(void *self, ew_op *op)
{
    toy *world = self;
    const ew_path_args *args = ew_op_args(op);
    world->calls++;
    snprintf(world->last_path, sizeof world->last_path, "%s", args->path);
    ((ew_stat *)ew_op_result(op))->path = args->path;
    ew_op_settle(op);
}

static void close_stream(void *self)
{
    ((toy *)self)->handles_closed++;
}

static const ew_handle_vtable stream_vtable = {
    .size = sizeof stream_vtable, .close = close_stream, .read = stay_pending};

static void toy_open_read(void *self, ew_op *op)
{
    ew_op_publish(op, EW_SLOT_STREAM, &stream_vtable, self);
    ew_op_settle(op);
}

/* Commits just as it is told to stop. */
static void publish_late(ew_op *op, void *self)
{
    toy_open_read(self, op);
}

static void toy_open_write(void *self, ew_op *op)
{
    ew_op_on_stop(op, publish_late, self);
}

static void toy_watch(void *self, ew_op *op)
{
    ew_op_publish(op, EW_SLOT_WATCH, &stream_vtable, self);
    ew_op_fail(op, EW_IO, 0, "failed after publishing");
}

static void toy_shutdown(void *self, ew_op *op)
{
    toy *world = self;
    world->shutdowns++;
    if (world->shutdown_code != EW_OK)
        ew_op_set_error(op, world->shutdown_code, 0, "not seen to end");
    ew_op_settle(op);
}

static void toy_close(void *self)
{
    ((toy *)self)->closes++;
}

static const ew_fs_vtable fs_vtable = {.size = sizeof fs_vtable,
                                       .stat = toy_stat,
                                       .read = stay_pending,
                                       .open_read = toy_open_read,
                                       .open_write = toy_open_write,
                                       .watch = toy_watch};
static const ew_subprocess_vtable subprocess_vtable = {.size = sizeof subprocess_vtable};

const ew_provider toy_provider = {.size = sizeof toy_provider,
                                  .api_level = EW_API_LEVEL,
                                  .fs = &fs_vtable,
                                  .subprocess = &subprocess_vtable,
                                  .shutdown = toy_shutdown,
                                  .close = toy_close};

ew_op *rig_call(rig *r, ew_method method, void *self, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("test.call", NULL, NULL);
    return ew_runtime_call(r->runtime, &type, method, self, NULL, cancel);
}

typedef struct opening {
    const ew_provider *provider;
    toy *self;
} opening;

static void open_toy(void *self, ew_op *op)
{
    const opening *what = self;
    const char *const capabilities[] = {"play", NULL};
    ew_op_publish_world(op, what->provider, what->self,
                        EW_ARGS(ew_info, .label = "toy", .capabilities = capabilities));
    ew_op_settle(op);
}

ew_op *rig_open(rig *r, const ew_provider *provider, toy *self)
{
    return rig_call(r, open_toy, &(opening){provider, self}, NULL);
}

static void count_warning(ew_log_level level, const char *message, void *user)
{
    (void)message;
    ((rig *)user)->warnings += level == EW_LOG_WARNING;
}

static int start(void **state, bool attached)
{
    rig *r = calloc(1, sizeof *r);
    if (!r)
        return -1;
    *state = r;
    r->attached = attached;
    if (attached)
        assert_int_equal(uv_loop_init(&r->loop), 0);
    assert_int_equal(ew_runtime_new(EW_ARGS(ew_runtime_args, .loop = attached ? &r->loop : NULL,
                                            .workers = 1, .log = count_warning, .log_user = r),
                                    &r->runtime),
                     EW_OK);
    ew_op *op = rig_open(r, &toy_provider, &r->toy);
    assert_int_equal(rig_wait(r, op), EW_OK);
    r->world = ew_op_take_world(op);
    ew_op_release(op);
    return 0;
}

int rig_threaded(void **state)
{
    return start(state, false);
}

int rig_attached(void **state)
{
    return start(state, true);
}

int rig_end(void **state)
{
    rig *r = *state;
    ew_world_close(r->world);
    ew_runtime_close(r->runtime);
    if (r->attached) {
        uv_run(&r->loop, UV_RUN_DEFAULT);
        assert_int_equal(uv_loop_close(&r->loop), 0);
    }
    assert_int_equal(r->toy.shutdowns, 1);
    assert_int_equal(r->toy.closes, 1);
    free(r);
    return 0;
}

ew_code rig_wait(rig *r, ew_op *op)
{
    while (r->attached && !ew_op_settled(op))
        uv_run(&r->loop, UV_RUN_ONCE);
    return ew_op_wait(op);
}

ew_code rig_finish(rig *r, ew_op *op)
{
    ew_code code = rig_wait(r, op);
    ew_op_release(op);
    return code;
}

void rig_count(ew_op *op, void *user)
{
    (void)op;
    ((rig *)user)->callbacks++;
}

void rig_await_callbacks(rig *r, size_t count)
{
    while (r->callbacks < count) {
        if (r->attached)
            uv_run(&r->loop, UV_RUN_ONCE);
        else
            ew_runtime_dispatch(r->runtime, -1);
    }
}

ew_op *rig_quick(rig *r, ew_cancel *cancel)
{
    return ew_fs_stat(r->world, EW_ARGS(ew_path_args, .path = "quick"), cancel);
}

ew_op *rig_pending(rig *r, ew_cancel *cancel)
{
    return ew_fs_read(r->world, EW_ARGS(ew_read_args, .path = "pending"), cancel);
}

ew_stream *rig_stream(rig *r)
{
    ew_op *op = ew_fs_open_read(r->world, EW_ARGS(ew_read_args, .path = "stream"), NULL);
    assert_int_equal(rig_wait(r, op), EW_OK);
    ew_stream *stream = ew_op_take_stream(op);
    assert_non_null(stream);
    assert_null(ew_op_take_stream(op));
    ew_op_release(op);
    return stream;
}
