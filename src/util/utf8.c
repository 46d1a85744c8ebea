#include "util/utf8.h"

#include <stdbool.h>

static bool continues(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

int ewi_utf8_decode(const char *text, size_t length, uint32_t *character)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (!length)
        return EWI_UTF8_INCOMPLETE;
    uint32_t lead = bytes[0];
    if (lead >= 0x80 && (lead < 0xC2 || lead > 0xF4))
        return EWI_UTF8_INVALID;
    size_t needed = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    uint32_t value = needed == 1 ? lead : lead & (0x7FU >> needed);
    /* The second byte's range is what rules out overlong forms, surrogates and too large values. */
    uint32_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    uint32_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    for (size_t i = 1; i < needed; i++, low = 0x80, high = 0xBF) {
        if (i == length)
            return EWI_UTF8_INCOMPLETE;
        if (bytes[i] < low || bytes[i] > high)
            return EWI_UTF8_INVALID;
        value = value << 6 | (bytes[i] & 0x3FU);
    }
    if (character)
        *character = value;
    return (int)needed;
}

size_t ewi_utf8_encode(uint32_t character, char *out)
{
    static const uint32_t leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t length = character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, character >>= 6)
        out[i] = (char)(0x80 | (character & 0x3F));
    out[0] = (char)(leads[length] | character);
    return length;
}

size_t ewi_utf8_whole(const char *text, size_t length)
{
    for (size_t back = 1; back <= 3 && back <= length; back++) {
        const char *start = text + length - back;
        if (!continues(*start))
            return ewi_utf8_decode(start, back, NULL) == EWI_UTF8_INCOMPLETE ? length - back
                                                                             : length;
    }
    return length;
}

size_t ewi_utf8_remainder(const char *text, size_t length)
{
    size_t count = 0;
    while (count < 3 && count < length && continues(text[count]))
        count++;
    return count;
}
