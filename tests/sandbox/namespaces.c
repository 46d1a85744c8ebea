/* Real work in namespaces, and what they add. meson names the execworld command. */
#include "../conformance/policy/policy.h"
#include "../remote/sshd.h"

#include <string.h>
#include <sys/syscall.h>

static ew_world *open_strict(ewt *t, bool loopback)
{
    return ewt_open_confined(t, EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE,
                                        .hide = EWT_LIST("../outside", "**/.env"),
                                        .protect_git = EW_PROTECT_GIT_HOOKS, .loopback = loopback));
}

static void meson_builds_and_tests_and_gdb_stops_at_a_breakpoint(void **state)
{
    ewt *t = *state;
    ewt_put(t, "work/meson.build", "project('p', 'c')\ntest('t', executable('t', 't.c'))\n");
    ewt_put(t, "work/t.c", "int answer = 42;\nint main(void) { return answer - 42; }\n");
    const char *output = ewt_confined_sh(
        t, open_strict(t, true), NULL,
        "env -u CFLAGS -u LDFLAGS -u CC_LD CC=cc meson setup b && meson test -C b && "
        "gdb -nx -batch -ex 'break main' -ex run -ex 'print answer' b/t");
    ewt_assert_contains(output, "$1 = 42");
}

static void node_and_python_find_a_usable_loopback(void **state)
{
    ewt *t = *state;
    ew_world *world = open_strict(t, true);
    const char *node = "node -e 'const s = http.createServer((q, r) => r.end(\"served\"))"
                       ".listen(0, \"localhost\", async () => { console.log("
                       "Object.keys(os.networkInterfaces()).join(), await (await fetch("
                       "`http://localhost:${s.address().port}`)).text()); process.exit() })'";
    assert_string_equal(ewt_confined_sh(t, world, NULL, node), "lo served\n");
    const char *python = ewt_format(
        t, "python3 -c 'import multiprocessing as m; print(m.Pool(2).map(abs, [-1, -2])); %s'",
        ew_world_can(world, "sandbox_sockets") ? "m.Manager().dict()" : "");
    assert_string_equal(ewt_confined_sh(t, world, NULL, python), "[1, 2]\n");
}

static void patterns_that_match_too_much_are_refused_until_their_directory_is_hidden(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, NULL);
    ewt_sh(t, "%s", "mkdir work/keys && cd work/keys && seq -f %g.pem 4097 | xargs touch");
    ew_policy policy = {.size = sizeof policy, .hide = EWT_LIST("*.pem")};
    const ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = EWT_LIST("true"), .policy = &policy);
    ewt_assert_contains(ew_op_message(ewt_fails(t, ew_spawn(world, args, NULL), EW_LIMIT)),
                        "over 4096 paths");
    policy.hide = EWT_LIST("*.pem", "keys");
    assert_string_equal(ewt_confined_sh(t, world, &policy, "ls keys; true"), "");
}

static void stop_sshd(void *server)
{
    sshd_stop(server);
}

static void ssh_reaches_a_server(void **state)
{
    ewt *t = *state;
    static sshd server;
    assert_true(sshd_start(ewt_defer(t, &server, stop_sshd)));
    const char *line = ewt_format(t, "ssh -F '%s' " SSHD_HOST " echo there", server.config);
    assert_string_equal(ewt_confined_sh(t, open_strict(t, false), NULL, line), "there\n");
}

static void a_shell_keeps_its_state_and_is_seen_to_wait_for_input(void **state)
{
    ewt *t = *state;
    ew_world *world = open_strict(t, true);
    const char *replies = ewt_sh(
        t,
        "printf '%%s\\n' '{\"run\":\"x=kept; cat ../outside/victim\"}' '{\"run\":\"cat\"}' "
        "'{\"interrupt\":true}' '{\"run\":\"echo $x\"}' | \"$EXECWORLD\" --json --workspace '%s' "
        "--hide ../outside --network loopback shell",
        ew_world_info(world)->cwd);
    assert_null(strstr(replies, "safe"));
    ewt_assert_contains(replies, "\"waiting\"");
    ewt_assert_contains(replies, "kept");
}

static void the_keeper_and_a_further_namespace_are_no_way_to_a_hidden_file(void **state)
{
    ewt *t = *state;
    ew_world *world =
        ewt_open_confined(t, EW_ARGS(ew_policy, .hide = EWT_LIST("../outside/victim")));
    const char *line = "v=$(cd ../outside; pwd)/victim; cat /proc/[0-9]*/root$v /proc/1/cwd$v; "
                       "unshare -rm sh -c 'umount -l $0; cat $0; mount --bind ../outside .; "
                       "cat $PWD/victim; umount -l /proc; mv ../outside moved' $v; true";
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "");
    ewt_assert_outside_untouched(t);
}

static void a_killed_keeper_takes_its_whole_tree_with_it(void **state)
{
    ewt *t = *state;
    ew_world *world = open_strict(t, false);
    const char *line = "(setsid sleep 50 &); echo ready; exec sleep 50";
    ew_op *spawn = ewt_ok(t, ew_spawn(world,
                                      EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", line),
                                              .stdout_mode = EW_STDIO_STREAM),
                                      NULL));
    ew_process *process = ewt_own(t, ew_op_take_process(spawn));
    ewt_read_until(t, ewt_stream(t, process, EW_STDOUT), "ready");
    const ew_members *members = ew_op_members(ewt_ok(t, ew_process_members(process, NULL)));
    assert_int_equal(members->count, 2);
    ewt_sh(t, "kill -9 $(ps -o ppid= -p %d)", ew_op_spawned(spawn)->pid);
    ew_op *end = ewt_fails(t, ew_process_wait(process, EW_EVENT_EXIT, NULL), EW_OUTCOME_UNKNOWN);
    ewt_assert_contains(ew_op_message(end), "whole range was killed");
    assert_true(ewt_gone(t, members->members[0]->pid) && ewt_gone(t, members->members[1]->pid));
    ewt_ok(t, ew_world_shutdown(world, NULL));
}

/* Runs `setup` in a mount namespace, and then the command there as a user without privileges. */
static const char *as_user_after(ewt *t, const char *setup, const char *arguments)
{
    ewt_put(t, ".env", "SECRET");
    ewt_put(t, "script",
            ewt_format(t,
                       "%s && exec setpriv --inh-caps=-all --ambient-caps=-all \"$EXECWORLD\" "
                       "--sandbox workspace-write --hide .env %s",
                       setup, arguments));
    return ewt_sh(t, "unshare --map-user=4242 --map-group=4242 --keep-caps --mount sh script");
}

static void where_parts_of_proc_are_masked_paths_are_still_hidden(void **state)
{
    ewt *t = *state;
    assert_string_equal(as_user_after(t, "mount --bind /dev/null /proc/version",
                                      "--network loopback run -- sh -c 'cat .env /proc/version "
                                      "/proc/$PPID/root$PWD/.env; cat /proc/$$/comm'"),
                        "sh\n");
}

static void ssh_s_own_settings_seem_to_be_the_user_s(void **state)
{
    ewt *t = *state;
    const char *setup = "d=/etc/ssh/ssh_config.d; mount -t tmpfs none $d && touch $d/a.conf && "
                        "mount --bind /etc/passwd $d/a.conf";
    assert_string_equal(
        as_user_after(t, setup, "run -- sh -c 'cmp $0 /etc/passwd && stat -c %u:%a $0' $d/a.conf"),
        "4242:400\n");
}

static void the_kernel_bounds_forks_between_two_samples(void **state)
{
    ewt *t = *state;
    assert_string_equal(as_user_after(t, "true", "--max-processes 10 run -- bash -c 'ulimit -Hu'"),
                        "336\n");
}

static void a_system_that_refuses_namespaces_late_starts_nothing_and_says_why(void **state)
{
    ewt *t = *state;
    const char *reply = ewt_sh(
        t, "! \"$WITHOUT_SYSCALL\" %d \"$EXECWORLD\" --json --network loopback run -- touch ran",
        SYS_setns);
    ewt_assert_contains(reply, "sandbox_unavailable");
    ewt_assert_contains(reply, "cannot set up a network namespace");
    assert_false(ewt_exists(t, "ran"));
}

EWT_MAIN(EWT_TEST(meson_builds_and_tests_and_gdb_stops_at_a_breakpoint),
         EWT_TEST(patterns_that_match_too_much_are_refused_until_their_directory_is_hidden),
         EWT_TEST(node_and_python_find_a_usable_loopback), EWT_TEST(ssh_reaches_a_server),
         EWT_TEST(a_shell_keeps_its_state_and_is_seen_to_wait_for_input),
         EWT_TEST(the_keeper_and_a_further_namespace_are_no_way_to_a_hidden_file),
         EWT_TEST(a_killed_keeper_takes_its_whole_tree_with_it),
         EWT_TEST(where_parts_of_proc_are_masked_paths_are_still_hidden),
         EWT_TEST(ssh_s_own_settings_seem_to_be_the_user_s),
         EWT_TEST(the_kernel_bounds_forks_between_two_samples),
         EWT_TEST(a_system_that_refuses_namespaces_late_starts_nothing_and_says_why))
