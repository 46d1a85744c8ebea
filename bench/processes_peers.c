#include "processes_peers.h"

#include "bench.h"

#include <uv.h>

#ifdef BENCH_HAS_GLIB
#include <gio/gio.h>
#endif

static void on_closed(uv_handle_t *handle)
{
    --*(int *)handle->data;
}

static void on_process_exit(uv_process_t *process, int64_t status, int signal)
{
    bench_require(status == 0 && signal == 0, "the child of uv_spawn");
    uv_close((uv_handle_t *)process, on_closed);
}

static void lend_buffer(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer)
{
    static char bytes[4096];
    (void)handle;
    (void)wanted;
    *buffer = uv_buf_init(bytes, sizeof bytes);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    (void)buffer;
    if (count < 0)
        uv_close((uv_handle_t *)stream, on_closed);
}

void bench_true_with_libuv(void *unused)
{
    (void)unused;
    uv_loop_t *loop = uv_default_loop();
    char program[] = "/bin/true";
    int open_handles = 3;
    uv_process_t process = {.data = &open_handles};
    uv_pipe_t pipes[2] = {{.data = &open_handles}, {.data = &open_handles}};
    uv_stdio_container_t stdio[3] = {{.flags = UV_IGNORE}};
    for (int i = 0; i < 2; i++) {
        uv_pipe_init(loop, &pipes[i], 0);
        stdio[i + 1].flags = UV_CREATE_PIPE | UV_WRITABLE_PIPE;
        stdio[i + 1].data.stream = (uv_stream_t *)&pipes[i];
    }
    uv_process_options_t options = {.exit_cb = on_process_exit,
                                    .file = program,
                                    .args = (char *[]){program, NULL},
                                    .stdio_count = 3,
                                    .stdio = stdio};
    bench_require(uv_spawn(loop, &process, &options) == 0, "uv_spawn");
    for (int i = 0; i < 2; i++)
        uv_read_start((uv_stream_t *)&pipes[i], lend_buffer, on_read);
    while (open_handles > 0)
        uv_run(loop, UV_RUN_ONCE);
}

#ifdef BENCH_HAS_GLIB
void bench_true_with_glib(void *unused)
{
    (void)unused;
    GBytes *out = NULL, *err = NULL;
    GSubprocess *process = g_subprocess_new(
        G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE, NULL, "/bin/true", NULL);
    bench_require(process && g_subprocess_communicate(process, NULL, NULL, &out, &err, NULL) &&
                      g_subprocess_get_successful(process),
                  "GSubprocess");
    g_bytes_unref(out);
    g_bytes_unref(err);
    g_object_unref(process);
}
#endif
