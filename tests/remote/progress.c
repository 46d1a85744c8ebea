/* What must go on beside a stalled stream, and what each op costs. */
#include "rig.h"

#include <signal.h>

enum {
    WINDOW = 64 << 10,
    MAX_OPS = 8
};

typedef struct stall {
    rig *link;
    ew_process *process;
    ew_stream *control;
} stall;

/* A child that echoes its control channel, beside one whose stdout has used up its window. */
static stall start_stalled(ewt *t)
{
    stall s = {.link = rig_open(
                   t, NULL, EW_ARGS(ew_remote_args, .window_bytes = WINDOW, .max_ops = MAX_OPS))};
    s.process = rig_spawn(t, s.link->world, "head -c 1G /dev/zero & exec cat <&7 >&7", NULL);
    s.control = ewt_stream(t, s.process, EW_CONTROL);
    ewt_ok(t, ew_stream_read(ewt_stream(t, s.process, EW_STDOUT), 1, NULL));
    while (relay_carried(s.link->wire, RELAY_DOWN) < WINDOW)
        ewt_ok(t, ew_process_members(s.process, NULL));
    return s;
}

static void assert_control_and_files_work(ewt *t, const stall *s)
{
    for (int i = 0; i < 20; i++) {
        ewt_ok(t, ew_stream_write(s->control, "ping", 4, NULL));
        ewt_read_until(t, s->control, "ping");
    }
    ewt_ok(t, ew_fs_write(s->link->world, EW_ARGS(ew_write_args, .path = "a", .text = "b"), NULL));
    assert_string_equal(ewt_get(t, "a", NULL), "b");
}

static void control_files_cancel_and_terminate_go_on_beside_stalled_stdout(void **state)
{
    ewt *t = *state;
    stall s = start_stalled(t);
    assert_control_and_files_work(t, &s);
    ew_op *wait = ew_process_wait(s.process, EW_EVENT_EXIT, NULL);
    ew_op_cancel(wait);
    ewt_fails(t, wait, EW_CANCELLED);
    assert_true(ew_op_status(ewt_ok(t, ew_process_terminate(s.process, NULL)))->quiescent);
    assert_in_range(relay_carried(s.link->wire, RELAY_DOWN), WINDOW, 2 * WINDOW);
}

static void control_files_cancel_and_terminate_go_on_at_the_op_limit(void **state)
{
    ewt *t = *state;
    stall s = start_stalled(t);
    ew_process *deaf = rig_spawn(t, s.link->world, "exec sleep 120", NULL);
    ew_stream *in = ewt_stream(t, deaf, EW_STDIN);
    ew_op **writes = rig_block_writes(t, in, MAX_OPS);
    ew_op *excess = ewt_fails(t, ew_stream_write(in, "x", 1, NULL), EW_LIMIT);
    assert_int_equal(ew_op_effect(excess), EW_EFFECT_NONE);
    assert_control_and_files_work(t, &s);
    ewt_ok(t, ew_process_signal(s.process, SIGCONT, EW_SIGNAL_RANGE, NULL));

    ew_op_cancel(writes[MAX_OPS - 1]);
    ewt_fails(t, writes[MAX_OPS - 1], EW_CANCELLED);
    writes[MAX_OPS - 1] = ewt_keep(t, ew_stream_write(in, "x", 1, NULL));
    assert_int_equal(ew_op_status(ewt_ok(t, ew_process_terminate(deaf, NULL)))->signal, SIGTERM);
    for (size_t i = 0; i < MAX_OPS; i++)
        ewt_fails(t, writes[i], EW_CLOSED);
}

static void a_small_write_does_not_overtake_a_large_one(void **state)
{
    ewt *t = *state;
    enum {
        LARGE = 3 << 20
    };
    rig *r = rig_open(t, NULL, NULL);
    ew_process *process = rig_spawn(t, r->world, "tail -c 4", NULL);
    ew_stream *in = ewt_stream(t, process, EW_STDIN);
    relay_hold(r->wire, RELAY_UP, true);
    ew_op *large = ewt_keep(t, ew_stream_write(in, ewt_alloc(t, LARGE), LARGE, NULL));
    ewt_keep(t, ew_stream_write(in, "last", 4, NULL));
    ewt_keep(t, ew_stream_end(in, NULL));
    relay_hold(r->wire, RELAY_UP, false);
    assert_string_equal(ewt_read_all(t, ewt_stream(t, process, EW_STDOUT), NULL), "last");
    assert_int_equal(ew_op_written(ewt_ok(t, large))->bytes, LARGE);
}

static void a_file_operation_costs_one_round_trip(void **state)
{
    ewt *t = *state;
    ewt_put(t, "file", "old");
    rig *r = rig_open(t, NULL, EW_ARGS(ew_remote_args, .lease_ms = 3600000));
    const ew_path_args *path = EW_ARGS(ew_path_args, .path = "file");
    ewt_ok(t, ew_fs_stat(r->world, path, NULL));
    unsigned before = relay_round_trips(r->wire);
    ewt_ok(t, ew_fs_stat(r->world, path, NULL));
    ewt_ok(t, ew_fs_read(r->world, EW_ARGS(ew_read_args, .path = "file"), NULL));
    const ew_edit_args *edit =
        EW_ARGS(ew_edit_args, .path = "file", .old_text = "old", .new_text = "new");
    ewt_ok(t, ew_fs_edit(r->world, edit, NULL));
    assert_int_equal(relay_round_trips(r->wire) - before, 3);
}

/* The served world holds every op, and lets them go in two batches. */
/* Nothing from the client gets through once the command has started. */
static void a_one_shot_run_costs_one_round_trip(void **state)
{
    ewt *t = *state;
    rig *r = rig_open(t, NULL, NULL);
    ewt_sh(t, "mkfifo go");
    relay_hold(r->wire, RELAY_DOWN, true);
    const ew_run_args *args =
        EW_ARGS(ew_run_args, .command = "echo $$ >pid; cat go -; echo err >&2; exit 3",
                .spawn = EW_ARGS(ew_spawn_args, .input = "%\0\377\n", .input_length = 4));
    ew_op *run = ewt_keep(t, ew_run(r->world, args, NULL));
    rig_await_pid(t, "pid");
    relay_hold(r->wire, RELAY_UP, true);
    relay_hold(r->wire, RELAY_DOWN, false);
    ewt_sh(t, ": >go");
    const ew_run_result *result = ew_op_run(ewt_ok(t, run));
    relay_hold(r->wire, RELAY_UP, false);
    assert_int_equal(result->out->length, 4);
    assert_memory_equal(result->out->data, "%\0\377\n", 5);
    assert_string_equal(result->err->data, "err\n");
    assert_int_equal(result->status->exit_code, 3);
}

static void a_run_that_is_not_sent_whole_costs_two_round_trips(void **state)
{
    ewt *t = *state;
    ew_world *served = ewt_open_delayed(t, NULL);
    ew_world *world = rig_serve(t, served, EW_ARGS(ew_remote_args, .max_message_bytes = 1 << 20));
    assert_int_equal(ew_delayed_hold(served, NULL, EW_HOLD_BEFORE), EW_OK);
    ew_op *run = ewt_keep(t, ew_run(world, EW_ARGS(ew_run_args, .command = "true"), NULL));
    static const uint64_t batches[] = {1, 3};
    for (size_t i = 0; i < 2; i++) {
        ewt_ok(t, ew_delayed_held(served, EW_ARGS(ew_held_args, .at_least = batches[i]), NULL));
        assert_int_equal(ew_delayed_release(served, 0), EW_OK);
    }
    ewt_ok(t, run);
}

static void a_run_cannot_have_the_servers_own_stdio(void **state)
{
    ewt *t = *state;
    const ew_run_args *args =
        EW_ARGS(ew_run_args, .command = "echo into the link",
                .spawn = EW_ARGS(ew_spawn_args, .stdout_mode = EW_STDIO_INHERIT));
    ew_op *op = ewt_fails(t, ew_run(rig_open(t, NULL, NULL)->world, args, NULL), EW_UNSUPPORTED);
    assert_null(ew_op_run(op)->out);
}

EWT_GROUP(progress, EWT_TEST(control_files_cancel_and_terminate_go_on_beside_stalled_stdout),
          EWT_TEST(control_files_cancel_and_terminate_go_on_at_the_op_limit),
          EWT_TEST(a_small_write_does_not_overtake_a_large_one),
          EWT_TEST(a_file_operation_costs_one_round_trip),
          EWT_TEST(a_one_shot_run_costs_one_round_trip),
          EWT_TEST(a_run_that_is_not_sent_whole_costs_two_round_trips),
          EWT_TEST(a_run_cannot_have_the_servers_own_stdio));
