#include "fs/text.h"

#include "util/lanes.h"
#include "util/utf8.h"

#include <stdint.h>
#include <string.h>

enum {
    STRIDE = 16 * EWI_LANES,
    FALSE_START = 64 /* what a comparison that fails costs beyond its bytes */
};

/* Most text is ASCII without a NUL, which one comparison for each vector shows. */
static size_t plain_length(const char *text, size_t length)
{
    size_t at = 0;
    for (; length - at >= STRIDE; at += STRIDE) {
        ewi_lanes plain = ~(ewi_lanes){0};
#pragma GCC unroll 16
        for (size_t i = 0; i < STRIDE; i += EWI_LANES)
            plain &= ewi_lanes_load(text + at + i) > 0;
        if (ewi_lanes_any(~plain))
            break;
    }
    return at;
}

size_t ewi_text_valid(const char *text, size_t length, bool allow_nul)
{
    size_t plain = plain_length(text, length);
    const char *nul = allow_nul ? NULL : memchr(text + plain, 0, length - plain);
    return plain + ewi_utf8_valid(text + plain, (nul ? (size_t)(nul - text) : length) - plain);
}

bool ewi_text_is_ascii(const char *text, size_t length)
{
    size_t at = plain_length(text, length);
    while (at < length && (unsigned char)text[at] < 0x80)
        at++;
    return at == length;
}

char ewi_text_newline(const char *text, size_t length)
{
    return !memchr(text, '\n', length) && memchr(text, '\r', length) ? '\r' : '\n';
}

size_t ewi_text_count(const char *text, size_t length, char byte)
{
    size_t count = 0;
    size_t at = 0;
    while (length - at >= EWI_LANES) {
        ewi_lanes sums = {0};
        for (int round = 0; round < INT8_MAX && length - at >= EWI_LANES; round++, at += EWI_LANES)
            sums -= ewi_lanes_equal(ewi_lanes_load(text + at), (uint8_t)byte);
        for (int lane = 0; lane < EWI_LANES; lane++)
            count += (size_t)sums[lane];
    }
    for (; at < length; at++)
        count += text[at] == byte;
    return count;
}

const char *ewi_text_find(const char *text, size_t length, const char *needle, size_t size)
{
    size_t at = 0;
    /* Few places have the first, middle and last bytes right. Where many do, memmem takes over,
     * which is slower as a rule but never quadratic. */
    for (size_t wasted = 0; length - at >= size + EWI_LANES && wasted <= at + 1024;
         at += EWI_LANES) {
        ewi_lanes maybe =
            ewi_lanes_equal(ewi_lanes_load(text + at), (uint8_t)needle[0]) &
            ewi_lanes_equal(ewi_lanes_load(text + at + size / 2), (uint8_t)needle[size / 2]) &
            ewi_lanes_equal(ewi_lanes_load(text + at + size - 1), (uint8_t)needle[size - 1]);
        if (!ewi_lanes_any(maybe))
            continue;
        for (size_t lane = 0; lane < EWI_LANES; lane++) {
            if (maybe[lane] && memcmp(text + at + lane, needle, size) == 0)
                return text + at + lane;
            wasted += maybe[lane] ? size + FALSE_START : 0;
        }
    }
    return memmem(text + at, length - at, needle, size);
}
