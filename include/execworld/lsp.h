/* Language servers: start one in a world, keep its documents current, and exchange messages.
 *
 * Payloads are JSON text, passed on byte for byte; what they mean is the caller's business.
 * Requests, notifications and document calls reach the server in the order issued.
 *
 * When a server exits or breaks the protocol it is terminated. Once it is gone, pending and later
 * calls fail with the cause, its exit status and the end of its stderr: EW_CLOSED, EW_PROTOCOL,
 * EW_TOO_LARGE or EW_LIMIT. A server that is merely silent is not judged: give requests a deadline.
 */
#ifndef EXECWORLD_LSP_H
#define EXECWORLD_LSP_H

#include <execworld/change_set.h>
#include <execworld/process.h>

typedef struct ew_lsp ew_lsp;

typedef struct ew_lsp_args {
    uint32_t size;
    uint32_t max_pending;    /* ops on the handle at once; more is EW_LIMIT; default 1,024 */
    const char *const *argv; /* the server, which speaks on its stdin and stdout */
    const char *root;        /* its workspace folder and cwd; default the world's cwd */
    /* Its environment, policy and limits, and another cwd. Stdio and lifetime are overridden. */
    const ew_spawn_args *spawn;
    const char *capabilities; /* a JSON object in place of the default ClientCapabilities */
    const char *options;      /* initializationOptions, as JSON */
    /* The methods of the server's requests that the host answers, through ew_lsp_next. The rest get
     * a neutral answer, and workspace/applyEdit a refusal. */
    const char *const *handled;
    uint64_t start_ms;          /* for the answer to `initialize`; default 30,000 */
    uint64_t shutdown_ms;       /* for leaving by itself when asked; default 2,000 */
    uint64_t max_message_bytes; /* a message from it, or a document; default 64 MiB */
    uint64_t max_queued_bytes;  /* events held for ew_lsp_next; default 16 MiB */
    uint64_t max_documents;     /* open at once; more is EW_LIMIT; default 1,024 */
    /* The host applies edits, with ew_lsp_apply. The default capabilities then say so, and the
     * server's workspace/applyEdit is `handled`. */
    uint32_t edits;
    uint32_t no_watch; /* do not watch the root for changes to files that are not open */
} ew_lsp_args;

/* What a column counts. */
typedef enum ew_lsp_unit {
    EW_LSP_UTF16 = 0,
    EW_LSP_UTF8 = 1, /* bytes */
    EW_LSP_UTF32 = 2 /* characters */
} ew_lsp_unit;

typedef struct ew_lsp_server {
    uint32_t size;
    uint32_t unit;      /* ew_lsp_unit: what its columns count. Keep it for ew_lsp_column */
    const char *result; /* the InitializeResult, as JSON */
    const char *root_uri;
    int32_t pid;
    uint32_t reserved;
} ew_lsp_server;

/* Starts and initialises a server, for ew_op_take_lsp. It fails as ew_spawn does, as above, or with
 * EW_TIMED_OUT; the server is then gone. Result: ew_op_lsp_server. */
EW_API ew_op *ew_lsp_open(ew_world *world, const ew_lsp_args *args, ew_cancel *cancel);
EW_API ew_lsp *ew_op_take_lsp(ew_op *op);
EW_API const ew_lsp_server *ew_op_lsp_server(const ew_op *op);

typedef struct ew_lsp_reply {
    uint32_t size;
    uint32_t reserved;
    const char *result; /* JSON, perhaps "null" */
    const char *error;  /* after the server answered with an error: that object, as JSON */
} ew_lsp_reply;

/* Tells the server of every change to the files so far, and then sends a request. `params` is a
 * JSON object or array, or NULL. Cancelling sends $/cancelRequest and settles at once.
 *
 * An error from the server fails the op with its message: EW_UNSUPPORTED (no such method),
 * EW_INVALID (bad parameters), EW_CANCELLED, EW_STALE_VERSION (content modified), or else EW_IO.
 * Result: ew_op_lsp_reply. */
EW_API ew_op *ew_lsp_request(ew_lsp *lsp, const char *method, const char *params,
                             ew_cancel *cancel);
EW_API const ew_lsp_reply *ew_op_lsp_reply(const ew_op *op);

/* Sends a notification, and settles when it has been written. */
EW_API ew_op *ew_lsp_notify(ew_lsp *lsp, const char *method, const char *params, ew_cancel *cancel);

typedef enum ew_lsp_event_kind {
    EW_LSP_NOTIFICATION = 0,
    EW_LSP_REQUEST = 1,  /* of a `handled` method: answer it with ew_lsp_respond */
    EW_LSP_STRAY = 2,    /* a line on its stdout that was no message */
    EW_LSP_WITHDRAWN = 3 /* a document cannot be read, and is closed on the server until it can */
} ew_lsp_event_kind;

typedef struct ew_lsp_event {
    uint32_t size;
    uint32_t kind;      /* ew_lsp_event_kind */
    const char *method; /* notifications and requests */
    const char *params; /* the same; JSON, and "null" if there were none */
    const char *id;     /* requests */
    const char *text;   /* the stray line, or which document and why */
    /* Events just before this one that gave way in a full queue. Requests got an error. */
    uint64_t dropped;
} ew_lsp_event;

/* Settles with the oldest event. A cancelled call loses nothing, and events can still be taken
 * after the server has gone. A host need not take them at all. Result: ew_op_lsp_event. */
EW_API ew_op *ew_lsp_next(ew_lsp *lsp, ew_cancel *cancel);
EW_API const ew_lsp_event *ew_op_lsp_event(const ew_op *op);

/* Answers the request with that `id`. One of `result` and `error` is JSON, and the other NULL. */
EW_API ew_op *ew_lsp_respond(ew_lsp *lsp, const char *id, const char *result, const char *error,
                             ew_cancel *cancel);

typedef struct ew_lsp_document_args {
    uint32_t size;
    uint32_t reserved;
    const char *path; /* as in fs.h */
    const char *cwd;
    const char *language; /* its languageId; default by the file's extension */
    const char *encoding; /* as in ew_read_args */
    /* Unsaved text, in UTF-8, to use in place of the file's. The file need not exist, and is not
     * looked at until the document is opened again without this. */
    const char *text;
} ew_lsp_document_args;

typedef struct ew_lsp_document {
    uint32_t size;
    int32_t version; /* as the server knows it; it rises whenever the text is sent */
    const char *path;
    const char *uri;  /* ASCII that needs no escapes in JSON */
    const char *text; /* as of that version; followed by a NUL that `length` does not count */
    size_t length;
} ew_lsp_document;

/* Reads a file through the world and opens it on the server, or brings an open one up to date. From
 * then on the server's copy follows the file, whoever changes it. Result: ew_op_lsp_document. */
EW_API ew_op *ew_lsp_open_document(ew_lsp *lsp, const ew_lsp_document_args *args,
                                   ew_cancel *cancel);
EW_API const ew_lsp_document *ew_op_lsp_document(const ew_op *op);

/* EW_NOT_FOUND if it is not open. */
EW_API ew_op *ew_lsp_close_document(ew_lsp *lsp, const ew_lsp_document_args *args,
                                    ew_cancel *cancel);

typedef struct ew_lsp_diagnostics_args {
    uint32_t size;
    uint32_t recheck; /* something has changed that is not watched, such as an ignored header */
    const char *path;
    const char *cwd;
    const char *language; /* these two are for a document that is not open yet */
    const char *encoding;
    uint64_t quiet_ms;   /* see EW_LSP_QUIET; default 2,000 */
    uint64_t timeout_ms; /* default 60,000 */
} ew_lsp_diagnostics_args;

/* What shows that diagnostics are current. With each, the work that the server announced has ended.
 */
typedef enum ew_lsp_basis {
    EW_LSP_PULLED = 0,    /* the server was asked, and this is its answer */
    EW_LSP_VERSIONED = 1, /* it published them for this version of the text */
    /* It published them after it was sent this text, and nothing newer for `quiet_ms`. This is no
     * proof: a server that is slower than that may have more to say. */
    EW_LSP_QUIET = 2
} ew_lsp_basis;

typedef struct ew_lsp_diagnosis {
    uint32_t size;
    uint32_t basis;                  /* ew_lsp_basis */
    const char *diagnostics;         /* a JSON array of the protocol's Diagnostic objects */
    const ew_lsp_document *document; /* the text that they are about */
} ew_lsp_diagnosis;

/* A file's diagnostics, after every change that was made before the call. It opens the document if
 * need be, and leaves it open. It holds up no other call, and takes no event away. No answer is
 * EW_TIMED_OUT, never an empty list. Result: ew_op_lsp_diagnosis. */
EW_API ew_op *ew_lsp_diagnostics(ew_lsp *lsp, const ew_lsp_diagnostics_args *args,
                                 ew_cancel *cancel);
EW_API const ew_lsp_diagnosis *ew_op_lsp_diagnosis(const ew_op *op);

/* The fields that ew_apply_args also has mean the same here. */
typedef struct ew_lsp_apply_args {
    uint32_t size;
    uint32_t dry_run;
    /* JSON from this server: a WorkspaceEdit; a CodeAction, or the params of workspace/applyEdit,
     * which hold one; an array of TextEdits, as from formatting; or null, which changes nothing. */
    const char *edit;
    const char *path; /* the file that an array of TextEdits is for */
    const char *cwd;
    const char *id; /* of the workspace/applyEdit request to answer with the outcome */
    const ew_policy *policy;
    const char *if_version;
    uint64_t max_bytes;
    uint64_t max_undo_bytes;
    uint64_t max_diff_bytes;
    uint32_t undo_mode; /* ew_undo_mode */
    uint32_t no_diff;
    uint32_t no_sync;
    uint32_t unchecked; /* the host vouches for the positions, as in an edit of its own */
} ew_lsp_apply_args;

/* Applies an edit as one change set, with ew_fs_apply. Nothing changes if positions may be off:
 *   EW_STALE_VERSION  one of its files has changed since the server made the edit
 *   EW_AMBIGUOUS      it touches the first line of a file that has a BOM and is not open
 *   EW_BUSY           one of its files has unsaved text
 * Result: ew_op_applied. */
EW_API ew_op *ew_lsp_apply(ew_lsp *lsp, const ew_lsp_apply_args *args, ew_cancel *cancel);

/* Converts a column on a line of UTF-8 `text`; both count from 0. A column inside a character means
 * its start, one past the line's end means the end, and a line past the last has only column 0. */
EW_API uint64_t ew_lsp_column(const char *text, size_t length, uint64_t line, uint64_t column,
                              ew_lsp_unit from, ew_lsp_unit to);

typedef struct ew_lsp_ending {
    uint32_t size;
    uint32_t orderly; /* it answered `shutdown` and then left by itself */
    int32_t exit_code;
    int32_t signal;
} ew_lsp_ending;

/* Sends `shutdown` and `exit`, and then terminates whatever is left. It succeeds once that is seen
 * to be gone, also for a server that had crashed, and may be repeated. Cancelling it skips ahead to
 * the termination and stops the waiting. Result: ew_op_lsp_ending. */
EW_API ew_op *ew_lsp_shutdown(ew_lsp *lsp, ew_cancel *cancel);
EW_API const ew_lsp_ending *ew_op_lsp_ending(const ew_op *op);

/* Terminates the server without asking it or waiting. */
EW_API void ew_lsp_close(ew_lsp *lsp);

#endif
