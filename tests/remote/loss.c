/* A link that is cut, frozen, or only left alone. */
#include "rig.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CUTS_EACH_WAY = 24,
    LEASE_MS = 1000
};

/* ---- A scenario in which every step leaves a mark that shows whether it ran, and how often ----
 */

typedef struct scenario {
    ewt *t;
    bool lost;
} scenario;

typedef enum report {
    DONE,
    PERHAPS,
    NEVER
} report;

static report judge(scenario *s, ew_op *op)
{
    ew_code code = ewt_wait(s->t, ewt_keep(s->t, op));
    if (code == EW_OK && !s->lost)
        return DONE;
    bool sent = code == EW_OUTCOME_UNKNOWN && !s->lost;
    if (!sent && code != EW_DISCONNECTED)
        fail_msg("%s gave %s: %s", ew_op_name(op), ew_code_name(code), ew_op_message(op));
    assert_int_equal(ew_op_effect(op), sent ? EW_EFFECT_UNKNOWN : EW_EFFECT_NONE);
    s->lost = true;
    return sent ? PERHAPS : NEVER;
}

static void assert_marks(ewt *t, report said, const char *name, const char *none, const char *once)
{
    const char *found = ewt_get(t, name, NULL);
    if (!(said != DONE && strcmp(found, none) == 0) && !(said != NEVER && strcmp(found, once) == 0))
        fail_msg("%s holds \"%s\" after report %d", name, found, said);
}

typedef struct reports {
    report write, edit, spawn, typed;
} reports;

static void use_process(scenario *s, ew_process *process, reports *said)
{
    ewt *t = s->t;
    ew_stream *in = ewt_stream(t, process, EW_STDIN);
    ew_stream *out = ewt_stream(t, process, EW_STDOUT);
    said->typed = judge(s, ew_stream_write(in, "line\n", 5, NULL));
    char seen[16] = "";
    for (ew_op *read; judge(s, read = ew_stream_read(out, 2, NULL)) == DONE;) {
        if (ew_op_chunk(read)->eof) {
            assert_string_equal(seen, "done\n");
            break;
        }
        snprintf(seen + strlen(seen), sizeof seen - strlen(seen), "%s", ew_op_chunk(read)->data);
    }
    /* That the line went in does not mean that it was read before the range ended. */
    if (said->typed == DONE && !*seen)
        said->typed = PERHAPS;
    if (judge(s, ew_process_terminate(process, NULL)) == DONE)
        assert_true(ewt_gone(t, rig_await_pid(t, "daemon")));
}

static reports play(ewt *t, ew_world *world)
{
    scenario s = {.t = t};
    reports said = {.typed = NEVER};
    const ew_write_args *write =
        EW_ARGS(ew_write_args, .path = "written", .data = "new", .length = 3, .no_sync = 1);
    said.write = judge(&s, ew_fs_write(world, write, NULL));
    const ew_edit_args *edit =
        EW_ARGS(ew_edit_args, .path = "edited", .old_text = "x", .new_text = "x+", .no_sync = 1);
    said.edit = judge(&s, ew_fs_edit(world, edit, NULL));
    const char *line = "echo run >>spawned; setsid sleep 20 >&- & echo $! >daemon; "
                       "read a && echo $a >>typed; echo done; exec >&-; wait";
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", line), .stdin_mode = EW_STDIO_STREAM,
                .stdout_mode = EW_STDIO_STREAM, .grace_ms = EW_NONE);
    ew_op *spawn = ew_spawn(world, args, NULL);
    said.spawn = judge(&s, spawn);
    if (said.spawn == DONE)
        use_process(&s, ewt_own(t, ew_op_take_process(spawn)), &said);
    if (said.spawn == DONE && said.typed != DONE)
        said.spawn = PERHAPS;
    judge(&s, ew_world_shutdown(world, NULL));
    return said;
}

/* Returns how many bytes went that way. */
static uint64_t play_with_cut(ewt *t, relay_way way, uint64_t offset)
{
    ewt_sh(t, "printf old >written; printf x >edited; : >spawned; : >typed; : >daemon");
    rig *r = rig_start(t, NULL);
    relay_cut_at(r->wire, way, offset);
    ew_op *opening = rig_connect(t, r, NULL);
    reports said = {NEVER, NEVER, NEVER, NEVER};
    if (ewt_wait(t, opening) == EW_OK)
        said = play(t, rig_world(t, opening));
    else
        ewt_fails(t, opening, EW_DISCONNECTED);

    assert_in_range(rig_await_server(r), 0, offset != UINT64_MAX);
    assert_marks(t, said.write, "written", "old", "new");
    assert_marks(t, said.edit, "edited", "x", "x+");
    assert_marks(t, said.spawn, "spawned", "", "run\n");
    assert_marks(t, said.typed, "typed", "", "line\n");
    int32_t daemon = (int32_t)strtol(ewt_get(t, "daemon", NULL), NULL, 10);
    assert_true(daemon == 0 || ewt_gone(t, daemon));
    uint64_t carried = relay_carried(r->wire, way);
    ewt_drop(t, r);
    return carried;
}

/* EWT_SEED chooses other offsets, and EWT_CUTS more of them. */
static void a_cut_at_any_byte_repeats_nothing_claims_nothing_and_leaves_nothing(void **state)
{
    ewt *t = *state;
    const char *seed = getenv("EWT_SEED");
    const char *cuts = getenv("EWT_CUTS");
    unsigned random = seed ? (unsigned)strtoul(seed, NULL, 10) : 1 + (t->loop != NULL);
    uint64_t count = cuts ? strtoul(cuts, NULL, 10) : CUTS_EACH_WAY;
    print_message("seed %u\n", random);
    for (relay_way way = RELAY_UP; way <= RELAY_DOWN; way++) {
        uint64_t total = play_with_cut(t, way, UINT64_MAX);
        for (uint64_t i = 0; i < count; i++)
            play_with_cut(t, way, (i * total + (uint64_t)rand_r(&random) % total) / count);
    }
}

/* As ssh does, the carrier drops the link first, and only then says why. */
static void an_op_pending_at_a_loss_shows_the_carriers_words(void **state)
{
    ewt *t = *state;
    const char *script = ewt_format(t,
                                    "exec 3<&0; \"$0\" serve <&3 & echo $! >%s/pid; exec >&-; "
                                    "wait; echo 'reset by peer' >&2; exit 255",
                                    t->dir);
    ew_world *world = rig_world(t, rig_via(t, script, NULL));
    ew_process *process = rig_spawn(t, world, "exec sleep 20", NULL);
    ew_op *read = ewt_keep(t, ew_stream_read(ewt_stream(t, process, EW_STDOUT), 0, NULL));
    ew_op *wait = ewt_keep(t, ew_process_wait(process, EW_EVENT_EXIT, NULL));
    ewt_ok(t, ew_process_members(process, NULL));
    assert_int_equal(kill(rig_await_pid(t, "pid"), SIGKILL), 0);
    ewt_assert_contains(ew_op_message(ewt_fails(t, wait, EW_OUTCOME_UNKNOWN)), "reset by peer");
    ewt_assert_contains(ew_op_message(ewt_fails(t, read, EW_OUTCOME_UNKNOWN)), "status 255");
}

/* ---- Silence ---- */

static void both_ends_find_a_frozen_link(void **state)
{
    ewt *t = *state;
    rig *r = rig_open(t, NULL, EW_ARGS(ew_remote_args, .lease_ms = LEASE_MS));
    int32_t pid;
    ew_process *process = rig_spawn(t, r->world, "exec sleep 120", &pid);
    relay_hold(r->wire, RELAY_UP, true);
    relay_hold(r->wire, RELAY_DOWN, true);

    ew_op *terminate = ewt_fails(t, ew_process_terminate(process, NULL), EW_OUTCOME_UNKNOWN);
    ewt_assert_contains(ew_op_message(terminate), "silent");
    assert_false(ew_op_status(terminate)->quiescent);
    ewt_fails(t, ew_process_terminate(process, NULL), EW_DISCONNECTED);
    ewt_fails(t, ew_world_shutdown(r->world, NULL), EW_DISCONNECTED);
    assert_int_equal(rig_await_server(r), 1);
    assert_true(ewt_gone(t, pid));
}

static void what_the_carrier_never_took_is_disconnected(void **state)
{
    ewt *t = *state;
    enum {
        LARGE = 16 << 20
    };
    rig *r = rig_open(t, NULL, NULL);
    relay_hold(r->wire, RELAY_UP, true);
    ew_op *sent = ewt_keep(t, ew_fs_mkdir(r->world, EW_ARGS(ew_mkdir_args, .path = "a"), NULL));
    relay_await_held(r->wire, RELAY_UP);
    const ew_write_args *args =
        EW_ARGS(ew_write_args, .path = "b", .data = ewt_alloc(t, LARGE), .length = LARGE);
    ew_op *half_sent = ewt_keep(t, ew_fs_write(r->world, args, NULL));
    ew_op *queued = ewt_keep(t, ew_fs_mkdir(r->world, EW_ARGS(ew_mkdir_args, .path = "c"), NULL));
    relay_cut(r->wire);
    ewt_fails(t, sent, EW_OUTCOME_UNKNOWN);
    ewt_fails(t, half_sent, EW_DISCONNECTED);
    ewt_fails(t, queued, EW_DISCONNECTED);
}

/* The sleep is the behaviour under test. On an attached runtime it stops the loop too. */
static void a_host_that_is_busy_for_longer_than_the_lease_keeps_its_world(void **state)
{
    ewt *t = *state;
    const ew_remote_args *args = EW_ARGS(ew_remote_args, .lease_ms = LEASE_MS);
    ew_world *world = rig_world(t, rig_via(t, "exec \"$0\" serve", args));
    ew_process *process = rig_spawn(t, world, "head -c 4M /dev/zero", NULL);
    ew_stream *out = ewt_stream(t, process, EW_STDOUT);
    ewt_ok(t, ew_stream_read(out, 1, NULL));
    usleep(2 * LEASE_MS * 1000);
    size_t length;
    ewt_read_all(t, out, &length);
    assert_int_equal(length + 1, 4 << 20);
    assert_int_equal(ewt_finish(t, process)->exit_code, 0);
}

EWT_GROUP(loss, EWT_TEST(a_cut_at_any_byte_repeats_nothing_claims_nothing_and_leaves_nothing),
          EWT_TEST(an_op_pending_at_a_loss_shows_the_carriers_words),
          EWT_TEST(both_ends_find_a_frozen_link),
          EWT_TEST(what_the_carrier_never_took_is_disconnected),
          EWT_TEST(a_host_that_is_busy_for_longer_than_the_lease_keeps_its_world));
