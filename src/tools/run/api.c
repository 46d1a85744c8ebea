/* The calls of run.h, and the tables of their structs. */
#include "run.h"
#include "tools/methods.h"

#include <execworld/run.h>

static const ew_type args_type = EW_TYPE(
    ew_run_args, EWI_FLAG(ew_run_args, pty, "Run it on a terminal. All output is then in out."),
    EWI_STRING(ew_run_args, command, "A line for /bin/sh."),
    EWI_STRINGS(ew_run_args, argv, "A program and its arguments, in place of a command."),
    EWI_CWD(ew_run_args),
    EWI_NUMBER(ew_run_args, timeout_ms,
               "End it after this time, which is a result and not an error. By default never."),
    EWI_STRUCT(ew_run_args, spawn, &ewi_spawn_options_type,
               "Its environment, policy, input and limits. It can have no streams."),
    EWI_FLAG(ew_run_args, unattended, "Keep pagers, editors, colour and credential prompts away."),
    EWI_FLAG(ew_run_args, rendered, "Give the text that a person would be left looking at.",
             .since = 2));

static const ew_type result_type =
    EW_TYPE(ew_run_result,
            EWI_ENUM(ew_run_result, cause, EW_NAMES("exited", "timed_out", "cancelled"),
                     "The first thing that ended the command."),
            EWI_STRUCT(ew_run_result, status, &ewi_status_type, "How it ended.", .present = 1),
            EWI_STRUCT(ew_run_result, out, &ewi_output_type, "Its stdout.", .present = 1),
            EWI_STRUCT(ew_run_result, err, &ewi_output_type, "Its stderr.", .present = 1));

static bool check_run(void *result, const void *args)
{
    (void)args;
    const ew_run_result *run = result;
    if (!run->out || !run->err)
        return !run->out && !run->err && !run->status;
    return run->out->gap <= run->out->length && run->err->gap <= run->err->length;
}

static const ewi_method run_method = {
    EWI_METHOD("run", &args_type, &result_type,
               "Runs a command, and waits until it and all that it started are gone."),
    .on = EWI_KIND_WORLD,
    .function = ewi_run_start,
    .result_on_failure = true,
    .sendable = true,
    .check = check_run};

const ewi_method *const ewi_run_methods[] = {&run_method, NULL};

ew_op *ew_run(ew_world *world, const ew_run_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &run_method, args, cancel);
}

const ew_run_result *ew_op_run(const ew_op *op)
{
    return ew_op_result_as(op, &result_type);
}
