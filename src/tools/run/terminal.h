/* What a terminal would do for a one-shot command: answer its queries, and render its output. */
#ifndef EWI_TOOLS_RUN_TERMINAL_H
#define EWI_TOOLS_RUN_TERMINAL_H

#include "util/buffer.h"

#include <execworld/provider.h>
#include <execworld/shell.h>

/* Zeroed does nothing. It must stay where it is once started. */
typedef struct ewi_answerer {
    ew_responder *responder;
    ew_process *terminal;
    ew_op *reading;
    ew_op *writing;
    ewi_buffer answers;                /* those that wait for `writing` */
    void (*out_of_memory)(void *user); /* it must stop the answerer */
    void *user;
} ewi_answerer;

/* Follows the collected output of `answerer->terminal`. False when out of memory. */
bool ewi_answerer_start(ewi_answerer *answerer, uint32_t rows, uint32_t columns);
void ewi_answerer_stop(ewi_answerer *answerer);

/* Replaces the data of `output` with rendered text in the op's memory. `rows` and `columns` are 0
 * where there was no terminal. False with a failure recorded in `op`. */
bool ewi_render_output(ew_op *op, ew_output *output, uint32_t rows, uint32_t columns);

#endif
