/* The calls of process.h, and the tables of their structs. */
#include "catalog/methods.h"
#include "core/handle.h"

#include <execworld/process.h>

const char *const ewi_env_base_names[] = {"scrubbed", "whole", "empty", NULL};
static const char *const stdio_names[] = {"default", "null",  "stream", "collect",
                                          "inherit", "merge", NULL};

static const ew_type rlimit_type =
    EW_TYPE(ew_rlimit,
            EWI_STRING(ew_rlimit, resource, "An RLIMIT_ name in lower case, such as cpu or nofile.",
                       .required = 1),
            EWI_NUMBER(ew_rlimit, value, "The soft and hard limit, or -1 for unlimited."));

static const ew_field *const spawn_fields[] = {
    EWI_ENUM(ew_spawn_args, lifetime, EW_NAMES("root", "handle"),
             "Whether leftovers end with the root process, or live until terminate or close."),
    EWI_STRINGS(ew_spawn_args, argv,
                "The program, looked up in the child's PATH, and its arguments.", .required = 1),
    EWI_CWD(ew_spawn_args),
    EWI_POLICY(ew_spawn_args),
    EWI_ENV(ew_spawn_args),
    EWI_UNSET(ew_spawn_args),
    EWI_ENV_BASE(ew_spawn_args),
    EWI_FLAG(ew_spawn_args, control, "Give the child a duplex stream on descriptor 7."),
    EWI_ENUM(ew_spawn_args, stdin_mode, stdio_names,
             "Where stdin comes from. By default input, or else nothing."),
    EWI_ENUM(ew_spawn_args, stdout_mode, stdio_names,
             "Where stdout goes. By default it is collected, or on a terminal is a stream."),
    EWI_ENUM(ew_spawn_args, stderr_mode, stdio_names,
             "Where stderr goes. By default it is collected. Merge sends it into stdout."),
    EWI_FLAG(ew_spawn_args, spill, "Also keep each collected stream whole in a private file."),
    EWI_BYTES(ew_spawn_args, input, "All of stdin."),
    EWI_NUMBER(ew_spawn_args, head_bytes, "How much to collect from the start, or -1 for none.",
               .default_value = 64 << 10),
    EWI_NUMBER(ew_spawn_args, tail_bytes, "How much to collect from the end, or -1 for none.",
               .default_value = 1 << 20),
    EWI_NUMBER(ew_spawn_args, spill_bytes, "A longer stream withdraws its spill file.",
               .default_value = 256 << 20),
    EWI_NUMBER(ew_spawn_args, timeout_ms, "Terminate it all after this time. By default never."),
    EWI_NUMBER(ew_spawn_args, grace_ms, "The time from TERM to KILL, or -1 for none.",
               .default_value = 2000),
    EWI_STRUCTS(ew_spawn_args, rlimits, &rlimit_type, "Resource limits for each process."),
    EWI_FLAG(ew_spawn_args, keep_spill,
             "When the handle closes, leave each spill file whose path was given."),
    EWI_NUMBER(ew_spawn_args, rows, "The height of a terminal.", .default_value = 24),
    EWI_NUMBER(ew_spawn_args, columns, "The width of a terminal.", .default_value = 80),
    EWI_STRING(ew_spawn_args, term, "A terminal's TERM. By default xterm-256color."),
    EWI_FLAG(ew_spawn_args, spill_overflow,
             "As spill, but only for a stream that outgrows its head and tail.", .since = 2),
    EWI_NUMBER(ew_spawn_args, stderr_head_bytes, "In place of head_bytes, for stderr.", .since = 2),
    EWI_NUMBER(ew_spawn_args, stderr_tail_bytes, "In place of tail_bytes, for stderr.", .since = 2),
    EWI_NUMBER(ew_spawn_args, stderr_spill_bytes, "In place of spill_bytes, for stderr.",
               .since = 2),
    NULL};

const ew_type ewi_spawn_args_type = {.size = sizeof(ew_type),
                                     .struct_size = sizeof(ew_spawn_args),
                                     .fields = spawn_fields,
                                     .name = "ew_spawn_args"};
const ew_type ewi_spawn_options_type = {.size = sizeof(ew_type),
                                        .struct_size = sizeof(ew_spawn_args),
                                        .fields = spawn_fields,
                                        .name = "ew_spawn_options",
                                        .partial = 1};

const ew_type ewi_spawned_type =
    EW_TYPE(ew_spawned, EWI_NUMBER(ew_spawned, pid, "The root's process id in the world."));

static const ew_type which_args_type =
    EW_TYPE(ew_which_args, EWI_ENV_BASE(ew_which_args),
            EWI_STRING(ew_which_args, program, "The name to look up.", .required = 1),
            EWI_CWD(ew_which_args), EWI_ENV(ew_which_args), EWI_UNSET(ew_which_args));

static const ew_type wait_args_type = EW_TYPE(
    ew_handle_args, EWI_ENUM(ew_handle_args, event, EW_NAMES("exit", "output_end", "quiescent"),
                             "What to wait for: the root's exit, also the end of its output, or "
                             "also that nothing is left."));

static const ew_type signal_args_type =
    EW_TYPE(ew_handle_args, EWI_NUMBER(ew_handle_args, signal, "The signal's Linux number."),
            EWI_ENUM(ew_handle_args, target, EW_NAMES("root", "range"),
                     "The root process alone, or all that descend from it too."));

const ew_type ewi_status_type = EW_TYPE(
    ew_status,
    EWI_NUMBER(ew_status, exit_code, "The root's exit code, or -1 if a signal ended it."),
    EWI_NUMBER(ew_status, signal, "The signal that ended the root, or 0."),
    EWI_FLAG(ew_status, timed_out, "The timeout passed while the root ran."),
    EWI_FLAG(ew_status, quiescent, "Nothing is left running, and the usage is set."),
    EWI_NUMBER(ew_status, cpu_us,
               "The user and system time of all its processes, in microseconds."),
    EWI_NUMBER(ew_status, peak_rss_bytes, "The peak memory of its largest process."),
    EWI_NUMBER(ew_status, leftovers,
               "How many processes outlived the root's own exit, and had to be ended.", .since = 2),
    EWI_ENUM(ew_status, cap, EW_NAMES("none", "processes", "memory"),
             "The policy's limit that it was killed for passing.", .since = 2),
    EWI_STRUCTS(ew_status, denials, &ewi_denial_type, "What the policy kept it from.", .since = 2,
                .present = 1),
    EW_FIELD(ew_status, denial_count, .kind = EW_FIELD_COUNT, .since = 2));

const ew_type ewi_member_type =
    EW_TYPE(ew_member, EWI_NUMBER(ew_member, pid, "Its process id."),
            EWI_STRING(ew_member, name, "Its program's name.", .present = 1));

static const ew_type members_type =
    EW_TYPE(ew_members,
            EWI_STRUCTS(ew_members, members, &ewi_member_type, "The live processes.", .present = 1),
            EWI_COUNT(ew_members, count));

static const ew_type output_args_type =
    EW_TYPE(ew_output_args,
            EWI_ENUM(ew_output_args, channel, EW_NAMES("stdin", "stdout", "stderr", "control"),
                     "Either stdout, the default, or stderr."),
            EWI_NUMBER(ew_output_args, offset,
                       "Where to start in the whole stream: 0, or an earlier next_offset."),
            EWI_NUMBER(ew_output_args, max_bytes, "The most to give. By default all that is kept."),
            EWI_ENUM(ew_output_args, wait, EW_NAMES("now", "more", "end"),
                     "Answer at once, when there is more, or at the end."),
            EWI_FLAG(ew_output_args, text, "Never cut a UTF-8 character."));

const ew_type ewi_output_type =
    EW_TYPE(ew_output, EWI_FLAG(ew_output, eof, "The stream has ended at next_offset."),
            EWI_BYTES(ew_output, data, "The output that is kept.", .present = 1),
            EWI_NUMBER(ew_output, dropped, "How many bytes in this span are no longer kept."),
            EWI_NUMBER(ew_output, gap, "Where in the data they would have been, in bytes."),
            EWI_NUMBER(ew_output, next_offset, "Where to go on."),
            EWI_NUMBER(ew_output, total, "How many bytes the stream has produced so far."),
            EWI_STRING(ew_output, spill_path,
                       "A file with the whole stream, if one was asked for and kept."));

static bool check_output(void *result, const void *args)
{
    const ew_output_args *asked = args;
    const ew_output *output = result;
    /* To keep a character whole, a text view may go up to three bytes over. */
    uint64_t excess = asked->text ? 3 : 0;
    return output->gap <= output->length && (!asked->max_bytes || output->length <= excess ||
                                             output->length - excess <= asked->max_bytes);
}

static const ewi_method spawn_method = {
    EWI_METHOD("process.spawn", &ewi_spawn_args_type, &ewi_spawned_type,
               "Starts a program. Its handle stands for it and all that descends from it."),
    EWI_IN_SUBPROCESS(spawn), .publishes = EWI_KIND_PROCESS};
static const ewi_method which_method = {EWI_METHOD("process.which", &which_args_type,
                                                   &ewi_path_type,
                                                   "Finds the file that a spawn would run."),
                                        EWI_IN_SUBPROCESS(which)};
static const ewi_method wait_method = {
    EWI_METHOD("process.wait", &wait_args_type, &ewi_status_type,
               "Waits for the end. A non-zero exit is a result, not an error."),
    EWI_IN_HANDLE(EWI_KIND_PROCESS, wait)};
static const ewi_method terminate_method = {
    EWI_METHOD(
        "process.terminate", NULL, &ewi_status_type,
        "Ends all its processes with TERM, the grace and KILL, and waits until they are gone."),
    EWI_IN_HANDLE(EWI_KIND_PROCESS, terminate), .ends = true};
static const ewi_method signal_method = {
    EWI_METHOD("process.signal", &signal_args_type, NULL, "Sends a signal."),
    EWI_IN_HANDLE(EWI_KIND_PROCESS, signal)};
static const ewi_method members_method = {
    EWI_METHOD("process.members", NULL, &members_type, "Lists its live processes."),
    EWI_IN_HANDLE(EWI_KIND_PROCESS, members)};
static const ewi_method output_method = {
    EWI_METHOD("process.output", &output_args_type, &ewi_output_type,
               "Reads collected output, consuming nothing."),
    EWI_IN_HANDLE(EWI_KIND_PROCESS, output), .check = check_output};

const ewi_method *const ewi_process_methods[] = {
    &spawn_method,  &which_method,   &wait_method,   &terminate_method,
    &signal_method, &members_method, &output_method, NULL};

ew_op *ew_spawn(ew_world *world, const ew_spawn_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &spawn_method, args, cancel);
}

ew_op *ew_which(ew_world *world, const ew_which_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &which_method, args, cancel);
}

ew_op *ew_process_wait(ew_process *process, ew_event event, ew_cancel *cancel)
{
    return ewi_call(process, &wait_method, EW_ARGS(ew_handle_args, .event = event), cancel);
}

ew_op *ew_process_terminate(ew_process *process, ew_cancel *cancel)
{
    return ewi_call(process, &terminate_method, NULL, cancel);
}

ew_op *ew_process_signal(ew_process *process, int32_t signal, ew_signal_target target,
                         ew_cancel *cancel)
{
    return ewi_call(process, &signal_method,
                    EW_ARGS(ew_handle_args, .signal = signal, .target = target), cancel);
}

ew_op *ew_process_members(ew_process *process, ew_cancel *cancel)
{
    return ewi_call(process, &members_method, NULL, cancel);
}

ew_op *ew_process_output(ew_process *process, const ew_output_args *args, ew_cancel *cancel)
{
    return ewi_call(process, &output_method, args, cancel);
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
