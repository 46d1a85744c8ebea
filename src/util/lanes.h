/* The compilers' portable vectors, which become SSE2 or NEON. They are signed, so that every byte
 * from 0x80 up is below 0. A comparison gives -1 in each lane where it holds. */
#ifndef EWI_UTIL_LANES_H
#define EWI_UTIL_LANES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef int8_t ewi_lanes __attribute__((vector_size(16)));

enum {
    EWI_LANES = sizeof(ewi_lanes)
};

static inline ewi_lanes ewi_lanes_load(const char *at)
{
    ewi_lanes value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline bool ewi_lanes_any(ewi_lanes value)
{
    uint64_t halves[2];
    memcpy(halves, &value, sizeof halves);
    return (halves[0] | halves[1]) != 0;
}

static inline ewi_lanes ewi_lanes_equal(ewi_lanes value, uint8_t byte)
{
    return value == (int8_t)byte;
}

#endif
