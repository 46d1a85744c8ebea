#include "fs/search/finder.h"

#include <string.h>

static double byte_frequency(unsigned byte)
{
    static const char letters[] = "etirsnaocdlupmfhgbvxkywzqj";
    unsigned small = byte | 0x20;
    if (small >= 'a' && small <= 'z') {
        double rank = (double)(strchr(letters, (int)small) - letters);
        return (byte == small ? 0.05 : 0.02) / (1 + rank * rank / 25);
    }
    if (byte >= 0x80)
        return byte >= 0xC0 ? 0.002 : 0.0005;
    if (byte == ' ' || byte == '_' || byte == '0' || byte == '\t' || byte == '\n')
        return byte == ' ' ? 0.15 : 0.035;
    return byte < ' ' ? 0.0001 : strchr("(),;.*-=/\"12", (int)byte) ? 0.01 : 0.004;
}

double ewi_set_frequency(const ewi_byte_set *set)
{
    double sum = 0;
    for (unsigned word = 0; word < 4; word++) {
        for (uint64_t left = set->bits[word]; left; left &= left - 1)
            sum += byte_frequency(64 * word + (unsigned)__builtin_ctzll(left));
    }
    return sum < 1 ? sum : 1;
}

/* Puts the anchor at the rarest neighbours, and returns how frequent they are. */
static double place_anchor(ewi_needle *needle)
{
    double best = 2;
    for (size_t at = 0; !at || at + EWI_PROBES <= needle->length; at++) {
        double frequency = 1;
        for (size_t i = at; i < at + EWI_PROBES && i < needle->length; i++)
            frequency *= ewi_set_frequency(needle->sets + i);
        if (frequency < best) {
            best = frequency;
            needle->anchor = at;
        }
    }
    return best;
}

/* Whether the set is one byte, or two that differ in one bit as the cases of a letter do. */
static bool as_value(const ewi_byte_set *set, uint8_t *mask, uint8_t *value)
{
    unsigned count = 0;
    unsigned any = 0;
    unsigned all = 0xFF;
    for (unsigned byte = 0; byte < 256; byte++) {
        if (ewi_set_has(set, (unsigned char)byte)) {
            count++;
            any |= byte;
            all &= byte;
        }
    }
    *mask = (uint8_t)(any ^ all);
    *value = (uint8_t)any;
    return count == 1 || (count == 2 && __builtin_popcount(*mask) == 1);
}

/* Probes a single needle by values at its rarest bytes, unless groups would pass far fewer. */
static bool choose_values(ewi_finder *finder, double by_groups)
{
    const ewi_needle *needle = finder->needles;
    uint32_t chosen = 0;
    double frequency = 1;
    for (size_t probe = 0; probe < EWI_PROBES; probe++) {
        uint32_t rarest = 0;
        double least = 1;
        for (size_t at = 0; at < needle->length; at++) {
            double each = ewi_set_frequency(needle->sets + at);
            if (!(chosen >> at & 1) && each < least &&
                as_value(needle->sets + at, finder->masks, finder->values)) {
                least = each;
                rarest = 1U << at;
            }
        }
        chosen |= rarest;
        frequency *= least;
    }
    if (!chosen || frequency > by_groups + 0.0001)
        return false;
    for (size_t probe = 0; probe < EWI_PROBES; probe++) {
        size_t at = finder->offsets[probe] = (size_t)__builtin_ctz(chosen);
        as_value(needle->sets + at, finder->masks + probe, finder->values + probe);
        if (chosen & (chosen - 1))
            chosen &= chosen - 1;
    }
    finder->needles->anchor = 0;
    return true;
}

void ewi_finder_prepare(ewi_finder *finder)
{
    double frequency = 0;
    for (size_t i = 0; i < finder->count; i++)
        frequency += place_anchor(finder->needles + i);
    for (size_t probe = 0; probe < EWI_PROBES; probe++)
        finder->offsets[probe] = probe;
    finder->skip = ewi_finder_vectors(finder->count == 1 && choose_values(finder, frequency));
    for (size_t i = 0; i < finder->count * EWI_PROBES; i++) {
        const ewi_needle *needle = finder->needles + i / EWI_PROBES;
        size_t probe = i % EWI_PROBES;
        size_t at = needle->anchor + finder->offsets[probe];
        uint8_t group = (uint8_t)(1U << i / EWI_PROBES % 8);
        for (unsigned byte = 0; byte < 256; byte++) {
            if (at < needle->length && !ewi_set_has(needle->sets + at, (unsigned char)byte))
                continue;
            finder->groups[probe][byte] |= group;
            finder->low[probe][byte & 15] |= group;
            finder->high[probe][byte >> 4] |= group;
        }
    }
}

static bool is_anchor(const ewi_finder *finder, const unsigned char *text, size_t start, size_t at,
                      size_t end)
{
    for (const ewi_needle *needle = finder->needles; needle < finder->needles + finder->count;
         needle++) {
        if (at - start < needle->anchor || end - at < needle->length - needle->anchor)
            continue;
        size_t same = 0;
        while (same < needle->length &&
               ewi_set_has(needle->sets + same, text[at - needle->anchor + same]))
            same++;
        if (same == needle->length)
            return true;
    }
    return false;
}

size_t ewi_finder_find(const ewi_finder *finder, const char *text, size_t at, size_t end)
{
    const unsigned char *bytes = (const unsigned char *)text;
    const size_t *offsets = finder->offsets;
    for (size_t start = at; at < end; at++) {
        if (finder->skip)
            at = finder->skip(finder, bytes, at, end);
        while (at + offsets[2] < end && !(finder->groups[0][bytes[at + offsets[0]]] &
                                          finder->groups[1][bytes[at + offsets[1]]] &
                                          finder->groups[2][bytes[at + offsets[2]]])) {
            /* Half a byte at a time, the vectors pass more than the groups do. */
            at = finder->skip && end - at > 128 ? finder->skip(finder, bytes, at + 1, end) : at + 1;
        }
        if (at < end && is_anchor(finder, bytes, start, at, end))
            return at;
    }
    return end;
}
