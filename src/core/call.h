/* An op that is about to start, and what on. */
#ifndef EWI_CORE_CALL_H
#define EWI_CORE_CALL_H

#include "core/method.h"

typedef struct ewi_start {
    ew_runtime *runtime;
    ew_world *world;
    ew_handle *handle;
    const ew_op_type *type;
    const ewi_method *method; /* NULL for a host's own op */
    ew_method function;       /* NULL for a provider's method */
    void *self;
} ewi_start;

/* Begins `op`, which holds its arguments, and runs its method. On the loop. */
void ewi_start_run(const ewi_start *request, ew_op *op, ew_cancel *cancel);

#endif
