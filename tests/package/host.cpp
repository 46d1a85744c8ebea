// A C++ host: no EW_ARGS, so each struct is zeroed and given its size.
#include <execworld/execworld.h>
#include <execworld/provider.h>

#include <iostream>
#include <memory>

using op_ptr = std::unique_ptr<ew_op, decltype(&ew_op_release)>;

static op_ptr finish(ew_op *op)
{
    if (ew_op_wait(op) != EW_OK)
        std::cerr << ew_op_message(op) << '\n';
    return {op, ew_op_release};
}

int main()
{
    ew_runtime *runtime = nullptr;
    if (ew_runtime_new(nullptr, &runtime) != EW_OK)
        return 1;
    ew_world *world = ew_op_take_world(finish(ew_local_open(runtime, nullptr, nullptr)).get());
    ew_run_args args{};
    args.size = sizeof args;
    args.command = "echo $((6 * 7))";
    op_ptr run = finish(ew_run(world, &args, nullptr));
    if (ew_op_code(run.get()) == EW_OK)
        std::cout << ew_op_run(run.get())->out->data;
    ew_world_close(world);
    ew_runtime_close(runtime);
}
