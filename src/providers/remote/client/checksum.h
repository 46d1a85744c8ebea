/* The sums that a far side can check a file by, with nothing installed. */
#ifndef EWI_PROVIDERS_REMOTE_CLIENT_CHECKSUM_H
#define EWI_PROVIDERS_REMOTE_CLIENT_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

enum {
    EWI_SHA256_TEXT = 65
};

/* As sha256sum prints it, with a NUL. */
void ewi_sha256(const uint8_t *data, size_t length, char text[EWI_SHA256_TEXT]);

/* The CRC that POSIX defines for cksum. */
uint32_t ewi_cksum(const uint8_t *data, size_t length);

#endif
