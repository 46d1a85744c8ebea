/* What the two halves of `execworld shell` share. */
#ifndef CLI_SHELL_H
#define CLI_SHELL_H

#include "cli.h"

typedef struct cli_session {
    cli_context *cli;
    ew_shell *shell;
    uint64_t timeout_ms; /* for a request that names none */
    uint32_t no_poll;
} cli_session;

/* Answers one line of JSON with another (shell_json.c). A request that fails is answered like any
 * other, so this is CLI_OK unless the session cannot go on. */
int cli_answer_request(const cli_session *session, const char *line, size_t length);

#endif
