/* What only the local provider does, or only its host can see. */
#include "processes/helpers.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int32_t next_keeper(ewt *t)
{
    return ewt_pid_in(ewt_sh(t, "echo $PPID"));
}

static void a_timeout_keeps_the_output_and_leaves_no_survivor(void **state)
{
    ewt *t = *state;
    const ew_run_args *args = EW_ARGS(
        ew_run_args, .timeout_ms = 1000,
        .command =
            "(setsid sh -c 'trap \"\" TERM HUP; echo $$; sleep 20; echo survived' &); sleep 20",
        .spawn = EW_ARGS(ew_spawn_args, .grace_ms = 10));
    const ew_run_result *result = ew_op_run(ewt_ok(t, ew_run(t->world, args, NULL)));
    assert_int_equal(result->cause, EW_CAUSE_TIMED_OUT);
    assert_true(ewt_gone(t, ewt_pid_in(result->out->data)));
    assert_null(strstr(result->out->data, "survived"));
}

static void a_cancel_after_the_root_has_exited_is_not_the_cause(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo armed orphaned go");
    const char *line = "(trap 'echo >orphaned; read x <go; exit' TERM; echo >armed; "
                       "for i in $(seq 2000); do sleep 0.01; done) & read x <armed; exit 4";
    const ew_run_args *args =
        EW_ARGS(ew_run_args, .command = line, .cwd = t->dir,
                .spawn = EW_ARGS(ew_spawn_args, .grace_ms = EWT_ENDLESS_GRACE));
    ew_op *run = ewt_keep(t, ew_run(t->world, args, NULL));
    ewt_sh(t, "cat orphaned");
    ew_op_cancel(run);
    ewt_sh(t, "echo >go");
    const ew_run_result *result = ew_op_run(ewt_ok(t, run));
    assert_true(result->cause == EW_CAUSE_EXITED && result->status->exit_code == 4);
}

static void a_run_cut_short_by_a_shutdown_claims_no_output_and_leaves_no_spill(void **state)
{
    ewt *t = *state;
    const char *const *env =
        EWT_LIST("PATH=/usr/bin:/bin", ewt_format(t, "TMPDIR=%s", ewt_mkdir(t, "temp")));
    ew_world *world = ewt_open(t, EW_ARGS(ew_local_args, .env = env));
    ewt_sh(t, "mkfifo started");
    const ew_run_args *args = EW_ARGS(ew_run_args, .command = "echo hi; echo >started; sleep 20",
                                      .spawn = EW_ARGS(ew_spawn_args, .spill = 1));
    ew_op *run = ewt_keep(t, ew_run(world, args, NULL));
    assert_string_not_equal(ewt_sh(t, "cat started >/dev/null; timeout 30 sh -c 'until ls temp | "
                                      "grep .; do sleep 0.01; done'"),
                            "");
    ewt_ok(t, ew_world_shutdown(world, NULL));
    const ew_run_result *result = ew_op_run(ewt_fails(t, run, EW_CANCELLED));
    assert_int_equal(result->cause, EW_CAUSE_CANCELLED);
    assert_false(result->out && result->out->eof);
    assert_int_equal(ew_op_effect(run), EW_EFFECT_PARTIAL);
    assert_string_equal(ewt_sh(t, "ls temp"), "");
}

static void a_run_cancelled_during_its_spawn_is_not_said_to_have_exited(void **state)
{
    ewt *t = *state;
    ew_world *slow = ewt_open_delayed(t, EW_ARGS(ew_delayed_args, .before_ms = 600000));
    ew_op *run = ewt_keep(t, ew_run(slow, EW_ARGS(ew_run_args, .command = "true"), NULL));
    ew_op_cancel(run);
    assert_int_equal(ew_op_run(ewt_fails(t, run, EW_CANCELLED))->cause, EW_CAUSE_CANCELLED);
    assert_int_equal(ew_op_effect(run), EW_EFFECT_NONE);
}

static void an_empty_keeper_is_reused_also_after_a_failed_launch(void **state)
{
    ewt *t = *state;
    int32_t keeper = next_keeper(t);
    ewt_refusal(t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("no-such-tool")), EW_EXEC_NOT_FOUND);
    assert_int_equal(next_keeper(t), keeper);
}

static void the_pool_holds_no_more_keepers_than_it_was_told_to(void **state)
{
    ewt *t = *state;
    const int32_t sizes[] = {EW_NONE, 2, 0}, kept[] = {0, 2, 4};
    for (size_t i = 0; i < 3; i++) {
        t->world = ewt_open(t, EW_ARGS(ew_local_args, .keeper_pool = sizes[i]));
        ew_process *processes[5];
        int32_t keepers[5];
        for (int n = 0; n < 5; n++) {
            processes[n] = ewt_spawn(t, EWT_SH("echo $PPID; exec sleep 20"), NULL);
            keepers[n] = ewt_pid_in(ewt_await_output(t, processes[n], "\n"));
        }
        for (int n = 0; n < 5; n++)
            ewt_terminate(t, processes[n]);
        for (int n = kept[i]; n < 5; n++)
            ewt_await_gone(t, keepers[n]);
        for (int n = 0; n < kept[i]; n++)
            assert_false(ewt_gone(t, keepers[n]));
    }
}

static void an_idle_keeper_that_is_killed_is_replaced(void **state)
{
    ewt *t = *state;
    int32_t keeper = next_keeper(t);
    assert_int_equal(kill(keeper, SIGKILL), 0);
    ewt_await_gone(t, keeper);
    assert_int_not_equal(next_keeper(t), keeper);
}

enum {
    CROWD = 12
};

/* Each program prints its keeper and its umask, and stays. */
static void start_a_burst(ewt *t, int32_t keepers[CROWD], const char *mask)
{
    ew_op *spawns[CROWD];
    for (int i = 0; i < CROWD; i++)
        spawns[i] =
            ewt_keep(t, ew_spawn(t->world, EWT_SH("echo $PPID $(umask); exec sleep 60"), NULL));
    for (int i = 0; i < CROWD; i++) {
        ew_process *process = ewt_own(t, ew_op_take_process(ewt_ok(t, spawns[i])));
        const char *said = ewt_await_output(t, process, "\n");
        ewt_assert_contains(said, mask);
        keepers[i] = ewt_pid_in(said);
        assert_int_equal(getsid(keepers[i]), keepers[i]);
        siginfo_t child;
        assert_int_equal(waitid(P_PID, (id_t)keepers[i], &child, WEXITED | WNOHANG | WNOWAIT), 0);
    }
}

/* It and its keepers have one command line, but it alone has no child. */
static int32_t forker_of(ewt *t, ew_world *observer)
{
    ew_world *world = t->world;
    t->world = observer;
    int32_t pid = ewt_pid_in(ewt_sh(t,
                                    "for pid in $(pgrep -P %d -f 'ew-keeper %s --fork'); do "
                                    "pgrep -P $pid >/dev/null || echo $pid; done",
                                    getpid(), ew_world_info(world)->sandbox_temp));
    t->world = world;
    return pid;
}

static void a_burst_has_its_keepers_forked_whatever_becomes_of_the_forker(void **state)
{
    ewt *t = *state;
    ew_world *first = t->world;
    int32_t keepers[4][CROWD];
    mode_t before = umask(022);
    t->world = ewt_open(t, NULL);
    start_a_burst(t, keepers[0], " 0022");
    int32_t forker = forker_of(t, first);

    assert_int_equal(kill(forker, SIGSTOP), 0);
    start_a_burst(t, keepers[1], " 0022");
    assert_int_equal(kill(forker, SIGKILL), 0);
    ewt_await_gone(t, forker);
    start_a_burst(t, keepers[2], " 0022");
    umask(027);
    start_a_burst(t, keepers[3], " 0027");
    umask(before);

    ewt_ok(t, ew_world_shutdown(t->world, NULL));
    t->world = first;
    for (int i = 0; i < 4 * CROWD; i++)
        assert_true(ewt_gone(t, keepers[i / CROWD][i % CROWD]));
}

static void a_shutdown_in_the_middle_of_a_burst_leaves_no_keeper(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open(t, NULL);
    for (int i = 0; i < 3 * CROWD; i++)
        ewt_keep(t, ew_spawn(world, EWT_SH("exec sleep 60"), NULL));
    ewt_ok(t, ew_world_shutdown(world, NULL));
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

static void a_keeper_shrugs_off_signals_from_its_range(void **state)
{
    ewt *t = *state;
    const char *line =
        "read x; for s in TERM INT HUP STOP; do kill -$s $PPID; done; echo sent; sleep 20";
    ew_process *process = ewt_spawn(t, EWT_SH(line, .stdin_mode = EW_STDIO_STREAM), NULL);
    ewt_ok(t, ew_stream_end(ewt_stream(t, process, EW_STDIN), NULL));
    ewt_await_output(t, process, "sent");
    assert_int_equal(ewt_terminate(t, process)->signal, SIGTERM);
}

static void a_stopped_keeper_still_keeps_the_timeout_and_the_grace(void **state)
{
    ewt *t = *state;
    const char *line = "trap 'kill -STOP $PPID; exec sleep 20' TERM; kill -STOP $PPID; "
                       "sleep 20 & wait";
    ew_process *process = ewt_spawn(t, EWT_SH(line, .timeout_ms = 200, .grace_ms = 100), NULL);
    const ew_status *status = ewt_finish(t, process);
    assert_true(status->timed_out);
    assert_int_not_equal(status->signal, 0);
}

static void a_keeper_path_that_is_no_keeper_fails_the_spawn(void **state)
{
    ewt *t = *state;
    t->world = ewt_open(t, EW_ARGS(ew_local_args, .keeper_path = "/no/keeper"));
    ewt_assert_contains(ewt_refusal(t, EWT_SH(""), EW_IO), "keeper /no/keeper");
    t->world = ewt_open(t, EW_ARGS(ew_local_args, .keeper_path = "/bin/true"));
    ewt_assert_contains(ewt_refusal(t, EWT_SH(""), EW_IO), "keeper");
}

/* The second is too large for the socket, so the cancel comes while it is still being sent. */
static void a_cancelled_spawn_is_gone_when_it_settles(void **state)
{
    ewt *t = *state;
    t->world = ewt_open(t, EW_ARGS(ew_local_args, .keeper_pool = 1));
    int32_t keeper = next_keeper(t);
    const char *w = memset(ewt_alloc(t, 100001), 'x', 100000);
    const char *const *argvs[] = {EWT_LIST("sleep", "20"),
                                  EWT_LIST("sh", "-c", "sleep 20", w, w, w, w, w, w, w, w)};
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(kill(keeper, SIGSTOP), 0);
        siginfo_t stop;
        assert_int_equal(waitid(P_PID, (id_t)keeper, &stop, WSTOPPED), 0);
        ew_op *spawn = ew_spawn(t->world, EW_ARGS(ew_spawn_args, .argv = argvs[i]), NULL);
        ew_op_cancel(spawn);
        assert_int_equal(kill(keeper, SIGCONT), 0);
        assert_null(ew_op_take_process(ewt_fails(t, spawn, EW_CANCELLED)));
        assert_int_equal(ew_op_effect(spawn), EW_EFFECT_PARTIAL);
        assert_string_equal(
            ewt_get(t, ewt_format(t, "/proc/%d/task/%d/children", keeper, keeper), NULL), "");
    }
}

static void a_program_that_stays_open_for_writing_fails_in_the_end(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "cp /bin/true busy");
    ewt_await_output(t, ewt_spawn(t, EWT_SH("exec 3>>busy; echo open; sleep 20"), NULL), "open");
    const ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = EWT_LIST(ewt_path(t, "busy")));
    ewt_assert_contains(ewt_refusal(t, args, EW_EXEC_FAILED), "busy");
}

static void a_launch_beyond_any_kernels_limit_is_refused(void **state)
{
    ewt *t = *state;
    const char *w = memset(ewt_alloc(t, (1 << 20) + 1), 'x', 1 << 20);
    const char *const *argv = EWT_LIST("true", w, w, w, w, w, w, w, w);
    ew_op *op = ew_spawn(t->world, EW_ARGS(ew_spawn_args, .argv = argv), NULL);
    assert_string_equal(ew_op_errno_name(ewt_fails(t, op, EW_EXEC_FAILED)), "E2BIG");
}

static void without_descriptors_a_spawn_is_refused_and_the_world_recovers(void **state)
{
    ewt *t = *state;
    struct rlimit normal;
    getrlimit(RLIMIT_NOFILE, &normal);
    int lowest = dup(STDERR_FILENO);
    close(lowest);
    ew_code code = EW_LIMIT;
    for (rlim_t limit = (rlim_t)lowest; code == EW_LIMIT; limit++) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit, normal.rlim_max});
        ew_op *op = ew_spawn(t->world, EWT_SH("", .control = 1), NULL);
        setrlimit(RLIMIT_NOFILE, &normal);
        code = ewt_wait(t, ewt_keep(t, op));
        ewt_drop(t, op);
    }
    assert_int_equal(code, EW_OK);
}

static void leftovers_can_go_on_writing_after_the_end_of_the_roots_output(void **state)
{
    ewt *t = *state;
    const ew_spawn_args *args = EWT_SH("exec 3<&0; cat <&3 &", .stdin_mode = EW_STDIO_STREAM,
                                       .lifetime = EW_LIFETIME_HANDLE);
    ew_process *server = ewt_spawn(t, args, NULL);
    assert_false(ewt_collected(t, server, EW_ARGS(ew_output_args, .wait = EW_OUTPUT_END))->eof);
    ewt_ok(t, ew_stream_write(ewt_stream(t, server, EW_STDIN), "log line", 8, NULL));
    ewt_await_output(t, server, "log line");
}

static void the_world_describes_this_machine(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open(t, EW_ARGS(ew_local_args, .env = EWT_LIST("SHELL=/opt/mine")));
    const ew_info *info = ew_world_info(world);
    assert_string_equal(info->os, "linux");
    assert_string_equal(ewt_format(t, "%s\n", info->arch), ewt_sh(t, "uname -m"));
    assert_string_equal(info->shell, "/opt/mine");
    assert_true(ew_world_can(world, "watch"));
}

static void a_socket_is_not_a_regular_file(void **state)
{
    ewt *t = *state;
    const char *path = ewt_path(t, "socket");
    assert_int_equal(mknod(path, S_IFSOCK | 0600, 0), 0);
    ewt_fails(t, ew_fs_read(t->world, EW_ARGS(ew_read_args, .path = path), NULL), EW_NOT_REGULAR);
}

EWT_MAIN(EWT_TEST(the_world_describes_this_machine), EWT_TEST(a_socket_is_not_a_regular_file),
         EWT_TEST(a_timeout_keeps_the_output_and_leaves_no_survivor),
         EWT_TEST(a_cancel_after_the_root_has_exited_is_not_the_cause),
         EWT_TEST(a_run_cut_short_by_a_shutdown_claims_no_output_and_leaves_no_spill),
         EWT_TEST(a_run_cancelled_during_its_spawn_is_not_said_to_have_exited),
         EWT_TEST(an_empty_keeper_is_reused_also_after_a_failed_launch),
         EWT_TEST(the_pool_holds_no_more_keepers_than_it_was_told_to),
         EWT_TEST(an_idle_keeper_that_is_killed_is_replaced),
         EWT_TEST(a_burst_has_its_keepers_forked_whatever_becomes_of_the_forker),
         EWT_TEST(a_shutdown_in_the_middle_of_a_burst_leaves_no_keeper),
         EWT_TEST(a_keeper_shrugs_off_signals_from_its_range),
         EWT_TEST(a_stopped_keeper_still_keeps_the_timeout_and_the_grace),
         EWT_TEST(a_keeper_path_that_is_no_keeper_fails_the_spawn),
         EWT_TEST(a_cancelled_spawn_is_gone_when_it_settles),
         EWT_TEST(a_program_that_stays_open_for_writing_fails_in_the_end),
         EWT_TEST(a_launch_beyond_any_kernels_limit_is_refused),
         EWT_TEST(without_descriptors_a_spawn_is_refused_and_the_world_recovers),
         EWT_TEST(leftovers_can_go_on_writing_after_the_end_of_the_roots_output))
