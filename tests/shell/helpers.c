#include "helpers.h"

#include <stdlib.h>
#include <string.h>

static void close_shell(void *shell)
{
    ew_shell_close(shell);
}

ew_op *start_opening(ewt *t, const ew_shell_args *args, ew_cancel *cancel)
{
    ew_shell_args chosen = args ? *args : *EW_ARGS(ew_shell_args, .cwd = NULL);
    const char *const env[] = {ewt_format(t, "HOME=%s", t->dir), "LC_ALL=C.UTF-8",
                               "PATH=/usr/local/bin:/usr/bin:/bin", NULL};
    if (!chosen.cwd)
        chosen.cwd = t->dir;
    if (!chosen.program)
        chosen.program = getenv("EWT_BASH");
    if (!chosen.env)
        chosen.env = env;
    return ewt_keep(t, ew_shell_open(t->world, &chosen, cancel));
}

ew_shell *open_shell(ewt *t, const ew_shell_args *args)
{
    return ewt_defer(t, ew_op_take_shell(ewt_ok(t, start_opening(t, args, NULL))), close_shell);
}

ew_shell *open_delayed_shell(ewt *t)
{
    t->world = ewt_open_delayed(t, NULL);
    return open_shell(t, NULL);
}

ew_op *start_run(ewt *t, ew_shell *shell, const char *command, ew_cancel *cancel)
{
    return ewt_keep(t, ew_shell_run(shell, EW_ARGS(ew_shell_run_args, .command = command), cancel));
}

ew_op *start_send(ewt *t, ew_shell *shell, const char *text, ew_cancel *cancel)
{
    return ewt_keep(t, ew_shell_send(shell, EW_ARGS(ew_shell_send_args, .text = text), cancel));
}

const ew_shell_reply *expect_at(ewt *t, ew_op *op, ew_shell_state state, const char *file, int line)
{
    const ew_shell_reply *reply = ew_op_shell_reply(ewt_expect_at(t, op, EW_OK, file, line));
    if (reply->state != state)
        print_error("status %d, output: %s\n", reply->exit_code, reply->output);
    _assert_int_equal(reply->state, state, file, line);
    return reply;
}

void assert_done_at(ewt *t, ew_op *op, int status, const char *text, const char *file, int line)
{
    const ew_shell_reply *reply = expect_at(t, op, EW_SHELL_DONE, file, line);
    _assert_string_equal(reply->output, text, file, line);
    _assert_int_equal((unsigned)reply->exit_code, (unsigned)status, file, line);
}

void run_until_output(ewt *t, ew_shell *shell, const char *command, const char *text)
{
    ew_op *op =
        ew_shell_run(shell, EW_ARGS(ew_shell_run_args, .command = command, .timeout_ms = 2), NULL);
    const char *output = expect(t, op, EW_SHELL_RUNNING)->output;
    while (!strstr(output, text)) {
        op = ew_shell_wait(shell, EW_ARGS(ew_shell_wait_args, .timeout_ms = 2), NULL);
        output = ewt_format(t, "%s%s", output, expect(t, op, EW_SHELL_RUNNING)->output);
    }
}

const char *screen_text(ewt *t, ew_shell *shell)
{
    const char *text = "";
    for (const char *const *line = ew_op_screen(ewt_ok(t, ew_shell_screen(shell, NULL)))->lines;
         *line; line++)
        text = ewt_format(t, "%s%s\n", text, *line);
    return text;
}
