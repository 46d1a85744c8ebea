/* A world without this part reports every one of its methods as unsupported. */
#include "local/state.h"
const ew_fs_vtable ewi_fs_vtable = {.size = sizeof(ew_fs_vtable)};
ew_code ewi_fs_open(ewi_local *local, ew_op *op)
{
    (void)local;
    (void)op;
    return EW_OK;
}
void ewi_fs_close(ewi_local *local)
{
    (void)local;
}
