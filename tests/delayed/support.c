#include "support.h"

#include <stdlib.h>
#include <string.h>

ew_op *start_write(ewt *t, ew_world *world, const char *name)
{
    const ew_write_args *args = EW_ARGS(ew_write_args, .path = name, .text = "new", .no_sync = 1);
    return ewt_keep(t, ew_fs_write(world, args, NULL));
}

ew_op *start_typing(ewt *t, ew_process *terminal, const char *text)
{
    return ewt_keep(t, ew_terminal_write(terminal, text, strlen(text), NULL));
}

ew_op *start_stubborn(ewt *t, ew_world *world)
{
    ewt_sh(t, "mkfifo pid");
    const char *const *argv = EWT_LIST("sh", "-c", "trap '' TERM; echo $$ >pid; exec sleep 100");
    return ewt_keep(t,
                    ew_spawn(world, EW_ARGS(ew_spawn_args, .argv = argv, .grace_ms = 90000), NULL));
}

int32_t read_pid(ewt *t)
{
    return (int32_t)strtol(ewt_sh(t, "cat pid"), NULL, 10);
}

ew_process *open_piped(ewt *t, ew_world *world, const char *line)
{
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", line), .stdin_mode = EW_STDIO_STREAM,
                .stdout_mode = EW_STDIO_STREAM);
    return ewt_own(t, ew_op_take_process(ewt_ok(t, ew_spawn(world, args, NULL))));
}

ew_process *open_terminal(ewt *t, ew_world *world, const char *line)
{
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", line), .stdout_mode = EW_STDIO_COLLECT);
    return ewt_own(t, ew_op_take_process(ewt_ok(t, ew_terminal_open(world, args, NULL))));
}

void hold(ew_world *world, const char *name, uint32_t points)
{
    assert_int_equal(ew_delayed_hold(world, name, points), EW_OK);
}

void release_next(ewt *t, ew_world *world, const char *name, ew_hold point)
{
    assert_int_equal(ew_delayed_release(world, ewt_held(t, world, name, point)), EW_OK);
}

const ew_held_list *held(ewt *t, ew_world *world, const char *name, size_t at_least)
{
    const ew_held_args *args = EW_ARGS(ew_held_args, .name = name, .at_least = at_least);
    return ew_op_held(ewt_ok(t, ew_delayed_held(world, args, NULL)));
}

void assert_outcome(ewt *t, ew_op *op, ew_code code, ew_effect effect)
{
    assert_int_equal(ew_op_effect(ewt_fails(t, op, code)), effect);
}
