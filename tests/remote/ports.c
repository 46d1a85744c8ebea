/* Connections and forwards, where the server or the link makes a difference. */
#include "rig.h"
#include "unsteady.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static uint32_t start_server(ewt *t)
{
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST(ewt_child(t, "socket_server"), "ipv4"),
                .stdin_mode = EW_STDIO_STREAM, .stdout_mode = EW_STDIO_STREAM);
    ew_stream *out = ewt_stream(t, ewt_spawn(t, args, NULL), EW_STDOUT);
    return (uint32_t)strtoul(ewt_read_until(t, out, "\n"), NULL, 10);
}

/* A client of a new forward, whose server has begun to echo. */
static ew_stream *echo_through(ewt *t, ew_world *world, ew_forward **forward)
{
    const ew_forward_args *args = EW_ARGS(ew_forward_args, .port = start_server(t));
    ew_op *opened = ewt_ok(t, ew_port_forward(world, args, NULL));
    *forward = ewt_own(t, ew_op_take_forward(opened));
    ew_op *connect = ew_port_connect(
        t->world, EW_ARGS(ew_connect_args, .port = ew_op_forwarding(opened)->port), NULL);
    ew_stream *client = ewt_own(t, ew_op_take_stream(ewt_ok(t, connect)));
    ewt_ok(t, ew_stream_write(client, "e!", 2, NULL));
    ewt_read_until(t, client, "!");
    return client;
}

static void assert_echoes_bulk(ewt *t, ew_stream *client, unsteady *blinking)
{
    const size_t size = 3 << 20;
    unsigned char *data = ewt_alloc(t, size);
    for (size_t i = 0; i < size; i++)
        data[i] = (unsigned char)(i % 251 + i / 4096);
    ewt_keep(t, ew_stream_write(client, data, size, NULL));
    ewt_keep(t, ew_stream_end(client, NULL));
    for (int i = 0; blinking && i < 3; i++)
        unsteady_blink(blinking);
    size_t length = 0;
    const char *reply = ewt_read_all(t, client, &length);
    assert_int_equal(length, size + strlen("bye"));
    assert_memory_equal(reply, data, size);
}

static void a_forward_carries_bulk_under_the_least_message_limit(void **state)
{
    ewt *t = *state;
    ew_world *small = rig_open(t, EWT_LIST("--max-message", "65536"), NULL)->world;
    ew_world *beyond = rig_serve(t, small, NULL);
    ew_forward *forward;
    assert_int_equal(ew_world_info(t->world)->max_message_bytes, 0);
    assert_int_equal(ew_world_info(beyond)->max_message_bytes, 65536);
    assert_echoes_bulk(t, echo_through(t, beyond, &forward), NULL);
}

static void a_forwarded_connection_outlasts_a_dropped_link(void **state)
{
    ewt *t = *state;
    unsteady *u = unsteady_open(t, NULL);
    ew_forward *forward;
    assert_echoes_bulk(t, echo_through(t, u->world, &forward), u);
}

static void a_lost_link_resets_the_clients(void **state)
{
    ewt *t = *state;
    rig *far = rig_open(t, NULL, NULL);
    ew_forward *forward;
    ew_stream *client = echo_through(t, far->world, &forward);
    assert_int_equal(kill(far->server, SIGKILL), 0);
    ewt_fails(t, ew_stream_read(client, 0, NULL), EW_IO);
    ew_op *told = ewt_ok(t, ew_forward_next(forward, NULL));
    ewt_assert_contains(ew_op_forward_failure(told)->message, "the link was lost");
}

static void a_server_s_ceiling_binds_connections(void **state)
{
    ewt *t = *state;
    const ew_policy *full = EW_ARGS(ew_policy, .mode = EW_SANDBOX_FULL);
    const ew_remote_args *asking = EW_ARGS(ew_remote_args, .policy = full);
    const ew_connect_args *target =
        EW_ARGS(ew_connect_args, .port = start_server(t), .policy = full);
    ew_world *world = rig_open(t, EWT_LIST("--no-network"), asking)->world;
    ewt_fails(t, ew_port_connect(world, target, NULL), EW_POLICY_DENIED);

    const ew_connect_args *socket = EW_ARGS(ew_connect_args, .path = "s", .policy = full);
    world = rig_open(t, EWT_LIST("--hide", "s"), asking)->world;
    ewt_fails(t, ew_port_connect(world, socket, NULL), EW_POLICY_DENIED);
    ewt_ok(t, ew_port_connect(world, target, NULL));

    ewt_need(t, "sandbox_loopback");
    world = rig_open(t, EWT_LIST("--network", "loopback"), asking)->world;
    ewt_fails(t, ew_port_connect(world, socket, NULL), EW_POLICY_DENIED);
    /* The proxy may chance to have that number there. */
    if (strtoul(rig_run(t, world, "echo ${http_proxy##*:}"), NULL, 10) != target->port)
        ewt_fails(t, ew_port_connect(world, target, NULL), EW_REFUSED);
}

EWT_GROUP(ports, EWT_TEST(a_forward_carries_bulk_under_the_least_message_limit),
          EWT_TEST(a_forwarded_connection_outlasts_a_dropped_link),
          EWT_TEST(a_lost_link_resets_the_clients), EWT_TEST(a_server_s_ceiling_binds_connections));
