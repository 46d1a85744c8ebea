/* A link that drops, and goes on where it was. */
#include "rig.h"
#include "unsteady.h"

#include <stdlib.h>
#include <string.h>

/* The lines of a resume's handshake: the attach; and the greeting and the answer, each behind an
 * empty one. */
static const unsigned handshake_lines[] = {[RELAY_UP] = 1, [RELAY_DOWN] = 4};

static void set_plan(unsteady *u, void (*plan)(unsteady *, relay *), relay_way way, uint64_t offset)
{
    ew_runtime_lock(u->t->runtime);
    u->plan = plan;
    u->way = way;
    u->offset = offset;
    ew_runtime_unlock(u->t->runtime);
}

static size_t carriers_of(unsteady *u)
{
    ew_runtime_lock(u->t->runtime);
    size_t count = u->carriers;
    ew_runtime_unlock(u->t->runtime);
    return count;
}

/* ---- Cuts ---- */

static void carry_one_byte(unsteady *u, relay *wire)
{
    relay_cut_after_lines(wire, u->way, handshake_lines[u->way], 1);
}

/* Every step leaves a mark that shows how often it ran. */
static void play(ewt *t, ew_world *world)
{
    ewt_sh(t, "printf x >edited; : >ran; : >typed");
    rig_run(t, world, "echo run >>ran");
    const ew_edit_args *edit =
        EW_ARGS(ew_edit_args, .path = "edited", .old_text = "x", .new_text = "x+", .no_sync = 1);
    ewt_ok(t, ew_fs_edit(world, edit, NULL));
    int32_t pid;
    ew_process *process =
        rig_spawn(t, world, "read a && echo $a >>typed; echo done; exec sleep 60 >&-", &pid);
    ewt_ok(t, ew_stream_write(ewt_stream(t, process, EW_STDIN), "line\n", 5, NULL));
    assert_string_equal(ewt_read_all(t, ewt_stream(t, process, EW_STDOUT), NULL), "done\n");
    assert_true(ew_op_status(ewt_ok(t, ew_process_terminate(process, NULL)))->quiescent);
    assert_true(ewt_gone(t, pid));
    ewt_ok(t, ew_world_shutdown(world, NULL));
    assert_string_equal(ewt_sh(t, "cat edited ran typed"), "x+run\nline\n");
}

static void a_cut_after_every_byte_loses_nothing_and_repeats_nothing(void **state)
{
    ewt *t = *state;
    for (relay_way way = RELAY_UP; way <= RELAY_DOWN; way++) {
        unsteady *u = unsteady_open(t, NULL);
        set_plan(u, carry_one_byte, way, 0);
        unsteady_blink(u);
        play(t, u->world);
        print_message("%zu carriers\n", carriers_of(u));
        assert_true(carriers_of(u) > 500);
    }
}

static void cut_once(unsteady *u, relay *wire)
{
    relay_cut_at(wire, u->way, u->offset);
    u->plan = NULL;
}

/* The handshake is shorter than this each way, so the last cuts fall in what is sent again. */
static void a_cut_at_any_byte_of_the_resume_itself_is_resumed(void **state)
{
    enum {
        BYTES = 160
    };
    ewt *t = *state;
    unsteady *u = unsteady_open(t, NULL);
    ew_process *cat = rig_spawn(t, u->world, "exec cat", NULL);
    ew_stream *in = ewt_stream(t, cat, EW_STDIN);
    ew_stream *out = ewt_stream(t, cat, EW_STDOUT);
    for (relay_way way = RELAY_UP; way <= RELAY_DOWN; way++) {
        for (uint64_t offset = 0; offset < BYTES; offset++) {
            const char *line = ewt_format(t, "%d %d\n", (int)way, (int)offset);
            set_plan(u, cut_once, way, offset);
            ewt_keep(t, ew_stream_write(in, line, strlen(line), NULL));
            unsteady_blink(u);
            assert_string_equal(ewt_read_until(t, out, "\n"), line);
        }
    }
    assert_true(carriers_of(u) > 3 * (size_t)BYTES);
}

static void cut_at_random(unsteady *u, relay *wire)
{
    for (relay_way way = RELAY_UP; way <= RELAY_DOWN; way++) {
        uint64_t most = 1ULL << (7 + rand_r(&u->seed) % 17);
        relay_cut_at(wire, way, (uint64_t)rand_r(&u->seed) % most);
    }
}

/* There is more than an outbox holds, in both directions at once. EWT_SEED chooses other cuts. */
static void random_cuts_under_load_change_no_byte(void **state)
{
    enum {
        LENGTH = 12 << 20,
        RUNS = 20
    };
    ewt *t = *state;
    const char *given = getenv("EWT_SEED");
    unsigned seed = given ? (unsigned)strtoul(given, NULL, 10) : 1 + (t->loop != NULL);
    print_message("seed %u\n", seed);
    unsteady *u = unsteady_open(t, EW_ARGS(ew_remote_args, .window_bytes = 16 << 20));
    u->seed = seed;
    set_plan(u, cut_at_random, RELAY_UP, 0);
    unsteady_blink(u);
    int *data = ewt_alloc(t, LENGTH);
    for (size_t i = 0; i < LENGTH / sizeof *data; i++)
        data[i] = rand_r(&seed);

    ew_process *cat = rig_spawn(t, u->world, "exec cat", NULL);
    ew_stream *in = ewt_stream(t, cat, EW_STDIN);
    for (size_t at = 0; at < LENGTH; at += LENGTH / 12)
        ewt_keep(t, ew_stream_write(in, (char *)data + at, LENGTH / 12, NULL));
    ewt_keep(t, ew_stream_end(in, NULL));
    ew_op *runs[RUNS];
    for (int i = 0; i < RUNS; i++) {
        const char *line = ewt_format(t, "echo %d >>ran", i);
        runs[i] = ewt_keep(t, ew_run(u->world, EW_ARGS(ew_run_args, .command = line), NULL));
    }
    size_t length;
    const char *echoed = ewt_read_all(t, ewt_stream(t, cat, EW_STDOUT), &length);
    assert_int_equal(length, LENGTH);
    assert_true(memcmp(echoed, data, LENGTH) == 0);
    for (int i = 0; i < RUNS; i++)
        ewt_ok(t, runs[i]);
    assert_string_equal(ewt_sh(t, "sort -n ran"), ewt_sh(t, "seq 0 %d", RUNS - 1));
    assert_true(carriers_of(u) > 10);
}

/* ---- While it is down ---- */

static const char *shell_output(ewt *t, ew_shell *shell, const char *command)
{
    const ew_shell_run_args *args = EW_ARGS(ew_shell_run_args, .command = command);
    return ew_op_shell_reply(ewt_ok(t, ew_shell_run(shell, args, NULL)))->output;
}

static void close_shell(void *shell)
{
    ew_shell_close(shell);
}

static ew_shell *open_shell(ewt *t, ew_world *world)
{
    return ewt_defer(t, ew_op_take_shell(ewt_ok(t, ew_shell_open(world, NULL, NULL))), close_shell);
}

static ew_watch *watch_file(ewt *t, ew_world *world, const char *name)
{
    const ew_watch_args *args = EW_ARGS(ew_watch_args, .path = ewt_path(t, name));
    return ewt_own(t, ew_op_take_watch(ewt_ok(t, ew_fs_watch(world, args, NULL))));
}

static void handles_and_timeouts_carry_on_while_the_link_is_down(void **state)
{
    ewt *t = *state;
    unsteady *u = unsteady_open(t, NULL);
    ew_shell *shell = open_shell(t, u->world);
    shell_output(t, shell, "kept=yes");
    ew_op *event = ewt_keep(t, ew_watch_next(watch_file(t, u->world, "watched"), NULL));
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .timeout_ms = 300, .argv = EWT_LIST("sh", "-c", "exec sleep 60"));
    ew_op *spawn = ewt_ok(t, ew_spawn(u->world, args, NULL));
    ew_process *timed = ewt_own(t, ew_op_take_process(spawn));

    unsteady_take_down(u);
    ewt_put(t, "watched", "new");
    ewt_await_gone(t, ew_op_spawned(spawn)->pid);
    const ew_shell_run_args *later = EW_ARGS(ew_shell_run_args, .command = "echo $kept");
    ew_op *reply = ewt_keep(t, ew_shell_run(shell, later, NULL));
    unsteady_bring_up(u);

    assert_string_equal(ew_op_shell_reply(ewt_ok(t, reply))->output, "yes\n");
    assert_int_equal(ew_op_watch_events(ewt_ok(t, event))->count, 1);
    assert_true(ewt_finish(t, timed)->timed_out);
}

static void a_writer_blocks_and_collected_output_keeps_its_head_and_tail(void **state)
{
    ewt *t = *state;
    unsteady *u = unsteady_open(t, EW_ARGS(ew_remote_args, .window_bytes = 64 << 20));
    ewt_sh(t, "mkfifo go go-too");
    ew_process *streamed =
        rig_spawn(t, u->world, "echo; cat go; head -c 24M /dev/zero; :>end", NULL);
    ew_stream *out = ewt_stream(t, streamed, EW_STDOUT);
    ewt_read_until(t, out, "\n");
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .head_bytes = 4, .tail_bytes = 8,
                .argv = EWT_LIST("sh", "-c", "cat go-too; seq 3000000; echo $$ >pid"));
    ew_process *collected =
        ewt_own(t, ew_op_take_process(ewt_ok(t, ew_spawn(u->world, args, NULL))));

    unsteady_take_down(u);
    ewt_sh(t, ": >go; : >go-too");
    rig_await_pid(t, "pid");
    assert_false(ewt_exists(t, "end"));
    unsteady_bring_up(u);

    size_t length;
    ewt_read_all(t, out, &length);
    assert_int_equal(length, 24 << 20);
    assert_string_equal(ewt_output(t, collected, EW_STDOUT), "1\n2\n3000000\n");
}

/* With its receipts held up, the server has no way to let go of anything. */
static void a_server_keeps_no_more_than_its_outbox(void **state)
{
    ewt *t = *state;
    unsteady *u = unsteady_open(t, EW_ARGS(ew_remote_args, .window_bytes = 64 << 20));
    ewt_sh(t, "mkfifo go");
    ew_process *process = rig_spawn(t, u->world, "echo; cat go; head -c 8M /dev/zero", NULL);
    ew_stream *out = ewt_stream(t, process, EW_STDOUT);
    ewt_read_until(t, out, "\n");
    relay *wire = unsteady_keep_wire(u);
    relay_hold(wire, RELAY_UP, true);
    ewt_sh(t, ": >go");
    size_t early = 0;
    for (bool more = true; more;) {
        ew_op *read =
            ewt_keep(t, ew_stream_read(out, 0, early > 3 << 20 ? ewt_token(t, 200) : NULL));
        more = ewt_wait(t, read) == EW_OK && !ew_op_chunk(read)->eof;
        early += more ? ew_op_chunk(read)->length : 0;
    }
    assert_true(early <= 4 << 20);
    relay_hold(wire, RELAY_UP, false);
    size_t late;
    ewt_read_all(t, out, &late);
    assert_int_equal(early + late, 8 << 20);
}

static void a_cancel_does_not_wait_for_the_link_and_loses_nothing(void **state)
{
    ewt *t = *state;
    unsteady *u = unsteady_open(t, NULL);
    ew_cancel *token = ewt_token(t, 0);
    ew_shell *shell = open_shell(t, u->world);
    ew_watch *watch = watch_file(t, u->world, "watched");
    ew_op *event = ewt_keep(t, ew_watch_next(watch, token));
    const ew_shell_run_args *in_shell =
        EW_ARGS(ew_shell_run_args, .command = "kept=yes; sh -c 'echo $$ >in-shell; exec sleep 60'");
    ew_op *reply = ewt_keep(t, ew_shell_run(shell, in_shell, token));
    const ew_run_args *args = EW_ARGS(ew_run_args, .command = "echo $$ >run; exec sleep 60");
    ew_op *run = ewt_keep(t, ew_run(u->world, args, token));
    int32_t pids[] = {rig_await_pid(t, "in-shell"), rig_await_pid(t, "run")};

    unsteady_take_down(u);
    ewt_put(t, "watched", "new");
    ew_op *unsent = ewt_keep(t, ew_fs_mkdir(u->world, EW_ARGS(ew_mkdir_args, .path = "d"), token));
    ew_cancel_request(token);
    assert_int_equal(ew_op_effect(ewt_fails(t, unsent, EW_CANCELLED)), EW_EFFECT_NONE);
    assert_int_equal(ew_op_effect(ewt_fails(t, run, EW_CANCELLED)), EW_EFFECT_UNKNOWN);
    assert_int_equal(ew_op_effect(ewt_fails(t, reply, EW_CANCELLED)), EW_EFFECT_UNKNOWN);
    ewt_assert_contains(ew_op_message(ewt_fails(t, event, EW_CANCELLED)), "link was down");
    ewt_fails(t, ew_watch_next(watch, ewt_token(t, 10)), EW_TIMED_OUT);
    event = ewt_keep(t, ew_watch_next(watch, NULL));
    unsteady_allow(u);

    assert_string_equal(shell_output(t, shell, "echo $kept"), "yes\n");
    assert_int_equal(ew_op_watch_events(ewt_ok(t, event))->count, 1);
    ewt_await_gone(t, pids[0]);
    ewt_await_gone(t, pids[1]);
    assert_false(ewt_exists(t, "d"));
}

static void closing_a_handle_does_not_wait_for_the_link(void **state)
{
    ewt *t = *state;
    unsteady *u = unsteady_open(t, NULL);
    ew_world *delayed = ewt_wrap(t, u->world, NULL);
    int32_t pid;
    ew_process *process = rig_spawn(t, delayed, "exec sleep 60", &pid);
    unsteady_take_down(u);
    assert_int_equal(ew_op_link(ewt_ok(t, ew_remote_link(delayed, NULL, NULL)))->state,
                     EW_LINK_RECONNECTING);
    ew_op *wait = ewt_keep(t, ew_process_wait(process, EW_EVENT_EXIT, NULL));
    ewt_drop(t, process);
    ewt_fails(t, wait, EW_CLOSED);
    unsteady_allow(u);
    ewt_await_gone(t, pid);
}

/* ---- Silence ---- */

static void a_new_carrier_replaces_one_that_is_half_dead(void **state)
{
    ewt *t = *state;
    unsteady *u = unsteady_open(t, EW_ARGS(ew_remote_args, .lease_ms = 400));
    for (int round = 0; round < 2; round++) {
        relay *wire = unsteady_keep_wire(u);
        relay_hold(wire, RELAY_UP, true);
        relay_hold(wire, RELAY_DOWN, true);
        rig_run(t, u->world, "echo run >>ran");
        relay_hold(wire, RELAY_UP, false);
        relay_hold(wire, RELAY_DOWN, false);
    }
    assert_string_equal(rig_run(t, u->world, "cat ran"), "run\nrun\n");
    assert_true(carriers_of(u) >= 3);
}

EWT_GROUP(resuming, EWT_TEST(a_cut_after_every_byte_loses_nothing_and_repeats_nothing),
          EWT_TEST(a_cut_at_any_byte_of_the_resume_itself_is_resumed),
          EWT_TEST(random_cuts_under_load_change_no_byte),
          EWT_TEST(handles_and_timeouts_carry_on_while_the_link_is_down),
          EWT_TEST(a_writer_blocks_and_collected_output_keeps_its_head_and_tail),
          EWT_TEST(a_server_keeps_no_more_than_its_outbox),
          EWT_TEST(a_cancel_does_not_wait_for_the_link_and_loses_nothing),
          EWT_TEST(closing_a_handle_does_not_wait_for_the_link),
          EWT_TEST(a_new_carrier_replaces_one_that_is_half_dead));
