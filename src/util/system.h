/* What any layer may ask of the system, and POSIX has no call for. */
#ifndef EWI_UTIL_SYSTEM_H
#define EWI_UTIL_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* Up to 256 bytes for a name that must not be guessed. Early in a boot they may be too weak for a
 * key. False, with errno, on failure. */
bool ewi_random(void *bytes, size_t length);

/* No two live threads of the machine have the same. */
uint64_t ewi_thread_number(void);

/* How many this process may run on. */
size_t ewi_processor_count(void);

/* It goes on while the machine is suspended. */
time_t ewi_seconds_since_boot(void);

/* The lowest address that the calling thread's stack can grow to, and its size from there. Both are
 * left alone if that is not known. */
void ewi_stack_bounds(void **low, size_t *size);

#endif
