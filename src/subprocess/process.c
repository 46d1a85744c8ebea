/* What a process does with each report of its keeper. */
#include "subprocess/process.h"

#include "subprocess/failure.h"
#include "subprocess/survey.h"

#include <errno.h>
#include <stdlib.h>

ewi_process *ewi_process_new(ewi_subprocess *part, ew_op *spawn)
{
    ewi_process *process = calloc(1, sizeof *process);
    if (!process) {
        ew_op_set_error(spawn, EW_NO_MEMORY, 0, "out of memory");
        return NULL;
    }
    process->part = part;
    process->spawn = spawn;
    process->status.size = sizeof process->status;
    ewi_list_init(&process->link);
    ewi_list_init(&process->waits);
    ewi_list_init(&process->signals);
    return process;
}

void ewi_process_free(ewi_process *process)
{
    if (!process)
        return;
    ewi_terminal_free(process->terminal);
    ewi_confined_free(&process->confined);
    ewi_channels_free(&process->channels);
    free(process);
}

static void review_or_free(void *user)
{
    ewi_process *process = user;
    ewi_process_review(process);
    if (!process->held && !process->confined.reviewing)
        ewi_process_free(process);
}

/* The range is empty or out of sight. Output ends first, so that whoever hears of it finds no
 * operation still pending. */
static void conclude(ewi_process *process)
{
    ew_op *spawn = process->spawn;
    ewi_list_remove(&process->link);
    ewi_terminal_end(process->terminal);
    ewi_channels_finish(&process->channels);
    ewi_confined_leave(&process->confined);
    if (process->held)
        ewi_confined_review(&process->confined, &process->channels, review_or_free, process);
    process->keeper = NULL;
    process->status.quiescent = process->empty;
    ewi_process_signalled(process, ESRCH);
    review_or_free(process);
    if (spawn)
        ew_op_settle(spawn);
}

static void lose_sight(ewi_process *process, const char *why, bool emptied)
{
    process->part->unseen += !emptied;
    process->emptied = emptied;
    if (process->spawn) {
        ew_op_set_error(process->spawn, EW_OUTCOME_UNKNOWN, 0, "%s", why);
        ew_op_set_effect(process->spawn, EW_EFFECT_UNKNOWN);
    }
    conclude(process);
}

/* A stuck range is watched for as long as its world lasts, since it may yet end. */
static void give_up_if_hopeless(ewi_process *process)
{
    if (!process->stuck || !(process->part->shutdown || process->spawn))
        return;
    ewi_keeper_abandon(process->keeper);
    lose_sight(process, "the program started, and cannot be killed", false);
}

void ewi_process_end(ewi_process *process)
{
    if (!process->keeper) {
        if (!process->held && !process->confined.reviewing)
            ewi_process_free(process);
        return;
    }
    if (!process->terminating) {
        process->terminating = true;
        ewi_keeper_terminate(process->keeper);
        ewi_terminal_hang_up(process->terminal);
    }
    give_up_if_hopeless(process);
}

static bool publish(ewi_process *process, ew_op *op)
{
    if (ew_op_check_stop(op) != EW_OK || ewi_channels_publish(&process->channels, op) != EW_OK)
        return false;
    if (process->terminal && !process->terminating)
        ewi_terminal_started(process->terminal, process->keeper_pid, process->root,
                             ewi_port_bytes_read(process->channels.ports[EW_STDOUT]));
    process->held = true;
    return ew_op_publish(op, EW_SLOT_PROCESS, &ewi_process_vtable, process) == EW_OK;
}

static void on_started(ewi_process *process, const ewi_report *report)
{
    ew_op *op = process->spawn;
    if (!op || process->root)
        return;
    process->root = report->root;
    process->keeper_pid = report->keeper;
    process->started = ewi_survey_clock();
    if (!publish(process, op)) {
        /* The op settles once the range is empty again. */
        ew_op_set_effect(op, EW_EFFECT_PARTIAL);
        ewi_process_end(process);
        return;
    }
    ((ew_spawned *)ew_op_result(op))->pid = process->root;
    process->spawn = NULL;
    ew_op_settle(op);
}

static void on_exited(ewi_process *process, const ewi_report *report)
{
    process->exited = true;
    process->status.exit_code = report->exit_code;
    process->status.signal = report->signal;
    process->status.timed_out = report->timed_out;
    process->status.cap = report->cap;
    ewi_terminal_end(process->terminal);
    ewi_process_review(process);
}

static void on_stuck(ewi_process *process, const ewi_report *report)
{
    process->stuck = true;
    process->stuck_error = report->error;
    ewi_terminal_end(process->terminal);
    ewi_channels_complete(&process->channels);
    ewi_process_review(process);
    give_up_if_hopeless(process);
}

static void on_empty(ewi_process *process, const ewi_report *report)
{
    process->empty = true;
    process->status.cap = report->cap;
    process->status.cpu_us = report->cpu_us;
    process->status.peak_rss_bytes = report->peak_rss_bytes;
    process->status.leftovers = report->leftovers;
    conclude(process);
}

static void on_report(void *user, const ewi_report *report)
{
    ewi_process *process = user;
    switch ((ewi_report_kind)report->kind) {
    case EWI_REPORT_FAILED:
        if (process->spawn)
            ewi_fail_launch(process->spawn, process->cwd, report);
        conclude(process);
        break;
    case EWI_REPORT_FORKED:
        break;
    case EWI_REPORT_STARTED:
        on_started(process, report);
        break;
    case EWI_REPORT_SIGNALLED:
        ewi_process_signalled(process, report->error);
        break;
    case EWI_REPORT_EXITED:
        on_exited(process, report);
        break;
    case EWI_REPORT_LINGERED:
        ewi_channels_complete(&process->channels);
        ewi_process_review(process);
        break;
    case EWI_REPORT_STUCK:
        on_stuck(process, report);
        break;
    case EWI_REPORT_EMPTY:
        on_empty(process, report);
        break;
    }
}

static void on_lost(void *user, bool untouched, bool emptied)
{
    ewi_process *process = user;
    /* After a cancel, what the keeper left unread may have been only the request to terminate. */
    if (untouched && !process->root && !process->terminating) {
        ew_op_set_error(process->spawn, EW_IO, 0, "the keeper ended before it took the launch");
        conclude(process);
        return;
    }
    if (process->root && !process->exited && !emptied)
        ewi_survey_salvage(process->root, process->started);
    lose_sight(process, "the keeper ended while it started the program", emptied);
}

static void on_spawn_stopped(ew_op *op, void *user)
{
    (void)op;
    ewi_process_end(user);
}

bool ewi_process_launch(ewi_process *process, ewi_buffer *message, const int fds[EWI_FD_COUNT])
{
    static const ewi_keeper_listener listener = {on_report, on_lost};
    ewi_subprocess *part = process->part;
    process->keeper = ewi_keeper_launch(&part->pool, &process->confined.placement, process->spawn,
                                        message, fds, &listener, process);
    if (!process->keeper)
        return false;
    ewi_list_append(&part->processes, &process->link);
    ew_op_on_stop(process->spawn, on_spawn_stopped, process);
    return true;
}
