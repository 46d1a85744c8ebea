/* The forward's public calls, and the tables of their structs. */
#include "forward.h"
#include "tools/methods.h"

static const ew_type open_args =
    EW_TYPE(ew_forward_args, EWI_CONNECT_FIELDS(ew_forward_args),
            EWI_NUMBER(ew_forward_args, local_port,
                       "The host's port to listen on. By default any that is free."));

static const ew_type forwarding_type =
    EW_TYPE(ew_forwarding, EWI_NUMBER(ew_forwarding, port, "The port on the host's 127.0.0.1."));

static const ew_type failure_type = EW_TYPE(
    ew_forward_failure, EWI_ENUM(ew_forward_failure, code, ewi_code_names, "Why, such as refused."),
    EWI_STRING(ew_forward_failure, message, "The same in words.", .present = 1),
    EWI_NUMBER(ew_forward_failure, count,
               "How many clients were failed since the last result. This is the latest."));

static const ewi_method open_method = {
    EWI_METHOD("port.forward", &open_args, &forwarding_type,
               "Listens on the host's loopback, and joins each client to a server in the world."),
    .on = EWI_KIND_WORLD, .function = ewi_forward_open, .publishes = EWI_KIND_FORWARD, .since = 2};
static const ewi_method next_method = {
    EWI_METHOD("forward.next", NULL, &failure_type,
               "Waits until a client's connection in the world is refused, or breaks."),
    .on = EWI_KIND_FORWARD, .function = ewi_forward_next, .since = 2};
static const ewi_method drain_method = {
    EWI_METHOD("forward.drain", NULL, NULL,
               "Frees the port, and waits for the replies that are still on their way."),
    .on = EWI_KIND_FORWARD, .function = ewi_forward_drain, .since = 2};

const ewi_method *const ewi_forward_methods[] = {&open_method, &next_method, &drain_method, NULL};

ew_op *ew_port_forward(ew_world *world, const ew_forward_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &open_method, args, cancel);
}

const ew_forwarding *ew_op_forwarding(const ew_op *op)
{
    return ew_op_result_as(op, &forwarding_type);
}

ew_forward *ew_op_take_forward(ew_op *op)
{
    return (ew_forward *)ewi_op_take_object(op, EWI_KIND_FORWARD);
}

ew_op *ew_forward_next(ew_forward *forward, ew_cancel *cancel)
{
    return ewi_call(forward, &next_method, NULL, cancel);
}

const ew_forward_failure *ew_op_forward_failure(const ew_op *op)
{
    return ew_op_result_as(op, &failure_type);
}

ew_op *ew_forward_drain(ew_forward *forward, ew_cancel *cancel)
{
    return ewi_call(forward, &drain_method, NULL, cancel);
}

void ew_forward_close(ew_forward *forward)
{
    ew_handle_close((ew_handle *)forward);
}
