/* Seeded choices. EW_TEST_SEED picks another sequence. */
#ifndef FILES_RANDOM_H
#define FILES_RANDOM_H

#include <stdint.h>
#include <stdlib.h>

static inline uint64_t random_seed(void)
{
    const char *given = getenv("EW_TEST_SEED");
    return given ? strtoull(given, NULL, 10) : 1;
}

static inline size_t random_below(uint64_t *state, size_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 33) % bound;
}

#endif
