/* The calls of port.h that providers carry out, and the tables of their structs. */
#include "catalog/methods.h"

#include <execworld/port.h>

static const ew_type connect_args_type =
    EW_TYPE(ew_connect_args, EWI_CONNECT_FIELDS(ew_connect_args));

const ew_type ewi_ports_args_type =
    EW_TYPE(ew_ports_args, EWI_FLAG(ew_ports_args, wait, "Wait until there is one to list."),
            EWI_NUMBER(ew_ports_args, port, "List only this one. By default any."));

static const ew_type listening_type =
    EW_TYPE(ew_listening, EWI_NUMBER(ew_listening, port, "The port's number."),
            EWI_STRING(ew_listening, address, "The address that it is bound to.", .present = 1),
            EWI_NUMBER(ew_listening, pid, "The first process that holds it."));

const ew_type ewi_ports_type =
    EW_TYPE(ew_ports,
            EWI_STRUCTS(ew_ports, ports, &listening_type, "The ports, lowest first.", .present = 1),
            EWI_COUNT(ew_ports, count));

static bool check_ports(void *result, const void *args)
{
    return ((const ew_ports *)result)->count || !((const ew_ports_args *)args)->wait;
}

static const ewi_method connect_method = {
    EWI_METHOD("port.connect", &connect_args_type, NULL,
               "Connects to a TCP port or a Unix socket in the world, as a program there would."),
    EWI_IN_SUBPROCESS(port_connect), .publishes = EWI_KIND_STREAM, .since = 2};
static const ewi_method check_method = {
    EWI_METHOD("port.check", &connect_args_type, NULL,
               "Fails if the policy would refuse such a connection, but connects to nothing."),
    EWI_IN_SUBPROCESS(port_check), .since = 2};
static const ewi_method ports_method = {
    EWI_METHOD("process.ports", &ewi_ports_args_type, &ewi_ports_type,
               "Lists the TCP ports on which its processes listen, or waits for one."),
    EWI_IN_HANDLE(EWI_KIND_PROCESS, ports), .check = check_ports, .since = 2};

const ewi_method *const ewi_port_methods[] = {&connect_method, &check_method, &ports_method, NULL};

ew_op *ew_port_connect(ew_world *world, const ew_connect_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &connect_method, args, cancel);
}

ew_op *ew_port_check(ew_world *world, const ew_connect_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &check_method, args, cancel);
}

ew_op *ew_process_ports(ew_process *process, const ew_ports_args *args, ew_cancel *cancel)
{
    return ewi_call(process, &ports_method, args, cancel);
}

const ew_ports *ew_op_ports(const ew_op *op)
{
    return ew_op_result_as(op, &ewi_ports_type);
}
