/* The phases of a command, and what leads from one to the next. */
#include "state.h"

#include <stdio.h>

#define IDLE EWI_PHASE_IDLE
#define DELIVER EWI_PHASE_DELIVERING
#define RUN EWI_PHASE_RUNNING
#define OVER EWI_PHASE_OVER
#define DISCARD EWI_PHASE_DISCARDING
#define REPORTED EWI_PHASE_REPORTED
#define EXITING EWI_PHASE_EXITING
#define EXITED EWI_PHASE_EXITED
#define BROKEN EWI_PHASE_BROKEN
#define STAY EWI_PHASE_COUNT

/* Only IDLE admits a command, and the one way there, once a byte was sent, is MARKED. So nothing
 * that was issued for one command can reach the next. */
// clang-format off
static const ewi_phase next_phase[EWI_PHASE_COUNT][EWI_EVENT_COUNT] = {
/*                COMMAND  NOT_SENT STARTED REPORT    UNCLEAN QUIET    MARKED EXIT     DRAINED FAULT */
    [IDLE]     = {DELIVER, STAY,    STAY,   STAY,     STAY,   STAY,    STAY,  EXITING, STAY,   BROKEN},
    [DELIVER]  = {STAY,    IDLE,    RUN,    REPORTED, OVER,   STAY,    STAY,  EXITING, STAY,   BROKEN},
    [RUN]      = {STAY,    STAY,    STAY,   REPORTED, OVER,   STAY,    STAY,  EXITING, STAY,   BROKEN},
    [OVER]     = {STAY,    STAY,    STAY,   STAY,     STAY,   DISCARD, STAY,  EXITING, STAY,   BROKEN},
    [DISCARD]  = {STAY,    STAY,    STAY,   REPORTED, STAY,   STAY,    STAY,  EXITING, STAY,   BROKEN},
    [REPORTED] = {STAY,    STAY,    STAY,   STAY,     STAY,   STAY,    IDLE,  EXITING, STAY,   BROKEN},
    [EXITING]  = {STAY,    STAY,    STAY,   STAY,     STAY,   STAY,    STAY,  STAY,    EXITED, BROKEN},
    [EXITED]   = {STAY,    STAY,    STAY,   STAY,     STAY,   STAY,    STAY,  STAY,    STAY,   BROKEN},
    [BROKEN]   = {STAY,    STAY,    STAY,   STAY,     STAY,   STAY,    STAY,  STAY,    STAY,   STAY},
};
// clang-format on

bool ewi_shell_occupied(const ewi_shell *shell)
{
    return shell->phase == DELIVER || shell->phase == RUN;
}

/* Nothing more is typed or signalled, and what is on its way is called back if it still can be. */
static void leave_command(ewi_shell *shell)
{
    shell->interrupt = EWI_INTERRUPT_NO;
    shell->probe_wanted = false;
    ewi_shell_drop_keys(shell);
    ewi_shell_forget_evidence(shell);
    ewi_shell_abandon(shell, EWI_CHECKING);
    if (!shell->line.length)
        ew_op_cancel(shell->pending[EWI_SENDING]);
    ew_op_cancel(shell->pending[EWI_ANSWERING]);
    ew_op_cancel(shell->pending[EWI_SIGNALLING]);
}

static void abandon_from(ewi_shell *shell, ewi_shell_op first)
{
    for (unsigned kind = first; kind < EWI_SHELL_OP_COUNT; kind++)
        ewi_shell_abandon(shell, (ewi_shell_op)kind);
}

void ewi_shell_event(ewi_shell *shell, ewi_event event)
{
    ewi_phase next = next_phase[shell->phase][event];
    if (next == STAY)
        return;
    bool was_occupied = ewi_shell_occupied(shell);
    shell->phase = next;
    if (was_occupied && !ewi_shell_occupied(shell))
        leave_command(shell);
    if (next == REPORTED || next == EXITING)
        shell->end_unreported = true;

    if (next == RUN) /* a quick command is over before an inspection would be */
        shell->turn.alarms[EWI_ALARM_ASK] = ewi_shell_after(1);
    else if (next == DISCARD)
        ewi_shell_send_discard(shell);
    else if (next == EXITING)
        abandon_from(shell, EWI_LISTENING);
    else if (next == EXITED)
        ew_op_release(ew_process_terminate(shell->terminal, NULL));
    else if (next == BROKEN)
        abandon_from(shell, EWI_READING);
}

static bool quiet(const ewi_shell *shell)
{
    for (unsigned kind = EWI_SENDING; kind <= EWI_SIGNALLING; kind++)
        if (shell->pending[kind])
            return false;
    return true;
}

void ewi_shell_advance(ewi_shell *shell)
{
    ewi_turn_notice_stop(shell);
    if (quiet(shell))
        ewi_shell_event(shell, EWI_EVENT_QUIET);
    if (quiet(shell) && shell->display.marked)
        ewi_shell_event(shell, EWI_EVENT_MARKED);
    if (shell->drained)
        ewi_shell_event(shell, EWI_EVENT_DRAINED);
    /* With no command to read it, an answer would be the next one's input. */
    if (!ewi_shell_occupied(shell))
        shell->display.screen.answers.length = 0;
    if (shell->phase == RUN)
        ewi_shell_transmit(shell);
    if (shell->phase == RUN && shell->turn.op)
        ewi_shell_ask(shell);
    ewi_turn_review(shell);
}

static void note_trouble(ewi_shell *shell, ew_code code, const char *why)
{
    if (shell->phase == BROKEN)
        return;
    shell->trouble.code = code;
    snprintf(shell->trouble.message, sizeof shell->trouble.message, "%s", why);
}

void ewi_shell_fail_turn(ewi_shell *shell, const ew_op *op)
{
    note_trouble(shell, ew_op_code(op), ew_op_message(op));
}

void ewi_shell_break(ewi_shell *shell, ew_code code, const char *why)
{
    note_trouble(shell, code, why);
    ewi_shell_event(shell, EWI_EVENT_FAULT);
}

void ewi_shell_out_of_memory(ewi_shell *shell)
{
    ewi_shell_break(shell, EW_NO_MEMORY, "out of memory; open another shell");
}

void ewi_shell_start(ewi_shell *shell, ewi_shell_op kind, ew_op *op, ew_callback continuation)
{
    if (ew_op_continue(op, continuation, shell) != EW_OK) {
        ewi_shell_out_of_memory(shell);
        return;
    }
    shell->pending[kind] = op;
    if (shell->phase == BROKEN)
        ewi_shell_abandon(shell, kind);
}

ewi_shell *ewi_shell_returned(void *user, ewi_shell_op kind)
{
    ewi_shell *shell = user;
    shell->pending[kind] = NULL;
    return shell;
}

void ewi_shell_abandon(ewi_shell *shell, ewi_shell_op kind)
{
    ew_op_abandon(shell->pending[kind]);
    shell->pending[kind] = NULL;
}
