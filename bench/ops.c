/* What an op costs by itself, on each kind of runtime. */
#include "bench.h"

#include <execworld/provider.h>

#include <uv.h>

enum {
    OPS = 5000
};

static const ew_op_type empty_type = EW_OP_TYPE("bench.empty", NULL, NULL);

static void settle_at_once(void *self, ew_op *op)
{
    (void)self;
    ew_op_settle(op);
}

static void count_callback(ew_op *op, void *count)
{
    (void)op;
    ++*(size_t *)count;
}

static double empty_ops(void *world)
{
    ew_runtime *runtime = ew_world_runtime(world);
    size_t count = OPS * bench_scale();
    double start = bench_now();
    for (size_t done = 0; done < count;) {
        ew_op_then(ew_world_call(world, &empty_type, settle_at_once, NULL, NULL), count_callback,
                   &done);
        if (ew_runtime_fd(runtime) < 0)
            uv_run(uv_default_loop(), UV_RUN_ONCE);
        else
            ew_runtime_dispatch(runtime, -1);
    }
    return (bench_now() - start) / (double)count;
}

static void count_wake(uv_async_t *async)
{
    ++*(size_t *)async->data;
}

static double libuv_wakes(void *unused)
{
    (void)unused;
    size_t count = OPS * bench_scale();
    size_t done = 0;
    uv_async_t async = {.data = &done};
    uv_async_init(uv_default_loop(), &async, count_wake);
    double start = bench_now();
    while (done < count) {
        uv_async_send(&async);
        uv_run(uv_default_loop(), UV_RUN_ONCE);
    }
    double seconds = bench_now() - start;
    uv_close((uv_handle_t *)&async, NULL);
    uv_run(uv_default_loop(), UV_RUN_NOWAIT);
    return seconds / (double)count;
}

static double stats(void *world)
{
    size_t count = OPS / 5 * bench_scale();
    double start = bench_now();
    for (size_t i = 0; i < count; i++)
        bench_finish(ew_fs_stat(world, EW_ARGS(ew_path_args, .path = bench_directory()), NULL));
    return (bench_now() - start) / (double)count;
}

static void mark_done(uv_fs_t *request)
{
    bench_require(request->result == 0, "uv_fs_stat");
    uv_fs_req_cleanup(request);
    request->data = request;
}

static double libuv_stats(void *unused)
{
    (void)unused;
    size_t count = OPS / 5 * bench_scale();
    double start = bench_now();
    for (size_t i = 0; i < count; i++) {
        uv_fs_t request = {0};
        uv_fs_stat(uv_default_loop(), &request, bench_directory(), mark_done);
        while (!request.data)
            uv_run(uv_default_loop(), UV_RUN_ONCE);
    }
    return (bench_now() - start) / (double)count;
}

void bench_ops(void)
{
    const bench_row rows[] = {
        {"empty op to its callback, attached", "uv_async_send to its callback", "s", empty_ops,
         libuv_wakes, .state = bench_world()},
        {"empty op to its callback, threaded", "uv_async_send to its callback", "s", empty_ops,
         libuv_wakes, .state = bench_threaded_world()},
        {"stat, attached", "uv_fs_stat", "s", stats, libuv_stats, .state = bench_world()},
        {"stat, threaded", "uv_fs_stat", "s", stats, libuv_stats, .state = bench_threaded_world(),
         .at_most = 1.3, .runs = 31},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        bench_measure(&rows[i]);
}
