/* Holds a server's answer to what its method's descriptor promises the caller. */
#include "providers/remote/client/client.h"

#include "catalog/methods.h"

#include <execworld/process.h>

#include <string.h>

static unsigned streams_asked_for(const ew_op *op)
{
    const ew_spawn_args *args = ew_op_args(op);
    bool piped = strcmp(ew_op_name(op), "process.spawn") == 0;
    bool out = args->stdout_mode == EW_STDIO_STREAM || (!piped && !args->stdout_mode);
    return (piped && args->stdin_mode == EW_STDIO_STREAM ? 1U << EW_SLOT_STDIN : 0) |
           (out ? 1U << EW_SLOT_STDOUT : 0) |
           (piped && args->stderr_mode == EW_STDIO_STREAM ? 1U << EW_SLOT_STDERR : 0) |
           (args->control ? 1U << EW_SLOT_CONTROL : 0);
}

static unsigned slots_expected(const ew_op *op)
{
    switch (ewi_op_method(op)->publishes) {
    case EWI_KIND_PROCESS:
        return 1U << EW_SLOT_PROCESS | streams_asked_for(op);
    case EWI_KIND_STREAM:
        return 1U << EW_SLOT_STREAM;
    case EWI_KIND_WATCH:
        return 1U << EW_SLOT_WATCH;
    default:
        return 0;
    }
}

static unsigned slots_present(const ewi_handle_ids *handles)
{
    unsigned present = 0;
    for (unsigned slot = 0; handles && slot < EW_SLOT_OBJECT; slot++)
        present |= handles->ids[slot] ? 1U << slot : 0;
    return present;
}

/* A tool that fails may not have got as far as each of its result's structs. */
static bool has_what_it_owes(const ewi_method *method, void *result, bool succeeded)
{
    const ew_type *type = method->type.result;
    if (succeeded || !method->sendable)
        return ewi_result_complete(type, result);
    for (const ew_field *const *field = type->fields; *field; field++) {
        void *inner = NULL;
        if ((*field)->kind == EW_FIELD_STRUCT)
            memcpy(&inner, (char *)result + (*field)->offset, sizeof inner);
        if (inner && !ewi_result_complete((*field)->type, inner))
            return false;
    }
    return true;
}

/* The end of a pipe changes no file, so only the handle tells whether an end owes a version. */
static bool result_fits(ew_op *op, const ewi_proxy *proxy, bool succeeded)
{
    const ewi_method *method = ewi_op_method(op);
    bool (*check)(void *, const void *) = method->check;
    if (proxy && proxy->file && method->type.result == &ewi_change_type)
        check = ewi_check_change;
    return has_what_it_owes(method, ew_op_result(op), succeeded) &&
           (!check || check(ew_op_result(op), ew_op_args(op)));
}

bool ewi_result_check(ew_op *op, const ewi_proxy *proxy, bool succeeded,
                      const ewi_handle_ids *handles)
{
    if (!succeeded && !ewi_op_method(op)->result_on_failure)
        ewi_result_clear(op);
    else if (!result_fits(op, proxy, succeeded))
        return false;
    return slots_present(handles) == (succeeded ? slots_expected(op) : 0);
}

void ewi_result_clear(ew_op *op)
{
    const ewi_method *method = ewi_op_method(op);
    const ew_type *type = method ? method->type.result : NULL;
    if (type)
        memset((char *)ew_op_result(op) + sizeof(uint32_t), 0,
               type->struct_size - sizeof(uint32_t));
}
