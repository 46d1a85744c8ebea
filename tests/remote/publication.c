/* A spawn cancelled at each point on its way there and back. */
#include "rig.h"

static ew_op *start(ewt *t, ew_world *world, bool terminal, ew_cancel *cancel)
{
    ewt_sh(t, "rm -f pid");
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", "setsid sleep 20 & echo $! >pid; wait"),
                .control = 1, .grace_ms = EW_NONE);
    return ewt_keep(t, (terminal ? ew_terminal_open : ew_spawn)(world, args, cancel));
}

static void a_cancel_before_the_spawn_takes_effect_starts_nothing(void **state)
{
    ewt *t = *state;
    ew_world *served = ewt_open_delayed(t, NULL);
    ew_world *world = rig_serve(t, served, NULL);
    assert_int_equal(ew_delayed_hold(served, "process.spawn", EW_HOLD_BEFORE), EW_OK);
    ew_op *spawn = start(t, world, false, NULL);
    ewt_held(t, served, "process.spawn", EW_HOLD_BEFORE);
    ew_op_cancel(spawn);
    assert_int_equal(ew_op_effect(ewt_fails(t, spawn, EW_CANCELLED)), EW_EFFECT_NONE);
    assert_false(ewt_exists(t, "pid"));
}

static void assert_cleaned_up(ewt *t, ew_op *spawn, int32_t daemon)
{
    ewt_fails(t, spawn, EW_CANCELLED);
    assert_true(ewt_gone(t, daemon));
    assert_null(ew_op_take_process(spawn));
    assert_int_not_equal(ew_op_effect(spawn), EW_EFFECT_NONE);
}

static void a_cancel_before_the_server_publishes_leaves_nothing(void **state)
{
    ewt *t = *state;
    ew_world *served = ewt_open_delayed(t, NULL);
    ew_world *world = rig_serve(t, served, NULL);
    assert_int_equal(ew_delayed_hold(served, "process.spawn", EW_HOLD_AFTER), EW_OK);
    ew_op *spawn = start(t, world, false, NULL);
    int32_t daemon = rig_await_pid(t, "pid");
    ew_op_cancel(spawn);
    assert_cleaned_up(t, spawn, daemon);
}

static void a_cancel_that_crosses_the_handle_on_the_wire_leaves_nothing(void **state)
{
    ewt *t = *state;
    rig *r = rig_open(t, NULL, EW_ARGS(ew_remote_args, .lease_ms = 3600000));
    for (int terminal = 0; terminal < 2; terminal++) {
        rig_run(t, r->world, "true");
        relay_hold(r->wire, RELAY_DOWN, true);
        ew_op *spawn = start(t, r->world, terminal, NULL);
        relay_await_held(r->wire, RELAY_DOWN);
        int32_t daemon = rig_await_pid(t, "pid");
        ew_op_cancel(spawn);
        relay_hold(r->wire, RELAY_DOWN, false);
        assert_cleaned_up(t, spawn, daemon);
    }
}

static void a_cancel_after_publication_leaves_the_process_to_its_handle(void **state)
{
    ewt *t = *state;
    ew_world *world = rig_open(t, NULL, NULL)->world;
    ew_cancel *token = ewt_token(t, 0);
    ew_process *process = ewt_own(t, ew_op_take_process(ewt_ok(t, start(t, world, false, token))));
    int32_t daemon = rig_await_pid(t, "pid");
    ew_cancel_request(token);
    assert_int_equal(ew_op_members(ewt_ok(t, ew_process_members(process, NULL)))->count, 2);
    ewt_ok(t, ew_process_terminate(process, NULL));
    assert_true(ewt_gone(t, daemon));
}

static void a_change_that_committed_before_the_cancel_arrived_succeeds(void **state)
{
    ewt *t = *state;
    rig *r = rig_open(t, NULL, NULL);
    relay_hold(r->wire, RELAY_DOWN, true);
    ew_op *write = ew_fs_write(r->world, EW_ARGS(ew_write_args, .path = "a", .text = "1\n"), NULL);
    ewt_keep(t, write);
    rig_await_pid(t, "a");
    ew_op_cancel(write);
    relay_hold(r->wire, RELAY_DOWN, false);
    assert_true(ew_op_change(ewt_ok(t, write))->created);
}

static void a_cancel_during_an_upload_withdraws_it(void **state)
{
    ewt *t = *state;
    enum {
        LARGE = 32 << 20
    };
    rig *r = rig_open(t, NULL, NULL);
    relay_hold(r->wire, RELAY_UP, true);
    const ew_write_args *args =
        EW_ARGS(ew_write_args, .path = "a", .data = ewt_alloc(t, LARGE), .length = LARGE);
    ew_op *write = ewt_keep(t, ew_fs_write(r->world, args, NULL));
    ew_op_cancel(write);
    ewt_sh(t, "true"); /* so that the loop has seen the cancel */
    relay_hold(r->wire, RELAY_UP, false);
    assert_int_equal(ew_op_effect(ewt_fails(t, write, EW_CANCELLED)), EW_EFFECT_NONE);
    assert_string_equal(rig_run(t, r->world, "ls -A"), "");
    assert_in_range(relay_carried(r->wire, RELAY_UP), 0, LARGE / 4);
}

EWT_GROUP(publication, EWT_TEST(a_cancel_before_the_spawn_takes_effect_starts_nothing),
          EWT_TEST(a_cancel_before_the_server_publishes_leaves_nothing),
          EWT_TEST(a_cancel_that_crosses_the_handle_on_the_wire_leaves_nothing),
          EWT_TEST(a_cancel_after_publication_leaves_the_process_to_its_handle),
          EWT_TEST(a_change_that_committed_before_the_cancel_arrived_succeeds),
          EWT_TEST(a_cancel_during_an_upload_withdraws_it));
