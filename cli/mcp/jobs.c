/* Jobs: commands that run beside the shell, in its directory and environment, with their own
 * output. */
#include "mcp.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* How long a new background job is watched, so that one that fails at once says so. */
    FIRST_LOOK_MS = 200,
    INTERRUPT_PATIENCE_MS = 5000
};

static mcp_job *claim_job(mcp_server *server, uint64_t number)
{
    mcp_job *found = NULL;
    pthread_mutex_lock(&server->lock);
    for (size_t i = 0; i < MCP_MOST_JOBS && !found; i++) {
        if (server->jobs[i].number == number && (!number || server->jobs[i].process))
            found = &server->jobs[i];
    }
    if (found && !number)
        found->number = ++server->last_job;
    if (found)
        found->users++;
    pthread_mutex_unlock(&server->lock);
    return found;
}

/* Its file of output is removed no earlier than this, since later results name it too. */
static void close_job(mcp_server *server, const mcp_job *job)
{
    ew_stream_close(job->input);
    ew_process_close(job->process);
    mcp_keep_spill(server, job->spill);
    free(job->spill);
}

void mcp_close_jobs(mcp_server *server)
{
    for (size_t i = 0; i < MCP_MOST_JOBS; i++)
        close_job(server, &server->jobs[i]);
}

static void release_job(mcp_server *server, mcp_job *job, bool over)
{
    mcp_job ended = {0};
    pthread_mutex_lock(&server->lock);
    job->reported |= over;
    if (--job->users == 0 && job->reported) {
        ended = *job;
        *job = (mcp_job){0};
    }
    pthread_mutex_unlock(&server->lock);
    close_job(server, &ended);
}

/* Gives the settled op. A file that any answer has named is this server's to remove. */
static ew_op *output_from(mcp_call *call, mcp_job *job, uint64_t offset, ew_output_wait wait,
                          ew_cancel *cancel)
{
    ew_op *op = ew_process_output(
        job->process, EW_ARGS(ew_output_args, .offset = offset, .wait = wait, .text = 1), cancel);
    const char *spill = mcp_await(call, op) == EW_OK ? ew_op_output(op)->spill_path : NULL;
    pthread_mutex_lock(&call->server->lock);
    if (spill && !job->spill)
        job->spill = strdup(spill);
    pthread_mutex_unlock(&call->server->lock);
    return op;
}

/* Each look starts a little before the last one ended, in case the text lies across the two. */
static void await_output(mcp_call *call, mcp_job *job, uint64_t start, const char *until,
                         ew_cancel *patience)
{
    size_t length = strlen(until);
    for (uint64_t offset = start;;) {
        ew_op *more = output_from(call, job, offset, EW_OUTPUT_MORE, patience);
        bool came = ew_op_code(more) == EW_OK;
        ew_op_release(more);
        if (!came)
            return;
        ew_op *op = output_from(call, job, offset - start > length ? offset - length : start,
                                EW_OUTPUT_NOW, patience);
        const ew_output *output = ew_op_code(op) == EW_OK ? ew_op_output(op) : NULL;
        bool over = !output || output->eof || !length ||
                    memmem(output->data, output->length, until, length);
        offset = output ? output->next_offset : offset;
        ew_op_release(op);
        if (over)
            return;
    }
}

static uint64_t shown_so_far(mcp_server *server, mcp_job *job, uint64_t now)
{
    pthread_mutex_lock(&server->lock);
    job->offset = now > job->offset ? now : job->offset;
    now = job->offset;
    pthread_mutex_unlock(&server->lock);
    return now;
}

static void tell_end(mcp_call *call, const mcp_job *job, const ew_status *status)
{
    int code = status->signal ? CLI_SIGNALLED + status->signal : status->exit_code;
    ewi_json_number(&call->facts, "exit_code", code);
    mcp_note(call, "Job %" PRIu64 " is done, exit code %d", job->number, code);
    if (status->leftovers)
        mcp_note(call, "%" PRIu64 " processes that it left behind were ended", status->leftovers);
}

/* Waits for its end, or with `until` for that text ("" is any). Returns whether it has ended. */
static bool watch_job(mcp_call *call, mcp_job *job, const char *until, uint64_t patience_ms)
{
    uint64_t start = shown_so_far(call->server, job, 0);
    ew_cancel *patience = ew_cancel_new(call->cli.cancel, patience_ms);
    ew_op *end = ew_process_wait(job->process, EW_EVENT_QUIESCENT, patience);
    if (until)
        await_output(call, job, start, until, patience);
    else
        mcp_await(call, end);
    ew_op *op = mcp_succeeds(call, output_from(call, job, start, EW_OUTPUT_NOW, call->cli.cancel));
    const ew_output *output = ew_op_output(op);
    bool ended = output && output->eof && mcp_await(call, end) == EW_OK;
    if (output) {
        shown_so_far(call->server, job, output->next_offset);
        mcp_show_output(call, output->data, output->length, output->dropped, output->gap,
                        output->spill_path);
        ewi_json_number(&call->facts, "job", (int64_t)job->number);
        ewi_json_text(&call->facts, "state", ended ? "done" : "running");
        if (ended)
            tell_end(call, job, ew_op_status(end));
        else
            mcp_note(call,
                     "Job %" PRIu64
                     " is running. Use bash_input with that `job` for its output, or to kill it",
                     job->number);
        mcp_tell_denials(call, output->data, output->length, NULL);
    }
    ew_op_cancel(end);
    ew_op_release(end);
    ew_op_release(op);
    ew_cancel_release(patience);
    return ended;
}

static bool spawn_job(mcp_call *call, ew_shell *shell, mcp_job *job)
{
    const ew_spawn_args *args = EW_ARGS(
        ew_spawn_args, .argv = (const char *[]){"bash", "-c", "--", call->args.command, NULL},
        .stdin_mode = call->args.background ? EW_STDIO_STREAM : EW_STDIO_NULL,
        .stderr_mode = EW_STDIO_MERGE, .head_bytes = MCP_HEAD_BYTES, .tail_bytes = MCP_TAIL_BYTES,
        .spill_overflow = 1, .keep_spill = 1);
    ew_op *op = mcp_succeeds(call, ew_shell_spawn(shell, args, call->cli.cancel));
    ew_process *process = ew_op_take_process(op);
    ew_stream *input = ew_process_take_stream(process, EW_STDIN);
    ew_op_release(op);
    pthread_mutex_lock(&call->server->lock);
    job->process = process;
    job->input = input;
    pthread_mutex_unlock(&call->server->lock);
    return process != NULL;
}

/* A cancelled call tells nobody the job's number, so the job ends with it. */
void mcp_start_job(mcp_call *call, ew_shell *shell)
{
    const mcp_arguments *args = &call->args;
    mcp_job *job = claim_job(call->server, 0);
    if (!job) {
        cli_fail(
            &call->cli, EW_LIMIT,
            "There are %d jobs already. Use bash_input to kill one, or to take the end of one.",
            MCP_MOST_JOBS);
        return;
    }
    bool waits = !args->background || args->until;
    bool over = !spawn_job(call, shell, job) ||
                watch_job(call, job, args->until, waits ? mcp_timeout_ms(call) : FIRST_LOOK_MS);
    if (!args->background && !call->cli.failed) {
        mcp_note(call, "The shell was busy, so this ran beside it, with no input. Its cd and "
                       "variables do not last");
        mcp_tell_changes(call);
    }
    release_job(call->server, job, over || ew_cancel_reason(call->cli.cancel) != EW_OK);
}

static bool type_to_job(mcp_call *call, const mcp_job *job)
{
    const char *text = call->args.text;
    if (call->args.keys || !job->input) {
        cli_fail(&call->cli, EW_INVALID, "%s",
                 job->input ? "A job has no terminal, so it takes `text` but no `keys`."
                            : "That job takes no input.");
        return false;
    }
    ew_cancel *patience = ew_cancel_new(call->cli.cancel, mcp_timeout_ms(call));
    ew_op *op = ew_stream_write(job->input, text, strlen(text), patience);
    ew_code code = mcp_await(call, op);
    if (code == EW_CLOSED)
        cli_fail(&call->cli, code, "The job has ended or closed its input, so %s was typed.",
                 ew_op_effect(op) == EW_EFFECT_NONE ? "nothing" : "not all");
    else if (code != EW_OK)
        cli_fail_op(&call->cli, op);
    ew_op_release(op);
    ew_cancel_release(patience);
    return code == EW_OK;
}

static bool attend(mcp_call *call, mcp_job *job)
{
    const mcp_arguments *args = &call->args;
    const char *action = args->action ? args->action : "wait";
    bool kills = strcmp(action, "kill") == 0;
    if (strcmp(action, "screen") == 0) {
        cli_fail(&call->cli, EW_INVALID,
                 "A job has no terminal, and so no screen. Wait for its output.");
        return false;
    }
    if (kills || strcmp(action, "interrupt") == 0) {
        ew_op_release(
            ew_process_signal(job->process, kills ? SIGKILL : SIGINT, EW_SIGNAL_RANGE, NULL));
        return watch_job(call, job, NULL, kills ? mcp_timeout_ms(call) : INTERRUPT_PATIENCE_MS);
    }
    if ((args->text || args->keys) && !type_to_job(call, job))
        return call->failure == EW_CLOSED && watch_job(call, job, NULL, FIRST_LOOK_MS);
    return watch_job(call, job, args->until ? args->until : "", mcp_timeout_ms(call));
}

void mcp_attend_job(mcp_call *call)
{
    mcp_job *job = claim_job(call->server, call->args.job);
    if (job)
        release_job(call->server, job,
                    attend(call, job) && ew_cancel_reason(call->cli.cancel) == EW_OK);
    else
        cli_fail(&call->cli, EW_NOT_FOUND,
                 "There is no job %" PRIu64 ". One is gone once its end has been shown.",
                 call->args.job);
}
