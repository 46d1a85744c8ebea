/* What a confined program can still do, and what it cannot do to other programs. */
#include "policy.h"

#include <string.h>

static void a_real_project_builds_and_commits_under_workspace_write(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(
        t, EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .no_network = 1));
    ewt_put(t, "work/hello.c", "int puts(const char *);\nint main(void) { puts(\"hello\"); }\n");
    ewt_put(t, "work/Makefile", "hello: hello.c\n\tcc -o $@ hello.c\n");
    const char *line = "export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1; "
                       "make -s -j2 && ./hello && git init -q && git add . && "
                       "git -c user.name=T -c user.email=t@example.invalid commit -qm built && "
                       "git log --format=%s";
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "hello\nbuilt\n");
}

static void gcc_and_mktemp_work_under_read_only_and_their_files_can_be_read(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, EWT_READ_ONLY);
    ewt_put(t, "work/x.c", "int main(void) { return 42; }\n");
    const char *line = "out=$(mktemp) && gcc -o \"$TMPDIR/x\" x.c && "
                       "{ \"$TMPDIR/x\"; echo $? >\"$out\"; printf %s \"$out\"; }";
    const char *path = ewt_confined_sh(t, world, NULL, line);
    assert_true(ew_path_contains(ew_world_info(world)->temp, path));
    ew_op *read = ewt_ok(t, ew_fs_read(world, EW_ARGS(ew_read_args, .path = path), NULL));
    assert_string_equal(ew_op_content(read)->data, "42\n");
}

static void the_null_device_and_a_programs_own_output_can_be_opened(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, EWT_READ_ONLY);
    const char *line = "echo lost >/dev/null && echo also >/dev/stderr && echo kept >/dev/stdout";
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "kept\n");
}

static void a_program_can_open_and_control_its_own_terminal(void **state)
{
    ewt *t = *state;
    ewt_need(t, "terminal");
    ew_world *world = ewt_open_confined(t, EWT_READ_ONLY);
    const char *line = "printf a >/dev/tty && printf b >/dev/stdout && printf c >\"$(tty)\" && "
                       "stty size </dev/tty";
    assert_string_equal(ewt_confined_pty(t, world, NULL, line), "abc24 80\r\n");
}

static void further_ptys_are_opt_in(void **state)
{
    ewt *t = *state;
    ewt_need(t, "terminal");
    ew_world *world =
        ewt_open_confined(t, EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY, .allow_ptys = 1));
    ew_process *other = ewt_terminal(
        t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", "tty; exec sleep 20")), NULL);
    const char *name = ewt_read_until(t, ewt_stream(t, other, EW_STDOUT), "\n");
    const char *line =
        ewt_format(t, "true <>/dev/ptmx && printf 'new '; true >%.*s && printf other; :",
                   (int)strcspn(name, "\r\n"), name);
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "new other");
    assert_string_equal(ewt_confined_sh(t, world, EWT_READ_ONLY, line), "");
}

static void a_program_signals_only_within_its_sandbox(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_signals");
    ew_world *world = ewt_open_confined(t, NULL);
    int32_t pid;
    ewt_spawn(t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sleep", "20")), &pid);
    const char *line =
        ewt_format(t, "sleep 20 & kill $! && printf own; kill -CONT %d && printf ' other'; :", pid);
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "own other");
    assert_string_equal(ewt_confined_sh(t, world, EWT_WORKSPACE_WRITE, line), "own");
    assert_string_equal(ewt_confined_sh(t, world, EWT_NO_NETWORK, line), "own");
}

/* Or scrubbing credentials from its own environment would be worth nothing. */
static void a_program_cannot_read_the_environment_of_one_outside(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, NULL);
    int32_t pid;
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", "echo up; read -r line"),
                .env = EWT_LIST("MARK=seen"), .stdin_mode = EW_STDIO_STREAM,
                .stdout_mode = EW_STDIO_STREAM);
    ewt_read_until(t, ewt_stream(t, ewt_spawn(t, args, &pid), EW_STDOUT), "up");
    const char *line = ewt_format(t, "grep -ao MARK=seen /proc/%d/environ; :", pid);
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "MARK=seen\n");
    assert_string_equal(ewt_confined_sh(t, world, EWT_READ_ONLY, line), "");
}

static void a_device_that_is_only_readable_cannot_be_controlled(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_devices");
    ew_world *world = ewt_open_confined(t, NULL);
    const char *line = "stty </dev/ptmx >/dev/null && printf yes || printf no";
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "yes");
    assert_string_equal(ewt_confined_sh(t, world, EWT_READ_ONLY, line), "no");
}

static void the_world_is_truthful_about_whether_chmod_is_confined(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, EWT_READ_ONLY);
    const char *line = "chmod 600 ../outside/victim && printf yes || printf no";
    assert_string_equal(ewt_confined_sh(t, world, NULL, line),
                        ew_world_can(world, "sandbox_metadata") ? "no" : "yes");
}

static void a_confined_program_gets_no_descriptor_of_the_sandboxs(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, EWT_READ_ONLY);
    assert_string_equal(ewt_confined_sh(t, world, NULL, "ls /proc/$$/fd; :"), "0\n1\n2\n");
}

EWT_GROUP(policy_programs, EWT_TEST(a_real_project_builds_and_commits_under_workspace_write),
          EWT_TEST(gcc_and_mktemp_work_under_read_only_and_their_files_can_be_read),
          EWT_TEST(the_null_device_and_a_programs_own_output_can_be_opened),
          EWT_TEST(a_program_can_open_and_control_its_own_terminal),
          EWT_TEST(further_ptys_are_opt_in), EWT_TEST(a_program_signals_only_within_its_sandbox),
          EWT_TEST(a_program_cannot_read_the_environment_of_one_outside),
          EWT_TEST(a_device_that_is_only_readable_cannot_be_controlled),
          EWT_TEST(the_world_is_truthful_about_whether_chmod_is_confined),
          EWT_TEST(a_confined_program_gets_no_descriptor_of_the_sandboxs));
