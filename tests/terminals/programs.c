/* Input wait for real programs. Root may inspect anything, so it repeats the tests as nobody. */
#include "helpers.h"

#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static ewt_tty start(ewt *t, const char *const *argv)
{
    const char *const *env =
        EWT_LIST(ewt_format(t, "HOME=%s", t->dir), "NODE_REPL_HISTORY=", "NODE_NO_WARNINGS=1");
    return ewt_tty_start(t, EW_ARGS(ew_spawn_args, .argv = argv, .env = env));
}

static void assert_stays_no(ewt_tty tty)
{
    ewt_fails(tty.t, ew_terminal_wait_input(tty.process, NULL, ewt_token(tty.t, 50)), EW_TIMED_OUT);
    assert_int_equal(ewt_tty_inspect(tty)->input_wait, EW_INPUT_NO);
}

static void bash_and_what_it_runs_wait_for_input(void **state)
{
    ewt_tty tty = ewt_tty_bash(*state);
    const ew_terminal_state *seen = ewt_tty_wait_input(tty);
    assert_string_equal(seen->program, "bash");
    assert_false(seen->canonical);

    ewt_tty_type(tty, "read x\n");
    seen = ewt_tty_wait_input(tty);
    assert_true(seen->evidence == EW_EVIDENCE_READ && seen->canonical && seen->group == tty.pid);

    ewt_tty_type(tty, "\n");
    ewt_tty_wait_input(tty);
    ewt_tty_type(tty, "cat\n");
    seen = ewt_tty_wait_input(tty);
    assert_string_equal(seen->program, "cat");
    assert_int_equal(seen->evidence, EW_EVIDENCE_READ);
}

static void sleepers_and_busy_loops_do_not_wait_for_input(void **state)
{
    const char *const lines[] = {"sleep 20\n", "sleep 20 | cat\n", "while :; do :; done\n"};
    for (size_t i = 0; i < sizeof lines / sizeof lines[0]; i++) {
        ewt_tty tty = ewt_tty_bash(*state);
        ewt_tty_type(tty, lines[i]);
        assert_stays_no(tty);
        ewt_drop(tty.t, tty.process);
    }
}

static void the_python_repl_waits_between_statements_only(void **state)
{
    ewt_tty tty = start(*state, EWT_LIST("python3", "-q"));
    ewt_tty_expect(tty, ">>> ");
    ewt_tty_wait_input(tty);
    ewt_tty_type(tty, "import time; time.sleep(20)\r");
    assert_stays_no(tty);
}

static void the_node_repl_waits_by_polling(void **state)
{
    ewt_tty tty = start(*state, EWT_LIST("node"));
    ewt_tty_expect(tty, "> ");
    assert_int_equal(ewt_tty_wait_input(tty)->evidence, EW_EVIDENCE_POLL);
    ewt_tty_type(tty, "for (const end = Date.now() + 20000; Date.now() < end;);\r");
    assert_stays_no(tty);
    ewt_ok(tty.t, ew_process_signal(tty.process, SIGKILL, EW_SIGNAL_RANGE, NULL));
}

static void a_password_prompt_waits_with_echo_off(void **state)
{
    ewt_tty tty = start(
        *state, EWT_LIST("python3", "-c", "import getpass; print(len(getpass.getpass()), 'long')"));
    const ew_terminal_state *seen = ewt_tty_wait_input(tty);
    assert_true(seen->canonical && !seen->echo);
    ewt_tty_type(tty, "swordfish\n");
    assert_string_equal(ewt_read_all(tty.t, tty.output, NULL), "Password: \r\n9 long\r\n");
}

static void a_poll_that_was_stopped_and_continued_is_not_taken_for_no(void **state)
{
    ewt_tty tty = start(*state, EWT_LIST(ewt_child(*state, "waiter"), "poll"));
    ewt_tty_wait_input(tty);
    ewt_ok(tty.t, ew_terminal_signal(tty.process, SIGSTOP, NULL));
    ewt_await_state(tty.t, tty.pid, 'T');
    ewt_ok(tty.t, ew_terminal_signal(tty.process, SIGCONT, NULL));
    ewt_await_state(tty.t, tty.pid, 'S');
    assert_int_not_equal(ewt_tty_inspect(tty)->input_wait, EW_INPUT_NO);
}

static void a_pipeline_that_has_lost_its_leader_is_still_seen_and_signalled(void **state)
{
    ewt_tty tty = ewt_tty_bash(*state);
    ewt_tty_type(tty, "true | cat - /dev/tty\n");
    ewt_await_gone(tty.t, ewt_tty_wait_input(tty)->group);
    const ew_terminal_state *seen = ewt_tty_wait_input(tty);
    assert_string_equal(seen->program, "cat");
    ew_op *signal = ewt_ok(tty.t, ew_terminal_signal(tty.process, SIGTERM, NULL));
    assert_int_equal(ew_op_signalled(signal)->group, seen->group);
    assert_string_equal(ewt_tty_wait_input(tty)->program, "bash");
}

static void a_reader_is_found_among_hundreds_of_processes(void **state)
{
    ewt_tty tty = ewt_tty_sh(*state, "for i in $(seq 300); do sleep 60 & done; cat; exit");
    assert_int_equal(ewt_tty_wait_input(tty)->evidence, EW_EVIDENCE_READ);
}

static void a_poll_too_long_to_examine_is_unknown(void **state)
{
    ewt *t = *state;
    for (int place = 4096; place <= 4097; place++) {
        ewt_tty tty = ewt_tty_sh(t, ewt_format(t, "ulimit -n 5000; POLL_PLACE=%d exec '%s' poll",
                                               place, ewt_child(t, "waiter")));
        ewt_tty_expect(tty, "now");
        ewt_await_state(t, tty.pid, 'S');
        assert_int_equal(ewt_tty_inspect(tty)->input_wait,
                         place == 4096 ? EW_INPUT_YES : EW_INPUT_UNKNOWN);
    }
}

/* After each line the program waits for its control channel, so any yes would be the old one. */
static void there_is_never_a_stale_yes_just_after_a_write(void **state)
{
    ewt *t = *state;
    const char *script = "stty -echo; while read x; do read _ <&7; done";
    ewt_tty tty = ewt_tty_start(
        t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", script), .control = 1));
    ew_stream *control = ewt_stream(t, tty.process, EW_CONTROL);
    for (int i = 0; i < 300; i++) {
        ewt_tty_wait_input(tty);
        ewt_keep(t, ew_terminal_write(tty.process, "\n", 1, NULL));
        assert_int_equal(ewt_tty_inspect(tty)->input_wait, EW_INPUT_NO);
        ewt_ok(t, ew_stream_write(control, "\n", 1, NULL));
    }
}

EWT_GROUP(programs, EWT_TEST(bash_and_what_it_runs_wait_for_input),
          EWT_TEST(sleepers_and_busy_loops_do_not_wait_for_input),
          EWT_TEST(the_python_repl_waits_between_statements_only),
          EWT_TEST(the_node_repl_waits_by_polling), EWT_TEST(a_password_prompt_waits_with_echo_off),
          EWT_TEST(a_poll_that_was_stopped_and_continued_is_not_taken_for_no),
          EWT_TEST(a_pipeline_that_has_lost_its_leader_is_still_seen_and_signalled),
          EWT_TEST(a_reader_is_found_among_hundreds_of_processes),
          EWT_TEST(a_poll_too_long_to_examine_is_unknown),
          EWT_TEST(there_is_never_a_stale_yes_just_after_a_write));

/* Changing user makes a process undumpable, and root's PATH may lead where nobody cannot go. */
static bool become_nobody(void)
{
    const uid_t nobody = 65534;
    char path[8192];
    snprintf(path, sizeof path, "/usr/bin:/bin:%s", getenv("PATH") ? getenv("PATH") : "");
    return setgroups(0, NULL) == 0 && setgid(nobody) == 0 && setuid(nobody) == 0 &&
           prctl(PR_SET_DUMPABLE, 1) == 0 && chdir("/") == 0 && setenv("PATH", path, 1) == 0 &&
           unsetenv("TMPDIR") == 0;
}

int main(int argc, char **argv)
{
    if (geteuid() == 0) {
        pid_t child = fork();
        if (child == 0 && !become_nobody()) {
            perror("become nobody");
            return 1;
        }
        int status = 0;
        if (child != 0 && (child < 0 || waitpid(child, &status, 0) != child || status != 0))
            return 1;
    }
    return ewt_main(argc, argv, (const ewt_group *const[]){&ewt_group_programs, NULL});
}
