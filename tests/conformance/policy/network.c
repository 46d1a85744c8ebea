/* The network switch. Every address here belongs to a listener that the test started. */
#include "policy.h"

typedef struct listener {
    ew_process *process;
    ew_stream *output;
    const char *reach; /* a command that tries each way to it, and names those that worked */
} listener;

static const char every_way[] = "tcp udp unix abstract datagram pair-path pair-abstract ";

static listener start_listener(ewt *t)
{
    const char *probe = ewt_child(t, "socket_probe");
    listener started = {
        .process = ewt_spawn(t,
                             EW_ARGS(ew_spawn_args, .argv = EWT_LIST(probe, "listen"),
                                     .cwd = ewt_path(t, "work"), .stdin_mode = EW_STDIO_STREAM,
                                     .stdout_mode = EW_STDIO_STREAM),
                             NULL)};
    started.output = ewt_stream(t, started.process, EW_STDOUT);
    const char *where = ewt_read_until(t, started.output, "\n");
    started.reach = ewt_format(t, "'%s' reach %s", probe, where);
    return started;
}

/* How many of its sockets had a connection or a datagram. */
static const char *stop_listener(ewt *t, const listener *started)
{
    ewt_ok(t, ew_stream_end(ewt_stream(t, started->process, EW_STDIN), NULL));
    return ewt_read_all(t, started->output, NULL);
}

static void confining_files_leaves_the_network_alone(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, EWT_READ_ONLY);
    listener started = start_listener(t);
    assert_string_equal(ewt_confined_sh(t, world, NULL, started.reach), every_way);
    assert_string_equal(stop_listener(t, &started), "6 reached");
}

static void with_no_network_a_listener_is_unreachable_in_every_mode(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_network");
    ew_world *world = ewt_open_confined(t, NULL);
    listener started = start_listener(t);
    for (uint32_t mode = EW_SANDBOX_FULL; mode <= EW_SANDBOX_READ_ONLY; mode++) {
        const ew_policy *policy = EW_ARGS(ew_policy, .mode = mode, .no_network = 1);
        assert_string_equal(ewt_confined_sh(t, world, policy, started.reach), "");
        if (ew_world_can(world, "terminal"))
            assert_string_equal(ewt_confined_pty(t, world, policy, started.reach), "");
    }
    assert_string_equal(stop_listener(t, &started), "0 reached");
}

static void on_a_private_loopback_the_machine_s_listeners_are_unreachable(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_loopback");
    ew_world *world = ewt_open_confined(t, NULL);
    listener started = start_listener(t);
    /* A datagram can be sent to the private loopback, so it is the listener that counts. */
    for (uint32_t mode = EW_SANDBOX_FULL; mode <= EW_SANDBOX_READ_ONLY; mode++)
        ewt_confined_sh(t, world, EW_ARGS(ew_policy, .mode = mode, .loopback = 1), started.reach);
    assert_string_equal(stop_listener(t, &started), "0 reached");
}

static void a_call_cannot_switch_the_network_back_on(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_network");
    ew_world *world = ewt_open_confined(t, EWT_NO_NETWORK);
    listener started = start_listener(t);
    const ew_policy *full = EW_ARGS(ew_policy, .mode = EW_SANDBOX_FULL, .no_network = 0);
    assert_string_equal(ewt_confined_sh(t, world, full, started.reach), "");
    assert_string_equal(stop_listener(t, &started), "0 reached");
    ewt_assert_writable(t, world, NULL, "outside", true);
}

static void with_no_network_socket_pairs_work_and_io_uring_does_not(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_network");
    ew_world *world = ewt_open_confined(t, EWT_NO_NETWORK);
    const char *line = ewt_format(t, "'%s' local", ewt_child(t, "socket_probe"));
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "stream seqpacket ");
    assert_string_equal(ewt_confined_sh(t, world, EWT_READ_ONLY, line), "stream seqpacket ");
}

static void with_no_network_asyncio_still_runs(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_network");
    ew_world *world =
        ewt_open_confined(t, EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY, .no_network = 1));
    /* Waking the loop from a thread goes through its socket pair. */
    const char *line =
        "python3 -c 'import asyncio; print(asyncio.run(asyncio.to_thread(abs, -7)))'";
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "7\n");
}

EWT_GROUP(policy_network, EWT_TEST(confining_files_leaves_the_network_alone),
          EWT_TEST(with_no_network_a_listener_is_unreachable_in_every_mode),
          EWT_TEST(on_a_private_loopback_the_machine_s_listeners_are_unreachable),
          EWT_TEST(a_call_cannot_switch_the_network_back_on),
          EWT_TEST(with_no_network_socket_pairs_work_and_io_uring_does_not),
          EWT_TEST(with_no_network_asyncio_still_runs));
