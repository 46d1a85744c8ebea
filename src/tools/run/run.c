/* ew_run: a spawn, and then every question at once, so that it waits for a slow world only twice.
 */
#include "run.h"
#include "pages.h"
#include "request.h"
#include "terminal.h"
#include "tools/shell/screen.h"

#include <execworld/terminal.h>

#include <stdbool.h>
#include <string.h>

/* The run waits for those before STEP_EXIT. The last two only inform it. */
typedef enum step {
    STEP_SPAWN,
    STEP_OUT,
    STEP_ERR,
    STEP_STATUS,
    STEP_EXIT,
    STEP_TERMINATE,
    STEP_COUNT
} step;

/* It lives in its op's memory. */
typedef struct run {
    ew_op *op;
    ew_op *pending[STEP_COUNT];
    ew_process *process;
    ewi_answerer answerer;
    uint32_t rows; /* of its terminal, or 0 */
    uint32_t columns;
    bool collected[STEP_ERR + 1];
    bool paged[STEP_ERR + 1]; /* it was too large for one answer */
    ewi_pages pages[STEP_ERR + 1];
    bool exited;
    ew_code interrupted; /* why the run ended a root that was still running */
} run;

static void on_step(ew_op *source, void *user);

static void finish(run *self)
{
    ew_run_result *result = ew_op_result(self->op);
    for (step which = 0; which < STEP_COUNT; which++)
        ew_op_abandon(self->pending[which]);
    ewi_answerer_stop(&self->answerer);
    ew_process_close(self->process);
    ewi_buffer_free(&self->pages[STEP_OUT].bytes);
    ewi_buffer_free(&self->pages[STEP_ERR].bytes);
    if (result->status && result->status->timed_out) {
        result->cause = EW_CAUSE_TIMED_OUT;
    } else if (self->interrupted != EW_OK) {
        result->cause = self->interrupted == EW_TIMED_OUT ? EW_CAUSE_TIMED_OUT : EW_CAUSE_CANCELLED;
        ew_op_check_stop(self->op);
    }
    ew_op_settle(self->op);
}

static bool begin(run *self, step which, ew_op *op)
{
    if (ew_op_continue(op, on_step, self) != EW_OK) {
        ew_op_set_error(self->op, EW_NO_MEMORY, 0, "out of memory");
        return false;
    }
    self->pending[which] = op;
    return true;
}

static bool interrupt(run *self)
{
    if (self->exited || self->interrupted != EW_OK)
        return true;
    self->interrupted = ew_op_stop_reason(self->op);
    return begin(self, STEP_TERMINATE, ew_process_terminate(self->process, NULL));
}

static void on_stop(ew_op *op, void *user)
{
    run *self = user;
    if (self->pending[STEP_SPAWN])
        ew_op_stop(self->pending[STEP_SPAWN], ew_op_stop_reason(op));
    else if (!interrupt(self))
        finish(self);
}

static bool ask_output(run *self, step which)
{
    const ew_output_args *args = EW_ARGS(
        ew_output_args, .channel = which == STEP_OUT ? EW_STDOUT : EW_STDERR,
        .offset = self->pages[which].whole.next_offset,
        .max_bytes = self->paged[which] ? EWI_PAGE_BYTES : 0, .wait = EW_OUTPUT_END, .text = 1);
    return !self->collected[which] ||
           begin(self, which, ew_process_output(self->process, args, NULL));
}

static void on_out_of_memory(void *user)
{
    run *self = user;
    ew_op_set_error(self->op, EW_NO_MEMORY, 0, "out of memory");
    finish(self);
}

static bool answer_queries(run *self)
{
    self->answerer =
        (ewi_answerer){.terminal = self->process, .out_of_memory = on_out_of_memory, .user = self};
    if (!self->rows || !self->collected[STEP_OUT] ||
        ewi_answerer_start(&self->answerer, self->rows, self->columns))
        return true;
    ew_op_set_error(self->op, EW_NO_MEMORY, 0, "out of memory");
    return false;
}

static bool follow(run *self, ew_op *spawn)
{
    static const ew_output nothing = {.size = sizeof nothing, .eof = 1, .data = ""};
    static const ew_output unseen = {.size = sizeof unseen, .data = ""};
    ew_run_result *result = ew_op_result(self->op);
    result->out = self->collected[STEP_OUT] ? &unseen : &nothing;
    result->err = self->collected[STEP_ERR] ? &unseen : &nothing;
    ew_op_set_effect(self->op, EW_EFFECT_PARTIAL);
    self->process = ew_op_take_process(spawn);
    return begin(self, STEP_EXIT, ew_process_wait(self->process, EW_EVENT_EXIT, NULL)) &&
           ask_output(self, STEP_OUT) && ask_output(self, STEP_ERR) &&
           begin(self, STEP_STATUS, ew_process_wait(self->process, EW_EVENT_QUIESCENT, NULL)) &&
           answer_queries(self) && (ew_op_stop_reason(self->op) == EW_OK || interrupt(self));
}

static bool keep_output(ew_op *op, const ew_output *source, const ew_output **out)
{
    ew_output *copy = ew_op_alloc(op, sizeof *copy);
    const char *spill = source->spill_path;
    if (!copy)
        return false;
    *copy = *source;
    copy->data = ew_op_copy(op, source->data, source->length);
    if (!copy->data || (spill && !(copy->spill_path = ew_op_copy(op, spill, strlen(spill)))))
        return false;
    *out = copy;
    return true;
}

static const ew_denial *const *keep_denials(ew_op *op, const ew_status *source)
{
    size_t count = source->denial_count;
    const ew_denial **list = ew_op_alloc(op, (count + 1) * sizeof(ew_denial *));
    for (size_t i = 0; list && i < count; i++) {
        const char *target = source->denials[i]->target;
        ew_denial *copy = ew_op_alloc(op, sizeof *copy);
        if (!copy)
            return NULL;
        *copy = *source->denials[i];
        if (!(copy->target = ew_op_copy(op, target, strlen(target))))
            return NULL;
        list[i] = copy;
    }
    if (list)
        list[count] = NULL;
    return list;
}

static bool keep_status(ew_op *op, const ew_status *source, const ew_status **out)
{
    ew_status *copy = ew_op_alloc(op, sizeof *copy);
    if (!copy)
        return false;
    *copy = *source;
    if (!(copy->denials = keep_denials(op, source)))
        return false;
    *out = copy;
    return true;
}

static bool take_output(run *self, step which, const ew_output *output)
{
    ew_run_result *result = ew_op_result(self->op);
    if (self->paged[which]) {
        if (!ewi_pages_add(&self->pages[which], output, self->op))
            return false;
        if (!output->eof)
            return ask_output(self, which);
        output = &self->pages[which].whole;
    }
    const ew_run_args *args = ew_op_args(self->op);
    ew_output kept = *output;
    return (!args->rendered || ewi_render_output(self->op, &kept, self->rows, self->columns)) &&
           keep_output(self->op, &kept, which == STEP_OUT ? &result->out : &result->err);
}

/* The command has run, so a limit on one answer's size must not cost its output. */
static bool retries_in_pages(run *self, step which, const ew_op *source)
{
    if ((which != STEP_OUT && which != STEP_ERR) || ew_op_code(source) != EW_TOO_LARGE ||
        self->paged[which])
        return false;
    self->paged[which] = true;
    return ask_output(self, which);
}

static bool take_answer(run *self, step which, ew_op *source)
{
    ew_run_result *result = ew_op_result(self->op);
    if (which == STEP_SPAWN)
        return follow(self, source);
    if (which == STEP_OUT || which == STEP_ERR)
        return take_output(self, which, ew_op_output(source));
    self->exited = true;
    return which != STEP_STATUS || keep_status(self->op, ew_op_status(source), &result->status);
}

static void take_failure(run *self, step which, ew_op *source)
{
    ew_code code = ew_op_code(source);
    ew_code reason = ew_op_stop_reason(self->op);
    if (which == STEP_SPAWN && code == reason)
        self->interrupted = reason;
    /* A shutdown cancels the run and refuses its steps. The first is what the caller should hear.
     */
    if (code == EW_CLOSED)
        ew_op_check_stop(self->op);
    ew_op_set_outcome(self->op, source);
    /* A question that had no effect does not make the command safe to repeat. */
    if (which != STEP_SPAWN) {
        bool unknown = code == EW_OUTCOME_UNKNOWN || code == EW_DISCONNECTED;
        ew_op_set_effect(self->op, unknown ? EW_EFFECT_UNKNOWN : EW_EFFECT_PARTIAL);
    }
}

static bool is_answered(const run *self)
{
    for (step which = 0; which < STEP_EXIT; which++) {
        if (self->pending[which])
            return false;
    }
    return true;
}

static void on_step(ew_op *source, void *user)
{
    run *self = user;
    step which = 0;
    while (self->pending[which] != source)
        which++;
    self->pending[which] = NULL;
    if (retries_in_pages(self, which, source))
        return;
    if (ew_op_code(source) != EW_OK) {
        take_failure(self, which, source);
    } else if (take_answer(self, which, source)) {
        if (!is_answered(self))
            return;
        const ew_run_result *result = ew_op_result(self->op);
        if (self->interrupted == EW_OK || result->status->timed_out)
            ew_op_set_effect(self->op, EW_EFFECT_DONE);
    }
    finish(self);
}

void ewi_run_start(void *world, ew_op *op)
{
    const ew_run_args *args = ew_op_args(op);
    const ew_spawn_args *spawn = ewi_run_request(op);
    run *self = spawn ? ew_op_alloc(op, sizeof *self) : NULL;
    if (!self) {
        ew_op_settle(op);
        return;
    }
    *self = (run){.op = op,
                  .collected = {[STEP_OUT] = spawn->stdout_mode == EW_STDIO_COLLECT,
                                [STEP_ERR] = spawn->stderr_mode == EW_STDIO_COLLECT}};
    if (args->pty) {
        self->rows = spawn->rows ? spawn->rows : EWI_SCREEN_ROWS;
        self->columns = spawn->columns ? spawn->columns : EWI_SCREEN_COLUMNS;
    }
    if (begin(self, STEP_SPAWN, (args->pty ? ew_terminal_open : ew_spawn)(world, spawn, NULL)))
        ew_op_on_stop(op, on_stop, self);
    else
        ew_op_settle(op);
}
