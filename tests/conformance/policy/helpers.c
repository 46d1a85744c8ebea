#include "policy.h"

#include <string.h>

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

const char *ewt_denials_of(ewt *t, ew_world *world, const ew_policy *policy, const char *line)
{
    static const char *const kinds[] = {"read", "write", "network", "appeared"};
    const ew_run_args *args =
        EW_ARGS(ew_run_args, .command = line, .spawn = EW_ARGS(ew_spawn_args, .policy = policy));
    const ew_status *status = ew_op_run(ewt_ok(t, ew_run(world, args, NULL)))->status;
    const char *text = "";
    for (size_t i = 0; i < status->denial_count; i++) {
        const ew_denial *denial = status->denials[i];
        text = ewt_format(t, "%s%s%s %s\n", text, kinds[denial->kind], denial->inferred ? "?" : "",
                          denial->target);
    }
    return text;
}

const char *ewt_web_server(ewt *t, ew_world *world)
{
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST(ewt_child(t, "web_server")),
                .stdin_mode = EW_STDIO_STREAM, .stdout_mode = EW_STDIO_STREAM);
    ew_process *server = ewt_own(t, ew_op_take_process(ewt_ok(t, ew_spawn(world, args, NULL))));
    const char *port = ewt_read_until(t, ewt_stream(t, server, EW_STDOUT), "\n");
    return ewt_format(t, "127.0.0.1:%.*s", (int)strcspn(port, "\n"), port);
}

ew_op *ewt_change_beneath_swapped(ew_world *world, size_t kind)
{
    const char *victim = "swapped/victim";
    ew_write_args write = {.size = sizeof write, .path = victim, .text = "safe?", .no_sync = 1};
    ew_edit_args edit = {
        .size = sizeof edit, .path = victim, .old_text = "safe", .new_text = "lost", .no_sync = 1};
    ew_symlink_args link = {.size = sizeof link, .path = "swapped/link", .target = "x"};
    ew_remove_args remove = {.size = sizeof remove, .path = "swapped/empty", .recursive = 1};
    write.in_place = edit.in_place = kind % 2;
    switch (kind) {
    case 0:
    case 1:
        return ew_fs_write(world, &write, NULL);
    case 2:
    case 3:
        return ew_fs_edit(world, &edit, NULL);
    case 4:
        return ew_fs_chmod(world, EW_ARGS(ew_chmod_args, .path = victim, .mode = 0600), NULL);
    case 5:
        return ew_fs_mkdir(world, EW_ARGS(ew_mkdir_args, .path = "swapped/empty/a/b"), NULL);
    case 6:
        return ew_fs_symlink(world, &link, NULL);
    case 7:
        return ew_fs_rename(world, EW_ARGS(ew_move_args, .from = victim, .to = "swapped/to"), NULL);
    default:
        return ew_fs_remove(world, &remove, NULL);
    }
}
