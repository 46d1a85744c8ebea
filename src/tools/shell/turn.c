/* The end of the caller's turn: its cancellation, its timers and its reply. */
#include "state.h"

#include <string.h>
#include <time.h>

enum {
    CANCEL_GRACE_MS = 500
};

static uint64_t now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

uint64_t ewi_shell_after(uint64_t delay_ms)
{
    uint64_t now = now_us();
    return delay_ms < (UINT64_MAX - now) / 1000 ? now + delay_ms * 1000 : UINT64_MAX;
}

uint64_t ewi_shell_ms_until(uint64_t time)
{
    uint64_t now = now_us();
    return time > now ? (time - now - 1) / 1000 + 1 : 1;
}

bool ewi_turn_alarm_rings(ewi_turn *turn, ewi_alarm alarm)
{
    if (!turn->alarms[alarm] || turn->alarms[alarm] > now_us())
        return false;
    turn->alarms[alarm] = 0;
    return true;
}

static void settle(ewi_shell *shell)
{
    ewi_turn *turn = &shell->turn;
    ew_op *op = turn->op;
    if (turn->writes)
        ew_op_set_effect(op, turn->effect);
    else if (turn->signalled)
        ew_op_set_effect(op, shell->pending[EWI_SIGNALLING] ? EW_EFFECT_UNKNOWN : EW_EFFECT_DONE);
    ewi_shell_forget_evidence(shell);
    ewi_transcript_await(&shell->display.transcript, NULL);
    *turn = (ewi_turn){0};
    if (!ewi_spill_take_reply(shell, op))
        ew_op_settle(op);
}

/* What went in was not seen through. */
static void cut_short(ewi_turn *turn)
{
    if (turn->effect == EW_EFFECT_DONE)
        turn->effect = EW_EFFECT_PARTIAL;
}

void ewi_turn_notice_stop(ewi_shell *shell)
{
    ewi_turn *turn = &shell->turn;
    ew_code reason = turn->op ? ew_op_stop_reason(turn->op) : EW_OK;
    if (reason == EW_OK || turn->stopping)
        return;
    turn->stopping = true;
    if (reason == EW_CLOSED) {
        ewi_shell_break(shell, EW_CLOSED, "the shell is closed");
    } else if (!turn->writes || ewi_shell_drop_input(shell)) {
        ew_op_check_stop(turn->op);
        settle(shell);
    } else if (ewi_shell_has_command(shell)) {
        shell->interrupt = EWI_INTERRUPT_IF_SENT;
        ew_op_cancel(shell->pending[EWI_SENDING]);
    }
}

static bool copy_output(ew_op *op, const ewi_transcript *transcript)
{
    ewi_unread unread = ewi_transcript_unread(transcript);
    size_t length = unread.head.length + unread.tail.length;
    char *output = ew_op_alloc(op, length + 1);
    if (!output)
        return false;
    memcpy(output, unread.head.data, unread.head.length);
    memcpy(output + unread.head.length, unread.tail.data, unread.tail.length);
    output[length] = '\0';
    ew_shell_reply *reply = ew_op_result(op);
    reply->output = output;
    reply->output_length = length;
    reply->dropped = unread.dropped;
    reply->gap = unread.dropped ? unread.head.length : 0;
    return true;
}

static bool copy_evidence(ew_op *op, const ew_terminal_state *evidence)
{
    ew_shell_reply *reply = ew_op_result(op);
    const char *program = evidence->waiter ? evidence->waiter : evidence->program;
    reply->echo = evidence->echo;
    reply->evidence = evidence->evidence;
    reply->program = ew_op_copy(op, program, strlen(program));
    return reply->program != NULL;
}

/* Without memory for the reply, the output and the status stay for the next. */
static void reply(ewi_shell *shell, ew_shell_state state)
{
    ewi_turn *turn = &shell->turn;
    bool ended = state == EW_SHELL_DONE || state == EW_SHELL_EXITED;
    ew_shell_reply *result = ew_op_result(turn->op);
    result->state = state;
    result->exit_code = ended ? shell->exit_code : -1;
    result->restarted =
        state != EW_SHELL_EXITED && shell->restart.unreported && !shell->restart.under_way;
    result->matched = shell->display.transcript.found;
    result->full_screen = shell->display.screen.modes.alternate;
    result->cwd = ew_op_copy(turn->op, shell->cwd.data, shell->cwd.length);
    if (result->cwd && copy_output(turn->op, &shell->display.transcript) &&
        (state != EW_SHELL_WAITING || copy_evidence(turn->op, ewi_shell_evidence(shell)))) {
        ewi_transcript_mark_read(&shell->display.transcript);
        shell->end_unreported &= !ended;
        shell->restart.unreported &= !result->restarted;
    } else {
        *result = (ew_shell_reply){.size = sizeof *result};
    }
    /* A command that ended by itself before any signal has nothing to say about the cancel. */
    if (turn->stopping && (!ended || turn->signalled)) {
        ew_op_check_stop(turn->op);
        cut_short(turn);
    }
    settle(shell);
}

static bool is_lost_link(ew_code code)
{
    return code == EW_OUTCOME_UNKNOWN || code == EW_DISCONNECTED || code == EW_PROTOCOL;
}

/* Whichever of the shell's own ops noticed a lost link, the turn fails as one op would have. */
static void fail(ewi_shell *shell)
{
    ewi_turn *turn = &shell->turn;
    ew_code code = shell->trouble.code;
    if (code == EW_CANCELLED)
        ew_op_check_stop(turn->op);
    if (is_lost_link(code) && !(turn->writes && turn->effect == EW_EFFECT_NONE)) {
        code = code == EW_DISCONNECTED ? EW_OUTCOME_UNKNOWN : code;
        turn->writes = true;
        turn->effect = EW_EFFECT_UNKNOWN;
    }
    ew_op_set_error(turn->op, code, 0, "%s: %s", ew_op_name(turn->op), shell->trouble.message);
    if (shell->phase != EWI_PHASE_BROKEN)
        shell->trouble.code = EW_OK;
    cut_short(turn);
    settle(shell);
}

static bool has_awaited_output(const ewi_shell *shell)
{
    const ewi_transcript *transcript = &shell->display.transcript;
    return transcript->found ||
           (shell->turn.until_output && ewi_transcript_unread(transcript).tail.length);
}

static bool out_of_time(ewi_shell *shell)
{
    ewi_turn *turn = &shell->turn;
    if (shell->pending[EWI_SENDING] || shell->pending[EWI_SIGNALLING])
        turn->alarms[EWI_ALARM_GRACE] = 0;
    else if (turn->stopping && !turn->alarms[EWI_ALARM_GRACE])
        turn->alarms[EWI_ALARM_GRACE] = ewi_shell_after(CANCEL_GRACE_MS);
    return ewi_turn_alarm_rings(turn, EWI_ALARM_TIMEOUT) ||
           ewi_turn_alarm_rings(turn, EWI_ALARM_GRACE);
}

static void wake(ew_op *op, void *user)
{
    (void)op;
    ewi_shell_advance(user);
}

static void set_timer(ewi_shell *shell)
{
    ewi_turn *turn = &shell->turn;
    if (shell->phase != EWI_PHASE_RUNNING)
        turn->alarms[EWI_ALARM_ASK] = 0;
    uint64_t first = UINT64_MAX;
    for (unsigned alarm = 0; alarm < EWI_ALARM_COUNT; alarm++)
        if (turn->alarms[alarm] && turn->alarms[alarm] < first)
            first = turn->alarms[alarm];
    ew_op_set_timer(turn->op, ewi_shell_ms_until(first), first < UINT64_MAX ? wake : NULL, shell);
    if (!turn->stopping)
        ew_op_on_stop(turn->op, wake, shell);
}

void ewi_turn_review(ewi_shell *shell)
{
    if (!shell->turn.op || shell->spill.reply)
        return;
    if (shell->trouble.code != EW_OK)
        fail(shell);
    else if (shell->phase == EWI_PHASE_EXITED)
        reply(shell, EW_SHELL_EXITED);
    else if (shell->phase == EWI_PHASE_IDLE)
        reply(shell, EW_SHELL_DONE);
    else if (ewi_shell_evidence(shell))
        reply(shell, EW_SHELL_WAITING);
    else if (has_awaited_output(shell) || out_of_time(shell))
        reply(shell, EW_SHELL_RUNNING);
    else
        set_timer(shell);
}

void ewi_turn_end_now(ewi_shell *shell)
{
    shell->turn.alarms[EWI_ALARM_TIMEOUT] = 1; /* long past */
    ewi_turn_review(shell);
}
