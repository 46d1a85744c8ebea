/* What goes to bash and its terminal: commands, probes, answers and keys.
 *
 * EW_CLOSED from any of these means that bash has gone, and is left for its exit to explain.
 */
#include "script.h"
#include "state.h"
#include "util/system.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    CONTROL_C = 0x03
};

/* The count keeps it fresh if there is no entropy. */
uint64_t ewi_shell_random(ewi_shell *shell)
{
    uint64_t random = 0;
    ewi_random(&random, sizeof random);
    return random + ++shell->nonces;
}

/* The nonce is in digits, which no terminal mode translates. */
static ewi_line_options next_line(ewi_shell *shell)
{
    snprintf(shell->nonce, sizeof shell->nonce, "%" PRIu64, ewi_shell_random(shell));
    shell->display.marker = shell->nonce;
    shell->display.marked = false;
    return (ewi_line_options){.nonce = shell->nonce,
                              .descriptors = shell->descriptors,
                              .repair = ewi_aftermath_may_be_raw(shell),
                              .variables = shell->restart.wanted || shell->variables.listing};
}

static bool failed(const ew_op *op)
{
    return ew_op_code(op) != EW_OK && ew_op_code(op) != EW_CLOSED;
}

/* Whether it failed otherwise than by being called back. */
static bool went_wrong(const ew_op *op)
{
    return failed(op) && ew_op_code(op) != EW_CANCELLED;
}

static void note_sent(ewi_shell *shell, const ew_op *write)
{
    if (shell->turn.writes && !shell->restart.under_way)
        shell->turn.effect = ew_op_effect(write);
    if (ew_op_code(write) != EW_OK && shell->interrupt == EWI_INTERRUPT_IF_SENT)
        shell->interrupt = EWI_INTERRUPT_NO;
}

static void on_line_written(ew_op *op, void *user);

static void write_line(ewi_shell *shell)
{
    ewi_shell_start(shell, EWI_SENDING,
                    ew_stream_write(shell->control, shell->line.data, shell->line.length, NULL),
                    on_line_written);
}

static void finish_line(ewi_shell *shell, const ew_op *write)
{
    ewi_buffer_free(&shell->line);
    note_sent(shell, write);
    if (!failed(write))
        return;
    ew_effect effect = ew_op_effect(write);
    ewi_shell_fail_turn(shell, write);
    if (effect == EW_EFFECT_NONE && !shell->line_begun && !shell->restart.under_way) {
        ewi_buffer_free(&shell->queued);
        ewi_shell_event(shell, EWI_EVENT_NOT_SENT);
    } else if (effect != EW_EFFECT_DONE) {
        ewi_shell_event(shell, EWI_EVENT_FAULT);
    }
}

static void on_line_written(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_SENDING);
    uint64_t bytes = ew_op_written(op)->bytes;
    if (ew_op_code(op) == EW_CANCELLED && bytes && bytes <= shell->line.length) {
        /* Bash holds part of a line, and only the rest of it leaves the channel usable. */
        shell->line_begun = true;
        ewi_buffer_consume(&shell->line, (size_t)bytes);
        write_line(shell);
    } else {
        finish_line(shell, op);
    }
    ewi_shell_advance(shell);
}

void ewi_shell_send_command(ewi_shell *shell, const char *command)
{
    ewi_line_options options = next_line(shell);
    if (!ewi_script_command(&shell->line, command, &options)) {
        ewi_shell_out_of_memory(shell);
        return;
    }
    shell->line_begun = false;
    shell->variables.current = false;
    ewi_aftermath_before_command(shell);
    ewi_shell_event(shell, EWI_EVENT_COMMAND);
    write_line(shell);
}

static void on_probe_written(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_PROBING);
    if (failed(op))
        ewi_shell_break(shell, ew_op_code(op), ew_op_message(op));
    ewi_shell_advance(shell);
}

static void write_probe(ewi_shell *shell, const char *lines)
{
    ewi_shell_start(shell, EWI_PROBING, ew_stream_write(shell->control, lines, strlen(lines), NULL),
                    on_probe_written);
}

void ewi_shell_send_discard(ewi_shell *shell)
{
    ewi_buffer lines = {0};
    ewi_line_options options = next_line(shell);
    shell->disturbed = false;
    if (ewi_script_discard(&lines, &options))
        write_probe(shell, lines.data);
    else
        ewi_shell_out_of_memory(shell);
    ewi_buffer_free(&lines);
}

void ewi_shell_disturb(ewi_shell *shell, ewi_shell_op kind, ew_op *op, ew_callback continuation)
{
    shell->disturbed = true;
    ewi_shell_forget_evidence(shell);
    shell->turn.enough_output = 0;
    ewi_shell_start(shell, kind, op, continuation);
}

static void type(ewi_shell *shell, ewi_shell_op kind, ewi_buffer *bytes, ew_callback continuation)
{
    ew_op *write = ew_terminal_write(shell->terminal, bytes->data, bytes->length, NULL);
    ewi_buffer_free(bytes);
    ewi_shell_disturb(shell, kind, write, continuation);
}

static void on_answered(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_ANSWERING);
    if (went_wrong(op))
        ewi_shell_fail_turn(shell, op);
    ewi_shell_advance(shell);
}

static void on_typed(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_SENDING);
    note_sent(shell, op);
    if (went_wrong(op) || (failed(op) && shell->turn.stopping))
        ewi_shell_fail_turn(shell, op);
    shell->probe_wanted |= shell->keys_interrupt && ewi_shell_occupied(shell);
    ewi_shell_advance(shell);
}

bool ewi_shell_drop_input(ewi_shell *shell)
{
    bool held_back = shell->queued.length && (shell->restart.under_way || shell->variables.listing);
    bool any = shell->keys.length || held_back;
    ewi_buffer_free(&shell->keys);
    if (held_back || !ewi_shell_occupied(shell))
        ewi_buffer_free(&shell->queued);
    if (any && shell->turn.writes)
        shell->turn.effect = EW_EFFECT_NONE;
    return any;
}

void ewi_shell_transmit(ewi_shell *shell)
{
    ew_op *const *pending = shell->pending;
    ewi_buffer *answers = &shell->display.screen.answers;
    if (answers->length && !pending[EWI_ANSWERING])
        type(shell, EWI_ANSWERING, answers, on_answered);
    if (shell->keys.length && !answers->length) {
        shell->keys_interrupt = memchr(shell->keys.data, CONTROL_C, shell->keys.length) != NULL;
        type(shell, EWI_SENDING, &shell->keys, on_typed);
    }
    if (shell->interrupt && !pending[EWI_SENDING] && !pending[EWI_SIGNALLING])
        ewi_shell_send_signal(shell);
    if (shell->probe_wanted && !pending[EWI_PROBING]) {
        shell->probe_wanted = false;
        write_probe(shell, ewi_script_probe);
    }
}
