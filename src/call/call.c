/* Starts a method by name. The op that it returns is the method's own, so it costs nothing more to
 * wait for or to cancel. Until that op exists, a scratch op holds the arguments and any failure. */
#include "call/caller.h"
#include "core/handle.h"
#include "core/op.h"
#include "core/schema.h"

#include <inttypes.h>
#include <string.h>

/* The methods of the same family if there are any, since the whole list is long. */
static void refuse_method(ew_op *scratch, const char *name)
{
    ewi_buffer family = {0};
    size_t prefix = strcspn(name, ".") + 1;
    const ewi_method *method;
    for (size_t i = 0; (method = ewi_any_method_at(i)); i++) {
        if (strncmp(method->type.name, name, prefix) == 0)
            ewi_buffer_printf(&family, "%s%s", family.length ? ", " : "choose from ",
                              method->type.name);
    }
    ew_op_set_error(scratch, EW_UNSUPPORTED, 0, "there is no method `%.64s`; %s", name,
                    family.data ? family.data : "world.methods lists them");
    ewi_buffer_free(&family);
}

static ew_code add_content(ew_op *scratch, const ewi_method *method, const void *content,
                           size_t length)
{
    const ew_field *field = ewi_type_content(method->type.args);
    if (!field)
        return ew_op_set_error(scratch, EW_INVALID, 0, "%s: it takes no raw content",
                               method->type.name);
    if (ewi_field_pointer(field, scratch->args))
        return ew_op_set_error(scratch, EW_INVALID, 0, "%s: give `%s` or raw content, not both",
                               method->type.name, field->name);
    ewi_field_set_pointer(field, scratch->args, content);
    ewi_field_set_length(field, scratch->args, length);
    return EW_OK;
}

static ewi_held *find_held(ew_caller *caller, ew_op *scratch, const ewi_method *method,
                           uint64_t number)
{
    const char *name = method->type.name;
    ewi_held *held = (ewi_held *)ewi_table_find(&caller->table, number);
    if (!held && number <= caller->table.last_number)
        ew_op_set_error(scratch, EW_CLOSED, 0, "%s: handle %" PRIu64 " is closed", name, number);
    else if (!held)
        ew_op_set_error(scratch, EW_INVALID, 0, "%s: there is no handle %" PRIu64, name, number);
    else if (method->on == held->kind || method->on == EWI_KIND_NONE)
        return held;
    else if (method->on == EWI_KIND_RUNTIME)
        ew_op_set_error(scratch, EW_INVALID, 0, "%s: it takes no `handle`", name);
    else
        ew_op_set_error(scratch, EW_INVALID, 0,
                        "%s: needs a %s handle, but handle %" PRIu64 " is a %s", name,
                        ewi_kind_name(method->on), number, ewi_kind_name(held->kind));
    return NULL;
}

static void *default_target(const ew_caller *caller, ew_op *scratch, const ewi_method *method)
{
    if (method->on == EWI_KIND_RUNTIME)
        return caller->runtime;
    if (method->on == EWI_KIND_WORLD && caller->world && !method->consumes)
        return caller->world;
    ew_op_set_error(scratch, EW_INVALID, 0, "%s: `handle` is required%s", method->type.name,
                    method->on == EWI_KIND_WORLD ? ": a world from local.open or remote.open" : "");
    return NULL;
}

/* Frames take the control stream from their process, which gave it up when both were numbered. */
static void give_back_control(ew_caller *caller, const ewi_held *process)
{
    ewi_held *stream = (ewi_held *)ewi_table_find(&caller->table, process->control);
    if (!stream)
        return;
    ((ew_handle *)process->target)->streams[EW_SLOT_CONTROL] = stream->target;
    ewi_held_forget(stream);
}

/* NULL with the outcome recorded in `scratch`. */
static ew_op *start(ew_caller *caller, ew_op *scratch, const ewi_method *method, uint64_t number,
                    ew_cancel *cancel)
{
    ewi_held *held = number ? find_held(caller, scratch, method, number) : NULL;
    void *target = number ? NULL : default_target(caller, scratch, method);
    if (!held && !target)
        return NULL;
    if (held && method == &ewi_handle_close_method) {
        ewi_held_close(caller, held);
        return NULL;
    }
    if (held)
        target = held->target;
    if (held && method->publishes == EWI_KIND_FRAMES)
        give_back_control(caller, held);
    if (held && method->consumes)
        ewi_held_forget(held);
    ew_op *op = method->start ? method->start(target, scratch->args, cancel)
                              : ewi_call(target, method, scratch->args, cancel);
    if (!op)
        ew_op_set_error(scratch, EW_NO_MEMORY, 0, "%s: out of memory", method->type.name);
    return op;
}

ew_op *ew_call_raw(ew_caller *caller, const char *name, const char *params, const void *content,
                   size_t length, ew_cancel *cancel)
{
    static const ew_op_type unknown = EW_OP_TYPE("call", NULL, NULL);
    if (!caller)
        return ewi_op_no_target();
    const ewi_method *method = name ? ewi_any_method_find(name) : NULL;
    ew_op *scratch = ewi_op_new(caller->runtime, method ? &method->type : &unknown);
    if (!scratch)
        return NULL;
    uint64_t number = 0;
    if (!method)
        refuse_method(scratch, name ? name : "");
    /* The params may be large, so they are parsed before the lock is taken. */
    bool ready = method &&
                 ewi_params_decode(scratch, method, params, scratch->args, &number) == EW_OK &&
                 (!content || add_content(scratch, method, content, length) == EW_OK);
    ew_runtime_lock(caller->runtime);
    ew_op *op = ready ? start(caller, scratch, method, number, cancel) : NULL;
    if (!op) {
        ewi_op_begin(scratch, NULL, NULL);
        ew_op_settle(scratch);
    }
    ew_runtime_unlock(caller->runtime);
    if (!op)
        return scratch;
    ew_op_release(scratch);
    return op;
}

ew_op *ew_call(ew_caller *caller, const char *method, const char *params, ew_cancel *cancel)
{
    return ew_call_raw(caller, method, params, NULL, 0, cancel);
}
