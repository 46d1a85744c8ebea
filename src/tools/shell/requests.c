/* The start of the caller's turn: what is refused, and what is set going. */
#include "state.h"

#include <string.h>

static bool refuse(ew_op *op, ew_code code, const char *why)
{
    ew_op_fail(op, code, 0, "%s: %s", ew_op_name(op), why);
    return false;
}

static bool admit(ewi_shell *shell, ew_op *op, const ew_shell_wait_args *turn)
{
    if (turn->until && !*turn->until)
        return refuse(op, EW_INVALID, "the text to wait for is empty");
    if (turn->preempt && shell->turn.op)
        ewi_turn_end_now(shell);
    if (shell->phase == EWI_PHASE_BROKEN) {
        ewi_shell_refuse_as_broken(shell, op);
        return false;
    }
    if (shell->turn.op)
        return refuse(op, EW_BUSY, "an earlier run, send, wait, interrupt or kill has not settled");
    return true;
}

static bool admit_input(ewi_shell *shell, ew_op *op, const ew_shell_wait_args *turn)
{
    if (!admit(shell, op, turn))
        return false;
    if (shell->phase == EWI_PHASE_EXITED && !shell->end_unreported)
        return refuse(op, EW_CLOSED, "the shell has exited");
    if (shell->keys.length || shell->interrupt || shell->kill.wanted ||
        (!shell->restart.under_way &&
         (shell->pending[EWI_SENDING] || shell->pending[EWI_SIGNALLING])))
        return refuse(op, EW_BUSY, "an earlier write or signal is on its way; wait or interrupt");
    return true;
}

static void begin(ewi_shell *shell, ew_op *op, const ew_shell_wait_args *args)
{
    shell->turn = (ewi_turn){.op = op,
                             .no_poll = args->no_poll || args->until || args->until_output,
                             .until_text = args->until != NULL,
                             .until_output = args->until_output != 0};
    ewi_transcript_await(&shell->display.transcript, args->until);
    if (args->timeout_ms)
        shell->turn.alarms[EWI_ALARM_TIMEOUT] = ewi_shell_after(args->timeout_ms);
}

/* What a run's or a send's arguments have in common with a wait's. */
#define TURN_OF(args)                                                                              \
    EW_ARGS(ew_shell_wait_args, .no_poll = (args)->no_poll, .timeout_ms = (args)->timeout_ms,      \
            .until = (args)->until)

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
    if (!admit_input(shell, op, TURN_OF(args)))
        return;
    bool idle = shell->phase == EWI_PHASE_IDLE;
    bool gone = shell->phase >= EWI_PHASE_EXITING;
    bool soon = shell->variables.listing || shell->restart.under_way;
    if ((!idle && !gone && !soon) || (shell->queued.length && shell->phase != EWI_PHASE_EXITED)) {
        refuse(op, EW_BUSY, "the last command has not ended; send to it, wait or interrupt");
        return;
    }
    /* If bash turns out to have exited without beginning the command, the next one gets it. */
    bool kept = shell->phase != EWI_PHASE_EXITED && (soon || shell->restart.wanted);
    if (kept && !ewi_buffer_append(&shell->queued, args->command, strlen(args->command) + 1)) {
        refuse(op, EW_NO_MEMORY, "out of memory");
        return;
    }
    begin(shell, op, TURN_OF(args));
    begin_input(shell, idle || kept);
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
            ew_op_set_error(op, code, 0,
                            "%s: there is no key \"%s\"; give a character or a name such as Enter, "
                            "Escape or Up, perhaps after C-, M- or S-",
                            ew_op_name(op), *key);
    }
    return code == EW_OK || refuse(op, code, "out of memory");
}

void ewi_shell_send(void *self, ew_op *op)
{
    ewi_shell *shell = self;
    const ew_shell_send_args *args = ew_op_args(op);
    if (!admit_input(shell, op, TURN_OF(args)))
        return;
    if (shell->phase == EWI_PHASE_IDLE && !shell->end_unreported) {
        refuse(op, EW_INVALID, "no command is running; use run to start one");
        return;
    }
    bool encoded = encode(op, shell->display.screen.modes.keys, &shell->keys);
    if (!encoded || !ewi_shell_has_command(shell))
        ewi_buffer_free(&shell->keys);
    if (!encoded)
        return;
    begin(shell, op, TURN_OF(args));
    begin_input(shell, shell->keys.length > 0);
    ewi_shell_advance(shell);
}

static bool begin_wait(ewi_shell *shell, ew_op *op)
{
    if (!admit(shell, op, ew_op_args(op)))
        return false;
    begin(shell, op, ew_op_args(op));
    return true;
}

/* Returns whether there is a command to signal. Keys that nobody reads would hold the signal back
 * for ever. A command's line is read. */
static bool clear_the_way(ewi_shell *shell)
{
    ewi_shell_drop_input(shell);
    if (ewi_shell_has_command(shell) && !shell->line.length)
        ew_op_cancel(shell->pending[EWI_SENDING]);
    return ewi_shell_has_command(shell);
}

void ewi_shell_wait(void *self, ew_op *op)
{
    if (begin_wait(self, op))
        ewi_shell_advance(self);
}

void ewi_shell_interrupt(void *self, ew_op *op)
{
    ewi_shell *shell = self;
    if (!begin_wait(shell, op))
        return;
    if (clear_the_way(shell) && !shell->kill.wanted)
        shell->interrupt = EWI_INTERRUPT_YES;
    ewi_shell_advance(shell);
}

void ewi_shell_kill(void *self, ew_op *op)
{
    ewi_shell *shell = self;
    if (!begin_wait(shell, op))
        return;
    if (clear_the_way(shell) && !shell->kill.wanted)
        ewi_shell_begin_kill(shell);
    ewi_shell_advance(shell);
}
