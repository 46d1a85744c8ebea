/* Interrupts at random moments. */
#include "helpers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COMMANDS = 2000,
    SHELLS = 5, /* side by side, so that a slow world's waits overlap */
    INTERRUPTED = 130
};

/* Any tail of it, run as code, would leave the file "fragment" or an error in the output. */
static const char *numbered_command(ewt *t, int number, unsigned *seed)
{
    static const char *const work[] = {":", "for ((i = 0; i < 300; i++)); do :; done", "/bin/true",
                                       "x=$(echo)", "sleep 0.005"};
    return ewt_format(t, "echo %d; : '%0*d; : >fragment; : '; %s; return %d", number,
                      rand_r(seed) % 2000, 0, work[rand_r(seed) % 5], number % 100);
}

/* One run in four times out at once, which may come before its cancel. */
static ew_op *start_doomed(ewt *t, ew_shell *shell, const char *command, unsigned *seed)
{
    uint64_t timeout_ms = rand_r(seed) % 4 == 0;
    const ew_shell_run_args *args =
        EW_ARGS(ew_shell_run_args, .command = command, .timeout_ms = timeout_ms);
    return ewt_keep(t, ew_shell_run(shell, args, NULL));
}

/* A round trip to the world is a way to let a short, uneven time pass. */
static void cancel_soon(ewt *t, ew_op *run, unsigned *seed)
{
    for (int trips = rand_r(seed) % 3; trips > 0 && !ew_op_settled(run); trips--) {
        ew_op *trip = ew_fs_stat(t->world, EW_ARGS(ew_path_args, .path = t->dir), NULL);
        ewt_drop(t, ewt_ok(t, trip));
    }
    ew_op_cancel(run);
}

/* Sees a run through to its command's end. Returns the last reply and sets all the output, or
 * returns NULL if the cancel came before the command was sent. */
static const ew_shell_reply *see_through(ewt *t, ew_shell *shell, ew_op *run, const char **output)
{
    ew_code code = ewt_wait(t, run);
    assert_true(code == EW_OK || code == EW_CANCELLED);
    if (ew_op_effect(run) == EW_EFFECT_NONE)
        return NULL;
    const ew_shell_reply *reply = ew_op_shell_reply(run);
    *output = reply->output;
    if (reply->state == EW_SHELL_EXITED)
        fail_msg("bash has exited with %d: %.300s", reply->exit_code, reply->output);
    if (reply->state == EW_SHELL_DONE)
        return reply;
    ew_op *rest = ewt_keep(t, code == EW_OK ? ew_shell_interrupt(shell, NULL, NULL)
                                            : ew_shell_wait(shell, NULL, NULL));
    if (ewt_wait(t, rest) == EW_CANCELLED && ew_op_effect(run) == EW_EFFECT_UNKNOWN)
        return NULL;
    reply = expect(t, rest, EW_SHELL_DONE);
    *output = ewt_format(t, "%s%s", *output, reply->output);
    return reply;
}

/* Returns whether the interrupt was in time. */
static bool check_outcome(const ew_shell_reply *reply, const char *output, int number)
{
    /* An interrupt can cut the command's own output short, and bash may add an empty line. */
    char own[16];
    snprintf(own, sizeof own, "%d\n", number);
    size_t same = 0;
    while (own[same] && own[same] == output[same])
        same++;
    bool finished = !own[same] && reply->exit_code == number % 100;
    if (output[same + strspn(output + same, "\n")] ||
        (!finished && reply->exit_code != INTERRUPTED))
        fail_msg("command %d gave status %d and \"%s\"", number, reply->exit_code, output);
    return reply->exit_code == INTERRUPTED;
}

static void interrupts_lose_no_status_and_run_no_fragment(void **state)
{
    ewt *t = *state;
    ew_shell *shells[SHELLS];
    for (int i = 0; i < SHELLS; i++)
        shells[i] = open_shell(t, NULL);
    unsigned seed = 2000;
    int sent = 0;
    int interrupted = 0;
    for (int first = 0; sent < COMMANDS; first += SHELLS) {
        ew_op *runs[SHELLS];
        for (int i = 0; i < SHELLS; i++)
            runs[i] = start_doomed(t, shells[i], numbered_command(t, first + i, &seed), &seed);
        for (int i = 0; i < SHELLS; i++)
            cancel_soon(t, runs[i], &seed);
        for (int i = 0; i < SHELLS; i++) {
            const char *output;
            const ew_shell_reply *reply = see_through(t, shells[i], runs[i], &output);
            sent += reply != NULL;
            interrupted += reply && check_outcome(reply, output, first + i);
            ewt_drop(t, runs[i]);
        }
    }
    print_message("%d of %d were interrupted in time\n", interrupted, sent);
    assert_true(interrupted > 0);
    for (int i = 0; i < SHELLS; i++)
        assert_run(t, shells[i], "ls", 0, "");
}

static void an_interrupt_as_a_program_starts_is_not_lost(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    unsigned seed = 1;
    for (int round = 0; round < 60; round++) {
        /* Longer than any wait of the harness, so a signal that bash sits on fails the test. */
        ew_op *run = start_doomed(t, shell, "sleep 90", &seed);
        cancel_soon(t, run, &seed);
        const char *output;
        const ew_shell_reply *reply = see_through(t, shell, run, &output);
        assert_true(!reply || reply->exit_code == INTERRUPTED);
    }
}

static void an_interrupt_during_the_report_shows_none_of_it(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    unsigned seed = 1;
    /* With such a cwd, bash spends most of each command on its report. */
    assert_run(t, shell, "printf -v PWD /%0100000d 0", 0, "");
    for (int round = 0; round < 100; round++) {
        ew_op *run = start_doomed(t, shell, ":", &seed);
        cancel_soon(t, run, &seed);
        const char *output;
        const ew_shell_reply *reply = see_through(t, shell, run, &output);
        assert_true(!reply || !output[strspn(output, "\n")]);
        assert_true(!reply || strlen(reply->cwd) == 100001);
    }
}

EWT_GROUP(stress, EWT_TEST(interrupts_lose_no_status_and_run_no_fragment),
          EWT_TEST(an_interrupt_as_a_program_starts_is_not_lost),
          EWT_TEST(an_interrupt_during_the_report_shows_none_of_it));
