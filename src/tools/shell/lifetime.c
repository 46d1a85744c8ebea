/* How a shell ends. */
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
    ew_process_close(shell->terminal);
    ew_stream_close(shell->output);
    ew_stream_close(shell->control);
    ewi_display_free(&shell->display);
    ewi_buffer_free(&shell->inbox);
    ewi_buffer_free(&shell->line);
    ewi_buffer_free(&shell->keys);
    ewi_buffer_free(&shell->cwd);
    free(shell);
}
