/* Stands in for this folder in a build without jansson. */
#include <execworld/op.h>

const char *ew_op_json(ew_op *op)
{
    (void)op;
    return NULL;
}
