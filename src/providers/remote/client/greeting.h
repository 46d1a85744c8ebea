/* Finds the server's greeting among whatever a login prints ahead of it. */
#ifndef EWI_PROVIDERS_REMOTE_CLIENT_GREETING_H
#define EWI_PROVIDERS_REMOTE_CLIENT_GREETING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    EWI_GREETING_MAX_BANNER = 64 << 10
};

typedef enum ewi_greeting_state {
    EWI_GREETING_AWAITED,
    EWI_GREETING_REPORT, /* `line` is from the sh of an upload; call ewi_greeting_go_on */
    EWI_GREETING_ANSWER, /* `line` answers an attach; the same */
    EWI_GREETING_FOUND,
    EWI_GREETING_OTHER_VERSION,
    EWI_GREETING_MANGLED, /* its line ends in CR LF, as only a terminal would make it */
    EWI_GREETING_OVERDUE
} ewi_greeting_state;

/* Zeroed has seen nothing. */
typedef struct ewi_greeting {
    ewi_greeting_state state;
    size_t seen;
    size_t line_length;
    char line[256];
    char banner[256]; /* the first of what was seen */
} ewi_greeting;

/* Takes bytes until the state changes, and returns how many. */
size_t ewi_greeting_scan(ewi_greeting *greeting, const uint8_t *data, size_t length);

/* To look for a further line. One that was heeded is no part of a banner, and nor is what came
 * before it. */
void ewi_greeting_go_on(ewi_greeting *greeting, bool heeded);

#endif
