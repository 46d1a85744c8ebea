/* The entry points of shell.h, and the tables of its structs. */
#include "state.h"
#include "tools/methods.h"

#define TURN_FIELDS(type)                                                                          \
    EWI_FLAG(type, no_poll, "Do not count a program that only polls the terminal as waiting."),    \
        EWI_NUMBER(type, timeout_ms,                                                               \
                   "Then the state is running, and nothing is killed. By default never.")

#define UNTIL(type)                                                                                \
    EWI_STRING(type, until, "Reply once this text appears, and not for a program that polls.",     \
               .since = 2)

static const ew_type open_args = EW_TYPE(
    ew_shell_args, EWI_ENV_BASE(ew_shell_args), EWI_CWD(ew_shell_args), EWI_POLICY(ew_shell_args),
    EWI_ENV(ew_shell_args), EWI_UNSET(ew_shell_args),
    EWI_STRING(ew_shell_args, program, "The bash to run. By default the one in PATH."),
    EWI_STRINGS(ew_shell_args, startup_files, "Files to source first, such as ~/.bashrc."),
    EWI_NUMBER(ew_shell_args, timeout_ms, "The time for bash to start and source them.",
               .default_value = 10000),
    EWI_NUMBER(ew_shell_args, head_bytes,
               "How much to keep from the start of a long reply, or -1 for none.",
               .default_value = 64 << 10),
    EWI_NUMBER(ew_shell_args, scrollback_bytes, "How much of the latest text to keep.",
               .default_value = 1 << 20),
    EWI_NUMBER(ew_shell_args, rows, "The height, from 2 to 1,000.", .default_value = 24),
    EWI_NUMBER(ew_shell_args, columns, "The width, from 2 to 1,000.", .default_value = 80),
    EWI_FLAG(ew_shell_args, unattended,
             "Keep pagers, editors, colour and credential prompts away, and use UTF-8.",
             .since = 2),
    EWI_FLAG(ew_shell_args, rendered, "Give the text that a person would be left looking at.",
             .since = 2),
    EWI_FLAG(ew_shell_args, restart,
             "When bash exits, go on in a new one with the same directory and exported variables.",
             .since = 2),
    EWI_FLAG(ew_shell_args, spill, "When a reply drops text, keep all of it in a file.",
             .since = 2),
    EWI_NUMBER(ew_shell_args, spill_bytes, "A longer text gets no file.",
               .default_value = 256 << 20, .since = 2));

static const ew_type run_args = EW_TYPE(
    ew_shell_run_args, TURN_FIELDS(ew_shell_run_args),
    EWI_STRING(ew_shell_run_args, command, "Any bash source, of any length.", .required = 1),
    UNTIL(ew_shell_run_args));

static const ew_type send_args =
    EW_TYPE(ew_shell_send_args, TURN_FIELDS(ew_shell_send_args),
            EWI_STRING(ew_shell_send_args, text, "Text to type as it is."),
            EWI_STRINGS(ew_shell_send_args, keys,
                        "Keys to press after the text, such as Enter, Up, F1 or C-d."),
            EWI_FLAG(ew_shell_send_args, paste,
                     "Mark the text as a paste, if the program has asked for that."),
            UNTIL(ew_shell_send_args));

static const ew_type wait_args =
    EW_TYPE(ew_shell_wait_args, TURN_FIELDS(ew_shell_wait_args), UNTIL(ew_shell_wait_args),
            EWI_FLAG(ew_shell_wait_args, until_output, "The same for any new text.", .since = 2),
            EWI_FLAG(ew_shell_wait_args, preempt, "First end a pending turn, as its timeout would.",
                     .since = 2));

static const ew_type scrollback_args = EW_TYPE(
    ew_scrollback_args,
    EWI_NUMBER(ew_scrollback_args, max_lines, "The most lines in the page.", .default_value = 200),
    EWI_NUMBER(ew_scrollback_args, first_line,
               "Counted from 1 at the shell's start. By default the page ends the text."));

static const ew_type resize_args =
    EW_TYPE(ewi_size_args, EWI_NUMBER(ewi_size_args, rows, "The height, from 2 to 1,000."),
            EWI_NUMBER(ewi_size_args, columns, "The width, from 2 to 1,000."));

static const ew_type reply_result = EW_TYPE(
    ew_shell_reply,
    EWI_ENUM(ew_shell_reply, state, EW_NAMES("running", "done", "waiting", "exited"),
             "The command still runs, is done or waits for input, or the shell itself has exited."),
    EWI_NUMBER(ew_shell_reply, exit_code,
               "The command's when done, the shell's when exited, else -1."),
    EWI_FLAG(ew_shell_reply, echo, "When waiting: the terminal echoes what is sent."),
    EWI_ENUM(ew_shell_reply, evidence, ewi_evidence_names, "When waiting: what the kernel showed."),
    EWI_STRING(ew_shell_reply, program, "When waiting: which program."),
    EWI_STRING(ew_shell_reply, cwd, "The directory, as of the last command that ended.",
               .present = 1),
    EWI_BYTES(ew_shell_reply, output, "The text since the last reply, as UTF-8 without escapes.",
              .present = 1),
    EWI_NUMBER(ew_shell_reply, dropped, "How many bytes of that text are no longer kept."),
    EWI_NUMBER(ew_shell_reply, gap, "Where in the output they would have been, in bytes."),
    EWI_STRING(ew_shell_reply, spill_path,
               "A file with the whole text, if some was dropped and the shell spills.", .since = 2),
    EWI_FLAG(ew_shell_reply, restarted,
             "Bash has exited since the last reply, and this is a new one.", .since = 2),
    EWI_FLAG(ew_shell_reply, matched, "The text that was waited for has appeared.", .since = 2),
    EWI_FLAG(ew_shell_reply, full_screen, "A full-screen program is drawing: see the screen.",
             .since = 2));

static const ew_type screen_result = EW_TYPE(
    ew_screen,
    EWI_FLAG(ew_screen, alternate, "A full-screen program has switched to the alternate screen."),
    EWI_STRINGS(ew_screen, lines, "One for each row, without trailing blanks.", .present = 1),
    EWI_COUNT(ew_screen, count), EWI_NUMBER(ew_screen, cursor_row, "The cursor's row, from 0."),
    EWI_NUMBER(ew_screen, cursor_column, "The cursor's column, from 0."));

static const ew_type scrollback_result =
    EW_TYPE(ew_scrollback, EWI_NUMBER(ew_scrollback, lines, "How many lines the page has."),
            EWI_BYTES(ew_scrollback, text, "The page.", .present = 1),
            EWI_NUMBER(ew_scrollback, first_line,
                       "Its first line: later than was asked for, if that is no longer kept."),
            EWI_NUMBER(ew_scrollback, total_lines, "How many lines there have been."));

#define ON_SHELL(method) .on = EWI_KIND_SHELL, .function = (method)
#define TURN(method) ON_SHELL(method), .result_on_failure = true

static const ewi_method open_method = {
    EWI_METHOD(
        "shell.open", &open_args, NULL,
        "Starts a persistent bash, whose directory, variables and jobs last between commands."),
    .on = EWI_KIND_WORLD, .function = ewi_shell_open, .publishes = EWI_KIND_SHELL};
static const ewi_method run_method = {
    EWI_METHOD("shell.run", &run_args, &reply_result,
               "Runs a command, until it is done or waits for input."),
    TURN(ewi_shell_run)};
static const ewi_method send_method = {EWI_METHOD("shell.send", &send_args, &reply_result,
                                                  "Types to the running command, and waits again."),
                                       TURN(ewi_shell_send)};
static const ewi_method wait_method = {
    EWI_METHOD("shell.wait", &wait_args, &reply_result, "Waits again for the running command."),
    TURN(ewi_shell_wait)};
static const ewi_method interrupt_method = {
    EWI_METHOD("shell.interrupt", &wait_args, &reply_result,
               "Sends SIGINT to the running command, and waits again."),
    TURN(ewi_shell_interrupt)};
static const ewi_method kill_method = {
    EWI_METHOD("shell.kill", &wait_args, &reply_result,
               "Kills the running command and all that it started, and keeps the shell and its "
               "earlier jobs."),
    TURN(ewi_shell_kill), .since = 2};
static const ewi_method spawn_method = {
    EWI_METHOD("shell.spawn", &ewi_spawn_args_type, &ewi_spawned_type,
               "Starts a program of its own with the shell's directory and exported variables."),
    ON_SHELL(ewi_shell_spawn), .publishes = EWI_KIND_PROCESS, .since = 2};
static const ewi_method ports_method = {
    EWI_METHOD("shell.ports", &ewi_ports_args_type, &ewi_ports_type,
               "Lists the TCP ports on which its commands and jobs listen, or waits for one."),
    ON_SHELL(ewi_shell_ports), .since = 2};
static const ewi_method screen_method = {
    EWI_METHOD("shell.screen", NULL, &screen_result, "Gives what a person would see."),
    ON_SHELL(ewi_shell_screen)};
static const ewi_method scrollback_method = {
    EWI_METHOD("shell.scrollback", &scrollback_args, &scrollback_result,
               "Gives a page of earlier text, consuming nothing."),
    ON_SHELL(ewi_shell_scrollback)};
static const ewi_method resize_method = {
    EWI_METHOD("shell.resize", &resize_args, NULL, "Changes the size of the shell's terminal."),
    ON_SHELL(ewi_shell_resize)};
static const ewi_method terminate_method = {
    EWI_METHOD("shell.terminate", NULL, NULL,
               "Ends the shell and all that it started, and waits until they are gone."),
    ON_SHELL(ewi_shell_terminate), .ends = true};

const ewi_method *const ewi_shell_methods[] = {&open_method,
                                               &run_method,
                                               &send_method,
                                               &wait_method,
                                               &interrupt_method,
                                               &screen_method,
                                               &scrollback_method,
                                               &resize_method,
                                               &terminate_method,
                                               &kill_method,
                                               &spawn_method,
                                               &ports_method,
                                               NULL};

const ew_op_type *const ewi_shell_run_type = &run_method.type;

ew_op *ew_shell_open(ew_world *world, const ew_shell_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &open_method, args, cancel);
}

ew_shell *ew_op_take_shell(ew_op *op)
{
    return (ew_shell *)ewi_op_take_object(op, EWI_KIND_SHELL);
}

ew_op *ew_shell_run(ew_shell *shell, const ew_shell_run_args *args, ew_cancel *cancel)
{
    return ewi_call(shell, &run_method, args, cancel);
}

ew_op *ew_shell_send(ew_shell *shell, const ew_shell_send_args *args, ew_cancel *cancel)
{
    return ewi_call(shell, &send_method, args, cancel);
}

ew_op *ew_shell_wait(ew_shell *shell, const ew_shell_wait_args *args, ew_cancel *cancel)
{
    return ewi_call(shell, &wait_method, args, cancel);
}

ew_op *ew_shell_interrupt(ew_shell *shell, const ew_shell_wait_args *args, ew_cancel *cancel)
{
    return ewi_call(shell, &interrupt_method, args, cancel);
}

ew_op *ew_shell_kill(ew_shell *shell, const ew_shell_wait_args *args, ew_cancel *cancel)
{
    return ewi_call(shell, &kill_method, args, cancel);
}

ew_op *ew_shell_spawn(ew_shell *shell, const ew_spawn_args *args, ew_cancel *cancel)
{
    return ewi_call(shell, &spawn_method, args, cancel);
}

ew_op *ew_shell_ports(ew_shell *shell, const ew_ports_args *args, ew_cancel *cancel)
{
    return ewi_call(shell, &ports_method, args, cancel);
}

const ew_shell_reply *ew_op_shell_reply(const ew_op *op)
{
    return ew_op_result_as(op, &reply_result);
}

ew_op *ew_shell_screen(ew_shell *shell, ew_cancel *cancel)
{
    return ewi_call(shell, &screen_method, NULL, cancel);
}

const ew_screen *ew_op_screen(const ew_op *op)
{
    return ew_op_result_as(op, &screen_result);
}

ew_op *ew_shell_scrollback(ew_shell *shell, const ew_scrollback_args *args, ew_cancel *cancel)
{
    return ewi_call(shell, &scrollback_method, args, cancel);
}

const ew_scrollback *ew_op_scrollback(const ew_op *op)
{
    return ew_op_result_as(op, &scrollback_result);
}

ew_op *ew_shell_resize(ew_shell *shell, uint32_t rows, uint32_t columns, ew_cancel *cancel)
{
    return ewi_call(shell, &resize_method, EW_ARGS(ewi_size_args, .rows = rows, .columns = columns),
                    cancel);
}

ew_op *ew_shell_terminate(ew_shell *shell, ew_cancel *cancel)
{
    return ewi_call(shell, &terminate_method, NULL, cancel);
}

/* Closing the handle alone would not stop a turn that was already cancelled, and so is waiting for
 * its write and its signal. */
void ew_shell_close(ew_shell *shell)
{
    static const ewi_method halt = {.type = EW_OP_TYPE("shell.close", NULL, NULL),
                                    ON_SHELL(ewi_shell_halt)};
    ew_op_release(ewi_call(shell, &halt, NULL, NULL));
    ew_handle_close((ew_handle *)shell);
}
