/* The handshake, and what a failed start says. */
#include "rig.h"

static void a_banner_ahead_of_the_greeting_is_skipped(void **state)
{
    ewt *t = *state;
    ew_world *world = rig_world(
        t,
        rig_via(t, "printf 'Welcome!\\r\\n\\033[1m\\0\\377no newline'; exec \"$0\" serve", NULL));
    assert_string_equal(rig_run(t, world, "echo ok"), "ok\n");
    assert_string_equal(ew_world_info(world)->label, "remote");
}

static void a_banner_is_bounded(void **state)
{
    ewt *t = *state;
    ewt_ok(t, rig_via(t, "yes | head -c 65536; exec \"$0\" serve", NULL));
    ew_op *op = rig_via(t, "yes | head -c 66000; exec \"$0\" serve", NULL);
    ewt_assert_contains(ew_op_message(ewt_fails(t, op, EW_PROTOCOL)), "64 KiB");
}

static void a_failed_start_shows_the_carriers_words_and_status(void **state)
{
    ewt *t = *state;
    ew_op *op = rig_via(t, "echo on stdout; printf 'no such\\r\\ncontainer\\n' >&2; exit 3", NULL);
    const char *message = ew_op_message(ewt_fails(t, op, EW_DISCONNECTED));
    ewt_assert_contains(message, "status 3: no such container");
    ewt_assert_contains(message, "on stdout");
    assert_int_equal(ew_op_effect(op), EW_EFFECT_NONE);
}

static void a_missing_carrier_is_named(void **state)
{
    ewt *t = *state;
    const ew_remote_args *args = EW_ARGS(ew_remote_args, .carrier = EWT_LIST("no-such-carrier"));
    ew_op *op = ewt_fails(t, ew_remote_open(t->runtime, args, NULL), EW_EXEC_NOT_FOUND);
    ewt_assert_contains(ew_op_message(op), "no-such-carrier");
}

static void a_silent_carrier_times_out(void **state)
{
    ewt *t = *state;
    ew_op *op = rig_via(t, "exec sleep 20", EW_ARGS(ew_remote_args, .connect_ms = 50));
    ewt_assert_contains(ew_op_message(ewt_fails(t, op, EW_TIMED_OUT)), "connect_ms");
}

static void a_cancelled_open_leaves_no_carrier(void **state)
{
    ewt *t = *state;
    ew_op *op = rig_via(t, ewt_format(t, "echo $$ >%s/pid; exec sleep 20", t->dir), NULL);
    int32_t carrier = rig_await_pid(t, "pid");
    ew_op_cancel(op);
    ewt_fails(t, op, EW_CANCELLED);
    assert_true(ewt_gone(t, carrier));
}

static void nothing_is_sent_before_the_greeting(void **state)
{
    ewt *t = *state;
    const char *script = ewt_format(t, "echo 'login: '; exec >&-; cat >%s/typed", t->dir);
    ewt_fails(t, rig_via(t, script, NULL), EW_DISCONNECTED);
    assert_string_equal(ewt_get(t, "typed", NULL), "");
}

static void the_client_picks_its_version_from_those_offered(void **state)
{
    ewt *t = *state;
    const char *later = "echo execworld-wire 3 1 2; \"$0\" serve | { read -r a; read -r a; cat; }";
    assert_string_equal(rig_run(t, rig_world(t, rig_via(t, later, NULL)), "echo ok"), "ok\n");
    ew_op *op = ewt_fails(t, rig_via(t, "echo execworld-wire 2 11; cat", NULL), EW_UNSUPPORTED);
    ewt_assert_contains(ew_op_message(op), "execworld-wire 2 11");
}

static void a_carrier_with_a_terminal_is_explained(void **state)
{
    ewt *t = *state;
    ew_op *op = rig_via(t, "printf 'execworld-wire 1\\r\\n'; cat", NULL);
    ewt_assert_contains(ew_op_message(ewt_fails(t, op, EW_PROTOCOL)), "terminal");
    ew_process *server =
        ewt_terminal(t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST(rig_command(), "serve")), NULL);
    ewt_read_until(t, ewt_stream(t, server, EW_STDOUT), "without a terminal");
    assert_int_equal(ewt_finish(t, server)->exit_code, 1);
}

static void a_missing_far_cwd_is_reported_as_that(void **state)
{
    ewt *t = *state;
    ew_op *op = rig_via(t, "exec \"$0\" serve", EW_ARGS(ew_remote_args, .cwd = "/no/such/place"));
    ewt_assert_contains(ew_op_message(ewt_fails(t, op, EW_NOT_FOUND)), "/no/such/place");
    assert_string_equal(ew_op_errno_name(op), "ENOENT");
}

static void arguments_that_describe_no_carrier_are_invalid(void **state)
{
    ewt *t = *state;
    const ew_remote_args *const refused[] = {
        NULL,
        EW_ARGS(ew_remote_args, .host = ""),
        EW_ARGS(ew_remote_args, .host = "-V"),
        EW_ARGS(ew_remote_args, .carrier = (const char *const[]){NULL}),
        EW_ARGS(ew_remote_args, .host = "-V", .carrier = EWT_LIST("true")),
        EW_ARGS(ew_remote_args, .carrier = EWT_LIST("true"), .remote_command = "x"),
    };
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        ewt_fails(t, ew_remote_open(t->runtime, refused[i], NULL), EW_INVALID);
}

static void a_shutdown_ends_the_server_cleanly(void **state)
{
    ewt *t = *state;
    rig *r = rig_open(t, NULL, NULL);
    int32_t pid;
    rig_spawn(t, r->world, "exec sleep 20", &pid);
    ewt_ok(t, ew_world_shutdown(r->world, NULL));
    assert_true(ewt_gone(t, pid));
    assert_int_equal(rig_await_server(r), 0);
}

static void a_world_that_is_not_local_is_served_as_it_is(void **state)
{
    ewt *t = *state;
    ew_world *world = rig_serve(t, ewt_open_delayed(t, NULL), NULL);
    assert_string_equal(ew_world_info(world)->cwd, t->dir);
    ew_op *op = rig_via(t, "exec \"$0\" --delay 1 serve", EW_ARGS(ew_remote_args, .cwd = "/"));
    ewt_fails(t, op, EW_UNSUPPORTED);
}

EWT_GROUP(start, EWT_TEST(a_banner_ahead_of_the_greeting_is_skipped), EWT_TEST(a_banner_is_bounded),
          EWT_TEST(a_failed_start_shows_the_carriers_words_and_status),
          EWT_TEST(a_missing_carrier_is_named), EWT_TEST(a_silent_carrier_times_out),
          EWT_TEST(a_cancelled_open_leaves_no_carrier),
          EWT_TEST(nothing_is_sent_before_the_greeting),
          EWT_TEST(the_client_picks_its_version_from_those_offered),
          EWT_TEST(a_carrier_with_a_terminal_is_explained),
          EWT_TEST(a_missing_far_cwd_is_reported_as_that),
          EWT_TEST(arguments_that_describe_no_carrier_are_invalid),
          EWT_TEST(a_shutdown_ends_the_server_cleanly),
          EWT_TEST(a_world_that_is_not_local_is_served_as_it_is));
