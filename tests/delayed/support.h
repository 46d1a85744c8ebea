/* What the tests of the delayed provider share. */
#ifndef DELAYED_TEST_SUPPORT_H
#define DELAYED_TEST_SUPPORT_H

#include "harness.h"

#define BOTH_POINTS (EW_HOLD_BEFORE | EW_HOLD_AFTER)

/* The fixture keeps the ops that these start. */
ew_op *start_write(ewt *t, ew_world *world, const char *name);
ew_op *start_typing(ewt *t, ew_process *terminal, const char *text);

/* Starts a program that ignores SIGTERM and leaves its pid in the FIFO that read_pid reads. */
ew_op *start_stubborn(ewt *t, ew_world *world);
int32_t read_pid(ewt *t);

/* Runs a line in `world`, with streams for stdin and stdout; or on a terminal, collected. */
ew_process *open_piped(ewt *t, ew_world *world, const char *line);
ew_process *open_terminal(ewt *t, ew_world *world, const char *line);

void hold(ew_world *world, const char *name, uint32_t points);
void release_next(ewt *t, ew_world *world, const char *name, ew_hold point);
const ew_held_list *held(ewt *t, ew_world *world, const char *name, size_t at_least);

void assert_outcome(ewt *t, ew_op *op, ew_code code, ew_effect effect);

#endif
