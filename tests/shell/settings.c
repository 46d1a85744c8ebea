/* Nothing that a command sets, or that is inherited, wedges the shell or shows its wrapper. */
#include "helpers.h"

#include <string.h>

static const char *long_command(ewt *t)
{
    return ewt_format(t, "wc -c <<<ok; false && true #%0*d", 70000, 0);
}

static void an_idle_timeout_never_ends_the_shell(void **state)
{
    ewt *t = *state;
    ew_shell *inherited = open_shell(t, EW_ARGS(ew_shell_args, .env = EWT_LIST("TMOUT=1")));
    ew_shell *set = open_shell(t, NULL);
    assert_run(t, set, "TMOUT=1", 0, "");
    assert_run(t, open_shell(t, NULL), "sleep 1.2", 0, "");
    assert_run(t, inherited, "echo \"[$TMOUT]\"", 0, "[]\n");
    assert_run(t, set, "echo $TMOUT", 0, "1\n");
}

static void a_long_command_needs_no_temporary_file(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    assert_run(t, shell, "ulimit -f 1; set -e", 0, "");
    assert_run(t, shell, long_command(t), 1, "3\n");
    assert_run(t, shell, ewt_format(t, "echo $?; ls /proc/self/fd | cat #%0*d", 70000, 0), 0,
               "1\n0\n1\n2\n3\n");
}

static void a_command_that_cannot_be_delivered_says_why(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    /* At this level every here-string is a file. */
    assert_run(t, shell, "BASH_COMPAT=44; trap '' XFSZ; ulimit -f 0", 0, "");
    const ew_shell_reply *reply = run_until(t, shell, "echo ran", EW_SHELL_DONE);
    ewt_assert_contains(reply->output, "cannot create temp file");
    assert_int_equal(reply->exit_code, 1);
}

static void low_descriptors_are_the_commands_and_none_is_inherited(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    assert_run(t, shell, "ls /proc/self/fd | cat", 0, "0\n1\n2\n3\n");
    assert_run(t, shell, "exec 7>a 10>lock 11>&10 12>&10; flock 10; exec 11>&- 12>&-", 0, "");
    assert_run(t, shell, "echo kept >&7; flock -n lock true", 1, "");
    assert_run(t, shell, "exec 10>&-; flock -n lock cat a", 0, "kept\n");
}

static void an_inherited_descriptor_limit_allows_opening_and_restarting(void **state)
{
    static const int limits[] = {20, 128, 1024};
    ewt *t = *state;
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        const char *program = ewt_put(
            t, "limited", ewt_format(t, "#!/bin/sh\nulimit -n %d; exec bash \"$@\"\n", limits[i]));
        ewt_sh(t, "chmod +x limited");
        ew_shell *shell = open_shell(t, EW_ARGS(ew_shell_args, .program = program, .restart = 1));
        assert_run(t, shell, "export A=kept; exit 3", 3, "");
        assert_run(t, shell, "echo $A; ulimit -n", 0, ewt_format(t, "kept\n%d\n", limits[i]));
        ewt_drop(t, shell);
    }
}

static void the_shell_works_under_these_settings(void **state)
{
    static const char *const settings[] = {"shopt -u interactive_comments",
                                           "FUNCNEST=1",
                                           "enable -n echo printf read source trap :",
                                           "set -ak",
                                           "ulimit -n 64",
                                           "ulimit -n 20",
                                           "trap 'echo no' ERR; set -E",
                                           "alias '{'=false exec=false",
                                           "readonly PS1; set -to posix",
                                           "set -u; unset $(compgen -v __ew_) 2>&- || :"};
    ewt *t = *state;
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        ew_shell *shell = open_shell(t, NULL);
        assert_run(t, shell, settings[i], 0, "");
        assert_run(t, shell, "env | grep __ew; echo ok; return 9", 9, i == 6 ? "no\nok\n" : "ok\n");
        run_until(t, shell, "cat", EW_SHELL_WAITING);
        assert_done(t, start_send(t, shell, "\004", NULL), 0, "");
        assert_run(t, shell, "[[ -o posix ]] || echo no", 0,
                   strstr(settings[i], "posix") ? "" : "no\n");
        ewt_drop(t, shell);
    }
}

static void a_bash_that_cannot_go_on_exits_and_says_why(void **state)
{
    static const char *const cases[][2] = {
        {"set -r", "restricted"},
        {"ulimit -n 12", "descriptors"},
        {"readonly IFS; set -o posix", "locked a variable"},
        {"builtin() { :; }", "builtins"},
        {"enable -n enable echo", "builtins"},
        {"shopt -s extdebug; trap false DEBUG", "builtins"},
        {"for fd in {3..254}; do eval \"exec $fd>&-\"; done", "closed its descriptors"}};
    ewt *t = *state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ew_shell *shell = open_shell(t, NULL);
        const char *output = run_until(t, shell, cases[i][0], EW_SHELL_EXITED)->output;
        ewt_assert_contains(output, "bash cannot go on");
        ewt_assert_contains(output, cases[i][1]);
        assert_null(strstr(output, "__ew"));
    }
}

static void traces_show_the_command_alone(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    assert_run(t, shell, "trap 'echo \"[$BASH_COMMAND]\"' DEBUG; false", 1, "[false]\n");
    assert_run(t, shell, "exec 5>trace; BASH_XTRACEFD=5; set -x; echo a", 0, "a\n");
    assert_run(t, shell, "false", 1, "");
    assert_run(t, shell, "set +x; unset BASH_XTRACEFD", 0, "");
    assert_string_equal(ewt_get(t, "trace", NULL), "++ echo a\n++ false\n++ set +x\n");
    assert_run(t, shell, "echo \"[$BASH_XTRACEFD]\"; history", 0, "[]\n");
}

static void raw_mode_ends_with_the_command(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    const ew_shell_send_args *enter =
        EW_ARGS(ew_shell_send_args, .text = "a", .keys = EWT_LIST("Enter"));
    assert_run(t, shell, "stty raw -echo", 0, "");
    assert_true(run_until(t, shell, "cat", EW_SHELL_WAITING)->echo);
    assert_string_equal(expect(t, ew_shell_send(shell, enter, NULL), EW_SHELL_WAITING)->output,
                        "a\na\n");
    assert_int_equal(send_until(t, shell, "\003", EW_SHELL_DONE)->exit_code, 130);
    assert_run(t, shell, "stty -echo", 0, "");
    assert_false(run_until(t, shell, "cat", EW_SHELL_WAITING)->echo);
}

static void a_bash_that_is_too_old_is_refused_by_name(void **state)
{
    ewt *t = *state;
    const char *old =
        ewt_put(t, "old", "#!/bin/bash\nBASH_VERSION='3.2.57(1)-release'; eval \"${@: -1}\"\n");
    ewt_sh(t, "chmod +x old");
    ew_op *open = start_opening(t, EW_ARGS(ew_shell_args, .program = old), NULL);
    ewt_assert_contains(ew_op_message(ewt_fails(t, open, EW_UNSUPPORTED)),
                        "4.4 or later, and this is 3.2.57");
}

EWT_GROUP(settings, EWT_TEST(an_idle_timeout_never_ends_the_shell),
          EWT_TEST(a_long_command_needs_no_temporary_file),
          EWT_TEST(a_command_that_cannot_be_delivered_says_why),
          EWT_TEST(low_descriptors_are_the_commands_and_none_is_inherited),
          EWT_TEST(an_inherited_descriptor_limit_allows_opening_and_restarting),
          EWT_TEST(the_shell_works_under_these_settings),
          EWT_TEST(a_bash_that_cannot_go_on_exits_and_says_why),
          EWT_TEST(traces_show_the_command_alone), EWT_TEST(raw_mode_ends_with_the_command),
          EWT_TEST(a_bash_that_is_too_old_is_refused_by_name));
