/* In a build without the optional libraries, what needs them links and says so. */
#include <execworld/execworld.h>

#include <stdio.h>

static int differs(ew_op *op, ew_code expected)
{
    int wrong = ew_op_wait(op) != expected || !ew_op_json(op);
    if (wrong)
        fprintf(stderr, "%s: %s\n", ew_op_name(op), ew_code_name(ew_op_code(op)));
    ew_op_release(op);
    return wrong;
}

int main(void)
{
    ew_runtime *runtime;
    if (ew_runtime_new(NULL, &runtime) != EW_OK)
        return 1;
    ew_op *op = ew_local_open(runtime, NULL, NULL);
    ew_op_wait(op);
    ew_world *world = ew_op_take_world(op);
    const char *const carrier[] = {"true", NULL};
    int wrong = differs(op, EW_OK);
    wrong |= differs(ew_shell_open(world, NULL, NULL), EW_UNSUPPORTED);
    wrong |= differs(ew_fs_find(world, EW_ARGS(ew_find_args, .max_depth = 1), NULL), EW_OK);
    wrong |=
        differs(ew_fs_search(world, EW_ARGS(ew_search_args, .pattern = "x"), NULL), EW_UNSUPPORTED);
    wrong |= differs(ew_serve(world, NULL, NULL), EW_UNSUPPORTED);
    wrong |= differs(ew_remote_open(runtime, EW_ARGS(ew_remote_args, .carrier = carrier), NULL),
                     EW_UNSUPPORTED);
    ew_world_close(world);
    ew_runtime_close(runtime);
    return wrong;
}
