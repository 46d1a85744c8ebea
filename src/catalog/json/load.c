/* Parses untrusted text with jansson, in bounded memory and without losing a byte. */
#include "catalog/json/decode.h"

#include <errno.h>

/* A parsed value takes about this much memory. */
enum {
    BYTES_PER_VALUE = 64
};

bool ewi_json_too_many_values(const char *text, size_t length, uint64_t limit)
{
    uint64_t most = limit / BYTES_PER_VALUE;
    if (length <= most)
        return false;
    uint64_t count = 0;
    bool quoted = false;
    for (size_t i = 0; i < length; i++) {
        char byte = text[i];
        if (byte == '\\')
            i++;
        else if (byte == '"')
            quoted = !quoted;
        else if (!quoted && (byte == ',' || byte == '{' || byte == '['))
            count++;
    }
    return count > most;
}

typedef struct source {
    const char *at;
    const char *end;
    bool starved;
} source;

/* When jansson 2.14 cannot grow a token it drops the byte and goes on, which would alter a path.
 * The only trace is errno, which parsing a number clears, so that is looked at after each byte. */
static size_t give_byte(void *out, size_t capacity, void *user)
{
    (void)capacity;
    source *from = user;
    from->starved |= errno == ENOMEM;
    if (from->starved || from->at == from->end)
        return 0;
    *(char *)out = *from->at++;
    return 1;
}

ew_code ewi_json_load(const char *text, size_t length, size_t flags, json_t **value,
                      json_error_t *error)
{
    source from = {.at = text, .end = text + length};
    errno = 0;
    *value = json_load_callback(give_byte, &from, JSON_REJECT_DUPLICATES | flags, error);
    if (!from.starved && errno != ENOMEM)
        return *value ? EW_OK : EW_INVALID;
    json_decref(*value);
    *value = NULL;
    return EW_NO_MEMORY;
}
