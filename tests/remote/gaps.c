/* A write to a streamed file that fails on its way, with the end already behind it. */
#include "rig.h"

enum {
    LEAST = 64 << 10,
    LARGE = 16 << 20
};

static ew_stream *open_file(ewt *t, ew_world *world)
{
    const ew_write_args *args = EW_ARGS(ew_write_args, .path = ewt_put(t, "a", "old"));
    return ewt_own(t, ew_op_take_stream(ewt_ok(t, ew_fs_open_write(world, args, NULL))));
}

static void assert_unpublished(ewt *t, ew_op *end)
{
    assert_int_equal(ew_op_effect(ewt_fails(t, end, EW_CLOSED)), EW_EFFECT_NONE);
    assert_string_equal(ewt_get(t, "a", NULL), "old");
}

static void a_write_that_the_client_refuses_keeps_the_file_as_it_was(void **state)
{
    ewt *t = *state;
    rig *r = rig_open(t, NULL, EW_ARGS(ew_remote_args, .max_message_bytes = LEAST));
    ew_stream *file = open_file(t, r->world);
    ewt_fails(t, ew_stream_write(file, ewt_alloc(t, LEAST), LEAST, NULL), EW_TOO_LARGE);
    ewt_fails(t, ew_stream_write(file, "tail", 4, NULL), EW_CLOSED);
    assert_unpublished(t, ew_stream_end(file, NULL));
}

static void a_write_that_is_withdrawn_half_way_keeps_the_file_as_it_was(void **state)
{
    ewt *t = *state;
    rig *r = rig_open(t, NULL, NULL);
    ew_stream *file = open_file(t, r->world);
    relay_hold(r->wire, RELAY_UP, true);
    ew_op *write = ewt_keep(t, ew_stream_write(file, ewt_alloc(t, LARGE), LARGE, NULL));
    ew_op *end = ewt_keep(t, ew_stream_end(file, NULL));
    ew_op_cancel(write);
    relay_hold(r->wire, RELAY_UP, false);
    ewt_fails(t, write, EW_CANCELLED);
    assert_unpublished(t, end);
}

static void a_refused_write_leaves_a_pipe_usable(void **state)
{
    ewt *t = *state;
    rig *r = rig_open(t, NULL, EW_ARGS(ew_remote_args, .max_message_bytes = LEAST));
    ew_process *cat = rig_spawn(t, r->world, "exec cat", NULL);
    ew_stream *in = ewt_stream(t, cat, EW_STDIN);
    ewt_fails(t, ew_stream_write(in, ewt_alloc(t, LEAST), LEAST, NULL), EW_TOO_LARGE);
    ewt_ok(t, ew_stream_write(in, "less", 4, NULL));
    ewt_read_until(t, ewt_stream(t, cat, EW_STDOUT), "less");
}

EWT_GROUP(gaps, EWT_TEST(a_write_that_the_client_refuses_keeps_the_file_as_it_was),
          EWT_TEST(a_write_that_is_withdrawn_half_way_keeps_the_file_as_it_was),
          EWT_TEST(a_refused_write_leaves_a_pipe_usable));
