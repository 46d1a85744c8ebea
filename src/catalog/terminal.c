/* The calls of terminal.h, and the tables of their structs. */
#include "catalog/methods.h"

#include <execworld/terminal.h>

const char *const ewi_evidence_names[] = {"none", "read", "poll", "echo_off", NULL};

static const ew_type terminal_state_type = EW_TYPE(
    ew_terminal_state, EWI_NUMBER(ew_terminal_state, group, "The foreground process group."),
    EWI_STRING(ew_terminal_state, program, "The name of that group's leader."),
    EWI_FLAG(ew_terminal_state, echo, "The terminal echoes what is typed."),
    EWI_FLAG(ew_terminal_state, canonical, "It passes input on a line at a time."),
    EWI_ENUM(ew_terminal_state, input_wait, EW_NAMES("unknown", "no", "yes"),
             "Whether a program waits for input."),
    EWI_ENUM(ew_terminal_state, evidence, ewi_evidence_names,
             "What the kernel showed, if one does."),
    EWI_NUMBER(ew_terminal_state, rows, "The height."),
    EWI_NUMBER(ew_terminal_state, columns, "The width."),
    EWI_NUMBER(ew_terminal_state, output_bytes,
               "How much output there had been. Read that far to have the prompt."),
    EWI_FLAG(ew_terminal_state, output_behind,
             "Some of that was still unread, so there may be more."),
    EWI_STRING(ew_terminal_state, waiter, "The name of the program that waits, if one was seen.",
               .since = 2));

static bool check_state(void *result, const void *args)
{
    (void)args;
    ew_terminal_state *state = result;
    if (!state->program)
        state->program = "";
    return true;
}

static const ew_type resize_args_type =
    EW_TYPE(ew_handle_args, EWI_NUMBER(ew_handle_args, rows, "The height, from 1 to 65,535."),
            EWI_NUMBER(ew_handle_args, columns, "The width, from 1 to 65,535."));

static const ew_type wait_input_args_type =
    EW_TYPE(ew_wait_input_args, EWI_FLAG(ew_wait_input_args, no_poll,
                                         "Do not count a program that only polls the terminal."));

static const ew_type signal_args_type =
    EW_TYPE(ew_handle_args, EWI_NUMBER(ew_handle_args, signal, "The signal's Linux number."));

static const ew_type signalled_type = EW_TYPE(
    ew_signalled, EWI_NUMBER(ew_signalled, group, "The process group that got the signal."));

static const ew_type kill_args_type = EW_TYPE(
    ew_terminal_kill_args, EWI_STRUCTS(ew_terminal_kill_args, spare, &ewi_member_type,
                                       "Members to leave alone, with all that belongs to them."));

static const ewi_method open_method = {
    EWI_METHOD("terminal.open", &ewi_spawn_args_type, &ewi_spawned_type,
               "Starts a program on a new terminal, whose output is its stdout."),
    EWI_IN_SUBPROCESS(terminal_open), .publishes = EWI_KIND_PROCESS};
static const ewi_method write_method = {
    EWI_METHOD("terminal.write", &ewi_write_data_type, &ewi_written_type, "Types bytes."),
    EWI_IN_HANDLE(EWI_KIND_PROCESS, terminal_write), .check = ewi_check_written,
    .result_on_failure = true};
static const ewi_method resize_method = {
    EWI_METHOD("terminal.resize", &resize_args_type, NULL, "Changes the terminal's size."),
    EWI_IN_HANDLE(EWI_KIND_PROCESS, terminal_resize)};
static const ewi_method inspect_method = {
    EWI_METHOD("terminal.inspect", NULL, &terminal_state_type,
               "Says what is in the foreground, and whether it waits for input."),
    EWI_IN_HANDLE(EWI_KIND_PROCESS, terminal_inspect), .check = check_state};
static const ewi_method wait_input_method = {
    EWI_METHOD("terminal.wait_input", &wait_input_args_type, &terminal_state_type,
               "Waits until a program waits for input."),
    EWI_IN_HANDLE(EWI_KIND_PROCESS, terminal_wait_input), .check = check_state};
static const ewi_method signal_method = {
    EWI_METHOD("terminal.signal", &signal_args_type, &signalled_type,
               "Sends a signal to the foreground process group."),
    EWI_IN_HANDLE(EWI_KIND_PROCESS, terminal_signal)};
static const ewi_method kill_method = {
    EWI_METHOD("terminal.kill", &kill_args_type, NULL,
               "Kills the foreground and all other members, except the root and those to spare."),
    EWI_IN_HANDLE(EWI_KIND_PROCESS, terminal_kill), .since = 2};

const ewi_method *const ewi_terminal_methods[] = {
    &open_method,       &write_method,  &resize_method, &inspect_method,
    &wait_input_method, &signal_method, &kill_method,   NULL};

ew_op *ew_terminal_open(ew_world *world, const ew_spawn_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &open_method, args, cancel);
}

ew_op *ew_terminal_write(ew_process *terminal, const void *data, size_t length, ew_cancel *cancel)
{
    return ewi_call(terminal, &write_method,
                    EW_ARGS(ew_handle_args, .data = data, .length = length), cancel);
}

ew_op *ew_terminal_resize(ew_process *terminal, uint32_t rows, uint32_t columns, ew_cancel *cancel)
{
    return ewi_call(terminal, &resize_method,
                    EW_ARGS(ew_handle_args, .rows = rows, .columns = columns), cancel);
}

ew_op *ew_terminal_inspect(ew_process *terminal, ew_cancel *cancel)
{
    return ewi_call(terminal, &inspect_method, NULL, cancel);
}

ew_op *ew_terminal_wait_input(ew_process *terminal, const ew_wait_input_args *args,
                              ew_cancel *cancel)
{
    return ewi_call(terminal, &wait_input_method, args, cancel);
}

ew_op *ew_terminal_signal(ew_process *terminal, int32_t signal, ew_cancel *cancel)
{
    return ewi_call(terminal, &signal_method, EW_ARGS(ew_handle_args, .signal = signal), cancel);
}

ew_op *ew_terminal_kill(ew_process *terminal, const ew_terminal_kill_args *args, ew_cancel *cancel)
{
    return ewi_call(terminal, &kill_method, args, cancel);
}

const ew_terminal_state *ew_op_terminal_state(const ew_op *op)
{
    return ew_op_result_as(op, &terminal_state_type);
}

const ew_signalled *ew_op_signalled(const ew_op *op)
{
    return ew_op_result_as(op, &signalled_type);
}
