#include "replay.h"

static struct {
    const scenario *played;
    const shortage *lack;
    size_t allowance;
    size_t failures;
    bool ran_short;
} current;

ew_op *step(play *p, ew_op *op)
{
    assert_in_range(p->op_count, 0, sizeof p->ops / sizeof p->ops[0] - 1);
    p->ops[p->op_count++] = op;
    if (ewt_wait(p->t, op) == EW_OK)
        return op;
    p->failed = true;
    p->failure = op;
    return NULL;
}

ew_world *open_local(play *p)
{
    const ew_local_args *args = EW_ARGS(ew_local_args, .cwd = p->t->dir);
    return ew_op_take_world(step(p, ew_local_open(p->t->runtime, args, NULL)));
}

static void prepare(play *p)
{
    ewt_put(p->t, "file", "one\r\ntwo\r\n");
    if (!p->world && current.played->prepare)
        current.played->prepare(p);
}

static void perform(play *p)
{
    if (!p->world)
        p->world = current.played->open(p);
    if (p->world)
        current.played->act(p);
}

static void tidy(play *p)
{
    ew_stream_close(p->stream);
    ew_process_close(p->process);
    ew_shell_close(p->shell);
    while (p->op_count)
        ew_op_release(p->ops[--p->op_count]);
    *p = (play){.t = p->t, .world = p->world, .server = p->server};
}

static void end_world(play *p)
{
    ew_world_close(p->world);
    ewt_wait(p->t, p->server);
    ew_op_release(p->server);
    p->world = NULL;
    p->server = NULL;
}

static bool is_lost_link(ew_code code)
{
    return current.played->may_lose_link && (code == EW_DISCONNECTED || code == EW_OUTCOME_UNKNOWN);
}

static void report(const play *p, const char *when)
{
    fail_msg("%s an allowance of %zu, %s gave %s: %s", when, current.allowance,
             ew_op_name(p->failure), ew_code_name(ew_op_code(p->failure)),
             ew_op_message(p->failure));
}

static void judge(play *p)
{
    ew_code code = ew_op_code(p->failure);
    bool gave_up = p->patience_ms && code == EW_TIMED_OUT;
    if ((code != current.lack->code && !gave_up && !is_lost_link(code)) ||
        !*ew_op_message(p->failure))
        report(p, "with");
    current.failures++;
}

static void play_short_then_whole(void **state)
{
    play p = {.t = *state};
    prepare(&p);
    p.patience_ms = current.lack->patience_ms;
    current.lack->begin(current.allowance);
    perform(&p);
    current.ran_short = current.lack->end(p.failed);
    if (p.failed)
        judge(&p);
    if (current.played->check)
        current.played->check(&p);
    tidy(&p);

    if (!p.world)
        end_world(&p);
    prepare(&p);
    perform(&p);
    if (p.failed && is_lost_link(ew_op_code(p.failure))) {
        tidy(&p);
        end_world(&p);
        prepare(&p);
        perform(&p);
    }
    if (p.failed)
        report(&p, "after");
    tidy(&p);
    end_world(&p);
}

/* A failed assertion jumps out of a playing, and leaves the shortage in force. */
int replay_teardown(void **state)
{
    (void)state;
    if (current.lack) {
        current.lack->end(true);
        print_error("the allowance was %zu\n", current.allowance);
    }
    current.lack = NULL;
    return 0;
}

void replay(void **state)
{
    const replaying *asked = *state;
    current.played = asked->played;
    current.lack = asked->lack;
    current.failures = 0;
    current.ran_short = true;
    for (current.allowance = 0; current.ran_short; current.allowance++)
        ewt_assert_no_leak(play_short_then_whole);
    current.lack = NULL;
    print_message("an allowance of %zu was enough\n", current.allowance - 1);
    assert_int_not_equal(current.failures, 0);
}
