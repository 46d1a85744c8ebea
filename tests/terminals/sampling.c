/* Many input waits at once share one budget. */
#include "helpers.h"

#include <time.h>

enum {
    /* Unbudgeted, their looks would take several cores. Under TSan one costs twenty times as much.
     */
    WAITS = UNDER_TSAN ? 200 : 2000,
    TERMINALS = 4
};

static double seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static ew_process *start(ewt *t, const char *line)
{
    return ewt_terminal(t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", line)), NULL);
}

static void pass_time(ewt *t, ew_process *sleeper, uint64_t ms)
{
    ewt_fails(t, ew_process_wait(sleeper, EW_EVENT_EXIT, ewt_token(t, ms)), EW_TIMED_OUT);
}

static void idle_input_waits_share_a_budget_and_each_is_still_answered(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo go");
    ew_process *late = start(t, "read x <go; read x");
    ew_op *old_wait = ewt_keep(t, ew_terminal_wait_input(late, NULL, NULL));
    ew_process *sleepers[TERMINALS];
    for (size_t i = 0; i < TERMINALS; i++)
        sleepers[i] = start(t, "exec sleep 100");
    for (size_t i = 0; i < WAITS; i++)
        ewt_keep(t, ew_terminal_wait_input(sleepers[i % TERMINALS], NULL, NULL));
    pass_time(t, late, 100); /* until none of them is new */
    pass_time(t, late, 10);

    /* A loaded machine makes this share smaller, never larger. */
    double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID), begun = seconds(CLOCK_MONOTONIC);
    pass_time(t, late, 400);
    double share = (seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) / (seconds(CLOCK_MONOTONIC) - begun);
    assert_in_range((unsigned)(100 * share), 0, 20);

    ewt_ok(t, ew_terminal_wait_input(start(t, "sleep 0.05; read x"), NULL, NULL));
    ewt_sh(t, "echo >go");
    ewt_ok(t, old_wait);
}

EWT_MAIN(EWT_TEST(idle_input_waits_share_a_budget_and_each_is_still_answered))
