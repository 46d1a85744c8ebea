/* Kills what a terminal's root has started lately, and spares what was there before.
 *
 * A process belongs to a spared one if it descends from it. An orphan no longer shows that, so its
 * process group and its session count too, unless they are the root's.
 */
#include "keeper/tree.h"
#include "pty/procfs.h"
#include "pty/state.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

enum {
    PATIENCE_MS = 5000,
    /* One walk can miss a process that is passing from its dead parent to the keeper. */
    EMPTY_WALKS = 2
};

typedef struct sweep {
    pid_t root;
    pid_t foreground;       /* or 0, if the root has the terminal */
    ewi_pids spared;        /* ids of processes, groups and sessions, which never clash */
    ewi_tree_member victim; /* the last; its pid is 0 if there was none */
    int error;
} sweep;

static bool is_spared(const sweep *self, pid_t id)
{
    for (size_t i = 0; id != self->root && i < ewi_pids_count(&self->spared); i++)
        if (ewi_pids_at(&self->spared, i) == id)
            return true;
    return false;
}

static void spare(sweep *self, pid_t id)
{
    if (!ewi_buffer_append(&self->spared.storage, &id, sizeof id))
        self->error = ENOMEM;
}

static ewi_tree_step spare_relatives(const ewi_tree_member *member, void *user)
{
    if (is_spared(user, member->pid)) {
        spare(user, member->group);
        spare(user, member->session);
    }
    return EWI_TREE_DESCEND;
}

static ewi_tree_step kill_member(const ewi_tree_member *member, void *user)
{
    sweep *self = user;
    if (member->pid == self->root)
        return EWI_TREE_DESCEND;
    if (member->group != self->foreground &&
        (is_spared(self, member->pid) || is_spared(self, member->group) ||
         is_spared(self, member->session)))
        return EWI_TREE_PRUNE;
    int error = ewi_tree_signal(member, SIGKILL);
    if (!self->error) {
        self->victim = *member;
        self->error = error == ESRCH ? 0 : error;
    }
    return EWI_TREE_DESCEND;
}

static sweep sweep_once(const ewi_terminal *terminal, const ew_terminal_kill_args *args)
{
    pid_t foreground = tcgetpgrp(terminal->pty.master);
    sweep self = {.root = terminal->root,
                  .foreground = foreground == terminal->root ? 0 : foreground};
    for (const ew_member *const *member = args->spare; member && *member; member++)
        spare(&self, (*member)->pid);
    ewi_tree_slot *slots = malloc(EWI_TREE_MAX * sizeof *slots);
    int error = slots ? ewi_tree_walk(terminal->keeper, slots, EWI_TREE_MAX, spare_relatives, &self)
                      : ENOMEM;
    for (int walk = 0; walk < EMPTY_WALKS && !error && !self.error && !self.victim.pid; walk++)
        error = ewi_tree_walk(terminal->keeper, slots, EWI_TREE_MAX, kill_member, &self);
    self.error = self.error ? self.error : error;
    free(slots);
    ewi_pids_free(&self.spared);
    return self;
}

static void go_on(ewi_sample *sample)
{
    ewi_terminal_request *request = EWI_OWNER(sample, ewi_terminal_request, sample);
    ew_op *op = request->op;
    sweep last = {0};
    if (ew_op_check_stop(op) == EW_OK)
        last = sweep_once(request->terminal, ew_op_args(op));
    bool late = uv_hrtime() - request->issued_at > (uint64_t)PATIENCE_MS * EWI_NS_PER_MS;
    if (last.victim.pid)
        ew_op_set_effect(op, EW_EFFECT_PARTIAL);
    if (last.victim.pid && !last.error && !late) {
        ewi_sample_schedule(sample, request->terminal->runtime, request->issued_at, go_on);
        return;
    }
    if (last.victim.pid)
        ew_op_set_error(op, last.error ? EW_OK : EW_IO, last.error, "cannot kill %d (%s)",
                        last.victim.pid, last.victim.name);
    else if (last.error)
        ew_op_set_error(op, EW_OK, last.error, "cannot list the terminal's processes");
    else if (ew_op_stop_reason(op) == EW_OK)
        ew_op_set_effect(op, EW_EFFECT_DONE);
    ewi_request_settle(request);
}

static void on_stop(ew_op *op, void *sample)
{
    (void)op;
    go_on(sample);
}

void ewi_terminal_kill(ewi_terminal *terminal, ew_op *op)
{
    ewi_terminal_request *request = ewi_request_new(terminal, op);
    if (!request)
        return;
    request->issued_at = uv_hrtime();
    ewi_list_append(&terminal->kills, &request->link);
    ew_op_on_stop(op, on_stop, &request->sample);
    go_on(&request->sample);
}
