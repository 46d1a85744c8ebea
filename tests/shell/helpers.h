/* A shell in the fixture's world, and one call for each kind of turn. Each waits for the reply. */
#ifndef TESTS_SHELL_HELPERS_H
#define TESTS_SHELL_HELPERS_H

#include "harness.h"

/* `args` may be NULL. The default cwd and the HOME are the scratch directory. EWT_BASH names
 * another bash to test than the one in PATH. */
ew_op *start_opening(ewt *t, const ew_shell_args *args, ew_cancel *cancel);
ew_shell *open_shell(ewt *t, const ew_shell_args *args);

/* A shell in a further, delayed world, which t->world then is. */
ew_shell *open_delayed_shell(ewt *t);

/* These only start the turn. */
ew_op *start_run(ewt *t, ew_shell *shell, const char *command, ew_cancel *cancel);
ew_op *start_send(ewt *t, ew_shell *shell, const char *text, ew_cancel *cancel);

/* Waits, and fails the test unless the op succeeds with a reply in that state. */
#define expect(t, op, state) expect_at(t, op, state, EWT_HERE)
const ew_shell_reply *expect_at(ewt *t, ew_op *op, ew_shell_state state, const char *file,
                                int line);

#define run_until(t, shell, command, state) expect(t, start_run(t, shell, command, NULL), state)
#define send_until(t, shell, text, state) expect(t, start_send(t, shell, text, NULL), state)

/* The command must be done, with that status and exactly that output. */
#define assert_run(t, shell, command, status, text)                                                \
    assert_done_at(t, start_run(t, shell, command, NULL), status, text, EWT_HERE)
#define assert_done(t, op, status, text) assert_done_at(t, op, status, text, EWT_HERE)
void assert_done_at(ewt *t, ew_op *op, int status, const char *text, const char *file, int line);

/* Leaves a command running, once its output has ended in `text`. */
void run_until_output(ewt *t, ew_shell *shell, const char *command, const char *text);

/* The screen's rows, each followed by a newline. */
const char *screen_text(ewt *t, ew_shell *shell);

#endif
