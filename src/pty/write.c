/* Types bytes, so that the kernel cuts no line.
 *
 * Bytes go straight in until a line is one short of full. There the write pauses until the kernel
 * has dealt with all before it, and only then looks at the mode. In raw mode it just goes on. In
 * canonical mode it sends the last byte together with VEOF, which hands the piece to the reader.
 * That byte is why the VEOF can never fall on an empty line, where it would be an end of file. */
#include "pty/evidence.h"
#include "pty/state.h"

#include <errno.h>
#include <unistd.h>
#include <uv.h>

enum {
    PIECE_BYTES = 4096,
    PIECES_PER_TURN = 64 /* then the loop's other work gets a turn */
};

typedef enum progress {
    GO_ON,
    WAIT_FOR_ROOM,
    WAIT_AND_LOOK, /* for something that may raise no event */
    FAILED
} progress;

/* The rest of one write. */
typedef struct typing {
    ewi_terminal *terminal;
    ew_op *op;
    const unsigned char *data;
    size_t length;
    struct termios mode;
} typing;

static progress fail_to_type(typing *rest, int error)
{
    if (error == EAGAIN || error == EINTR)
        return WAIT_FOR_ROOM;
    ew_op_set_error(rest->op, error == EIO ? EW_CLOSED : EW_OK, error, "write to the terminal");
    return FAILED;
}

static progress refuse_long_line(typing *rest)
{
    ew_op_set_error(rest->op, EW_TOO_LARGE, 0,
                    "the line is too long for canonical mode, and the terminal has no end-of-file "
                    "character to pass it on in pieces");
    return FAILED;
}

static void count_typed(typing *rest, size_t count)
{
    ew_written *written = ew_op_result(rest->op);
    written->bytes += count;
    rest->data += count;
    rest->length -= count;
    rest->terminal->typed_at = uv_hrtime();
    ew_op_set_effect(rest->op, rest->length ? EW_EFFECT_PARTIAL : EW_EFFECT_DONE);
}

static progress type_bytes(typing *rest, size_t length)
{
    ssize_t count = write(rest->terminal->pty.master, rest->data, length);
    if (count <= 0)
        return fail_to_type(rest, count < 0 ? errno : EAGAIN);
    ewi_line_advance(&rest->terminal->line, &rest->mode, rest->data, (size_t)count);
    count_typed(rest, (size_t)count);
    return GO_ON;
}

/* The terminal's queue is empty, so both bytes go in. */
static progress type_and_flush(typing *rest)
{
    const unsigned char pair[] = {rest->data[0], rest->mode.c_cc[VEOF]};
    ssize_t count = write(rest->terminal->pty.master, pair, sizeof pair);
    if (count > 0)
        count_typed(rest, 1);
    if (count != sizeof pair)
        return fail_to_type(rest, count < 0 ? errno : ENOMEM);
    rest->terminal->line = (ewi_line){.flushed = true};
    return GO_ON;
}

static bool read_mode(typing *rest)
{
    return tcgetattr(rest->terminal->pty.master, &rest->mode) == 0;
}

/* A program that turned to raw mode before reading would find a NUL where the VEOF was. So a line
 * is only flushed to a program that is seen to be waiting for it, or that cannot be seen. */
static bool may_have_reader(ewi_terminal *terminal)
{
    pid_t group = tcgetpgrp(terminal->pty.master);
    return group > 0 && ewi_evidence_gather(&terminal->pty, terminal->keeper, group, NULL) != 0;
}

static progress pass_full_line(typing *rest)
{
    ewi_terminal *terminal = rest->terminal;
    if (ewi_pty_has_input(&terminal->pty))
        return WAIT_AND_LOOK;
    bool ends_next = rest->length > 1 && ewi_line_ends_at(&rest->mode, rest->data[1]);
    bool has_reader = !ends_next && ewi_line_is_canonical(&rest->mode) && may_have_reader(terminal);
    if (!read_mode(rest))
        return fail_to_type(rest, errno);

    if (!ewi_line_is_canonical(&rest->mode)) {
        terminal->line = (ewi_line){0};
        return GO_ON;
    }
    if (ends_next && ewi_line_ends_at(&rest->mode, rest->data[1]))
        return type_bytes(rest, 2);
    if (!ewi_line_can_flush(&rest->mode))
        return refuse_long_line(rest);
    return has_reader ? type_and_flush(rest) : WAIT_AND_LOOK;
}

static progress type_piece(typing *rest)
{
    ewi_line *line = &rest->terminal->line;
    if (!read_mode(rest))
        return fail_to_type(rest, errno);

    if (ewi_line_is_canonical(&rest->mode)) {
        /* The caller's own flush, right after ours, would be an end of file. */
        if (line->flushed && rest->data[0] == rest->mode.c_cc[VEOF]) {
            line->flushed = false;
            count_typed(rest, 1);
            return GO_ON;
        }
        if (!ewi_line_can_flush(&rest->mode) &&
            ewi_line_room(*line, &rest->mode, rest->data, rest->length) < rest->length)
            return refuse_long_line(rest);
    }
    size_t most = rest->length < PIECE_BYTES ? rest->length : PIECE_BYTES;
    size_t room = ewi_line_room(*line, &rest->mode, rest->data, most);
    return room ? type_bytes(rest, room) : pass_full_line(rest);
}

static bool write_step(ewi_terminal *terminal, ew_op *op)
{
    const ew_handle_args *args = ew_op_args(op);
    const ew_written *written = ew_op_result(op);
    if (args->length == 0)
        return true;
    typing rest = {.terminal = terminal,
                   .op = op,
                   .data = (const unsigned char *)args->data + written->bytes,
                   .length = args->length - written->bytes};

    progress next = GO_ON;
    for (unsigned i = 0; next == GO_ON && rest.length && i < PIECES_PER_TURN; i++)
        next = type_piece(&rest);
    ewi_input_waits_hasten(terminal);

    if (next == FAILED || rest.length == 0)
        return true;
    if (next == WAIT_FOR_ROOM)
        ewi_queue_retry_on_read(terminal, op);
    else
        ewi_queue_retry_soon(terminal, op);
    return false;
}

void ewi_terminal_write(ewi_terminal *terminal, ew_op *op)
{
    ewi_queue_add(terminal, op, write_step, false);
}
