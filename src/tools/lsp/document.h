/* An open document, as the files that keep it current and that ask about it share it. */
#ifndef EWI_TOOLS_LSP_DOCUMENT_H
#define EWI_TOOLS_LSP_DOCUMENT_H

#include "state.h"

#include <time.h>

/* What has happened elsewhere since the server last checked a document from scratch. */
typedef enum ewi_lsp_doubt {
    EWI_LSP_NO_DOUBT,
    EWI_LSP_SOMETHING_CHANGED, /* or may have: without a watch nobody knows */
    EWI_LSP_SOURCE_CHANGED
} ewi_lsp_doubt;

struct ewi_lsp_document {
    ewi_list link;
    ewi_lsp *lsp;
    char *path;
    char *uri;
    char *language;
    char *encoding;

    /* The server's copy. A version also rises when the same text is sent to be checked again. */
    bool on_server;
    bool unsaved; /* the text is the host's, and the file is not looked at */
    ewi_buffer text;
    int32_t version;
    int32_t text_version; /* the first that had this text */
    char *file_version;   /* of the latest read */

    /* Following the file. */
    ew_op *stat; /* taken before the latest read */
    time_t stat_first_seen;
    bool stat_suffices;
    bool reported; /* by the watch */
    bool wanted;   /* a call is waiting to hear if it can be read */
    ew_op *looking;
    ew_op *watching;
    ew_watch *watch;

    /* Its diagnostics. */
    ewi_lsp_doubt doubt;
    bool needs_check;      /* a source file has changed, and the server has not been prompted */
    bool reopened;         /* what the server publishes for the close is not to be passed on */
    int32_t asked_version; /* a publish for an earlier one does not count */
    ewi_buffer published;  /* the latest set that counts; empty while there is none */
    bool by_version;       /* that set named its version */
    uint64_t published_at;
    uint64_t relay_id; /* of the pull whose answer becomes an event */
};

/* ---- documents.c ---- */

ewi_lsp_document *ewi_lsp_find(ewi_lsp *lsp, const char *path);

/* By a JSON string. Servers differ in what they percent-encode, so paths are compared. */
ewi_lsp_document *ewi_lsp_find_uri(ewi_lsp *lsp, ewi_jtext uri);

/* Resolves the path of `file`, which must last as long as the call, and queues `step`. */
void ewi_lsp_resolve(ewi_lsp_call *call, const ew_lsp_document_args *file,
                     void (*step)(ewi_lsp_call *call));

/* A step that opens the call's file, or reads it again, and then goes on with `call->opened`. */
void ewi_lsp_open_step(ewi_lsp_call *call);

/* Fills in a result. False when out of memory. */
bool ewi_lsp_describe(ewi_lsp_call *call, const ewi_lsp_document *doc, ew_lsp_document *result);

/* ---- texts.c. Each gives false when out of memory ---- */

/* Makes that the server's copy, unless it is already. */
bool ewi_lsp_send_text(ewi_lsp_document *doc, const char *text, size_t length, bool unsaved);
bool ewi_lsp_withdraw(ewi_lsp_document *doc);

/* Prompts the server to check it again. The server may find that it has nothing new to say. */
bool ewi_lsp_prompt(ewi_lsp_document *doc);

/* Has the server check it so that new diagnostics must follow, and ends the doubt. */
bool ewi_lsp_check_afresh(ewi_lsp_document *doc);

/* ---- published.c ---- */

/* Text has gone out, so the diagnostics so far no longer count. */
void ewi_lsp_expect_diagnostics(ewi_lsp_document *doc);

/* Pulls for the host's events, if the server publishes nothing only because we said that we pull.
 */
bool ewi_lsp_relay_diagnostics(ewi_lsp_document *doc);

#endif
