/* What the model test does with ports. The server is a socket of the test's that never accepts. */
#include "model.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

static struct sockaddr_in loopback(uint32_t port)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)port),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

void model_listen(model *m)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    m->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(m->listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(m->listener, MODEL_OPS), 0);
    assert_int_equal(getsockname(m->listener, (struct sockaddr *)&address, &size), 0);
    m->port = ntohs(address.sin_port);
}

static ew_op *connect_to_server(record *r, place *at)
{
    (void)at;
    return ew_port_connect(r->m->world, EW_ARGS(ew_connect_args, .port = r->m->port), r->token);
}

static ew_op *list_ports(record *r, place *at)
{
    return ew_process_ports(at->process, EW_ARGS(ew_ports_args, .wait = r->random & 1), r->token);
}

static void check_no_ports(record *r, ew_op *op)
{
    if (ew_op_code(op) == EW_OK && (r->random & 1 || ew_op_ports(op)->count))
        model_violation(r->m, "cat was said to listen");
}

static ew_op *open_forward(record *r, place *at)
{
    (void)at;
    return ew_port_forward(r->m->world, EW_ARGS(ew_forward_args, .port = r->m->port), r->token);
}

/* A client comes and goes at once, perhaps with a reset. */
static ew_op *visit_forward(record *r, place *at)
{
    struct sockaddr_in address = loopback(at->forward_port);
    struct linger reset = {.l_onoff = (int)(r->random & 1)};
    int client = at->forward_port ? socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
    if (client >= 0) {
        setsockopt(client, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
        if (connect(client, (struct sockaddr *)&address, sizeof address) == 0)
            send(client, "x", 1, MSG_NOSIGNAL);
        close(client);
    }
    return ew_forward_next(at->forward, r->token);
}

static ew_op *drain_forward(record *r, place *at)
{
    at->forward_port = 0;
    return ew_forward_drain(at->forward, r->token);
}

const action model_port_actions[] = {
    {.start = connect_to_server},
    {.start = open_forward, .makes = KIND_FORWARD},
    {.needs = KIND_PIPED, .start = list_ports, .check = check_no_ports, .also = {EW_NOT_FOUND}},
    {.needs = KIND_FORWARD, .start = visit_forward},
    {.needs = KIND_FORWARD, .start = drain_forward, .rare = true},
    {0},
};
