/* Goes on in a new bash once the old one has exited.
 *
 * The old one's jobs are ended first, so that their ports and locks are free. Its channel is then
 * read to the end, which brings its last variables and shows whether it began the last command. The
 * new one is given one command of ours, and a caller's command waits behind that.
 */
#include "script.h"
#include "state.h"
#include "variables.h"

#include <string.h>

static bool add_changes(const ewi_shell *shell, ewi_buffer *command)
{
    ewi_buffer changes = {0};
    bool ok = ewi_shell_changed_variables(shell, &changes);
    for (size_t at = 0; ok && at < changes.length; at += strlen(changes.data + at) + 1) {
        const char *change = changes.data + at;
        ok = ewi_script_builtin(command, strchr(change, '=') ? "export" : "unset -v", change);
    }
    ewi_buffer_free(&changes);
    return ok;
}

static void restore(ewi_shell *shell)
{
    const ewi_buffer *startup = &shell->restart.startup;
    ewi_buffer command = {0};
    if (ewi_buffer_append(&command, startup->data, startup->length) &&
        (!shell->cwd.length || ewi_script_builtin(&command, "cd", shell->cwd.data)) &&
        add_changes(shell, &command) &&
        ewi_buffer_printf(&command, "\\builtin return %d", shell->exit_code))
        ewi_shell_send_command(shell, command.data);
    else
        ewi_shell_out_of_memory(shell);
    ewi_buffer_free(&command);
}

static void on_late(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_RESTARTING);
    if (ew_op_code(op) == EW_OK)
        ewi_shell_break(shell, EW_TIMED_OUT,
                        "bash has exited, and a new one was not ready in time");
    ewi_shell_advance(shell);
}

static void on_terminal(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_RESTARTING);
    if (ew_op_code(op) == EW_OK) {
        ewi_shell_attach(shell, op);
        ewi_shell_event(shell, EWI_EVENT_OPENED);
        restore(shell);
        ewi_shell_start(shell, EWI_RESTARTING, ewi_shell_pause(shell, shell->restart.timeout_ms),
                        on_late);
    } else {
        ewi_shell_break(shell, ew_op_code(op), ew_op_message(op));
    }
    ewi_shell_advance(shell);
}

/* The restoring command goes to the directory, which may no longer exist. */
static void open_terminal(ewi_shell *shell)
{
    ew_spawn_args args = *ewi_shell_first_args(shell);
    args.cwd = NULL;
    args.rows = shell->display.screen.rows;
    args.columns = shell->display.screen.columns;
    ewi_shell_start(shell, EWI_RESTARTING, ew_terminal_open(shell->world, &args, NULL),
                    on_terminal);
}

static void on_jobs_ended(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_RESTARTING);
    if (ew_op_code(op) != EW_OK)
        ewi_shell_break(shell, ew_op_code(op), ew_op_message(op));
    ewi_shell_advance(shell);
}

void ewi_shell_begin_restart(ewi_shell *shell)
{
    shell->restart.under_way = true;
    shell->restart.unreported = true;
    ewi_shell_start(shell, EWI_RESTARTING, ew_process_terminate(shell->terminal, NULL),
                    on_jobs_ended);
}

void ewi_shell_go_on_restarting(ewi_shell *shell)
{
    if (shell->phase == EWI_PHASE_RESTARTING && !shell->pending[EWI_RESTARTING] &&
        !shell->pending[EWI_LISTENING])
        open_terminal(shell);
}

bool ewi_shell_changed_variables(const ewi_shell *shell, ewi_buffer *changes)
{
    const ewi_variables *variables = &shell->variables;
    return !variables->first.data || !variables->latest.data ||
           ewi_variables_compare(variables->first.data, variables->latest.data, changes);
}
