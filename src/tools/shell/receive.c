/* What comes from bash: output, records on the control channel, and its exit. */
#include "script.h"
#include "state.h"

#include <string.h>

enum {
    RECORD_READ_BYTES = 4096,
    MOST_RECORD_BYTES = 8 * 1024 * 1024,
    SIGNALLED_BASE = 128
};

static void on_output(ew_op *op, void *user);
static void on_records(ew_op *op, void *user);

void ewi_shell_read_output(ewi_shell *shell)
{
    if (shell->output && !shell->pending[EWI_READING] && !shell->drained &&
        shell->phase != EWI_PHASE_BROKEN && !ewi_spill_is_behind(shell))
        ewi_shell_start(shell, EWI_READING, ew_stream_read(shell->output, 0, NULL), on_output);
}

static void read_records(ewi_shell *shell)
{
    ewi_shell_start(shell, EWI_LISTENING, ew_stream_read(shell->control, RECORD_READ_BYTES, NULL),
                    on_records);
}

static void on_output(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_READING);
    const ew_chunk *chunk = ew_op_chunk(op);
    if (ew_op_code(op) != EW_OK)
        ewi_shell_break(shell, ew_op_code(op), ew_op_message(op));
    else if (chunk->eof)
        shell->drained = true;
    else if (!ewi_display_add(&shell->display, chunk->data, chunk->length))
        ewi_shell_out_of_memory(shell);
    ewi_shell_advance(shell);
}

static void set_text(ewi_shell *shell, ewi_buffer *buffer, const char *text)
{
    buffer->length = 0;
    if (!ewi_buffer_append_text(buffer, text))
        ewi_shell_out_of_memory(shell);
}

static void take_state(ewi_shell *shell, const char *cwd)
{
    ewi_variables *variables = &shell->variables;
    set_text(shell, &shell->cwd, cwd);
    variables->current = variables->incoming.length > 0;
    if (variables->current)
        set_text(shell, &variables->latest, variables->incoming.data);
}

static void take_report(ewi_shell *shell, const ewi_record *report)
{
    take_state(shell, report->text);
    if (shell->phase >= EWI_PHASE_EXITING)
        return;
    shell->exit_code = report->exit_code;
    shell->descriptors = report->descriptors;
    if (!shell->first_descriptors)
        shell->first_descriptors = report->descriptors;
    shell->display.marked |= report->unmarked;
    shell->aftermath.due |= report->forked || shell->disturbed;
    if (report->obstacle) {
        shell->has_status = true;
        ewi_shell_give_up(shell, report->obstacle);
    } else if (report->unmarked && shell->phase == EWI_PHASE_DELIVERING) {
        ewi_shell_give_up(shell, "it can no longer open its terminal");
    } else {
        ewi_shell_event(shell, shell->disturbed ? EWI_EVENT_UNCLEAN_END : EWI_EVENT_REPORT);
    }
}

static void take_record(ewi_shell *shell, const char *text)
{
    ewi_variables *variables = &shell->variables;
    ewi_record record = ewi_script_parse(text, shell->nonce);
    bool begun = record.kind == EWI_RECORD_STARTED || record.kind == EWI_RECORD_ABORTED ||
                 record.kind == EWI_RECORD_REPORT;
    if (begun && !shell->restart.under_way && !variables->listing)
        ewi_buffer_free(&shell->queued);

    if (record.kind == EWI_RECORD_STARTED)
        ewi_shell_event(shell, EWI_EVENT_STARTED);
    else if (record.kind == EWI_RECORD_ABORTED && !shell->obstacle)
        ewi_shell_event(shell, EWI_EVENT_UNCLEAN_END);
    else if (record.kind == EWI_RECORD_REPORT)
        take_report(shell, &record);
    else if (record.kind == EWI_RECORD_EXIT)
        take_state(shell, record.text);
    else if (record.kind == EWI_RECORD_BEGINNING && variables->incoming.length)
        set_text(shell, &variables->first, variables->incoming.data);

    if (record.kind == EWI_RECORD_VARIABLES)
        set_text(shell, &variables->incoming, record.text);
    else
        variables->incoming.length = 0;
}

/* Bash's complaint is no record: it may be the last thing on the channel, or have one behind it. */
static void notice_complaint(ewi_shell *shell, const char *text, size_t length)
{
    if (ewi_script_gave_up(text, length, shell->nonce))
        ewi_shell_give_up(shell,
                          "a command has locked a variable or changed the builtins that it needs");
}

static void take_records(ewi_shell *shell, const ew_chunk *chunk)
{
    ewi_buffer *inbox = &shell->inbox;
    if (inbox->length > MOST_RECORD_BYTES)
        inbox->length = 0;
    size_t searched = inbox->length;
    if (!ewi_buffer_append(inbox, chunk->data, chunk->length)) {
        ewi_shell_out_of_memory(shell);
        return;
    }
    size_t taken = 0;
    for (const char *end; (end = memchr(inbox->data + searched, 0, inbox->length - searched));) {
        notice_complaint(shell, inbox->data + taken, (size_t)(end - inbox->data) - taken);
        take_record(shell, inbox->data + taken);
        taken = searched = (size_t)(end - inbox->data) + 1;
    }
    ewi_buffer_consume(inbox, taken);
    notice_complaint(shell, inbox->data, inbox->length);
    read_records(shell);
}

/* The channel's end is no fault: either the exit follows, or `exec` has put another program in
 * bash's place, which is then a command that never reports. */
static void on_records(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_LISTENING);
    ew_code code = ew_op_code(op);
    if (code == EW_OK && !ew_op_chunk(op)->eof)
        take_records(shell, ew_op_chunk(op));
    else if (code != EW_OK && code != EW_CLOSED)
        ewi_shell_break(shell, code, ew_op_message(op));
    ewi_shell_advance(shell);
}

static void on_exit_status(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_WATCHING);
    if (ew_op_code(op) == EW_OK) {
        const ew_status *status = ew_op_status(op);
        if (!shell->has_status)
            shell->exit_code = status->signal ? SIGNALLED_BASE + status->signal : status->exit_code;
        ewi_shell_event(shell, EWI_EVENT_EXIT);
    } else {
        ewi_shell_break(shell, ew_op_code(op), ew_op_message(op));
    }
    ewi_shell_advance(shell);
}

void ewi_shell_listen(ewi_shell *shell)
{
    ewi_shell_read_output(shell);
    read_records(shell);
    ewi_shell_start(shell, EWI_WATCHING, ew_process_wait(shell->terminal, EW_EVENT_EXIT, NULL),
                    on_exit_status);
}
