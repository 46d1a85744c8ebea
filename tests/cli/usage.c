/* Help, the manual, and mistakes on the command line. */
#include "support.h"

#include <string.h>

#define EACH_COMMAND                                                                               \
    "for c in $(ew --help | sed -n '/^Commands:/,/^$/s/^  \\([a-z]*\\).*/\\1/p'); do "

static void help_and_version_work_and_show_examples(void **state)
{
    ewt *t = *state;
    expect(t, "ew --version", 0, ewt_format(t, "execworld %s\n", ew_version()));
    expect(t, "ew --help | grep -c '^Examples:'", 0, "1\n");
    expect(t, "ew help rm | head -1", 0,
           "Usage: execworld [WORLD OPTIONS] [--json] rm [-r] [-f] PATH...\n");
    expect(t,
           EACH_COMMAND "ew $c --help > help && sed -n '/^Examples:/,$p' help | grep -q \" $c\" &&"
                        " ! grep -q '.\\{101\\}' help || echo $c; done; test -n \"$c\"",
           0, "");
}

static void the_manual_has_every_command_and_option_and_renders(void **state)
{
    ewt *t = *state;
    expect(t, "ew manual | groff -man -ww -Tascii -P-cbou -rLL=200n > manual", 0, "");
    expect(t, "grep -cF -e '{\"send\":\"yes\\n\"}' -e \"printf 'cd src\" manual", 0, "2\n");
    expect(t,
           "ew --help > help; " EACH_COMMAND "ew $c --help >> help;"
           " grep -Eq \"^ +$c( |\\$)\" manual || echo $c; done;"
           " for o in $(grep -v '  .*execworld ' help | grep -oE -- ' --[a-z-]+' | sort -u); do"
           " grep -q -- $o manual || echo $o; done",
           0, "");
}

static void bad_usage_is_2_with_one_line_that_names_it(void **state)
{
    static const char *const cases[][2] = {
        {"", "no command"},
        {"frobnicate", "'frobnicate'"},
        {"help frobnicate", "'frobnicate'"},
        {"--colour ls", "--colour"},
        {"ls -z", "-z"},
        {"ls --long=yes", "takes no value"},
        {"read", "missing operand"},
        {"read a b", "'b'"},
        {"read a --encoding", "needs a value"},
        {"read --bytes --lines 1:2 a", "--bytes"},
        {"read --offset 1 a", "--bytes"},
        {"write --if-absent --if-version v a", "not both"},
        {"edit --old a file", "--new"},
        {"ln a b", "-s"},
        {"--sandbox loose ls", "'loose'"},
        {"--via a --ssh b ls", "not both"},
        {"--ssh-config a ls", "--ssh"},
        {"lsp hover a:1:1", "--server"},
        {"lsp --server s rename a:1:1", "'rename'"},
    };
    ewt *t = *state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_error(t, ewt_format(t, "ew %s", cases[i][0]), 2, cases[i][1]);
}

static void bad_numbers_are_refused_and_never_read_in_part(void **state)
{
    static const char *const cases[][2] = {
        {"ls --delay ", "-1"},
        {"ls --delay ", "1ms"},
        {"ls --delay ", "0x10"},
        {"read a --max-bytes ", "9223372036854775808"},
        {"read a --lines ", "0:3"},
        {"read a --lines ", "5:4"},
        {"read a --lines ", "1-4"},
        {"read a --lines ", "1:2:3"},
        {"watch a --timeout ", "1,5"},
        {"watch a --timeout ", "nan"},
        {"watch a --timeout ", "1e3"},
        {"watch a --timeout ", "18446744073709552"},
        {"watch a --timeout ", ""},
        {"write a --mode ", "648"},
        {"mkdir a --mode ", "17777"},
        {"lsp --server s hover ", "a:0:1"},
        {"lsp --server s hover ", "a:1"},
    };
    ewt *t = *state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_error(t, ewt_format(t, "ew %s'%s'", cases[i][0], cases[i][1]), 2,
                     ewt_format(t, "'%s'", cases[i][1]));
    expect_error(t, "ew ls --delay 4294967296", 2, "at most");
    expect_error(t, "ew chmod u+x a", 2, "octal");
    expect_error(t, "ew write --mode 0 a", 2, "chmod");
}

static void bad_usage_of_run_is_125_wherever_the_mistake_stands(void **state)
{
    ewt *t = *state;
    expect_error(t, "ew run", 125, "missing operand");
    expect_error(t, "ew run --timeout soon -- true", 125, "'soon'");
    expect_error(t, "ew --sandbox loose run true", 125, "'loose'");
    expect_error(t, "ew run --head 1 true", 125, "--json");
    expect_error(t, "ew run --limit cpu true", 125, "'cpu'");
    assert_null(strstr(shell(t, "ew run --env hunter2 true").err, "hunter2"));
}

static void bad_usage_is_json_even_when_json_is_asked_for_later(void **state)
{
    expect_json_error(*state, "ew --colour ls --json", 2, "invalid");
    expect_json_error(*state, "ew --json \"$(printf '\\377\\033')\"", 2, "invalid");
}

static void options_stand_anywhere_but_never_after_a_program(void **state)
{
    ewt *t = *state;
    expect(t, "mkdir d; echo hi > d/-f; ew read --workspace=d -- -f", 0, "hi\n");
    expect(t, "ew read ./-f --workspace d --lines=1", 0, "hi\n");
    expect(t, "ew run echo --json --help", 0, "--json --help\n");
}

static void delay_holds_operations_back(void **state)
{
    ewt *t = *state;
    expect_error(t, "ew --delay 60000 lsp --timeout 0.05 --server 'touch ran' diagnostics a", 1,
                 "--timeout");
    assert_false(ewt_exists(t, "ran"));
}

EWT_GROUP(usage, EWT_TEST(help_and_version_work_and_show_examples),
          EWT_TEST(the_manual_has_every_command_and_option_and_renders),
          EWT_TEST(bad_usage_is_2_with_one_line_that_names_it),
          EWT_TEST(bad_numbers_are_refused_and_never_read_in_part),
          EWT_TEST(bad_usage_of_run_is_125_wherever_the_mistake_stands),
          EWT_TEST(bad_usage_is_json_even_when_json_is_asked_for_later),
          EWT_TEST(options_stand_anywhere_but_never_after_a_program),
          EWT_TEST(delay_holds_operations_back));
