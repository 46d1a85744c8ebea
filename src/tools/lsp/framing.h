/* Cuts a server's output into messages, and into the stray lines between them. */
#ifndef EWI_TOOLS_LSP_FRAMING_H
#define EWI_TOOLS_LSP_FRAMING_H

#include "util/buffer.h"

#include <stdint.h>

enum {
    /* A longer stray line comes in pieces. */
    EWI_LSP_MAX_LINE = 4096
};

/* Zero it and set `max_bytes`. */
typedef struct ewi_lsp_framer {
    uint64_t max_bytes;
    uint64_t announced; /* the latest Content-Length */
    enum {
        EWI_LSP_BETWEEN,
        EWI_LSP_IN_HEADER,
        EWI_LSP_IN_BODY
    } place;
    ewi_buffer body;
    size_t line_length;
    size_t line_spent; /* how much of `line` the last call reported */
    char line[EWI_LSP_MAX_LINE];
} ewi_lsp_framer;

typedef enum ewi_lsp_found {
    EWI_LSP_FOUND_NOTHING, /* the input is used up */
    EWI_LSP_FOUND_MESSAGE,
    EWI_LSP_FOUND_STRAY,
    /* After these the framer is of no more use. A bad length comes with its line. */
    EWI_LSP_FOUND_BAD_LENGTH,
    EWI_LSP_FOUND_TOO_LARGE,
    EWI_LSP_FOUND_NO_MEMORY
} ewi_lsp_found;

typedef struct ewi_lsp_bytes {
    const char *data;
    size_t length;
} ewi_lsp_bytes;

/* Takes from the front of `input` until it finds something. `piece` lasts until the next call. */
ewi_lsp_found ewi_lsp_framer_next(ewi_lsp_framer *framer, ewi_lsp_bytes *input,
                                  ewi_lsp_bytes *piece);

void ewi_lsp_framer_free(ewi_lsp_framer *framer);

#endif
