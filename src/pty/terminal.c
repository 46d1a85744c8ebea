/* A terminal's life, its size and its signals. */
#include "pty/evidence.h"
#include "pty/procfs.h"
#include "pty/state.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

enum {
    DEFAULT_ROWS = 24,
    DEFAULT_COLUMNS = 80,
    REMINDER_AGE_MS = 40
};

static bool check_size(ew_op *op, uint32_t rows, uint32_t columns)
{
    if (rows > 0 && rows <= UINT16_MAX && columns > 0 && columns <= UINT16_MAX)
        return true;
    ew_op_set_error(op, EW_INVALID, 0, "%u rows by %u columns: each must be from 1 to %u", rows,
                    columns, UINT16_MAX);
    return false;
}

ewi_terminal *ewi_terminal_new(ew_op *op)
{
    const ew_spawn_args *args = ew_op_args(op);
    uint32_t rows = args->rows ? args->rows : DEFAULT_ROWS;
    uint32_t columns = args->columns ? args->columns : DEFAULT_COLUMNS;
    if (!check_size(op, rows, columns))
        return NULL;
    ewi_terminal *terminal = calloc(1, sizeof *terminal);
    if (!terminal) {
        ew_op_set_error(op, EW_NO_MEMORY, ENOMEM, "allocate a terminal");
        return NULL;
    }
    terminal->runtime = ew_op_runtime(op);
    ewi_list_init(&terminal->queue);
    ewi_list_init(&terminal->input_waits);
    ewi_list_init(&terminal->kills);

    int error = ewi_pty_open(&terminal->pty);
    if (!error)
        error = ewi_pty_resize(&terminal->pty, (uint16_t)rows, (uint16_t)columns);
    if (!error)
        return terminal;
    if (error == ENOSPC)
        ew_op_set_error(op, EW_LIMIT, error, "allocate a terminal: all PTYs are in use");
    else
        ew_op_set_error(op, EW_OK, error, "allocate a terminal from /dev/ptmx");
    ewi_terminal_free(terminal);
    return NULL;
}

int ewi_terminal_slave(const ewi_terminal *terminal)
{
    return terminal->pty.slave;
}

int ewi_terminal_master(const ewi_terminal *terminal)
{
    return terminal->pty.master;
}

void ewi_terminal_started(ewi_terminal *terminal, pid_t keeper, pid_t root,
                          const uint64_t *output_read)
{
    terminal->keeper = keeper;
    terminal->root = root;
    terminal->output_read = output_read;
}

static void fail_requests(ewi_list *requests)
{
    EWI_LIST_EACH (link, requests) {
        ewi_terminal_request *request = EWI_OWNER(link, ewi_terminal_request, link);
        if (ew_op_check_stop(request->op) == EW_OK)
            ew_op_set_error(request->op, EW_CLOSED, 0, "the terminal has ended");
        ewi_request_settle(request);
    }
}

static void refuse_operations(ewi_terminal *terminal)
{
    terminal->ended = true;
    fail_requests(&terminal->queue);
    fail_requests(&terminal->input_waits);
    fail_requests(&terminal->kills);
    ewi_pty_unwatch(terminal->reads);
    terminal->reads = NULL;
}

/* A shell that gets SIGHUP between its prompt and its read notes the signal, and then sleeps on it.
 * Closing the master would wake it, but would lose the output. So whoever is seen to wait for input
 * after the hang-up is told once more. */
static void remind_reader(ewi_sample *reminder)
{
    ewi_terminal *terminal = EWI_OWNER(reminder, ewi_terminal, reminder);
    pid_t group = tcgetpgrp(terminal->pty.master);
    unsigned seen =
        group > 0 ? ewi_evidence_gather(&terminal->pty, terminal->keeper, group, NULL) : 0;
    if (seen & (EWI_SEEN_READ | EWI_SEEN_POLL))
        ewi_pty_signal(&terminal->pty, group, SIGHUP);
    else
        ewi_sample_schedule(reminder, terminal->runtime, terminal->hung_up_at, remind_reader);
}

void ewi_terminal_hang_up(ewi_terminal *terminal)
{
    if (!terminal || terminal->ended)
        return;
    refuse_operations(terminal);
    if (!terminal->root)
        return;
    /* As if the wait were that old, so that the hang-up has 10 ms to work before the first look. */
    terminal->hung_up_at = uv_hrtime() - (uint64_t)REMINDER_AGE_MS * EWI_NS_PER_MS;
    ewi_sample_schedule(&terminal->reminder, terminal->runtime, terminal->hung_up_at,
                        remind_reader);
}

void ewi_terminal_end(ewi_terminal *terminal)
{
    if (!terminal)
        return;
    refuse_operations(terminal);
    ewi_sample_cancel(&terminal->reminder);
    ewi_pty_close(&terminal->pty);
}

void ewi_terminal_free(ewi_terminal *terminal)
{
    ewi_terminal_end(terminal);
    free(terminal);
}

static bool resize_step(ewi_terminal *terminal, ew_op *op)
{
    const ew_handle_args *args = ew_op_args(op);
    int error = ewi_pty_resize(&terminal->pty, (uint16_t)args->rows, (uint16_t)args->columns);
    if (error)
        ew_op_set_error(op, EW_OK, error, "resize the terminal");
    return true;
}

void ewi_terminal_resize(ewi_terminal *terminal, ew_op *op)
{
    const ew_handle_args *args = ew_op_args(op);
    if (check_size(op, args->rows, args->columns))
        ewi_queue_add(terminal, op, resize_step, false);
    else
        ew_op_settle(op);
}

/* A terminal goes on naming a group that has died, whose id may since have gone to a stranger. */
static int find_group(const ewi_terminal *terminal, pid_t group)
{
    if (group <= 0)
        return ESRCH;
    if (getsid(group) == terminal->root && getpgid(group) == group)
        return 0;
    ewi_pids members = {0};
    int error = ewi_proc_group(terminal->keeper, group, &members);
    bool found = ewi_pids_count(&members) > 0;
    ewi_pids_free(&members);
    if (found)
        return 0;
    return error ? error : ESRCH;
}

static bool signal_step(ewi_terminal *terminal, ew_op *op)
{
    const ew_handle_args *args = ew_op_args(op);
    /* Keys typed earlier, such as Ctrl-Z, come first. */
    ewi_pty_has_input(&terminal->pty);
    pid_t group = tcgetpgrp(terminal->pty.master);
    int error = find_group(terminal, group);
    if (!error)
        error = ewi_pty_signal(&terminal->pty, group, args->signal);

    if (error == ESRCH)
        ew_op_set_error(op, EW_NOT_FOUND, error, "the terminal's foreground group has gone");
    else if (error)
        ew_op_set_error(op, EW_OK, error, "signal the terminal's foreground group %d", group);
    else
        ((ew_signalled *)ew_op_result(op))->group = group;
    return true;
}

void ewi_terminal_signal(ewi_terminal *terminal, ew_op *op)
{
    const ew_handle_args *args = ew_op_args(op);
    if (args->signal > 0 && args->signal < NSIG)
        ewi_queue_add(terminal, op, signal_step, true);
    else
        ew_op_fail(op, EW_INVALID, 0, "%d is not a signal", args->signal);
}
