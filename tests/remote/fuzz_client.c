/* What a server can send to a client that uses its results as a host would. */
#include "fuzz_peer.h"

#include "providers/remote/client/client.h"

#include <execworld/execworld.h>

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct host {
    ew_world *world;
    ew_process *process;
    ew_stream *stream;
    size_t pending;
} host;

static void await(host *self, ew_op *op, ew_callback callback)
{
    self->pending += ew_op_then(op, callback, self) == EW_OK;
}

static void on_result(ew_op *op, void *user)
{
    host *self = user;
    const ew_page *page = ew_op_page(op);
    const ew_output *output = ew_op_output(op);
    for (size_t i = 0; page && i < page->count; i++) {
        if (page->lines[i]->offset + page->lines[i]->length > page->length)
            abort();
    }
    if (!ew_op_json(op) || (output && output->gap > output->length))
        abort();
    self->pending--;
}

static void on_read(ew_op *op, void *user)
{
    host *self = user;
    if (ew_op_chunk(op)->length > 16)
        abort();
    if (ew_op_code(op) == EW_OK && !ew_op_chunk(op)->eof)
        await(self, ew_stream_read(self->stream, 16, NULL), on_read);
    on_result(op, self);
}

/* These are streams 6 to 9 of the input, unless the cancelled spawn is answered first. */
static void on_spawned(ew_op *op, void *user)
{
    host *self = user;
    self->process = ew_op_take_process(op);
    self->stream = ew_process_take_stream(self->process, EW_CONTROL);
    await(self, ew_stream_read(self->stream, 16, NULL), on_read);
    await(self, ew_stream_write(self->stream, "abc", 3, NULL), on_result);
    await(self, ew_process_output(self->process, NULL, NULL), on_result);
    await(self, ew_process_members(self->process, NULL), on_result);
    on_result(op, self);
}

/* And these are streams 1 to 5. */
static void on_opened(ew_op *op, void *user)
{
    host *self = user;
    const ew_spawn_args *spawn =
        EW_ARGS(ew_spawn_args, .argv = (const char *const[]){"a", NULL}, .control = 1);
    ew_world *world = self->world = ew_op_take_world(op);
    await(self, ew_fs_read(world, EW_ARGS(ew_read_args, .path = "a"), NULL), on_result);
    await(self, ew_fs_read_lines(world, EW_ARGS(ew_lines_args, .path = "a"), NULL), on_result);
    await(self, ew_fs_list(world, EW_ARGS(ew_list_args, .path = "a"), NULL), on_result);
    await(self, ew_spawn(world, spawn, NULL), on_spawned);
    ew_op *unwanted = ew_spawn(world, spawn, NULL);
    ew_op_cancel(unwanted);
    await(self, unwanted, on_result);
    on_result(op, self);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    peer server;
    host self = {0};
    peer_open(&server);
    bool from_sh = size && data[0] == '?';
    const ew_remote_args *args =
        EW_ARGS(ew_remote_args, .max_message_bytes = 64 << 10, .upload = from_sh);
    await(&self, ewi_remote_attach(server.runtime, args, server.theirs, server.theirs), on_opened);
    /* An input that starts with "!" brings its own greeting, and with "?" a shell's reports too. */
    peer_play(&server, from_sh || (size && data[0] == '!') ? "" : "execworld-wire 1\n", data, size);
    while (self.pending)
        uv_run(&server.loop, UV_RUN_NOWAIT);
    ew_stream_close(self.stream);
    ew_process_close(self.process);
    peer_finish(&server, ew_world_shutdown(self.world, NULL));
    ew_world_close(self.world);
    peer_close(&server);
    return 0;
}
