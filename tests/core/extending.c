/* What provider.h gives to the author of a provider or a tool, called as such an author would. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

typedef struct greeting {
    uint32_t size;
    uint32_t reserved;
    const char *first;
    const char *second;
} greeting;

static const ew_type greeting_type =
    EW_TYPE(greeting, EW_FIELD(greeting, first, .kind = EW_FIELD_STRING),
            EW_FIELD(greeting, second, .kind = EW_FIELD_STRING));
static const ew_op_type greet_type = EW_OP_TYPE("test.greet", NULL, &greeting_type);

static void greet(void *self, ew_op *op)
{
    (void)self;
    greeting *result = ew_op_result(op);
    char *first = ew_op_alloc(op, sizeof "hello");
    if (first)
        result->first = memcpy(first, "hello", sizeof "hello");
    result->second = ew_op_adopt(op, strdup("world"));
    ew_op_settle(op);
}

static void a_result_of_a_new_type_owns_its_memory_and_is_given_only_as_that_type(void **state)
{
    rig *r = *state;
    ew_op *op = ew_world_call(r->world, &greet_type, greet, NULL, NULL);
    ew_op *other = rig_quick(r, NULL);
    assert_int_equal(rig_wait(r, op), EW_OK);
    assert_int_equal(rig_wait(r, other), EW_OK);
    const greeting *result = ew_op_result_as(op, &greeting_type);
    assert_string_equal(result->first, "hello");
    assert_string_equal(result->second, "world");
    assert_null(ew_op_result_as(other, &greeting_type));
    ew_op_release(other);
    ew_op_release(op);
}

static void deny(void *self, ew_op *op)
{
    char target[] = "/secret";
    (void)self;
    ew_op_set_error(op, EW_POLICY_DENIED, 0, "refused");
    ew_op_set_denial(op, EW_ARGS(ew_denial, .kind = EW_DENIAL_WRITE, .target = target));
    memset(target, 'x', strlen(target));
    ew_op_set_effect(op, EW_EFFECT_PARTIAL);
    ew_op_settle(op);
}

static void a_failure_carries_its_effect_and_a_copy_of_its_denial(void **state)
{
    ew_op *op = rig_call(*state, deny, NULL, NULL);
    assert_int_equal(rig_wait(*state, op), EW_POLICY_DENIED);
    assert_int_equal(ew_op_effect(op), EW_EFFECT_PARTIAL);
    assert_int_equal(ew_op_denial(op)->kind, EW_DENIAL_WRITE);
    assert_string_equal(ew_op_denial(op)->target, "/secret");
    ew_op_release(op);
}

static void settle_with_the_reason(ew_op *op, void *user)
{
    (void)user;
    ew_op_fail(op, ew_op_stop_reason(op), 0, "stopped");
}

static void await_stop(void *self, ew_op *op)
{
    (void)self;
    ew_op_on_stop(op, settle_with_the_reason, NULL);
}

static void a_stop_passes_its_reason_on(void **state)
{
    rig *r = *state;
    ew_op *op = rig_call(r, await_stop, NULL, NULL);
    ew_runtime_lock(r->runtime);
    ew_op_stop(op, EW_TIMED_OUT);
    ew_runtime_unlock(r->runtime);
    assert_int_equal(rig_finish(r, op), EW_TIMED_OUT);
}

static void an_op_on_a_handle_is_stopped_when_the_handle_closes(void **state)
{
    rig *r = *state;
    ew_op *opening = ew_fs_open_read(r->world, EW_ARGS(ew_read_args, .path = "stream"), NULL);
    assert_int_equal(rig_wait(r, opening), EW_OK);
    ew_handle *handle = ew_op_take(opening, EW_SLOT_STREAM);
    assert_null(ew_op_take(opening, EW_SLOT_STREAM));
    ew_op *op = ew_handle_call(handle, &greet_type, await_stop, NULL, NULL);
    assert_false(ew_op_settled(op));
    ew_handle_close(handle);
    assert_int_equal(rig_finish(r, op), EW_CLOSED);
    ew_op_release(opening);
}

static void a_forwarded_op_calls_the_same_method_of_another_handle(void **state)
{
    rig *r = *state;
    ew_stream *stream = rig_stream(r);
    ew_op *opening = ew_fs_open_read(r->world, EW_ARGS(ew_read_args, .path = "other"), NULL);
    assert_int_equal(rig_wait(r, opening), EW_OK);
    ew_handle *other = ew_op_take(opening, EW_SLOT_STREAM);
    ew_op *read = ew_stream_read(stream, 1, NULL);
    ew_runtime_lock(r->runtime);
    ew_op *forwarded = ew_handle_forward(other, read);
    ew_runtime_unlock(r->runtime);
    assert_string_equal(ew_op_name(forwarded), "stream.read");
    ew_handle_close(other);
    assert_int_equal(rig_finish(r, forwarded), EW_CLOSED);
    assert_false(ew_op_settled(read));
    ew_stream_close(stream);
    assert_int_equal(rig_finish(r, read), EW_CLOSED);
    ew_op_release(opening);
}

static void a_world_leads_to_its_runtime_and_only_its_own_provider_to_its_state(void **state)
{
    rig *r = *state;
    const ew_provider other = toy_provider;
    assert_ptr_equal(ew_world_self(r->world, &toy_provider), &r->toy);
    assert_null(ew_world_self(r->world, &other));
    assert_ptr_equal(ew_world_runtime(r->world), r->runtime);
    assert_ptr_equal(ew_runtime_loop(r->runtime), &r->loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_result_of_a_new_type_owns_its_memory_and_is_given_only_as_that_type),
        ON_BOTH(a_failure_carries_its_effect_and_a_copy_of_its_denial),
        ON_BOTH(a_stop_passes_its_reason_on),
        ON_BOTH(an_op_on_a_handle_is_stopped_when_the_handle_closes),
        ON_BOTH(a_forwarded_op_calls_the_same_method_of_another_handle),
        ON_ATTACHED(a_world_leads_to_its_runtime_and_only_its_own_provider_to_its_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
