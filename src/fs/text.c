#include "fs/text.h"

#include "util/utf8.h"

#include <stdint.h>
#include <string.h>

/* The compilers' portable vectors, which become SSE2 or NEON. Signed, so that every byte from 0x80
 * up is below 0. A comparison gives -1 in each lane where it holds. */
typedef int8_t lanes __attribute__((vector_size(16)));

enum {
    LANES = sizeof(lanes),
    BLOCK = 4 * LANES,
    STRIDE = 16 * LANES,
    BEHIND = 3 /* how far back a lead byte can be */
};

static inline lanes load(const char *at)
{
    lanes value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline bool any(lanes value)
{
    uint64_t halves[2];
    memcpy(halves, &value, sizeof halves);
    return (halves[0] | halves[1]) != 0;
}

static inline bool block_is_ascii(const char *at)
{
    return !any((load(at) | load(at + LANES) | load(at + BLOCK / 2) | load(at + BLOCK - LANES)) <
                0);
}

static inline lanes is(lanes value, uint8_t byte)
{
    return value == (int8_t)byte;
}

/* For `byte` from 0x80 up: the lanes that, unsigned, are greater. */
static inline lanes above(lanes value, uint8_t byte)
{
    return (value ^ INT8_MIN) > (int8_t)(byte - 0x80);
}

/* The lanes whose byte cannot follow the three before it. */
static inline lanes misplaced(const char *at)
{
    lanes here = load(at);
    lanes before = load(at - 1);
    lanes wanted = above(before, 0xBF) | above(load(at - 2), 0xDF) | above(load(at - 3), 0xEF);
    lanes wrong = wanted ^ (here < (int8_t)(uint8_t)0xC0);
    lanes from_a0 = above(here, 0x9F);
    lanes from_90 = above(here, 0x8F);
    wrong |= is(here | 1, 0xC1) | above(here, 0xF4);
    wrong |= (is(before, 0xE0) & ~from_a0) | (is(before, 0xED) & from_a0);
    return wrong | (is(before, 0xF0) & ~from_90) | (is(before, 0xF4) & from_90);
}

static inline bool block_is_valid(const char *at)
{
    if (block_is_ascii(at) && !any(load(at - BEHIND) < 0))
        return true;
    return !any(misplaced(at) | misplaced(at + LANES) | misplaced(at + BLOCK / 2) |
                misplaced(at + BLOCK - LANES));
}

/* Most text is ASCII without a NUL, which one comparison for each vector shows. */
static size_t plain_length(const char *text, size_t length)
{
    size_t at = 0;
    for (; length - at >= STRIDE; at += STRIDE) {
        lanes plain = ~(lanes){0};
#pragma GCC unroll 16
        for (size_t i = 0; i < STRIDE; i += LANES)
            plain &= load(text + at + i) > 0;
        if (any(~plain))
            break;
    }
    return at;
}

/* Goes one character at a time from `at` until `goal` is reached or passed. */
static size_t step_to(const char *text, size_t length, size_t at, size_t goal)
{
    int taken;
    while (at < goal && (taken = ewi_utf8_decode(text + at, length - at, NULL)) > 0)
        at += (size_t)taken;
    return at;
}

static size_t valid_length(const char *text, size_t length, bool allow_nul)
{
    const char *nul = allow_nul ? NULL : memchr(text, 0, length);
    if (nul)
        length = (size_t)(nul - text);
    size_t at = step_to(text, length, 0, BEHIND);
    if (at < BEHIND)
        return at;
    while (length - at >= BLOCK && block_is_valid(text + at))
        at += BLOCK;
    return step_to(text, length, ewi_utf8_whole(text, at), length);
}

size_t ewi_text_valid(const char *text, size_t length, bool allow_nul)
{
    size_t plain = plain_length(text, length);
    return plain + valid_length(text + plain, length - plain, allow_nul);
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
    while (length - at >= LANES) {
        lanes sums = {0};
        for (int round = 0; round < INT8_MAX && length - at >= LANES; round++, at += LANES)
            sums -= is(load(text + at), (uint8_t)byte);
        for (int lane = 0; lane < LANES; lane++)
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
    for (size_t wasted = 0; length - at >= size + LANES && wasted <= at + 1024; at += LANES) {
        lanes maybe = is(load(text + at), (uint8_t)needle[0]) &
                      is(load(text + at + size / 2), (uint8_t)needle[size / 2]) &
                      is(load(text + at + size - 1), (uint8_t)needle[size - 1]);
        if (!any(maybe))
            continue;
        for (size_t lane = 0; lane < LANES; lane++) {
            if (maybe[lane] && memcmp(text + at + lane, needle, size) == 0)
                return text + at + lane;
            wasted += maybe[lane] ? size + BLOCK : 0;
        }
    }
    return memmem(text + at, length - at, needle, size);
}
