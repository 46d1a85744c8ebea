/* What the files of src/pty share. */
#ifndef EWI_PTY_STATE_H
#define EWI_PTY_STATE_H

#include "machine/sampler.h"
#include "pty/device.h"
#include "pty/line.h"
#include "pty/terminal.h"
#include "util/list.h"

#include <execworld/stream.h>
#include <execworld/terminal.h>

enum {
    EWI_NS_PER_MS = 1000000
};

struct ewi_terminal {
    ewi_pty pty;
    pid_t keeper;
    pid_t root; /* also the session's id */
    const uint64_t *output_read;
    ewi_list queue; /* ewi_terminal_request, in the order issued; only a write ever stays first */
    ewi_list input_waits; /* ewi_terminal_request */
    ewi_list kills;       /* the same */
    ewi_line line;
    uint64_t typed_at;      /* uv_hrtime of the last byte that went in */
    ewi_pty_watcher *reads; /* only while a write is held up */
    ew_runtime *runtime;
    ewi_sample reminder; /* only between the hang-up and the end */
    uint64_t hung_up_at;
    bool ended; /* to callers; the PTY may still be open */
};

/* Does what can be done now. True once the outcome is recorded in `op`. */
typedef bool (*ewi_step)(ewi_terminal *terminal, ew_op *op);

/* One pending operation, kept in its op's memory. */
typedef struct ewi_terminal_request {
    ewi_list link;
    ewi_terminal *terminal;
    ew_op *op;
    ewi_step step;
    uint64_t issued_at;
    ewi_sample sample;
    bool overtakes; /* it passes a write that nobody reads */
} ewi_terminal_request;

/* ---- queue.c ---- */

/* A request that is in no list yet, or NULL when `op` has been failed instead. */
ewi_terminal_request *ewi_request_new(ewi_terminal *terminal, ew_op *op);
void ewi_request_settle(ewi_terminal_request *request);

void ewi_queue_add(ewi_terminal *terminal, ew_op *op, ewi_step step, bool overtakes);

/* For a step that cannot go on. Each has it run again when a program next reads: the first also
 * from time to time. */
void ewi_queue_retry_soon(ewi_terminal *terminal, ew_op *op);
void ewi_queue_retry_on_read(ewi_terminal *terminal, ew_op *op);

/* ---- inspect.c ---- */

/* Input went in, so whoever waits for the next input wait should look soon. */
void ewi_input_waits_hasten(ewi_terminal *terminal);

#endif
