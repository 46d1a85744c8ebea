/* remote.h in a build without nghttp2 or jansson. */
#include "providers/remote/api.h"

#include <execworld/remote.h>

void ewi_remote_open(void *dialler, ew_op *op)
{
    (void)dialler;
    ew_op_fail(op, EW_UNSUPPORTED, 0, "%s: this libexecworld was built without nghttp2 and jansson",
               ew_op_name(op));
}

ew_op *ew_serve(ew_world *world, const ew_serve_args *args, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("remote.serve", NULL, NULL);
    (void)args;
    return ew_runtime_call(ew_world_runtime(world), &type, ewi_remote_open, NULL, NULL, cancel);
}
