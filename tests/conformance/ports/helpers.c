#include "ports.h"

#include <stdlib.h>
#include <string.h>

ewt_server ewt_socket_server(ewt *t, ew_world *world, const char *where, const char *late,
                             const ew_policy *policy)
{
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST(ewt_child(t, "socket_server"), where, late),
                .stdin_mode = EW_STDIO_STREAM, .stdout_mode = EW_STDIO_STREAM, .policy = policy);
    ew_op *spawn = ewt_ok(t, ew_spawn(world, args, NULL));
    ewt_server server = {.process = ewt_own(t, ew_op_take_process(spawn)),
                         .pid = ew_op_spawned(spawn)->pid};
    server.in = ewt_stream(t, server.process, EW_STDIN);
    server.out = ewt_stream(t, server.process, EW_STDOUT);
    const char *line = ewt_read_until(t, server.out, "\n");
    if (strcmp(line, "no ::1\n") == 0) {
        print_message("the world has no IPv6 loopback\n");
        skip();
    }
    server.port = (uint32_t)strtoul(line, NULL, 10);
    return server;
}

void ewt_server_listen(ewt *t, const ewt_server *server)
{
    ewt_ok(t, ew_stream_write(server->in, "\n", 1, NULL));
    ewt_ok(t, ew_process_ports(server->process, EW_ARGS(ew_ports_args, .wait = 1), NULL));
}

ew_stream *ewt_ask(ewt *t, ew_world *world, const ew_connect_args *target, const char *request)
{
    ew_op *connect = ewt_ok(t, ew_port_connect(world, target, NULL));
    ew_stream *stream = ewt_own(t, ew_op_take_stream(connect));
    ewt_ok(t, ew_stream_write(stream, request, strlen(request), NULL));
    return stream;
}

void ewt_assert_reached(ewt *t, ew_world *world, const ew_connect_args *target)
{
    ew_stream *stream = ewt_ask(t, world, target, "eping");
    assert_string_equal(ewt_read_until(t, stream, "ping"), "ping");
    ewt_ok(t, ew_stream_end(stream, NULL));
    assert_string_equal(ewt_read_all(t, stream, NULL), "bye");
    assert_string_equal(ewt_read_all(t, ewt_ask(t, world, target, "q"), NULL), "bye");
}

void ewt_assert_bulk_is_echoed(ewt *t, ew_world *world, const ew_connect_args *target)
{
    const size_t size = 1 << 20;
    unsigned char *data = ewt_alloc(t, size);
    for (size_t i = 0; i < size; i++)
        data[i] = (unsigned char)(i % 251 + i / 4096);
    ew_stream *stream = ewt_ask(t, world, target, "e");
    ew_op *write = ewt_keep(t, ew_stream_write(stream, data, size, NULL));
    ew_op *end = ewt_keep(t, ew_stream_end(stream, NULL));
    size_t length = 0;
    const char *reply = ewt_read_all(t, stream, &length);
    ewt_ok(t, write);
    ewt_ok(t, end);
    assert_int_equal(length, size + 3);
    assert_memory_equal(reply, data, size);
    assert_string_equal(reply + size, "bye");
}

void ewt_assert_reset_is_no_end(ewt *t, ew_world *world, const ew_connect_args *target)
{
    ew_stream *stream = ewt_ask(t, world, target, "r!");
    assert_string_equal(ewt_read_until(t, stream, "!"), "!");
    for (int i = 0; i < 2; i++) {
        ew_op *read = ewt_fails(t, ew_stream_read(stream, 0, NULL), EW_IO);
        assert_string_equal(ew_op_errno_name(read), "ECONNRESET");
    }
}

void ewt_assert_server_is_held_back(ewt *t, ew_world *world, const ew_connect_args *target,
                                    const ewt_server *server)
{
    ew_stream *stream = ewt_ask(t, world, target, "f");
    ewt_ok(t, ew_stream_read(stream, 1, NULL));
    assert_string_equal(ewt_read_until(t, server->out, "\n"), "blocked\n");
    ewt_drop(t, stream);
    assert_string_equal(ewt_read_until(t, server->out, "\n"), "client gone\n");
}

void ewt_assert_client_is_held_back(ewt *t, ew_world *world, const ew_connect_args *target)
{
    const size_t size = 1 << 20;
    const char *data = ewt_alloc(t, size);
    ew_stream *stream = ewt_ask(t, world, target, "s");
    ew_code code = EW_OK;
    for (int i = 0; i < 256 && code == EW_OK; i++) {
        ew_op *write = ewt_keep(t, ew_stream_write(stream, data, size, ewt_token(t, 100)));
        code = ewt_wait(t, write);
        ewt_drop(t, write);
    }
    assert_int_equal(code, EW_TIMED_OUT);
}
