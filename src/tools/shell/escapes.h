/* Splits terminal output into text, controls and escape sequences, wherever the chunks end. */
#ifndef EWI_TOOLS_SHELL_ESCAPES_H
#define EWI_TOOLS_SHELL_ESCAPES_H

#include <stdbool.h>
#include <stddef.h>

/* A marker is ESC ], this prefix, a body and a line end. It has no letter, which `stty olcuc` would
 * change. */
#define EWI_MARKER_PREFIX "7770;"

typedef enum ewi_token_kind {
    EWI_TOKEN_NONE,    /* bytes were consumed, and nothing came of them yet */
    EWI_TOKEN_TEXT,    /* whole, printable UTF-8; what was invalid is U+FFFD */
    EWI_TOKEN_CONTROL, /* one C0 byte */
    EWI_TOKEN_ESCAPE,  /* what follows ESC, through the final byte */
    EWI_TOKEN_CSI,     /* what follows ESC [, through the final byte */
    EWI_TOKEN_MARKER   /* the body of a marker; other control strings give nothing */
} ewi_token_kind;

/* `data` lasts until the next call. Sequences are followed by a NUL. */
typedef struct ewi_token {
    ewi_token_kind kind;
    const char *data;
    size_t length;
} ewi_token;

/* Zeroed is the start of a stream. */
typedef struct ewi_escapes {
    unsigned state;
    bool overlong; /* the sequence did not fit, so it will be dropped */
    size_t length;
    char held[64];
} ewi_escapes;

/* Takes the next token from `length` > 0 bytes, and returns how many it consumed. That can be 0
 * when a byte only ends what came before it. */
size_t ewi_escapes_next(ewi_escapes *parser, const char *data, size_t length, ewi_token *token);

/* A sequence that may move the cursor, erase or set a mode. */
typedef struct ewi_csi {
    char final;
    bool private; /* it starts with a question mark */
    size_t first; /* its first two numbers; 0 if absent */
    size_t second;
    size_t count; /* the first, or 1 in place of 0 */
} ewi_csi;

/* False for any other token. An escape is given as the CSI that does the same. */
bool ewi_escapes_read(const ewi_token *token, ewi_csi *csi);

#endif
