#include "util/json_text.h"

#include "util/utf8.h"

#include <ctype.h>
#include <string.h>

enum {
    REPLACEMENT = 0xFFFD,
    ESCAPE_MAX = 6,    /* bytes of JSON for one character */
    ESCAPE_STEP = 4096 /* bytes for which room is made at once */
};

/* Each skip_ function gives where its part ends, or NULL if it is malformed, and passes NULL on. */

static const char *skip_space(const char *at, const char *end)
{
    while (at && at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

static const char *skip_word(const char *at, const char *end, const char *word)
{
    size_t length = strlen(word);
    return at && (size_t)(end - at) >= length && !memcmp(at, word, length) ? at + length : NULL;
}

static bool next_is(const char *at, const char *end, const char *characters)
{
    return at && at < end && *at && strchr(characters, *at);
}

static const char *skip_digits(const char *at, const char *end)
{
    const char *start = at;
    while (at && at < end && *at >= '0' && *at <= '9')
        at++;
    return at != start ? at : NULL;
}

static const char *skip_number(const char *at, const char *end)
{
    at += next_is(at, end, "-");
    at = next_is(at, end, "0") ? at + 1 : skip_digits(at, end);
    if (next_is(at, end, "."))
        at = skip_digits(at + 1, end);
    if (next_is(at, end, "eE"))
        at = skip_digits(at + 1 + next_is(at + 1, end, "+-"), end);
    return at;
}

static const char *skip_escape(const char *at, const char *end)
{
    if (at == end || *at != 'u')
        return next_is(at, end, "\"\\/bfnrt") ? at + 1 : NULL;
    for (int i = 1; i <= 4; i++)
        if (at + i == end || !isxdigit((unsigned char)at[i]))
            return NULL;
    return at + 5;
}

static const char *skip_string(const char *at, const char *end)
{
    at = skip_word(at, end, "\"");
    while (at && at < end && (unsigned char)*at >= ' ') {
        if (*at == '"')
            return at + 1;
        at = *at == '\\' ? skip_escape(at + 1, end) : at + 1;
    }
    return NULL;
}

static const char *skip_scalar(const char *at, const char *end)
{
    switch (*at) {
    case '"':
        return skip_string(at, end);
    case 't':
        return skip_word(at, end, "true");
    case 'f':
        return skip_word(at, end, "false");
    case 'n':
        return skip_word(at, end, "null");
    default:
        return skip_number(at, end);
    }
}

static const char *skip_key(const char *at, const char *end)
{
    return skip_word(skip_space(skip_string(skip_space(at, end), end), end), end, ":");
}

/* A loop with a stack of its own, because hosts call from threads with small stacks. */
static const char *skip_value(const char *at, const char *end)
{
    char closers[EWI_JTEXT_MAX_DEPTH];
    size_t depth = 0;
    for (;;) {
        if (depth && closers[depth - 1] == '}')
            at = skip_key(at, end);
        at = skip_space(at, end);
        if (!at || at == end)
            return NULL;
        if (*at != '{' && *at != '[') {
            at = skip_scalar(at, end);
        } else if (depth < sizeof closers) {
            closers[depth++] = *at == '{' ? '}' : ']';
            at = skip_space(at + 1, end);
            if (at < end && *at != closers[depth - 1])
                continue;
        } else {
            return NULL;
        }
        while (depth && (at = skip_space(at, end)) && at < end && *at == closers[depth - 1]) {
            at++;
            depth--;
        }
        if (!depth)
            return at;
        at = skip_word(at, end, ",");
    }
}

static ewi_jtext value_at(const char *at, const char *end)
{
    at = skip_space(at, end);
    const char *after = skip_value(at, end);
    return after ? (ewi_jtext){at, (size_t)(after - at)} : (ewi_jtext){0};
}

ewi_jtext ewi_jtext_parse(const char *text, size_t length)
{
    if (!text)
        return (ewi_jtext){0};
    const char *end = text + length;
    ewi_jtext value = value_at(text, end);
    return value.data && skip_space(value.data + value.length, end) == end ? value : (ewi_jtext){0};
}

char ewi_jtext_kind(ewi_jtext value)
{
    if (!value.data)
        return '\0';
    return value.data[0];
}

bool ewi_jtext_next(ewi_jtext container, ewi_jtext *key, ewi_jtext *item)
{
    if (!container.data || (*container.data != '{' && *container.data != '['))
        return false;
    const char *end = container.data + container.length;
    const char *at = item->data ? skip_word(skip_space(item->data + item->length, end), end, ",")
                                : container.data + 1;
    if (key)
        *key = *container.data == '{' ? value_at(at, end) : (ewi_jtext){0};
    *item = value_at(*container.data == '{' ? skip_key(at, end) : at, end);
    return item->data;
}

ewi_jtext ewi_jtext_get(ewi_jtext object, const char *key)
{
    ewi_jtext name;
    ewi_jtext item = {0};
    while (ewi_jtext_kind(object) == '{' && ewi_jtext_next(object, &name, &item))
        if (ewi_jtext_is(name, key))
            break;
    return item;
}

static uint32_t hex_unit(const char *digits)
{
    uint32_t unit = 0;
    for (int i = 0; i < 4; i++)
        unit = unit * 16 + (uint32_t)(digits[i] <= '9' ? digits[i] - '0' : (digits[i] | 32) - 87);
    return unit;
}

/* Moves past one byte or escape of a well-formed string, and gives the bytes that it stands for. */
static size_t decode_next(const char **cursor, char bytes[4])
{
    static const char letters[] = "\"\\/bfnrt";
    const char *at = *cursor;
    if (*at != '\\') {
        bytes[0] = *(*cursor)++;
        return 1;
    }
    if (at[1] != 'u') {
        bytes[0] = "\"\\/\b\f\n\r\t"[strcspn(letters, (char[]){at[1], '\0'})];
        *cursor += 2;
        return 1;
    }
    uint32_t unit = hex_unit(at + 2);
    *cursor += 6;
    if ((unit & 0xF800) != 0xD800)
        return ewi_utf8_encode(unit, bytes);
    uint32_t low = unit < 0xDC00 && at[6] == '\\' && at[7] == 'u' ? hex_unit(at + 8) : 0;
    if ((low & 0xFC00) != 0xDC00)
        return ewi_utf8_encode(REPLACEMENT, bytes);
    *cursor += 6;
    return ewi_utf8_encode(0x10000 + ((unit & 0x3FF) << 10 | (low & 0x3FF)), bytes);
}

bool ewi_jtext_is(ewi_jtext value, const char *text)
{
    if (!value.data || *value.data != '"')
        return false;
    for (const char *at = value.data + 1; *at != '"';) {
        char bytes[4];
        size_t count = decode_next(&at, bytes);
        for (size_t i = 0; i < count; i++, text++)
            if (!*text || *text != bytes[i])
                return false;
    }
    return !*text;
}

bool ewi_jtext_integer(ewi_jtext value, int64_t *integer)
{
    if (!value.data)
        return false;
    bool negative = *value.data == '-';
    int64_t sum = 0;
    for (size_t i = negative; i < value.length; i++) {
        int digit = value.data[i] - '0';
        if (digit < 0 || digit > 9 || sum > (INT64_MAX - digit) / 10)
            return false;
        sum = sum * 10 + digit;
    }
    *integer = negative ? -sum : sum;
    return true;
}

bool ewi_jtext_decode(ewi_jtext value, ewi_buffer *out)
{
    /* No escape is shorter than what it stands for. */
    if (!ewi_buffer_reserve(out, value.length))
        return false;
    if (!value.data || *value.data != '"')
        return true;
    for (const char *at = value.data + 1; *at != '"';)
        out->length += decode_next(&at, out->data + out->length);
    out->data[out->length] = '\0';
    return true;
}

/* DEL and the C1 controls need no escape in JSON, but a terminal would act on them. */
static bool needs_escape(uint32_t character)
{
    return character < ' ' || character == '"' || character == '\\' ||
           (character >= 0x7F && character < 0xA0);
}

static char *put_escape(char *out, uint32_t character)
{
    static const char letters[] = {
        ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    *out++ = '\\';
    if (character < sizeof letters && letters[character]) {
        *out++ = letters[character];
        return out;
    }
    *out++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4)
        *out++ = "0123456789abcdef"[character >> shift & 15];
    return out;
}

bool ewi_jtext_escape(ewi_buffer *out, const char *data, size_t length)
{
    for (size_t at = 0; at < length;) {
        size_t goal = length - at < ESCAPE_STEP ? length : at + ESCAPE_STEP;
        if (!ewi_buffer_reserve(out, (goal - at) * ESCAPE_MAX))
            return false;
        char *to = out->data + out->length;
        while (at < goal) {
            uint32_t character = (unsigned char)data[at];
            int size = character < 0x80 ? 1 : ewi_utf8_decode(data + at, length - at, &character);
            if (size <= 0 || needs_escape(character))
                to = put_escape(to, size > 0 ? character : REPLACEMENT);
            else if (size == 1)
                *to++ = data[at];
            else
                to = mempcpy(to, data + at, (size_t)size);
            at += size > 0 ? (size_t)size : 1;
        }
        *to = '\0';
        out->length = (size_t)(to - out->data);
    }
    return true;
}

bool ewi_jtext_quote(ewi_buffer *out, const char *data, size_t length)
{
    return ewi_buffer_append_text(out, "\"") && ewi_jtext_escape(out, data, length) &&
           ewi_buffer_append_text(out, "\"");
}
