/* remote.h in a build without nghttp2 or jansson. */
#include <execworld/provider.h>
#include <execworld/remote.h>

static void refuse(void *unused, ew_op *op)
{
    (void)unused;
    ew_op_fail(op, EW_UNSUPPORTED, 0, "%s: this libexecworld was built without nghttp2 and jansson",
               ew_op_name(op));
}

ew_op *ew_remote_open(ew_runtime *runtime, const ew_remote_args *args, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("remote.open", NULL, NULL);
    (void)args;
    return ew_runtime_call(runtime, &type, refuse, NULL, NULL, cancel);
}

ew_op *ew_serve(ew_world *world, const ew_serve_args *args, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("remote.serve", NULL, NULL);
    (void)args;
    return ew_runtime_call(ew_world_runtime(world), &type, refuse, NULL, NULL, cancel);
}
