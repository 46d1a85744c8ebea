/* execworld forward. */
#include "support.h"

#include <signal.h>
#include <stdlib.h>

static ew_stream *ask(ewt *t, unsigned long port, const char *request, size_t length)
{
    const ew_connect_args *args = EW_ARGS(ew_connect_args, .port = (uint32_t)port);
    ew_stream *stream =
        ewt_own(t, ew_op_take_stream(ewt_ok(t, ew_port_connect(t->world, args, NULL))));
    ewt_ok(t, ew_stream_write(stream, request, length, NULL));
    return stream;
}

static unsigned long read_number(ewt *t, ew_stream *stream)
{
    return strtoul(ewt_read_until(t, stream, "\n"), NULL, 10);
}

static void a_refusal_is_told_and_the_forward_lasts_until_ctrl_c(void **state)
{
    ewt *t = *state;
    ew_process *server =
        start(t, ewt_format(t, "exec %s ipv6 late", ewt_child(t, "socket_server")));
    unsigned long far = read_number(t, ewt_stream(t, server, EW_STDOUT));
    ew_process *forward = start(t, ewt_format(t, "exec ew forward 0:%lu", far));
    unsigned long near = read_number(t, ewt_stream(t, forward, EW_STDOUT));
    ewt_fails(t, ew_stream_read(ask(t, near, "", 0), 0, NULL), EW_IO);
    assert_string_equal(
        ewt_read_until(t, ewt_stream(t, forward, EW_STDERR), "\n"),
        ewt_format(t, "execworld: cannot connect to port %lu: Connection refused\n", far));

    ewt_ok(t, ew_stream_write(ewt_stream(t, server, EW_STDIN), "\n", 1, NULL));
    ewt_ok(t, ew_process_ports(server, EW_ARGS(ew_ports_args, .wait = 1), NULL));
    assert_string_equal(ewt_read_all(t, ask(t, near, "q", 1), NULL), "bye");
    expect_json_error(t, ewt_format(t, "ew --json forward %lu:%lu", near, far), 1, "busy");
    ewt_ok(t, ew_process_signal(forward, SIGINT, EW_SIGNAL_ROOT, NULL));
    assert_int_equal(ewt_finish(t, forward)->exit_code, 130);
}

static void the_program_runs_in_the_same_world_and_its_last_reply_is_whole(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_loopback");
    ewt_put(t, "once.py",
            "import socket\nserver = socket.create_server(('127.0.0.1', 3000))\n"
            "server.settimeout(60)\nprint('up', flush=True)\n"
            "server.accept()[0].sendall(bytes(4 << 20))\nraise SystemExit(7)\n");
    ew_process *forward =
        start(t, "exec ew --json --network loopback forward 0:3000 -- python3 once.py");
    ew_stream *out = ewt_stream(t, forward, EW_STDOUT);
    json_t *first = json_loads(ewt_read_until(t, out, "\n"), 0, NULL);
    json_int_t port = json_integer_value(json_object_get(first, "port"));
    json_decref(first);
    ewt_read_until(t, ewt_stream(t, forward, EW_STDERR), "up\n");
    size_t length = 0;
    ewt_read_all(t, ask(t, (unsigned long)port, "", 0), &length);
    assert_int_equal(length, 4 << 20);
    assert_string_equal(ewt_read_all(t, out, NULL), "");
    assert_int_equal(ewt_finish(t, forward)->exit_code, 7);
}

static void what_cannot_work_is_refused_before_the_program_runs(void **state)
{
    ewt *t = *state;
    const char *const routes[] = {
        "3000", ":3000", "0:0", "0:", "65536:1", "1:65536", "0:http", "0:1:2"};
    for (size_t i = 0; i < sizeof routes / sizeof routes[0]; i++)
        expect_error(t, ewt_format(t, "ew forward %s", routes[i]), 2, "needs LOCAL_PORT:PORT");
    expect_error(t, "ew --no-network forward 0:3000 -- touch ran", 1, "allows no network");
    expect_error(t, "p=$(ew forward 0:./s -- true); ew forward $p:$p -- touch ran", 1,
                 "would lead to itself");
    assert_false(ewt_exists(t, "ran"));
    expect_error(t, "ew forward 0:./s -- ./missing >/dev/null", 127, "missing");
    ewt_need(t, "sandbox_loopback");
    expect(
        t,
        "p=$(ew forward 0:./s -- true); test $(ew --network loopback forward $p:$p -- true) = $p",
        0, "");
}

EWT_GROUP(world_forward, EWT_TEST(a_refusal_is_told_and_the_forward_lasts_until_ctrl_c),
          EWT_TEST(the_program_runs_in_the_same_world_and_its_last_reply_is_whole),
          EWT_TEST(what_cannot_work_is_refused_before_the_program_runs));
