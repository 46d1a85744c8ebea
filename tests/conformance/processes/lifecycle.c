/* Exit, end of output and quiescence; terminate, signals, timeouts and lifetimes. */
#include "helpers.h"

static void exit_gives_a_code_or_a_signal(void **state)
{
    ewt *t = *state;
    const ew_status *status = ewt_event(t, ewt_spawn(t, EWT_SH("exit 42"), NULL), EW_EVENT_EXIT);
    assert_true(status->exit_code == 42 && status->signal == 0 && !status->timed_out);
    status = ewt_event(t, ewt_spawn(t, EWT_SH("kill -USR1 $$"), NULL), EW_EVENT_EXIT);
    assert_true(status->exit_code == -1 && status->signal == SIGUSR1);
}

static void leftovers_end_when_the_root_exits(void **state)
{
    ewt *t = *state;
    const ew_spawn_args *args =
        EWT_SH("(sleep 20; echo late) & echo $!", .grace_ms = EWT_ENDLESS_GRACE);
    const char *output = ewt_stdout_of(t, args);
    assert_null(strstr(output, "late"));
    assert_true(ewt_gone(t, ewt_pid_in(output)));
}

static void exit_end_of_output_and_quiescence_are_three_events(void **state)
{
    ewt *t = *state;
    ew_process *process =
        ewt_spawn(t, EWT_SH("sleep 20 & echo $!", .lifetime = EW_LIFETIME_HANDLE), NULL);
    ew_op *quiet = ewt_keep(t, ew_process_wait(process, EW_EVENT_QUIESCENT, NULL));
    assert_false(ewt_event(t, process, EW_EVENT_EXIT)->quiescent);
    assert_false(ewt_event(t, process, EW_EVENT_OUTPUT_END)->quiescent);
    int32_t leftover = ewt_pid_in(ewt_output(t, process, EW_STDOUT));
    assert_false(ewt_gone(t, leftover));
    assert_false(ew_op_settled(quiet));
    ewt_sh(t, "kill %d", leftover);
    assert_true(ew_op_status(ewt_ok(t, quiet))->quiescent);
}

static void a_leftover_that_keeps_writing_does_not_hold_up_the_roots_output(void **state)
{
    ewt *t = *state;
    const char *pattern = ewt_child(t, "pattern");
    const char *line = ewt_format(t, "timeout 20 yes >&2 & exec %s 500000", pattern);
    ew_process *process = ewt_spawn(t, EWT_SH(line, .lifetime = EW_LIFETIME_HANDLE), NULL);
    assert_false(ewt_event(t, process, EW_EVENT_OUTPUT_END)->quiescent);
    assert_int_equal(ewt_collected(t, process, NULL)->length, 500000);
    ewt_terminate(t, process);
}

static void a_pipe_held_from_outside_the_range_still_ends(void **state)
{
    ewt *t = *state;
    for (uint32_t mode = EW_STDIO_STREAM; mode <= EW_STDIO_COLLECT; mode++) {
        int32_t pid;
        ew_process *process = ewt_spawn(
            t, EWT_SH("read x; echo last", .stdin_mode = EW_STDIO_STREAM, .stdout_mode = mode),
            &pid);
        const char *line = ewt_format(t, "exec 3>/proc/%d/fd/1; echo holding; exec sleep 20", pid);
        ew_process *outsider = ewt_spawn(t, EWT_SH(line), NULL);
        ewt_await_output(t, outsider, "holding");
        ewt_ok(t, ew_stream_end(ewt_stream(t, process, EW_STDIN), NULL));
        assert_string_equal(mode == EW_STDIO_COLLECT
                                ? ewt_output(t, process, EW_STDOUT)
                                : ewt_read_all(t, ewt_stream(t, process, EW_STDOUT), NULL),
                            "last\n");
        assert_int_equal(ewt_terminate(t, outsider)->signal, SIGTERM);
    }
}

static void quiescence_gives_the_usage_of_the_whole_range(void **state)
{
    ewt *t = *state;
    const char *line = ewt_format(t, "setsid %s work &", ewt_child(t, "unruly"));
    const ew_status *status =
        ewt_finish(t, ewt_spawn(t, EWT_SH(line, .lifetime = EW_LIFETIME_HANDLE), NULL));
    assert_true(status->cpu_us >= 45000);
    assert_in_range(status->peak_rss_bytes, 40 << 20, 96 << 20);
    status = ewt_finish(t, ewt_spawn(t, EWT_SH(""), NULL));
    assert_in_range(status->peak_rss_bytes, 1, 16 << 20);
}

/* `line` prints the pid of a member and then "ready". Returns all the output. */
static const char *expect_ended(ewt *t, const char *line, int64_t grace_ms)
{
    ew_process *process = ewt_spawn(t, EWT_SH(line, .grace_ms = grace_ms), NULL);
    int32_t member = ewt_pid_in(ewt_await_output(t, process, "ready"));
    ewt_terminate(t, process);
    assert_true(ewt_gone(t, member));
    const char *output = ewt_output(t, process, EW_STDOUT);
    assert_null(strstr(output, "survived"));
    return output;
}

#define MEMBER "sh -c 'echo $$ ready; sleep 20; echo survived'"

static void terminate_reaches_members_that_left_the_session_or_the_tree(void **state)
{
    expect_ended(*state, "setsid " MEMBER " & sleep 20", EWT_ENDLESS_GRACE);
    expect_ended(*state, "( (env -i setsid " MEMBER " &) &); sleep 20", EWT_ENDLESS_GRACE);
}

static void terminate_reaches_a_child_of_a_second_thread(void **state)
{
    ewt *t = *state;
    const char *line = ewt_format(t, "trap : TERM; setsid %s thread; :", ewt_child(t, "unruly"));
    ew_process *process = ewt_spawn(t, EWT_SH(line, .grace_ms = 10000), NULL);
    int32_t member = ewt_pid_in(ewt_await_output(t, process, "ready"));
    assert_int_equal(ewt_terminate(t, process)->exit_code, 0);
    assert_true(ewt_gone(t, member));
}

static void terminate_wakes_a_stopped_member_so_that_it_can_clean_up(void **state)
{
    const char *line = "setsid sh -c 'trap \"echo cleaned; exit\" TERM; kill -STOP $$' & "
                       "until grep -q '^State:.T' /proc/$!/status; do :; done; echo $! ready; wait";
    ewt_assert_contains(expect_ended(*state, line, 10000), "cleaned");
}

static void terminate_kills_members_that_ignore_term(void **state)
{
    expect_ended(*state, "trap '' TERM; setsid " MEMBER " & sleep 20", 20);
    expect_ended(*state, "trap '' TERM; " MEMBER, EW_NONE);
}

static void terminate_catches_members_that_keep_forking(void **state)
{
    ewt *t = *state;
    const char *const *argv = EWT_LIST(ewt_child(t, "unruly"), "hop");
    ew_process *process = ewt_spawn(t, EW_ARGS(ew_spawn_args, .argv = argv, .grace_ms = 20), NULL);
    ewt_await_output(t, process, "ready");
    assert_int_equal(ewt_terminate(t, process)->signal, SIGKILL);
}

static void cleanup_that_term_starts_runs_undisturbed(void **state)
{
    const char *line = "trap 'sh -c \"sleep 0.05; echo cleaned\"; exit' TERM; "
                       "sh -c 'echo $$ ready; exec sleep 20' & wait";
    ewt_assert_contains(expect_ended(*state, line, EWT_ENDLESS_GRACE), "cleaned");
}

static void repeating_terminate_changes_nothing(void **state)
{
    ewt *t = *state;
    const char *const *argv = EWT_LIST(ewt_child(t, "unruly"), "terms");
    ew_process *process =
        ewt_spawn(t, EW_ARGS(ew_spawn_args, .argv = argv, .grace_ms = EWT_ENDLESS_GRACE), NULL);
    ewt_await_output(t, process, "ready");
    ew_op *first = ewt_keep(t, ew_process_terminate(process, NULL));
    ewt_await_output(t, process, "term\nterm\n");
    ewt_fails(t, ew_process_terminate(process, ewt_token(t, 30)), EW_TIMED_OUT);
    assert_false(ew_op_settled(first));
    ewt_ok(t, ew_process_signal(process, SIGKILL, EW_SIGNAL_RANGE, NULL));
    const ew_status *status = ew_op_status(ewt_ok(t, first));
    ew_status again = *ewt_terminate(t, process);
    again.denials = status->denials; /* each result has its own copy of the list */
    assert_memory_equal(&again, status, sizeof again);
    assert_string_equal(ewt_output(t, process, EW_STDOUT), "ready\nterm\nterm\n");
}

static void a_timeout_ends_the_range_and_is_reported(void **state)
{
    ewt *t = *state;
    const ew_status *status =
        ewt_finish(t, ewt_spawn(t, EWT_SH("sleep 20", .timeout_ms = 20), NULL));
    assert_true(status->timed_out && status->signal == SIGTERM);
    status = ewt_finish(t, ewt_spawn(t, EWT_SH("", .timeout_ms = UINT64_MAX), NULL));
    assert_true(!status->timed_out && status->exit_code == 0);
}

static void a_signal_goes_to_the_root_or_to_the_range(void **state)
{
    ewt *t = *state;
    ew_process *process = ewt_spawn(
        t, EWT_SH("setsid " MEMBER " & exec sleep 20", .lifetime = EW_LIFETIME_HANDLE), NULL);
    int32_t member = ewt_pid_in(ewt_await_output(t, process, "ready"));
    ewt_fails(t, ew_process_signal(process, 65, EW_SIGNAL_ROOT, NULL), EW_INVALID);
    ewt_ok(t, ew_process_signal(process, SIGUSR2, EW_SIGNAL_ROOT, NULL));
    assert_int_equal(ewt_event(t, process, EW_EVENT_EXIT)->signal, SIGUSR2);
    ewt_fails(t, ew_process_signal(process, SIGUSR2, EW_SIGNAL_ROOT, NULL), EW_NOT_FOUND);
    assert_false(ewt_gone(t, member));
    ewt_ok(t, ew_process_signal(process, SIGUSR2, EW_SIGNAL_RANGE, NULL));
    ewt_await_gone(t, member);
    assert_null(strstr(ewt_output(t, process, EW_STDOUT), "survived"));
    ewt_terminate(t, process);
    ewt_fails(t, ew_process_signal(process, SIGUSR2, EW_SIGNAL_RANGE, NULL), EW_NOT_FOUND);
}

static void members_are_listed_by_pid_and_name(void **state)
{
    ewt *t = *state;
    int32_t root;
    ewt_sh(t, "cp /bin/sh 'a) S 1 (b'");
    const char *line = "exec 3<&0; setsid './a) S 1 (b' -c 'echo $$ ready; read x <&3' & wait";
    ew_process *process = ewt_spawn(t, EWT_SH(line, .stdin_mode = EW_STDIO_STREAM), &root);
    int32_t member = ewt_pid_in(ewt_await_output(t, process, "ready"));
    const ew_members *list = ew_op_members(ewt_ok(t, ew_process_members(process, NULL)));
    assert_int_equal(list->count, 2);
    assert_int_equal(list->members[0]->pid, root);
    assert_string_equal(list->members[0]->name, "sh");
    assert_int_equal(list->members[1]->pid, member);
    assert_string_equal(list->members[1]->name, "a) S 1 (b");
    ewt_terminate(t, process);
    assert_int_equal(ew_op_members(ewt_ok(t, ew_process_members(process, NULL)))->count, 0);
}

static void closing_the_handle_ends_leftovers_that_were_kept(void **state)
{
    ewt *t = *state;
    const char *line = "setsid sh -c 'echo $$ ready; sleep 20; : >survived' &";
    ew_process *process = ewt_spawn(t, EWT_SH(line, .lifetime = EW_LIFETIME_HANDLE), NULL);
    int32_t member = ewt_pid_in(ewt_await_output(t, process, "ready"));
    ewt_event(t, process, EW_EVENT_EXIT);
    ewt_drop(t, process);
    ewt_await_gone(t, member);
    assert_false(ewt_exists(t, "survived"));
}

static void a_token_does_not_govern_a_published_process(void **state)
{
    ewt *t = *state;
    ew_cancel *token = ewt_token(t, 0);
    ew_op *spawn =
        ewt_ok(t, ew_spawn(t->world, EWT_SH("cat", .stdin_mode = EW_STDIO_STREAM), token));
    ew_process *cat = ewt_own(t, ew_op_take_process(spawn));
    ew_cancel_request(token);
    ewt_ok(t, ew_stream_write(ewt_stream(t, cat, EW_STDIN), "alive", 5, NULL));
    ewt_await_output(t, cat, "alive");
}

static void a_killed_keeper_gives_a_best_effort_and_an_unknown_outcome(void **state)
{
    ewt *t = *state;
    t->world = ewt_open(t, NULL);
    ew_process *process = ewt_spawn(t, EWT_SH("sleep 20 & echo $PPID $! ready; wait"), NULL);
    const char *pids = ewt_await_output(t, process, "ready");
    ew_op *wait = ewt_keep(t, ew_process_wait(process, EW_EVENT_EXIT, NULL));
    ewt_sh(t, "kill -KILL %d", ewt_pid_in(pids));
    ewt_fails(t, wait, EW_OUTCOME_UNKNOWN);
    ew_op *terminate = ewt_fails(t, ew_process_terminate(process, NULL), EW_OUTCOME_UNKNOWN);
    assert_int_equal(ew_op_effect(terminate), EW_EFFECT_UNKNOWN);
    assert_string_equal(ewt_output(t, process, EW_STDOUT), pids);
    /* It is init's to reap now, so it may stay a zombie. */
    ewt_sh(t, "timeout 10 sh -c 'while grep -qs ^State:.[RSDT] /proc/%d/status; do :; done'",
           ewt_pid_in(strchr(pids, ' ')));
    ewt_fails(t, ew_world_shutdown(t->world, NULL), EW_OUTCOME_UNKNOWN);
}

EWT_GROUP(processes_lifecycle, EWT_TEST(exit_gives_a_code_or_a_signal),
          EWT_TEST(leftovers_end_when_the_root_exits),
          EWT_TEST(exit_end_of_output_and_quiescence_are_three_events),
          EWT_TEST(a_leftover_that_keeps_writing_does_not_hold_up_the_roots_output),
          EWT_TEST(a_pipe_held_from_outside_the_range_still_ends),
          EWT_TEST(quiescence_gives_the_usage_of_the_whole_range),
          EWT_TEST(terminate_reaches_members_that_left_the_session_or_the_tree),
          EWT_TEST(terminate_reaches_a_child_of_a_second_thread),
          EWT_TEST(terminate_wakes_a_stopped_member_so_that_it_can_clean_up),
          EWT_TEST(terminate_kills_members_that_ignore_term),
          EWT_TEST(terminate_catches_members_that_keep_forking),
          EWT_TEST(cleanup_that_term_starts_runs_undisturbed),
          EWT_TEST(repeating_terminate_changes_nothing),
          EWT_TEST(a_timeout_ends_the_range_and_is_reported),
          EWT_TEST(a_signal_goes_to_the_root_or_to_the_range),
          EWT_TEST(members_are_listed_by_pid_and_name),
          EWT_TEST(closing_the_handle_ends_leftovers_that_were_kept),
          EWT_TEST(a_token_does_not_govern_a_published_process),
          EWT_TEST(a_killed_keeper_gives_a_best_effort_and_an_unknown_outcome));
