/* Reads the stdin of `execworld shell`. With --json it reads on while a turn is pending, so that an
 * interrupt or a kill need not wait for that turn's timeout. */
#include "shell.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    READ_BYTES = 64 * 1024,
    /* A script's interrupt is there before its command starts, and is meant for later. */
    HEAD_START_MS = 1000
};

/* Ops write to it when they settle. It is never closed, since one may do so at any time. */
static int settled_pipe[2];

/* The length of the line after those that were given out; 0 if it is not all there. */
static size_t whole_line(const cli_lines *lines, size_t searched)
{
    const ewi_buffer *held = &lines->held;
    const char *end = held->length > searched
                          ? memchr(held->data + searched, '\n', held->length - searched)
                          : NULL;
    if (end)
        return (size_t)(end - held->data) + 1 - lines->taken;
    return lines->ended ? held->length - lines->taken : 0;
}

/* Returns 0 or an errno, and updates `*length` as whole_line gives it. */
static int read_more(cli_context *cli, cli_lines *lines, size_t *length)
{
    ewi_buffer *held = &lines->held;
    ewi_buffer_consume(held, lines->taken);
    lines->taken = 0;
    if (!ewi_buffer_reserve(held, READ_BYTES))
        return ENOMEM;
    size_t searched = held->length;
    ssize_t count = cli_read(STDIN_FILENO, held->data + searched, READ_BYTES, cli->cancel);
    if (count < 0)
        return errno;
    held->length += (size_t)count;
    lines->ended = count == 0;
    *length = whole_line(lines, searched);
    return 0;
}

int cli_next_line(cli_context *cli, cli_lines *lines, const char **line, size_t *length)
{
    *length = whole_line(lines, lines->taken);
    while (!*length && !lines->ended) {
        int error = read_more(cli, lines, length);
        if (error)
            return cli_fail_errno(cli, error, "standard input");
    }
    *line = lines->held.data + lines->taken;
    lines->taken += *length;
    if (*length >= 3 && !memcmp(*line, "\xEF\xBB\xBF", 3)) {
        *line += 3;
        *length -= 3;
    }
    return CLI_OK;
}

static void note_settled(ew_op *op, void *user)
{
    (void)op, (void)user;
    (void)!write(settled_pipe[1], "", 1);
}

/* Waits for `op` to settle, or else for stdin or a time. Returns whether it is still pending. */
static bool outlasts(const ew_op *op, int input, int timeout_ms)
{
    struct pollfd sources[] = {{.fd = settled_pipe[0], .events = POLLIN},
                               {.fd = input, .events = POLLIN}};
    while (!ew_op_settled(op)) {
        char byte;
        int ready = poll(sources, 2, timeout_ms);
        if (ready > 0 && sources[0].revents)
            (void)!read(settled_pipe[0], &byte, 1);
        else if (ready >= 0 || errno != EINTR)
            return true;
    }
    return false;
}

/* Takes and starts the next line, if it comes while `op` is pending and is urgent. */
static ew_op *overtake(const cli_session *session, cli_lines *lines, ew_op *op)
{
    size_t length = whole_line(lines, lines->taken);
    if (ew_op_settled(op) || ew_op_then(ew_op_retain(op), note_settled, NULL) != EW_OK ||
        (length && !outlasts(op, -1, HEAD_START_MS)))
        return NULL;
    while (!length) {
        if (lines->ended || !outlasts(op, STDIN_FILENO, -1) ||
            read_more(session->cli, lines, &length) != 0)
            return NULL;
    }
    ew_op *urgent = cli_start_urgent_request(session, lines->held.data + lines->taken, length);
    lines->taken += urgent ? length : 0;
    return urgent;
}

int cli_serve_requests(const cli_session *session)
{
    if (pipe2(settled_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return cli_fail_errno(session->cli, errno, "make a pipe");
    cli_lines lines = {0};
    const char *line;
    size_t length;
    int status;
    while ((status = cli_next_line(session->cli, &lines, &line, &length)) == CLI_OK && length) {
        ew_op *op = cli_start_request(session, line, length);
        while (op && status == CLI_OK) {
            ew_op *urgent = overtake(session, &lines, op);
            status = cli_answer_request(session, op);
            op = urgent;
        }
        ew_op_release(op);
        if (status != CLI_OK)
            break;
    }
    ewi_buffer_free(&lines.held);
    return status;
}
