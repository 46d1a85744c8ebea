/* Kills the running command, and keeps bash and its earlier jobs.
 *
 * Bash is told first, so that it does not go on to the rest of the command once the program that it
 * waits for has died. It can start one more before it notices, so the two steps are repeated until
 * it reports. A last sweep then takes whatever was started in between.
 */
#include "script.h"
#include "state.h"

enum {
    FIRST_PAUSE_MS = 20,
    LAST_PAUSE_MS = 2560
};

void ewi_shell_begin_kill(ewi_shell *shell)
{
    shell->kill = (ewi_kill){.wanted = true, .round_due = true, .pause_ms = FIRST_PAUSE_MS};
    shell->interrupt = EWI_INTERRUPT_NO;
    shell->disturbed = true;
    ewi_shell_abandon(shell, EWI_CHECKING);
}

static void on_paused(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_CHECKING);
    shell->kill.round_due = true;
    shell->kill.pause_ms *= 2;
    if (ew_op_code(op) == EW_OK && shell->kill.pause_ms > LAST_PAUSE_MS)
        ewi_shell_give_up(shell, "it would not stop the command that was to be killed");
    ewi_shell_advance(shell);
}

/* Whether the step had its effect, or no longer needs to. */
static bool went_well(ewi_shell *shell, const ew_op *op)
{
    ew_code code = ew_op_code(op);
    if (code == EW_OK || code == EW_CLOSED || code == EW_CANCELLED || code == EW_NOT_FOUND)
        return true;
    shell->kill.wanted = false;
    ewi_shell_fail_turn(shell, op);
    return false;
}

static void on_swept(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_SIGNALLING);
    shell->probe_wanted = ewi_shell_occupied(shell);
    if (went_well(shell, op) && ewi_shell_occupied(shell) && !shell->pending[EWI_CHECKING])
        ewi_shell_start(shell, EWI_CHECKING, ewi_shell_pause(shell, shell->kill.pause_ms),
                        on_paused);
    ewi_shell_advance(shell);
}

static void sweep(ewi_shell *shell)
{
    ew_op *earlier = shell->aftermath.members;
    if (went_well(shell, earlier) && ew_op_code(earlier) == EW_OK)
        ewi_shell_disturb(shell, EWI_SIGNALLING,
                          ew_terminal_kill(shell->terminal,
                                           EW_ARGS(ew_terminal_kill_args,
                                                   .spare = ew_op_members(earlier)->members),
                                           NULL),
                          on_swept);
}

static void on_waited(ew_op *op, void *user)
{
    (void)op;
    ewi_shell_advance(ewi_shell_returned(user, EWI_SIGNALLING));
}

static void on_told(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_SIGNALLING);
    if (went_well(shell, op) && ewi_shell_occupied(shell))
        sweep(shell);
    ewi_shell_advance(shell);
}

void ewi_shell_go_on_killing(ewi_shell *shell)
{
    ewi_kill *kill = &shell->kill;
    if (!kill->wanted || shell->pending[EWI_SENDING] || shell->pending[EWI_SIGNALLING])
        return;
    ew_op *earlier = shell->aftermath.members;
    if (earlier && !ew_op_settled(earlier)) {
        ewi_shell_start(shell, EWI_SIGNALLING, ewi_shell_pause(shell, FIRST_PAUSE_MS), on_waited);
    } else if (shell->phase == EWI_PHASE_OVER) {
        kill->wanted = false;
        sweep(shell);
    } else if (shell->phase == EWI_PHASE_RUNNING && kill->round_due) {
        kill->round_due = false;
        shell->turn.signalled = shell->turn.op != NULL;
        ewi_shell_disturb(
            shell, EWI_SIGNALLING,
            ew_process_signal(shell->terminal, EWI_SCRIPT_STOP_SIGNAL, EW_SIGNAL_ROOT, NULL),
            on_told);
    }
}
