/* A provider's method, described once. Every call of one goes through the two functions here. */
#ifndef EWI_CORE_METHOD_H
#define EWI_CORE_METHOD_H

#include <execworld/provider.h>

typedef enum ewi_target {
    EWI_TARGET_FS,
    EWI_TARGET_SUBPROCESS,
    EWI_TARGET_HANDLE
} ewi_target;

typedef struct ewi_method {
    ew_op_type type;
    ewi_target target;
    uint32_t vtable_offset;
    uint32_t slots; /* a bit for each ew_slot whose handles have this method */
} ewi_method;

ew_op *ewi_call_world(ew_world *world, const ewi_method *method, const void *args,
                      ew_cancel *cancel);
ew_op *ewi_call_handle(ew_handle *handle, const ewi_method *method, const void *args,
                       ew_cancel *cancel);

/* NULL for an op of a consumer's own. */
const ewi_method *ewi_op_method(const ew_op *op);

#endif
