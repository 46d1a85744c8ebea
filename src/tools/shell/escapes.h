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

#endif
