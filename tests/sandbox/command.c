/* The sandbox through the execworld command, and its doctor. meson names the programs. */
#include "harness.h"
#include "keeper/landlock_linux.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static const char *without(ewt *t, int system_call)
{
    return ewt_format(t, "\"$WITHOUT_SYSCALL\" %d \"$EXECWORLD\"", system_call);
}

static void the_options_confine_run_and_write_alike(void **state)
{
    ewt *t = *state;
    const char *confined = "\"$EXECWORLD\" --sandbox workspace-write --workspace work";
    ewt_mkdir(t, "work");
    ewt_sh(t, "%s run -- touch ran && echo x | %s write written", confined, confined);
    assert_int_equal(ewt_sh_status(t, "%s run -- touch ../ran", confined), 1);
    ewt_assert_contains(ewt_sh(t, "! echo x | %s --json write ../written", confined),
                        "policy_denied");
    assert_string_equal(ewt_sh(t, "find . -type f | sort"), "./work/ran\n./work/written\n");
}

static void run_reports_denials_and_caps_from_the_options(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir -p work home/.ssh && echo SECRET | tee work/.env home/.ssh/key work/rules");
    const char *reply = ewt_sh(
        t, "HOME=$PWD/home \"$EXECWORLD\" --json --workspace work --hide .env --hide-credentials "
           "--protect rules --allow-host a.invalid:1 --max-memory 1G run -- "
           "sh -c 'cat .env ~/.ssh/key; touch rules; curl -s a.invalid:2; true'");
    assert_null(strstr(reply, "SECRET"));
    ewt_assert_contains(reply, "\"cap\":null,\"denials\":[{\"kind\":\"network\","
                               "\"target\":\"a.invalid:2\",\"inferred\":false}");
    ewt_assert_contains(reply, "/home/.ssh/key\",\"inferred\":true}");
    ewt_assert_contains(
        ewt_sh(t, "! \"$EXECWORLD\" --max-processes 1 run -- sh -c 'sleep 50 & wait' 2>&1"),
        "killed for passing --max-processes");
    ewt_assert_contains(ewt_sh(t, "! \"$EXECWORLD\" --json --hide work read work/.env"),
                        "\"denial\":{\"kind\":\"read\"");
    const char *const *bad = EWT_LIST("--network lan", "--max-memory 1X", "--protect-git yes",
                                      "--allow-host a.invalid --no-network");
    for (; *bad; bad++)
        assert_int_equal(ewt_sh_status(t, "\"$EXECWORLD\" %s info", *bad), 2);
}

static void a_server_s_hidden_paths_and_hosts_bind_its_clients(void **state)
{
    ewt *t = *state;
    ewt_put(t, "work/.env", "SECRET");
    const char *client = "\"$EXECWORLD\" --json --via '\"$EXECWORLD\" --hide work/.env "
                         "--allow-host a.invalid --max-processes 9 serve' --workspace work";
    ewt_assert_contains(ewt_sh(t, "! %s --sandbox full read .env", client), "policy_denied");
    ewt_assert_contains(ewt_sh(t, "%s info", client), "\"hosts\":[\"a.invalid\"]");
    ewt_assert_contains(ewt_sh(t, "! %s --allow-host b.invalid info", client), "policy_denied");
    ewt_assert_contains(ewt_sh(t, "! %s --max-processes 10 info", client), "policy_denied");
}

static void a_killed_host_leaves_no_temp_directory(void **state)
{
    ewt *t = *state;
    const char *const *commands =
        EWT_LIST("run -- sh -c 'mktemp -d; exec sleep 50'",
                 "--network loopback run -- sh -c 'mktemp -d; exec sleep 50'");
    for (; *commands; commands++)
        ewt_sh(t,
               "mkdir -p temp && rm -f ready && mkfifo ready || exit; "
               "TMPDIR=$PWD/temp \"$EXECWORLD\" --sandbox read-only %s >ready & "
               "read -r made <ready && test -d $made && kill -9 $! && "
               "while [ -n \"$(ls temp)\" ]; do sleep 0.01; done",
               *commands);
}

static void inherited_output_can_be_reopened_and_inherited_input_cannot_be_written(void **state)
{
    ewt *t = *state;
    ewt_put(t, "in", "safe");
    ewt_sh(t, "\"$EXECWORLD\" --sandbox read-only run -- "
              "sh -c 'cat in >/dev/stdout; true >in; :' <in >out");
    assert_string_equal(ewt_get(t, "in", NULL), "safe");
    assert_string_equal(ewt_get(t, "out", NULL), "safe");
}

static void a_program_does_not_start_if_any_step_of_landlock_fails(void **state)
{
    ewt *t = *state;
    for (int call = EWI_SYS_LANDLOCK_CREATE_RULESET; call <= EWI_SYS_LANDLOCK_RESTRICT_SELF;
         call++) {
        const char *reply =
            ewt_sh(t,
                   "\"$WITHOUT_SYSCALL\" %d %s --json --sandbox workspace-write run -- touch ran; "
                   "test $? = 125",
                   SYS_unshare, without(t, call));
        ewt_assert_contains(reply, "\"sandbox_unavailable\"");
        assert_false(ewt_exists(t, "ran"));
    }
}

static void without_openat2_the_policy_holds_all_the_same(void **state)
{
    ewt *t = *state;
    const char *confined = ewt_format(t, "%s --sandbox workspace-write --workspace work --hide key",
                                      without(t, SYS_openat2));
    ewt_sh(t, "mkdir work && echo SECRET >work/key && ln -s key work/link");
    assert_string_equal(ewt_sh(t,
                               "echo x | %s write new >/dev/null && %s read new && ! %s read link "
                               "&& %s ls / >/dev/null && "
                               "%s run -- sh -c 'cat new link; ! touch ../out'",
                               confined, confined, confined, confined, confined),
                        "x\nx\n");
}

/* A user namespace that maps no id passes every quick probe, and can have no namespace inside. */
static void where_a_keeper_finds_namespaces_refused_landlock_does_what_it_can(void **state)
{
    ewt *t = *state;
    const char *run = "unshare --user \"$EXECWORLD\" --sandbox workspace-write --workspace work";
    ewt_sh(t, "mkdir work && echo SECRET | tee key work/key");
    assert_string_equal(
        ewt_sh(t, "%s --hide ../key run -- sh -c 'cat ../key || echo refused'", run), "refused\n");
    ewt_assert_contains(ewt_sh(t, "! %s --hide key run -- cat key 2>&1", run),
                        "/work/key takes namespaces: this system refused them");
}

static void a_sandbox_inside_a_sandbox_cannot_widen_it(void **state)
{
    ewt *t = *state;
    const char *outer = "ASAN_OPTIONS=detect_leaks=0 \"$EXECWORLD\" --sandbox read-only run --";
    ewt_sh(t, "%s \"$EXECWORLD\" --sandbox workspace-write run -- sh -c 'mktemp && ! touch ran'",
           outer);
    assert_false(ewt_exists(t, "ran"));
}

static void doctor_finds_this_machine_healthy_under_each_policy_and_leaves_nothing(void **state)
{
    ewt *t = *state;
    const char *const *options = EWT_LIST("", "--sandbox read-only --no-network", "--delay 1");
    for (; *options; options++) {
        const char *report = ewt_sh(t, "TMPDIR=$PWD \"$EXECWORLD\" %s doctor", *options);
        ewt_assert_contains(report, "\nterminal          ok ");
        ewt_assert_contains(report, "\nsandbox           ok ");
        ewt_assert_contains(report, "\nsandbox_metadata  absent  Landlock does not cover chmod");
        assert_string_equal(ewt_sh(t, "ls -A"), "");
    }
}

static void doctor_has_a_check_for_every_capability(void **state)
{
    ewt *t = *state;
    const char *report = ewt_sh(t, "\"$EXECWORLD\" --json doctor");
    for (const char *const *name = ew_world_info(t->world)->capabilities; *name; name++)
        ewt_assert_contains(report, ewt_format(t, "{\"name\":\"%s\",\"state\":\"ok\"", *name));
    ewt_assert_contains(report, "\"healthy\":true}\n");
}

static void doctor_says_what_is_absent_and_what_is_broken(void **state)
{
    ewt *t = *state;
    const char *report = ewt_sh(t, "\"$WITHOUT_SYSCALL\" %d %s doctor", SYS_unshare,
                                without(t, EWI_SYS_LANDLOCK_CREATE_RULESET));
    ewt_assert_contains(report, "\nsandbox_paths     absent  without namespaces");
    ewt_assert_contains(report, "\nsandbox           absent  confined programs do not start");
    report = ewt_sh(t, "%s doctor; test $? = 1", without(t, EWI_SYS_LANDLOCK_RESTRICT_SELF));
    ewt_assert_contains(report, "\nprocesses         ok ");
    ewt_assert_contains(report, "\nsandbox           failed  ");
}

EWT_MAIN(EWT_TEST(the_options_confine_run_and_write_alike),
         EWT_TEST(run_reports_denials_and_caps_from_the_options),
         EWT_TEST(a_server_s_hidden_paths_and_hosts_bind_its_clients),
         EWT_TEST(a_killed_host_leaves_no_temp_directory),
         EWT_TEST(inherited_output_can_be_reopened_and_inherited_input_cannot_be_written),
         EWT_TEST(a_program_does_not_start_if_any_step_of_landlock_fails),
         EWT_TEST(without_openat2_the_policy_holds_all_the_same),
         EWT_TEST(where_a_keeper_finds_namespaces_refused_landlock_does_what_it_can),
         EWT_TEST(a_sandbox_inside_a_sandbox_cannot_widen_it),
         EWT_TEST(doctor_finds_this_machine_healthy_under_each_policy_and_leaves_nothing),
         EWT_TEST(doctor_has_a_check_for_every_capability),
         EWT_TEST(doctor_says_what_is_absent_and_what_is_broken))
