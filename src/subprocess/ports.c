/* Lists the ports of a process's range. No event tells of a new one, so a wait is sampled. */
#include "machine/sampler.h"
#include "subprocess/listening.h"
#include "subprocess/process.h"

#include <execworld/port.h>

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    REST_RATIO = 20,
    REST_MAX_MS = 250
};

/* It lives in its op's memory. */
typedef struct waiting {
    ewi_sample sample;
    const ewi_process *process;
    ew_op *op;
    uint64_t since;
    pid_t keeper;

    /* Of one look. */
    ewi_buffer sockets;
    ewi_buffer found;
    int error;
    bool skipped; /* by the worker, for a reason that is recorded in the op */
    uint64_t rest_ms;
} waiting;

static int compare_places(const ewi_listening *a, const ewi_listening *b)
{
    return a->port != b->port ? a->port - b->port : strcmp(a->address, b->address);
}

static int compare(const void *first, const void *second)
{
    const ewi_listening *a = first;
    const ewi_listening *b = second;
    int order = compare_places(a, b);
    return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

/* Sorts them, and keeps one for each place that was asked about: workers may share a port. */
static size_t choose(ewi_listening *all, size_t count, uint32_t port)
{
    size_t kept = 0;
    if (count)
        qsort(all, count, sizeof *all, compare);
    for (size_t i = 0; i < count; i++) {
        if ((!port || all[i].port == port) && (!kept || compare_places(&all[kept - 1], &all[i])))
            all[kept++] = all[i];
    }
    return kept;
}

static void give(ew_op *op, const ewi_listening *found, size_t count)
{
    const ew_listening **list = ew_op_alloc(op, (count + 1) * sizeof(void *));
    if (!list)
        return;
    for (size_t i = 0; i < count; i++) {
        ew_listening *each = ew_op_alloc(op, sizeof *each);
        const char *address = ew_op_copy(op, found[i].address, strlen(found[i].address));
        if (!each || !address)
            return;
        *each = (ew_listening){
            .size = sizeof *each, .port = found[i].port, .address = address, .pid = found[i].pid};
        list[i] = each;
    }
    list[count] = NULL;
    ew_ports *result = ew_op_result(op);
    result->ports = list;
    result->count = count;
}

static void fail_ended(const ewi_process *process, ew_op *op)
{
    const ew_ports_args *args = ew_op_args(op);
    const ew_status *status = &process->status;
    const char *how = status->signal ? "by signal" : "with exit code";
    int32_t number = status->signal ? status->signal : status->exit_code;
    if (args->port)
        ew_op_set_error(op, EW_NOT_FOUND, 0,
                        "process %d has ended %s %d, and does not listen on port %" PRIu32,
                        process->root, how, number, args->port);
    else
        ew_op_set_error(op, EW_NOT_FOUND, 0, "process %d has ended %s %d, and listens on no port",
                        process->root, how, number);
}

/* Records the outcome, unless the op has to wait. */
static bool answer(waiting *self)
{
    const ewi_process *process = self->process;
    ew_op *op = self->op;
    const ew_ports_args *args = ew_op_args(op);
    ewi_listening *all = (void *)self->found.data;
    size_t count = choose(all, self->found.length / sizeof *all, args->port);
    if (self->error)
        ew_op_set_error(op, self->error == E2BIG ? EW_LIMIT : EW_OK, self->error,
                        "cannot list the ports");
    else if (!process->keeper && !process->status.quiescent)
        ew_op_set_error(op, EW_OUTCOME_UNKNOWN, 0, "the keeper of process %d is gone",
                        process->root);
    else if (count || !args->wait)
        give(op, all, count);
    else if (!process->keeper)
        fail_ended(process, op);
    else
        return false;
    return true;
}

static void on_stop(ew_op *op, void *user)
{
    waiting *self = user;
    ewi_sample_cancel(&self->sample);
    ew_op_check_stop(op);
    ew_op_settle(op);
}

static void look(ewi_sample *sample);

static void schedule(ew_op *op, void *user)
{
    waiting *self = user;
    ewi_sample_schedule(&self->sample, ew_op_runtime(op), self->since, look);
}

static void on_looked(ew_op *op, void *user)
{
    waiting *self = user;
    bool over = self->skipped || ew_op_check_stop(op) != EW_OK || answer(self);
    ewi_buffer_free(&self->sockets);
    ewi_buffer_free(&self->found);
    if (over) {
        ew_op_settle(op);
        return;
    }
    ew_op_on_stop(op, on_stop, self);
    ew_op_set_timer(op, self->rest_ms, schedule, self);
}

/* On a worker, whose time the sampler's budget does not see. */
static void match(ew_op *op, void *user)
{
    (void)op;
    waiting *self = user;
    uint64_t began = uv_hrtime();
    self->error = ewi_listening_match(self->keeper, &self->sockets, &self->found);
    uint64_t rest_ms = (uv_hrtime() - began) * REST_RATIO / 1000000;
    self->rest_ms = rest_ms < REST_MAX_MS ? rest_ms : REST_MAX_MS;
    self->skipped = false;
}

static void look(ewi_sample *sample)
{
    waiting *self = EWI_OWNER(sample, waiting, sample);
    self->error = self->process->keeper ? ewi_listening_gather(self->keeper, &self->sockets) : 0;
    self->rest_ms = 0;
    self->skipped = !self->error && self->sockets.length;
    if (self->skipped)
        ew_op_work(self->op, match, on_looked, self);
    else
        on_looked(self->op, self);
}

void ewi_process_ports(void *process, ew_op *op)
{
    const ew_ports_args *args = ew_op_args(op);
    if (args->port > UINT16_MAX) {
        ew_op_fail(op, EW_INVALID, 0, "there is no port %" PRIu32, args->port);
        return;
    }
    waiting *self = ew_op_alloc(op, sizeof *self);
    if (!self) {
        ew_op_settle(op);
        return;
    }
    *self = (waiting){.process = process,
                      .op = op,
                      .since = uv_hrtime(),
                      .keeper = ((const ewi_process *)process)->keeper_pid};
    look(&self->sample);
}
