/* A symlink that appears after a file operation has resolved its path. A race hits that moment only
 * by luck, so the linker also puts a wrapper around the step between resolving and opening. */
#include "../conformance/policy/policy.h"
#include "sandbox/sandbox.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

int __real_ewi_rules_enter(const ewi_rules *rules, const char *path, ew_op *op, const char **rest);
int __wrap_ewi_rules_enter(const ewi_rules *rules, const char *path, ew_op *op, const char **rest);

static const char *swapped;
static const char *spare;
static atomic_bool swap_at_next_open;
static atomic_bool keep_swapping;

static int swap(void)
{
    return renameat2(AT_FDCWD, swapped, AT_FDCWD, spare, RENAME_EXCHANGE);
}

int __wrap_ewi_rules_enter(const ewi_rules *rules, const char *path, ew_op *op, const char **rest)
{
    if (atomic_load(&swap_at_next_open) && swap() == 0)
        atomic_store(&swap_at_next_open, false);
    return __real_ewi_rules_enter(rules, path, op, rest);
}

static void swap_during_each_change(ewt *t, const char *name, const char *target)
{
    ew_world *world = ewt_open_confined(t, EWT_WORKSPACE_WRITE);
    swapped = ewt_path(t, name);
    spare = ewt_path(t, "work/spare");
    for (size_t kind = 0; kind < EWT_KINDS_OF_CHANGE; kind++) {
        ewt_sh(t, "rm -rf work/* && cp -R outside work/swapped && ln -s '%s' work/spare",
               ewt_path(t, target));
        atomic_store(&swap_at_next_open, true);
        ewt_wait(t, ewt_keep(t, ewt_change_beneath_swapped(world, kind)));
        assert_false(atomic_load(&swap_at_next_open));
        ewt_assert_outside_untouched(t);
    }
}

static void a_directory_that_becomes_a_symlink_after_the_check_leads_nowhere(void **state)
{
    swap_during_each_change(*state, "work/swapped", "outside");
}

static void a_file_that_becomes_a_symlink_after_the_check_leads_nowhere(void **state)
{
    swap_during_each_change(*state, "work/swapped/victim", "outside/victim");
}

static void *swap_until_told(void *unused)
{
    while (atomic_load(&keep_swapping) && swap() == 0)
        continue;
    return unused;
}

static void a_thread_that_keeps_swapping_never_gets_a_change_outside(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, EWT_WORKSPACE_WRITE);
    ewt_sh(t, "mkdir work/swapped && ln -s ../outside work/spare");
    swapped = ewt_path(t, "work/swapped");
    spare = ewt_path(t, "work/spare");
    pthread_t thread;
    size_t outcomes[2] = {0};
    atomic_store(&keep_swapping, true);
    assert_int_equal(pthread_create(&thread, NULL, swap_until_told, NULL), 0);
    for (size_t i = 0; i < 4000 || (!(outcomes[0] && outcomes[1]) && i < 400000); i++) {
        ew_op *op = ewt_change_beneath_swapped(world, i % EWT_KINDS_OF_CHANGE);
        ew_code code = ewt_wait(t, op);
        outcomes[0] += code == EW_OK;
        outcomes[1] += code == EW_POLICY_DENIED;
        ew_op_release(op);
    }
    atomic_store(&keep_swapping, false);
    pthread_join(thread, NULL);
    assert_true(outcomes[0] > 0 && outcomes[1] > 0);
    ewt_assert_outside_untouched(t);
}

EWT_MAIN(EWT_TEST(a_directory_that_becomes_a_symlink_after_the_check_leads_nowhere),
         EWT_TEST(a_file_that_becomes_a_symlink_after_the_check_leads_nowhere),
         EWT_TEST(a_thread_that_keeps_swapping_never_gets_a_change_outside))
