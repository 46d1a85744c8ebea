/* The check of UTF-8 blocks, with AVX-512 or AVX2 if the processor has it. */
#include "util/utf8_blocks.h"

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define AVX512 __attribute__((target("avx512bw")))

enum {
    LANES = 32
};

typedef struct tables {
    __m256i first_high;
    __m256i first_low;
    __m256i second_high;
} tables;

AVX2 static inline __m256i load(const char *at)
{
    return _mm256_loadu_si256((const void *)at);
}

AVX2 static inline __m256i load_twice(const uint8_t *table)
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table));
}

/* Sets the top bit of each lane that is at least `least`. */
AVX2 static inline __m256i at_least(__m256i bytes, uint8_t least)
{
    return _mm256_subs_epu8(bytes, _mm256_set1_epi8((char)(least - 0x80)));
}

AVX2 static inline __m256i faults_at(const tables *t, const char *at)
{
    const __m256i half = _mm256_set1_epi8(15);
    __m256i first = load(at - 1);
    __m256i found = _mm256_shuffle_epi8(t->first_high, _mm256_srli_epi16(first, 4) & half) &
                    _mm256_shuffle_epi8(t->first_low, first & half) &
                    _mm256_shuffle_epi8(t->second_high, _mm256_srli_epi16(load(at), 4) & half);
    __m256i late = at_least(load(at - 2), 0xE0) | at_least(load(at - 3), 0xF0);
    return found ^ (late & _mm256_set1_epi8((char)EWI_UTF8_CONTINUED));
}

AVX2 static size_t skip(const ewi_utf8_faults *faults, const char *text, size_t at, size_t length)
{
    const tables t = {load_twice(faults->first_high), load_twice(faults->first_low),
                      load_twice(faults->second_high)};
    for (; length - at >= EWI_UTF8_BLOCK; at += EWI_UTF8_BLOCK) {
        const char *block = text + at;
        if (!_mm256_movemask_epi8(load(block - EWI_UTF8_BEHIND) | load(block) |
                                  load(block + LANES)))
            continue;
        __m256i found = faults_at(&t, block) | faults_at(&t, block + LANES);
        if (!_mm256_testz_si256(found, found))
            break;
    }
    return at;
}

/* ---- The same, twice as wide ---- */

AVX512 static inline __m512i look_up(const uint8_t *table, __m512i indexes)
{
    return _mm512_shuffle_epi8(_mm512_broadcast_i32x4(_mm_loadu_si128((const void *)table)),
                               indexes & _mm512_set1_epi8(15));
}

AVX512 static inline __m512i wide_at_least(const char *at, uint8_t least)
{
    return _mm512_subs_epu8(_mm512_loadu_si512(at), _mm512_set1_epi8((char)(least - 0x80)));
}

AVX512 static inline __m512i wide_faults_at(const ewi_utf8_faults *faults, const char *at)
{
    __m512i first = _mm512_loadu_si512(at - 1);
    __m512i found = look_up(faults->first_high, _mm512_srli_epi16(first, 4)) &
                    look_up(faults->first_low, first) &
                    look_up(faults->second_high, _mm512_srli_epi16(_mm512_loadu_si512(at), 4));
    __m512i late = wide_at_least(at - 2, 0xE0) | wide_at_least(at - 3, 0xF0);
    return found ^ (late & _mm512_set1_epi8((char)EWI_UTF8_CONTINUED));
}

/* It takes two blocks at a time, and leaves the last of them, and any with a fault, to `skip`. */
AVX512 static size_t skip_wide(const ewi_utf8_faults *faults, const char *text, size_t at,
                               size_t length)
{
    const size_t stride = (size_t)2 * EWI_UTF8_BLOCK;
    for (; length - at >= stride; at += stride) {
        __m512i found =
            wide_faults_at(faults, text + at) | wide_faults_at(faults, text + at + EWI_UTF8_BLOCK);
        if (_mm512_test_epi8_mask(found, found))
            break;
    }
    return skip(faults, text, at, length);
}

ewi_utf8_skip_fn ewi_utf8_vectors(void)
{
    if (__builtin_cpu_supports("avx512bw"))
        return skip_wide;
    return __builtin_cpu_supports("avx2") ? skip : NULL;
}
