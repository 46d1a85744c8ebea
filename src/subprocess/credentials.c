#include "subprocess/credentials.h"

#include <string.h>

/* Words that mark a credential when they stand alone. */
static const char *const words[] = {"KEY",    "KEYS",    "PAT",           "PASS",  "PW",  "PWD",
                                    "AUTH",   "JWT",     "AUTHORIZATION", "CREDS", "OTP", "COOKIE",
                                    "BEARER", "SSHPASS", "PGPASS",        NULL};

/* And those that do at the end of a longer word too, as in PGPASSWORD. */
static const char *const endings[] = {
    "PASSWORD", "PASSWORDS", "PASSWD",    "PASSPHRASE", "SECRET",     "SECRETS",     "TOKEN",
    "APIKEY",   "ACCESSKEY", "SECRETKEY", "PRIVATEKEY", "CREDENTIAL", "CREDENTIALS", NULL};

/* These compare as ASCII, whatever the host's locale. */
static int upper(char c)
{
    return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c;
}

static bool is_letter(char c)
{
    return upper(c) >= 'A' && upper(c) <= 'Z';
}

static bool starts_with(const char *text, const char *capitals)
{
    while (*capitals && upper(*text) == *capitals) {
        text++;
        capitals++;
    }
    return !*capitals;
}

static bool ends_with(const char *text, size_t length, const char *capitals)
{
    size_t count = strlen(capitals);
    return length >= count && starts_with(text + length - count, capitals);
}

static bool is_secret_word(const char *word, size_t length)
{
    for (const char *const *known = words; *known; known++) {
        if (strlen(*known) == length && starts_with(word, *known))
            return true;
    }
    for (const char *const *known = endings; *known; known++) {
        if (ends_with(word, length, *known))
            return true;
    }
    return false;
}

static bool has_secret_word(const char *name)
{
    while (*name) {
        size_t length = 0;
        while (is_letter(name[length]))
            length++;
        if (is_secret_word(name, length))
            return true;
        name += length ? length : 1;
    }
    return false;
}

/* Names that merely sound like one, and that tools depend on. */
static bool is_harmless_name(const char *name)
{
    return strcmp(name, "PWD") == 0 || strcmp(name, "SSH_AUTH_SOCK") == 0 ||
           starts_with(name, "GIT_CONFIG_KEY_");
}

static bool has_url_password(const char *value)
{
    const char *url = strstr(value, "://");
    for (const char *at = url; at; at = strstr(at, "://")) {
        at += 3;
        const char *host = memrchr(at, '@', strcspn(at, "/?# \t\n"));
        const char *colon = host ? memchr(at, ':', (size_t)(host - at)) : NULL;
        if (colon && colon + 1 < host)
            return true;
    }
    for (const char *at = url; at && (at = strpbrk(at, "?&;")); at++) {
        if (starts_with(at + 1, "PASSWORD="))
            return true;
    }
    return false;
}

bool ewi_is_credential(const char *name, const char *value)
{
    if (ends_with(name, strlen(name), "_PROXY"))
        return false;
    return (!is_harmless_name(name) && has_secret_word(name)) || has_url_password(value);
}
