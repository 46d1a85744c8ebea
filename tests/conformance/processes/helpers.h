/* Shorthand for the tests of processes. */
#ifndef EWT_PROCESSES_HELPERS_H
#define EWT_PROCESSES_HELPERS_H

#include "harness.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* A grace that no test could sit out: whatever ends under it was not ended by SIGKILL. */
#define EWT_ENDLESS_GRACE 600000

/* The ew_spawn_args for a shell line, which comes first, and then any further fields. */
#define EWT_SH(...) EWT_SH_FIELDS(__VA_ARGS__, .reserved = 0)
#define EWT_SH_FIELDS(line, ...)                                                                   \
    EW_ARGS(ew_spawn_args, .argv = EWT_LIST("/bin/sh", "-c", line), __VA_ARGS__)

/* Spawns, and returns all of stdout once the process has exited with 0. */
const char *ewt_stdout_of(ewt *t, const ew_spawn_args *args);

/* Expects the spawn to fail without effect, and returns its message. */
const char *ewt_refusal(ewt *t, const ew_spawn_args *args, ew_code code);

const ew_output *ewt_collected(ewt *t, ew_process *process, const ew_output_args *args);

/* Waits until collected stdout holds `text`, and returns all of it. */
const char *ewt_await_output(ewt *t, ew_process *process, const char *text);

const ew_status *ewt_event(ewt *t, ew_process *process, ew_event event);
const ew_status *ewt_terminate(ewt *t, ew_process *process);

/* The number at the start of `text`. */
int32_t ewt_pid_in(const char *text);

/* The argv of a child that writes `count` bytes of a pattern, and a check of some of them. */
const char *const *ewt_pattern(ewt *t, size_t count);
void ewt_assert_pattern(const char *data, size_t length, uint64_t offset);

#endif
