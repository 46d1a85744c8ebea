#include "support.h"

#include <pthread.h>

static void a_fired_token_keeps_the_call_from_the_provider(void **state)
{
    rig *r = *state;
    ew_cancel *cancel = ew_cancel_new(NULL, 0);
    ew_cancel_request(cancel);
    assert_int_equal(rig_finish(r, rig_quick(r, cancel)), EW_CANCELLED);
    assert_int_equal(r->toy.calls, 0);
    ew_cancel_release(cancel);
}

static void *request(void *cancel)
{
    ew_cancel_request(cancel);
    return NULL;
}

static void another_thread_can_cancel_all_that_share_a_token(void **state)
{
    rig *r = *state;
    ew_cancel *parent = ew_cancel_new(NULL, 0);
    ew_cancel *child = ew_cancel_new(parent, 0);
    ew_op *first = rig_pending(r, parent);
    ew_op *second = rig_pending(r, child);
    ew_op *apart = rig_pending(r, NULL);
    ew_cancel_release(child);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, request, parent), 0);
    assert_int_equal(rig_finish(r, first), EW_CANCELLED);
    assert_int_equal(rig_finish(r, second), EW_CANCELLED);
    pthread_join(thread, NULL);
    assert_false(ew_op_settled(apart));
    ew_op_release(apart);
    ew_cancel_release(parent);
}

static void a_child_inherits_the_deadline_and_the_first_reason_stays(void **state)
{
    rig *r = *state;
    ew_cancel *parent = ew_cancel_new(NULL, 5);
    ew_cancel *child = ew_cancel_new(parent, UINT64_MAX);
    assert_int_equal(rig_finish(r, rig_pending(r, child)), EW_TIMED_OUT);
    ew_cancel_request(parent);
    assert_int_equal(ew_cancel_reason(parent), EW_TIMED_OUT);
    assert_int_equal(ew_cancel_reason(child), EW_TIMED_OUT);
    ew_cancel_release(parent);
    ew_cancel_release(child);
}

static void cancelling_goes_down_a_chain_of_any_length_and_never_up(void **state)
{
    (void)state;
    ew_cancel *root = ew_cancel_new(NULL, 0);
    ew_cancel *middle = ew_cancel_new(root, 0);
    ew_cancel *last = ew_cancel_retain(middle);
    for (int i = 0; i < 200000; i++) {
        ew_cancel *next = ew_cancel_new(last, 0);
        ew_cancel_release(last);
        last = next;
    }
    ew_cancel_request(middle);
    assert_int_equal(ew_cancel_reason(last), EW_CANCELLED);
    assert_int_equal(ew_cancel_reason(root), EW_OK);
    ew_cancel *late = ew_cancel_new(middle, 0);
    assert_int_equal(ew_cancel_reason(late), EW_CANCELLED);
    ew_cancel_release(late);
    ew_cancel_release(root);
    ew_cancel_release(middle);
    ew_cancel_release(last);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_fired_token_keeps_the_call_from_the_provider),
        ON_BOTH(another_thread_can_cancel_all_that_share_a_token),
        ON_BOTH(a_child_inherits_the_deadline_and_the_first_reason_stays),
        cmocka_unit_test(cancelling_goes_down_a_chain_of_any_length_and_never_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
