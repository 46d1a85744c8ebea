/* What holds for every op and handle, whatever it does. */
#include "harness.h"

#include <string.h>

static ew_process *spawn_piped(ewt *t, const char *line)
{
    return ewt_spawn(t,
                     EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", line),
                             .stdin_mode = EW_STDIO_STREAM, .stdout_mode = EW_STDIO_STREAM),
                     NULL);
}

static void an_op_with_a_fired_token_has_no_effect(void **state)
{
    ewt *t = *state;
    ew_cancel *token = ewt_token(t, 0);
    ew_cancel_request(token);
    const ew_mkdir_args *args = EW_ARGS(ew_mkdir_args, .path = ewt_path(t, "a"));
    ew_op *op = ewt_fails(t, ew_fs_mkdir(t->world, args, token), EW_CANCELLED);
    assert_int_equal(ew_op_effect(op), EW_EFFECT_NONE);
    assert_false(ewt_exists(t, "a"));
}

static void a_cancelled_op_tells_the_truth_about_its_effect(void **state)
{
    enum {
        COUNT = 24
    };
    ewt *t = *state;
    ew_op *ops[COUNT];
    const char *paths[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        paths[i] = ewt_format(t, "%s/%zu", t->dir, i);
        ops[i] = ewt_keep(t, ew_fs_mkdir(t->world, EW_ARGS(ew_mkdir_args, .path = paths[i]), NULL));
    }
    ewt_ok(t, ops[0]);
    for (size_t i = 0; i < COUNT; i++)
        ew_op_cancel(ops[i]);
    for (size_t i = 0; i < COUNT; i++) {
        bool made = ewt_wait(t, ops[i]) == EW_OK;
        ewt_fails(t, ops[i], made ? EW_OK : EW_CANCELLED);
        assert_int_equal(ew_op_effect(ops[i]), made ? EW_EFFECT_DONE : EW_EFFECT_NONE);
        assert_int_equal(ewt_exists(t, paths[i]), made);
    }
}

static void no_byte_of_a_cancelled_write_goes_in_late(void **state)
{
    enum {
        LENGTH = 4 << 20
    };
    ewt *t = *state;
    ewt_sh(t, "mkfifo go");
    ew_process *counter = spawn_piped(t, "dd bs=1 count=1 status=none; cat go; wc -c");
    ew_stream *in = ewt_stream(t, counter, EW_STDIN);
    ew_stream *out = ewt_stream(t, counter, EW_STDOUT);
    void *flood = memset(ewt_alloc(t, LENGTH), 'x', LENGTH);
    ew_op *write = ewt_keep(t, ew_stream_write(in, flood, LENGTH, NULL));
    ewt_read_until(t, out, "x");
    ew_op_cancel(write);
    uint64_t written = ew_op_written(ewt_fails(t, write, EW_CANCELLED))->bytes;
    assert_int_equal(ew_op_effect(write), EW_EFFECT_PARTIAL);

    ewt_sh(t, ": >go");
    ewt_ok(t, ew_stream_end(in, NULL));
    assert_string_equal(ewt_read_all(t, out, NULL), ewt_format(t, "%zu\n", (size_t)written - 1));
}

typedef struct closing {
    ew_stream *stream;
    size_t settled;
    ew_code codes[2];
} closing;

static void close_in_callback(ew_op *op, void *user)
{
    closing *run = user;
    run->codes[run->settled++] = ew_op_code(op);
    ew_stream *stream = run->stream;
    run->stream = NULL;
    ew_stream_close(stream);
}

static void closing_a_handle_in_its_own_callback_stops_its_other_ops(void **state)
{
    ewt *t = *state;
    closing *run = ewt_alloc(t, sizeof *run);
    run->stream = ew_process_take_stream(spawn_piped(t, "printf x; read line"), EW_STDOUT);
    for (size_t i = 0; i < 2; i++)
        assert_int_equal(ew_op_then(ew_stream_read(run->stream, 0, NULL), close_in_callback, run),
                         EW_OK);
    assert_int_equal(run->settled, 0);
    ewt_until_count(t, &run->settled, 2);
    assert_int_equal(run->codes[0], EW_OK);
    assert_int_equal(run->codes[1], EW_CLOSED);
}

EWT_GROUP(world_ops, EWT_TEST(an_op_with_a_fired_token_has_no_effect),
          EWT_TEST(a_cancelled_op_tells_the_truth_about_its_effect),
          EWT_TEST(no_byte_of_a_cancelled_write_goes_in_late),
          EWT_TEST(closing_a_handle_in_its_own_callback_stops_its_other_ops));
