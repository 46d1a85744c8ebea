#include "catalog/order.h"

#include "core/handle.h"
#include "core/op.h"

#include <string.h>

static bool names_path(const ew_field *field)
{
    return field->kind == EW_FIELD_STRING &&
           (!strcmp(field->name, "path") || !strcmp(field->name, "from") ||
            !strcmp(field->name, "to"));
}

static bool join_struct(ewi_turn *turn, const ew_info *world, const char *cwd, const ew_type *type,
                        const void *value)
{
    bool joined = true;
    for (const ew_field *const *at = type->fields; joined && *at; at++) {
        const void *member = (const char *)value + (*at)->offset;
        const char *path = names_path(*at) ? *(const char *const *)member : NULL;
        if (path)
            joined = ewi_turn_join_path(turn, world, cwd, path);
        if ((*at)->kind != EW_FIELD_STRUCTS)
            continue;
        for (const void *const *item = *(const void *const *const *)member; joined && item && *item;
             item++)
            joined = join_struct(turn, world, cwd, (*at)->type, *item);
    }
    return joined;
}

static const char *cwd_of(const ew_type *type, const void *args)
{
    for (const ew_field *const *at = type->fields; *at; at++) {
        if (!strcmp((*at)->name, "cwd"))
            return *(const char *const *)(const void *)((const char *)args + (*at)->offset);
    }
    return NULL;
}

bool ewi_turn_join_changed_paths(ewi_turn *turn)
{
    const ew_op *op = turn->op;
    const ew_info *world = ew_world_info(op->world);
    const ew_type *type = op->type->args;
    if (op->method->writes == EWI_WRITES_PATHS)
        return join_struct(turn, world, cwd_of(type, op->args), type, op->args);
    if (op->method->writes == EWI_WRITES_END && op->handle->path)
        return ewi_turn_join_path(turn, world, op->handle->cwd, op->handle->path);
    return true;
}
