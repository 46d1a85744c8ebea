/* The server has a mount namespace of its own, in which the scratch directory holds other files
 * than the host sees there. Whatever looked at the host's would get a wrong answer. */
#include "rig.h"

/* On the far side, "work" is a symlink to "real". On the host it is a directory of decoys. */
static const char *carrier_line(ewt *t)
{
    ewt_put(t, "work/note", "host\n");
    ewt_put(t, "work/main.c", "/* host */\n");
    ewt_put(t, "work/only-here", "");
    const char *script =
        ewt_put(t, "far.sh",
                "mount -t tmpfs far \"$1\" && cd \"$1\" && mkdir real bin &&\n"
                "ln -s real work && echo far >real/note && ln -s /bin/echo bin/say &&\n"
                "printf '\\n\\nint far;\\nint *use = &far;\\n' >real/main.c &&\n"
                "HOME=$1/real PATH=$1/bin:$PATH exec \"$2\" serve\n");
    return ewt_format(t, "exec unshare -rm sh '%s' '%s' '%s'", script, t->dir, rig_command());
}

static ew_world *open_far(ewt *t)
{
    const char *line = carrier_line(t);
    return rig_world(t, rig_via(t, line, EW_ARGS(ew_remote_args, .cwd = ewt_path(t, "work"))));
}

static const char *read_far(ewt *t, ew_world *far, const char *path)
{
    return ew_op_content(ewt_ok(t, ew_fs_read(far, EW_ARGS(ew_read_args, .path = path), NULL)))
        ->data;
}

static void files_and_commands_share_the_far_sides_paths(void **state)
{
    ewt *t = *state;
    ew_world *far = open_far(t);
    assert_string_equal(ew_world_info(far)->cwd, ewt_path(t, "real"));
    assert_string_equal(read_far(t, far, "note"), "far\n");
    assert_string_equal(read_far(t, far, "~/note"), "far\n");
    const ew_path_args *note = EW_ARGS(ew_path_args, .path = ewt_path(t, "work/note"));
    const char *resolved = ew_op_path(ewt_ok(t, ew_fs_resolve(far, note, NULL)))->path;
    assert_string_equal(resolved, ewt_path(t, "real/note"));
    assert_string_equal(rig_run(t, far, ewt_format(t, "cat %s; ls", resolved)),
                        "far\nmain.c\nnote\n");

    ewt_ok(t, ew_fs_write(far, EW_ARGS(ew_write_args, .path = "new", .text = "written"), NULL));
    assert_string_equal(rig_run(t, far, "cat new; echo made >made"), "written");
    assert_string_equal(read_far(t, far, "made"), "made\n");
    assert_false(ewt_exists(t, "work/new") || ewt_exists(t, "work/made") || ewt_exists(t, "real"));

    ew_op *which = ewt_ok(t, ew_which(far, EW_ARGS(ew_which_args, .program = "say"), NULL));
    assert_string_equal(ew_op_path(which)->path, ewt_path(t, "bin/say"));
}

static void terminals_and_the_shell_share_the_far_sides_paths(void **state)
{
    ewt *t = *state;
    ew_world *far = open_far(t);
    const ew_run_args *run = EW_ARGS(ew_run_args, .command = "test -t 1 && cat note", .pty = 1);
    assert_string_equal(ew_op_run(ewt_ok(t, ew_run(far, run, NULL)))->out->data, "far\r\n");

    ew_shell *shell = ewt_own(t, ew_op_take_shell(ewt_ok(t, ew_shell_open(far, NULL, NULL))));
    const ew_shell_run_args *command =
        EW_ARGS(ew_shell_run_args, .command = "cd ../bin; say $(cat ../work/note)");
    const ew_shell_reply *reply = ew_op_shell_reply(ewt_ok(t, ew_shell_run(shell, command, NULL)));
    assert_string_equal(reply->output, "far\n");
    assert_string_equal(reply->cwd, ewt_path(t, "bin"));
}

static void clangd_shares_the_far_sides_paths(void **state)
{
    ewt *t = *state;
    const char *line = carrier_line(t);
    const char *const *argv = EWT_LIST(rig_command(), "--via", line, "lsp", "--server", "clangd",
                                       "definition", ewt_path(t, "work/main.c:4:13"));
    ew_process *cli = ewt_spawn(t, EW_ARGS(ew_spawn_args, .argv = argv), NULL);
    assert_string_equal(ewt_output(t, cli, EW_STDERR), "");
    ewt_assert_contains(ewt_output(t, cli, EW_STDOUT), "real/main.c:3:5\n");
}

EWT_GROUP(coordinates, EWT_TEST(files_and_commands_share_the_far_sides_paths),
          EWT_TEST(terminals_and_the_shell_share_the_far_sides_paths),
          EWT_TEST(clangd_shares_the_far_sides_paths));
