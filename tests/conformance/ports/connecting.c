/* Connections to a port or a socket in the world. */
#include "ports.h"

static void a_server_on_either_loopback_address_alone_is_reached(void **state)
{
    ewt *t = *state;
    ewt_assert_reached(t, t->world,
                       EWT_PORT(ewt_socket_server(t, t->world, "ipv4", NULL, NULL).port));
    ewt_assert_reached(t, t->world,
                       EWT_PORT(ewt_socket_server(t, t->world, "ipv6", NULL, NULL).port));
}

static void a_unix_socket_is_reached_by_a_path_of_any_length(void **state)
{
    ewt *t = *state;
    const char *deep = ewt_mkdir(t, ewt_format(t, "%0200d", 0));
    ewt_socket_server(t, ewt_open(t, EW_ARGS(ew_local_args, .cwd = deep)), "s", NULL, NULL);
    ewt_assert_reached(t, t->world, EW_ARGS(ew_connect_args, .path = "s", .cwd = deep));
    ewt_sh(t, "ln -s %s/s link", deep);
    ewt_assert_reached(t, t->world, EWT_SOCKET(ewt_path(t, "link")));
}

static void a_refusal_is_called_a_refusal(void **state)
{
    ewt *t = *state;
    ewt_server server = ewt_socket_server(t, t->world, "ipv4", "late", NULL);
    ew_op *refused =
        ewt_fails(t, ew_port_connect(t->world, EWT_PORT(server.port), NULL), EW_REFUSED);
    ewt_assert_contains(ew_op_message(refused), ewt_format(t, "port %u", server.port));
    assert_int_equal(ew_op_effect(refused), EW_EFFECT_NONE);
    ewt_ok(t, ew_port_check(t->world, EWT_PORT(server.port), NULL));

    ew_world *here = ewt_open(t, NULL);
    ewt_socket_server(t, here, "s", "late", NULL);
    ewt_put(t, "file", "");
    ewt_fails(t, ew_port_connect(here, EWT_SOCKET("s"), NULL), EW_REFUSED);
    ewt_fails(t, ew_port_connect(here, EWT_SOCKET("missing"), NULL), EW_NOT_FOUND);
    ewt_fails(t, ew_port_connect(here, EWT_SOCKET("file"), NULL), EW_INVALID);
    ewt_ok(t, ew_port_check(here, EWT_SOCKET("missing"), NULL));
}

static void a_target_that_makes_no_sense_is_invalid(void **state)
{
    ewt *t = *state;
    const ew_connect_args *const cases[] = {NULL, EWT_PORT(65536), EWT_SOCKET(""),
                                            EW_ARGS(ew_connect_args, .port = 1, .path = "s")};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        ewt_fails(t, ew_port_connect(t->world, cases[i], NULL), EW_INVALID);
        ewt_fails(t, ew_port_check(t->world, cases[i], NULL), EW_INVALID);
    }
}

static void bulk_data_and_a_reset_arrive_as_they_were_sent(void **state)
{
    ewt *t = *state;
    const ew_connect_args *target =
        EWT_PORT(ewt_socket_server(t, t->world, "ipv4", NULL, NULL).port);
    ewt_assert_bulk_is_echoed(t, t->world, target);
    ewt_assert_reset_is_no_end(t, t->world, target);
}

static void a_reader_that_stops_holds_the_writer_back(void **state)
{
    ewt *t = *state;
    ewt_server server = ewt_socket_server(t, t->world, "ipv4", NULL, NULL);
    ewt_assert_server_is_held_back(t, t->world, EWT_PORT(server.port), &server);
    ewt_assert_client_is_held_back(t, t->world, EWT_PORT(server.port));
}

static void a_cancelled_connect_gives_a_stream_or_nothing(void **state)
{
    ewt *t = *state;
    ew_world *here = ewt_open(t, NULL);
    ewt_socket_server(t, here, "s", NULL, NULL);
    const ew_connect_args *const targets[] = {
        EWT_PORT(ewt_socket_server(t, here, "ipv6", NULL, NULL).port), EWT_SOCKET("s")};
    for (size_t i = 0; i < 2; i++) {
        ew_op *connect = ewt_keep(t, ew_port_connect(here, targets[i], NULL));
        ew_op_cancel(connect);
        ew_code code = ewt_wait(t, connect);
        ew_stream *stream = ew_op_take_stream(connect);
        assert_int_equal(code, stream ? EW_OK : EW_CANCELLED);
        ew_stream_close(stream);
        ewt_assert_reached(t, here, targets[i]);
    }
}

static void a_shutdown_closes_connections(void **state)
{
    ewt *t = *state;
    ew_world *other = ewt_open(t, NULL);
    ewt_server server = ewt_socket_server(t, t->world, "ipv4", NULL, NULL);
    ew_stream *stream = ewt_ask(t, other, EWT_PORT(server.port), "f");
    ewt_ok(t, ew_world_shutdown(other, NULL));
    ewt_read_until(t, server.out, "client gone\n");
    ewt_fails(t, ew_stream_read(stream, 0, NULL), EW_CLOSED);
}

EWT_GROUP(ports_connecting, EWT_TEST(a_server_on_either_loopback_address_alone_is_reached),
          EWT_TEST(a_unix_socket_is_reached_by_a_path_of_any_length),
          EWT_TEST(a_refusal_is_called_a_refusal),
          EWT_TEST(a_target_that_makes_no_sense_is_invalid),
          EWT_TEST(bulk_data_and_a_reset_arrive_as_they_were_sent),
          EWT_TEST(a_reader_that_stops_holds_the_writer_back),
          EWT_TEST(a_cancelled_connect_gives_a_stream_or_nothing),
          EWT_TEST(a_shutdown_closes_connections));
