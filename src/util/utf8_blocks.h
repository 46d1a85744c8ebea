/* Checking UTF-8 a block at a time, by the method of Keiser and Lemire. Most faults show in a pair
 * of bytes. Three of the pair's half-bytes each look up the faults that they could be part of, and
 * a fault is there if all three agree. */
#ifndef EWI_UTIL_UTF8_BLOCKS_H
#define EWI_UTIL_UTF8_BLOCKS_H

#include <stddef.h>
#include <stdint.h>

enum {
    EWI_UTF8_BLOCK = 64,
    EWI_UTF8_BEHIND = 3, /* how far back a lead byte can be */

    /* Two continuation bytes in a row. That must be so exactly where the second is the third or
     * fourth byte of a character. */
    EWI_UTF8_CONTINUED = 0x80
};

typedef struct ewi_utf8_faults {
    uint8_t first_high[16];
    uint8_t first_low[16];
    uint8_t second_high[16];
} ewi_utf8_faults;

/* Returns the offset of the first block from `at` on that has a fault or is not all there. A
 * character may be cut at that offset. It reads EWI_UTF8_BEHIND bytes before `at`. */
typedef size_t (*ewi_utf8_skip_fn)(const ewi_utf8_faults *faults, const char *text, size_t at,
                                   size_t length);

/* NULL if this processor cannot look up a vector in a table. */
ewi_utf8_skip_fn ewi_utf8_vectors(void);

#endif
