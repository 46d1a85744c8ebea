/* Servers that fail to start, crash, hang or lie, and how each of them ends. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

static void a_missing_server_or_root_is_named(void **state)
{
    ewt *t = *state;
    const ew_lsp_args *args = EW_ARGS(ew_lsp_args, .argv = EWT_LIST("no-such-server"));
    ew_op *op = ewt_fails(t, ew_lsp_open(t->world, args, NULL), EW_EXEC_NOT_FOUND);
    ewt_assert_contains(ew_op_message(op), "no-such-server");
    op = start_fake(t, "", EW_ARGS(ew_lsp_args, .root = ewt_path(t, "nowhere")), NULL);
    ewt_assert_contains(ew_op_message(ewt_fails(t, op, EW_NOT_FOUND)), "nowhere");
    static const uint32_t bad_sizes[] = {0, 12, 1U << 30};
    for (size_t i = 0; i < sizeof bad_sizes / sizeof *bad_sizes; i++) {
        const ew_spawn_args spawn = {.size = bad_sizes[i]};
        ewt_fails(t, start_fake(t, "", EW_ARGS(ew_lsp_args, .spawn = &spawn), NULL), EW_INVALID);
    }
}

static void a_failed_start_gives_the_status_and_stderr(void **state)
{
    ewt *t = *state;
    const char *why = ew_op_message(ewt_fails(t, start_fake(t, "crash", NULL, NULL), EW_CLOSED));
    ewt_assert_contains(why, "exited with status 3");
    ewt_assert_contains(why, "cannot load libparser.so");
    why = ew_op_message(ewt_fails(t, start_fake(t, "refuse", NULL, NULL), EW_PROTOCOL));
    ewt_assert_contains(why, "no licence");
    assert_true(fake_is_gone(t));
    const ew_lsp_args *args = EW_ARGS(ew_lsp_args, .argv = EWT_LIST("echo", "usage: --stdio"));
    why = ew_op_message(ewt_fails(t, ew_lsp_open(t->world, args, NULL), EW_CLOSED));
    ewt_assert_contains(why, "its stdout ends: usage: --stdio");
}

static void a_server_that_never_initialises_times_out_and_is_gone(void **state)
{
    ewt *t = *state;
    ew_op *op = start_fake(t, "mute", EW_ARGS(ew_lsp_args, .start_ms = 50), NULL);
    ewt_assert_contains(ew_op_message(ewt_fails(t, op, EW_TIMED_OUT)), "initialize");
    assert_true(ew_op_lsp_server(op)->pid > 0);
    assert_true(ewt_gone(t, ew_op_lsp_server(op)->pid));
}

static void a_start_cancelled_at_any_step_leaves_no_server(void **state)
{
    static const char *const steps[] = {"process.spawn", "fs.resolve", "stream.write"};
    ewt *t = *state;
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        t->world = ewt_open_delayed(t, NULL);
        const char *program = ewt_format(t, "%s/server-%zu", t->dir, i);
        ewt_sh(t, "ln -s '%s' '%s'", ewt_program(t, FAKE_SERVER), program);
        assert_int_equal(ew_delayed_hold(t->world, steps[i], EW_HOLD_AFTER), EW_OK);
        const ew_lsp_args *args =
            EW_ARGS(ew_lsp_args, .argv = EWT_LIST(program, "mute"), .root = t->dir);
        ew_op *op = ewt_keep(t, ew_lsp_open(t->world, args, NULL));
        ewt_held(t, t->world, steps[i], EW_HOLD_AFTER);
        assert_int_equal(ew_delayed_hold(t->world, steps[i], 0), EW_OK);
        ew_op_cancel(op);
        assert_null(ew_op_take_lsp(ewt_fails(t, op, EW_CANCELLED)));
        assert_int_not_equal(
            ewt_sh_status(t, "grep -qs '%s/[s]erver' /proc/[0-9]*/cmdline", t->dir), 0);
    }
}

static void a_crash_fails_every_call_with_the_end_of_stderr(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", NULL);
    ask(t, lsp, "test/flood", "[1]");
    ew_op *other = ewt_keep(t, ew_lsp_request(lsp, "test/silent", NULL, NULL));
    ew_op *op = ewt_fails(t, ew_lsp_request(lsp, "test/crash", NULL, NULL), EW_CLOSED);
    ewt_assert_contains(ew_op_message(op), "killed by signal 9");
    ewt_assert_contains(ew_op_message(op), "assertion failed: tree != NULL");
    assert_true(strlen(ew_op_message(op)) < 4096);
    assert_int_equal(ew_op_effect(ewt_fails(t, other, EW_CLOSED)), EW_EFFECT_UNKNOWN);

    ew_op *later = ewt_fails(t, ew_lsp_notify(lsp, "late", NULL, NULL), EW_CLOSED);
    assert_int_equal(ew_op_effect(later), EW_EFFECT_NONE);
    assert_string_equal(ew_op_message(later), ew_op_message(op));
    assert_string_equal(next_event(t, lsp)->params, "[0]");
    ewt_fails(t, ew_lsp_next(lsp, NULL), EW_CLOSED);
    const ew_lsp_ending *ending = ew_op_lsp_ending(ewt_ok(t, ew_lsp_shutdown(lsp, NULL)));
    assert_false(ending->orderly);
    assert_int_equal(ending->signal, 9);
}

static void assert_ends(ewt *t, const char *method, const char *params, ew_code code,
                        const char *why)
{
    ew_lsp *lsp = open_fake(t, "", EW_ARGS(ew_lsp_args, .max_queued_bytes = 10000));
    ew_op *op = ewt_fails(t, ew_lsp_request(lsp, method, params, NULL), code);
    ewt_assert_contains(ew_op_message(op), why);
    assert_true(fake_is_gone(t));
}

static void a_server_that_breaks_the_protocol_is_ended_with_the_reason(void **state)
{
    ewt *t = *state;
    assert_ends(t, "test/raw", "[\"Content-Length: -1\\r\\n\"]", EW_PROTOCOL, "Content-Length: -1");
    assert_ends(t, "test/raw", "[\"Content-Length: 4\\r\\n\\r\\n{no}\"]", EW_PROTOCOL,
                "malformed JSON: {no}");
    assert_ends(t, "test/emit", "{}", EW_PROTOCOL, "not JSON-RPC");
    assert_ends(t, "test/raw", "[\"Content-Length: 99999999999999999999999\\r\\n\\r\\n\"]",
                EW_TOO_LARGE, "max_message_bytes is 67108864");
    assert_ends(t, "test/cut", NULL, EW_CLOSED, "in the middle of a message");
}

static void a_server_that_asks_without_reading_is_ended(void **state)
{
    assert_ends(*state, "test/pester", NULL, EW_LIMIT, "does not read");
}

static void a_server_that_closes_a_pipe_and_stays_is_ended(void **state)
{
    ewt *t = *state;
    ew_lsp *deaf = open_fake(t, "", NULL);
    ask(t, deaf, "test/stop-reading", "[1]");
    ew_op *op = ewt_keep(t, ew_lsp_request(deaf, "test/echo", "[]", NULL));
    assert_ends(t, "test/close-stdout", NULL, EW_CLOSED, "closed its stdout");
    ewt_assert_contains(ew_op_message(ewt_fails(t, op, EW_CLOSED)), "closed its stdin");
}

static void a_hung_server_blocks_neither_a_deadline_nor_the_shutdown(void **state)
{
    enum {
        BYTES = 4 << 20
    };
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", EW_ARGS(ew_lsp_args, .shutdown_ms = 20));
    ask(t, lsp, "test/stop-reading", "[0]");
    const char *large = ewt_format(t, "[%*d]", BYTES, 1);
    ew_op *stuck = ewt_keep(t, ew_lsp_notify(lsp, "large", large, NULL));
    ewt_fails(t, ew_lsp_request(lsp, "test/echo", "[]", ewt_token(t, 20)), EW_TIMED_OUT);
    assert_false(ew_op_lsp_ending(ewt_ok(t, ew_lsp_shutdown(lsp, NULL)))->orderly);
    ewt_fails(t, stuck, EW_CLOSED);
    assert_true(fake_is_gone(t));
}

static void shutdown_is_shutdown_then_exit_and_may_be_repeated(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", EW_ARGS(ew_lsp_args, .shutdown_ms = 60000));
    ew_op *earlier = ewt_keep(t, ew_lsp_request(lsp, "test/echo", "[1]", NULL));
    ew_op *first = ewt_keep(t, ew_lsp_shutdown(lsp, NULL));
    ew_op *second = ewt_keep(t, ew_lsp_shutdown(lsp, NULL));
    ewt_fails(t, ew_lsp_request(lsp, "test/echo", "[2]", NULL), EW_CLOSED);
    /* The fake server exits with 0 only after both messages, in that order. */
    assert_int_equal(ew_op_lsp_ending(ewt_ok(t, first))->exit_code, 0);
    assert_true(ew_op_lsp_ending(ewt_ok(t, second))->orderly);
    assert_true(fake_is_gone(t));
    ewt_ok(t, earlier);
    assert_true(ew_op_lsp_ending(ewt_ok(t, ew_lsp_shutdown(lsp, NULL)))->orderly);
}

static void a_server_that_will_not_leave_is_terminated(void **state)
{
    ewt *t = *state;
    const ew_lsp_args *args =
        EW_ARGS(ew_lsp_args, .shutdown_ms = 50, .spawn = EW_ARGS(ew_spawn_args, .grace_ms = 20));
    ew_op *op = ewt_ok(t, ew_lsp_shutdown(open_fake(t, "stubborn", args), NULL));
    assert_int_equal(ew_op_lsp_ending(op)->signal, 9);
    assert_true(fake_is_gone(t));
    op = ewt_ok(t, ew_lsp_shutdown(open_fake(t, "lingering", args), NULL));
    assert_false(ew_op_lsp_ending(op)->orderly);
    assert_true(fake_is_gone(t));
}

static void what_a_server_started_ends_with_it(void **state)
{
    ewt *t = *state;
    const char *line = "setsid sleep 60 & echo $! > helper.pid; exec \"$0\"";
    const ew_lsp_args *args =
        EW_ARGS(ew_lsp_args, .argv = EWT_LIST("sh", "-c", line, ewt_program(t, FAKE_SERVER)),
                .root = t->dir);
    ewt_ok(t, ew_lsp_shutdown(take_server(t, ew_lsp_open(t->world, args, NULL)), NULL));
    assert_true(ewt_gone(t, (int32_t)strtol(ewt_get(t, "helper.pid", NULL), NULL, 10)));
}

static void closing_stops_pending_calls_and_ends_the_server(void **state)
{
    ewt *t = *state;
    ew_op *opening = start_fake(t, "", NULL, NULL);
    ew_lsp *lsp = take_server(t, opening);
    ewt_put(t, "a.c", "");
    open_document(t, lsp, "a.c");
    ew_op *request = ewt_keep(t, ew_lsp_request(lsp, "test/silent", NULL, NULL));
    ewt_drop(t, lsp);
    ewt_fails(t, request, EW_CLOSED);
    ewt_await_gone(t, ew_op_lsp_server(opening)->pid);
}

static void the_worlds_shutdown_ends_servers_running_and_starting(void **state)
{
    ewt *t = *state;
    ew_world *observer = t->world;
    ew_world *world = t->world = ewt_open(t, NULL);
    ew_op *opening = start_fake(t, "", NULL, NULL);
    ew_lsp *lsp = take_server(t, opening);
    ew_op *starting = start_fake(t, "mute", NULL, NULL);
    ew_op *event = ewt_keep(t, ew_lsp_next(lsp, NULL));
    t->world = observer;
    ewt_ok(t, ew_world_shutdown(world, NULL));
    assert_true(ewt_gone(t, ew_op_lsp_server(opening)->pid));
    assert_int_not_equal(ewt_wait(t, starting), EW_OK);
    assert_int_not_equal(ewt_wait(t, event), EW_OK);
    ewt_fails(t, ew_lsp_request(lsp, "test/echo", "[]", NULL), EW_CLOSED);
}

static void a_lost_world_is_never_taken_for_a_clean_end(void **state)
{
    ewt *t = *state;
    ew_world *observer = t->world;
    ew_world *world = t->world = ewt_open_delayed(t, NULL);
    ew_lsp *lsp = open_fake(t, "", NULL);
    ew_op *request = ewt_keep(t, ew_lsp_request(lsp, "test/silent", NULL, NULL));
    transcript(t, lsp);
    t->world = observer;
    assert_int_equal(ew_delayed_disconnect(world), EW_OK);
    assert_int_not_equal(ewt_wait(t, request), EW_OK);
    assert_int_equal(ew_op_effect(request), EW_EFFECT_UNKNOWN);
    ewt_assert_contains(ew_op_message(request), "may still be running");
    ewt_fails(t, ew_lsp_shutdown(lsp, NULL), EW_DISCONNECTED);
}

static ew_op *random_call(ewt *t, ew_lsp *lsp, unsigned *seed)
{
    const char *path = ewt_format(t, "%s/%d.c", t->dir, rand_r(seed) % 3);
    const ew_lsp_document_args *file = EW_ARGS(ew_lsp_document_args, .path = path);
    const char *text = ewt_format(t, "[%d]", rand_r(seed) % 50);
    switch (rand_r(seed) % 10) {
    case 0:
    case 1:
        return ew_lsp_open_document(lsp, file, NULL);
    case 2:
        return ew_lsp_close_document(lsp, file, NULL);
    case 3:
    case 4:
        return ew_fs_write(t->world,
                           EW_ARGS(ew_write_args, .path = path, .text = text, .no_sync = 1), NULL);
    case 5:
        return ew_fs_remove(t->world, EW_ARGS(ew_remove_args, .path = path), NULL);
    case 6:
        return ew_lsp_notify(lsp, "test/note", text, NULL);
    case 7:
        return ew_lsp_next(lsp, ewt_token(t, 2));
    default:
        return ew_lsp_request(lsp, "test/echo", text, NULL);
    }
}

static void every_call_settles_whatever_is_cancelled_and_however_it_ends(void **state)
{
    enum {
        ROUNDS = 12,
        CALLS = 40
    };
    ewt *t = *state;
    for (unsigned round = 0; round < ROUNDS; round++) {
        unsigned seed = round;
        ew_op *opening = start_fake(t, "", NULL, NULL);
        ew_lsp *lsp = take_server(t, opening);
        ew_op *ops[CALLS];
        for (int i = 0; i < CALLS; i++) {
            ops[i] = ewt_keep(t, random_call(t, lsp, &seed));
            ew_op *earlier = ops[rand_r(&seed) % (i + 1)];
            if (rand_r(&seed) % 4 == 0)
                ew_op_cancel(ops[i]);
            if (rand_r(&seed) % 4 == 0)
                ewt_wait(t, earlier);
        }
        if (round % 3 == 0)
            ewt_drop(t, lsp);
        else if (round % 3 == 1)
            ewt_ok(t, ew_lsp_shutdown(lsp, NULL));
        else
            ewt_fails(t, ew_lsp_request(lsp, "test/crash", NULL, NULL), EW_CLOSED);
        for (int i = 0; i < CALLS; i++)
            assert_int_not_equal(ewt_wait(t, ops[i]), EW_PROTOCOL);
        ewt_await_gone(t, ew_op_lsp_server(opening)->pid);
    }
}

EWT_GROUP(lifecycle, EWT_TEST(every_call_settles_whatever_is_cancelled_and_however_it_ends),
          EWT_TEST(a_missing_server_or_root_is_named),
          EWT_TEST(a_failed_start_gives_the_status_and_stderr),
          EWT_TEST(a_server_that_never_initialises_times_out_and_is_gone),
          EWT_TEST(a_start_cancelled_at_any_step_leaves_no_server),
          EWT_TEST(a_crash_fails_every_call_with_the_end_of_stderr),
          EWT_TEST(a_server_that_breaks_the_protocol_is_ended_with_the_reason),
          EWT_TEST(a_server_that_asks_without_reading_is_ended),
          EWT_TEST(a_server_that_closes_a_pipe_and_stays_is_ended),
          EWT_TEST(a_hung_server_blocks_neither_a_deadline_nor_the_shutdown),
          EWT_TEST(shutdown_is_shutdown_then_exit_and_may_be_repeated),
          EWT_TEST(a_server_that_will_not_leave_is_terminated),
          EWT_TEST(what_a_server_started_ends_with_it),
          EWT_TEST(closing_stops_pending_calls_and_ends_the_server),
          EWT_TEST(the_worlds_shutdown_ends_servers_running_and_starting),
          EWT_TEST(a_lost_world_is_never_taken_for_a_clean_end));
