/* Stands in for params.c in a build without jansson. */
#include "call/caller.h"

ew_code ewi_params_decode(ew_op *scratch, const ewi_method *method, const char *params, void *args,
                          uint64_t *handle)
{
    (void)params, (void)args;
    *handle = 0;
    return ew_op_set_error(
        scratch, EW_UNSUPPORTED, 0,
        "%s: this libexecworld was built without jansson, so it takes no calls by name",
        method->type.name);
}
