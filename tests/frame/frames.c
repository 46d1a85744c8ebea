/* Control frames, against real programs on descriptor 7. */
#include "harness.h"

#include <string.h>

static const char echo[] = "exec cat <&7 >&7";

static void close_frames(void *frames)
{
    ew_frames_close(frames);
}

static ew_frames *frames_of(ewt *t, ew_process *process, const ew_frames_args *limits)
{
    ew_op *open = ewt_ok(t, ew_frames_open(process, limits, NULL));
    return ewt_defer(t, ew_op_take_frames(open), close_frames);
}

/* Its stdin and stdout are streams, to step it with. */
static ew_process *start(ewt *t, const char *script)
{
    return ewt_spawn(t,
                     EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", script), .control = 1,
                             .stdin_mode = EW_STDIO_STREAM, .stdout_mode = EW_STDIO_STREAM),
                     NULL);
}

static ew_frames *open_script(ewt *t, const char *script, const ew_frames_args *limits)
{
    return frames_of(t, start(t, script), limits);
}

static void assert_frame(ewt *t, ew_op *read, const void *data, size_t length)
{
    const ew_frame *frame = ew_op_frame(ewt_ok(t, read));
    assert_false(frame->eof);
    assert_int_equal(frame->length, length);
    assert_memory_equal(frame->data, data, length);
    assert_int_equal(frame->data[length], '\0');
}

static void assert_round_trip(ewt *t, ew_frames *frames, const void *data, size_t length)
{
    ew_op *write = ew_frames_write(frames, data, length, NULL);
    assert_frame(t, ew_frames_read(frames, NULL), data, length);
    ewt_ok(t, write);
}

static void assert_end(ewt *t, ew_frames *frames)
{
    assert_true(ew_op_frame(ewt_ok(t, ew_frames_read(frames, NULL)))->eof);
}

static void a_frame_is_a_big_endian_length_and_its_payload(void **state)
{
    ewt *t = *state;
    ew_process *process = start(t, "exec cat <&7");
    ew_frames *frames = frames_of(t, process, NULL);
    size_t length;
    ewt_ok(t, ew_frames_write(frames, ewt_alloc(t, 0x0102), 0x0102, NULL));
    ewt_ok(t, ew_frames_end(frames, NULL));
    const char *sent = ewt_read_all(t, ewt_stream(t, process, EW_STDOUT), &length);
    assert_int_equal(length, 4 + 0x0102);
    assert_memory_equal(sent, "\0\0\1\2", 4);
}

static void all_256_byte_values_pass_unchanged_to_a_confined_terminal(void **state)
{
    ewt *t = *state;
    unsigned char bytes[256];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)i;
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", echo), .control = 1,
                .policy = EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY, .no_network = 1));
    assert_round_trip(t, frames_of(t, ewt_terminal(t, args, NULL), NULL), bytes, sizeof bytes);
    assert_round_trip(t, frames_of(t, ewt_spawn(t, args, NULL), NULL), bytes, sizeof bytes);
}

static void a_round_trip_completes_while_stdout_is_full_and_unread(void **state)
{
    ewt *t = *state;
    /* The echo starts only once dd has found the pipe full. */
    ew_frames *frames = open_script(
        t,
        "dd if=/dev/zero of=/dev/stdout oflag=nonblock bs=4096 count=100000 2>/dev/null && exit; "
        "head -c 100000000 /dev/zero & exec cat <&7 >&7",
        NULL);
    for (int i = 0; i < 20; i++)
        assert_round_trip(t, frames, "ping", 4);
}

static void frames_keep_their_order_and_an_empty_one_is_not_the_end(void **state)
{
    ewt *t = *state;
    ew_frames *frames = open_script(t, echo, NULL);
    ew_op *reads[] = {ew_frames_read(frames, NULL), NULL, NULL};
    reads[1] = ew_frames_read(frames, NULL);
    reads[2] = ew_frames_read(frames, NULL);
    ewt_keep(t, ew_frames_write(frames, "one", 3, NULL));
    ewt_keep(t, ew_frames_write(frames, NULL, 0, NULL));
    ewt_keep(t, ew_frames_write(frames, "three", 5, NULL));
    ewt_ok(t, ew_frames_end(frames, NULL));
    assert_frame(t, reads[0], "one", 3);
    assert_frame(t, reads[1], "", 0);
    assert_frame(t, reads[2], "three", 5);
    assert_end(t, frames);
    assert_end(t, frames);
    ewt_fails(t, ew_frames_write(frames, "late", 4, NULL), EW_CLOSED);
}

static void a_frame_may_arrive_a_byte_at_a_time(void **state)
{
    ewt *t = *state;
    t->world = ewt_open_delayed(t, EW_ARGS(ew_delayed_args, .max_read = 1, .max_write = 1));
    ew_frames *frames = open_script(t, echo, NULL);
    assert_round_trip(t, frames, "first", 5);
    assert_round_trip(t, frames, "second", 6);
}

static void a_payload_may_be_as_long_as_the_cap_and_no_longer(void **state)
{
    ewt *t = *state;
    const size_t cap = 1 << 20;
    char *payload = memset(ewt_alloc(t, cap + 1), 'x', cap + 1);
    ew_frames *frames = open_script(t, echo, NULL);
    ewt_fails(t, ew_frames_write(frames, payload, cap + 1, NULL), EW_TOO_LARGE);
    assert_round_trip(t, frames, payload, cap);
    frames = open_script(t, "printf '\\0\\0\\0\\3abc\\0\\0\\0\\4abcd' >&7",
                         EW_ARGS(ew_frames_args, .max_bytes = 3));
    assert_frame(t, ew_frames_read(frames, NULL), "abc", 3);
    ewt_fails(t, ew_frames_read(frames, NULL), EW_TOO_LARGE);
}

static void an_oversized_length_is_refused_without_waiting_for_its_payload(void **state)
{
    ewt *t = *state;
    ew_frames *frames = open_script(t, "printf '\\377\\377\\377\\377' >&7; read -r line", NULL);
    ew_op *read = ewt_fails(t, ew_frames_read(frames, NULL), EW_TOO_LARGE);
    ewt_assert_contains(ew_op_message(read), "4294967295");
    ewt_fails(t, ew_frames_read(frames, NULL), EW_TOO_LARGE);
}

static void an_end_at_any_point_inside_a_frame_is_a_protocol_error(void **state)
{
    ewt *t = *state;
    for (int kept = 1; kept < 7; kept++) {
        const char *script =
            ewt_format(t, "printf '\\0\\0\\0\\1a\\0\\0\\0\\3abc' | head -c %d >&7", 5 + kept);
        ew_frames *frames = open_script(t, script, NULL);
        assert_frame(t, ew_frames_read(frames, NULL), "a", 1);
        ewt_fails(t, ew_frames_read(frames, NULL), EW_PROTOCOL);
        ewt_fails(t, ew_frames_read(frames, NULL), EW_PROTOCOL);
    }
}

static void a_program_that_exits_with_frames_unread_still_ends_cleanly(void **state)
{
    ewt *t = *state;
    ew_process *process = start(t, "read -r line; printf '\\0\\0\\0\\3bye' >&7");
    ew_frames *frames = frames_of(t, process, NULL);
    ewt_ok(t, ew_frames_write(frames, "unread", 6, NULL));
    ewt_ok(t, ew_stream_end(ewt_stream(t, process, EW_STDIN), NULL));
    ewt_finish(t, process);
    assert_frame(t, ew_frames_read(frames, NULL), "bye", 3);
    assert_end(t, frames);
}

static void a_flood_of_frames_is_held_back_not_queued(void **state)
{
    ewt *t = *state;
    t->world = ewt_open_delayed(t, NULL);
    ew_frames *frames = open_script(t, "exec dd if=/dev/zero bs=4096 count=100000 >&7", NULL);
    assert_frame(t, ew_frames_read(frames, NULL), "", 0);
    assert_int_equal(ew_delayed_inject(t->world, "stream.read", 1, EW_HOLD_BEFORE, EW_IO), EW_OK);
    size_t held = 1;
    for (ew_code code = EW_OK; code == EW_OK; held += code == EW_OK) {
        ew_op *read = ew_frames_read(frames, NULL);
        code = ewt_wait(t, read);
        ew_op_release(read);
    }
    assert_in_range(held * 4, 4, 64 * 1024);
    /* That failure took no bytes, so reading can go on. */
    assert_frame(t, ew_frames_read(frames, NULL), "", 0);
}

static void a_read_that_lost_bytes_is_the_last(void **state)
{
    ewt *t = *state;
    t->world = ewt_open_delayed(t, NULL);
    ew_frames *frames = open_script(t, "exec dd if=/dev/zero bs=4096 count=1000 >&7", NULL);
    assert_int_equal(ew_delayed_inject(t->world, "stream.read", 1, EW_HOLD_AFTER, EW_IO), EW_OK);
    ewt_fails(t, ew_frames_read(frames, NULL), EW_IO);
    ewt_fails(t, ew_frames_read(frames, NULL), EW_IO);
}

static void a_read_cancelled_inside_a_frame_loses_nothing(void **state)
{
    ewt *t = *state;
    t->world = ewt_open_delayed(t, EW_ARGS(ew_delayed_args, .max_read = 6));
    ew_frames *frames = open_script(t, "printf '\\0\\0\\0\\4abcd' >&7", NULL);
    assert_int_equal(ew_delayed_hold(t->world, "stream.read", EW_HOLD_AFTER), EW_OK);
    ew_op *read = ew_frames_read(frames, NULL);
    ew_delayed_release(t->world, ewt_held(t, t->world, "stream.read", EW_HOLD_AFTER));
    ewt_held(t, t->world, "stream.read", EW_HOLD_AFTER);
    ew_op_cancel(read);
    ewt_fails(t, read, EW_CANCELLED);
    ew_delayed_hold(t->world, "stream.read", 0);
    ew_delayed_release(t->world, 0);
    assert_frame(t, ew_frames_read(frames, NULL), "abcd", 4);
}

static void assert_queue_holds(ewt *t, const ew_frames_args *limits, int count)
{
    ew_frames *frames = open_script(t, echo, limits);
    ew_op *last = NULL;
    assert_int_equal(ew_delayed_hold(t->world, "stream.write", EW_HOLD_BEFORE), EW_OK);
    for (int i = 0; i < count; i++)
        last = ewt_keep(t, ew_frames_write(frames, "x", 1, NULL));
    ewt_fails(t, ew_frames_write(frames, "x", 1, NULL), EW_LIMIT);
    ew_delayed_hold(t->world, "stream.write", 0);
    ew_delayed_release(t->world, 0);
    for (int i = 0; i < count; i++)
        assert_frame(t, ew_frames_read(frames, NULL), "x", 1);
    ewt_ok(t, last);
    assert_round_trip(t, frames, "room", 4);
}

static void queued_writes_are_bounded(void **state)
{
    ewt *t = *state;
    t->world = ewt_open_delayed(t, NULL);
    assert_queue_holds(t, NULL, 256);
    assert_queue_holds(t, EW_ARGS(ew_frames_args, .max_queued = 2), 2);
}

static void a_write_cancelled_before_its_first_byte_leaves_no_trace(void **state)
{
    ewt *t = *state;
    t->world = ewt_open_delayed(t, NULL);
    ew_frames *frames = open_script(t, echo, NULL);
    assert_int_equal(ew_delayed_hold(t->world, "stream.write", EW_HOLD_BEFORE), EW_OK);
    ew_op *first = ew_frames_write(frames, "first", 5, NULL);
    ew_op *second = ew_frames_write(frames, "second", 6, NULL);
    ew_op_cancel(second);
    assert_int_equal(ew_op_effect(ewt_fails(t, second, EW_CANCELLED)), EW_EFFECT_NONE);
    ew_op_cancel(first);
    assert_int_equal(ew_op_effect(ewt_fails(t, first, EW_CANCELLED)), EW_EFFECT_NONE);
    ew_delayed_hold(t->world, "stream.write", 0);
    assert_round_trip(t, frames, "third", 5);
}

static void no_frame_follows_one_that_was_cut_short(void **state)
{
    ewt *t = *state;
    const size_t length = 32 << 20;
    ew_process *process = start(t, "head -c 1 <&7 >/dev/null; echo begun; read -r line");
    ew_frames *frames = frames_of(t, process, EW_ARGS(ew_frames_args, .max_bytes = length));
    ew_op *cut = ew_frames_write(frames, ewt_alloc(t, length), length, NULL);
    ew_op *next = ew_frames_write(frames, "next", 4, NULL);
    ewt_read_until(t, ewt_stream(t, process, EW_STDOUT), "begun");
    ew_op_cancel(cut);
    assert_int_equal(ew_op_effect(ewt_fails(t, cut, EW_CANCELLED)), EW_EFFECT_PARTIAL);
    assert_int_equal(ew_op_effect(ewt_fails(t, next, EW_CLOSED)), EW_EFFECT_NONE);
    ewt_ok(t, ew_frames_end(frames, NULL));
}

static void closing_stops_what_is_pending_and_ends_the_channel(void **state)
{
    ewt *t = *state;
    t->world = ewt_open_delayed(t, NULL);
    ew_process *process = start(t, echo);
    ew_frames *frames = frames_of(t, process, NULL);
    assert_int_equal(ew_delayed_hold(t->world, "stream.write", EW_HOLD_BEFORE), EW_OK);
    ew_op *read = ew_frames_read(frames, NULL);
    ew_op *write = ew_frames_write(frames, "x", 1, NULL);
    ew_op *end = ew_frames_end(frames, NULL);
    ewt_drop(t, frames);
    ewt_fails(t, read, EW_CLOSED);
    ewt_fails(t, write, EW_CLOSED);
    ewt_fails(t, end, EW_CLOSED);
    assert_int_equal(ewt_finish(t, process)->exit_code, 0);
}

static void frames_need_a_channel_that_nobody_has_taken(void **state)
{
    ewt *t = *state;
    ew_process *plain = ewt_spawn(t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("true")), NULL);
    ewt_fails(t, ew_frames_open(plain, NULL, NULL), EW_INVALID);
    ewt_fails(t, ew_frames_open(NULL, NULL, NULL), EW_INVALID);
    ew_process *process = start(t, echo);
    const ew_frames_args *too_wide = EW_ARGS(ew_frames_args, .max_bytes = (uint64_t)UINT32_MAX + 1);
    ewt_fails(t, ew_frames_open(process, too_wide, NULL), EW_INVALID);
    assert_round_trip(t, frames_of(t, process, EW_ARGS(ew_frames_args, .max_bytes = UINT32_MAX)),
                      "x", 1);
    ewt_fails(t, ew_frames_open(process, NULL, NULL), EW_INVALID);
}

EWT_MAIN(EWT_TEST(a_frame_is_a_big_endian_length_and_its_payload),
         EWT_TEST(all_256_byte_values_pass_unchanged_to_a_confined_terminal),
         EWT_TEST(a_round_trip_completes_while_stdout_is_full_and_unread),
         EWT_TEST(frames_keep_their_order_and_an_empty_one_is_not_the_end),
         EWT_TEST(a_frame_may_arrive_a_byte_at_a_time),
         EWT_TEST(a_payload_may_be_as_long_as_the_cap_and_no_longer),
         EWT_TEST(an_oversized_length_is_refused_without_waiting_for_its_payload),
         EWT_TEST(an_end_at_any_point_inside_a_frame_is_a_protocol_error),
         EWT_TEST(a_program_that_exits_with_frames_unread_still_ends_cleanly),
         EWT_TEST(a_flood_of_frames_is_held_back_not_queued),
         EWT_TEST(a_read_that_lost_bytes_is_the_last),
         EWT_TEST(a_read_cancelled_inside_a_frame_loses_nothing),
         EWT_TEST(queued_writes_are_bounded),
         EWT_TEST(a_write_cancelled_before_its_first_byte_leaves_no_trace),
         EWT_TEST(no_frame_follows_one_that_was_cut_short),
         EWT_TEST(closing_stops_what_is_pending_and_ends_the_channel),
         EWT_TEST(frames_need_a_channel_that_nobody_has_taken))
