/* The finder's probes, with NEON, which every aarch64 processor has. */
#include "fs/search/finder.h"

#include <arm_neon.h>

enum {
    LANES = 16
};

/* Four bits for each lane that is not zero. */
static inline uint64_t lanes_set(uint8x16_t lanes)
{
    uint8x8_t narrowed = vshrn_n_u16(vreinterpretq_u16_u8(vtstq_u8(lanes, lanes)), 4);
    return vget_lane_u64(vreinterpret_u64_u8(narrowed), 0);
}

static inline uint8x16_t equal(const ewi_finder *finder, size_t probe, const unsigned char *at)
{
    return vceqq_u8(vld1q_u8(at + finder->offsets[probe]) | vdupq_n_u8(finder->masks[probe]),
                    vdupq_n_u8(finder->values[probe]));
}

static size_t skip_by_values(const ewi_finder *finder, const unsigned char *text, size_t at,
                             size_t end)
{
    for (; at + finder->offsets[2] + LANES <= end; at += LANES) {
        uint64_t passed = lanes_set(equal(finder, 0, text + at) & equal(finder, 1, text + at) &
                                    equal(finder, 2, text + at));
        if (passed)
            return at + (size_t)__builtin_ctzll(passed) / 4;
    }
    return at;
}

static inline uint8x16_t groups(const ewi_finder *finder, size_t probe, const unsigned char *at)
{
    uint8x16_t bytes = vld1q_u8(at + probe);
    return vqtbl1q_u8(vld1q_u8(finder->low[probe]), bytes & vdupq_n_u8(15)) &
           vqtbl1q_u8(vld1q_u8(finder->high[probe]), vshrq_n_u8(bytes, 4));
}

static size_t skip_by_groups(const ewi_finder *finder, const unsigned char *text, size_t at,
                             size_t end)
{
    for (; at + 2 + LANES <= end; at += LANES) {
        uint64_t passed = lanes_set(groups(finder, 0, text + at) & groups(finder, 1, text + at) &
                                    groups(finder, 2, text + at));
        if (passed)
            return at + (size_t)__builtin_ctzll(passed) / 4;
    }
    return at;
}

ewi_skip_fn ewi_finder_vectors(bool by_values)
{
    return by_values ? skip_by_values : skip_by_groups;
}
