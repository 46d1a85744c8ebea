/* The server's flags are a ceiling, enforced where the files are. */
#include "rig.h"

static const char *const confined[] = {"--sandbox", "workspace-write", "--workspace",
                                       "inside",    "--no-network",    NULL};

static rig *start_confined(ewt *t)
{
    ewt_mkdir(t, "inside/part");
    ewt_mkdir(t, "outside");
    return rig_start(t, confined);
}

static ew_code write_to(ewt *t, ew_world *world, const char *name, const ew_policy *policy)
{
    const ew_write_args *args =
        EW_ARGS(ew_write_args, .path = ewt_path(t, name), .text = "x", .policy = policy);
    return ewt_wait(t, ewt_keep(t, ew_fs_write(world, args, NULL)));
}

static void assert_confined_to(ewt *t, ew_world *world, const char *inside, const char *outside)
{
    assert_int_equal(write_to(t, world, ewt_format(t, "%s/file", inside), NULL), EW_OK);
    assert_int_equal(write_to(t, world, ewt_format(t, "%s/file", outside), NULL), EW_POLICY_DENIED);
    const char *line = ewt_format(t, "cd %s; : >%s/a && ! touch %s/a", t->dir, inside, outside);
    for (uint32_t pty = 0; pty < 2; pty++) {
        ew_op *run = ew_run(world, EW_ARGS(ew_run_args, .command = line, .pty = pty), NULL);
        assert_int_equal(ew_op_run(ewt_ok(t, run))->status->exit_code, 0);
    }
    assert_false(ewt_exists(t, ewt_format(t, "%s/a", outside)));
}

static void the_servers_flags_bind_a_client_that_asks_for_nothing(void **state)
{
    ewt *t = *state;
    ew_world *world = rig_world(t, rig_connect(t, start_confined(t), NULL));
    const ew_policy *ceiling = ew_world_info(world)->policy;
    assert_int_equal(ceiling->mode, EW_SANDBOX_WORKSPACE_WRITE);
    assert_true(ceiling->no_network);
    assert_confined_to(t, world, "inside", "outside");
    assert_int_equal(
        write_to(t, world, "outside/file", EW_ARGS(ew_policy, .mode = EW_SANDBOX_FULL)),
        EW_POLICY_DENIED);
}

static void no_hello_lifts_the_ceiling(void **state)
{
    ewt *t = *state;
    const char *outside = ewt_path(t, "outside");
    ewt_sh(t, "mkdir inside; ln -s ../outside inside/link");
    const ew_policy *const wider[] = {
        EW_ARGS(ew_policy, .mode = EW_SANDBOX_FULL),
        EW_ARGS(ew_policy, .workspace = outside),
        EW_ARGS(ew_policy, .workspace = ".."),
        EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .workspace = "link"),
        EW_ARGS(ew_policy, .roots = EWT_LIST("part", outside)),
        EW_ARGS(ew_policy, .allow_ptys = 1),
    };
    for (size_t i = 0; i < sizeof wider / sizeof *wider; i++) {
        const ew_remote_args *args = EW_ARGS(ew_remote_args, .policy = wider[i]);
        ewt_fails(t, rig_connect(t, start_confined(t), args), EW_POLICY_DENIED);
    }
    const ew_policy *writing = EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE);
    rig *read_only = rig_start(t, EWT_LIST("--sandbox", "read-only"));
    ewt_fails(t, rig_connect(t, read_only, EW_ARGS(ew_remote_args, .policy = writing)),
              EW_POLICY_DENIED);
}

static void a_cwd_elsewhere_does_not_move_the_workspace(void **state)
{
    ewt *t = *state;
    const ew_remote_args *args = EW_ARGS(ew_remote_args, .cwd = "../outside");
    ew_world *world = rig_world(t, rig_connect(t, start_confined(t), args));
    assert_string_equal(ew_world_info(world)->cwd, ewt_path(t, "outside"));
    assert_confined_to(t, world, "inside", "outside");
}

static void a_clients_narrower_policy_is_a_ceiling_too(void **state)
{
    ewt *t = *state;
    const ew_policy *part =
        EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .workspace = "part");
    ew_world *world =
        rig_world(t, rig_connect(t, start_confined(t), EW_ARGS(ew_remote_args, .policy = part)));
    assert_true(ew_world_info(world)->policy->no_network);
    assert_confined_to(t, world, "inside/part", "inside");
    const ew_policy *whole = EW_ARGS(ew_policy, .workspace = ewt_path(t, "inside"));
    assert_int_equal(write_to(t, world, "inside/file", whole), EW_POLICY_DENIED);
}

static void no_child_gets_the_servers_stdio(void **state)
{
    ewt *t = *state;
    ew_world *world = rig_open(t, NULL, NULL)->world;
    assert_false(ew_world_can(world, "inherit_stdio"));
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("echo"), .stdout_mode = EW_STDIO_INHERIT);
    ewt_fails(t, ew_spawn(world, args, NULL), EW_UNSUPPORTED);
}

EWT_GROUP(ceiling, EWT_TEST(the_servers_flags_bind_a_client_that_asks_for_nothing),
          EWT_TEST(no_hello_lifts_the_ceiling),
          EWT_TEST(a_cwd_elsewhere_does_not_move_the_workspace),
          EWT_TEST(a_clients_narrower_policy_is_a_ceiling_too),
          EWT_TEST(no_child_gets_the_servers_stdio));
