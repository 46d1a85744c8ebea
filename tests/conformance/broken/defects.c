/* Providers that are broken on purpose. Each is the logging example, linked so that some of its
 * calls into the library come here first. DEFECT names the one to apply. */
#include <execworld/process.h>
#include <execworld/provider.h>
#include <execworld/stream.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

ew_op *__real_ew_world_forward(ew_world *world, const ew_op *op);
ew_op *__wrap_ew_world_forward(ew_world *world, const ew_op *op);
ew_op *__real_ew_handle_forward(ew_handle *handle, const ew_op *op);
ew_op *__wrap_ew_handle_forward(ew_handle *handle, const ew_op *op);
void __real_ew_op_set_outcome(ew_op *op, ew_op *source);
void __wrap_ew_op_set_outcome(ew_op *op, ew_op *source);

ew_code __real_ew_op_publish_world(ew_op *op, const ew_provider *provider, void *self,
                                   const ew_info *info);
ew_code __wrap_ew_op_publish_world(ew_op *op, const ew_provider *provider, void *self,
                                   const ew_info *info);

static void *volatile forgotten;
static ew_handle *last_written;

static bool applies(const char *defect, const ew_op *op, const char *name)
{
    const char *chosen = getenv("DEFECT");
    return chosen && strcmp(chosen, defect) == 0 && strcmp(ew_op_name(op), name) == 0;
}

/* "bare" is no defect: a provider may lack every capability, if it says so. */
ew_code __wrap_ew_op_publish_world(ew_op *op, const ew_provider *provider, void *self,
                                   const ew_info *info)
{
    static const char *const none[] = {NULL};
    ew_info told = *info;
    if (applies("bare", op, "logging.open"))
        told.capabilities = none;
    return __real_ew_op_publish_world(op, provider, self, &told);
}

static bool is_beyond_bare(const ew_op *op)
{
    if (!applies("bare", op, "process.spawn"))
        return applies("bare", op, "terminal.open") || applies("bare", op, "fs.watch");
    const ew_spawn_args *args = ew_op_args(op);
    return args->control || args->spill || args->stdout_mode == EW_STDIO_INHERIT;
}

ew_op *__wrap_ew_world_forward(ew_world *world, const ew_op *op)
{
    static const ew_op_type missing = EW_OP_TYPE("missing", NULL, NULL);
    if (is_beyond_bare(op))
        return ew_world_call(world, &missing, NULL, NULL, NULL);
    if (applies("leak", op, "fs.list"))
        forgotten = malloc(1);
    return __real_ew_world_forward(world, op);
}

ew_op *__wrap_ew_handle_forward(ew_handle *handle, const ew_op *op)
{
    if (applies("late-write", op, "stream.write"))
        last_written = handle;
    if (applies("false-quiescence", op, "process.terminate"))
        return ew_process_wait((ew_process *)handle, EW_EVENT_EXIT, NULL);
    return __real_ew_handle_forward(handle, op);
}

void __wrap_ew_op_set_outcome(ew_op *op, ew_op *source)
{
    __real_ew_op_set_outcome(op, source);
    if (applies("late-write", op, "stream.write") && ew_op_code(source) == EW_CANCELLED)
        ew_op_release(ew_stream_write((ew_stream *)last_written, "x", 1, NULL));
    if (applies("false-quiescence", op, "process.terminate"))
        ((ew_status *)ew_op_result(op))->quiescent = 1;
}
