/* The start of the caller's turn: what is refused, and what is set going. */
#include "state.h"

static bool refuse(ew_op *op, ew_code code, const char *why)
{
    ew_op_fail(op, code, 0, "%s: %s", ew_op_name(op), why);
    return false;
}

static bool admit(const ewi_shell *shell, ew_op *op)
{
    if (shell->phase == EWI_PHASE_BROKEN)
        return refuse(op, shell->trouble.code, shell->trouble.message);
    if (shell->turn.op)
        return refuse(op, EW_BUSY, "an earlier run, send, wait or interrupt has not settled");
    return true;
}

static bool admit_input(const ewi_shell *shell, ew_op *op)
{
    if (!admit(shell, op))
        return false;
    if (shell->phase == EWI_PHASE_EXITED && !shell->end_unreported)
        return refuse(op, EW_CLOSED, "the shell has exited");
    if (shell->pending[EWI_SENDING] || shell->keys.length || shell->pending[EWI_SIGNALLING] ||
        shell->interrupt)
        return refuse(op, EW_BUSY, "an earlier write or signal is on its way; wait or interrupt");
    return true;
}

static void begin(ewi_shell *shell, ew_op *op, uint32_t no_poll, uint64_t timeout_ms)
{
    shell->turn = (ewi_turn){.op = op, .no_poll = no_poll != 0};
    if (timeout_ms)
        shell->turn.alarms[EWI_ALARM_TIMEOUT] = ewi_shell_after(timeout_ms);
}

/* Trouble that nobody asked after belongs to earlier input, and so does a signal in doubt. */
static void begin_input(ewi_shell *shell, bool goes_out)
{
    shell->turn.writes = true;
    shell->turn.effect = goes_out ? EW_EFFECT_UNKNOWN : EW_EFFECT_NONE;
    shell->trouble.code = EW_OK;
    ewi_shell_abandon(shell, EWI_CHECKING);
}

void ewi_shell_run(void *self, ew_op *op)
{
    ewi_shell *shell = self;
    const ew_shell_run_args *args = ew_op_args(op);
    if (!admit_input(shell, op))
        return;
    bool idle = shell->phase == EWI_PHASE_IDLE;
    if (!idle && shell->phase != EWI_PHASE_EXITING && shell->phase != EWI_PHASE_EXITED) {
        refuse(op, EW_BUSY, "the last command has not ended; send to it, wait or interrupt");
        return;
    }
    begin(shell, op, args->no_poll, args->timeout_ms);
    begin_input(shell, idle);
    if (idle)
        ewi_shell_send_command(shell, args->command);
    ewi_shell_advance(shell);
}

static bool encode(ew_op *op, ewi_key_modes modes, ewi_buffer *out)
{
    const ew_shell_send_args *args = ew_op_args(op);
    ew_code code = EW_OK;
    if (args->text && args->paste)
        code = ewi_keys_paste(out, args->text, modes);
    else if (args->text && !ewi_buffer_append_text(out, args->text))
        code = EW_NO_MEMORY;
    if (code == EW_INVALID)
        return refuse(op, code, "the text holds the sequence that ends a paste");
    for (const char *const *key = args->keys; code == EW_OK && key && *key; key++) {
        code = ewi_keys_press(out, *key, modes);
        if (code == EW_INVALID)
            ew_op_set_error(op, code, 0, "%s: there is no key \"%s\"", ew_op_name(op), *key);
    }
    return code == EW_OK || refuse(op, code, "out of memory");
}

void ewi_shell_send(void *self, ew_op *op)
{
    ewi_shell *shell = self;
    const ew_shell_send_args *args = ew_op_args(op);
    if (!admit_input(shell, op))
        return;
    if (shell->phase == EWI_PHASE_IDLE && !shell->end_unreported) {
        refuse(op, EW_INVALID, "no command is running; use run to start one");
        return;
    }
    bool encoded = encode(op, shell->display.screen.modes.keys, &shell->keys);
    if (!encoded || !ewi_shell_occupied(shell))
        ewi_shell_drop_keys(shell);
    if (!encoded)
        return;
    begin(shell, op, args->no_poll, args->timeout_ms);
    begin_input(shell, shell->keys.length > 0);
    ewi_shell_advance(shell);
}

static void wait_after(ewi_shell *shell, ew_op *op, bool interrupt)
{
    const ew_shell_wait_args *args = ew_op_args(op);
    if (!admit(shell, op))
        return;
    begin(shell, op, args->no_poll, args->timeout_ms);
    if (interrupt && ewi_shell_occupied(shell)) {
        /* Keys that nobody reads would hold the signal back for ever. A command's line is read. */
        ewi_shell_drop_keys(shell);
        if (!shell->line.length)
            ew_op_cancel(shell->pending[EWI_SENDING]);
        shell->interrupt = EWI_INTERRUPT_YES;
    }
    ewi_shell_advance(shell);
}

void ewi_shell_wait(void *self, ew_op *op)
{
    wait_after(self, op, false);
}

void ewi_shell_interrupt(void *self, ew_op *op)
{
    wait_after(self, op, true);
}
