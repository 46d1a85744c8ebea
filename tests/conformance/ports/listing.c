/* The ports on which a process's range listens. */
#include "ports.h"

#define WAIT_FOR(number) EW_ARGS(ew_ports_args, .wait = 1, .port = (number))

static const ew_ports *list(ewt *t, ew_process *process, const ew_ports_args *args)
{
    return ew_op_ports(ewt_ok(t, ew_process_ports(process, args, NULL)));
}

static void a_wait_ends_when_the_port_listens_and_not_when_it_is_bound(void **state)
{
    ewt *t = *state;
    ewt_socket_server(t, t->world, "ipv4", NULL, NULL); /* in another range */
    ewt_server server = ewt_socket_server(t, t->world, "ipv6", "late", NULL);
    assert_int_equal(list(t, server.process, NULL)->count, 0);
    ew_op *wait = ewt_keep(t, ew_process_ports(server.process, WAIT_FOR(server.port), NULL));
    ewt_fails(t, ew_process_ports(server.process, WAIT_FOR(0), ewt_token(t, 20)), EW_TIMED_OUT);
    assert_false(ew_op_settled(wait));

    ewt_ok(t, ew_stream_write(server.in, "\n", 1, NULL));
    const ew_ports *found = ew_op_ports(ewt_ok(t, wait));
    assert_int_equal(found->count, 1);
    assert_int_equal(found->ports[0]->port, server.port);
    assert_string_equal(found->ports[0]->address, "::1");
    assert_int_equal(found->ports[0]->pid, server.pid);
    ewt_assert_reached(t, t->world, EWT_PORT(server.port));
}

static void a_port_that_several_members_hold_is_listed_once(void **state)
{
    ewt *t = *state;
    ewt_server server = ewt_socket_server(t, t->world, "ipv4", NULL, NULL);
    ewt_read_until(t, ewt_ask(t, t->world, EWT_PORT(server.port), "eforked"), "forked");
    const ew_ports *found = list(t, server.process, NULL);
    assert_int_equal(found->count, 1);
    assert_string_equal(found->ports[0]->address, "127.0.0.1");
    assert_int_equal(found->ports[0]->pid, server.pid);
}

static void the_ports_of_detached_members_are_listed_in_order(void **state)
{
    ewt *t = *state;
    const char *line = "exec 3<&0; (setsid $0 ipv4 <&3 &); (setsid $0 ipv6 <&3 &)";
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", line, ewt_child(t, "socket_server")),
                .lifetime = EW_LIFETIME_HANDLE, .stdin_mode = EW_STDIO_STREAM);
    ew_process *process = ewt_spawn(t, args, NULL);
    const ew_ports *found = list(t, process, WAIT_FOR(0));
    while (found->count < 2)
        found = list(t, process, NULL);
    assert_true(found->ports[0]->port < found->ports[1]->port);
    const ew_ports *one = list(t, process, WAIT_FOR(found->ports[1]->port));
    assert_int_equal(one->count, 1);
    assert_int_equal(one->ports[0]->pid, found->ports[1]->pid);
}

static void a_wait_fails_when_the_range_ends_first(void **state)
{
    ewt *t = *state;
    ewt_server server = ewt_socket_server(t, t->world, "ipv4", "late", NULL);
    ew_op *wait = ewt_keep(t, ew_process_ports(server.process, WAIT_FOR(0), NULL));
    ewt_ok(t, ew_stream_end(server.in, NULL));
    ewt_assert_contains(ew_op_message(ewt_fails(t, wait, EW_NOT_FOUND)), "exit code 3");
    assert_int_equal(list(t, server.process, NULL)->count, 0);
    ewt_fails(t, ew_process_ports(server.process, WAIT_FOR(65536), NULL), EW_INVALID);
}

EWT_GROUP(ports_listing, EWT_TEST(a_wait_ends_when_the_port_listens_and_not_when_it_is_bound),
          EWT_TEST(a_port_that_several_members_hold_is_listed_once),
          EWT_TEST(the_ports_of_detached_members_are_listed_in_order),
          EWT_TEST(a_wait_fails_when_the_range_ends_first));
