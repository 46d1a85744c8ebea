/* A quicker way to feed an XXH3 state, on those x86-64 processors that have it. */
#ifndef EWI_FS_HASH_WIDE_H
#define EWI_FS_HASH_WIDE_H

#include <stdbool.h>
#include <stddef.h>

bool ewi_hash_wide_usable(void);
void ewi_hash_wide_add(void *state, const void *data, size_t length);

#endif
