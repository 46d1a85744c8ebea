/* execworld run and which. */
#include "support.h"

#include <signal.h>
#include <string.h>

/* It says "up" once a member that is hard to end has written its pid. */
#define DAEMON                                                                                     \
    "sh -c '(setsid sh -c \"trap \\\"\\\" TERM HUP; echo \\$\\$ > pid; echo up; exec sleep 60\" "  \
    "&);"                                                                                          \
    " exec sleep 60'"

static void the_status_is_the_programs_or_says_why_it_did_not_run(void **state)
{
    ewt *t = *state;
    expect(t, "ew run -- sh -c 'exit 42'", 42, "");
    expect(t, "ew run -- sh -c 'kill -USR1 $$'", 128 + SIGUSR1, "");
    expect_error(t, "ew run -- no-such-program", 127, "no-such-program");
    expect_error(t, "touch plain; ew run -- ./plain", 126, "plain");
    expect_error(t, "ew run --cwd nowhere -- true", 125, "nowhere");
    expect_json_error(t, "ew --json run -- no-such-program", 127, "exec_not_found");
}

static void a_timeout_is_124_keeps_the_output_and_leaves_nothing(void **state)
{
    ewt *t = *state;
    expect(t, "ew run --timeout .0001 -- sleep 60", 124, "");
    /* On a busy machine a short time can pass before the program has printed. */
    for (int tenths = 2;; tenths *= 2) {
        json_t *json = expect_json(t,
                                   ewt_format(t, "ew --json run --timeout %d.%d --grace 0 -- %s",
                                              tenths / 10, tenths % 10, DAEMON),
                                   124);
        assert_members(t, json, "{'timed_out':true,'exit_code':null}");
        if (!strcmp(text_of(json, "stdout"), "up\n"))
            break;
        assert_true(tenths < 200);
    }
    assert_true(is_gone(t, "pid"));
}

static void leftovers_end_when_the_root_exits(void **state)
{
    ewt *t = *state;
    expect(t, "ew run -- sh -c 'sleep 100 & echo $! > pid; printf ok'", 0, "ok");
    assert_true(is_gone(t, "pid"));
    assert_members(t, expect_json(t, "ew --json run -- sh -c 'sleep 100 &'", 0), "{'leftovers':1}");
    expect(t, "ew run -- bash -c 'exec > >(tee log); echo hello'; cat log", 0, "hello\nhello\n");
}

static void stdin_may_be_a_file_a_pipe_or_closed(void **state)
{
    ewt *t = *state;
    expect(t, "head -c 3000000 /dev/urandom > in; ew run -- cat < in | cmp - in", 0, "");
    expect(t, "cat in | ew run -- cat | cmp - in", 0, "");
    expect(t, "ew run -- cat <&-", 0, "");
    outcome unreadable = shell(t, "ew run -- cat < .");
    assert_int_not_equal(unreadable.status, 0);
    ewt_assert_contains(unreadable.err, "Is a directory");
    expect_error(t, "ew run --pty -- cat < .", 125, "stdin: Is a directory");
    expect(t, "ew run --pty -- cat <&-", 0, "");
    expect(t, "yes | ew run -- head -1", 0, "y\n");
    expect(t, "printf 'a\\nb\\n' | { \"$EXECWORLD\" run -- true; cat; }", 0, "a\nb\n");
}

static void input_and_output_flow_while_it_runs(void **state)
{
    ewt *t = *state;
    ew_process *process = start(t, "exec ew run -- sh -c 'read a; echo got $a; read b; exit 7'");
    ew_stream *in = ewt_stream(t, process, EW_STDIN);
    ewt_ok(t, ew_stream_write(in, "one\n", 4, NULL));
    ewt_read_until(t, ewt_stream(t, process, EW_STDOUT), "got one\n");
    /* The input stays open, and must not hold up the exit. */
    ewt_ok(t, ew_stream_write(in, "two\n", 4, NULL));
    assert_int_equal(ewt_finish(t, process)->exit_code, 7);
}

static void the_two_outputs_stay_apart_or_in_order(void **state)
{
    ewt *t = *state;
    outcome seen = shell(t, "ew run -- sh -c 'echo out; echo err > /dev/stderr'");
    assert_string_equal(seen.out, "out\n");
    assert_string_equal(seen.err, "err\n");
    expect(t,
           "seq 400 > all; ew run -- sh -c 'while read a && read b; do echo $a; echo $b >&2; done'"
           " < all 2>&1 | cmp - all",
           0, "");
}

static void a_pipe_is_handed_over_and_a_file_is_not(void **state)
{
    expect(
        *state,
        "{ readlink /proc/self/fd/1; \"$EXECWORLD\" run readlink /proc/self/fd/1; } | uniq | wc -l;"
        "ew run readlink /proc/self/fd/1 > file; cut -c 1-5 file",
        0, "1\npipe:\n");
}

static void a_reader_that_leaves_ends_the_program_quietly(void **state)
{
    expect(*state, "{ ew run yes; echo $? > status; } | head -1; cat status", 0, "y\n141\n");
}

static void output_that_cannot_be_written_is_125(void **state)
{
    ewt *t = *state;
    expect_error(t, "ew run -- echo hi > /dev/full", 125, "No space left");
    expect_error(t, "ew run -- yes > /dev/full", 125, "No space left");
    expect_error(t, "ew run -- echo hi >&-", 125, "stdout");
    expect_error(t, "ew --json run -- true > /dev/full", 125, "No space left");
    expect(t, "ew run -- sh -c 'exit 3' <&- >&- 2>&-", 3, "");
}

static void stop(ewt *t, ew_process *process, int signal)
{
    ewt_ok(t, ew_process_signal(process, signal, EW_SIGNAL_ROOT, NULL));
    ew_op *end = ewt_ok(t, ew_process_wait(process, EW_EVENT_EXIT, NULL));
    assert_int_equal(ew_op_status(end)->exit_code, 128 + signal);
}

static void a_signal_ends_everything_before_it_exits(void **state)
{
    static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    ewt *t = *state;
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        ew_process *process = start(t, "exec ew run --grace 0.02 -- " DAEMON);
        ewt_read_until(t, ewt_stream(t, process, EW_STDOUT), "up\n");
        stop(t, process, signals[i]);
        assert_true(is_gone(t, "pid"));
        assert_string_equal(ewt_read_all(t, ewt_stream(t, process, EW_STDERR), NULL), "");
    }
}

/* A FIFO that is open for reading too is not handed over, so there execworld itself is blocked. */
static void ctrl_c_works_while_the_output_is_blocked(void **state)
{
    static const char *const lines[] = {
        "exec ew run -- sh -c 'head -c 65536 /dev/zero; echo $$ > pid; echo go >&2; exec yes'",
        "mkfifo full; exec ew run -- sh -c 'head -c 100000 /dev/zero; "
        "echo $$ > pid; echo go >&2; exec yes' 1<> full"};
    ewt *t = *state;
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        ew_process *process = start(t, lines[i]);
        ewt_read_until(t, ewt_stream(t, process, EW_STDERR), "go\n");
        stop(t, process, SIGINT);
        assert_true(is_gone(t, "pid"));
    }
}

static void ctrl_c_with_json_gives_an_error_object(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo up");
    ew_process *process =
        start(t, "exec ew --json run -- sh -c 'echo $$ > pid; echo > up; exec sleep 60'");
    ewt_sh(t, "cat up");
    stop(t, process, SIGINT);
    ewt_assert_contains(ewt_read_all(t, ewt_stream(t, process, EW_STDOUT), NULL),
                        "{\"error\":{\"code\":\"cancelled\"");
    assert_true(is_gone(t, "pid"));
}

static void environment_cwd_and_limits_are_as_asked(void **state)
{
    ewt *t = *state;
    expect(t,
           "mkdir d; GH_TOKEN=s KEEP=k DROP=d ew run --cwd d --env 'A=b=c d' --unset DROP"
           " --limit nofile=50 -- sh -c 'echo \"$GH_TOKEN,$KEEP,$DROP,$A,${PWD##*/}\"; ulimit -n'",
           0, ",k,,b=c d,d\n50\n");
    expect(t, "GH_TOKEN=s ew run --env-base whole -- printenv GH_TOKEN", 0, "s\n");
    expect(t, "ew run --env-base empty --env A=1 -- /usr/bin/env", 0, "A=1\n");
}

static void a_terminal_that_nobody_watches_answers_for_the_cursor(void **state)
{
    ewt *t = *state;
    ewt_put(t, "ask", "read -sdR -p $'ab\\e[6n' at; echo \"${at#?}\" >answer\n");
    expect(t, "ew run --pty -- bash ask </dev/null >/dev/null; cat answer; rm answer", 0, "[1;3\n");
    assert_members(t, expect_json(t, "ew --json run --pty --rendered -- bash ask", 0),
                   "{'stdout':'ab'}");
    expect(t, "cat answer", 0, "[1;3\n");
}

static void json_has_the_status_and_valid_text_for_any_bytes(void **state)
{
    ewt *t = *state;
    const json_t *json = expect_json(
        t, "echo unread | ew --json run -- sh -c 'cat; printf \"a\\377\\0%%\"; echo e >&2; exit 3'",
        3);
    assert_members(t, json,
                   "{'exit_code':3,'signal':null,'timed_out':false,'stdout':'a\\ufffd\\u0000%',"
                   "'stdout_bytes':'a%FF%00%25','stderr':'e\\n','stdout_dropped':0,"
                   "'stderr_dropped':0}");
    assert_members(t, expect_json(t, "ew --json run -- sh -c 'kill -9 $$'", 137),
                   "{'exit_code':null,'signal':9}");
    assert_members(t, expect_json(t, "ew --json run --pty -- sh -c 'test -t 1 && echo tty'", 0),
                   "{'stdout':'tty\\r\\n','stderr':''}");
}

static void json_keeps_a_head_and_a_tail_and_can_spill_the_rest(void **state)
{
    ewt *t = *state;
    assert_members(t, expect_json(t, "ew --json run --head 2 --tail 3 -- printf 0123456789", 0),
                   "{'stdout':'01789','stdout_dropped':5,'stdout_gap':2}");
    const json_t *json = expect_json(
        t, "TMPDIR=$PWD ew --json run --head 0 --tail 0 --spill -- printf 0123456789", 0);
    assert_members(t, json, "{'stdout':'','stdout_dropped':10}");
    assert_string_equal(ewt_get(t, text_of(json, "stdout_file"), NULL), "0123456789");
    json = expect_json(
        t, "TMPDIR=$PWD ew --json run --head 1 --tail 1 --spill-overflow -- printf 012", 0);
    assert_members(t, json, "{'stderr_file':null}");
    assert_string_equal(ewt_get(t, text_of(json, "stdout_file"), NULL), "012");
}

static void the_sandbox_options_confine_programs_and_files(void **state)
{
    ewt *t = *state;
    expect(t,
           "mkdir in also; ew --sandbox workspace-write --workspace in --writable \"$PWD/also\""
           " run -- sh -c 'touch a ../also/b ../c 2>/dev/null'; ls in also c 2>/dev/null",
           2, "also:\nb\n\nin:\na\n");
    expect_json_error(t, "ew --json --sandbox read-only write x", 1, "policy_denied");
    assert_members(t, expect_json(t, "ew --json --no-network --sandbox read-only info", 0),
                   "{'sandbox':'read-only','network':false,'os':'linux'}");
}

static void a_deleted_directory_hinders_only_relative_paths(void **state)
{
    ewt *t = *state;
    const char *start = "top=$PWD; mkdir gone; cd gone; rmdir ../gone; exec 2>\"$top/log\";";
    ewt_put(t, "a", "hi\n");
    expect(t, ewt_format(t, "%s ew read \"$top/a\"; ew run -- cat \"$top/a\"", start), 0,
           "hi\nhi\n");
    expect(t, ewt_format(t, "%s ew --workspace \"$top\" read a", start), 0, "hi\n");
    expect(t, ewt_format(t, "%s ew read a", start), 1, "");
    ewt_assert_contains(ewt_get(t, "log", NULL), "a is relative to the world's cwd");
}

static void which_prints_the_file_that_would_run(void **state)
{
    ewt *t = *state;
    expect(t, "mkdir b; touch b/tool; chmod +x b/tool; ew which --env \"PATH=$PWD/b\" tool", 0,
           ewt_format(t, "%s/b/tool\n", t->dir));
    expect_json_error(t, "ew --json which no-such-program", 1, "exec_not_found");
}

EWT_GROUP(world_run, EWT_TEST(the_status_is_the_programs_or_says_why_it_did_not_run),
          EWT_TEST(a_timeout_is_124_keeps_the_output_and_leaves_nothing),
          EWT_TEST(leftovers_end_when_the_root_exits),
          EWT_TEST(stdin_may_be_a_file_a_pipe_or_closed),
          EWT_TEST(input_and_output_flow_while_it_runs),
          EWT_TEST(the_two_outputs_stay_apart_or_in_order),
          EWT_TEST(a_pipe_is_handed_over_and_a_file_is_not),
          EWT_TEST(a_reader_that_leaves_ends_the_program_quietly),
          EWT_TEST(output_that_cannot_be_written_is_125),
          EWT_TEST(a_signal_ends_everything_before_it_exits),
          EWT_TEST(ctrl_c_works_while_the_output_is_blocked),
          EWT_TEST(ctrl_c_with_json_gives_an_error_object),
          EWT_TEST(environment_cwd_and_limits_are_as_asked),
          EWT_TEST(a_terminal_that_nobody_watches_answers_for_the_cursor),
          EWT_TEST(json_has_the_status_and_valid_text_for_any_bytes),
          EWT_TEST(json_keeps_a_head_and_a_tail_and_can_spill_the_rest),
          EWT_TEST(the_sandbox_options_confine_programs_and_files),
          EWT_TEST(a_deleted_directory_hinders_only_relative_paths),
          EWT_TEST(which_prints_the_file_that_would_run));
