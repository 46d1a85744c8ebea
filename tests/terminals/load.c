/* Many terminals at once. */
#include "helpers.h"

#include <string.h>

enum {
    TERMINALS = 1000,
    AT_ONCE = 20,
    BYTES = 64 * 1024
};

typedef struct load {
    ewt *t;
    const char *expected;
    size_t started;
    size_t intact;
    size_t idle_lanes;
} load;

/* Runs one terminal after another. */
typedef struct lane {
    load *all;
    ew_process *terminal;
    ew_stream *output;
    size_t received;
} lane;

static void on_open(ew_op *op, void *user);

static void start_next(lane *self)
{
    load *all = self->all;
    ew_stream_close(self->output);
    ew_process_close(self->terminal);
    *self = (lane){.all = all};
    if (all->started == TERMINALS) {
        all->idle_lanes++;
        return;
    }
    all->started++;
    ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("/bin/cat", "text"), .cwd = all->t->dir);
    ew_op_then(ew_terminal_open(all->t->world, args, NULL), on_open, self);
}

static void on_read(ew_op *op, void *user)
{
    lane *self = user;
    const ew_chunk *chunk = ew_op_chunk(op);
    bool right = ew_op_code(op) == EW_OK && chunk->length <= BYTES - self->received &&
                 (chunk->eof ||
                  memcmp(chunk->data, self->all->expected + self->received, chunk->length) == 0);
    self->received += chunk->length;
    if (right && !chunk->eof) {
        ew_op_then(ew_stream_read(self->output, 0, NULL), on_read, self);
        return;
    }
    self->all->intact += right && self->received == BYTES;
    start_next(self);
}

static void on_open(ew_op *op, void *user)
{
    lane *self = user;
    self->terminal = ew_op_take_process(op);
    if (!self->terminal) {
        print_error("%s\n", ew_op_message(op));
        start_next(self);
        return;
    }
    self->output = ew_process_take_stream(self->terminal, EW_STDOUT);
    ew_op_then(ew_stream_read(self->output, 0, NULL), on_read, self);
}

static void a_thousand_terminals_lose_not_a_byte(void **state)
{
    ewt *t = *state;
    char *text = ewt_alloc(t, BYTES);
    for (size_t i = 0; i < BYTES; i++)
        text[i] = (char)('!' + (i + i / 89) % 89);
    ewt_put_bytes(t, "text", text, BYTES);

    load *all = ewt_alloc(t, sizeof *all);
    *all = (load){.t = t, .expected = text};
    lane *lanes = ewt_alloc(t, AT_ONCE * sizeof *lanes);
    for (size_t i = 0; i < AT_ONCE; i++) {
        lanes[i].all = all;
        start_next(&lanes[i]);
    }
    ewt_until_count(t, &all->idle_lanes, AT_ONCE);
    assert_int_equal(all->intact, TERMINALS);
}

EWT_MAIN(EWT_TEST(a_thousand_terminals_lose_not_a_byte))
