/* Commands that run to their end: what carries over, and what cannot confuse the shell. */
#include "helpers.h"

#include <stdlib.h>
#include <string.h>

static void a_command_gives_its_status_output_and_cwd(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    assert_run(t, shell, "true", 0, "");
    assert_run(t, shell, "printf a; echo b >&2; (exit 7)", 7, "ab\n");
    assert_run(t, shell, "echo $?", 0, "7\n");
    assert_run(t, shell, "printf '\\033[31mred\\033[m'", 0, "red");
    const char *odd = ewt_mkdir(t, "a b\n\xFF' \\c\\0\\\\n&%s\\");
    static const char *const entries[] = {"cd a*", "shopt -u patsub_replacement", "BASH_COMPAT=42",
                                          "shopt -s xpg_echo", "set -o posix"};
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
        assert_string_equal(run_until(t, shell, entries[i], EW_SHELL_DONE)->cwd, odd);
}

static void state_carries_over_between_commands(void **state)
{
    ewt *t = *state;
    ewt_mkdir(t, "sub");
    ew_shell *shell = open_shell(t, NULL);
    assert_run(t, shell, "cd sub; export A=1; declare -A B=([k]=2); set -- p q", 0, "");
    assert_run(t, shell, "f() { echo \"f $1\"; }; alias g='f g'; exec 3>out", 0, "");
    assert_run(t, shell, "sh -c 'echo $A'; echo ${B[k]} $2 ${PWD##*/}; f x; g; echo kept >&3", 0,
               "1\n2 q sub\nf x\nf g\n");
    assert_string_equal(ewt_get(t, "sub/out", NULL), "kept\n");
}

static void an_activated_virtualenv_carries_over(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    assert_run(t, shell, "python3 -m venv --without-pip env && . env/bin/activate", 0, "");
    assert_run(t, shell, "python -c 'import sys; print(sys.prefix)'", 0,
               ewt_format(t, "%s/env\n", t->dir));
    assert_run(t, shell, "deactivate; echo \"[$VIRTUAL_ENV]\"", 0, "[]\n");
}

static void any_text_is_a_command_and_nothing_more(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    assert_run(t, shell, "cat <<Q\nv\nQ", 0, "v\n");
    assert_run(t, shell, "echo 'a\tb' \"hi!\" !! '\xC3\xA9\\n'", 0, "a\tb hi! !! \xC3\xA9\\n\n");
    assert_run(t, shell, "printf %s '\003\004\032' | wc -c", 0, "3\n");
    assert_run(t, shell, "", 0, "");
    assert_run(t, shell, "# it's a comment", 0, "");
    assert_run(t, shell, "echo a\\", 0, "a\n");
    assert_run(t, shell, "return 4; echo no", 4, "");
}

static void an_unfinished_command_is_a_syntax_error_at_once(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    for (const char *const *command = EWT_LIST("echo \"open", "echo $(", "if true; then", "a |");
         *command; command++) {
        const ew_shell_reply *reply = run_until(t, shell, *command, EW_SHELL_DONE);
        assert_int_equal(reply->exit_code, 2);
        ewt_assert_contains(reply->output, "unexpected");
        assert_run(t, shell, "echo next", 0, "next\n");
    }
}

static void a_command_of_a_mebibyte_runs_whole(void **state)
{
    enum {
        SIZE = 1024 * 1024
    };
    ewt *t = *state;
    char *filler = memset(ewt_alloc(t, SIZE + 1), 'x', SIZE);
    for (size_t at = 63; at < SIZE; at += 64)
        filler[at] = '\n';
    assert_run(t, open_shell(t, NULL), ewt_format(t, "wc -c <<Q\n%sQ", filler), 0, "1048576\n");
}

static void no_setting_hangs_the_shell_or_loses_a_status(void **state)
{
    static const char *const settings[] = {
        "PS1='$(cat)' PS2='$(cat)' PS0=x; shopt -s promptvars",
        "PROMPT_COMMAND='echo prompt; cat'",
        "exec 2>&1",
        "exec </dev/null 2>/dev/null",
        "set -u",
        "set -o vi",
        "set -H -o history",
        "set -aC +m",
        "IFS=0123456789",
        "PATH=/nowhere",
        "break 2>&-",
        "printf() { :; }; read() { :; }; source() { :; }; alias builtin=false",
        "unset -f __ew_report @ 2>&-; unset PWD",
        "trap 'echo no' INT; trap '' PIPE",
        "command -p stty -opost",
        "command -p stty opost ocrnl onocr",
        "shopt -s xpg_echo",
        "set -o posix",
    };
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        assert_string_equal(run_until(t, shell, settings[i], EW_SHELL_DONE)->output, "");
        assert_run(t, shell, "echo ok; (exit 9)", 9, "ok\n");
    }
}

static void an_unbound_variable_is_a_status(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    assert_run(t, shell, "set -u; echo $nothing", 1, "bash: nothing: unbound variable\n");
    assert_run(t, shell, "kill -INT $$; echo no", 130, "");
    assert_run(t, shell, "echo $?", 0, "130\n");
}

static void redirected_output_and_tracing_show_nothing_of_the_wrapper(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    assert_run(t, shell, "set -x", 0, "");
    assert_run(t, shell, "echo a; set +x", 0, "++ echo a\na\n++ set +x\n");
    ewt_assert_contains(run_until(t, shell, "trap 'echo step' DEBUG; :", EW_SHELL_DONE)->output,
                        "step");
    assert_run(t, shell, "echo a", 0, "a\n");
    assert_run(t, shell, "exec >log", 0, "");
    assert_run(t, shell, "echo b; echo c >&2", 0, "c\n");
    assert_string_equal(ewt_get(t, "log", NULL), "b\n");
}

static void output_that_imitates_a_marker_settles_nothing(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    const ew_shell_reply *reply =
        run_until(t, shell,
                  "for n in 0 1 $_ $(set | tr -cs 0-9 ' '); do printf '\\033]7770;%s\\n' $n;"
                  " printf '\\0R%s 0 0 /\\0' $n >&244; done 2>&-; echo R0 0 0 /; read; (exit 3)",
                  EW_SHELL_WAITING);
    assert_string_equal(reply->output, "R0 0 0 /\n");
    assert_done(t, start_send(t, shell, "\n", NULL), 3, "\n");
}

static void all_output_comes_before_done(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    for (int i = 0; i < 50; i++) {
        const ew_shell_reply *reply = run_until(
            t, shell, ewt_format(t, "printf %%%dd %d", 1 + i * 400, i % 10), EW_SHELL_DONE);
        assert_int_equal(reply->output_length, 1 + i * 400);
    }
}

static void long_output_keeps_a_head_a_tail_and_scrollback_pages(void **state)
{
    ewt *t = *state;
    ew_shell *shell =
        open_shell(t, EW_ARGS(ew_shell_args, .head_bytes = 4, .scrollback_bytes = 18));
    const ew_shell_reply *reply = run_until(t, shell, "seq 20000", EW_SHELL_DONE);
    assert_string_equal(reply->output, "1\n2\n19998\n19999\n20000\n");
    assert_int_equal(reply->gap, 4);
    assert_int_equal(reply->dropped + reply->output_length, 108894);

    const ew_scrollback *page = ew_op_scrollback(
        ewt_ok(t, ew_shell_scrollback(
                      shell, EW_ARGS(ew_scrollback_args, .first_line = 1, .max_lines = 2), NULL)));
    assert_string_equal(page->text, "19998\n19999\n");
    assert_int_equal(page->first_line, 19998);
    assert_int_equal(page->total_lines, 20000);
    assert_int_equal(run_until(t, shell, "printf %22s", EW_SHELL_DONE)->dropped, 0);
    assert_int_equal(run_until(t, shell, "printf %23s", EW_SHELL_DONE)->dropped, 1);
}

static void cat_of_a_binary_file_harms_nothing(void **state)
{
    static const char ending[] = "\033[c\033[6n\033[>c\005\033[?1049h\033[2;3r\033(0\016\033]0;";
    enum {
        SIZE = 100000
    };
    ewt *t = *state;
    char *bytes = ewt_alloc(t, SIZE);
    unsigned seed = 6;
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = (char)(rand_r(&seed) % 4 ? rand_r(&seed) : "\033[;1c6n"[rand_r(&seed) % 7]);
    memcpy(bytes + SIZE - sizeof ending, ending, sizeof ending);
    ewt_put_bytes(t, "binary", bytes, SIZE);

    ew_shell *shell = open_shell(t, NULL);
    assert_int_equal(run_until(t, shell, "cat binary", EW_SHELL_DONE)->exit_code, 0);
    assert_run(t, shell, "printf '\\033[H\\033[J'; echo quick", 0, "quick\n");
    assert_memory_equal(screen_text(t, shell), "quick\n\n", 7);
    assert_string_equal(run_until(t, shell, "read -n1 x; echo \"[$x]\"", EW_SHELL_WAITING)->output,
                        "");
    assert_done(t, start_send(t, shell, "y", NULL), 0, "y[y]\n");
}

static void the_terminal_has_a_name_a_type_and_a_size(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, EW_ARGS(ew_shell_args, .rows = 10, .columns = 50));
    assert_run(t, shell, "tty | tr -d 0-9; echo $TERM; stty size", 0,
               "/dev/pts/\nscreen-256color\n10 50\n");
    ewt_ok(t, ew_shell_resize(shell, 2, 1000, NULL));
    assert_run(t, shell, "stty size", 0, "2 1000\n");
    assert_string_equal(screen_text(t, shell), "2 1000\n\n");
    ewt_fails(t, ew_shell_resize(shell, 1, 80, NULL), EW_INVALID);
    ewt_fails(t, ew_shell_resize(shell, 24, 1001, NULL), EW_INVALID);
}

static void a_policy_binds_every_command(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox");
    const ew_policy *policy = EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY);
    ew_shell *shell = open_shell(t, EW_ARGS(ew_shell_args, .policy = policy));
    ewt_assert_contains(run_until(t, shell, "echo a >file", EW_SHELL_DONE)->output, "denied");
    assert_false(ewt_exists(t, "file"));
    run_until(t, shell, "cat", EW_SHELL_WAITING);
    assert_done(t, start_send(t, shell, "\004", NULL), 0, "");
}

EWT_GROUP(commands, EWT_TEST(a_command_gives_its_status_output_and_cwd),
          EWT_TEST(state_carries_over_between_commands),
          EWT_TEST(an_activated_virtualenv_carries_over),
          EWT_TEST(any_text_is_a_command_and_nothing_more),
          EWT_TEST(an_unfinished_command_is_a_syntax_error_at_once),
          EWT_TEST(a_command_of_a_mebibyte_runs_whole),
          EWT_TEST(no_setting_hangs_the_shell_or_loses_a_status),
          EWT_TEST(an_unbound_variable_is_a_status),
          EWT_TEST(redirected_output_and_tracing_show_nothing_of_the_wrapper),
          EWT_TEST(output_that_imitates_a_marker_settles_nothing),
          EWT_TEST(all_output_comes_before_done),
          EWT_TEST(long_output_keeps_a_head_a_tail_and_scrollback_pages),
          EWT_TEST(cat_of_a_binary_file_harms_nothing),
          EWT_TEST(the_terminal_has_a_name_a_type_and_a_size),
          EWT_TEST(a_policy_binds_every_command));
