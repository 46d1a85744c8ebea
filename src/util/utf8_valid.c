/* Finding the first fault in UTF-8. Vectors pass over the blocks that have none, and the decoder
 * takes both ends. */
#include "util/lanes.h"
#include "util/utf8.h"
#include "util/utf8_blocks.h"

/* What can be wrong with a pair of bytes. */
enum {
    CUT = 1,        /* a lead byte, and no continuation */
    STRAY = 2,      /* ASCII, and a continuation */
    OVERLONG_2 = 4, /* C0 or C1, and a continuation */
    OVERLONG_3 = 8, /* E0, and 80 to 9F */
    SURROGATE = 16, /* ED, and A0 to BF */
    BAD_80 = 32,    /* F0 or F5 and up, and 80 to 8F */
    TOO_LARGE = 64, /* F4 and up, and 90 to BF */

    ANY = CUT | STRAY | EWI_UTF8_CONTINUED, /* the first byte's low half has no say in these */
    PAST_F4 = ANY | BAD_80 | TOO_LARGE,
    FOLLOWS = STRAY | OVERLONG_2 | EWI_UTF8_CONTINUED /* any continuation can end these */
};

static const ewi_utf8_faults faults = {
    .first_high = {STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, EWI_UTF8_CONTINUED,
                   EWI_UTF8_CONTINUED, EWI_UTF8_CONTINUED, EWI_UTF8_CONTINUED, CUT | OVERLONG_2,
                   CUT, CUT | OVERLONG_3 | SURROGATE, CUT | BAD_80 | TOO_LARGE},
    .first_low = {ANY | OVERLONG_2 | OVERLONG_3 | BAD_80, ANY | OVERLONG_2, ANY, ANY,
                  ANY | TOO_LARGE, PAST_F4, PAST_F4, PAST_F4, PAST_F4, PAST_F4, PAST_F4, PAST_F4,
                  PAST_F4, PAST_F4 | SURROGATE, PAST_F4, PAST_F4},
    .second_high = {CUT, CUT, CUT, CUT, CUT, CUT, CUT, CUT, FOLLOWS | OVERLONG_3 | BAD_80,
                    FOLLOWS | OVERLONG_3 | TOO_LARGE, FOLLOWS | SURROGATE | TOO_LARGE,
                    FOLLOWS | SURROGATE | TOO_LARGE, CUT, CUT, CUT, CUT}};

/* For `byte` from 0x80 up: the lanes that, unsigned, are greater. */
static inline ewi_lanes above(ewi_lanes value, uint8_t byte)
{
    return (value ^ INT8_MIN) > (int8_t)(byte - 0x80);
}

/* The lanes whose byte cannot follow the three before it. */
static inline ewi_lanes misplaced(const char *at)
{
    ewi_lanes here = ewi_lanes_load(at);
    ewi_lanes before = ewi_lanes_load(at - 1);
    ewi_lanes wanted = above(before, 0xBF) | above(ewi_lanes_load(at - 2), 0xDF) |
                       above(ewi_lanes_load(at - 3), 0xEF);
    ewi_lanes wrong = wanted ^ (here < (int8_t)(uint8_t)0xC0);
    ewi_lanes from_a0 = above(here, 0x9F);
    ewi_lanes from_90 = above(here, 0x8F);
    wrong |= ewi_lanes_equal(here | 1, 0xC1) | above(here, 0xF4);
    wrong |= (ewi_lanes_equal(before, 0xE0) & ~from_a0) | (ewi_lanes_equal(before, 0xED) & from_a0);
    wrong |= (ewi_lanes_equal(before, 0xF0) & ~from_90) | (ewi_lanes_equal(before, 0xF4) & from_90);
    return wrong;
}

/* As an ewi_utf8_skip_fn, but with smaller blocks. */
static size_t skip_by_comparing(const char *text, size_t at, size_t length)
{
    for (; length - at >= EWI_LANES; at += EWI_LANES) {
        ewi_lanes seen = ewi_lanes_load(text + at - EWI_UTF8_BEHIND) | ewi_lanes_load(text + at);
        if (ewi_lanes_any(seen < 0) && ewi_lanes_any(misplaced(text + at)))
            break;
    }
    return at;
}

/* Goes one character at a time from `at` until `goal` is reached or passed. */
static size_t step_to(const char *text, size_t length, size_t at, size_t goal)
{
    while (at < goal) {
        int taken = text[at] & 0x80 ? ewi_utf8_decode(text + at, length - at, NULL) : 1;
        if (taken <= 0)
            break;
        at += (size_t)taken;
    }
    return at;
}

/* The start of the character that holds the byte before `at`. The tables find fault with a bad lead
 * byte only at the byte after it, so that character is not yet known to be valid. */
static size_t last_start(const char *text, size_t at)
{
    do
        at--;
    while (((unsigned char)text[at] & 0xC0) == 0x80);
    return at;
}

size_t ewi_utf8_valid(const char *text, size_t length)
{
    size_t at = step_to(text, length, 0, length < EWI_UTF8_BEHIND ? length : EWI_UTF8_BEHIND);
    if (at < EWI_UTF8_BEHIND)
        return at;
    ewi_utf8_skip_fn skip = length - at >= EWI_UTF8_BLOCK ? ewi_utf8_vectors() : NULL;
    at = skip ? skip(&faults, text, at, length) : skip_by_comparing(text, at, length);
    return step_to(text, length, last_start(text, at), length);
}
