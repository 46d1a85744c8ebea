/* What the files of execworld lsp share. */
#ifndef CLI_LSP_H
#define CLI_LSP_H

#include "cli.h"

typedef struct cli_lsp cli_lsp;

typedef struct cli_query {
    const char *name;
    const char *method; /* NULL for diagnostics, which are no plain request */
    int (*use)(const cli_lsp *lsp, ewi_jtext answer);
    bool has_place;           /* a line and a column follow the path */
    bool searches;            /* it needs the server's index of the whole project */
    const char *members;      /* further ones of its parameters, each after a comma */
    const char *word;         /* the member that takes a last operand */
    const char *capabilities; /* in place of the default ones */
} cli_query;

typedef struct cli_question {
    const cli_query *query;
    uint64_t line; /* from 1, as given */
    uint64_t column;
    const char *word;
    bool dry_run;
    const char *if_version;
    /* Takes a rename's change set, which then has an undo. NULL has it printed. */
    int (*take_changes)(cli_context *cli, ew_op *op);
    uint64_t timeout_ms;
    uint64_t quiet_ms;
    const char *server;
    ew_lsp_args args;
    ew_lsp_document_args file;
} cli_question;

/* A server with the document in question open. */
struct cli_lsp {
    cli_context *cli;
    const cli_question *question;
    ew_cancel *cancel; /* Ctrl-C, and --timeout */
    ew_lsp *server;
    ew_lsp_unit unit;
    const ew_lsp_document *document;
};

/* ---- lsp_query.c ---- */

/* NULL if there is none of that name. */
const cli_query *cli_find_query(const char *name);

/* Starts the question's server, and sets `server` and `unit`. */
int cli_lsp_start(cli_lsp *lsp);

/* Opens the question's document, asks, and prints the answer. */
int cli_lsp_answer(cli_lsp *lsp);

/* ---- lsp_ask.c ---- */

ewi_jtext cli_parse_json(const char *json);

/* As cli_wait, but says what a deadline was about. */
int cli_lsp_await(const cli_lsp *lsp, ew_op *op);

/* Asks the question. The caller releases `*answer`, whatever the status. */
int cli_lsp_ask(const cli_lsp *lsp, ew_op **answer);

int cli_lsp_rename(const cli_lsp *lsp, ewi_jtext edit);

/* ---- lsp_results.c ---- */

/* Each prints what the server sent, with 1-based lines and columns in characters. */
int cli_print_locations(const cli_lsp *lsp, ewi_jtext locations);
int cli_print_hover(const cli_lsp *lsp, ewi_jtext hover);
int cli_print_symbols(const cli_lsp *lsp, ewi_jtext symbols);
int cli_print_diagnostics(const cli_lsp *lsp, const ew_lsp_diagnosis *diagnosis);

/* The path that a JSON string names as a file: URI, or else the URI. False when out of memory. */
bool cli_path_of_uri(ewi_jtext uri, ewi_buffer *path);

#endif
