/* Version tokens. One from a stat digests the file's identity, size and times. One from whole
 * content is a hash of that content and nothing else, and is twice as long. */
#ifndef EWI_FS_VERSION_H
#define EWI_FS_VERSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

/* With the NUL. */
enum {
    EWI_STAT_VERSION_SIZE = 17,
    EWI_VERSION_SIZE = 33
};

/* Room for xxHash's state at any alignment, so that its users need not include xxHash. It must not
 * move. */
typedef struct ewi_hash {
    unsigned char room[704];
} ewi_hash;

void ewi_hash_start(ewi_hash *hash);
void ewi_hash_add(ewi_hash *hash, const void *data, size_t length);
void ewi_hash_version(ewi_hash *hash, char *version);

/* Those three, for content that is all at hand. */
void ewi_content_version(const void *data, size_t length, char *version);

void ewi_stat_version(const struct stat *status, char *version);

bool ewi_version_is_hash(const char *version);

/* A quick hash for tables; never 0. */
uint64_t ewi_hash_key(const void *data, size_t length, uint64_t seed);

#endif
