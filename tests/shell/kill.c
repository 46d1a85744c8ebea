/* Ending a command that does not want to end. */
#include "helpers.h"

#include <stdlib.h>
#include <string.h>

static int32_t pid_in(ewt *t, const char *name)
{
    return (int32_t)strtol(ewt_get(t, name, NULL), NULL, 10);
}

static const char *assert_killed(ewt *t, ew_shell *shell)
{
    const ew_shell_reply *reply = expect(t, ew_shell_kill(shell, NULL, NULL), EW_SHELL_DONE);
    assert_int_equal(reply->exit_code, 137);
    return reply->output;
}

static void a_kill_ends_the_whole_command_whatever_it_ignores(void **state)
{
    static const char *const commands[] = {
        "sh -c 'trap \"\" INT TERM HUP; echo up; exec sleep 90'",
        "trap '' INT; echo up; sleep 90",
        "trap '' INT; echo up; while ((SECONDS < 90)); do :; done",
        "trap : INT; echo up; while ((SECONDS < 90)); do sleep 1; done",
        "f() { x=$(trap '' INT TERM; echo up >&2; sleep 90); }; f",
        "sleep 90 & echo up; wait",
        "echo up; : <fifo",
        "echo up; sleep 90 | sleep 90",
        "set -e; echo up; sleep 90"};
    ewt *t = *state;
    ewt_sh(t, "mkfifo fifo");
    ew_shell *shell = open_shell(t, NULL);
    assert_run(t, shell, "A=kept", 0, "");
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        run_until_output(t, shell, ewt_format(t, "%s; echo after\necho after", commands[i]),
                         "up\n");
        assert_null(strstr(assert_killed(t, shell), "after"));
        assert_run(t, shell, "echo $? $A", 0, "137 kept\n");
    }
    run_until(t, shell, "read x; echo after", EW_SHELL_WAITING);
    assert_string_equal(assert_killed(t, shell), "");
    assert_done(t, ew_shell_kill(shell, NULL, NULL), 137, "");
}

static void a_kill_takes_the_commands_daemons_and_spares_earlier_jobs(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo go born");
    ew_shell *shell = open_shell(t, NULL);
    assert_run(t, shell,
               "sleep 90 & echo $! >job; (setsid sleep 90 & echo $! >daemon);"
               " sh -c 'read x <go; (sleep 90 & echo $! >orphan); echo >born; exec sleep 90' &",
               0, "");
    run_until_output(t, shell,
                     "echo >go; read x <born; sleep 90 & echo $! >new_job;"
                     " (setsid sleep 90 & echo $! >new_daemon); echo up; sleep 90",
                     "up\n");
    assert_killed(t, shell);
    for (const char *const *name = EWT_LIST("new_job", "new_daemon"); *name; name++)
        ewt_await_gone(t, pid_in(t, *name));
    for (const char *const *name = EWT_LIST("job", "daemon", "orphan"); *name; name++)
        assert_false(ewt_gone(t, pid_in(t, *name)));
}

static void a_kill_can_end_a_pending_turn_first(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    ew_op *run = start_run(t, shell, "sleep 90", NULL);
    ewt_fails(t, ew_shell_kill(shell, NULL, NULL), EW_BUSY);
    ew_op *kill = ew_shell_kill(shell, EW_ARGS(ew_shell_wait_args, .preempt = 1), NULL);
    assert_int_equal(expect(t, kill, EW_SHELL_DONE)->exit_code, 137);
    expect(t, run, EW_SHELL_RUNNING);
}

static void a_kill_of_what_replaced_bash_ends_the_shell(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    run_until(t, shell, "exec cat", EW_SHELL_WAITING);
    expect(t, ew_shell_kill(shell, NULL, NULL), EW_SHELL_EXITED);
}

static void one_interrupt_ends_a_loop_of_short_programs(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    for (int round = 0; round < 30; round++) {
        run_until_output(t, shell, "echo up; while ((SECONDS < 90)); do /bin/true; done", "up\n");
        assert_int_equal(expect(t, ew_shell_interrupt(shell, NULL, NULL), EW_SHELL_DONE)->exit_code,
                         130);
    }
}

EWT_GROUP(kill, EWT_TEST(a_kill_ends_the_whole_command_whatever_it_ignores),
          EWT_TEST(a_kill_takes_the_commands_daemons_and_spares_earlier_jobs),
          EWT_TEST(a_kill_can_end_a_pending_turn_first),
          EWT_TEST(a_kill_of_what_replaced_bash_ends_the_shell),
          EWT_TEST(one_interrupt_ends_a_loop_of_short_programs));
