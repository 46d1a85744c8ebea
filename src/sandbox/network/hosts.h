/* Which hosts and addresses a list of allowed hosts lets through. Nothing here makes a system call.
 */
#ifndef EWI_SANDBOX_NETWORK_HOSTS_H
#define EWI_SANDBOX_NETWORK_HOSTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    EWI_HOST_TEXT_SIZE = 264 /* a name, a port and a NUL */
};

/* IPv6, or IPv4 as ::ffff:a.b.c.d. */
typedef struct ewi_address {
    uint8_t bytes[16];
} ewi_address;

typedef struct ewi_host {
    char name[254]; /* in lower case, with no last dot or brackets; a rule's may begin with "*" */
    uint16_t port;  /* in a rule, 0 for any */
    bool literal;   /* the name spells `address` */
    ewi_address address;
} ewi_host;

/* "name", "1.2.3.4" or "[::1]", with an optional ":port". A name that some resolver could take for
 * a number, such as 0x7f.1, is refused. */
bool ewi_host_parse(const char *text, size_t length, ewi_host *host);

/* The same, or "*.name", "*" or an IPv6 address without brackets. */
bool ewi_host_parse_rule(const char *text, ewi_host *host);

/* As it was parsed, with the port unless that is 0. */
void ewi_host_format(const ewi_host *host, char text[EWI_HOST_TEXT_SIZE]);

/* Whether one of `rules` allows all that `host` stands for, which may itself be a rule. `rules` may
 * be NULL. */
bool ewi_hosts_allow(const char *const *rules, const ewi_host *host);

/* For what an allowed name resolved to: it must be public, or be listed itself. */
bool ewi_hosts_allow_address(const char *const *rules, const ewi_address *address, uint16_t port);

bool ewi_address_is_ipv4(const ewi_address *address);
ewi_address ewi_address_of_ipv4(const void *four_bytes);

#endif
