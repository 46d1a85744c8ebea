/* The calls of sandbox.h, and the tables of their structs. */
#include "catalog/methods.h"
#include "core/handle.h"

#include <execworld/sandbox.h>

static const ew_type denials_type = EW_TYPE(
    ew_denials,
    EWI_STRUCTS(ew_denials, denials, &ewi_denial_type, "What was denied.", .present = 1),
    EWI_COUNT(ew_denials, count),
    EWI_NUMBER(ew_denials, next, "From sandbox.denied_hosts: the after that goes on from here."));

static const ew_type denied_hosts_args_type =
    EW_TYPE(ew_denied_hosts_args,
            EWI_FLAG(ew_denied_hosts_args, wait, "Wait until there is one to tell of."),
            EWI_NUMBER(ew_denied_hosts_args, after, "Where to start: 0, or an earlier next."));

static const ew_type allow_host_args_type = EW_TYPE(
    ew_allow_host_args,
    EWI_STRING(ew_allow_host_args, host, "A host, as in a policy's allow_hosts.", .required = 1),
    EWI_STRUCT(ew_allow_host_args, policy, &ewi_policy_type,
               "The policy of the commands that it is for. By default the world's."));

static const ew_type infer_args_type = EW_TYPE(
    ew_infer_denials_args, EWI_BYTES(ew_infer_denials_args, output, "What a program printed."),
    EWI_STRING(ew_infer_denials_args, cwd, "Where it ran. By default the world's cwd."),
    EWI_STRUCT(ew_infer_denials_args, policy, &ewi_policy_type,
               "The policy that it ran under. By default the world's."));

static const ewi_method denied_hosts_method = {
    EWI_METHOD("sandbox.denied_hosts", &denied_hosts_args_type, &denials_type,
               "Lists the hosts that the proxy has refused, also while the commands still run."),
    EWI_IN_SUBPROCESS(denied_hosts), .since = 2};
static const ewi_method allow_host_method = {
    EWI_METHOD("sandbox.allow_host", &allow_host_args_type, NULL,
               "Allows one more host to running and later commands, within the ceiling."),
    EWI_IN_SUBPROCESS(allow_host), .since = 2};
static const ewi_method infer_method = {
    EWI_METHOD("sandbox.infer_denials", &infer_args_type, &denials_type,
               "Finds the denials that a program's error messages point to."),
    EWI_IN_SUBPROCESS(infer_denials), .since = 2};

const ewi_method *const ewi_sandbox_methods[] = {&denied_hosts_method, &allow_host_method,
                                                 &infer_method, NULL};

ew_op *ew_sandbox_denied_hosts(ew_world *world, const ew_denied_hosts_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &denied_hosts_method, args, cancel);
}

ew_op *ew_sandbox_allow_host(ew_world *world, const ew_allow_host_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &allow_host_method, args, cancel);
}

ew_op *ew_sandbox_infer_denials(ew_world *world, const ew_infer_denials_args *args,
                                ew_cancel *cancel)
{
    return ewi_call(world, &infer_method, args, cancel);
}

const ew_denials *ew_op_denials(const ew_op *op)
{
    return ew_op_result_as(op, &denials_type);
}
