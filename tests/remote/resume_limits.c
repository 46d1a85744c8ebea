/* When a link is not resumed: the time has passed, the far side has gone, or it must say no. */
#include "rig.h"
#include "unsteady.h"

#include "providers/remote/client/client.h"
#include "serve/server.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define REFUSED "the resume was refused"

/* ---- Time ---- */

static void both_ends_give_up_when_the_time_has_passed(void **state)
{
    ewt *t = *state;
    unsteady *u = unsteady_open(t, EW_ARGS(ew_remote_args, .resume_ms = 200));
    int32_t pid;
    ew_process *process = rig_spawn(t, u->world, "exec sleep 60", &pid);
    ew_op *sent = ewt_keep(t, ew_process_wait(process, EW_EVENT_EXIT, NULL));
    ewt_ok(t, ew_process_members(process, NULL));
    unsteady_take_down(u);
    ew_op *unsent = ewt_keep(t, ew_process_terminate(process, NULL));

    ewt_assert_contains(ew_op_message(ewt_fails(t, sent, EW_OUTCOME_UNKNOWN)), REFUSED);
    ewt_assert_contains(ew_op_message(ewt_fails(t, unsent, EW_DISCONNECTED)), REFUSED);
    ewt_assert_contains(unsteady_await(u, EW_LINK_LOST, 0)->reason, REFUSED);
    ewt_fails(t, ew_world_shutdown(u->world, NULL), EW_DISCONNECTED);
    assert_int_equal(ewt_wait(t, u->first_server), EW_DISCONNECTED);
    assert_true(ewt_gone(t, pid));
}

static void the_servers_ceiling_shortens_the_wait_or_rules_it_out(void **state)
{
    ewt *t = *state;
    unsteady *u = unsteady_new(t);
    u->max_resume_ms = 100;
    u->world = rig_world(t, unsteady_connect(u, NULL));
    assert_int_equal(ew_op_link(ewt_ok(t, ew_remote_link(u->world, NULL, NULL)))->resume_ms, 100);
    unsteady_take_down(u);
    assert_int_equal(ewt_wait(t, u->first_server), EW_DISCONNECTED);

    ew_op *op =
        rig_via(t, "exec \"$0\" serve --max-resume 0", EW_ARGS(ew_remote_args, .resume_ms = 1));
    ewt_assert_contains(ew_op_message(ewt_fails(t, op, EW_UNSUPPORTED)), "resume");
}

/* The server would otherwise wait for a minute, which is longer than a test does. */
static void a_deliberate_close_ends_the_far_side_at_once(void **state)
{
    ewt *t = *state;
    unsteady *u = unsteady_open(t, NULL);
    int32_t pid;
    rig_spawn(t, u->world, "exec sleep 60", &pid);
    unsteady_take_down(u);
    unsteady_allow(u);
    ewt_ok(t, ew_world_shutdown(u->world, NULL));
    assert_true(ewt_gone(t, pid));
    assert_int_equal(ewt_wait(t, u->first_server), EW_OK);
}

/* The command's only carrier is the cat that is killed here. */
static ew_process *interrupt_command_while_down(ewt *t)
{
    const char *via = ewt_format(
        t, "[ -e pid ] || { exec 3<&0; '%s' serve <&3 >back & echo $$ >pid; exec cat back; }",
        rig_command());
    const char *const *argv = EWT_LIST(rig_command(), "--via", via, "--resume", "50", "run", "--",
                                       "sh", "-c", "echo; exec sleep 50");
    const ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = argv, .stdout_mode = EW_STDIO_STREAM,
                                        .stderr_mode = EW_STDIO_STREAM);
    ewt_sh(t, "mkfifo back");
    ew_process *command = ewt_spawn(t, args, NULL);
    ewt_read_until(t, ewt_stream(t, command, EW_STDOUT), "\n");
    ewt_sh(t, "kill $(cat pid)");
    ewt_read_until(t, ewt_stream(t, command, EW_STDERR), "the link is down");
    ewt_ok(t, ew_process_signal(command, SIGTERM, EW_SIGNAL_ROOT, NULL));
    return command;
}

/* Each of the three takes five seconds, so they go together. */
static void a_shutdown_does_not_wait_long_for_the_link_and_claims_nothing(void **state)
{
    ewt *t = *state;
    unsteady *closed = unsteady_open(t, NULL);
    unsteady *kept = unsteady_open(t, NULL);
    int32_t pid;
    ew_process *process = rig_spawn(t, kept->world, "exec sleep 60", &pid);
    ew_process *command = interrupt_command_while_down(t);
    unsteady_take_down(closed);
    unsteady_take_down(kept);
    ew_op *shutdown = ewt_keep(t, ew_world_shutdown(closed->world, NULL));
    ewt_fails(t, ew_process_terminate(process, NULL), EW_OUTCOME_UNKNOWN);
    unsteady_allow(kept);
    ewt_assert_contains(ew_op_message(ewt_fails(t, shutdown, EW_DISCONNECTED)),
                        "in time for the shutdown");
    assert_int_equal(ewt_finish(t, command)->exit_code, 128 + SIGTERM);
    assert_int_equal(ewt_finish(t, process)->signal, SIGTERM);
}

static void a_world_that_has_ended_is_not_replaced_by_a_fresh_one(void **state)
{
    ewt *t = *state;
    unsteady *u = unsteady_open(t, NULL);
    unsteady_take_down(u);
    ew_op *run = ewt_keep(t, ew_run(u->world, EW_ARGS(ew_run_args, .command = ": >ran"), NULL));
    ew_op_cancel(u->first_server);
    ewt_wait(t, u->first_server);
    unsteady_allow(u);
    ewt_assert_contains(ew_op_message(ewt_fails(t, run, EW_DISCONNECTED)),
                        REFUSED ": the world has ended");
    assert_false(ewt_exists(t, "ran"));
}

static void a_local_world_is_always_up(void **state)
{
    ewt *t = *state;
    const ew_link *link = ew_op_link(ewt_ok(t, ew_remote_link(t->world, NULL, NULL)));
    assert_int_equal(link->state, EW_LINK_UP);
    assert_string_equal(link->reason, "");
    ewt_fails(t, ew_remote_link(t->world, EW_ARGS(ew_link_args, .wait = 1), ewt_token(t, 1)),
              EW_TIMED_OUT);
}

/* ---- Who may attach ---- */

static ewi_tokens tokens_of(const unsteady *u)
{
    return ((ewi_client *)ew_world_self(u->world, &ewi_remote_provider))->resume.tokens;
}

/* Plays a client that has come back, until its server hangs up. Returns the last line. */
static const char *attach(unsteady *u, const char *name, const char *secret, int attempt, int count)
{
    ewt *t = u->t;
    int fd = unsteady_visit(u);
    dprintf(fd, "{\"args\":{\"name\":\"%s\",\"secret\":\"%s\",\"attempt\":%d,\"received\":%d}}\n",
            name, secret, attempt, count);
    char *heard = ewt_alloc(t, 1024);
    size_t length = 0;
    /* An op is what makes an attached runtime's loop turn. */
    for (ssize_t got = -1; got != 0; length += got > 0 ? (size_t)got : 0) {
        ewt_drop(t, ewt_ok(t, ew_fs_stat(t->world, EW_ARGS(ew_path_args, .path = "/"), NULL)));
        got = recv(fd, heard + length, 1023 - length, MSG_DONTWAIT);
    }
    close(fd);
    const char *answer = memmem(heard, length, EWI_WIRE_ANSWER, strlen(EWI_WIRE_ANSWER));
    assert_non_null(answer);
    return answer + strlen(EWI_WIRE_ANSWER);
}

static void a_refused_attach_leaves_the_link_alone(void **state)
{
    static const char other[] = "0123456789abcdef0123456789abcdef";
    ewt *t = *state;
    unsteady *u = unsteady_open(t, NULL);
    unsteady_blink(u);
    ewi_tokens tokens = tokens_of(u);
    assert_string_equal(attach(u, tokens.name, other, 9, 0), "refused the secret is wrong\n");
    assert_string_equal(attach(u, tokens.name, "", 9, 0), "refused the secret is wrong\n");
    assert_string_equal(attach(u, tokens.name, tokens.proof, 9, 0),
                        "refused the secret is wrong\n");
    ewt_assert_contains(attach(u, other, tokens.secret, 9, 0), "refused the world has ended");
    ewt_assert_contains(attach(u, "../x", tokens.secret, 9, 0), "refused that is not the name");
    ewt_assert_contains(attach(u, tokens.name, tokens.secret, 1, 0), "refused a later attempt");
    ewt_assert_contains(attach(u, tokens.name, tokens.secret, 9, 1 << 30), "count of bytes");
    assert_string_equal(rig_run(t, u->world, "echo alive"), "alive\n");
    assert_int_equal(ew_op_link(ewt_ok(t, ew_remote_link(u->world, NULL, NULL)))->changes, 2);
}

static void visitors_that_say_nothing_do_not_keep_the_client_out(void **state)
{
    ewt *t = *state;
    unsteady *u = unsteady_open(t, NULL);
    int idle[2 * EWI_VISITORS];
    for (size_t i = 0; i < sizeof idle / sizeof *idle; i++)
        assert_true((idle[i] = ewi_rendezvous_connect(tokens_of(u).name)) >= 0);
    unsteady_blink(u);
    for (size_t i = 0; i < sizeof idle / sizeof *idle; i++)
        close(idle[i]);
    assert_string_equal(rig_run(t, u->world, "echo alive"), "alive\n");
}

static void attach_under(unsteady *u, const ew_policy *policy)
{
    unsteady_take_down(u);
    ew_runtime_lock(u->t->runtime);
    u->policy = policy;
    ew_runtime_unlock(u->t->runtime);
    unsteady_allow(u);
}

static void a_wider_server_does_not_widen_the_world(void **state)
{
    ewt *t = *state;
    unsteady *u = unsteady_new(t);
    u->policy = EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY, .hide = EWT_LIST("secret"));
    u->world = rig_world(t, unsteady_connect(u, NULL));
    unsteady_blink(u);
    attach_under(u, NULL);
    ewt_fails(t, ew_fs_mkdir(u->world, EW_ARGS(ew_mkdir_args, .path = "d"), NULL),
              EW_POLICY_DENIED);
}

static void a_narrower_server_is_no_way_into_a_wider_world(void **state)
{
    ewt *t = *state;
    const ew_policy *const ceilings[] = {EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY),
                                         EW_ARGS(ew_policy, .no_network = 1),
                                         EW_ARGS(ew_policy, .loopback = 1),
                                         EW_ARGS(ew_policy, .hide = EWT_LIST("secret")),
                                         EW_ARGS(ew_policy, .protect = EWT_LIST("kept")),
                                         EW_ARGS(ew_policy, .hide_credentials = 1),
                                         EW_ARGS(ew_policy, .max_processes = 9)};
    for (size_t i = 0; i < sizeof ceilings / sizeof *ceilings; i++) {
        unsteady *u = unsteady_open(t, NULL);
        attach_under(u, ceilings[i]);
        ewt_assert_contains(unsteady_await(u, EW_LINK_LOST, 0)->reason, REFUSED ": policy: ");
    }
}

/* The carrier plays a server that has learnt the secret, but not the proof. */
static void a_server_that_is_not_the_worlds_own_is_not_believed(void **state)
{
    ewt *t = *state;
    const char *script = ewt_format(
        t,
        "cd %s; [ -e pid ] || { echo $$ >pid; exec \"$0\" serve; }; echo execworld-wire 1; read a; "
        "echo execworld-resume ok 0123456789abcdef0123456789abcdef 0; read a",
        t->dir);
    ew_world *world = rig_world(t, rig_via(t, script, EW_ARGS(ew_remote_args, .resume_ms = 60000)));
    ewt_sh(t, "kill $(cat pid)");
    unsteady watched = {.t = t, .world = world};
    ewt_assert_contains(unsteady_await(&watched, EW_LINK_LOST, 0)->reason, "not this world's");
}

EWT_GROUP(resume_limits, EWT_TEST(both_ends_give_up_when_the_time_has_passed),
          EWT_TEST(the_servers_ceiling_shortens_the_wait_or_rules_it_out),
          EWT_TEST(a_deliberate_close_ends_the_far_side_at_once),
          EWT_TEST(a_shutdown_does_not_wait_long_for_the_link_and_claims_nothing),
          EWT_TEST(a_world_that_has_ended_is_not_replaced_by_a_fresh_one),
          EWT_TEST(a_local_world_is_always_up), EWT_TEST(a_refused_attach_leaves_the_link_alone),
          EWT_TEST(visitors_that_say_nothing_do_not_keep_the_client_out),
          EWT_TEST(a_wider_server_does_not_widen_the_world),
          EWT_TEST(a_narrower_server_is_no_way_into_a_wider_world),
          EWT_TEST(a_server_that_is_not_the_worlds_own_is_not_believed));
