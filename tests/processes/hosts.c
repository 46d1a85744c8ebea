/* The local provider inside hosts that make life hard for it. Each is a run of host.c. */
#include "processes/helpers.h"

#include <unistd.h>

#define HOST "'" HOST_PROGRAM "' "
#define NEW_PIDS "unshare --map-root-user --pid --fork "

static void the_host_may_ignore_sigchld(void **state)
{
    ewt_sh(*state, HOST "ignore_sigchld work");
}

static void the_host_may_reap_every_child(void **state)
{
    ewt_sh(*state, HOST "reap_every_child work");
}

static void the_host_may_have_closed_its_stdio(void **state)
{
    ewt_sh(*state, HOST "close_stdio work");
}

static void the_host_may_be_pid_1(void **state)
{
    ewt_sh(*state, NEW_PIDS "--mount-proc " HOST "be_pid_1 work");
}

static void proc_may_belong_to_an_outer_pid_namespace(void **state)
{
    ewt_sh(*state, NEW_PIDS HOST "be_pid_1 work");
}

static void children_start_clean_whatever_the_host_has_open_ignored_or_blocked(void **state)
{
    ewt_sh(*state, HOST "litter work");
    ewt_sh(*state, HOST "litter forbid_close_range work");
}

static void a_child_has_no_way_to_the_hosts_terminal(void **state)
{
    ewt *t = *state;
    ew_process *host = ewt_terminal(t, EWT_SH(HOST "have_no_terminal"), NULL);
    assert_int_equal(ewt_finish(t, host)->exit_code, 0);
}

static void the_hosts_own_children_and_handlers_are_left_alone(void **state)
{
    ewt_sh(*state, HOST "keep_own_child");
}

static void a_process_outlives_the_thread_that_spawned_it(void **state)
{
    ewt_sh(*state, HOST "spawn_from_thread");
}

static void stdio_can_be_inherited(void **state)
{
    assert_string_equal(ewt_sh(*state, "echo in | " HOST "inherit"), "in\nerr\n");
}

/* Leftovers are kept, or the keeper of this test would do the cleaning up. */
static void expect_no_survivor(ewt *t, const char *line)
{
    ew_process *host = ewt_spawn(t, EWT_SH(line, .lifetime = EW_LIFETIME_HANDLE), NULL);
    assert_int_equal(ewt_event(t, host, EW_EVENT_EXIT)->signal, SIGKILL);
    const char *pids = ewt_await_output(t, host, "\n");
    ewt_await_gone(t, ewt_pid_in(pids));
    assert_true(ewt_gone(t, ewt_pid_in(strchr(pids, ' '))));
    assert_false(ewt_exists(t, "survived"));
}

static void nothing_survives_a_host_that_is_killed(void **state)
{
    expect_no_survivor(*state, "exec " HOST "start_daemon die");
}

static void nothing_survives_a_killed_host_that_forked_and_stopped_its_keeper(void **state)
{
    expect_no_survivor(*state, "exec " HOST "hinder_keeper die");
}

static void a_member_that_cannot_be_killed_is_listed_in_an_error(void **state)
{
    ewt_sh(*state, HOST "meet_privileged_member");
}

static void a_member_that_outlasts_sigkill_is_listed_in_an_error(void **state)
{
    ewt_sh(*state, HOST "meet_wedged_member");
}

static void a_recycled_pid_is_never_signalled(void **state)
{
    ewt_sh(*state, NEW_PIDS "--mount-proc " HOST "recycle_root_pid");
}

static void a_keeper_is_retired_when_the_host_changes_what_children_inherit(void **state)
{
    ewt_sh(*state, "%s " HOST "change_state", geteuid() == 0 ? "" : "unshare --map-root-user");
}

static void without_memfd_an_installed_or_configured_keeper_serves(void **state)
{
    ewt_sh(*state, HOST "forbid_memfd fall_back_to_installed_keeper");
    ewt_sh(*state, HOST "forbid_memfd configure_keeper work");
}

static void the_host_can_do_without_pidfd_open(void **state)
{
    ewt_sh(*state, HOST "forbid_pidfd work");
    expect_no_survivor(*state, "exec " HOST "forbid_pidfd start_daemon die");
}

static void a_spill_file_at_the_hosts_size_limit_raises_no_signal(void **state)
{
    ewt_sh(*state, HOST "spill_past_file_size_limit");
}

EWT_MAIN(EWT_TEST(the_host_may_ignore_sigchld), EWT_TEST(the_host_may_reap_every_child),
         EWT_TEST(the_host_may_have_closed_its_stdio), EWT_TEST(the_host_may_be_pid_1),
         EWT_TEST(proc_may_belong_to_an_outer_pid_namespace),
         EWT_TEST(children_start_clean_whatever_the_host_has_open_ignored_or_blocked),
         EWT_TEST(a_child_has_no_way_to_the_hosts_terminal),
         EWT_TEST(the_hosts_own_children_and_handlers_are_left_alone),
         EWT_TEST(a_process_outlives_the_thread_that_spawned_it), EWT_TEST(stdio_can_be_inherited),
         EWT_TEST(nothing_survives_a_host_that_is_killed),
         EWT_TEST(nothing_survives_a_killed_host_that_forked_and_stopped_its_keeper),
         EWT_TEST(a_member_that_cannot_be_killed_is_listed_in_an_error),
         EWT_TEST(a_member_that_outlasts_sigkill_is_listed_in_an_error),
         EWT_TEST(a_recycled_pid_is_never_signalled),
         EWT_TEST(a_keeper_is_retired_when_the_host_changes_what_children_inherit),
         EWT_TEST(without_memfd_an_installed_or_configured_keeper_serves),
         EWT_TEST(the_host_can_do_without_pidfd_open),
         EWT_TEST(a_spill_file_at_the_hosts_size_limit_raises_no_signal))
