#include "fs/version.h"

#include "fs/hash_wide.h"

#include <stdalign.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(sizeof(ewi_hash) >= sizeof(XXH3_state_t) + alignof(XXH3_state_t), "hash state");

static XXH3_state_t *state_of(ewi_hash *hash)
{
    size_t skip = -(uintptr_t)hash->room % alignof(XXH3_state_t);
    return (XXH3_state_t *)(void *)(hash->room + skip);
}

static void put_hex(uint64_t value, char *out)
{
    for (int i = 15; i >= 0; i--, value >>= 4)
        out[i] = "0123456789abcdef"[value & 15];
    out[16] = '\0';
}

void ewi_hash_start(ewi_hash *hash)
{
    memset(hash, 0, sizeof *hash);
    XXH3_128bits_reset(state_of(hash));
}

void ewi_hash_add(ewi_hash *hash, const void *data, size_t length)
{
#ifdef __x86_64__
    if (ewi_hash_wide_usable()) {
        ewi_hash_wide_add(state_of(hash), data, length);
        return;
    }
#endif
    XXH3_128bits_update(state_of(hash), data, length);
}

void ewi_hash_version(ewi_hash *hash, char *version)
{
    XXH128_hash_t digest = XXH3_128bits_digest(state_of(hash));
    put_hex(digest.high64, version);
    put_hex(digest.low64, version + 16);
}

void ewi_content_version(const void *data, size_t length, char *version)
{
    ewi_hash hash;
    ewi_hash_start(&hash);
    ewi_hash_add(&hash, data, length);
    ewi_hash_version(&hash, version);
}

void ewi_stat_version(const struct stat *status, char *version)
{
    const uint64_t facts[] = {status->st_dev,
                              status->st_ino,
                              (uint64_t)status->st_size,
                              (uint64_t)status->st_mtim.tv_sec,
                              (uint64_t)status->st_mtim.tv_nsec,
                              (uint64_t)status->st_ctim.tv_sec,
                              (uint64_t)status->st_ctim.tv_nsec};
    put_hex(XXH3_64bits(facts, sizeof facts), version);
}

bool ewi_version_is_hash(const char *version)
{
    return strlen(version) == EWI_VERSION_SIZE - 1;
}

uint64_t ewi_hash_key(const void *data, size_t length, uint64_t seed)
{
    uint64_t key = XXH3_64bits_withSeed(data, length, seed);
    return key ? key : 1;
}
