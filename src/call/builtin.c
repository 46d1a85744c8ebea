/* The methods that stand for plain functions of the C API: a world's facts, its shutdown, and
 * closing a handle. */
#include "call/caller.h"
#include "core/schema.h"

typedef struct ew_method_list {
    uint32_t size;
    uint32_t reserved;
    const char *const *methods;
} ew_method_list;

static const ew_type method_list_type =
    EW_TYPE(ew_method_list,
            EWI_STRINGS(ew_method_list, methods,
                        "Their names. An older server lacks the later ones.", .present = 1));

/* The result must outlive the world, so it is a copy. */
static void give_info(void *world, ew_op *op)
{
    ewi_schema_import(op, &ewi_info_type, ew_world_info(world), ew_op_result(op));
    ew_op_settle(op);
}

static void list_methods(void *world, ew_op *op)
{
    size_t count = 0;
    while (ewi_any_method_at(count))
        count++;
    const char **names = ew_op_alloc(op, (count + 1) * sizeof *names);
    ((ew_method_list *)ew_op_result(op))->methods = names;
    for (size_t i = 0; names && i < count; i++) {
        const char *name = ewi_any_method_at(i)->type.name;
        if (ew_world_has(world, name))
            *names++ = name;
    }
    if (names)
        *names = NULL;
    ew_op_settle(op);
}

static ew_op *start_shutdown(void *world, const void *args, ew_cancel *cancel)
{
    (void)args;
    return ew_world_shutdown(world, cancel);
}

static const ewi_method info_method = {
    EWI_METHOD("world.info", NULL, &ewi_info_type,
               "Gives the facts that hold for the world's life."),
    .on = EWI_KIND_WORLD, .function = give_info};
static const ewi_method methods_method = {
    EWI_METHOD("world.methods", NULL, &method_list_type, "Lists the methods that the world has."),
    .on = EWI_KIND_WORLD, .function = list_methods};
static const ewi_method shutdown_method = {
    EWI_METHOD("world.shutdown", NULL, NULL,
               "Cancels the world's work and ends its processes, and waits until they are seen to "
               "be gone."),
    .on = EWI_KIND_WORLD, .start = start_shutdown};

/* It acts on a handle of any kind, and call.c carries it out. */
const ewi_method ewi_handle_close_method = {
    EWI_METHOD("handle.close", NULL, NULL,
               "Gives up a handle, and ends what it stands for without waiting. A world takes its "
               "handles along."),
    .on = EWI_KIND_NONE};

const ewi_method *const ewi_builtin_methods[] = {&info_method, &methods_method, &shutdown_method,
                                                 &ewi_handle_close_method, NULL};
