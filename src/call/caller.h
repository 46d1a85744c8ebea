/* What the parts of calling by name share. A caller is guarded by its runtime's lock. */
#ifndef EWI_CALL_CALLER_H
#define EWI_CALL_CALLER_H

#include "call/methods.h"
#include "call/table.h"
#include "util/buffer.h"

#include <execworld/call.h>

/* A world or a handle that the caller holds. */
typedef struct ewi_held {
    ewi_numbered entry;
    ewi_kind kind;
    void *target;
    uint64_t control; /* of a process: the number of its control stream, or 0 */
} ewi_held;

struct ew_caller {
    ew_runtime *runtime;
    ew_world *world; /* for calls without a handle; may be NULL */
    ewi_table table;
    ewi_buffer schema;
};

/* The key of each slot under "handles". A tool's own handle has the name of its kind. */
const char *ewi_slot_name(ew_slot slot, ewi_kind kind);

/* Closes it and frees the entry. A world takes the handles that were opened in it along. */
void ewi_held_close(ew_caller *caller, ewi_held *held);

/* Frees the entry, and leaves its target open. */
void ewi_held_forget(ewi_held *held);

/* ---- params.c ---- */

/* Fills in `args`, which is full-sized, and `*handle`, which is 0 for none. Memory comes from
 * `scratch`, where a failure is recorded too. */
ew_code ewi_params_decode(ew_op *scratch, const ewi_method *method, const char *params, void *args,
                          uint64_t *handle);

/* ---- builtin.c ---- */

extern const ewi_method ewi_handle_close_method;

#endif
