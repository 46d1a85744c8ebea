/* Looks for any of a few short strings, with vector instructions. Each place in such a needle is a
 * set of bytes, which covers both cases of a letter and classes such as [0-9]. */
#ifndef EWI_FS_SEARCH_FINDER_H
#define EWI_FS_SEARCH_FINDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    EWI_NEEDLE_BYTES = 16,
    EWI_MOST_NEEDLES = 48,
    EWI_PROBES = 3
};

typedef struct ewi_byte_set {
    uint64_t bits[4];
} ewi_byte_set;

static inline bool ewi_set_has(const ewi_byte_set *set, unsigned char byte)
{
    return set->bits[byte >> 6] >> (byte & 63) & 1;
}

static inline void ewi_set_add(ewi_byte_set *set, unsigned char byte)
{
    set->bits[byte >> 6] |= (uint64_t)1 << (byte & 63);
}

/* A guess at the share of a source tree's bytes that are in the set. */
double ewi_set_frequency(const ewi_byte_set *set);

typedef struct ewi_needle {
    size_t length; /* at least 1 */
    size_t anchor; /* the finder's own: where its probes start */
    ewi_byte_set sets[EWI_NEEDLE_BYTES];
} ewi_needle;

typedef struct ewi_finder ewi_finder;

/* Returns the first offset from `at` that passes the probes, or where too little text is left. */
typedef size_t (*ewi_skip_fn)(const ewi_finder *finder, const unsigned char *text, size_t at,
                              size_t end);

/* An offset passes if the bytes at three `offsets` from it could belong to one needle. Only there
 * are the needles compared in full. */
struct ewi_finder {
    size_t count;
    ewi_needle needles[EWI_MOST_NEEDLES];

    size_t offsets[EWI_PROBES]; /* in rising order */
    ewi_skip_fn skip;           /* or NULL */

    /* For each probe and byte, a bit for each of eight groups of needles. The vectors look up the
     * two halves of a byte apart. */
    uint8_t groups[EWI_PROBES][256];
    uint8_t low[EWI_PROBES][16];
    uint8_t high[EWI_PROBES][16];

    /* A single needle is quicker: a probe passes if its byte, with `masks` set, is `values`. */
    uint8_t masks[EWI_PROBES];
    uint8_t values[EWI_PROBES];
};

/* Completes a zeroed finder whose `count` and `needles` have been set. */
void ewi_finder_prepare(ewi_finder *finder);

/* An offset inside a needle that lies between `at` and `end`, and not past the end of the first
 * such needle; or `end` if there is none. */
size_t ewi_finder_find(const ewi_finder *finder, const char *text, size_t at, size_t end);

/* The best for this processor, by values or by groups; NULL if it has no suitable vectors. */
ewi_skip_fn ewi_finder_vectors(bool by_values);

#endif
