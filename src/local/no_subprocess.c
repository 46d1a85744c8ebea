/* A world without this part reports every one of its methods as unsupported. */
#include "local/state.h"
const ew_subprocess_vtable ewi_subprocess_vtable = {.size = sizeof(ew_subprocess_vtable)};
ew_code ewi_subprocess_open(ewi_local *local, ew_op *op)
{
    (void)local;
    (void)op;
    return EW_OK;
}
void ewi_subprocess_close(ewi_local *local)
{
    (void)local;
}
void ewi_subprocess_shutdown(ewi_local *local, ew_op *op)
{
    (void)local;
    ew_op_settle(op);
}
