/* The directory and the exported variables, carried to a new bash or to a spawned process. */
#include "helpers.h"

#include <stdlib.h>
#include <string.h>

static const char exports[] =
    "cd sub; export A=$'it\\'s \"$x\" `y` \\\\ \\n\\t\\e\\xff\\ndeclare -x B=no' EMPTY= UNSET;"
    " declare -ax LIST=(1 2); PLAIN=1; unset HOME";
static const char show[] = "printf %s \"$A\" | od -An -tx1 | tr -d ' \\n';"
                           " echo \" ${PWD##*/} [${EMPTY-no}] ${B-}${PLAIN-}${UNSET+x}${HOME-}\"";
static const char shown[] = "697427732022247822206079602"
                            "05c200a091bff0a6465636c617265202d7820423d6e6f sub [] \n";

static ew_shell *open_restarting(ewt *t)
{
    ewt_mkdir(t, "sub");
    return open_shell(t, EW_ARGS(ew_shell_args, .restart = 1));
}

static const char *assert_restarts(ewt *t, ew_shell *shell, const char *command, int status)
{
    const ew_shell_reply *reply = run_until(t, shell, command, EW_SHELL_DONE);
    assert_true(reply->restarted);
    assert_int_equal(reply->exit_code, status);
    return reply->output;
}

static void a_new_bash_has_the_directory_and_exports_of_the_moment_of_exit(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_restarting(t);
    const char *failing = ewt_format(t, "set -eu; %s; echo bye; (exit 4); echo no", exports);
    assert_string_equal(assert_restarts(t, shell, failing, 4), "bye\n");
    assert_run(t, shell, "echo $?; false; echo on", 0, "4\non\n");
    assert_run(t, shell, show, 0, shown);
    assert_string_equal(assert_restarts(t, shell, "f() { exit; }; export C=3; f", 0), "");
    assert_run(t, shell, show, 0, shown);
    assert_false(run_until(t, shell, "test $C = 3", EW_SHELL_DONE)->restarted);
}

static void any_end_of_bash_keeps_what_the_last_command_left(void **state)
{
    static const struct {
        const char *command;
        int status;
    } endings[] = {
        {"kill -KILL $$", 137}, {"exec false", 1}, {"trap : EXIT; exit 3", 3}, {"set -r", 0}};
    ewt *t = *state;
    ew_shell *shell = open_restarting(t);
    assert_run(t, shell, ewt_format(t, "%s; export PATH=/usr/bin:/nowhere", exports), 0, "");
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        assert_restarts(t, shell, endings[i].command, endings[i].status);
        assert_run(t, shell, show, 0, shown);
    }
}

static void a_restart_ends_the_jobs_and_sources_the_startup_files_again(void **state)
{
    ewt *t = *state;
    ewt_mkdir(t, "sub");
    ewt_put(t, "rc", "echo hello; greet() { echo hi $A; }; export A=1; PATH+=:/x");
    ew_shell *shell =
        open_shell(t, EW_ARGS(ew_shell_args, .restart = 1, .startup_files = EWT_LIST("rc")));
    const char *pid = assert_restarts(t, shell, "cd sub; A=2; sleep 90 & echo $!; exit", 0);
    assert_true(ewt_gone(t, (int32_t)strtol(pid, NULL, 10)));
    assert_run(t, shell, "greet; echo ${PATH#*:/bin}", 0, "hi 2\n:/x\n");
    ewt_assert_contains(assert_restarts(t, shell, "rmdir ../sub; exit", 0), "No such file");
}

static void a_command_sent_to_a_dead_bash_runs_once_in_the_next(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_restarting(t);
    for (int round = 0; round < 5; round++) {
        ewt_sh(t, "kill -KILL %s", run_until(t, shell, "echo $$", EW_SHELL_DONE)->output);
        assert_string_equal(assert_restarts(t, shell, "echo ran", 0), "ran\n");
    }
}

static ew_op *start_spawn(ew_shell *shell, const char *command, ew_spawn_args args)
{
    args.size = sizeof args;
    args.argv = EWT_LIST("/bin/sh", "-c", command);
    args.stderr_mode = EW_STDIO_MERGE;
    return ew_shell_spawn(shell, &args, NULL);
}

static const char *output_of(ewt *t, ew_op *spawn)
{
    ew_process *process = ewt_own(t, ew_op_take_process(ewt_ok(t, spawn)));
    assert_true(ew_op_spawned(spawn)->pid > 1);
    ewt_finish(t, process);
    return ewt_output(t, process, EW_STDOUT);
}

static void a_spawn_has_the_shells_directory_and_exports_and_its_own_output(void **state)
{
    ewt *t = *state;
    ewt_mkdir(t, "sub/deeper");
    ew_shell *shell = open_shell(t, NULL);
    assert_run(t, shell, ewt_format(t, "%s; false", exports), 1, "");
    assert_string_equal(output_of(t, start_spawn(shell, show, (ew_spawn_args){0})), shown);
    ew_spawn_args more = {.cwd = "deeper", .env = EWT_LIST("EMPTY=x"), .unset = EWT_LIST("A")};
    assert_string_equal(output_of(t, start_spawn(shell, show, more)), " deeper [x] \n");
    ewt_fails(t, start_send(t, shell, "x", NULL), EW_INVALID);
    assert_run(t, shell, "echo $?", 0, "1\n");

    /* A command that comes while bash is listing its variables waits for that. */
    ew_op *spawn = ewt_keep(t, start_spawn(shell, "echo $EMPTY.", (ew_spawn_args){0}));
    assert_run(t, shell, "EMPTY=later; echo ran", 0, "ran\n");
    assert_string_equal(output_of(t, spawn), ".\n");
    run_until(t, shell, "cat", EW_SHELL_WAITING);
    ewt_fails(t, start_spawn(shell, "true", (ew_spawn_args){0}), EW_BUSY);
}

static void a_spawn_outlives_kills_and_restarts(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_restarting(t);
    assert_run(t, shell, "export A=1", 0, "");
    run_until(t, shell, "cat", EW_SHELL_WAITING);
    ew_op *spawn = ewt_ok(
        t, start_spawn(shell, "read x; echo $A$x", (ew_spawn_args){.stdin_mode = EW_STDIO_STREAM}));
    ew_process *process = ewt_own(t, ew_op_take_process(spawn));
    expect(t, ew_shell_kill(shell, NULL, NULL), EW_SHELL_DONE);
    assert_restarts(t, shell, "exit 1", 1);
    ewt_ok(t, ew_stream_write(ewt_stream(t, process, EW_STDIN), "2\n", 2, NULL));
    ewt_finish(t, process);
    assert_string_equal(ewt_output(t, process, EW_STDOUT), "12\n");
    ewt_fails(t, ew_shell_spawn(shell, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("no-such")), NULL),
              EW_EXEC_NOT_FOUND);
}

static void a_spawn_has_the_shells_policy_unless_it_is_given_one(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox");
    const ew_policy *confined = EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY);
    ew_shell *shell = open_shell(t, EW_ARGS(ew_shell_args, .policy = confined));
    output_of(t, start_spawn(shell, "echo >first", (ew_spawn_args){0}));
    assert_false(ewt_exists(t, "first"));
    const ew_policy *open =
        EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .workspace = t->dir);
    output_of(t, start_spawn(shell, "echo >second", (ew_spawn_args){.policy = open}));
    assert_true(ewt_exists(t, "second"));
}

EWT_GROUP(carried, EWT_TEST(a_new_bash_has_the_directory_and_exports_of_the_moment_of_exit),
          EWT_TEST(any_end_of_bash_keeps_what_the_last_command_left),
          EWT_TEST(a_restart_ends_the_jobs_and_sources_the_startup_files_again),
          EWT_TEST(a_command_sent_to_a_dead_bash_runs_once_in_the_next),
          EWT_TEST(a_spawn_has_the_shells_directory_and_exports_and_its_own_output),
          EWT_TEST(a_spawn_outlives_kills_and_restarts),
          EWT_TEST(a_spawn_has_the_shells_policy_unless_it_is_given_one));
