/* The local provider's methods for fs_search.h. */
#ifndef EWI_FS_SEARCH_METHODS_H
#define EWI_FS_SEARCH_METHODS_H

#include <execworld/provider.h>

#include <stdbool.h>

extern const bool ewi_fs_can_search;

void ewi_fs_find(void *local, ew_op *op);
void ewi_fs_search(void *local, ew_op *op);

#endif
