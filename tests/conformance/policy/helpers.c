#include "policy.h"

ew_world *ewt_open_confined(ewt *t, const ew_policy *ceiling)
{
    ewt_need(t, "sandbox");
    if (!ewt_exists(t, "outside"))
        ewt_sh(t, "mkdir -p work outside/empty && printf safe >outside/victim && "
                  "chmod 644 outside/victim");
    return ewt_open(t, EW_ARGS(ew_local_args, .cwd = ewt_path(t, "work"), .policy = ceiling));
}

void ewt_assert_outside_untouched(ewt *t)
{
    assert_string_equal(ewt_sh(t, "cd outside && find . | LC_ALL=C sort && cat victim"),
                        ".\n./empty\n./victim\nsafe");
    const ew_path_args *args = EW_ARGS(ew_path_args, .path = ewt_path(t, "outside/victim"));
    const ew_stat *victim = ew_op_stat(ewt_ok(t, ew_fs_stat(t->world, args, NULL)));
    assert_int_equal(victim->links, 1);
    assert_int_equal(victim->mode, 0644);
}

static const char *run_line(ewt *t, ew_world *world, const ew_policy *policy, const char *line,
                            bool pty)
{
    const ew_run_args *args = EW_ARGS(ew_run_args, .command = line, .pty = pty,
                                      .spawn = EW_ARGS(ew_spawn_args, .policy = policy));
    const ew_run_result *result = ew_op_run(ewt_ok(t, ew_run(world, args, NULL)));
    if (result->status->exit_code != 0)
        fail_msg("%s\nexited with %d, signal %d:\n%s%s", line, result->status->exit_code,
                 result->status->signal, result->out->data, pty ? "" : result->err->data);
    return result->out->data;
}

const char *ewt_confined_sh(ewt *t, ew_world *world, const ew_policy *policy, const char *line)
{
    return run_line(t, world, policy, line, false);
}

const char *ewt_confined_pty(ewt *t, ew_world *world, const ew_policy *policy, const char *line)
{
    return run_line(t, world, policy, line, true);
}

void ewt_assert_writable(ewt *t, ew_world *world, const ew_policy *policy, const char *name,
                         bool writable)
{
    const char *path = ewt_format(t, "%s/probe", ewt_path(t, name));
    const ew_write_args *args =
        EW_ARGS(ew_write_args, .path = path, .text = "x", .policy = policy, .no_sync = 1);
    ewt_fails(t, ew_fs_write(world, args, NULL), writable ? EW_OK : EW_POLICY_DENIED);
    const char *line =
        ewt_format(t, "true >'%s' && rm '%s' && printf yes || printf no", path, path);
    assert_string_equal(ewt_confined_sh(t, world, policy, line), writable ? "yes" : "no");
}
