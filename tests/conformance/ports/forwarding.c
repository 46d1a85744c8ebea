/* Forwards to the world. Their clients are connections of a local world, which is the host. */
#include "ports.h"

typedef struct forwarded {
    ew_forward *forward;
    ew_world *host;
    const ew_connect_args *target;
} forwarded;

/* A forward is the library's own, so only this has a test skipped where it cannot work. */
static void need_connections(ewt *t)
{
    ewt_ok(t, ew_port_check(t->world, EWT_PORT(1), NULL));
}

static forwarded open_forward(ewt *t, ew_world *world, const ew_forward_args *args)
{
    need_connections(t);
    ew_op *op = ewt_ok(t, ew_port_forward(world, args, NULL));
    ew_connect_args *target = ewt_alloc(t, sizeof *target);
    *target = *EWT_PORT(ew_op_forwarding(op)->port);
    ew_op *host = ewt_ok(t, ew_local_open(t->runtime, NULL, NULL));
    return (forwarded){ewt_own(t, ew_op_take_forward(op)), ewt_own_world(t, ew_op_take_world(host)),
                       target};
}

static forwarded forward_to(ewt *t, ew_world *world, uint32_t port)
{
    return open_forward(t, world, EW_ARGS(ew_forward_args, .port = port));
}

static void a_client_gets_what_a_direct_one_would(void **state)
{
    ewt *t = *state;
    forwarded f = forward_to(t, t->world, ewt_socket_server(t, t->world, "ipv6", NULL, NULL).port);
    ewt_assert_reached(t, f.host, f.target);
    ewt_assert_bulk_is_echoed(t, f.host, f.target);
    ewt_fails(t, ew_forward_next(f.forward, ewt_token(t, 1)), EW_TIMED_OUT);
    ewt_assert_reset_is_no_end(t, f.host, f.target);
    assert_int_equal(ew_op_forward_failure(ewt_ok(t, ew_forward_next(f.forward, NULL)))->code,
                     EW_IO);
}

static void a_forward_can_lead_to_a_unix_socket(void **state)
{
    ewt *t = *state;
    ewt_socket_server(t, t->world, ewt_path(t, "s"), NULL, NULL);
    forwarded f = open_forward(t, t->world, EW_ARGS(ew_forward_args, .path = "s", .cwd = t->dir));
    ewt_assert_reached(t, f.host, f.target);
}

static void a_stalled_client_holds_back_its_own_server_alone(void **state)
{
    ewt *t = *state;
    ewt_server server = ewt_socket_server(t, t->world, "ipv4", NULL, NULL);
    forwarded f = forward_to(t, t->world, server.port);
    ewt_assert_client_is_held_back(t, f.host, f.target);
    ewt_assert_server_is_held_back(t, f.host, f.target, &server);
    ewt_assert_reached(t, f.host, f.target);
}

static void a_crowd_of_clients_is_served_at_once(void **state)
{
    ewt *t = *state;
    forwarded f = forward_to(t, t->world, ewt_socket_server(t, t->world, "ipv4", NULL, NULL).port);
    ew_stream *clients[48];
    const size_t count = sizeof clients / sizeof clients[0];
    for (size_t i = 0; i < count; i++)
        clients[i] = ewt_ask(t, f.host, f.target, ewt_format(t, "e%zu.", i));
    for (size_t i = count; i-- > 0;)
        assert_string_equal(ewt_read_until(t, clients[i], "."), ewt_format(t, "%zu.", i));
}

static void a_refusal_resets_the_client_and_is_told_and_the_forward_goes_on(void **state)
{
    ewt *t = *state;
    ewt_server server = ewt_socket_server(t, t->world, "ipv4", "late", NULL);
    forwarded f = forward_to(t, t->world, server.port);
    for (int i = 0; i < 2; i++)
        ewt_fails(t, ew_stream_read(ewt_ask(t, f.host, f.target, ""), 0, NULL), EW_IO);
    const ew_forward_failure *failure =
        ew_op_forward_failure(ewt_ok(t, ew_forward_next(f.forward, NULL)));
    assert_int_equal(failure->code, EW_REFUSED);
    assert_int_equal(failure->count, 2);
    ewt_assert_contains(failure->message, "refused");
    ewt_server_listen(t, &server);
    ewt_assert_reached(t, f.host, f.target);
}

static void a_close_or_a_shutdown_resets_the_clients(void **state)
{
    ewt *t = *state;
    uint32_t port = ewt_socket_server(t, t->world, "ipv4", NULL, NULL).port;
    for (int shut_down = 0; shut_down < 2; shut_down++) {
        ew_world *world = ewt_open(t, NULL);
        forwarded f = forward_to(t, world, port);
        ew_stream *client = ewt_ask(t, f.host, f.target, "eping");
        ewt_read_until(t, client, "ping");
        ew_op *next = ewt_keep(t, ew_forward_next(f.forward, NULL));
        const ew_forward_args *same =
            EW_ARGS(ew_forward_args, .port = port, .local_port = f.target->port);
        ewt_fails(t, ew_port_forward(t->world, same, NULL), EW_BUSY);
        if (shut_down)
            ewt_ok(t, ew_world_shutdown(world, NULL));
        else
            ew_forward_close(ewt_disown(t, f.forward));
        ewt_fails(t, ew_stream_read(client, 0, NULL), EW_IO);
        assert_int_not_equal(ewt_wait(t, next), EW_OK);
    }
}

static void a_drain_waits_for_a_reply_that_its_client_has_yet_to_take(void **state)
{
    ewt *t = *state;
    ewt_server server = ewt_socket_server(t, t->world, "ipv4", NULL, NULL);
    forwarded f = forward_to(t, t->world, server.port);
    ew_stream *client = ewt_ask(t, f.host, f.target, "f");
    ewt_read_until(t, server.out, "blocked\n");
    ewt_ok(t, ew_process_terminate(server.process, NULL));
    ewt_fails(t, ew_forward_drain(f.forward, ewt_token(t, 10)), EW_TIMED_OUT);
    ew_op *drain = ewt_keep(t, ew_forward_drain(f.forward, NULL));
    for (bool more = true; more;) {
        ew_op *read = ewt_ok(t, ew_stream_read(client, 1 << 20, NULL));
        more = !ew_op_chunk(read)->eof;
        ewt_drop(t, read);
    }
    ewt_ok(t, drain);
}

static void a_forward_that_makes_no_sense_is_invalid(void **state)
{
    ewt *t = *state;
    need_connections(t);
    ewt_fails(t, ew_port_forward(t->world, NULL, NULL), EW_INVALID);
    ewt_fails(
        t,
        ew_port_forward(t->world, EW_ARGS(ew_forward_args, .port = 1, .local_port = 65536), NULL),
        EW_INVALID);
}

EWT_GROUP(ports_forwarding, EWT_TEST(a_client_gets_what_a_direct_one_would),
          EWT_TEST(a_forward_can_lead_to_a_unix_socket),
          EWT_TEST(a_stalled_client_holds_back_its_own_server_alone),
          EWT_TEST(a_crowd_of_clients_is_served_at_once),
          EWT_TEST(a_refusal_resets_the_client_and_is_told_and_the_forward_goes_on),
          EWT_TEST(a_close_or_a_shutdown_resets_the_clients),
          EWT_TEST(a_drain_waits_for_a_reply_that_its_client_has_yet_to_take),
          EWT_TEST(a_forward_that_makes_no_sense_is_invalid));
