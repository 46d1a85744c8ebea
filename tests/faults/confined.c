/* A confined write and a confined program, which talks in frames. */
#include "replay.h"

static void exchange(play *p, ew_frames *frames)
{
    if (!step(p, ew_frames_write(frames, "ping", 4, NULL)))
        return;
    const ew_frame *frame = ew_op_frame(step(p, ew_frames_read(frames, NULL)));
    if (!frame)
        return;
    assert_string_equal(frame->data, "ping");
    if (step(p, ew_frames_end(frames, NULL)))
        frame = ew_op_frame(step(p, ew_frames_read(frames, NULL)));
    assert_true(p->failed || frame->eof);
}

static void confine(play *p)
{
    const ew_policy *policy = EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE,
                                      .no_network = 1, .workspace = ".", .roots = EWT_LIST("."));
    const ew_write_args *write =
        EW_ARGS(ew_write_args, .path = "file", .text = "x", .no_sync = 1, .policy = policy);
    /* It echoes only if it is confined. */
    const char *script = "true >>/proc/self/comm || exec cat <&7 >&7";
    const ew_spawn_args *spawn = EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", script),
                                         .control = 1, .policy = policy);
    if (!step(p, ew_fs_write(p->world, write, NULL)))
        return;
    p->process = ew_op_take_process(step(p, ew_spawn(p->world, spawn, NULL)));
    if (!p->process)
        return;
    ew_frames *frames = ew_op_take_frames(step(p, ew_frames_open(p->process, NULL, NULL)));
    if (frames)
        exchange(p, frames);
    ew_frames_close(frames);
}

const scenario confined_scenario = {.open = open_local, .act = confine};
