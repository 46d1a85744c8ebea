/* Caps on the processes and the memory of the keeper's whole range, which it samples. */
#ifndef EWI_KEEPER_CAPS_H
#define EWI_KEEPER_CAPS_H

#include "keeper/protocol.h"

/* The cap that the range is past now, if any. A cap of 0 is none. */
ewi_cap ewi_caps_exceeded(uint64_t max_processes, uint64_t max_memory_bytes);

#endif
