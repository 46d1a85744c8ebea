/* Which directories a policy makes writable, and how a call's policy meets the world's. */
#include "policy.h"

static void assert_refused(ewt *t, ew_world *world, const ew_policy *policy, ew_code code)
{
    const char *marker = ewt_path(t, "work/marker");
    const ew_spawn_args *spawn =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("touch", marker), .policy = policy);
    const ew_write_args *write =
        EW_ARGS(ew_write_args, .path = marker, .text = "x", .policy = policy);
    assert_int_equal(ew_op_effect(ewt_fails(t, ew_spawn(world, spawn, NULL), code)),
                     EW_EFFECT_NONE);
    if (ew_world_can(world, "terminal"))
        ewt_fails(t, ew_terminal_open(world, spawn, NULL), code);
    ewt_fails(t, ew_fs_write(world, write, NULL), code);
    assert_false(ewt_exists(t, marker));
}

static void a_world_reports_its_ceiling_with_the_defaults_filled_in(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir extra && ln -s extra alias");
    ew_world *world = ewt_open_confined(
        t, EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .roots = EWT_LIST("../alias")));
    const ew_policy *ceiling = ew_world_info(world)->policy;
    assert_int_equal(ceiling->mode, EW_SANDBOX_WORKSPACE_WRITE);
    assert_string_equal(ceiling->workspace, ewt_path(t, "work"));
    assert_string_equal(ceiling->roots[0], ewt_path(t, "extra"));
    assert_null(ceiling->roots[1]);
    assert_int_equal(ew_world_info(t->world)->policy->mode, EW_SANDBOX_FULL);
}

static void the_workspace_and_further_roots_are_writable_and_no_more(void **state)
{
    ewt *t = *state;
    const char *extra = ewt_mkdir(t, "extra");
    ewt_mkdir(t, "work-too");
    ew_world *world = ewt_open_confined(
        t, EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .roots = EWT_LIST(extra)));
    ewt_assert_writable(t, world, NULL, "work", true);
    ewt_assert_writable(t, world, NULL, "extra", true);
    ewt_assert_writable(t, world, NULL, "work-too", false);
    ewt_assert_writable(t, world, NULL, t->dir, false);
}

static void shared_memory_is_writable_under_workspace_write_only(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, EWT_WORKSPACE_WRITE);
    const char *line = "file=$(mktemp -p /dev/shm) && rm \"$file\" && printf yes || printf no";
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "yes");
    assert_string_equal(ewt_confined_sh(t, world, EWT_READ_ONLY, line), "no");
}

static void a_call_narrows_the_policy_for_itself_alone(void **state)
{
    ewt *t = *state;
    const char *extra = ewt_mkdir(t, "extra");
    ewt_mkdir(t, "work/inner");
    ew_world *world = ewt_open_confined(
        t, EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .roots = EWT_LIST(extra)));
    const ew_policy *inner = EW_ARGS(ew_policy, .workspace = "inner");
    ewt_assert_writable(t, world, inner, "work/inner", true);
    ewt_assert_writable(t, world, inner, "work", false);
    ewt_assert_writable(t, world, inner, "extra", false);
    ewt_assert_writable(t, world, EWT_READ_ONLY, "work", false);
    ewt_assert_writable(t, world, EWT_WORKSPACE_WRITE, "extra", true);
    ewt_assert_writable(t, world, NULL, "work", true);
}

static void a_call_can_confine_itself_in_a_world_that_is_not(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, NULL);
    ewt_assert_writable(t, world, EWT_WORKSPACE_WRITE, "work", true);
    ewt_assert_writable(t, world, EWT_WORKSPACE_WRITE, "outside", false);
    ewt_assert_writable(t, world, NULL, "outside", true);
}

static void a_call_cannot_widen_the_mode(void **state)
{
    ewt *t = *state;
    const ew_policy *full = EW_ARGS(ew_policy, .mode = EW_SANDBOX_FULL);
    ew_world *read_only = ewt_open_confined(t, EWT_READ_ONLY);
    assert_refused(t, read_only, full, EW_POLICY_DENIED);
    assert_refused(t, read_only, EWT_WORKSPACE_WRITE, EW_POLICY_DENIED);
    assert_refused(t, read_only, EW_ARGS(ew_policy, .roots = EWT_LIST(".")), EW_POLICY_DENIED);
    ewt_assert_writable(t, read_only, EW_ARGS(ew_policy, .workspace = "."), "work", false);
    assert_refused(t, ewt_open_confined(t, EWT_WORKSPACE_WRITE), full, EW_POLICY_DENIED);
}

static void a_call_cannot_add_a_directory_or_ptys(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, EWT_WORKSPACE_WRITE);
    ewt_sh(t, "ln -s ../outside work/link");
    assert_refused(t, world, EW_ARGS(ew_policy, .workspace = t->dir), EW_POLICY_DENIED);
    assert_refused(t, world, EW_ARGS(ew_policy, .workspace = "link"), EW_POLICY_DENIED);
    assert_refused(t, world, EW_ARGS(ew_policy, .roots = EWT_LIST(".", "../outside")),
                   EW_POLICY_DENIED);
    assert_refused(t, world, EW_ARGS(ew_policy, .allow_ptys = 1), EW_POLICY_DENIED);
}

static void a_policy_that_makes_no_sense_is_refused(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, NULL);
    ew_policy policy = {.size = sizeof policy, .workspace = "."};
    assert_refused(t, world, &policy, EW_INVALID);
    policy.mode = EW_SANDBOX_WORKSPACE_WRITE;
    policy.roots = EWT_LIST("missing");
    assert_refused(t, world, &policy, EW_NOT_FOUND);
    policy.roots = EWT_LIST("/dev/null");
    assert_refused(t, world, &policy, EW_NOT_DIRECTORY);
    policy.mode = EW_SANDBOX_READ_ONLY;
    assert_refused(t, world, &policy, EW_INVALID);
}

static void a_root_that_was_made_anew_is_still_writable(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, EWT_WORKSPACE_WRITE);
    ewt_sh(t, "mv work former && mkdir work");
    ewt_assert_writable(t, world, NULL, "work", true);
    ewt_assert_writable(t, world, NULL, "former", false);
}

static void a_root_that_was_swapped_for_a_symlink_grants_nothing(void **state)
{
    ewt *t = *state;
    const char *inner = ewt_mkdir(t, "work/inner");
    ew_world *world = ewt_open_confined(
        t, EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .roots = EWT_LIST(inner)));
    ewt_confined_sh(t, world, NULL, "rmdir inner && ln -s ../outside inner");
    ewt_assert_writable(t, world, NULL, "work/inner", false);
    ewt_assert_outside_untouched(t);
}

static void each_world_has_a_private_temp_directory_of_its_own(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, EWT_READ_ONLY);
    const char *temp = ew_world_info(world)->temp;
    const char *other = ew_world_info(ewt_open_confined(t, EWT_WORKSPACE_WRITE))->temp;
    assert_string_equal(ew_world_info(world)->sandbox_temp, temp);
    assert_string_equal(ewt_confined_sh(t, world, NULL, "printf %s \"$TMPDIR\""), temp);
    assert_string_equal(ewt_sh(t, "stat -c %%a '%s'", temp), "700\n");
    ewt_assert_writable(t, world, NULL, temp, true);
    ewt_assert_writable(t, world, NULL, other, false);
    ewt_assert_writable(t, world, NULL, ewt_format(t, "%s/..", temp), false);
}

static void the_temp_directory_is_made_when_a_call_first_needs_it(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, NULL);
    const char *temp = ew_world_info(world)->sandbox_temp;
    assert_string_not_equal(ewt_confined_sh(t, world, NULL, "printf %s \"$TMPDIR\""), temp);
    assert_false(ewt_exists(t, temp));
    ewt_assert_writable(t, world, EWT_READ_ONLY, temp, true);
    assert_string_equal(ewt_confined_sh(t, world, EWT_READ_ONLY, "printf %s \"$TMPDIR\""), temp);
}

EWT_GROUP(policy_ceiling, EWT_TEST(a_world_reports_its_ceiling_with_the_defaults_filled_in),
          EWT_TEST(the_workspace_and_further_roots_are_writable_and_no_more),
          EWT_TEST(shared_memory_is_writable_under_workspace_write_only),
          EWT_TEST(a_call_narrows_the_policy_for_itself_alone),
          EWT_TEST(a_call_can_confine_itself_in_a_world_that_is_not),
          EWT_TEST(a_call_cannot_widen_the_mode), EWT_TEST(a_call_cannot_add_a_directory_or_ptys),
          EWT_TEST(a_policy_that_makes_no_sense_is_refused),
          EWT_TEST(a_root_that_was_made_anew_is_still_writable),
          EWT_TEST(a_root_that_was_swapped_for_a_symlink_grants_nothing),
          EWT_TEST(each_world_has_a_private_temp_directory_of_its_own),
          EWT_TEST(the_temp_directory_is_made_when_a_call_first_needs_it));
