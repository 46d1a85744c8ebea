/* The user's own ssh as the carrier, against a real server on loopback. */
#include "rig.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static ew_op *connect_to(ewt *t, const sshd *server, const char *host, const char *command)
{
    const ew_remote_args *args = EW_ARGS(ew_remote_args, .host = host, .ssh_config = server->config,
                                         .remote_command = command);
    return ewt_keep(t, ew_remote_open(t->runtime, args, NULL));
}

static void the_hosts_environment_never_travels(void **state)
{
    ewt *t = *state;
    const sshd *server = rig_sshd(t);
    assert_int_equal(setenv("ONLY_ON_THE_HOST", "1", 1), 0);
    ew_op *opening = connect_to(t, server, SSHD_HOST, rig_command());
    unsetenv("ONLY_ON_THE_HOST");
    ew_world *world = rig_world(t, opening);
    assert_string_equal(rig_run(t, world, "echo \"$ONLY_ON_THE_HOST|${SSH_CLIENT%% *}\""),
                        "|127.0.0.1\n");
    assert_string_equal(ew_world_info(world)->home, server->directory);
    assert_string_equal(ew_world_info(world)->label, "ssh");
}

static void the_locale_does_not_travel_by_a_stock_send_env(void **state)
{
    ewt *t = *state;
    const sshd *server = rig_sshd(t);
    ewt_sh(t, "echo '  SendEnv LANG LC_* CHOSEN' >>%s", server->config);
    const char *const *argv =
        EWT_LIST("env", "LC_OF_HOST=1", "CHOSEN=2", rig_command(), "--ssh", SSHD_HOST,
                 "--ssh-config", server->config, "--remote-command", rig_command(), "run", "--",
                 "sh", "-c", "echo \"$LC_OF_HOST|$CHOSEN\"");
    ew_process *host =
        ewt_spawn(t, EW_ARGS(ew_spawn_args, .argv = argv, .stdout_mode = EW_STDIO_STREAM), NULL);
    size_t length;
    assert_string_equal(ewt_read_all(t, ewt_stream(t, host, EW_STDOUT), &length), "|2\n");
}

static void an_unknown_host_key_is_refused_in_sshs_own_words(void **state)
{
    ewt *t = *state;
    ew_op *op = connect_to(t, rig_sshd(t), SSHD_STRANGER, rig_command());
    ewt_assert_contains(ew_op_message(ewt_fails(t, op, EW_DISCONNECTED)),
                        "Host key verification failed");
}

static void a_missing_remote_command_is_reported_in_the_shells_words(void **state)
{
    ewt *t = *state;
    ew_op *op = connect_to(t, rig_sshd(t), SSHD_HOST, "no-such-execworld");
    const char *message = ew_op_message(ewt_fails(t, op, EW_DISCONNECTED));
    ewt_assert_contains(message, "status 127");
    ewt_assert_contains(message, "no-such-execworld");
}

static void the_remote_command_is_a_path_and_not_a_shell_line(void **state)
{
    ewt *t = *state;
    const sshd *server = rig_sshd(t);
    const char *name = "it's a $(false); \"name\" *";
    const ew_symlink_args *link = EW_ARGS(ew_symlink_args, .target = rig_command(),
                                          .path = ewt_format(t, "%s/%s", server->directory, name));
    ewt_ok(t, ew_fs_symlink(t->world, link, NULL));
    rig_world(t, connect_to(t, server, SSHD_HOST, ewt_format(t, "~/%s", name)));
}

static void a_config_meant_for_logins_does_not_break_the_link(void **state)
{
    ewt *t = *state;
    const sshd *server = rig_sshd(t);
    ewt_sh(t,
           "printf '  %%s\\n' 'RequestTTY force' 'RemoteCommand false' 'ControlMaster auto' "
           "'StdinNull yes' 'SessionType none' 'ForkAfterAuthentication yes' "
           "'ControlPath %s/mine' >>%s",
           server->directory, server->config);
    ew_world *world = rig_world(t, connect_to(t, server, SSHD_HOST, rig_command()));
    assert_string_equal(rig_run(t, world, "echo ok"), "ok\n");
    assert_false(ewt_exists(t, ewt_format(t, "%s/mine", server->directory)));
}

static void no_hop_of_a_jump_becomes_a_control_master(void **state)
{
    ewt *t = *state;
    const sshd *server = rig_sshd(t);
    ewt_sh(t,
           "printf '%%s\\n' 'ControlMaster auto' 'ControlPath %s/master-%%n' 'Host inner' "
           "'ProxyJump middle' 'Host middle' 'ProxyJump " SSHD_HOST "' >>%s",
           server->directory, server->config);
    ew_world *world = rig_world(t, connect_to(t, server, "inner", rig_command()));
    assert_string_equal(rig_run(t, world, "ls ~ | grep master-; echo ok"), "ok\n");
}

static void an_ssh_in_a_proxy_command_gets_our_settings_and_the_users_shell(void **state)
{
    ewt *t = *state;
    const sshd *server = rig_sshd(t);
    ewt_sh(t,
           "printf '%%s\\n' 'ControlMaster auto' 'Host inner' "
           "'ProxyCommand ssh -G -F %s " SSHD_HOST " 2>&1 >%s/$FISH_VERSION.seen' >>%s",
           server->config, t->dir, server->config);
    assert_int_equal(
        ewt_sh_status(
            t,
            "SHELL=$(command -v fish) HOME=$PWD SSH_ASKPASS= '%s' --ssh inner --ssh-config %s info",
            rig_command(), server->config),
        1);
    assert_string_equal(ewt_sh(t, "grep -E '^(batchmode|controlmaster) ' [0-9]*.seen"),
                        "batchmode yes\ncontrolmaster false\n");
}

static void ssh_askpass_is_called_without_a_display(void **state)
{
    ewt *t = *state;
    const sshd *server = rig_sshd(t);
    ewt_put(t, "ask", "#!/bin/sh\necho not-a-secret\n");
    ewt_sh(t, "chmod +x ask && ssh-keygen -q -p -a 1 -N not-a-secret -f %s/user",
           server->directory);
    const char *line =
        ewt_format(t,
                   "unset DISPLAY WAYLAND_DISPLAY; SSH_ASKPASS=$PWD/ask '%s' --ssh " SSHD_HOST
                   " --ssh-config %s --remote-command '%s' info",
                   rig_command(), server->config, rig_command());
    assert_int_equal(ewt_sh_status(t, "unset SSH_ASKPASS_REQUIRE; %s", line), 0);
    assert_int_equal(ewt_sh_status(t, "export SSH_ASKPASS_REQUIRE=never; %s", line), 1);
}

static void bash_does_not_take_a_command_for_an_ssh_login(void **state)
{
    ewt *t = *state;
    const sshd *server = rig_sshd(t);
    ew_world *world = rig_world(t, connect_to(t, server, SSHD_HOST, rig_command()));
    ewt_put(t, ewt_format(t, "%s/.bashrc", server->directory), "echo bashrc\n");
    assert_string_equal(rig_run(t, world, "bash -c 'bash -c \"echo ok\"'"), "ok\n");

    /* A host that was itself started through ssh has the same environment. */
    const char *const *env = EWT_LIST("PATH=/usr/bin:/bin", "SSH_CLIENT=127.0.0.1 1 2", "SHLVL=0",
                                      ewt_format(t, "HOME=%s", server->directory));
    world = ewt_open(t, EW_ARGS(ew_local_args, .env = env));
    assert_string_equal(rig_run(t, world, "bash -c 'echo ok'"), "ok\n");
}

static void a_raised_message_limit_is_raised_on_the_server_too(void **state)
{
    ewt *t = *state;
    enum {
        DEFAULT_LIMIT = 128 << 20
    };
    const sshd *server = rig_sshd(t);
    const ew_remote_args *args =
        EW_ARGS(ew_remote_args, .host = SSHD_HOST, .ssh_config = server->config,
                .remote_command = rig_command(), .max_message_bytes = DEFAULT_LIMIT + 1000);
    ew_world *world = rig_world(t, ew_remote_open(t->runtime, args, NULL));
    const ew_write_args *write =
        EW_ARGS(ew_write_args, .path = ewt_put(t, "a", ""), .if_absent = 1,
                .data = ewt_alloc(t, DEFAULT_LIMIT), .length = DEFAULT_LIMIT);
    ewt_fails(t, ew_fs_write(world, write, NULL), EW_EXISTS);
    world = rig_world(t, connect_to(t, server, SSHD_HOST, rig_command()));
    ewt_fails(t, ew_fs_write(world, write, NULL), EW_TOO_LARGE);
}

static void a_forced_command_holds_a_key_to_its_ceiling(void **state)
{
    ewt *t = *state;
    const sshd *server = rig_sshd(t);
    const char *keys = ewt_format(t, "%s/user.pub", server->directory);
    ewt_put(t, keys,
            ewt_format(t, "restrict,command=\"'%s' serve --sandbox read-only\" %s", rig_command(),
                       ewt_get(t, keys, NULL)));
    ew_world *world = rig_world(t, connect_to(t, server, SSHD_HOST, "ignored"));
    ewt_fails(t, ew_fs_mkdir(world, EW_ARGS(ew_mkdir_args, .path = ewt_path(t, "a")), NULL),
              EW_POLICY_DENIED);
}

static void the_far_ranges_end_when_the_host_is_killed(void **state)
{
    ewt *t = *state;
    const sshd *server = rig_sshd(t);
    const char *line = ewt_format(t, "setsid sleep 120 & echo $! >%s/pid; wait", t->dir);
    const char *const *argv =
        EWT_LIST(rig_command(), "--ssh", SSHD_HOST, "--ssh-config", server->config,
                 "--remote-command", rig_command(), "run", "--", "sh", "-c", line);
    ew_process *host = ewt_spawn(t, EW_ARGS(ew_spawn_args, .argv = argv), NULL);
    int32_t daemon = rig_await_pid(t, "pid");
    ewt_ok(t, ew_process_signal(host, SIGKILL, EW_SIGNAL_ROOT, NULL));
    ewt_await_gone(t, daemon);
}

static void kill_ssh_of(ewt *t, ew_process *host)
{
    const ew_members *members = ew_op_members(ewt_ok(t, ew_process_members(host, NULL)));
    size_t killed = 0;
    for (size_t i = 0; i < members->count; i++) {
        if (strcmp(members->members[i]->name, "ssh") == 0)
            killed += kill(members->members[i]->pid, SIGKILL) == 0;
    }
    assert_int_equal(killed, 1);
}

static void the_command_resumes_when_its_ssh_is_killed_and_says_so(void **state)
{
    ewt *t = *state;
    const sshd *server = rig_sshd(t);
    const char *const *argv =
        EWT_LIST(rig_command(), "--ssh", SSHD_HOST, "--ssh-config", server->config,
                 "--remote-command", rig_command(), "--workspace", t->dir, "--resume", "20", "run",
                 "--", "sh", "-c", "echo run >>ran; cat");
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = argv, .stdin_mode = EW_STDIO_STREAM,
                .stdout_mode = EW_STDIO_STREAM, .stderr_mode = EW_STDIO_STREAM);
    ew_process *host = ewt_spawn(t, args, NULL);
    ew_stream *in = ewt_stream(t, host, EW_STDIN);
    ew_stream *out = ewt_stream(t, host, EW_STDOUT);
    ew_stream *err = ewt_stream(t, host, EW_STDERR);
    for (int round = 0; round < 3; round++) {
        ewt_ok(t, ew_stream_write(in, "before\n", 7, NULL));
        assert_string_equal(ewt_read_until(t, out, "\n"), "before\n");
        kill_ssh_of(t, host);
        ewt_ok(t, ew_stream_write(in, "after\n", 6, NULL));
        ewt_assert_contains(ewt_read_until(t, err, "the link is up again\n"), "the link is down");
        assert_string_equal(ewt_read_until(t, out, "\n"), "after\n");
    }
    ewt_ok(t, ew_stream_end(in, NULL));
    assert_int_equal(ewt_finish(t, host)->exit_code, 0);
    assert_string_equal(ewt_get(t, "ran", NULL), "run\n");
}

EWT_GROUP(ssh, EWT_TEST(the_hosts_environment_never_travels),
          EWT_TEST(the_locale_does_not_travel_by_a_stock_send_env),
          EWT_TEST(an_unknown_host_key_is_refused_in_sshs_own_words),
          EWT_TEST(a_missing_remote_command_is_reported_in_the_shells_words),
          EWT_TEST(the_remote_command_is_a_path_and_not_a_shell_line),
          EWT_TEST(a_config_meant_for_logins_does_not_break_the_link),
          EWT_TEST(no_hop_of_a_jump_becomes_a_control_master),
          EWT_TEST(an_ssh_in_a_proxy_command_gets_our_settings_and_the_users_shell),
          EWT_TEST(ssh_askpass_is_called_without_a_display),
          EWT_TEST(bash_does_not_take_a_command_for_an_ssh_login),
          EWT_TEST(a_raised_message_limit_is_raised_on_the_server_too),
          EWT_TEST(a_forced_command_holds_a_key_to_its_ceiling),
          EWT_TEST(the_far_ranges_end_when_the_host_is_killed),
          EWT_TEST(the_command_resumes_when_its_ssh_is_killed_and_says_so));
