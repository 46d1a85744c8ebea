/* The phases of a command, and what leads from one to the next. */
#include "script.h"
#include "state.h"

#include <stdio.h>

enum {
    LINUX_SIGKILL = 9
};

#define IDLE EWI_PHASE_IDLE
#define DELIVER EWI_PHASE_DELIVERING
#define RUN EWI_PHASE_RUNNING
#define OVER EWI_PHASE_OVER
#define DISCARD EWI_PHASE_DISCARDING
#define REPORTED EWI_PHASE_REPORTED
#define EXITING EWI_PHASE_EXITING
#define RESTART EWI_PHASE_RESTARTING
#define EXITED EWI_PHASE_EXITED
#define BROKEN EWI_PHASE_BROKEN
#define NO EWI_PHASE_COUNT /* the event changes nothing */

/* Only IDLE admits a command, and the one way there, once a byte was sent, is MARKED. So nothing
 * that was issued for one command can reach the next. */
// clang-format off
static const ewi_phase next_phase[EWI_PHASE_COUNT][EWI_EVENT_COUNT] = {
/*                COMMAND  LIST     NOT_SENT STARTED REPORT    UNCLEAN QUIET    MARKED EXIT     DRAINED REPLACE  OPENED FAULT */
    [IDLE]     = {DELIVER, DISCARD, NO,      NO,     NO,       NO,     NO,      NO,    EXITING, NO,     NO,      NO,    BROKEN},
    [DELIVER]  = {NO,      NO,      IDLE,    RUN,    REPORTED, OVER,   NO,      NO,    EXITING, NO,     NO,      NO,    BROKEN},
    [RUN]      = {NO,      NO,      NO,      NO,     REPORTED, OVER,   NO,      NO,    EXITING, NO,     NO,      NO,    BROKEN},
    [OVER]     = {NO,      NO,      NO,      NO,     NO,       NO,     DISCARD, NO,    EXITING, NO,     NO,      NO,    BROKEN},
    [DISCARD]  = {NO,      NO,      NO,      NO,     REPORTED, NO,     NO,      NO,    EXITING, NO,     NO,      NO,    BROKEN},
    [REPORTED] = {NO,      NO,      NO,      NO,     NO,       NO,     NO,      IDLE,  EXITING, NO,     NO,      NO,    BROKEN},
    [EXITING]  = {NO,      NO,      NO,      NO,     NO,       NO,     NO,      NO,    NO,      EXITED, RESTART, NO,    BROKEN},
    [RESTART]  = {NO,      NO,      NO,      NO,     NO,       NO,     NO,      NO,    NO,      NO,     NO,      IDLE,  BROKEN},
    [EXITED]   = {NO,      NO,      NO,      NO,     NO,       NO,     NO,      NO,    NO,      NO,     NO,      NO,    BROKEN},
    [BROKEN]   = {NO,      NO,      NO,      NO,     NO,       NO,     NO,      NO,    NO,      NO,     NO,      NO,    NO},
};
// clang-format on

bool ewi_shell_occupied(const ewi_shell *shell)
{
    return shell->phase == DELIVER || shell->phase == RUN;
}

bool ewi_shell_has_command(const ewi_shell *shell)
{
    return ewi_shell_occupied(shell) && !shell->restart.under_way;
}

/* Nothing more is typed or signalled, and what is on its way is called back if it still can be. */
static void leave_command(ewi_shell *shell)
{
    shell->interrupt = EWI_INTERRUPT_NO;
    shell->probe_wanted = false;
    if (shell->keys.length)
        ewi_shell_drop_input(shell);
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

/* Says why bash was ended, if it was, after all that it printed. */
static void end_output(ewi_shell *shell)
{
    ewi_buffer note = {0};
    ewi_display *display = &shell->display;
    display->parser = (ewi_escapes){0};
    if (!ewi_display_end_command(display) ||
        (shell->obstacle &&
         !(ewi_buffer_printf(&note, EWI_SCRIPT_CANNOT_GO_ON "%s\r\n", shell->obstacle) &&
           ewi_display_add(display, note.data, note.length))))
        ewi_shell_out_of_memory(shell);
    ewi_buffer_free(&note);
}

static void enter(ewi_shell *shell, ewi_phase phase)
{
    switch (phase) {
    case IDLE:
        shell->kill.wanted = false;
        shell->variables.listing = false;
        break;
    case RUN: /* a quick command is over before an inspection would be */
        shell->turn.alarms[EWI_ALARM_ASK] = ewi_shell_after(1);
        ewi_aftermath_command_started(shell);
        break;
    case DISCARD:
        ewi_shell_send_discard(shell);
        break;
    case REPORTED:
        shell->end_unreported |= !shell->variables.listing;
        ewi_aftermath_survey(shell);
        break;
    case EXITING:
        shell->end_unreported = true;
        shell->kill.wanted = false;
        abandon_from(shell, EWI_RESTARTING);
        break;
    case RESTART:
        ewi_shell_begin_restart(shell);
        end_output(shell);
        break;
    case EXITED:
        ewi_shell_abandon(shell, EWI_LISTENING);
        ew_op_release(ew_process_terminate(shell->terminal, NULL));
        end_output(shell);
        break;
    case BROKEN:
        abandon_from(shell, EWI_READING);
        ewi_aftermath_forget(shell);
        break;
    default:
        break;
    }
}

void ewi_shell_event(ewi_shell *shell, ewi_event event)
{
    ewi_phase next = next_phase[shell->phase][event];
    if (next == NO)
        return;
    bool was_occupied = ewi_shell_occupied(shell);
    shell->phase = next;
    if (was_occupied && !ewi_shell_occupied(shell))
        leave_command(shell);
    enter(shell, next);
}

static bool quiet(const ewi_shell *shell)
{
    for (unsigned kind = EWI_SENDING; kind <= EWI_SIGNALLING; kind++)
        if (shell->pending[kind])
            return false;
    return true;
}

/* The command is sent only once more, since it may be what ends bash. */
static void resume(ewi_shell *shell)
{
    ewi_buffer command = shell->queued;
    shell->queued = (ewi_buffer){0};
    shell->restart.under_way = false;
    ewi_shell_abandon(shell, EWI_RESTARTING);
    if (command.length)
        ewi_shell_send_command(shell, command.data);
    ewi_buffer_free(&command);
}

void ewi_shell_advance(ewi_shell *shell)
{
    ewi_turn_notice_stop(shell);
    ewi_shell_go_on_killing(shell);
    if (quiet(shell))
        ewi_shell_event(shell, EWI_EVENT_QUIET);
    if (quiet(shell) && shell->display.marked)
        ewi_shell_event(shell, EWI_EVENT_MARKED);
    /* A bash that exits while it is being restored would only do so again. */
    if (shell->drained)
        ewi_shell_event(shell, shell->restart.wanted && shell->opened && !shell->restart.under_way
                                   ? EWI_EVENT_REPLACE
                                   : EWI_EVENT_DRAINED);
    ewi_shell_go_on_restarting(shell);
    ewi_shell_go_on_spawning(shell);
    if (shell->phase == IDLE)
        resume(shell);
    ewi_spill_go_on(shell);
    ewi_shell_read_output(shell);
    /* With no command to read it, an answer would be the next one's input. */
    if (!ewi_shell_occupied(shell))
        shell->display.screen.answers.length = 0;
    if (shell->phase == RUN)
        ewi_shell_transmit(shell);
    if (shell->phase == RUN && shell->turn.op && !shell->restart.under_way && !shell->kill.wanted)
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

void ewi_shell_give_up(ewi_shell *shell, const char *why)
{
    if (shell->obstacle || shell->phase >= EXITING)
        return;
    shell->obstacle = why;
    ew_op *kill = ew_process_signal(shell->terminal, LINUX_SIGKILL, EW_SIGNAL_ROOT, NULL);
    if (!kill)
        ewi_shell_out_of_memory(shell);
    ew_op_release(kill);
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
