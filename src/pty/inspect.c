/* What a terminal's foreground is doing, now or once it waits for input. */
#include "pty/evidence.h"
#include "pty/procfs.h"
#include "pty/state.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <uv.h>

enum {
    LOOKS = 3
};

static void judge(ew_terminal_state *state, unsigned seen, bool no_poll)
{
    bool password = (seen & EWI_SEEN_OPAQUE) && state->canonical && !state->echo;
    if (seen & EWI_SEEN_READ)
        state->evidence = EW_EVIDENCE_READ;
    else if (password)
        state->evidence = EW_EVIDENCE_ECHO_OFF;
    else if ((seen & EWI_SEEN_POLL) && !no_poll)
        state->evidence = EW_EVIDENCE_POLL;
    else
        state->evidence = EW_EVIDENCE_NONE;

    if (state->evidence != EW_EVIDENCE_NONE)
        state->input_wait = EW_INPUT_YES;
    else
        state->input_wait = seen ? EW_INPUT_UNKNOWN : EW_INPUT_NO;
}

/* The order matters. Pending input comes first, so that no thread is seen in a read that an earlier
 * write is about to end. The modes come last, so that they are the ones set for the read seen. */
static int look(ewi_terminal *terminal, bool writing, bool no_poll, ew_terminal_state *state,
                pid_t *waiter)
{
    ewi_pty *pty = &terminal->pty;
    unsigned seen = 0;
    bool pending = ewi_pty_has_input(pty) || writing;
    pid_t group = tcgetpgrp(pty->master);
    for (unsigned i = 0; i < LOOKS && !pending && group > 0; i++) {
        pid_t looked_at = group;
        seen = ewi_evidence_gather(pty, terminal->keeper, group, waiter);
        group = tcgetpgrp(pty->master);
        if (group == looked_at)
            break;
        seen = 0;
    }

    struct termios mode;
    if (tcgetattr(pty->master, &mode) != 0)
        return errno;
    state->group = group > 0 ? group : 0;
    state->echo = (mode.c_lflag & ECHO) != 0;
    state->canonical = (mode.c_lflag & ICANON) != 0;
    judge(state, seen, no_poll);
    if (state->input_wait == EW_INPUT_YES)
        return 0;
    if (seen & EWI_SEEN_NO_MEMORY)
        return ENOMEM;
    return (seen & EWI_SEEN_NO_DESCRIPTOR) ? EMFILE : 0;
}

static bool read_name(pid_t pid, char name[EWI_PROC_NAME_MAX])
{
    if (ewi_proc_peek((ewi_thread){pid, pid}, "comm", name, EWI_PROC_NAME_MAX) != 0 || !name[0])
        return false;
    name[strlen(name) - 1] = '\0'; /* the newline */
    return true;
}

/* A pipeline outlives its leader, and then goes by the name of another member. */
static void name_group(const ewi_terminal *terminal, pid_t group, char name[EWI_PROC_NAME_MAX])
{
    name[0] = '\0';
    if (group <= 0 || read_name(group, name))
        return;
    ewi_pids members = {0};
    ewi_proc_group(terminal->keeper, group, &members);
    for (size_t i = 0; i < ewi_pids_count(&members); i++) {
        if (read_name(ewi_pids_at(&members, i), name))
            break;
    }
    ewi_pids_free(&members);
}

/* Adds what is not worth finding out for each sample, and makes it the result. */
static void report(ewi_terminal *terminal, ew_op *op, ew_terminal_state state, pid_t waiter,
                   int error)
{
    struct winsize size = {0};
    if (error || ioctl(terminal->pty.master, TIOCGWINSZ, &size) != 0) {
        ew_op_set_error(op, EW_OK, error ? error : errno, "inspect the terminal");
        return;
    }
    state.rows = size.ws_row;
    state.columns = size.ws_col;

    size_t unread = ewi_pty_unread_output(&terminal->pty);
    state.output_bytes = *terminal->output_read + unread;
    state.output_behind = unread > 0;

    char name[EWI_PROC_NAME_MAX];
    name_group(terminal, state.group, name);
    state.program = ew_op_copy(op, name, strlen(name));
    if (state.input_wait == EW_INPUT_YES && waiter && read_name(waiter, name))
        state.waiter = ew_op_copy(op, name, strlen(name));
    if (state.program)
        *(ew_terminal_state *)ew_op_result(op) = state;
}

static bool inspect_step(ewi_terminal *terminal, ew_op *op)
{
    bool overtook = EWI_OWNER(terminal->queue.next, ewi_terminal_request, link)->op != op;
    ew_terminal_state state = {.size = sizeof state};
    pid_t waiter = 0;
    int error = look(terminal, overtook, false, &state, &waiter);
    report(terminal, op, state, waiter, error);
    return true;
}

void ewi_terminal_inspect(ewi_terminal *terminal, ew_op *op)
{
    ewi_queue_add(terminal, op, inspect_step, true);
}

static void take_sample(ewi_sample *sample)
{
    ewi_terminal_request *request = EWI_OWNER(sample, ewi_terminal_request, sample);
    ewi_terminal *terminal = request->terminal;
    const ew_wait_input_args *args = ew_op_args(request->op);
    if (ew_op_check_stop(request->op) != EW_OK) {
        ewi_request_settle(request);
        return;
    }

    ew_terminal_state state = {.size = sizeof state};
    pid_t waiter = 0;
    int error = look(terminal, !ewi_list_empty(&terminal->queue), args->no_poll, &state, &waiter);
    if (error || state.input_wait == EW_INPUT_YES) {
        report(terminal, request->op, state, waiter, error);
        ewi_request_settle(request);
        return;
    }
    ewi_sample_schedule(sample, terminal->runtime, request->issued_at, take_sample);
}

static void on_wait_stopped(ew_op *op, void *sample)
{
    (void)op;
    take_sample(sample);
}

void ewi_terminal_wait_input(ewi_terminal *terminal, ew_op *op)
{
    ewi_terminal_request *request = ewi_request_new(terminal, op);
    if (!request)
        return;
    request->issued_at = uv_hrtime();
    ewi_list_append(&terminal->input_waits, &request->link);
    ew_op_on_stop(op, on_wait_stopped, &request->sample);
    take_sample(&request->sample);
}

void ewi_input_waits_hasten(ewi_terminal *terminal)
{
    EWI_LIST_EACH (link, &terminal->input_waits) {
        ewi_terminal_request *request = EWI_OWNER(link, ewi_terminal_request, link);
        request->issued_at = terminal->typed_at;
        ewi_sample_schedule(&request->sample, terminal->runtime, request->issued_at, take_sample);
    }
}
