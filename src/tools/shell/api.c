/* The entry points of shell.h, and the tables of its structs. */
#include "state.h"

#include <string.h>

#define TURN_FIELDS(type)                                                                          \
    EW_FIELD(type, no_poll, .kind = EW_FIELD_FLAG), EW_FIELD(type, timeout_ms, .kind = EW_FIELD_U64)

/* The policy is only handed on to the terminal, which copies it before the call has returned. */
static const ew_type open_args =
    EW_TYPE(ew_shell_args, EW_FIELD(ew_shell_args, env_base, .kind = EW_FIELD_U32),
            EW_FIELD(ew_shell_args, cwd, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_shell_args, policy, .kind = EW_FIELD_POINTER),
            EW_FIELD(ew_shell_args, env, .kind = EW_FIELD_STRINGS),
            EW_FIELD(ew_shell_args, unset, .kind = EW_FIELD_STRINGS),
            EW_FIELD(ew_shell_args, program, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_shell_args, startup_files, .kind = EW_FIELD_STRINGS),
            EW_FIELD(ew_shell_args, timeout_ms, .kind = EW_FIELD_U64),
            EW_FIELD(ew_shell_args, head_bytes, .kind = EW_FIELD_I64),
            EW_FIELD(ew_shell_args, scrollback_bytes, .kind = EW_FIELD_U64),
            EW_FIELD(ew_shell_args, rows, .kind = EW_FIELD_U32),
            EW_FIELD(ew_shell_args, columns, .kind = EW_FIELD_U32));

static const ew_type run_args =
    EW_TYPE(ew_shell_run_args, TURN_FIELDS(ew_shell_run_args),
            EW_FIELD(ew_shell_run_args, command, .kind = EW_FIELD_STRING, .required = 1));

static const ew_type send_args =
    EW_TYPE(ew_shell_send_args, TURN_FIELDS(ew_shell_send_args),
            EW_FIELD(ew_shell_send_args, text, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_shell_send_args, keys, .kind = EW_FIELD_STRINGS),
            EW_FIELD(ew_shell_send_args, paste, .kind = EW_FIELD_FLAG));

static const ew_type wait_args = EW_TYPE(ew_shell_wait_args, TURN_FIELDS(ew_shell_wait_args));

static const ew_type scrollback_args =
    EW_TYPE(ew_scrollback_args, EW_FIELD(ew_scrollback_args, max_lines, .kind = EW_FIELD_U32),
            EW_FIELD(ew_scrollback_args, first_line, .kind = EW_FIELD_U64));

static const ew_type resize_args =
    EW_TYPE(ewi_size_args, EW_FIELD(ewi_size_args, rows, .kind = EW_FIELD_U32),
            EW_FIELD(ewi_size_args, columns, .kind = EW_FIELD_U32));

static const ew_type reply_result =
    EW_TYPE(ew_shell_reply,
            EW_FIELD(ew_shell_reply, state, .kind = EW_FIELD_ENUM,
                     .names = EW_NAMES("running", "done", "waiting", "exited")),
            EW_FIELD(ew_shell_reply, exit_code, .kind = EW_FIELD_I32),
            EW_FIELD(ew_shell_reply, echo, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_shell_reply, evidence, .kind = EW_FIELD_ENUM,
                     .names = EW_NAMES("none", "read", "poll", "echo_off")),
            EW_FIELD(ew_shell_reply, program, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_shell_reply, cwd, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_shell_reply, output, .kind = EW_FIELD_BYTES),
            EW_FIELD(ew_shell_reply, dropped, .kind = EW_FIELD_U64),
            EW_FIELD(ew_shell_reply, gap, .kind = EW_FIELD_U64));

static const ew_type screen_result =
    EW_TYPE(ew_screen, EW_FIELD(ew_screen, alternate, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_screen, lines, .kind = EW_FIELD_STRINGS),
            EW_FIELD(ew_screen, count, .kind = EW_FIELD_COUNT),
            EW_FIELD(ew_screen, cursor_row, .kind = EW_FIELD_U32),
            EW_FIELD(ew_screen, cursor_column, .kind = EW_FIELD_U32));

static const ew_type scrollback_result =
    EW_TYPE(ew_scrollback, EW_FIELD(ew_scrollback, lines, .kind = EW_FIELD_U32),
            EW_FIELD(ew_scrollback, text, .kind = EW_FIELD_BYTES),
            EW_FIELD(ew_scrollback, first_line, .kind = EW_FIELD_U64),
            EW_FIELD(ew_scrollback, total_lines, .kind = EW_FIELD_U64));

const ew_op_type ewi_shell_run_type = EW_OP_TYPE("shell.run", &run_args, &reply_result);

ew_op *ew_shell_open(ew_world *world, const ew_shell_args *args, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("shell.open", &open_args, NULL);
    return ew_world_call(world, &type, ewi_shell_open, args, cancel);
}

ew_shell *ew_op_take_shell(ew_op *op)
{
    if (strcmp(ew_op_name(op), "shell.open") != 0)
        return NULL;
    return (ew_shell *)ew_op_take(op, EW_SLOT_OBJECT);
}

ew_op *ew_shell_run(ew_shell *shell, const ew_shell_run_args *args, ew_cancel *cancel)
{
    return ew_handle_call((ew_handle *)shell, &ewi_shell_run_type, ewi_shell_run, args, cancel);
}

ew_op *ew_shell_send(ew_shell *shell, const ew_shell_send_args *args, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("shell.send", &send_args, &reply_result);
    return ew_handle_call((ew_handle *)shell, &type, ewi_shell_send, args, cancel);
}

ew_op *ew_shell_wait(ew_shell *shell, const ew_shell_wait_args *args, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("shell.wait", &wait_args, &reply_result);
    return ew_handle_call((ew_handle *)shell, &type, ewi_shell_wait, args, cancel);
}

ew_op *ew_shell_interrupt(ew_shell *shell, const ew_shell_wait_args *args, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("shell.interrupt", &wait_args, &reply_result);
    return ew_handle_call((ew_handle *)shell, &type, ewi_shell_interrupt, args, cancel);
}

const ew_shell_reply *ew_op_shell_reply(const ew_op *op)
{
    return ew_op_result_as(op, &reply_result);
}

ew_op *ew_shell_screen(ew_shell *shell, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("shell.screen", NULL, &screen_result);
    return ew_handle_call((ew_handle *)shell, &type, ewi_shell_screen, NULL, cancel);
}

const ew_screen *ew_op_screen(const ew_op *op)
{
    return ew_op_result_as(op, &screen_result);
}

ew_op *ew_shell_scrollback(ew_shell *shell, const ew_scrollback_args *args, ew_cancel *cancel)
{
    static const ew_op_type type =
        EW_OP_TYPE("shell.scrollback", &scrollback_args, &scrollback_result);
    return ew_handle_call((ew_handle *)shell, &type, ewi_shell_scrollback, args, cancel);
}

const ew_scrollback *ew_op_scrollback(const ew_op *op)
{
    return ew_op_result_as(op, &scrollback_result);
}

ew_op *ew_shell_resize(ew_shell *shell, uint32_t rows, uint32_t columns, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("shell.resize", &resize_args, NULL);
    return ew_handle_call((ew_handle *)shell, &type, ewi_shell_resize,
                          EW_ARGS(ewi_size_args, .rows = rows, .columns = columns), cancel);
}

ew_op *ew_shell_terminate(ew_shell *shell, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("shell.terminate", NULL, NULL);
    return ew_handle_call((ew_handle *)shell, &type, ewi_shell_terminate, NULL, cancel);
}

/* Closing the handle alone would not stop a turn that was already cancelled, and so is waiting for
 * its write and its signal. */
void ew_shell_close(ew_shell *shell)
{
    static const ew_op_type type = EW_OP_TYPE("shell.close", NULL, NULL);
    ew_op_release(ew_handle_call((ew_handle *)shell, &type, ewi_shell_halt, NULL, NULL));
    ew_handle_close((ew_handle *)shell);
}
