/* One language server, as its files share it. Everything here runs on the loop. */
#ifndef EWI_TOOLS_LSP_STATE_H
#define EWI_TOOLS_LSP_STATE_H

#include "framing.h"
#include "util/json_text.h"
#include "util/json_writer.h"
#include "util/list.h"

#include <execworld/execworld.h>
#include <execworld/provider.h>

/* It only moves forward. */
typedef enum ewi_lsp_phase {
    EWI_LSP_STARTING,
    EWI_LSP_SERVING,
    EWI_LSP_LEAVING, /* it has been asked to shut down */
    EWI_LSP_ENDING,  /* nothing more is read or written, and it is being terminated */
    EWI_LSP_GONE
} ewi_lsp_phase;

/* The arguments of the calls that take plain parameters. */
typedef struct ewi_lsp_message_args {
    uint32_t size;
    uint32_t reserved;
    const char *method;
    const char *params;
    const char *id;
    const char *result;
    const char *error;
} ewi_lsp_message_args;

/* How the server can be asked for diagnostics. */
typedef enum ewi_lsp_pull {
    EWI_LSP_PULL_NONE,
    EWI_LSP_PULL_STANDARD,
    EWI_LSP_PULL_TYPESCRIPT
} ewi_lsp_pull;

typedef struct ewi_lsp ewi_lsp;
typedef struct ewi_lsp_call ewi_lsp_call;
typedef struct ewi_lsp_document ewi_lsp_document;

/* A pending op. It lives in that op's memory, and is in one list of its server. */
struct ewi_lsp_call {
    ewi_list link;
    ewi_lsp *lsp;
    ew_op *op;
    /* At the head of the queue: takes the next step, once `inner` has answered. */
    void (*step)(ewi_lsp_call *call);
    void (*answered)(ewi_lsp_call *call, ewi_jtext result, ewi_jtext error);
    void (*opened)(ewi_lsp_call *call, ewi_lsp_document *doc);
    void (*settled)(ewi_lsp_call *call);
    ew_op *inner; /* what it waits for at the head of the queue */
    const ew_lsp_document_args *file;
    const char *path; /* of that file, resolved */
    const char *uri;
    uint64_t number;  /* in the order issued; also a request's id */
    uint64_t written; /* it is out once so many bytes are */
    uint64_t as_of;   /* in the history: when a request was sent, or an edit made */
    bool sent;
    bool decided; /* its outcome is recorded, and the server's end does not alter it */
    struct ewi_lsp_inquiry *inquiry;         /* of ew_lsp_diagnostics */
    struct ewi_lsp_application *application; /* of ew_lsp_apply */
};

typedef struct ewi_lsp_outcome {
    ew_code code;
    ewi_buffer message;
} ewi_lsp_outcome;

/* See history.c. */
typedef struct ewi_lsp_history {
    uint64_t now;
    ewi_buffer changes;         /* paths */
    uint64_t forgotten_through; /* changes up to this time may be missing there */
    ewi_buffer edits;           /* messages of the server's */
    uint64_t latest_edit;
    bool has_edit;
} ewi_lsp_history;

/* See tree.c. */
typedef enum ewi_lsp_tree_state {
    EWI_LSP_TREE_IDLE,
    EWI_LSP_TREE_ARMING,
    EWI_LSP_TREE_RESTING,
    EWI_LSP_TREE_LISTENING,
    EWI_LSP_TREE_POLLING
} ewi_lsp_tree_state;

typedef struct ewi_lsp_tree {
    ewi_lsp_tree_state state;
    ew_watch *watch;
    ew_op *pending;
    bool polled_for; /* the queue waits for a poll */
    bool incomplete; /* changes may go unseen */
} ewi_lsp_tree;

struct ewi_lsp {
    ew_world *world;
    ew_op *opening; /* owns this struct until it has published it */
    ewi_lsp_phase phase;
    ew_lsp_args limits; /* the numbers only, with their defaults filled in */
    char name[96];
    ewi_buffer root;
    ewi_lsp_call *uninitialised; /* the opening, while `initialize` waits for the watch */
    ewi_buffer folders;          /* the workspaceFolders array */
    ewi_buffer handled;          /* method names, each followed by a NUL */
    ew_lsp_unit unit;
    bool wants_saves;
    bool wants_saved_text;
    ewi_lsp_pull pull;
    bool relays_pulls;   /* we said that we pull, and the host may count on publishes */
    bool publishes;      /* it has been seen to publish diagnostics ... */
    bool names_versions; /* ... with the version that they are about */
    ewi_buffer work;     /* the tokens of announced work, as JSON, each followed by a NUL */
    uint64_t worked_at;  /* when work last began or ended */

    ew_process *process;
    ew_stream *input;
    ew_stream *output;
    ew_op *reading;
    ew_op *writing;
    ew_op *life; /* the step under way in starting or ending it */
    ewi_lsp_framer framer;
    ewi_buffer outbox;
    uint64_t bytes_sent; /* into the outbox, ever */
    uint64_t bytes_written;
    size_t unasked_bytes; /* in the outbox, answering the server */
    bool deaf;            /* its stdin is closed, or is to be once the outbox is empty */

    uint64_t issued;
    uint64_t pending;
    ewi_list queued;           /* calls, in order, that have not gone out */
    ewi_list unwritten;        /* notifications and responses on their way */
    ewi_list asked;            /* requests without an answer */
    ewi_list listeners;        /* ew_lsp_next */
    ewi_list inquiring;        /* ew_lsp_diagnostics, out of the queue and not asking */
    ewi_list shutdown_waiters; /* ew_lsp_shutdown */

    ewi_list events;
    uint64_t event_bytes;
    uint64_t events_dropped;

    ewi_list documents;
    uint64_t document_count;
    int32_t last_version;
    size_t refreshing;          /* looks at files, and changes to them; the queue waits */
    uint64_t refreshed_through; /* calls up to this number were issued before the latest look */
    ewi_lsp_outcome refresh;    /* why that look failed */
    bool checks_due;            /* some document needs one */
    ewi_lsp_history history;
    ewi_lsp_tree tree;
    ewi_list watchers;
    size_t watcher_bytes;

    bool agreed_to_leave;
    bool left_by_itself;
    ew_lsp_ending ending;
    ewi_lsp_outcome cause;   /* of its end */
    ewi_lsp_outcome cleanup; /* if it was not seen to be gone */
};

/* ---- launch.c ---- */

void ewi_lsp_open(void *world, ew_op *op);

/* Sends `initialize`, unless that has been done. */
void ewi_lsp_initialise(ewi_lsp *lsp);

/* ---- capabilities.c ---- */

/* False when out of memory. */
bool ewi_lsp_write_capabilities(const ewi_lsp *lsp, const ew_lsp_args *args, ewi_buffer *out);
void ewi_lsp_read_capabilities(ewi_lsp *lsp, const ew_lsp_args *args, ewi_jtext capabilities);

/* ---- ending.c ---- */

/* Ends the server for a reason, which follows its name. Only the first counts. It may settle
 * calls, but frees no document and not `lsp`, so a caller can go on and need only see the phase. */
void ewi_lsp_fail(ewi_lsp *lsp, ew_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void ewi_lsp_fail_memory(ewi_lsp *lsp);

/* An op on one of its streams has ended, or failed. */
void ewi_lsp_output_ended(ewi_lsp *lsp, ew_op *op);
void ewi_lsp_input_failed(ewi_lsp *lsp, ew_op *op);

void ewi_lsp_shutdown(void *self, ew_op *op);
void ewi_lsp_destroy(void *self);

/* Keeps the first failure. */
void ewi_lsp_note(ewi_lsp_outcome *outcome, const ew_op *failed);
void ewi_lsp_blame(ew_op *op, const ewi_lsp_outcome *outcome);

/* ---- wire.c ---- */

/* Puts `op` in `*slot` and continues it. False, with the slot empty, when out of memory. */
bool ewi_lsp_await(ew_op **slot, ew_op *op, ew_callback callback, void *user);
void ewi_lsp_abandon(ew_op **slot);

void ewi_lsp_listen(ewi_lsp *lsp);

/* Each sends one message. False when out of memory, and then nothing went out. */
bool ewi_lsp_send(ewi_lsp *lsp, uint64_t id, const char *method, const char *params);
bool ewi_lsp_send_response(ewi_lsp *lsp, ewi_jtext id, const char *result, const char *error);

/* A writer for a message's params, or the like. */
#define EWI_LSP_JSON ((ewi_json){.form = EWI_JSON_LOSSY})

/* Closes its outermost object, and gives the text; or NULL if memory ran out. */
const char *ewi_lsp_json_end(ewi_json *json);

/* Ends `params`, sends them and frees them. */
bool ewi_lsp_send_json(ewi_lsp *lsp, uint64_t id, const char *method, ewi_json *params);

/* Params with "textDocument" open, and its "uri" written. */
ewi_json ewi_lsp_document_params(const char *uri);

/* Closes its stdin after what has been sent. */
void ewi_lsp_hang_up(ewi_lsp *lsp);

/* ---- calls.c ---- */

/* Tracks `op`, in no list yet; or fails it and gives NULL. */
ewi_lsp_call *ewi_lsp_track(ewi_lsp *lsp, ew_op *op);

/* The same, but within the limit and only while the server takes work. */
ewi_lsp_call *ewi_lsp_admit(ewi_lsp *lsp, ew_op *op);

void ewi_lsp_move(ewi_lsp_call *call, ewi_list *list);
void ewi_lsp_enqueue(ewi_lsp_call *call, void (*step)(ewi_lsp_call *call));
void ewi_lsp_settle(ewi_lsp_call *call);

/* Sends a request now, for `call->answered`. False as for ewi_lsp_send. */
bool ewi_lsp_ask(ewi_lsp_call *call, const char *method, const char *params);

/* For a step: whether the server knows of every change that was made before the call. If not, a
 * look has begun and the step will run again, or the look has failed and so has the call. */
bool ewi_lsp_is_current(ewi_lsp_call *call);

/* Works through the queue for as long as nothing has to be waited for. */
void ewi_lsp_advance(ewi_lsp *lsp);

void ewi_lsp_on_written(ewi_lsp *lsp);
void ewi_lsp_on_response(ewi_lsp *lsp, ewi_jtext id, ewi_jtext result, ewi_jtext error);

/* The message of a JSON-RPC error, into `text`, and the code that stands for it. */
ew_code ewi_lsp_read_error(ewi_jtext error, ewi_buffer *text);

/* Whether `text` is JSON that starts with one of `kinds` (NULL: any). If not, `op` is failed. */
bool ewi_lsp_check_json(ew_op *op, const char *name, const char *text, const char *kinds);

void ewi_lsp_request(void *self, ew_op *op);
void ewi_lsp_notify(void *self, ew_op *op);
void ewi_lsp_respond(void *self, ew_op *op);

/* ---- events.c ---- */

/* A notification or, with an `id`, a request. */
void ewi_lsp_on_call(ewi_lsp *lsp, ewi_jtext id, ewi_jtext method, ewi_jtext params);
void ewi_lsp_report(ewi_lsp *lsp, ew_lsp_event_kind kind, const char *text, size_t length);
void ewi_lsp_report_notification(ewi_lsp *lsp, const char *method, const char *params);
bool ewi_lsp_is_handled(const ewi_lsp *lsp, const char *method);
void ewi_lsp_next(void *self, ew_op *op);

/* The newest event's text, if that is a stray line. */
const char *ewi_lsp_last_stray(const ewi_lsp *lsp);
void ewi_lsp_free_events(ewi_lsp *lsp);

/* ---- documents.c ---- */

/* Starts a look at every document, or at those that a watch has reported. */
void ewi_lsp_refresh(ewi_lsp *lsp, bool all);
void ewi_lsp_open_document(void *self, ew_op *op);
void ewi_lsp_close_document(void *self, ew_op *op);
void ewi_lsp_free_documents(ewi_lsp *lsp);

/* ---- changes.c ---- */

typedef enum ewi_lsp_change {
    EWI_LSP_CHANGE_OF_OTHER, /* documents are checked again when their diagnostics are asked for */
    EWI_LSP_CHANGE_OF_SOURCE /* at once, if they are of a related language */
} ewi_lsp_change;

/* A NULL path stands for any file. */
void ewi_lsp_note_change(ewi_lsp *lsp, const char *path, ewi_lsp_change change);
void ewi_lsp_prompt_checks(ewi_lsp *lsp);

/* Before a request: sees to it that its document is not answered for from old dependencies. */
void ewi_lsp_prepare_answer(ewi_lsp *lsp, const char *params);

/* ---- tree.c ---- */

void ewi_lsp_watch_tree(ewi_lsp *lsp);

/* Holds the queue until the server has been told of every change so far. */
void ewi_lsp_poll_tree(ewi_lsp *lsp);
void ewi_lsp_close_tree(ewi_lsp *lsp);

/* ---- watchers.c ---- */

void ewi_lsp_register(ewi_lsp *lsp, ewi_jtext params);
void ewi_lsp_unregister(ewi_lsp *lsp, ewi_jtext params);

/* False when out of memory. */
bool ewi_lsp_tell_watchers(ewi_lsp *lsp, const ew_watch_events *events);
void ewi_lsp_free_watchers(ewi_lsp *lsp);

/* ---- history.c ---- */

/* A NULL path says that changes were missed. */
void ewi_lsp_log_change(ewi_lsp *lsp, const char *path);

/* If `message` holds an edit. */
void ewi_lsp_log_edit(ewi_lsp *lsp, ewi_jtext message, uint64_t time);

/* That of the last message in which it stands word for word, or else of the latest edit. */
uint64_t ewi_lsp_time_of_edit(const ewi_lsp *lsp, const char *edit);
bool ewi_lsp_changed_since(const ewi_lsp *lsp, const char *path, uint64_t since);

/* ---- apply.c ---- */

void ewi_lsp_apply(void *self, ew_op *op);

/* ---- published.c ---- */

uint64_t ewi_lsp_now_ms(void);

/* Takes note of a message from the server. False if the host should not see it. */
bool ewi_lsp_observe(ewi_lsp *lsp, const char *method, ewi_jtext params);

/* An answer that no call waits for. */
void ewi_lsp_on_relayed(ewi_lsp *lsp, uint64_t id, ewi_jtext result);

/* ---- diagnostics.c ---- */

void ewi_lsp_diagnostics(void *self, ew_op *op);

/* Has each pending call look again, from the loop. */
void ewi_lsp_wake_diagnostics(ewi_lsp *lsp);

/* ---- typescript.c. Those that write give false when out of memory ---- */

enum {
    EWI_LSP_TYPESCRIPT_PARTS = 3
};

/* The initializationOptions for any server: the host's, with what that one needs. Perhaps none. */
void ewi_lsp_typescript_options(const ew_lsp_args *args, ewi_json *params);
bool ewi_lsp_typescript_can_pull(ewi_jtext capabilities);

/* The parameters of a workspace/executeCommand, and its `body` added to an array that is open. */
ewi_json ewi_lsp_typescript_request(const char *uri, unsigned part);
void ewi_lsp_typescript_convert(ewi_jtext items, ewi_json *set);

/* ---- languages.c ---- */

/* Static, or a part of `path`. */
const char *ewi_lsp_language(const char *path);

/* Whether a file of the one language can include or import a file of the other. */
bool ewi_lsp_are_related(const char *language, const char *other);

#endif
