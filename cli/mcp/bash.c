/* The tools bash and bash_input, on one persistent shell. */
#include "mcp.h"

#include <string.h>

enum {
    DEFAULT_TIMEOUT_MS = 120000,
    /* Quick commands that are sent together keep their order, and their `cd`. A slow one holds up
     * the next no longer than this. */
    TURN_PATIENCE_MS = 2000,
    ROWS = 50,
    COLUMNS = 160
};

uint64_t mcp_timeout_ms(const mcp_call *call)
{
    return call->args.timeout_seconds ? call->args.timeout_seconds : DEFAULT_TIMEOUT_MS;
}

static ew_shell *current_shell(mcp_server *server, bool *occupied)
{
    pthread_mutex_lock(&server->lock);
    ew_shell *shell = server->shell;
    *occupied = server->shell_occupied;
    pthread_mutex_unlock(&server->lock);
    return shell;
}

static void set_occupied(mcp_server *server, bool occupied)
{
    pthread_mutex_lock(&server->lock);
    server->shell_occupied = occupied;
    pthread_mutex_unlock(&server->lock);
}

/* For the call that has the turn. */
static ew_shell *open_shell(mcp_call *call)
{
    const ew_shell_args *args = EW_ARGS(
        ew_shell_args, .unattended = 1, .rendered = 1, .restart = 1, .spill = 1, .rows = ROWS,
        .columns = COLUMNS, .head_bytes = MCP_HEAD_BYTES, .scrollback_bytes = MCP_TAIL_BYTES);
    ew_op *op = mcp_succeeds(call, ew_shell_open(call->cli.world, args, call->cli.cancel));
    ew_shell *shell = ew_op_take_shell(op);
    ew_op_release(op);
    pthread_mutex_lock(&call->server->lock);
    call->server->shell = shell;
    pthread_cond_broadcast(&call->server->turn_changed);
    pthread_mutex_unlock(&call->server->lock);
    return shell;
}

static void show_screen(mcp_call *call, ew_shell *shell)
{
    ew_op *op = mcp_succeeds(call, ew_shell_screen(shell, call->cli.cancel));
    const ew_screen *screen = ew_op_screen(op);
    if (!screen)
        return;
    size_t count = screen->count;
    while (count && !*screen->lines[count - 1])
        count--;
    mcp_note(call, "The screen, with the cursor in row %u, column %u", screen->cursor_row + 1,
             screen->cursor_column + 1);
    for (size_t i = 0; i < count; i++)
        cli_printf(&call->cli, "%s\n", screen->lines[i]);
    ew_op_release(op);
}

static void tell_restart(mcp_call *call)
{
    mcp_note(call, "The shell exited. A new one has its directory and exported variables, but "
                   "not its functions or jobs");
}

static void tell_state(mcp_call *call, const ew_shell_reply *reply)
{
    static const char *const states[] = {"running", "done", "waiting", "exited"};
    ewi_json_text(&call->facts, "state", states[reply->state]);
    ewi_json_text(&call->facts, "cwd", reply->cwd);
    if (reply->state == EW_SHELL_DONE || reply->state == EW_SHELL_EXITED)
        ewi_json_number(&call->facts, "exit_code", reply->exit_code);
    if (reply->restarted)
        tell_restart(call);
    if (reply->state == EW_SHELL_DONE)
        mcp_note(call, "Done, exit code %d", reply->exit_code);
    else if (reply->state == EW_SHELL_EXITED)
        mcp_note(call, "The shell exited with %d, and could not be started again",
                 reply->exit_code);
    else if (reply->state == EW_SHELL_WAITING)
        mcp_note(call, "%s %s for input. Use bash_input to type, or to wait, interrupt or kill",
                 reply->program ? reply->program : "The command",
                 reply->evidence == EW_EVIDENCE_POLL ? "is running, and may be waiting"
                                                     : "is waiting");
    else
        mcp_note(call, "%s, and nothing was killed. Use bash_input to wait, interrupt or kill",
                 reply->matched ? "The text appeared. Still running" : "Still running");
}

static bool is_running(const ew_shell_reply *reply)
{
    return reply->state == EW_SHELL_RUNNING || reply->state == EW_SHELL_WAITING;
}

/* A turn that was cancelled can have a reply too. */
static const ew_shell_reply *await_reply(mcp_call *call, ew_op *op)
{
    ew_code code = mcp_await(call, op);
    const ew_shell_reply *reply = ew_op_shell_reply(op);
    if (code == EW_OK || (reply && reply->output)) {
        set_occupied(call->server, is_running(reply));
        mcp_keep_spill(call->server, reply->spill_path);
    }
    return code == EW_OK ? reply : NULL;
}

static void take_shell_turn(mcp_call *call, ew_shell *shell, ew_op *op)
{
    const ew_shell_reply *reply = await_reply(call, op);
    if (!reply) {
        cli_fail_op(&call->cli, op);
    } else {
        if ((call->args.text || call->args.keys) && !is_running(reply) &&
            ew_op_effect(op) == EW_EFFECT_NONE)
            cli_fail(&call->cli, EW_CLOSED, "The command had ended, so nothing was typed.");
        mcp_show_output(call, reply->output, reply->output_length, reply->dropped, reply->gap,
                        reply->spill_path);
        if (reply->full_screen)
            show_screen(call, shell);
        tell_state(call, reply);
        mcp_tell_changes(call);
        mcp_tell_denials(call, reply->output, reply->output_length, reply->cwd);
    }
    ew_op_release(op);
}

/* It goes into the text alone: the structured content is about this call's own command. */
static void tell_earlier(mcp_call *call, const ew_shell_reply *reply, bool ended)
{
    ewi_json own = call->facts;
    call->facts = (ewi_json){.form = own.form};
    if (reply->output_length)
        mcp_note(call, "Meanwhile the earlier command printed this");
    mcp_show_output(call, reply->output, reply->output_length, reply->dropped, reply->gap,
                    reply->spill_path);
    mcp_tell_changes(call);
    mcp_tell_denials(call, reply->output, reply->output_length, reply->cwd);
    if (reply->restarted)
        tell_restart(call);
    if (ended)
        mcp_note(call, "The earlier command is done, with exit code %d. What follows is this one's",
                 reply->exit_code);
    else
        mcp_note(call, "What follows is this command's");
    ewi_buffer_free(&call->facts.text);
    call->facts = own;
}

/* A command that was left running may have ended since. What it said last is still owed. */
static bool has_come_free(mcp_call *call, ew_shell *shell)
{
    ew_op *op =
        ew_shell_wait(shell, EW_ARGS(ew_shell_wait_args, .timeout_ms = 1), call->cli.cancel);
    const ew_shell_reply *reply = await_reply(call, op);
    bool ended = reply && reply->state == EW_SHELL_DONE;
    if (reply && (ended || reply->output_length))
        tell_earlier(call, reply, ended);
    ew_op_release(op);
    return ended;
}

static void bash(mcp_call *call)
{
    const mcp_arguments *args = &call->args;
    bool occupied;
    bool has_turn = mcp_take_turn(call, TURN_PATIENCE_MS);
    ew_shell *shell = current_shell(call->server, &occupied);
    if (has_turn && !shell)
        shell = open_shell(call);
    if (!shell || ew_cancel_reason(call->cli.cancel) != EW_OK)
        return;
    bool in_shell = has_turn && !args->background && (!occupied || has_come_free(call, shell));
    if (in_shell) {
        mcp_mark_changes(call);
        const ew_shell_run_args *run =
            EW_ARGS(ew_shell_run_args, .command = args->command, .timeout_ms = mcp_timeout_ms(call),
                    .until = args->until);
        take_shell_turn(call, shell, ew_shell_run(shell, run, call->cli.cancel));
    } else {
        mcp_leave_queue(call);
        mcp_start_job(call, shell);
    }
}

static bool asks(const mcp_call *call, const char *action)
{
    return call->args.action && strcmp(call->args.action, action) == 0;
}

/* Ending a command must not wait behind the call that waits for that command. */
static void end_command(mcp_call *call, ew_shell *shell)
{
    const ew_shell_wait_args *wait =
        EW_ARGS(ew_shell_wait_args, .timeout_ms = mcp_timeout_ms(call), .preempt = 1);
    take_shell_turn(
        call, shell,
        (asks(call, "kill") ? ew_shell_kill : ew_shell_interrupt)(shell, wait, call->cli.cancel));
}

static void attend_shell(mcp_call *call, ew_shell *shell, bool occupied)
{
    const mcp_arguments *args = &call->args;
    ew_cancel *cancel = call->cli.cancel;
    if (!args->text && !args->keys) {
        const ew_shell_wait_args *wait =
            EW_ARGS(ew_shell_wait_args, .timeout_ms = mcp_timeout_ms(call), .until = args->until,
                    .no_poll = 1);
        take_shell_turn(call, shell, ew_shell_wait(shell, wait, cancel));
    } else if (occupied) {
        const ew_shell_send_args *send =
            EW_ARGS(ew_shell_send_args, .text = args->text, .keys = args->keys,
                    .timeout_ms = mcp_timeout_ms(call), .until = args->until);
        take_shell_turn(call, shell, ew_shell_send(shell, send, cancel));
    } else {
        cli_fail(&call->cli, EW_INVALID,
                 "No command is running, so nothing was typed. Use bash to run one.");
    }
}

static void bash_input(mcp_call *call)
{
    const mcp_arguments *args = &call->args;
    bool at_once = args->job || (args->action && !asks(call, "wait"));
    if (at_once)
        mcp_leave_queue(call);
    else if (!mcp_take_turn(call, 0))
        return;
    bool occupied;
    ew_shell *shell = current_shell(call->server, &occupied);
    if (args->action && (args->text || args->keys))
        cli_fail(&call->cli, EW_INVALID, "Give an `action`, or `text` and `keys`, but not both.");
    else if (args->job)
        mcp_attend_job(call);
    else if (!shell)
        cli_fail(&call->cli, EW_INVALID, "No command has been run yet. Use bash to run one.");
    else if (asks(call, "screen"))
        show_screen(call, shell);
    else if (at_once)
        end_command(call, shell);
    else
        attend_shell(call, shell, occupied);
}

#define TIMEOUT                                                                                    \
    MCP_PARAM(timeout_seconds, MCP_SECONDS,                                                        \
              "Stop waiting after this long. Nothing is killed. Default 120.")
#define UNTIL                                                                                      \
    MCP_PARAM(until, MCP_TEXT,                                                                     \
              "Return as soon as the output contains this text, such as \"listening on\".")

const mcp_tool mcp_bash_tool = {
    .name = "bash",
    .description = "Run a command in a persistent bash on a terminal. The directory and variables "
                   "last between calls. Returns as soon as "
                   "the command is done or waits for input, and says which, with the files it "
                   "changed. Long output keeps its head and tail, "
                   "and names a file with all of it. While the shell is busy, a command runs "
                   "beside it as a job.",
    .params =
        (const mcp_param[]){
            MCP_PARAM(command, MCP_TEXT, .required = true),
            TIMEOUT,
            UNTIL,
            MCP_PARAM(background, MCP_FLAG,
                      "Start it as a job with its own output, for servers and watchers."),
            {0}},
    .run = bash,
    .queue = MCP_SHELL_QUEUE,
    .reaches_out = true};

const mcp_tool mcp_bash_input_tool = {
    .name = "bash_input",
    .description = "Deal with a command that is still running: type to it, wait for it, interrupt "
                   "or kill it, or see its screen. "
                   "With no arguments it waits. Returns the new output.",
    .params =
        (const mcp_param[]){
            MCP_PARAM(text, MCP_TEXT, "Typed exactly. End it with \\n to press Enter."),
            MCP_PARAM(keys, MCP_TEXTS,
                      "Pressed after the text, such as Enter, Escape, Up, Tab or C-d."),
            MCP_PARAM(action, MCP_TEXT,
                      "interrupt is Ctrl-C. kill ends the command and all that it started.",
                      .choices =
                          (const char *const[]){"wait", "interrupt", "kill", "screen", NULL}),
            MCP_PARAM(job, MCP_INTEGER,
                      "Act on this job, in place of the shell's command. Waiting returns at its "
                      "next output."),
            UNTIL,
            TIMEOUT,
            {0}},
    .run = bash_input,
    .queue = MCP_SHELL_QUEUE,
    .reaches_out = true};
