#include "util/base64.h"

#include <stdint.h>
#include <string.h>

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

bool ewi_base64_encode(ewi_buffer *out, const void *data, size_t length)
{
    const unsigned char *bytes = data;
    if (!ewi_buffer_reserve(out, (length + 2) / 3 * 4))
        return false;
    char *to = out->data + out->length;
    for (size_t at = 0; at < length; at += 3, to += 4) {
        size_t count = length - at < 3 ? length - at : 3;
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < count ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            to[i] = (char)(i <= count ? alphabet[group >> (18 - 6 * i) & 63] : '=');
    }
    *to = '\0';
    out->length = (size_t)(to - out->data);
    return true;
}

size_t ewi_base64_decode(const char *text, size_t length, char *out)
{
    for (int padding = 0; padding < 2 && length && text[length - 1] == '='; padding++)
        length--;
    size_t count = 0;
    uint32_t bits = 0;
    for (size_t at = 0; at < length; at++) {
        const char *digit = memchr(alphabet, text[at], sizeof alphabet - 1);
        if (!digit)
            return SIZE_MAX;
        bits = bits << 6 | (uint32_t)(digit - alphabet);
        if (at % 4)
            out[count++] = (char)(bits >> (6 - 2 * (at % 4)) & 0xFF);
    }
    return length % 4 == 1 ? SIZE_MAX : count;
}
