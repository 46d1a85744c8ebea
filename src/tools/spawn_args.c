/* Lets a tool fill in the spawn that its caller has described in part. */
#include "tools/spawn_args.h"

ew_spawn_args *ewi_spawn_args_copy(ew_op *op, const ew_spawn_args *given)
{
    ew_spawn_args *spawn = ew_op_alloc(op, sizeof *spawn);
    if (spawn)
        *spawn = given ? *given : (ew_spawn_args){.size = sizeof *spawn};
    return spawn;
}
