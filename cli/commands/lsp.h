/* What the two halves of execworld lsp share. */
#ifndef CLI_LSP_H
#define CLI_LSP_H

#include "cli.h"

/* A server with the document in question open. */
typedef struct cli_lsp {
    cli_context *cli;
    ew_cancel *cancel; /* Ctrl-C, and --timeout */
    ew_lsp *server;
    ew_lsp_unit unit;
    const ew_lsp_document *document;
} cli_lsp;

/* Each prints what the server sent, with 1-based lines and columns in characters. */
int cli_print_locations(const cli_lsp *lsp, ewi_jtext locations);
int cli_print_hover(const cli_lsp *lsp, ewi_jtext hover);
int cli_print_diagnostics(const cli_lsp *lsp, ewi_jtext diagnostics);

/* The path that a JSON string names as a file: URI, or else the URI. False when out of memory. */
bool cli_path_of_uri(ewi_jtext uri, ewi_buffer *path);

#endif
