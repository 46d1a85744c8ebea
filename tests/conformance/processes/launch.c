/* Lookup, the stages at which a spawn can fail, and the state in which a child starts. */
#include "helpers.h"

static const char *put_program(ewt *t, const char *name, const char *text)
{
    const char *path = ewt_put(t, name, text);
    ewt_sh(t, "chmod +x '%s'", path);
    return path;
}

static void arguments_arrive_as_they_are(void **state)
{
    const char *const *argv = EWT_LIST("printf", "[%s]", "a b", "", "$HOME;*", "\xff\n");
    assert_string_equal(ewt_stdout_of(*state, EW_ARGS(ew_spawn_args, .argv = argv)),
                        "[a b][][$HOME;*][\xff\n]");
}

static void lookup_searches_the_childs_path_in_order(void **state)
{
    ewt *t = *state;
    ewt_mkdir(t, "a/tool");
    ewt_put(t, "b/tool", "not executable");
    const char *tool = put_program(t, "c d/tool", "#!/bin/sh\necho third");
    put_program(t, "e/tool", "#!/bin/sh\necho fourth");
    const char *const *env = EWT_LIST(ewt_format(t, "PATH=missing:a:b:c d:%s/e", t->dir));
    assert_string_equal(
        ewt_stdout_of(t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("tool"), .env = env)), "third\n");

    const ew_which_args *args =
        EW_ARGS(ew_which_args, .program = "tool", .cwd = t->dir, .env = env);
    const ew_path *found = ew_op_path(ewt_ok(t, ew_which(t->world, args, NULL)));
    assert_string_equal(found->path, tool);
    ewt_assert_contains(found->uri, "/c%20d/tool");
}

static void a_name_with_a_slash_starts_from_the_cwd(void **state)
{
    ewt *t = *state;
    const char *path = put_program(t, "sub/x", "#!/bin/sh\npwd");
    t->world = ewt_open(t, NULL);
    assert_string_equal(
        ewt_stdout_of(t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("./x"), .cwd = "sub")),
        ewt_format(t, "%s/sub\n", t->dir));
    ew_op *which = ew_which(t->world, EW_ARGS(ew_which_args, .program = "./x", .cwd = "sub"), NULL);
    assert_string_equal(ew_op_path(ewt_ok(t, which))->path, path);
    ewt_refusal(t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("x"), .cwd = "sub"), EW_EXEC_NOT_FOUND);
}

static void which_gives_a_path_without_detours(void **state)
{
    ewt *t = *state;
    put_program(t, "real/bin/target", "#!/bin/sh");
    ewt_sh(t, "mkdir real/sub && ln -s real/sub link && ln -s target real/bin/tool");
    const char *const paths[] = {"../bin", "./../sub/.././/bin", ewt_path(t, "link/../bin")};
    for (size_t i = 0; i < sizeof paths / sizeof paths[0]; i++) {
        const ew_which_args *args =
            EW_ARGS(ew_which_args, .program = "tool", .cwd = ewt_path(t, "link"),
                    .env = EWT_LIST(ewt_format(t, "PATH=%s", paths[i])));
        assert_string_equal(ew_op_path(ewt_ok(t, ew_which(t->world, args, NULL)))->path,
                            ewt_path(t, "real/bin/tool"));
    }
}

static void which_fails_as_a_spawn_would(void **state)
{
    ewt *t = *state;
    const char *plain = ewt_put(t, "plain", "");
    ewt_fails(t, ew_which(t->world, EW_ARGS(ew_which_args, .program = "no-such-tool"), NULL),
              EW_EXEC_NOT_FOUND);
    ewt_fails(t, ew_which(t->world, EW_ARGS(ew_which_args, .program = plain), NULL),
              EW_EXEC_FAILED);
    const ew_which_args *args = EW_ARGS(ew_which_args, .program = "sh", .cwd = ewt_path(t, "gone"));
    ewt_assert_contains(ew_op_message(ewt_fails(t, ew_which(t->world, args, NULL), EW_NOT_FOUND)),
                        "cwd");
}

/* With and without a terminal. */
static void expect_stage(ewt *t, const char *program, const char *cwd, ew_code code,
                         const char *words)
{
    const ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = EWT_LIST(program), .cwd = cwd);
    ewt_assert_contains(ewt_refusal(t, args, code), words);
    if (ew_world_can(t->world, "terminal"))
        ewt_assert_contains(
            ew_op_message(ewt_fails(t, ew_terminal_open(t->world, args, NULL), code)), words);
}

static void a_missing_cwd_is_reported_as_the_cwd(void **state)
{
    ewt *t = *state;
    const char *gone = ewt_path(t, "gone");
    expect_stage(t, "true", gone, EW_NOT_FOUND, ewt_format(t, "cwd %s", gone));
    expect_stage(t, "./missing-too", gone, EW_NOT_FOUND, "cwd");
    expect_stage(t, "true", ewt_put(t, "file", ""), EW_NOT_DIRECTORY, "cwd");
}

static void a_missing_program_is_reported_as_the_lookup(void **state)
{
    ewt *t = *state;
    expect_stage(t, "no-such-tool", NULL, EW_EXEC_NOT_FOUND, "lookup of no-such-tool");
    expect_stage(t, "/no/such/tool", NULL, EW_EXEC_NOT_FOUND, "lookup of /no/such/tool");
    expect_stage(t, "echo never a shell line", NULL, EW_EXEC_NOT_FOUND, "lookup");
}

static void a_file_that_cannot_run_is_reported_as_the_exec(void **state)
{
    ewt *t = *state;
    expect_stage(t, ewt_put(t, "plain", "#!/bin/sh\n"), NULL, EW_EXEC_FAILED, "exec");
    expect_stage(t, t->dir, NULL, EW_EXEC_FAILED, "exec");
    expect_stage(t, put_program(t, "bare", "echo hello\n"), NULL, EW_EXEC_FAILED, "#!");
}

static void a_missing_interpreter_is_named(void **state)
{
    ewt *t = *state;
    expect_stage(t, put_program(t, "a", "#! /no/python -u\n"), NULL, EW_EXEC_FAILED,
                 "interpreter /no/python");
    expect_stage(t, put_program(t, "b", "#!/bin/sh\r\ntrue\r\n"), NULL, EW_EXEC_FAILED, "CRLF");
}

static void contradictory_arguments_are_refused(void **state)
{
    const ew_spawn_args *const cases[] = {
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("")),
        EWT_SH("", .cwd = ""),
        EWT_SH("", .stdin_mode = EW_STDIO_COLLECT),
        EWT_SH("", .stdin_mode = EW_STDIO_STREAM, .input = "x", .input_length = 1),
        EWT_SH("", .stdout_mode = EW_STDIO_MERGE),
        EWT_SH("", .grace_ms = -2),
        EWT_SH("", .tail_bytes = -2),
        EWT_SH("", .rows = 10),
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        ewt_refusal(*state, cases[i], EW_INVALID);
}

static void a_megabyte_of_arguments_arrives_and_an_oversized_one_is_refused(void **state)
{
    ewt *t = *state;
    char *word = memset(ewt_alloc(t, 200001), 'x', 200000);
    const char *w = word + 100000;
    const char *const *argv =
        EWT_LIST("sh", "-c", "printf %s \"$@\" | wc -c", "sh", w, w, w, w, w, w, w, w, w, w);
    assert_string_equal(ewt_stdout_of(t, EW_ARGS(ew_spawn_args, .argv = argv)), "1000000\n");
    ewt_assert_contains(
        ewt_refusal(t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("true", word)), EW_EXEC_FAILED),
        "too long");
}

static void the_child_leads_a_session_without_a_terminal(void **state)
{
    ewt *t = *state;
    int32_t pid;
    ew_process *process = ewt_spawn(t, EWT_SH("cut -d' ' -f1,5-7 /proc/$$/stat"), &pid);
    assert_string_equal(ewt_output(t, process, EW_STDOUT),
                        ewt_format(t, "%d %d %d 0\n", pid, pid, pid));
}

static void no_signal_is_blocked_or_ignored(void **state)
{
    const char *const *argv = EWT_LIST("cat", "/proc/self/status");
    ewt_assert_contains(ewt_stdout_of(*state, EW_ARGS(ew_spawn_args, .argv = argv)),
                        "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");
}

static void the_child_has_only_the_descriptors_asked_for(void **state)
{
    ewt *t = *state;
    ewt_spawn(t, EWT_SH("sleep 20", .stdin_mode = EW_STDIO_STREAM), NULL);
    assert_string_equal(ewt_stdout_of(t, EWT_SH("ls /proc/$$/fd; :")), "0\n1\n2\n");
    ewt_need(t, "control");
    assert_string_equal(ewt_stdout_of(t, EWT_SH("ls /proc/$$/fd; :", .control = 1)),
                        "0\n1\n2\n7\n");
}

static void rlimits_bind_that_child_alone(void **state)
{
    ewt *t = *state;
    const char *line = "ulimit -Sn; ulimit -Hn; ulimit -t";
    const char *before = ewt_stdout_of(t, EWT_SH(line));
    const ew_rlimit *limits[] = {EW_ARGS(ew_rlimit, .resource = "nofile", .value = 33),
                                 EW_ARGS(ew_rlimit, .resource = "cpu", .value = 7), NULL};
    assert_string_equal(ewt_stdout_of(t, EWT_SH(line, .rlimits = limits)), "33\n33\n7\n");
    assert_string_equal(ewt_stdout_of(t, EWT_SH(line)), before);

    limits[0] = EW_ARGS(ew_rlimit, .resource = "files");
    ewt_assert_contains(ewt_refusal(t, EWT_SH("", .rlimits = limits), EW_INVALID), "files");
    limits[0] = EW_ARGS(ew_rlimit, .resource = "nofile", .value = EW_NONE);
    ewt_assert_contains(ewt_refusal(t, EWT_SH("", .rlimits = limits), EW_PERMISSION_DENIED),
                        "nofile");
}

EWT_GROUP(processes_launch, EWT_TEST(arguments_arrive_as_they_are),
          EWT_TEST(lookup_searches_the_childs_path_in_order),
          EWT_TEST(a_name_with_a_slash_starts_from_the_cwd), EWT_TEST(which_fails_as_a_spawn_would),
          EWT_TEST(which_gives_a_path_without_detours),
          EWT_TEST(a_missing_cwd_is_reported_as_the_cwd),
          EWT_TEST(a_missing_program_is_reported_as_the_lookup),
          EWT_TEST(a_file_that_cannot_run_is_reported_as_the_exec),
          EWT_TEST(a_missing_interpreter_is_named), EWT_TEST(contradictory_arguments_are_refused),
          EWT_TEST(a_megabyte_of_arguments_arrives_and_an_oversized_one_is_refused),
          EWT_TEST(the_child_leads_a_session_without_a_terminal),
          EWT_TEST(no_signal_is_blocked_or_ignored),
          EWT_TEST(the_child_has_only_the_descriptors_asked_for),
          EWT_TEST(rlimits_bind_that_child_alone));
