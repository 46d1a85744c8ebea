#include "helpers.h"

#include <string.h>

enum {
    LOOKS = 200000 /* bounds a search for what no op reports */
};

ewt_tty ewt_tty_start(ewt *t, const ew_spawn_args *args)
{
    ewt_need(t, "terminal");
    ewt_tty tty = {.t = t};
    tty.process = ewt_terminal(t, args, &tty.pid);
    tty.output = ewt_stream(t, tty.process, EW_STDOUT);
    return tty;
}

ewt_tty ewt_tty_sh(ewt *t, const char *line)
{
    return ewt_tty_start(t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("/bin/sh", "-c", line)));
}

ewt_tty ewt_tty_after(ewt *t, const char *setup, const char *line)
{
    ewt_tty tty = ewt_tty_sh(t, ewt_format(t, "%s; printf .; %s", setup, line));
    ew_op *mark = ewt_ok(t, ew_stream_read(tty.output, 1, NULL));
    assert_string_equal(ew_op_chunk(mark)->data, ".");
    return tty;
}

ewt_tty ewt_tty_gated(ewt *t, const char *setup, const char *line)
{
    return ewt_tty_after(t, ewt_format(t, "mkfifo gate; %s", setup),
                         ewt_format(t, "read _ <gate; rm gate; %s", line));
}

void ewt_tty_go(ewt_tty tty)
{
    ewt_sh(tty.t, "echo >gate");
}

ewt_tty ewt_tty_bash(ewt *t)
{
    ewt_tty tty = ewt_tty_start(
        t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("bash", "--norc", "--noprofile", "-i"),
                   .env = EWT_LIST("PS1=ready> ", "HISTFILE=", "INPUTRC=/dev/null"), .term = "dumb",
                   .grace_ms = 30000));
    ewt_tty_expect(tty, "ready> ");
    return tty;
}

void ewt_tty_type(ewt_tty tty, const char *text)
{
    ew_op *write = ewt_ok(tty.t, ew_terminal_write(tty.process, text, strlen(text), NULL));
    assert_int_equal(ew_op_written(write)->bytes, strlen(text));
    ewt_drop(tty.t, write);
}

const char *ewt_tty_expect(ewt_tty tty, const char *text)
{
    return ewt_read_until(tty.t, tty.output, text);
}

ew_op *ewt_tty_flood(ewt_tty tty, char byte)
{
    const char *bytes = ewt_repeat(tty.t, byte, EWT_TTY_FLOOD, "");
    return ewt_keep(tty.t, ew_terminal_write(tty.process, bytes, EWT_TTY_FLOOD, NULL));
}

const ew_terminal_state *ewt_tty_inspect(ewt_tty tty)
{
    return ew_op_terminal_state(ewt_ok(tty.t, ew_terminal_inspect(tty.process, NULL)));
}

const ew_terminal_state *ewt_tty_wait_input(ewt_tty tty)
{
    ewt_need(tty.t, "input_wait");
    const ew_terminal_state *state =
        ew_op_terminal_state(ewt_ok(tty.t, ew_terminal_wait_input(tty.process, NULL, NULL)));
    assert_int_equal(state->input_wait, EW_INPUT_YES);
    return state;
}

const ew_terminal_state *ewt_tty_await_program(ewt_tty tty, const char *name)
{
    for (int i = 0; i < LOOKS; i++) {
        ew_op *look = ewt_ok(tty.t, ew_terminal_inspect(tty.process, NULL));
        if (strcmp(ew_op_terminal_state(look)->program, name) == 0)
            return ew_op_terminal_state(look);
        ewt_drop(tty.t, look);
    }
    fail_msg("%s never came to the foreground", name);
    return NULL;
}

void ewt_await_state(ewt *t, int32_t pid, char state)
{
    ewt_sh(t,
           "while read -r stat </proc/%d/stat; do case $stat in *') %c '*) exit 0;; esac; done; "
           "exit 1",
           pid, state);
}

char *ewt_repeat(ewt *t, char byte, size_t length, const char *end)
{
    char *text = ewt_alloc(t, length + strlen(end) + 1);
    memset(text, byte, length);
    memcpy(text + length, end, strlen(end) + 1);
    return text;
}
