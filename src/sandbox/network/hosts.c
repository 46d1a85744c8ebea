#include "sandbox/network/hosts.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

static const uint8_t ipv4_prefix[12] = {[10] = 0xff, [11] = 0xff};

bool ewi_address_is_ipv4(const ewi_address *address)
{
    return memcmp(address->bytes, ipv4_prefix, sizeof ipv4_prefix) == 0;
}

ewi_address ewi_address_of_ipv4(const void *four_bytes)
{
    ewi_address address;
    memcpy(address.bytes, ipv4_prefix, sizeof ipv4_prefix);
    memcpy(address.bytes + sizeof ipv4_prefix, four_bytes, 4);
    return address;
}

static bool is_public_ipv4(const uint8_t *bytes)
{
    static const struct {
        uint32_t network;
        unsigned bits;
    } closed[] = {
        {0x00000000, 8},  /* "this network", which reaches this machine */
        {0x0a000000, 8},  /* private */
        {0x64400000, 10}, /* carriers' and overlay networks */
        {0x7f000000, 8},  /* loopback */
        {0xa9fe0000, 16}, /* link-local */
        {0xac100000, 12}, /* private */
        {0xc0000000, 24}, /* protocol assignments */
        {0xc0a80000, 16}, /* private */
        {0xe0000000, 3},  /* multicast and reserved */
    };
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    for (size_t i = 0; i < sizeof closed / sizeof *closed; i++) {
        if ((ntohl(value) ^ closed[i].network) >> (32 - closed[i].bits) == 0)
            return false;
    }
    return true;
}

/* False for loopback, private, link-local, multicast and unassigned addresses, also when they are
 * wrapped in IPv6. */
static bool is_public(const ewi_address *address)
{
    static const uint8_t nat64[12] = {0, 0x64, 0xff, 0x9b}, teredo[4] = {0x20, 0x01};
    const uint8_t *bytes = address->bytes;
    if (ewi_address_is_ipv4(address) || memcmp(bytes, nat64, sizeof nat64) == 0)
        return is_public_ipv4(bytes + 12);
    if (bytes[0] == 0x20 && bytes[1] == 0x02) /* 6to4 */
        return is_public_ipv4(bytes + 2);
    return (bytes[0] & 0xe0) == 0x20 && memcmp(bytes, teredo, sizeof teredo) != 0;
}

static bool parse_port(const char *at, const char *end, uint16_t *port)
{
    unsigned value = 0;
    if (at == end)
        return true;
    if (*at++ != ':' || end - at > 5)
        return false;
    for (; at < end && *at >= '0' && *at <= '9'; at++)
        value = value * 10 + (unsigned)(*at - '0');
    *port = (uint16_t)value;
    return at == end && value > 0 && value <= UINT16_MAX;
}

static bool is_name(const char *name)
{
    for (;;) {
        size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_");
        if (length == 0 || length > 63)
            return false;
        if (name[length] != '.')
            return !name[length] && strspn(name, "0123456789") < length &&
                   strncmp(name, "0x", 2) != 0;
        name += length + 1;
    }
}

static bool copy_name(const char *text, size_t length, ewi_host *host)
{
    if (length >= sizeof host->name || memchr(text, '\0', length))
        return false;
    for (size_t i = 0; i < length; i++)
        host->name[i] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] + 'a' - 'A' : text[i]);
    return true;
}

static bool parse(const char *text, size_t length, bool wild, ewi_host *host)
{
    const char *end = text + length;
    *host = (ewi_host){0};
    if (length && text[0] == '[') {
        const char *close = memchr(text, ']', length);
        host->literal = true;
        return close && copy_name(text + 1, (size_t)(close - text - 1), host) &&
               inet_pton(AF_INET6, host->name, host->address.bytes) == 1 &&
               parse_port(close + 1, end, &host->port);
    }
    const char *colon = memchr(text, ':', length);
    length = colon ? (size_t)(colon - text) : length;
    if (!parse_port(text + length, end, &host->port) ||
        !copy_name(text, length - (length && text[length - 1] == '.'), host))
        return false;
    struct in_addr ipv4;
    host->literal = inet_pton(AF_INET, host->name, &ipv4) == 1;
    if (host->literal)
        host->address = ewi_address_of_ipv4(&ipv4);
    if (wild && host->name[0] == '*')
        return !host->name[1] || (host->name[1] == '.' && is_name(host->name + 2));
    return host->literal || is_name(host->name);
}

bool ewi_host_parse(const char *text, size_t length, ewi_host *host)
{
    return parse(text, length, false, host);
}

bool ewi_host_parse_rule(const char *text, ewi_host *host)
{
    *host = (ewi_host){.literal = true};
    if (inet_pton(AF_INET6, text, host->address.bytes) == 1)
        return copy_name(text, strlen(text), host);
    return parse(text, strlen(text), true, host);
}

void ewi_host_format(const ewi_host *host, char text[EWI_HOST_TEXT_SIZE])
{
    bool brackets = strchr(host->name, ':') != NULL;
    int length = snprintf(text, EWI_HOST_TEXT_SIZE, "%s%s%s", brackets ? "[" : "", host->name,
                          brackets ? "]" : "");
    if (host->port)
        snprintf(text + length, EWI_HOST_TEXT_SIZE - (size_t)length, ":%u", host->port);
}

static bool covers(const ewi_host *rule, const ewi_host *host)
{
    if (rule->port && rule->port != host->port)
        return false;
    if (strcmp(rule->name, "*") == 0)
        return !host->literal || is_public(&host->address);
    if (rule->literal || host->literal)
        return rule->literal && host->literal &&
               memcmp(&rule->address, &host->address, sizeof rule->address) == 0;
    if (rule->name[0] != '*')
        return strcmp(rule->name, host->name) == 0;
    size_t suffix = strlen(rule->name + 1), length = strlen(host->name);
    return length > suffix && strcmp(host->name + length - suffix, rule->name + 1) == 0;
}

bool ewi_hosts_allow(const char *const *rules, const ewi_host *host)
{
    for (; rules && *rules; rules++) {
        ewi_host rule;
        if (ewi_host_parse_rule(*rules, &rule) && covers(&rule, host))
            return true;
    }
    return false;
}

bool ewi_hosts_allow_address(const char *const *rules, const ewi_address *address, uint16_t port)
{
    return is_public(address) ||
           ewi_hosts_allow(rules, &(ewi_host){.port = port, .literal = true, .address = *address});
}
