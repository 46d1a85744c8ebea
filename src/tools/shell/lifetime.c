/* How a shell takes up a bash, and how it ends. */
#include "script.h"
#include "state.h"

#include <stdlib.h>

static void pass_on_stop(ew_op *op, void *inner)
{
    ew_op_stop(inner, ew_op_stop_reason(op));
}

bool ewi_shell_relay(ew_op *op, ew_op *inner, ew_callback continuation, void *user)
{
    if (ew_op_continue(inner, continuation, user) != EW_OK)
        return false;
    ew_op_on_stop(op, pass_on_stop, inner);
    return true;
}

static void end_pause(ew_op *op, void *user)
{
    (void)user;
    ew_op_check_stop(op);
    ew_op_settle(op);
}

static void start_pause(void *delay_ms, ew_op *op)
{
    ew_op_set_timer(op, *(const uint64_t *)delay_ms, end_pause, NULL);
    ew_op_on_stop(op, end_pause, NULL);
}

/* An op of its own, because the turn that it serves may time out first. */
ew_op *ewi_shell_pause(ewi_shell *shell, uint64_t delay_ms)
{
    static const ew_op_type type = EW_OP_TYPE("shell.pause", NULL, NULL);
    return ew_runtime_call(shell->runtime, &type, start_pause, &delay_ms, NULL, NULL);
}

static void detach(ewi_shell *shell)
{
    ewi_aftermath_forget(shell);
    ew_process_close(shell->terminal);
    ew_stream_close(shell->output);
    ew_stream_close(shell->control);
    ewi_buffer_free(&shell->inbox);
    ewi_buffer_free(&shell->line);
    ewi_buffer_free(&shell->variables.incoming);
}

void ewi_shell_attach(ewi_shell *shell, ew_op *open)
{
    detach(shell);
    shell->pid = ew_op_spawned(open)->pid;
    shell->terminal = ew_op_take_process(open);
    shell->output = ew_process_take_stream(shell->terminal, EW_STDOUT);
    shell->control = ew_process_take_stream(shell->terminal, EW_CONTROL);
    shell->descriptors =
        shell->first_descriptors ? shell->first_descriptors : EWI_SCRIPT_LOWEST_DESCRIPTORS;
    shell->display.received = 0;
    shell->obstacle = NULL;
    shell->has_status = shell->drained = shell->disturbed = false;
    ewi_shell_listen(shell);
    if (!ewi_buffer_append_text(&shell->line, ewi_script_prelude) ||
        (shell->restart.wanted && !ewi_buffer_append_text(&shell->line, ewi_script_exit_trap)))
        ewi_shell_out_of_memory(shell);
}

const ew_spawn_args *ewi_shell_first_args(const ewi_shell *shell)
{
    return ew_op_args(shell->first_open);
}

static void on_link_tried(ew_op *inner, void *op)
{
    if (ew_op_code(inner) == EW_DISCONNECTED)
        ew_op_set_outcome(op, inner);
    ew_op_fail(op, EW_OUTCOME_UNKNOWN, 0, "%s: the shell can no longer be observed",
               ew_op_name(op));
}

/* What broke the shell had an unknown outcome. If that was a lost link, a later op has none. */
void ewi_shell_refuse_as_broken(ewi_shell *shell, ew_op *op)
{
    ew_code code = shell->trouble.code;
    if ((code != EW_OUTCOME_UNKNOWN && code != EW_PROTOCOL) ||
        !ewi_shell_relay(op, ew_terminal_inspect(shell->terminal, NULL), on_link_tried, op))
        ew_op_fail(op, code, 0, "%s: %s", ew_op_name(op), shell->trouble.message);
}

static void halt(ewi_shell *shell)
{
    ewi_shell_break(shell, EW_CLOSED, "the shell is closed");
    ewi_shell_advance(shell);
}

void ewi_shell_halt(void *self, ew_op *op)
{
    halt(self);
    ew_op_settle(op);
}

static void on_terminated(ew_op *inner, void *op)
{
    ew_op_set_outcome(op, inner);
    ew_op_settle(op);
}

void ewi_shell_terminate(void *self, ew_op *op)
{
    ewi_shell *shell = self;
    halt(shell);
    if (!ewi_shell_relay(op, ew_process_terminate(shell->terminal, NULL), on_terminated, op))
        on_terminated(NULL, op);
}

void ewi_shell_free(void *self)
{
    ewi_shell *shell = self;
    if (!shell)
        return;
    halt(shell);
    detach(shell);
    ew_op_release(shell->first_open);
    ewi_display_free(&shell->display);
    ewi_buffer *const buffers[] = {&shell->keys,
                                   &shell->queued,
                                   &shell->cwd,
                                   &shell->variables.first,
                                   &shell->variables.latest,
                                   &shell->restart.startup};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        ewi_buffer_free(buffers[i]);
    free(shell);
}
