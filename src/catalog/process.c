/* The calls of process.h, and the tables of their structs. */
#include "catalog/methods.h"
#include "core/handle.h"

#include <execworld/process.h>

static const char *const env_base_names[] = {"scrubbed", "whole", "empty", NULL};
static const char *const stdio_names[] = {"default", "null",  "stream", "collect",
                                          "inherit", "merge", NULL};

static const ew_type rlimit_type =
    EW_TYPE(ew_rlimit, EW_FIELD(ew_rlimit, resource, .kind = EW_FIELD_STRING, .required = 1),
            EW_FIELD(ew_rlimit, value, .kind = EW_FIELD_I64));

const ew_type ewi_spawn_args_type = EW_TYPE(
    ew_spawn_args,
    EW_FIELD(ew_spawn_args, lifetime, .kind = EW_FIELD_ENUM, .names = EW_NAMES("root", "handle")),
    EW_FIELD(ew_spawn_args, argv, .kind = EW_FIELD_STRINGS, .required = 1),
    EW_FIELD(ew_spawn_args, cwd, .kind = EW_FIELD_STRING),
    EW_FIELD(ew_spawn_args, policy, .kind = EW_FIELD_STRUCT, .type = &ewi_policy_type),
    EW_FIELD(ew_spawn_args, env, .kind = EW_FIELD_STRINGS),
    EW_FIELD(ew_spawn_args, unset, .kind = EW_FIELD_STRINGS),
    EW_FIELD(ew_spawn_args, env_base, .kind = EW_FIELD_ENUM, .names = env_base_names),
    EW_FIELD(ew_spawn_args, control, .kind = EW_FIELD_FLAG),
    EW_FIELD(ew_spawn_args, stdin_mode, .kind = EW_FIELD_ENUM, .names = stdio_names),
    EW_FIELD(ew_spawn_args, stdout_mode, .kind = EW_FIELD_ENUM, .names = stdio_names),
    EW_FIELD(ew_spawn_args, stderr_mode, .kind = EW_FIELD_ENUM, .names = stdio_names),
    EW_FIELD(ew_spawn_args, spill, .kind = EW_FIELD_FLAG),
    EW_FIELD(ew_spawn_args, input, .kind = EW_FIELD_BYTES),
    EW_FIELD(ew_spawn_args, head_bytes, .kind = EW_FIELD_I64),
    EW_FIELD(ew_spawn_args, tail_bytes, .kind = EW_FIELD_I64),
    EW_FIELD(ew_spawn_args, spill_bytes, .kind = EW_FIELD_U64),
    EW_FIELD(ew_spawn_args, timeout_ms, .kind = EW_FIELD_U64),
    EW_FIELD(ew_spawn_args, grace_ms, .kind = EW_FIELD_I64),
    EW_FIELD(ew_spawn_args, rlimits, .kind = EW_FIELD_STRUCTS, .type = &rlimit_type),
    EW_FIELD(ew_spawn_args, keep_spill, .kind = EW_FIELD_FLAG),
    EW_FIELD(ew_spawn_args, rows, .kind = EW_FIELD_U32),
    EW_FIELD(ew_spawn_args, columns, .kind = EW_FIELD_U32),
    EW_FIELD(ew_spawn_args, term, .kind = EW_FIELD_STRING));

const ew_type ewi_spawned_type =
    EW_TYPE(ew_spawned, EW_FIELD(ew_spawned, pid, .kind = EW_FIELD_I32));

static const ew_type which_args_type =
    EW_TYPE(ew_which_args,
            EW_FIELD(ew_which_args, env_base, .kind = EW_FIELD_ENUM, .names = env_base_names),
            EW_FIELD(ew_which_args, program, .kind = EW_FIELD_STRING, .required = 1),
            EW_FIELD(ew_which_args, cwd, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_which_args, env, .kind = EW_FIELD_STRINGS),
            EW_FIELD(ew_which_args, unset, .kind = EW_FIELD_STRINGS));

const ew_type ewi_status_type =
    EW_TYPE(ew_status, EW_FIELD(ew_status, exit_code, .kind = EW_FIELD_I32),
            EW_FIELD(ew_status, signal, .kind = EW_FIELD_I32),
            EW_FIELD(ew_status, timed_out, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_status, quiescent, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_status, cpu_us, .kind = EW_FIELD_U64),
            EW_FIELD(ew_status, peak_rss_bytes, .kind = EW_FIELD_U64));

static const ew_type member_type =
    EW_TYPE(ew_member, EW_FIELD(ew_member, pid, .kind = EW_FIELD_I32),
            EW_FIELD(ew_member, name, .kind = EW_FIELD_STRING));

static const ew_type members_type = EW_TYPE(
    ew_members, EW_FIELD(ew_members, members, .kind = EW_FIELD_STRUCTS, .type = &member_type),
    EW_FIELD(ew_members, count, .kind = EW_FIELD_COUNT));

static const ew_type output_args_type = EW_TYPE(
    ew_output_args,
    EW_FIELD(ew_output_args, channel, .kind = EW_FIELD_ENUM,
             .names = EW_NAMES("stdin", "stdout", "stderr", "control")),
    EW_FIELD(ew_output_args, offset, .kind = EW_FIELD_U64),
    EW_FIELD(ew_output_args, max_bytes, .kind = EW_FIELD_U64),
    EW_FIELD(ew_output_args, wait, .kind = EW_FIELD_ENUM, .names = EW_NAMES("now", "more", "end")),
    EW_FIELD(ew_output_args, text, .kind = EW_FIELD_FLAG));

const ew_type ewi_output_type = EW_TYPE(ew_output, EW_FIELD(ew_output, eof, .kind = EW_FIELD_FLAG),
                                        EW_FIELD(ew_output, data, .kind = EW_FIELD_BYTES),
                                        EW_FIELD(ew_output, dropped, .kind = EW_FIELD_U64),
                                        EW_FIELD(ew_output, gap, .kind = EW_FIELD_U64),
                                        EW_FIELD(ew_output, next_offset, .kind = EW_FIELD_U64),
                                        EW_FIELD(ew_output, total, .kind = EW_FIELD_U64),
                                        EW_FIELD(ew_output, spill_path, .kind = EW_FIELD_STRING));

static const ewi_method spawn_method =
    EWI_SUBPROCESS_METHOD("process.spawn", spawn, &ewi_spawn_args_type, &ewi_spawned_type);
static const ewi_method which_method =
    EWI_SUBPROCESS_METHOD("process.which", which, &which_args_type, &ewi_path_type);
static const ewi_method wait_method =
    EWI_HANDLE_METHOD("process.wait", wait, &ewi_handle_args_type, &ewi_status_type, EWI_PROCESSES);
static const ewi_method terminate_method =
    EWI_HANDLE_METHOD("process.terminate", terminate, NULL, &ewi_status_type, EWI_PROCESSES);
static const ewi_method signal_method =
    EWI_HANDLE_METHOD("process.signal", signal, &ewi_handle_args_type, NULL, EWI_PROCESSES);
static const ewi_method members_method =
    EWI_HANDLE_METHOD("process.members", members, NULL, &members_type, EWI_PROCESSES);
static const ewi_method output_method =
    EWI_HANDLE_METHOD("process.output", output, &output_args_type, &ewi_output_type, EWI_PROCESSES);

const ewi_method *const ewi_process_methods[] = {
    &spawn_method,  &which_method,   &wait_method,   &terminate_method,
    &signal_method, &members_method, &output_method, NULL};

ew_op *ew_spawn(ew_world *world, const ew_spawn_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &spawn_method, args, cancel);
}

ew_op *ew_which(ew_world *world, const ew_which_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &which_method, args, cancel);
}

ew_op *ew_process_wait(ew_process *process, ew_event event, ew_cancel *cancel)
{
    return ewi_call_handle((ew_handle *)process, &wait_method,
                           EW_ARGS(ew_handle_args, .event = event), cancel);
}

ew_op *ew_process_terminate(ew_process *process, ew_cancel *cancel)
{
    return ewi_call_handle((ew_handle *)process, &terminate_method, NULL, cancel);
}

ew_op *ew_process_signal(ew_process *process, int32_t signal, ew_signal_target target,
                         ew_cancel *cancel)
{
    return ewi_call_handle((ew_handle *)process, &signal_method,
                           EW_ARGS(ew_handle_args, .signal = signal, .target = target), cancel);
}

ew_op *ew_process_members(ew_process *process, ew_cancel *cancel)
{
    return ewi_call_handle((ew_handle *)process, &members_method, NULL, cancel);
}

ew_op *ew_process_output(ew_process *process, const ew_output_args *args, ew_cancel *cancel)
{
    return ewi_call_handle((ew_handle *)process, &output_method, args, cancel);
}

ew_process *ew_op_take_process(ew_op *op)
{
    return (ew_process *)ewi_handle_take_process(op);
}

ew_stream *ew_process_take_stream(ew_process *process, ew_channel channel)
{
    return (ew_stream *)ewi_handle_take_stream((ew_handle *)process, channel);
}

void ew_process_close(ew_process *process)
{
    ew_handle_close((ew_handle *)process);
}

const ew_spawned *ew_op_spawned(const ew_op *op)
{
    return ew_op_result_as(op, &ewi_spawned_type);
}

const ew_status *ew_op_status(const ew_op *op)
{
    return ew_op_result_as(op, &ewi_status_type);
}

const ew_members *ew_op_members(const ew_op *op)
{
    return ew_op_result_as(op, &members_type);
}

const ew_output *ew_op_output(const ew_op *op)
{
    return ew_op_result_as(op, &ewi_output_type);
}
