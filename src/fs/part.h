/* Opening and closing the file half of a local world. */
#ifndef EWI_FS_PART_H
#define EWI_FS_PART_H

#include "machine/state.h"

ew_code ewi_fs_open(ewi_local *local, ew_op *op);
void ewi_fs_close(ewi_local *local);
extern const ew_fs_vtable ewi_fs_vtable;

#endif
