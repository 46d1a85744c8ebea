/* A default policy below the ceiling, the denials that a host can ask its user about, and caps. */
#include "policy.h"

#include <signal.h>
#include <string.h>

static void a_call_is_confined_by_default_and_an_approved_one_is_not(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_paths");
    ewt_put(t, "work/.env", "SECRET");
    ewt_mkdir(t, "outside");
    const ew_policy *usual =
        EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .hide = EWT_LIST(".env"));
    ew_world *world =
        ewt_open(t, EW_ARGS(ew_local_args, .cwd = ewt_path(t, "work"), .default_policy = usual));
    assert_int_equal(ew_world_info(world)->default_policy->mode, EW_SANDBOX_WORKSPACE_WRITE);
    ewt_assert_writable(t, world, NULL, "work", true);
    ewt_assert_writable(t, world, NULL, "outside", false);
    ewt_assert_writable(t, world, EWT_NO_NETWORK, "outside", false);
    ew_op *read = ew_fs_read(world, EW_ARGS(ew_read_args, .path = ".env"), NULL);
    const ew_denial *denial = ew_op_denial(ewt_fails(t, read, EW_POLICY_DENIED));
    assert_non_null(denial);
    assert_int_equal(denial->kind, EW_DENIAL_READ);
    assert_string_equal(denial->target, ewt_path(t, "work/.env"));

    const ew_policy *one_more = EW_ARGS(ew_policy, .roots = EWT_LIST("../outside"));
    ewt_assert_writable(t, world, one_more, "outside", true);
    assert_string_equal(ewt_confined_sh(t, world, one_more, "cat .env; true"), "");
    const ew_policy *full = EW_ARGS(ew_policy, .mode = EW_SANDBOX_FULL);
    ewt_assert_writable(t, world, full, "outside", true);
    assert_string_equal(ewt_confined_sh(t, world, full, "cat .env"), "SECRET");
}

static void an_error_that_names_a_denied_path_is_an_inferred_denial(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_paths");
    ewt_sh(t, "mkdir -p work/keys && touch work/.env work/keys/key work/rules work/script");
    ew_world *world = ewt_open_confined(t, EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE,
                                                   .hide = EWT_LIST(".env", "keys"),
                                                   .protect = EWT_LIST("rules")));
    const char *line = "cat .env keys/key missing; ./script; echo x >rules; "
                       "touch '../outside/a b'; echo ../outside/victim";
    assert_string_equal(ewt_denials_of(t, world, NULL, line),
                        ewt_format(t,
                                   "read? %s/work/.env\nread? %s/work/keys/key\n"
                                   "write? %s/work/rules\nwrite? %s/outside/a b\n",
                                   t->dir, t->dir, t->dir, t->dir));
}

static void the_messages_of_common_programs_are_understood(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, EWT_WORKSPACE_WRITE);
    const char *const lines[] = {
        "bash: line 1: ../outside/x: Permission denied",
        "sh: 1: cannot create ../outside/x: Read-only file system\r",
        "mkdir: cannot create directory \xe2\x80\x98../outside/x\xe2\x80\x99: Permission denied",
        "mv: can't move 'a' to '../outside/x': Permission denied",
        "PermissionError: [Errno 13] Permission denied: '../outside/x'",
        "Error: EROFS: read-only file system, open '../outside/x'",
        "go: open ../outside/x: permission denied"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        const ew_infer_denials_args *args =
            EW_ARGS(ew_infer_denials_args, .output = lines[i], .length = strlen(lines[i]));
        const ew_denials *found =
            ew_op_denials(ewt_ok(t, ew_sandbox_infer_denials(world, args, NULL)));
        if (found->count != 1)
            fail_msg("%zu denials in: %s", found->count, lines[i]);
        assert_string_equal(found->denials[0]->target, ewt_path(t, "outside/x"));
    }
}

static const ew_status *run_capped(ewt *t, ew_world *world, const char *line)
{
    const ew_run_args *args = EW_ARGS(ew_run_args, .command = line);
    return ew_op_run(ewt_ok(t, ew_run(world, args, NULL)))->status;
}

static void a_tree_past_a_cap_is_killed_and_the_status_says_which(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_limits");
    ew_world *world =
        ewt_open_confined(t, EW_ARGS(ew_policy, .max_processes = 5, .max_memory_bytes = 48 << 20));
    const ew_status *status = run_capped(t, world, "sleep 0.1 & sleep 0.1; wait");
    assert_int_equal(status->cap, EW_CAP_NONE);
    assert_int_equal(status->exit_code, 0);
    status = run_capped(t, world, "for i in 1 2 3 4 5; do setsid sleep 50 & done; sleep 50");
    assert_int_equal(status->cap, EW_CAP_PROCESSES);
    assert_int_equal(status->signal, SIGKILL);
    /* Neither process is past the cap alone. */
    status =
        run_capped(t, world, "{ dd if=/dev/zero bs=30M & dd if=/dev/zero bs=30M; } | sleep 50");
    assert_int_equal(status->cap, EW_CAP_MEMORY);

    const ew_spawn_args *more = EW_ARGS(ew_spawn_args, .argv = EWT_LIST("true"),
                                        .policy = EW_ARGS(ew_policy, .max_processes = 6));
    ewt_fails(t, ew_spawn(world, more, NULL), EW_POLICY_DENIED);
}

static void a_process_in_namespaces_has_the_world_s_pid_and_gets_each_signal_once(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_paths");
    const char *line = "trap 'echo got' USR1; echo ready; "
                       "while :; do read -r line; done";
    int32_t pid;
    ew_process *process =
        ewt_spawn(t,
                  EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", line),
                          .policy = EW_ARGS(ew_policy, .protect = EWT_LIST(t->dir)),
                          .stdin_mode = EW_STDIO_STREAM, .stdout_mode = EW_STDIO_STREAM),
                  &pid);
    ew_stream *output = ewt_stream(t, process, EW_STDOUT);
    ewt_read_until(t, output, "ready\n");
    const ew_members *members = ew_op_members(ewt_ok(t, ew_process_members(process, NULL)));
    assert_int_equal(members->members[0]->pid, pid);
    ewt_ok(t, ew_process_signal(process, SIGUSR1, EW_SIGNAL_RANGE, NULL));
    assert_string_equal(ewt_read_until(t, output, "got\n"), "got\n");
    ewt_ok(t, ew_process_terminate(process, NULL));
    assert_string_equal(ewt_read_all(t, output, NULL), "");
    assert_true(ewt_gone(t, pid));
}

EWT_GROUP(policy_asking, EWT_TEST(a_call_is_confined_by_default_and_an_approved_one_is_not),
          EWT_TEST(an_error_that_names_a_denied_path_is_an_inferred_denial),
          EWT_TEST(the_messages_of_common_programs_are_understood),
          EWT_TEST(a_tree_past_a_cap_is_killed_and_the_status_says_which),
          EWT_TEST(a_process_in_namespaces_has_the_world_s_pid_and_gets_each_signal_once));
