#include "tools/spawn_args.h"

#include <string.h>

enum {
    STRUCT_MAX = 4096
};

ew_spawn_args *ewi_spawn_args_copy(ew_op *op, const ew_spawn_args *given)
{
    size_t given_size = given ? given->size : 0;
    if (given && (given_size == 0 || given_size > STRUCT_MAX || given_size % sizeof(void *))) {
        ew_op_set_error(op, EW_INVALID, 0, "spawn.size is not the size of an ew_spawn_args");
        return NULL;
    }
    size_t size = given_size > sizeof *given ? given_size : sizeof *given;
    ew_spawn_args *spawn = ew_op_alloc(op, size);
    if (!spawn)
        return NULL;
    memset(spawn, 0, size);
    if (given)
        memcpy(spawn, given, given_size);
    spawn->size = (uint32_t)size;
    return spawn;
}
