/* The calls of run.h, and the tables of their structs. */
#include "catalog/tables.h"
#include "run.h"

#include <execworld/run.h>

/* `spawn` is not copied: it is used up before ew_run returns, and the spawn itself checks it. */
static const ew_type args_type =
    EW_TYPE(ew_run_args, EW_FIELD(ew_run_args, pty, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_run_args, command, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_run_args, argv, .kind = EW_FIELD_STRINGS),
            EW_FIELD(ew_run_args, cwd, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_run_args, timeout_ms, .kind = EW_FIELD_U64),
            EW_FIELD(ew_run_args, spawn, .kind = EW_FIELD_POINTER),
            EW_FIELD(ew_run_args, unattended, .kind = EW_FIELD_FLAG));

static const ew_type result_type =
    EW_TYPE(ew_run_result,
            EW_FIELD(ew_run_result, cause, .kind = EW_FIELD_ENUM,
                     .names = EW_NAMES("exited", "timed_out", "cancelled")),
            EW_FIELD(ew_run_result, status, .kind = EW_FIELD_STRUCT, .type = &ewi_status_type),
            EW_FIELD(ew_run_result, out, .kind = EW_FIELD_STRUCT, .type = &ewi_output_type),
            EW_FIELD(ew_run_result, err, .kind = EW_FIELD_STRUCT, .type = &ewi_output_type));

static const ew_op_type run_type = EW_OP_TYPE("run", &args_type, &result_type);

ew_op *ew_run(ew_world *world, const ew_run_args *args, ew_cancel *cancel)
{
    return ew_world_call(world, &run_type, ewi_run_start, args, cancel);
}

const ew_run_result *ew_op_run(const ew_op *op)
{
    return ew_op_result_as(op, &result_type);
}
