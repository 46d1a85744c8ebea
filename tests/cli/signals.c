/* Signals and job control, where the kind of world makes no difference or is the point. */
#include "support.h"

#include <signal.h>

static void a_background_job_is_not_stopped_and_reads_once_in_front(void **state)
{
    ewt *t = *state;
    const char *job = "\"$0\" run -- sh -c 'echo > up; read a; echo got $a' & read a < up; fg";
    ewt_sh(t, "mkfifo up");
    ew_process *terminal = ewt_terminal(
        t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("bash", "--norc", "-ic", job, EXECWORLD)), NULL);
    ewt_ok(t, ew_terminal_write(terminal, "this\n", 5, NULL));
    ewt_read_until(t, ewt_stream(t, terminal, EW_STDOUT), "got this");
    assert_int_equal(ewt_finish(t, terminal)->exit_code, 0);
}

static void an_ignored_hangup_stays_ignored(void **state)
{
    ewt *t = *state;
    ew_process *process = start(t, "trap '' HUP; exec ew run -- sh -c 'echo up; read a; exit 5'");
    ewt_read_until(t, ewt_stream(t, process, EW_STDOUT), "up\n");
    ewt_ok(t, ew_process_signal(process, SIGHUP, EW_SIGNAL_ROOT, NULL));
    ewt_ok(t, ew_stream_write(ewt_stream(t, process, EW_STDIN), "\n", 1, NULL));
    assert_int_equal(ewt_finish(t, process)->exit_code, 5);
}

static void a_later_signal_does_not_wait_for_the_cleanup(void **state)
{
    ewt *t = *state;
    ew_process *process = start(t, "exec ew run --grace 100 -- sh -c 'trap \"trap - TERM\" TERM;"
                                   " echo $$ > pid; echo up; sleep 60 & wait; exec sleep 60'");
    ewt_read_until(t, ewt_stream(t, process, EW_STDOUT), "up\n");
    ew_op *end;
    do {
        ewt_keep(t, ew_process_signal(process, SIGINT, EW_SIGNAL_ROOT, NULL));
        end = ewt_keep(t, ew_process_wait(process, EW_EVENT_EXIT, ewt_token(t, 100)));
    } while (ewt_wait(t, end) == EW_TIMED_OUT);
    assert_int_equal(ew_op_status(end)->exit_code, 130);
    assert_false(is_gone(t, "pid"));
}

/* The key reaches the whole foreground group, which the carrier must not be in. */
static void a_typed_ctrl_c_cleans_up_a_remote_world_too(void **state)
{
    ewt *t = *state;
    const char *program = "trap 'echo tidied; exit' TERM; echo $$ > pid; echo up; sleep 60 & wait";
    const char *carrier = "exec '" EXECWORLD "' serve";
    const char *const *argv = EWT_LIST(EXECWORLD, "--via", carrier, "run", "sh", "-c", program);
    ew_process *terminal = ewt_terminal(t, EW_ARGS(ew_spawn_args, .argv = argv), NULL);
    ew_stream *screen = ewt_stream(t, terminal, EW_STDOUT);
    ewt_read_until(t, screen, "up\r\n");
    ewt_ok(t, ew_terminal_write(terminal, "\003", 1, NULL));
    ewt_read_until(t, screen, "tidied\r\n");
    assert_int_equal(ewt_finish(t, terminal)->exit_code, 130);
}

static void a_server_that_is_killed_is_125_and_one_line(void **state)
{
    expect_error(*state,
                 "ew --via 'echo $$ > server; exec \"$EXECWORLD\" serve'"
                 " run -- sh -c 'kill -9 $(cat server); exec sleep 60'",
                 125, "execworld: ");
}

static void a_forward_ends_as_soon_as_its_link_is_lost(void **state)
{
    expect_error(*state,
                 "mkfifo up; { read -r port <up; kill -9 $(cat server); } &"
                 " ew --via 'echo $$ > server; exec \"$EXECWORLD\" serve' forward 0:./s >up",
                 1, "the world is gone");
}

EWT_GROUP(signals, EWT_TEST(a_forward_ends_as_soon_as_its_link_is_lost),
          EWT_TEST(a_background_job_is_not_stopped_and_reads_once_in_front),
          EWT_TEST(an_ignored_hangup_stays_ignored),
          EWT_TEST(a_later_signal_does_not_wait_for_the_cleanup),
          EWT_TEST(a_typed_ctrl_c_cleans_up_a_remote_world_too),
          EWT_TEST(a_server_that_is_killed_is_125_and_one_line));
