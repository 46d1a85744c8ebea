/* What programs leave behind: a terminal in raw mode, and processes that a kill must spare.
 *
 * Both are asked after a command that started a process, and nothing waits for the answers. So a
 * command costs no further round trip, and one of builtins alone costs nothing.
 */
#include "state.h"

static void replace(ew_op **place, ew_op *op)
{
    ew_op_cancel(*place);
    ew_op_release(*place);
    *place = op;
}

static bool answered(const ew_op *op)
{
    return op && ew_op_settled(op) && ew_op_code(op) == EW_OK;
}

void ewi_aftermath_survey(ewi_shell *shell)
{
    ewi_aftermath *left = &shell->aftermath;
    if (!left->due)
        return;
    left->due = false;
    replace(&left->modes, ew_terminal_inspect(shell->terminal, NULL));
    replace(&left->members, ew_process_members(shell->terminal, NULL));
    if (!left->modes || !left->members)
        ewi_shell_out_of_memory(shell);
}

bool ewi_aftermath_may_be_raw(const ewi_shell *shell)
{
    const ew_op *modes = shell->aftermath.modes;
    return modes && !(answered(modes) && ew_op_terminal_state(modes)->canonical);
}

/* Jobs may have started others since the last command ended. */
void ewi_aftermath_before_command(ewi_shell *shell)
{
    ewi_aftermath *left = &shell->aftermath;
    if (left->members && !(answered(left->members) && ew_op_members(left->members)->count == 1))
        replace(&left->newer_members, ew_process_members(shell->terminal, NULL));
}

/* A list that comes after this may hold the command's own processes. */
void ewi_aftermath_command_started(ewi_shell *shell)
{
    ewi_aftermath *left = &shell->aftermath;
    if (answered(left->newer_members))
        replace(&left->members, ew_op_retain(left->newer_members));
    replace(&left->newer_members, NULL);
    replace(&left->modes, NULL);
}

void ewi_aftermath_forget(ewi_shell *shell)
{
    replace(&shell->aftermath.modes, NULL);
    replace(&shell->aftermath.members, NULL);
    replace(&shell->aftermath.newer_members, NULL);
}
