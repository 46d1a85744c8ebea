/* What the parts of `execworld shell` share. */
#ifndef CLI_SHELL_H
#define CLI_SHELL_H

#include "cli.h"

typedef struct cli_session {
    cli_context *cli;
    ew_shell *shell;
    uint64_t timeout_ms; /* for a request that names none */
    uint32_t no_poll;
    uint32_t rendered;
} cli_session;

/* ---- shell_json.c ---- */

/* Starts what a line asks for. NULL if it is blank, or was bad and has been answered. */
ew_op *cli_start_request(const cli_session *session, const char *line, size_t length);

/* The same for a good interrupt or kill, which first ends the pending turn. For any other line it
 * is NULL, and nothing is printed. */
ew_op *cli_start_urgent_request(const cli_session *session, const char *line, size_t length);

/* Waits for the op, prints its reply and releases it. A request that fails is answered like any
 * other, so this is CLI_OK unless the session cannot go on. */
int cli_answer_request(const cli_session *session, ew_op *op);

/* ---- shell_input.c ---- */

typedef struct cli_lines {
    ewi_buffer held;
    size_t taken; /* how much of it was given out */
    bool ended;
} cli_lines;

/* Gives the next line of stdin, with its newline if it has one. At the end its length is 0. It
 * lasts until the next call. */
int cli_next_line(cli_context *cli, cli_lines *lines, const char **line, size_t *length);

/* Answers each line of stdin with a line of JSON. */
int cli_serve_requests(const cli_session *session);

#endif
