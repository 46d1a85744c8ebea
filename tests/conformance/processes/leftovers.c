/* What becomes of the processes that outlive the root. */
#include "helpers.h"

enum {
    ROUNDS = 5 /* the root's exit races with the start of its leftovers */
};

static const ew_run_result *run_bash(ewt *t, const char *line, int64_t grace_ms)
{
    const ew_spawn_args *spawn = EW_ARGS(ew_spawn_args, .grace_ms = grace_ms);
    const ew_run_args *args =
        EW_ARGS(ew_run_args, .argv = EWT_LIST("bash", "-c", line), .cwd = t->dir, .spawn = spawn);
    return ew_op_run(ewt_ok(t, ew_run(t->world, args, NULL)));
}

static void a_leftover_that_reads_a_pipe_gets_to_finish(void **state)
{
    ewt *t = *state;
    for (int round = 0; round < ROUNDS; round++) {
        const ew_run_result *result =
            run_bash(t, "exec > >(tee log); echo hello", EWT_ENDLESS_GRACE);
        assert_string_equal(result->out->data, "hello\n");
        assert_string_equal(ewt_get(t, "log", NULL), "hello\n");
        assert_int_equal(result->status->leftovers, 0);
    }
}

static void the_status_counts_the_leftovers_that_were_ended(void **state)
{
    ewt *t = *state;
    const char *line = "exec > >(cat); sleep 60 & setsid sleep 60 & echo hi";
    const ew_run_result *result = run_bash(t, line, EWT_ENDLESS_GRACE);
    assert_string_equal(result->out->data, "hi\n");
    assert_int_equal(result->status->leftovers, 2);
    assert_int_equal(run_bash(t, "sleep 60 &", EW_NONE)->status->leftovers, 1);
    assert_int_equal(run_bash(t, "true", 0)->status->leftovers, 0);

    ew_process *kept = ewt_spawn(t, EWT_SH("sleep 60 &", .lifetime = EW_LIFETIME_HANDLE), NULL);
    ewt_event(t, kept, EW_EVENT_EXIT);
    assert_int_equal(ewt_terminate(t, kept)->leftovers, 1);
    assert_int_equal(ewt_terminate(t, ewt_spawn(t, EWT_SH("sleep 60; :"), NULL))->leftovers, 0);
}

static void every_way_of_feeding_a_leftover_is_waited_for(void **state)
{
    ewt *t = *state;
    static const char *const lines[] = {
        "seq 20000 > >(gzip >o.gz)",
        "seq 20000 > >(sort -r | sort -n | gzip >o.gz)",
        "seq 20000 > >(cat >o; sleep 0.02 </dev/null; gzip o </dev/null)",
        "mkfifo p; gzip <p >o.gz & seq 20000 >p",
        /* The first of a pipeline has closed its input, or had none, and is still writing. */
        "mkfifo r; sort -n r | gzip >o.gz & seq 20000 >r",
        "seq 20000 | (sleep 0.05; gzip >o.gz) &",
        "mkfifo q; (exec 3<q; sort -n <&3 >o; gzip o) & seq 20000 >q",
        /* The pipe ends only once the job that inherited it has been ended. */
        "exec > >(gzip >o.gz); sleep 60 & seq 20000",
    };
    for (size_t i = 0; i < sizeof lines / sizeof lines[0]; i++) {
        run_bash(t, lines[i], EWT_ENDLESS_GRACE);
        if (ewt_sh_status(t, "test \"$(gunzip <o.gz)\" = \"$(seq 20000)\" && rm o.gz") != 0)
            fail_msg("lost the output of: %s", lines[i]);
    }
}

static void a_leftover_that_only_inherited_the_roots_stdin_is_not_waited_for(void **state)
{
    const ew_spawn_args *args =
        EWT_SH("exec 3<&0; (sleep 20; echo late) <&3 & echo hi", .input = "x", .input_length = 1,
               .grace_ms = EWT_ENDLESS_GRACE);
    assert_string_equal(ewt_stdout_of(*state, args), "hi\n");
}

static void a_reader_that_does_not_finish_is_ended_within_the_grace(void **state)
{
    const char *line = "trap '' TERM; : | (sleep 20; echo late) & echo hi";
    assert_string_equal(run_bash(*state, line, 50)->out->data, "hi\n");
}

static void terminate_does_not_wait_for_readers(void **state)
{
    ewt *t = *state;
    const char *line = "(trap : TERM; : | sh -c 'trap \"echo asked; exit\" TERM; echo >ready; "
                       "sleep 20 & wait') & read x <ready";
    ewt_sh(t, "mkfifo ready");
    ew_process *process = ewt_spawn(t, EWT_SH(line, .grace_ms = EWT_ENDLESS_GRACE), NULL);
    ewt_event(t, process, EW_EVENT_EXIT);
    ewt_fails(t, ew_process_wait(process, EW_EVENT_QUIESCENT, ewt_token(t, 30)), EW_TIMED_OUT);
    ewt_terminate(t, process);
    assert_string_equal(ewt_output(t, process, EW_STDOUT), "asked\n");
}

EWT_GROUP(processes_leftovers, EWT_TEST(a_leftover_that_reads_a_pipe_gets_to_finish),
          EWT_TEST(the_status_counts_the_leftovers_that_were_ended),
          EWT_TEST(every_way_of_feeding_a_leftover_is_waited_for),
          EWT_TEST(a_leftover_that_only_inherited_the_roots_stdin_is_not_waited_for),
          EWT_TEST(a_reader_that_does_not_finish_is_ended_within_the_grace),
          EWT_TEST(terminate_does_not_wait_for_readers));
