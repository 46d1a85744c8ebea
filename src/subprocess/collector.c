#include "subprocess/collector.h"

#include "machine/waiter.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_HEAD = 64 * 1024,
    DEFAULT_TAIL = 1024 * 1024,
    DEFAULT_SPILL = 256 * 1024 * 1024,
    TURN = 1024 * 1024, /* read before others get their turn on the loop */
    CHARACTER_MAX = 4
};

static size_t amount(int64_t given, size_t fallback)
{
    if (given == 0)
        return fallback;
    return given < 0 ? 0 : (size_t)given;
}

static void fill_output(ewi_collector *self, ew_op *op, const ewi_view *view)
{
    const ew_output_args *args = ew_op_args(op);
    size_t first = view->end[0] - view->start[0];
    size_t length = first + (view->end[1] - view->start[1]);
    const char *spill = ewi_spill_path(self->spill);
    char *data = ew_op_alloc(op, length + 1);
    if (!data || (spill && !(spill = ew_op_copy(op, spill, strlen(spill)))))
        return;
    ewi_retained_copy(&self->kept, view->start[0], view->end[0], data);
    ewi_retained_copy(&self->kept, view->start[1], view->end[1], data + first);
    data[length] = '\0';

    ew_output *output = ew_op_result(op);
    output->data = data;
    output->length = length;
    output->next_offset = view->end[1];
    output->dropped = view->end[1] - args->offset - length;
    output->gap = view->start[1] > view->end[0] ? first : 0;
    output->total = self->kept.total;
    output->eof = self->ended && view->end[1] == self->kept.total;
    output->spill_path = spill;
    self->spill_named |= spill != NULL;
}

static bool answer(void *user, ew_op *op)
{
    ewi_collector *self = user;
    const ew_output_args *args = ew_op_args(op);
    if (self->error) {
        ew_op_set_error(op, EW_OK, self->error, "cannot collect the output");
        return true;
    }
    /* A file that is named holds all that the answer counts. */
    if (ewi_spill_busy(self->spill) || (args->wait == EW_OUTPUT_END && !self->complete))
        return false;
    if (args->offset > self->kept.total) {
        if (args->wait != EW_OUTPUT_NOW && !self->ended)
            return false;
        ew_op_set_error(op, EW_INVALID, 0,
                        "offset %" PRIu64 " is past the %" PRIu64 " bytes of output", args->offset,
                        self->kept.total);
        return true;
    }
    ewi_view view = ewi_retained_view(&self->kept, args, self->ended);
    if (args->wait == EW_OUTPUT_MORE && view.end[1] == args->offset && !self->ended)
        return false;
    fill_output(self, op, &view);
    return true;
}

void ewi_collector_read(ewi_collector *self, ew_op *op)
{
    const ew_output_args *args = ew_op_args(op);
    if (args->text && args->max_bytes && args->max_bytes < CHARACTER_MAX)
        ew_op_fail(op, EW_INVALID, 0, "max_bytes must be at least 4 for text, to fit a character");
    else if (answer(self, op))
        ew_op_settle(op);
    else
        ewi_waiter_add(&self->readers, op);
}

static void on_spilled(void *user);

/* Until now nothing has fallen out, so what is kept is the whole stream, in one piece. */
static void spill_if_overflowing(ewi_collector *self, size_t more)
{
    const ewi_retained *kept = &self->kept;
    if (!self->overflow_limit || kept->total + more <= kept->head + kept->tail)
        return;
    self->spill =
        ewi_spill_open(&self->shared->spills, self->overflow_limit, true, on_spilled, self);
    if (kept->total)
        ewi_spill_append(self->spill, kept->data, kept->total);
    self->overflow_limit = 0;
}

/* Bulk output goes straight into the ring. Short output is copied, and so takes only its size. */
static ssize_t take_in(ewi_collector *self)
{
    size_t capacity;
    char *room = ewi_retained_room(&self->kept, &capacity);
    bool overwrites_unspilled =
        self->overflow_limit && self->kept.total == self->kept.head + self->kept.tail;
    bool direct = capacity >= sizeof self->shared->scratch && !self->error && !overwrites_unspilled;
    char *data = direct ? room : self->shared->scratch;
    ssize_t count =
        ewi_port_read(self->port, data, direct ? capacity : sizeof self->shared->scratch);
    if (count <= 0 || self->error)
        return count;
    spill_if_overflowing(self, (size_t)count);
    ewi_spill_append(self->spill, data, (size_t)count);
    if (direct) {
        self->kept.total += (size_t)count;
    } else if (!ewi_retained_append(&self->kept, data, (size_t)count)) {
        self->error = ENOMEM;
        ewi_spill_close(self->spill, false);
        self->spill = NULL;
    }
    return count;
}

static void on_readable(void *user);

static void review(ewi_collector *self)
{
    ewi_waiter_review(&self->readers, answer, self);
    if (self->ended)
        self->on_end(self->user);
}

static void collect(ewi_collector *self, size_t budget)
{
    ssize_t count = 1;
    for (size_t taken = 0; count > 0 && (taken <= budget || ewi_port_finished(self->port));) {
        count = take_in(self);
        taken += count > 0 ? (size_t)count : 0;
    }
    if (count > 0 || count == -EAGAIN) {
        ewi_port_await(self->port, EWI_READABLE, on_readable, self);
    } else {
        if (count < 0)
            self->error = (int)-count;
        self->ended = self->complete = true;
        ewi_port_shut(self->port);
    }
    ewi_spill_flush(self->spill);
    review(self);
}

/* While the spill file is behind, the output waits in its pipe. So a slow disk slows this one
 * program, and takes no memory. */
static void on_readable(void *user)
{
    ewi_collector *self = user;
    if (!ewi_spill_busy(self->spill))
        collect(self, TURN);
}

static void on_spilled(void *user)
{
    ewi_collector *self = user;
    review(self);
    if (!self->ended)
        collect(self, TURN);
}

void ewi_collector_start(ewi_collector *self, ewi_port *port, ew_channel channel,
                         const ew_spawn_args *args, ewi_collecting *shared, ewi_port_fn on_end,
                         void *user)
{
    *self = (ewi_collector){.port = port,
                            .shared = shared,
                            .kept = {.head = amount(args->head_bytes, DEFAULT_HEAD),
                                     .tail = amount(args->tail_bytes, DEFAULT_TAIL)},
                            .on_end = on_end,
                            .user = user,
                            .keep_spill = args->keep_spill};
    ewi_list_init(&self->readers);
    uint64_t limit = args->spill_bytes ? args->spill_bytes : DEFAULT_SPILL;
    if (channel == EW_STDERR) {
        self->kept.head = amount(args->stderr_head_bytes, self->kept.head);
        self->kept.tail = amount(args->stderr_tail_bytes, self->kept.tail);
        limit = args->stderr_spill_bytes ? args->stderr_spill_bytes : limit;
    }
    if (args->spill_overflow)
        self->overflow_limit = limit;
    else if (args->spill)
        self->spill = ewi_spill_open(&shared->spills, limit, false, on_spilled, self);
    ewi_spill_flush(self->spill);
    ewi_port_await(port, EWI_READABLE, on_readable, self);
}

void ewi_collector_complete(ewi_collector *self)
{
    if (!self->port || self->complete)
        return;
    self->complete = true;
    collect(self, ewi_port_backlog(self->port));
}

void ewi_collector_finish(ewi_collector *self)
{
    if (self->port && !self->ended)
        collect(self, 0);
}

void ewi_collector_free(ewi_collector *self)
{
    if (self->port)
        ewi_port_shut(self->port);
    ewi_spill_close(self->spill, self->keep_spill && self->spill_named);
    free(self->kept.data);
}
