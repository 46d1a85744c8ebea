/* A server that is waited for, and connected to: in a private loopback, or through a forward. */
#include "replay.h"

#define PRIVATE EW_ARGS(ew_policy, .loopback = 1)

static const char *server_program;

static void place_server(play *p)
{
    server_program = ewt_child(p->t, "socket_server");
}

/* Its port, or 0 if a step failed. */
static uint32_t start_server(play *p, const ew_policy *policy)
{
    const ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = EWT_LIST(server_program, "ipv6"),
                                        .stdin_mode = EW_STDIO_STREAM, .stdout_mode = EW_STDIO_NULL,
                                        .stderr_mode = EW_STDIO_NULL, .policy = policy);
    p->process = ew_op_take_process(step(p, ew_spawn(p->world, args, NULL)));
    if (!p->process)
        return 0;
    const ew_ports *found =
        ew_op_ports(step(p, ew_process_ports(p->process, EW_ARGS(ew_ports_args, .wait = 1), NULL)));
    if (!found)
        return 0;
    assert_int_equal(found->count, 1);
    return found->ports[0]->port;
}

static void converse(play *p, const ew_connect_args *target)
{
    p->stream = ew_op_take_stream(step(p, ew_port_connect(p->world, target, NULL)));
    if (!p->stream || !step(p, ew_stream_write(p->stream, "e", 1, NULL)) ||
        !step(p, ew_stream_end(p->stream, NULL)))
        return;
    const ew_chunk *chunk = ew_op_chunk(step(p, ew_stream_read(p->stream, 0, NULL)));
    if (!chunk)
        return;
    assert_string_equal(chunk->data, "bye");
    chunk = ew_op_chunk(step(p, ew_stream_read(p->stream, 0, NULL)));
    assert_true(!chunk || chunk->eof);
}

static void connect_directly(play *p)
{
    uint32_t port = start_server(p, PRIVATE);
    if (port)
        converse(p, EW_ARGS(ew_connect_args, .port = port, .policy = PRIVATE));
    if (!p->failed)
        step(p, ew_port_forward(p->world, EW_ARGS(ew_forward_args, .path = "s"), NULL));
}

const scenario ports_scenario = {
    .prepare = place_server, .open = open_local, .act = connect_directly};

/* A client that the forward has no memory for is reset, and the forward tells why. */
static void explain_reset(play *p, ew_forward *forward)
{
    ew_code code = ew_op_code(p->failure);
    if (code != EW_IO && code != EW_CLOSED)
        return;
    p->failure = NULL;
    const ew_forward_failure *told = ew_op_forward_failure(step(p, ew_forward_next(forward, NULL)));
    assert_true(!told || told->code == EW_NO_MEMORY);
}

static void connect_through_forward(play *p)
{
    uint32_t port = start_server(p, NULL);
    const ew_forward_args *args = EW_ARGS(ew_forward_args, .port = port);
    ew_op *opened = port ? step(p, ew_port_forward(p->world, args, NULL)) : NULL;
    if (!opened)
        return;
    ew_forward *forward = ew_op_take_forward(opened);
    converse(p, EW_ARGS(ew_connect_args, .port = ew_op_forwarding(opened)->port));
    if (p->failed)
        explain_reset(p, forward);
    else
        step(p, ew_forward_drain(forward, NULL));
    ew_forward_close(forward);
}

const scenario forward_scenario = {
    .prepare = place_server, .open = open_local, .act = connect_through_forward};
