/* The finder's probes, with AVX2 if the processor has it. */
#include "fs/search/finder.h"

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

enum {
    LANES = 32,
    STEP = 2 * LANES
};

AVX2 static inline __m256i load(const unsigned char *at)
{
    return _mm256_loadu_si256((const void *)at);
}

AVX2 static inline __m256i load_twice(const uint8_t *table)
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table));
}

/* A bit for each lane of the two that is not zero. */
AVX2 static inline uint64_t lanes_set(__m256i first, __m256i second)
{
    const __m256i zero = _mm256_setzero_si256();
    return ~((uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(first, zero)) |
             (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(second, zero)) << LANES);
}

AVX2 static inline __m256i equal(const unsigned char *at, __m256i mask, __m256i value)
{
    return _mm256_cmpeq_epi8(load(at) | mask, value);
}

AVX2 static size_t skip_by_values(const ewi_finder *finder, const unsigned char *text, size_t at,
                                  size_t end)
{
    const size_t a = finder->offsets[0], b = finder->offsets[1], c = finder->offsets[2];
    const __m256i mask_a = _mm256_set1_epi8((char)finder->masks[0]);
    const __m256i mask_b = _mm256_set1_epi8((char)finder->masks[1]);
    const __m256i mask_c = _mm256_set1_epi8((char)finder->masks[2]);
    const __m256i value_a = _mm256_set1_epi8((char)finder->values[0]);
    const __m256i value_b = _mm256_set1_epi8((char)finder->values[1]);
    const __m256i value_c = _mm256_set1_epi8((char)finder->values[2]);
    for (; at + c + STEP <= end; at += STEP) {
        const unsigned char *here = text + at;
        __m256i first = equal(here + a, mask_a, value_a) & equal(here + b, mask_b, value_b) &
                        equal(here + c, mask_c, value_c);
        here += LANES;
        __m256i second = equal(here + a, mask_a, value_a) & equal(here + b, mask_b, value_b) &
                         equal(here + c, mask_c, value_c);
        if (_mm256_movemask_epi8(first | second))
            return at + (size_t)__builtin_ctzll(lanes_set(first, second));
    }
    return at;
}

AVX2 static inline __m256i groups(const unsigned char *at, __m256i low, __m256i high)
{
    const __m256i half = _mm256_set1_epi8(15);
    __m256i bytes = load(at);
    return _mm256_shuffle_epi8(low, bytes & half) &
           _mm256_shuffle_epi8(high, _mm256_srli_epi16(bytes, 4) & half);
}

AVX2 static size_t skip_by_groups(const ewi_finder *finder, const unsigned char *text, size_t at,
                                  size_t end)
{
    const __m256i low_a = load_twice(finder->low[0]), high_a = load_twice(finder->high[0]);
    const __m256i low_b = load_twice(finder->low[1]), high_b = load_twice(finder->high[1]);
    const __m256i low_c = load_twice(finder->low[2]), high_c = load_twice(finder->high[2]);
    for (; at + 2 + STEP <= end; at += STEP) {
        const unsigned char *here = text + at;
        __m256i first = groups(here, low_a, high_a) & groups(here + 1, low_b, high_b) &
                        groups(here + 2, low_c, high_c);
        here += LANES;
        __m256i second = groups(here, low_a, high_a) & groups(here + 1, low_b, high_b) &
                         groups(here + 2, low_c, high_c);
        if (!_mm256_testz_si256(first | second, first | second))
            return at + (size_t)__builtin_ctzll(lanes_set(first, second));
    }
    return at;
}

ewi_skip_fn ewi_finder_vectors(bool by_values)
{
    if (!__builtin_cpu_supports("avx2"))
        return NULL;
    return by_values ? skip_by_values : skip_by_groups;
}
