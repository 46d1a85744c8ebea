/* Whether the running command wants input. */
#include "state.h"

enum {
    /* More than a kernel holds for a terminal's reader. */
    MOST_OUTPUT_IN_FLIGHT = 128 * 1024
};

void ewi_shell_forget_evidence(ewi_shell *shell)
{
    ewi_shell_abandon(shell, EWI_ASKING);
    ew_op_release(shell->turn.evidence);
    shell->turn.evidence = NULL;
}

static bool caught_up(const ewi_shell *shell)
{
    const ew_terminal_state *state = ew_op_terminal_state(shell->turn.evidence);
    return state && shell->display.received >= state->output_bytes;
}

/* A background job can keep the reader behind for ever, hence the bound. */
static bool may_lack_output(const ewi_shell *shell)
{
    return ew_op_terminal_state(shell->turn.evidence)->output_behind &&
           shell->display.received < shell->turn.enough_output;
}

/* A server may read the terminal while it works. So a turn that waits for output takes a reader for
 * one that needs an answer only if the new text ends in a prompt. */
static bool is_of_interest(const ewi_shell *shell)
{
    ewi_transcript_span text = ewi_transcript_unread(&shell->display.transcript).tail;
    return !(shell->turn.until_text || shell->turn.until_output) ||
           (text.length && text.data[text.length - 1] != '\n');
}

const ew_terminal_state *ewi_shell_evidence(const ewi_shell *shell)
{
    if (!caught_up(shell) || may_lack_output(shell) || !is_of_interest(shell))
        return NULL;
    return ew_op_terminal_state(shell->turn.evidence);
}

static void on_evidence(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_ASKING);
    ewi_turn *turn = &shell->turn;
    ew_code code = ew_op_code(op);
    if (code == EW_OK) {
        turn->evidence = ew_op_retain(op);
        if (!turn->enough_output)
            turn->enough_output = ew_op_terminal_state(op)->output_bytes + MOST_OUTPUT_IN_FLIGHT;
    } else {
        turn->blind = true;
        if (code != EW_CLOSED && code != EW_UNSUPPORTED)
            ewi_shell_fail_turn(shell, op);
    }
    ewi_shell_advance(shell);
}

static bool input_on_its_way(const ewi_shell *shell)
{
    return shell->pending[EWI_SENDING] || shell->pending[EWI_ANSWERING] ||
           shell->pending[EWI_SIGNALLING] || ewi_shell_signal_in_doubt(shell);
}

void ewi_shell_ask(ewi_shell *shell)
{
    ewi_turn *turn = &shell->turn;
    if ((caught_up(shell) && may_lack_output(shell)) || !is_of_interest(shell))
        ewi_shell_forget_evidence(shell);
    if (turn->alarms[EWI_ALARM_ASK] && !ewi_turn_alarm_rings(turn, EWI_ALARM_ASK))
        return;
    if (turn->blind || turn->evidence || shell->pending[EWI_ASKING] || input_on_its_way(shell) ||
        !is_of_interest(shell))
        return;
    ew_op *op = ew_terminal_wait_input(shell->terminal,
                                       EW_ARGS(ew_wait_input_args, .no_poll = turn->no_poll), NULL);
    ewi_shell_start(shell, EWI_ASKING, op, on_evidence);
}
