/* The check of UTF-8 blocks, with NEON, which every aarch64 processor has. */
#include "util/utf8_blocks.h"

#include <arm_neon.h>

enum {
    LANES = 16
};

static inline uint8x16_t faults_at(const uint8x16_t *tables, const uint8_t *at)
{
    uint8x16_t first = vld1q_u8(at - 1);
    uint8x16_t found = vqtbl1q_u8(tables[0], vshrq_n_u8(first, 4)) &
                       vqtbl1q_u8(tables[1], first & vdupq_n_u8(15)) &
                       vqtbl1q_u8(tables[2], vshrq_n_u8(vld1q_u8(at), 4));
    uint8x16_t late =
        vcgeq_u8(vld1q_u8(at - 2), vdupq_n_u8(0xE0)) | vcgeq_u8(vld1q_u8(at - 3), vdupq_n_u8(0xF0));
    return found ^ (late & vdupq_n_u8(EWI_UTF8_CONTINUED));
}

static size_t skip(const ewi_utf8_faults *faults, const char *text, size_t at, size_t length)
{
    const uint8x16_t tables[] = {vld1q_u8(faults->first_high), vld1q_u8(faults->first_low),
                                 vld1q_u8(faults->second_high)};
    for (; length - at >= EWI_UTF8_BLOCK; at += EWI_UTF8_BLOCK) {
        const uint8_t *a = (const uint8_t *)text + at, *b = a + LANES, *c = b + LANES,
                      *d = c + LANES;
        if (vmaxvq_u8(vld1q_u8(a - EWI_UTF8_BEHIND) | vld1q_u8(a) | vld1q_u8(b) | vld1q_u8(c) |
                      vld1q_u8(d)) < 0x80)
            continue;
        if (vmaxvq_u8(faults_at(tables, a) | faults_at(tables, b) | faults_at(tables, c) |
                      faults_at(tables, d)))
            break;
    }
    return at;
}

ewi_utf8_skip_fn ewi_utf8_vectors(void)
{
    return skip;
}
