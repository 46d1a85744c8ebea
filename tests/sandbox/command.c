/* The sandbox through the execworld command, and its doctor. meson names the programs. */
#include "harness.h"
#include "keeper/confine_landlock.h"

#include <stdlib.h>
#include <string.h>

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
            ewt_sh(t, "%s --json --sandbox workspace-write run -- touch ran; test $? = 125",
                   without(t, call));
        ewt_assert_contains(reply, "\"sandbox_unavailable\"");
        assert_false(ewt_exists(t, "ran"));
    }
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
    const char *report = ewt_sh(t, "%s doctor", without(t, EWI_SYS_LANDLOCK_CREATE_RULESET));
    ewt_assert_contains(report, "\nsandbox           absent  confined programs do not start");
    report = ewt_sh(t, "%s doctor; test $? = 1", without(t, EWI_SYS_LANDLOCK_RESTRICT_SELF));
    ewt_assert_contains(report, "\nprocesses         ok ");
    ewt_assert_contains(report, "\nsandbox           failed  ");
}

EWT_MAIN(EWT_TEST(the_options_confine_run_and_write_alike),
         EWT_TEST(inherited_output_can_be_reopened_and_inherited_input_cannot_be_written),
         EWT_TEST(a_program_does_not_start_if_any_step_of_landlock_fails),
         EWT_TEST(a_sandbox_inside_a_sandbox_cannot_widen_it),
         EWT_TEST(doctor_finds_this_machine_healthy_under_each_policy_and_leaves_nothing),
         EWT_TEST(doctor_has_a_check_for_every_capability),
         EWT_TEST(doctor_says_what_is_absent_and_what_is_broken))
