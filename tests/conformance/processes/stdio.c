/* The modes of stdin, stdout and stderr, their streams, and the control channel. */
#include "helpers.h"

enum {
    LARGE = 4 * 1024 * 1024 /* more than any pipe, socket or window holds */
};

static const char *large_pattern(ewt *t)
{
    unsigned char *data = ewt_alloc(t, LARGE);
    for (size_t i = 0; i < LARGE; i++)
        data[i] = (unsigned char)(i % 251);
    return (const char *)data;
}

static void stdin_is_null_and_output_goes_to_real_pipes(void **state)
{
    ewt *t = *state;
    ew_process *process = ewt_spawn(
        t,
        EWT_SH("readlink /proc/$$/fd/0 >/dev/stdout; test -p /dev/stdout && test -p /dev/stderr "
               "&& echo pipes >/dev/stderr"),
        NULL);
    assert_string_equal(ewt_output(t, process, EW_STDOUT), "/dev/null\n");
    assert_string_equal(ewt_output(t, process, EW_STDERR), "pipes\n");
}

static void given_input_arrives_whole_and_then_ends(void **state)
{
    ewt *t = *state;
    ew_process *cat = ewt_spawn(
        t,
        EWT_SH("test -p /dev/stdin && cat", .input = large_pattern(t), .input_length = LARGE / 4),
        NULL);
    const ew_output *output = ewt_collected(t, cat, EW_ARGS(ew_output_args, .wait = EW_OUTPUT_END));
    assert_int_equal(output->length, LARGE / 4);
    ewt_assert_pattern(output->data, output->length, 0);
}

static void input_that_is_never_read_does_no_harm(void **state)
{
    ewt *t = *state;
    const ew_spawn_args *args =
        EWT_SH("exec <&-; echo done", .input = large_pattern(t), .input_length = LARGE / 4);
    assert_string_equal(ewt_stdout_of(t, args), "done\n");
}

static void stderr_can_be_merged_in_order_or_dropped(void **state)
{
    ewt *t = *state;
    const char *line = "echo 1; echo 2 >&2; echo 3";
    assert_string_equal(ewt_stdout_of(t, EWT_SH(line, .stderr_mode = EW_STDIO_MERGE)), "1\n2\n3\n");
    assert_string_equal(ewt_stdout_of(t, EWT_SH(line, .stderr_mode = EW_STDIO_NULL)), "1\n3\n");
    ew_process *process = ewt_spawn(t, EWT_SH(line, .stdout_mode = EW_STDIO_NULL), NULL);
    assert_string_equal(ewt_output(t, process, EW_STDERR), "2\n");
    assert_null(ew_process_take_stream(process, EW_STDOUT));
    ewt_fails(t, ew_process_output(process, NULL, NULL), EW_INVALID);
}

static ew_process *start_cat(ewt *t, ew_stream **in, ew_stream **out)
{
    ew_process *cat = ewt_spawn(
        t, EWT_SH("exec cat", .stdin_mode = EW_STDIO_STREAM, .stdout_mode = EW_STDIO_STREAM), NULL);
    *in = ewt_stream(t, cat, EW_STDIN);
    *out = ewt_stream(t, cat, EW_STDOUT);
    return cat;
}

static void streams_carry_every_byte_in_order(void **state)
{
    ewt *t = *state;
    ew_stream *in, *out;
    start_cat(t, &in, &out);
    const char *data = large_pattern(t);
    ew_op *first = ewt_keep(t, ew_stream_write(in, data, 300000, NULL));
    ewt_keep(t, ew_stream_write(in, data + 300000, 5, NULL));
    ew_op *end = ewt_keep(t, ew_stream_end(in, NULL));
    size_t length;
    const char *echoed = ewt_read_all(t, out, &length);
    assert_int_equal(length, 300005);
    ewt_assert_pattern(echoed, length, 0);
    assert_int_equal(ew_op_written(ewt_ok(t, first))->bytes, 300000);
    ewt_ok(t, end);
    ewt_fails(t, ew_stream_write(in, "x", 1, NULL), EW_CLOSED);
    assert_true(ew_op_chunk(ewt_ok(t, ew_stream_read(out, 0, NULL)))->eof);
}

static void a_cancelled_read_loses_no_bytes(void **state)
{
    ewt *t = *state;
    ew_stream *in, *out;
    start_cat(t, &in, &out);
    ew_op *read = ewt_keep(t, ew_stream_read(out, 0, NULL));
    ew_op_cancel(read);
    ewt_fails(t, read, EW_CANCELLED);
    ewt_ok(t, ew_stream_write(in, "abc", 3, NULL));
    ewt_ok(t, ew_stream_end(in, NULL));
    assert_string_equal(ew_op_chunk(ewt_ok(t, ew_stream_read(out, 1, NULL)))->data, "a");
    assert_string_equal(ewt_read_all(t, out, NULL), "bc");
}

static void a_cancelled_write_tells_exactly_what_went_in(void **state)
{
    ewt *t = *state;
    ew_stream *in, *out;
    start_cat(t, &in, &out);
    ew_op *write = ewt_keep(t, ew_stream_write(in, large_pattern(t), LARGE, NULL));
    ew_op *end = ewt_keep(t, ew_stream_end(in, NULL));
    ewt_ok(t, ew_stream_read(out, 1, NULL));
    ew_op_cancel(write);
    ewt_fails(t, write, EW_CANCELLED);
    assert_int_equal(ew_op_effect(write), EW_EFFECT_PARTIAL);
    ewt_ok(t, end);
    size_t length;
    ewt_read_all(t, out, &length);
    assert_int_equal(1 + length, ew_op_written(write)->bytes);
}

static void writing_to_a_reader_that_left_is_closed_and_raises_no_signal(void **state)
{
    ewt *t = *state;
    ew_process *process =
        ewt_spawn(t, EWT_SH("exec <&-; echo left; sleep 20", .stdin_mode = EW_STDIO_STREAM), NULL);
    ewt_await_output(t, process, "left");
    ewt_fails(t, ew_stream_write(ewt_stream(t, process, EW_STDIN), "x", 1, NULL), EW_CLOSED);
}

static void closing_an_output_stream_breaks_the_childs_pipe(void **state)
{
    ewt *t = *state;
    ew_process *process = ewt_spawn(
        t, EW_ARGS(ew_spawn_args, .argv = ewt_pattern(t, LARGE), .stdout_mode = EW_STDIO_STREAM),
        NULL);
    ewt_drop(t, ewt_stream(t, process, EW_STDOUT));
    assert_int_equal(ewt_finish(t, process)->signal, SIGPIPE);
}

static void a_stream_keeps_its_bytes_after_its_process_is_closed(void **state)
{
    ewt *t = *state;
    ew_process *process =
        ewt_spawn(t, EWT_SH("echo kept >&2", .stderr_mode = EW_STDIO_STREAM), NULL);
    ew_stream *errors = ewt_stream(t, process, EW_STDERR);
    ewt_finish(t, process);
    ewt_drop(t, process);
    assert_string_equal(ewt_read_all(t, errors, NULL), "kept\n");
}

static void the_control_channel_is_announced_only_when_asked_for(void **state)
{
    ewt *t = *state;
    ewt_need(t, "control");
    t->world = ewt_open(t, EW_ARGS(ew_local_args, .env = EWT_LIST("EXECWORLD_CONTROL_FD=9")));
    const char *line = "echo ${EXECWORLD_CONTROL_FD-none}";
    assert_string_equal(ewt_stdout_of(t, EWT_SH(line)), "none\n");
    assert_string_equal(ewt_stdout_of(t, EWT_SH(line, .control = 1, .env_base = EW_ENV_EMPTY)),
                        "7\n");
}

static void the_control_channel_half_closes_each_way(void **state)
{
    ewt *t = *state;
    ewt_need(t, "control");
    ew_process *late = ewt_spawn(t, EWT_SH("x=$(cat <&7); echo got $x >&7", .control = 1), NULL);
    ew_stream *control = ewt_stream(t, late, EW_CONTROL);
    ewt_ok(t, ew_stream_write(control, "ping", 4, NULL));
    ewt_ok(t, ew_stream_end(control, NULL));
    assert_string_equal(ewt_read_all(t, control, NULL), "got ping\n");

    const char *const *argv = EWT_LIST(ewt_child(t, "unruly"), "listen");
    ew_process *early = ewt_spawn(t, EW_ARGS(ew_spawn_args, .argv = argv, .control = 1), NULL);
    control = ewt_stream(t, early, EW_CONTROL);
    assert_true(ew_op_chunk(ewt_ok(t, ew_stream_read(control, 0, NULL)))->eof);
    ewt_ok(t, ew_stream_write(control, "x", 1, NULL));
    assert_int_equal(ewt_finish(t, early)->exit_code, 'x');
}

static void the_control_channel_moves_while_stdout_is_blocked(void **state)
{
    ewt *t = *state;
    ewt_need(t, "control");
    const char *line = ewt_format(t, "%s %d & cat <&7 >&7", ewt_child(t, "pattern"), LARGE);
    ew_process *process =
        ewt_spawn(t, EWT_SH(line, .control = 1, .stdout_mode = EW_STDIO_STREAM), NULL);
    ew_stream *control = ewt_stream(t, process, EW_CONTROL);
    ewt_ok(t, ew_stream_read(ewt_stream(t, process, EW_STDOUT), 1, NULL));
    for (int i = 0; i < 10; i++) {
        ewt_ok(t, ew_stream_write(control, "ping", 4, NULL));
        ewt_read_until(t, control, "ping");
    }
}

static void a_terminal_can_have_a_control_channel(void **state)
{
    ewt *t = *state;
    ewt_need(t, "control");
    ewt_need(t, "terminal");
    ew_process *terminal =
        ewt_terminal(t, EWT_SH("test -t 0 && echo hello >&7", .control = 1), NULL);
    assert_string_equal(ewt_read_all(t, ewt_stream(t, terminal, EW_CONTROL), NULL), "hello\n");
}

static void unread_control_data_holds_up_nothing(void **state)
{
    ewt *t = *state;
    ewt_need(t, "control");
    ew_process *process = ewt_spawn(
        t, EWT_SH("read x; echo bye >&7", .control = 1, .stdin_mode = EW_STDIO_STREAM), NULL);
    ew_stream *control = ewt_stream(t, process, EW_CONTROL);
    ewt_ok(t, ew_stream_write(control, "never read", 10, NULL));
    ewt_ok(t, ew_stream_end(ewt_stream(t, process, EW_STDIN), NULL));
    assert_int_equal(ewt_finish(t, process)->exit_code, 0);
    assert_string_equal(ewt_read_all(t, control, NULL), "bye\n");
}

EWT_GROUP(processes_stdio, EWT_TEST(stdin_is_null_and_output_goes_to_real_pipes),
          EWT_TEST(given_input_arrives_whole_and_then_ends),
          EWT_TEST(input_that_is_never_read_does_no_harm),
          EWT_TEST(stderr_can_be_merged_in_order_or_dropped),
          EWT_TEST(streams_carry_every_byte_in_order), EWT_TEST(a_cancelled_read_loses_no_bytes),
          EWT_TEST(a_cancelled_write_tells_exactly_what_went_in),
          EWT_TEST(writing_to_a_reader_that_left_is_closed_and_raises_no_signal),
          EWT_TEST(closing_an_output_stream_breaks_the_childs_pipe),
          EWT_TEST(a_stream_keeps_its_bytes_after_its_process_is_closed),
          EWT_TEST(the_control_channel_is_announced_only_when_asked_for),
          EWT_TEST(the_control_channel_half_closes_each_way),
          EWT_TEST(the_control_channel_moves_while_stdout_is_blocked),
          EWT_TEST(a_terminal_can_have_a_control_channel),
          EWT_TEST(unread_control_data_holds_up_nothing));
