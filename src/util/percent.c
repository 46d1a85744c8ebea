#include "util/percent.h"

#include <stdint.h>

static void put(char *out, size_t capacity, size_t *at, char byte)
{
    if (*at + 1 < capacity)
        out[*at] = byte;
    ++*at;
}

static size_t finish(char *out, size_t capacity, size_t length)
{
    if (capacity)
        out[length < capacity ? length : capacity - 1] = '\0';
    return length;
}

size_t ewi_percent_encode(const char *bytes, size_t length, bool (*plain)(unsigned char byte),
                          char *out, size_t capacity)
{
    static const char digits[] = "0123456789ABCDEF";
    size_t at = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (plain(byte)) {
            put(out, capacity, &at, bytes[i]);
            continue;
        }
        put(out, capacity, &at, '%');
        put(out, capacity, &at, digits[byte >> 4]);
        put(out, capacity, &at, digits[byte & 15]);
    }
    return finish(out, capacity, at);
}

static int hex_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    int lower = digit | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

size_t ewi_percent_decode(const char *text, size_t length, char *out, size_t capacity)
{
    size_t at = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] != '%') {
            put(out, capacity, &at, text[i]);
            continue;
        }
        if (length - i < 3 || hex_value(text[i + 1]) < 0 || hex_value(text[i + 2]) < 0) {
            finish(out, capacity, 0);
            return SIZE_MAX;
        }
        put(out, capacity, &at, (char)(hex_value(text[i + 1]) * 16 + hex_value(text[i + 2])));
        i += 2;
    }
    return finish(out, capacity, at);
}
