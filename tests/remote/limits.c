/* Each limit, just under and just over. */
#include "rig.h"

enum {
    LEAST = 64 << 10
};

static void settings_out_of_range_are_invalid(void **state)
{
    ewt *t = *state;
    const ew_remote_args *const refused[] = {
        EW_ARGS(ew_remote_args, .max_ops = 8193),
        EW_ARGS(ew_remote_args, .lease_ms = 99),
        EW_ARGS(ew_remote_args, .max_message_bytes = LEAST - 1),
        EW_ARGS(ew_remote_args, .window_bytes = LEAST - 1),
        EW_ARGS(ew_remote_args, .window_bytes = (1 << 30) + 1),
    };
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        ewt_fails(t, rig_via(t, "exit", refused[i]), EW_INVALID);
    const ew_remote_args *edge = EW_ARGS(ew_remote_args, .max_ops = 8192, .lease_ms = 100,
                                         .max_message_bytes = LEAST, .window_bytes = 1 << 30);
    ewt_fails(t, rig_via(t, "exit", edge), EW_DISCONNECTED);
}

static void check_message_limit(ewt *t, ew_world *world)
{
    const char *zeros = ewt_alloc(t, LEAST);
    ew_write_args *write =
        EW_ARGS(ew_write_args, .path = "a", .data = zeros, .length = LEAST - 200);
    ew_read_args *read = EW_ARGS(ew_read_args, .path = "a", .binary = 1);
    ewt_ok(t, ew_fs_write(world, write, NULL));
    assert_int_equal(ew_op_content(ewt_ok(t, ew_fs_read(world, read, NULL)))->length, LEAST - 200);

    write->length = LEAST;
    ew_op *refused = ewt_fails(t, ew_fs_write(world, write, NULL), EW_TOO_LARGE);
    assert_int_equal(ew_op_effect(refused), EW_EFFECT_NONE);
    ewt_assert_contains(ew_op_message(refused), "max_message_bytes");
    ewt_put_bytes(t, "a", zeros, LEAST);
    refused = ewt_fails(t, ew_fs_read(world, read, NULL), EW_TOO_LARGE);
    ewt_assert_contains(ew_op_message(refused), "max_message_bytes");

    size_t length;
    ew_op *open = ewt_ok(t, ew_fs_open_read(world, read, NULL));
    ewt_read_all(t, ewt_own(t, ew_op_take_stream(open)), &length);
    assert_int_equal(length, LEAST);
}

static void the_lower_message_limit_of_the_two_ends_holds_both_ways(void **state)
{
    ewt *t = *state;
    check_message_limit(
        t, rig_open(t, NULL, EW_ARGS(ew_remote_args, .max_message_bytes = LEAST))->world);
    check_message_limit(t, rig_open(t, EWT_LIST("--max-message", "65536"), NULL)->world);
}

static void the_command_fails_if_the_limit_cuts_a_programs_input_short(void **state)
{
    ewt *t = *state;
    const char *input = ewt_put_bytes(t, "input", ewt_alloc(t, LEAST), LEAST);
    const char *line =
        ewt_format(t,
                   "export EW='%s'; \"$EW\" --via '\"$EW\" serve --max-message 65536' "
                   "run -- wc -c <'%s' 2>&1; echo $?",
                   rig_command(), input);
    ewt_assert_contains(rig_run(t, t->world, line), "stdin: Message too long\n125\n");
}

static void the_default_op_limit_is_reached_and_all_can_be_cancelled(void **state)
{
    ewt *t = *state;
    enum {
        DEFAULT_MAX_OPS = 4096
    };
    ew_process *process = rig_spawn(t, rig_open(t, NULL, NULL)->world, "exec sleep 120", NULL);
    ew_cancel *token = ewt_token(t, 0);
    ew_op **waits = ewt_alloc(t, DEFAULT_MAX_OPS * sizeof *waits);
    for (size_t i = 0; i < DEFAULT_MAX_OPS; i++)
        waits[i] = ewt_keep(t, ew_process_wait(process, EW_EVENT_EXIT, token));
    ewt_fails(t, ew_process_wait(process, EW_EVENT_EXIT, NULL), EW_LIMIT);
    ew_cancel_request(token);
    for (size_t i = 0; i < DEFAULT_MAX_OPS; i++)
        assert_int_equal(ewt_wait(t, waits[i]), EW_CANCELLED);
    ewt_ok(t, ew_process_members(process, NULL));
}

EWT_GROUP(limits, EWT_TEST(settings_out_of_range_are_invalid),
          EWT_TEST(the_lower_message_limit_of_the_two_ends_holds_both_ways),
          EWT_TEST(the_command_fails_if_the_limit_cuts_a_programs_input_short),
          EWT_TEST(the_default_op_limit_is_reached_and_all_can_be_cancelled));
