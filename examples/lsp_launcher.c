/* Go to definition: starts a language server in a world, asks it once, and shuts it down.
 *
 *     lsp_launcher main.c 12 5 clangd
 *
 * The line and column count from 1. The answer is printed as the server's own JSON.
 */
#include <execworld/execworld.h>

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct place {
    const char *path;
    uint64_t line; /* from 0, as in the protocol */
    uint64_t character;
} place;

static bool succeeds(ew_op *op)
{
    if (ew_op_wait(op) != EW_OK)
        fprintf(stderr, "%s: %s\n", ew_code_name(ew_op_code(op)), ew_op_message(op));
    return ew_op_code(op) == EW_OK;
}

static ew_op *ask_definition(ew_lsp *lsp, ew_lsp_unit unit, const ew_lsp_document *document,
                             place at, ew_cancel *deadline)
{
    /* People count characters. The server counts in the unit that was agreed at the start. */
    uint64_t column =
        ew_lsp_column(document->text, document->length, at.line, at.character, EW_LSP_UTF32, unit);
    size_t capacity = strlen(document->uri) + 128;
    char *params = malloc(capacity);
    if (!params)
        return NULL;
    snprintf(params, capacity,
             "{\"textDocument\":{\"uri\":\"%s\"},"
             "\"position\":{\"line\":%" PRIu64 ",\"character\":%" PRIu64 "}}",
             document->uri, at.line, column);
    ew_op *op = ew_lsp_request(lsp, "textDocument/definition", params, deadline);
    free(params);
    return op;
}

static bool print_definition(ew_lsp *lsp, ew_lsp_unit unit, place at, ew_cancel *deadline)
{
    ew_op *opened =
        ew_lsp_open_document(lsp, EW_ARGS(ew_lsp_document_args, .path = at.path), deadline);
    bool ok = succeeds(opened);
    if (ok) {
        ew_op *reply = ask_definition(lsp, unit, ew_op_lsp_document(opened), at, deadline);
        ok = succeeds(reply) && puts(ew_op_lsp_reply(reply)->result) >= 0;
        ew_op_release(reply);
    }
    ew_op_release(opened);
    return ok;
}

/* Nothing in here knows which kind of world it has. */
static bool consult(ew_world *world, const char *const *server, place at)
{
    ew_cancel *deadline = ew_cancel_new(NULL, 60000);
    ew_op *started = ew_lsp_open(world, EW_ARGS(ew_lsp_args, .argv = server), deadline);
    bool ok = succeeds(started);
    if (ok) {
        ew_lsp *lsp = ew_op_take_lsp(started);
        ok = print_definition(lsp, (ew_lsp_unit)ew_op_lsp_server(started)->unit, at, deadline);
        ew_op *ended = ew_lsp_shutdown(lsp, NULL);
        ok = succeeds(ended) && ok;
        ew_op_release(ended);
        ew_lsp_close(lsp);
    }
    ew_op_release(started);
    ew_cancel_release(deadline);
    return ok;
}

int main(int argc, char **argv)
{
    long line = argc > 4 ? strtol(argv[2], NULL, 10) : 0;
    long column = argc > 4 ? strtol(argv[3], NULL, 10) : 0;
    if (line < 1 || column < 1) {
        fputs("usage: lsp_launcher FILE LINE COLUMN SERVER [ARGUMENT...]\n", stderr);
        return 2;
    }
    ew_runtime *runtime;
    if (ew_runtime_new(NULL, &runtime) != EW_OK) {
        fputs("cannot start a runtime\n", stderr);
        return 1;
    }
    ew_op *opening = ew_local_open(runtime, NULL, NULL);
    bool ok = succeeds(opening);
    ew_world *world = ew_op_take_world(opening);
    place at = {argv[1], (uint64_t)line - 1, (uint64_t)column - 1};
    ok = ok && consult(world, (const char *const *)argv + 4, at);
    ew_world_close(world);
    ew_op_release(opening);
    ew_runtime_close(runtime);
    return ok ? 0 : 1;
}
