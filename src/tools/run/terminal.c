#include "terminal.h"
#include "tools/shell/transcript.h"

#include <execworld/terminal.h>

enum {
    /* A program that asks and never listens gets no further answers. */
    MOST_ANSWER_BYTES = 2048,
    /* Without a terminal nothing wraps, within reason. */
    UNLIMITED_CELLS = 1000
};

static void on_written(ew_op *op, void *user);
static void on_output(ew_op *op, void *user);

static bool write_answers(ewi_answerer *self)
{
    if (self->writing || !self->answers.length)
        return true;
    ew_op *write =
        ew_terminal_write(self->terminal, self->answers.data, self->answers.length, NULL);
    self->answers.length = 0;
    self->writing = ew_op_continue(write, on_written, self) == EW_OK ? write : NULL;
    return self->writing != NULL;
}

static bool read_from(ewi_answerer *self, uint64_t offset)
{
    ew_op *read = ew_process_output(
        self->terminal, EW_ARGS(ew_output_args, .offset = offset, .wait = EW_OUTPUT_MORE), NULL);
    self->reading = ew_op_continue(read, on_output, self) == EW_OK ? read : NULL;
    return self->reading != NULL;
}

/* Any other failure, here and below, is the command's end or the world's, which the run sees. */
static void on_written(ew_op *op, void *user)
{
    ewi_answerer *self = user;
    self->writing = NULL;
    if (ew_op_code(op) == EW_NO_MEMORY || !write_answers(self))
        self->out_of_memory(self->user);
}

static bool take_output(ewi_answerer *self, const ew_output *output)
{
    const char *answers = ew_responder_feed(self->responder, output->data, output->length);
    return answers &&
           (self->answers.length >= MOST_ANSWER_BYTES ||
            ewi_buffer_append_text(&self->answers, answers)) &&
           write_answers(self) && (output->eof || read_from(self, output->next_offset));
}

static void on_output(ew_op *op, void *user)
{
    ewi_answerer *self = user;
    ew_code code = ew_op_code(op);
    self->reading = NULL;
    if (code == EW_NO_MEMORY || (code == EW_OK && !take_output(self, ew_op_output(op))))
        self->out_of_memory(self->user);
}

bool ewi_answerer_start(ewi_answerer *answerer, uint32_t rows, uint32_t columns)
{
    ew_code code = ew_responder_new(rows, columns, &answerer->responder);
    return code == EW_UNSUPPORTED || (code == EW_OK && read_from(answerer, 0));
}

void ewi_answerer_stop(ewi_answerer *answerer)
{
    ew_op_abandon(answerer->reading);
    ew_op_abandon(answerer->writing);
    ew_responder_close(answerer->responder);
    ewi_buffer_free(&answerer->answers);
    *answerer = (ewi_answerer){0};
}

static bool render(ewi_transcript *transcript, const char *data, size_t length)
{
    ewi_escapes parser = {0};
    for (size_t at = 0; at < length;) {
        ewi_token token;
        at += ewi_escapes_next(&parser, data + at, length - at, &token);
        if (!ewi_transcript_add(transcript, &token))
            return false;
    }
    ewi_transcript_end_command(transcript);
    return true;
}

/* The head and the tail are rendered apart, since what led from one to the other is gone. */
bool ewi_render_output(ew_op *op, ew_output *output, uint32_t rows, uint32_t columns)
{
    ewi_transcript transcript = {.rendered = true,
                                 .rows = rows && rows < UNLIMITED_CELLS ? rows : UNLIMITED_CELLS,
                                 .columns = columns ? columns : UNLIMITED_CELLS};
    size_t head = output->dropped ? (size_t)output->gap : 0;
    bool ok = render(&transcript, output->data, head);
    output->gap = transcript.text.length;
    ok = ok && render(&transcript, output->data + head, output->length - head);
    output->data = ok ? ew_op_copy(op, transcript.text.data, transcript.text.length) : NULL;
    output->length = transcript.text.length;
    ewi_transcript_free(&transcript);
    if (!ok)
        ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
    return output->data != NULL;
}
