/* xxHash once more, for processors with AVX2. The state and the result are the same. */
#include "fs/hash_wide.h"

#include <immintrin.h>
#include <stdlib.h>
#include <string.h>

bool ewi_hash_wide_usable(void)
{
    return __builtin_cpu_supports("avx2");
}

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC target("avx2")
#endif

#define XXH_INLINE_ALL
#define XXH_VECTOR XXH_AVX2
#include <xxhash.h>

void ewi_hash_wide_add(void *state, const void *data, size_t length)
{
    XXH3_128bits_update(state, data, length);
}

#ifdef __clang__
#pragma clang attribute pop
#endif
