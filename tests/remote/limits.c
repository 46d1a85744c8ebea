/* Each limit, just under and just over. */
#include "rig.h"

enum {
    LEAST = 64 << 10,
    DEFAULT_MAX_OPS = 4096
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

static void the_command_writes_files_and_input_of_any_size_under_the_least_limit(void **state)
{
    ewt *t = *state;
    const char *small = ewt_format(t, "EW='%s' '%s' --via '\"$EW\" serve --max-message 65536'",
                                   rig_command(), rig_command());
    static const size_t sizes[] = {LEAST, 1 << 20, (5 << 19) + 1};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        ewt_sh(t, "head -c %zu /dev/urandom >in && rm -f out", sizes[i]);
        ewt_sh(t, "%s write --if-absent --no-sync out <in && cmp in out", small);
        ewt_sh(t, "%s run -- cmp - in <in", small);
    }
}

static void a_run_gives_the_same_output_under_the_least_message_limit(void **state)
{
    ewt *t = *state;
    ew_world *small = rig_open(t, NULL, EW_ARGS(ew_remote_args, .max_message_bytes = LEAST))->world;
    const ew_run_args *args = EW_ARGS(
        ew_run_args, .command = "yes \303\251\342\202\254 | head -c 1500001; seq 30000 >&2");
    const ew_run_result *paged = ew_op_run(ewt_ok(t, ew_run(small, args, NULL)));
    const ew_run_result *whole = ew_op_run(ewt_ok(t, ew_run(t->world, args, NULL)));
    const ew_output *const pairs[][2] = {{paged->out, whole->out}, {paged->err, whole->err}};
    assert_true(whole->out->dropped > 0 && whole->err->length > LEAST);
    for (size_t i = 0; i < 2; i++) {
        const ew_output *got = pairs[i][0], *wanted = pairs[i][1];
        assert_int_equal(got->length, wanted->length);
        assert_memory_equal(got->data, wanted->data, wanted->length + 1);
        assert_int_equal(got->dropped, wanted->dropped);
        assert_int_equal(got->gap, wanted->gap);
        assert_true(got->eof && got->total == wanted->total);
    }
}

static void the_default_op_limit_is_reached_and_all_can_be_cancelled(void **state)
{
    ewt *t = *state;
    ew_world *world = rig_open(t, NULL, NULL)->world;
    ew_stream *in = ewt_stream(t, rig_spawn(t, world, "exec sleep 120", NULL), EW_STDIN);
    ew_op **writes = rig_block_writes(t, in, DEFAULT_MAX_OPS);
    ewt_fails(t, ew_stream_write(in, "x", 1, NULL), EW_LIMIT);
    assert_string_equal(rig_run(t, world, "echo ok"), "ok\n");
    for (size_t i = DEFAULT_MAX_OPS; i-- > 0;)
        ew_op_cancel(writes[i]);
    for (size_t i = 0; i < DEFAULT_MAX_OPS; i++)
        assert_int_equal(ewt_wait(t, writes[i]), EW_CANCELLED);
    assert_false(ew_op_settled(ewt_keep(t, ew_stream_write(in, "x", 1, NULL))));
}

static void idle_waits_do_not_use_up_the_op_limit(void **state)
{
    ewt *t = *state;
    ew_world *world = rig_open(t, NULL, EW_ARGS(ew_remote_args, .max_ops = 1))->world;
    const ew_watch_args *args = EW_ARGS(ew_watch_args, .path = ewt_put(t, "quiet", ""));
    ew_watch *watch = ewt_own(t, ew_op_take_watch(ewt_ok(t, ew_fs_watch(world, args, NULL))));
    ew_process *process = rig_spawn(t, world, "exec sleep 120", NULL);
    ew_op *waits[DEFAULT_MAX_OPS + 1] = {ewt_keep(t, ew_watch_next(watch, NULL))};
    for (size_t i = 1; i <= DEFAULT_MAX_OPS; i++)
        waits[i] = ewt_keep(t, ew_process_wait(process, EW_EVENT_EXIT, NULL));
    ewt_ok(t, ew_process_members(process, NULL));
    assert_string_equal(rig_run(t, world, "echo ok"), "ok\n");
    for (size_t i = 0; i <= DEFAULT_MAX_OPS; i++)
        assert_false(ew_op_settled(waits[i]));
}

static void a_link_that_runs_out_of_streams_refuses_a_run_before_it_starts(void **state)
{
    ewt *t = *state;
    ew_world *world = rig_open(t, NULL, NULL)->world;
    ew_process *process = rig_spawn(t, world, "exec sleep 120", NULL);
    ew_op *last = NULL;
    for (ew_op *op;
         !ew_op_settled(op = ewt_keep(t, ew_process_wait(process, EW_EVENT_EXIT, NULL)));)
        last = op;
    ew_op *refused =
        ewt_fails(t, ew_run(world, EW_ARGS(ew_run_args, .command = ": >ran"), NULL), EW_LIMIT);
    assert_int_equal(ew_op_effect(refused), EW_EFFECT_NONE);
    ew_op_cancel(last);
    assert_int_equal(ewt_wait(t, last), EW_CANCELLED);
    assert_string_equal(rig_run(t, world, "ls"), "");
}

EWT_GROUP(limits, EWT_TEST(settings_out_of_range_are_invalid),
          EWT_TEST(the_lower_message_limit_of_the_two_ends_holds_both_ways),
          EWT_TEST(the_command_writes_files_and_input_of_any_size_under_the_least_limit),
          EWT_TEST(a_run_gives_the_same_output_under_the_least_message_limit),
          EWT_TEST(idle_waits_do_not_use_up_the_op_limit),
          EWT_TEST(a_link_that_runs_out_of_streams_refuses_a_run_before_it_starts),
          EWT_TEST(the_default_op_limit_is_reached_and_all_can_be_cancelled));
