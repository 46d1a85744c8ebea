/* Each channel ends by itself, and only the far side's word makes an end clean. */
#include "rig.h"

static void each_channel_half_closes_by_itself(void **state)
{
    ewt *t = *state;
    ew_process *process = rig_spawn(t, rig_open(t, NULL, NULL)->world,
                                    "cat; exec >&-; cat <&7 >&2; exec 2>&-; "
                                    "echo still open >&7; exec 7>&- sleep 20",
                                    NULL);
    ew_stream *in = ewt_stream(t, process, EW_STDIN);
    ew_stream *control = ewt_stream(t, process, EW_CONTROL);
    ewt_ok(t, ew_stream_write(in, "one", 3, NULL));
    ewt_ok(t, ew_stream_end(in, NULL));
    assert_string_equal(ewt_read_all(t, ewt_stream(t, process, EW_STDOUT), NULL), "one");
    ewt_ok(t, ew_stream_write(control, "two", 3, NULL));
    ewt_ok(t, ew_stream_end(control, NULL));
    assert_string_equal(ewt_read_all(t, ewt_stream(t, process, EW_STDERR), NULL), "two");
    assert_string_equal(ewt_read_all(t, control, NULL), "still open\n");
    assert_int_equal(ew_op_members(ewt_ok(t, ew_process_members(process, NULL)))->count, 1);
}

static void closing_a_stalled_stream_breaks_only_that_pipe(void **state)
{
    ewt *t = *state;
    ew_process *process =
        rig_spawn(t, rig_open(t, NULL, NULL)->world, "head -c 1G /dev/zero; echo $? >&2", NULL);
    ew_stream *out = ewt_stream(t, process, EW_STDOUT);
    ewt_ok(t, ew_stream_read(out, 1, NULL));
    ewt_drop(t, out);
    assert_string_equal(ewt_read_all(t, ewt_stream(t, process, EW_STDERR), NULL), "141\n");
}

static void a_lost_link_is_never_a_clean_end(void **state)
{
    ewt *t = *state;
    rig *r = rig_open(t, NULL, NULL);
    ew_process *process = rig_spawn(t, r->world, "printf ab; exec sleep 20", NULL);
    ew_stream *out = ewt_stream(t, process, EW_STDOUT);
    assert_string_equal(ew_op_chunk(ewt_ok(t, ew_stream_read(out, 1, NULL)))->data, "a");
    ew_stream *err = ewt_stream(t, process, EW_STDERR);
    ew_op *pending = ewt_keep(t, ew_stream_read(err, 0, NULL));
    relay_cut(r->wire);

    assert_false(ew_op_chunk(ewt_fails(t, pending, EW_OUTCOME_UNKNOWN))->eof);
    ewt_fails(t, ew_stream_read(err, 0, NULL), EW_DISCONNECTED);
    assert_string_equal(ew_op_chunk(ewt_ok(t, ew_stream_read(out, 0, NULL)))->data, "b");
    ewt_fails(t, ew_stream_read(out, 0, NULL), EW_DISCONNECTED);
    ewt_fails(t, ew_stream_read(ewt_stream(t, process, EW_CONTROL), 0, NULL), EW_DISCONNECTED);
}

static void an_end_that_was_seen_stays_clean_after_a_loss(void **state)
{
    ewt *t = *state;
    rig *r = rig_open(t, NULL, NULL);
    ew_process *process = rig_spawn(t, r->world, "exec >&- sleep 20", NULL);
    ew_stream *out = ewt_stream(t, process, EW_STDOUT);
    ewt_read_all(t, out, NULL);
    ew_op *wait = ewt_keep(t, ew_process_wait(process, EW_EVENT_EXIT, NULL));
    relay_cut(r->wire);
    ewt_fails(t, wait, EW_OUTCOME_UNKNOWN);
    assert_true(ew_op_chunk(ewt_ok(t, ew_stream_read(out, 0, NULL)))->eof);
}

static void a_lost_link_publishes_no_streamed_file(void **state)
{
    ewt *t = *state;
    ewt_put(t, "file", "old");
    rig *r = rig_open(t, NULL, NULL);
    ew_op *open = ew_fs_open_write(r->world, EW_ARGS(ew_write_args, .path = "file"), NULL);
    ewt_ok(t, ew_stream_write(ewt_own(t, ew_op_take_stream(ewt_ok(t, open))), "half", 4, NULL));
    relay_cut(r->wire);
    assert_int_equal(rig_await_server(r), 1);
    assert_string_equal(ewt_sh(t, "ls -A; cat file"), "file\nold");
}

EWT_GROUP(closure, EWT_TEST(each_channel_half_closes_by_itself),
          EWT_TEST(closing_a_stalled_stream_breaks_only_that_pipe),
          EWT_TEST(a_lost_link_is_never_a_clean_end),
          EWT_TEST(an_end_that_was_seen_stays_clean_after_a_loss),
          EWT_TEST(a_lost_link_publishes_no_streamed_file));
