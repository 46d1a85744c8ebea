/* The calls of terminal.h, and the tables of their structs. */
#include "catalog/methods.h"

#include <execworld/terminal.h>

static const ew_type terminal_state_type =
    EW_TYPE(ew_terminal_state, EW_FIELD(ew_terminal_state, group, .kind = EW_FIELD_I32),
            EW_FIELD(ew_terminal_state, program, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_terminal_state, echo, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_terminal_state, canonical, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_terminal_state, input_wait, .kind = EW_FIELD_ENUM,
                     .names = EW_NAMES("unknown", "no", "yes")),
            EW_FIELD(ew_terminal_state, evidence, .kind = EW_FIELD_ENUM,
                     .names = EW_NAMES("none", "read", "poll", "echo_off")),
            EW_FIELD(ew_terminal_state, rows, .kind = EW_FIELD_U32),
            EW_FIELD(ew_terminal_state, columns, .kind = EW_FIELD_U32),
            EW_FIELD(ew_terminal_state, output_bytes, .kind = EW_FIELD_U64),
            EW_FIELD(ew_terminal_state, output_behind, .kind = EW_FIELD_FLAG));

static const ew_type wait_input_args_type =
    EW_TYPE(ew_wait_input_args, EW_FIELD(ew_wait_input_args, no_poll, .kind = EW_FIELD_FLAG));

static const ew_type signalled_type =
    EW_TYPE(ew_signalled, EW_FIELD(ew_signalled, group, .kind = EW_FIELD_I32));

static const ewi_method open_method =
    EWI_SUBPROCESS_METHOD("terminal.open", terminal_open, &ewi_spawn_args_type, &ewi_spawned_type);
static const ewi_method write_method = EWI_HANDLE_METHOD(
    "terminal.write", terminal_write, &ewi_handle_args_type, &ewi_written_type, EWI_PROCESSES);
static const ewi_method resize_method = EWI_HANDLE_METHOD(
    "terminal.resize", terminal_resize, &ewi_handle_args_type, NULL, EWI_PROCESSES);
static const ewi_method inspect_method = EWI_HANDLE_METHOD(
    "terminal.inspect", terminal_inspect, NULL, &terminal_state_type, EWI_PROCESSES);
static const ewi_method wait_input_method =
    EWI_HANDLE_METHOD("terminal.wait_input", terminal_wait_input, &wait_input_args_type,
                      &terminal_state_type, EWI_PROCESSES);
static const ewi_method signal_method = EWI_HANDLE_METHOD(
    "terminal.signal", terminal_signal, &ewi_handle_args_type, &signalled_type, EWI_PROCESSES);

const ewi_method *const ewi_terminal_methods[] = {
    &open_method,   &write_method, &resize_method, &inspect_method, &wait_input_method,
    &signal_method, NULL};

ew_op *ew_terminal_open(ew_world *world, const ew_spawn_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &open_method, args, cancel);
}

ew_op *ew_terminal_write(ew_process *terminal, const void *data, size_t length, ew_cancel *cancel)
{
    return ewi_call_handle((ew_handle *)terminal, &write_method,
                           EW_ARGS(ew_handle_args, .data = data, .length = length), cancel);
}

ew_op *ew_terminal_resize(ew_process *terminal, uint32_t rows, uint32_t columns, ew_cancel *cancel)
{
    return ewi_call_handle((ew_handle *)terminal, &resize_method,
                           EW_ARGS(ew_handle_args, .rows = rows, .columns = columns), cancel);
}

ew_op *ew_terminal_inspect(ew_process *terminal, ew_cancel *cancel)
{
    return ewi_call_handle((ew_handle *)terminal, &inspect_method, NULL, cancel);
}

ew_op *ew_terminal_wait_input(ew_process *terminal, const ew_wait_input_args *args,
                              ew_cancel *cancel)
{
    return ewi_call_handle((ew_handle *)terminal, &wait_input_method, args, cancel);
}

ew_op *ew_terminal_signal(ew_process *terminal, int32_t signal, ew_cancel *cancel)
{
    return ewi_call_handle((ew_handle *)terminal, &signal_method,
                           EW_ARGS(ew_handle_args, .signal = signal), cancel);
}

const ew_terminal_state *ew_op_terminal_state(const ew_op *op)
{
    return ew_op_result_as(op, &terminal_state_type);
}

const ew_signalled *ew_op_signalled(const ew_op *op)
{
    return ew_op_result_as(op, &signalled_type);
}
