/* A confined write and a confined program, which talks in frames; and one in namespaces. */
#include "replay.h"

#include <string.h>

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

/* A connection that the proxy has no room for is dropped, which is no failure of the command's. The
 * name is allowed and its address is not, so it is looked up and nothing is connected to. */
static void isolate(play *p)
{
    const ew_policy *policy =
        EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .hide = EWT_LIST("*.key"),
                .protect_git = EW_PROTECT_GIT_ALL, .allow_hosts = EWT_LIST("localhost"));
    const char *line = "trap : PIPE; : <a.key; p=${http_proxy#*//}; exec 3<>/dev/tcp/${p/://}; "
                       "echo $'CONNECT localhost:1 HTTP/1.1\\n' >&3; read -t 1 _ code _ <&3; "
                       "printf ${code:-000}";
    const ew_run_args *run = EW_ARGS(ew_run_args, .argv = EWT_LIST("bash", "-c", line),
                                     .spawn = EW_ARGS(ew_spawn_args, .policy = policy));
    const ew_allow_host_args *more =
        EW_ARGS(ew_allow_host_args, .host = "a.invalid", .policy = policy);
    const ew_write_args *write = EW_ARGS(ew_write_args, .path = "a.key", .text = "x", .no_sync = 1);
    if (!step(p, ew_fs_write(p->world, write, NULL)) ||
        !step(p, ew_sandbox_allow_host(p->world, more, NULL)))
        return;
    const ew_run_result *result = ew_op_run(step(p, ew_run(p->world, run, NULL)));
    if (!result)
        return;
    assert_int_equal(result->out->length, 3);
    assert_in_range(result->status->denial_count, strcmp(result->out->data, "403") == 0 ? 2 : 1, 2);
    const ew_infer_denials_args *told = EW_ARGS(ew_infer_denials_args, .output = result->err->data,
                                                .length = result->err->length, .policy = policy);
    if (!step(p, ew_sandbox_denied_hosts(p->world, NULL, NULL)))
        return;
    const ew_denials *inferred =
        ew_op_denials(step(p, ew_sandbox_infer_denials(p->world, told, NULL)));
    assert_true(!inferred || inferred->count == 1);
}

const scenario isolated_scenario = {.open = open_local, .act = isolate};
