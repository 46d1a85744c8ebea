/* What the files of `execworld mcp` share.
 *
 * The main thread speaks the protocol. Each tool call runs on a thread of its own, as a blocking
 * function with its own cli_context, whose printing and errors become the call's result. Calls that
 * must not overlap take turns in a queue, in the order received. */
#ifndef CLI_MCP_MCP_H
#define CLI_MCP_MCP_H

#include "rpc/transport.h"

enum {
    MCP_MOST_CALLS = 256,
    MCP_MOST_JOBS = 64,
    MCP_MOST_SPILLS = 16,
    MCP_UNDO_DEPTH = 32,
    /* Of a command's output in one result. */
    MCP_HEAD_BYTES = 8 << 10,
    MCP_TAIL_BYTES = 24 << 10
};

typedef struct mcp_call mcp_call;

/* ---- Tools ---- */

/* The arguments of every tool. Each tool's table says which it takes. */
typedef struct mcp_arguments {
    const char *action;
    const char *command;
    const char *content;
    const char *encoding;
    const char *glob;
    const char *new_name;
    const char *new_text;
    const char *old_text;
    const char *patch;
    const char *path;
    const char *pattern;
    const char *text;
    const char *until;
    const char **keys;
    uint64_t column;
    uint64_t context;
    uint64_t job;
    uint64_t limit;
    uint64_t line;
    uint64_t offset;
    uint64_t timeout_seconds; /* in milliseconds, once read */
    bool all;
    bool background;
    bool files_only;
    bool ignore_case;
    bool literal;
    bool no_ignore;
} mcp_arguments;

typedef enum mcp_kind {
    MCP_TEXT,
    MCP_TEXTS,
    MCP_INTEGER,
    MCP_SECONDS,
    MCP_FLAG
} mcp_kind;

typedef struct mcp_param {
    const char *name;
    size_t offset;
    mcp_kind kind;
    const char *description; /* NULL if the name says it all */
    bool required;
    const char *const *choices;
} mcp_param;

#define MCP_PARAM(member, ...)                                                                     \
    {                                                                                              \
#member, offsetof(mcp_arguments, member), .kind = __VA_ARGS__                              \
    }

typedef enum mcp_queue_name {
    MCP_NO_QUEUE,
    MCP_SHELL_QUEUE,
    MCP_FILES_QUEUE, /* changes, and the language server, which can make them */
    MCP_QUEUE_COUNT
} mcp_queue_name;

typedef struct mcp_tool {
    const char *name;
    const char *description;
    const mcp_param *params; /* ends in {0} */
    void (*run)(mcp_call *call);
    mcp_queue_name queue; /* which it joins on arrival */
    bool read_only;
    bool reaches_out; /* it can touch more than files */
} mcp_tool;

extern const mcp_tool mcp_bash_tool, mcp_bash_input_tool, mcp_read_tool, mcp_write_tool,
    mcp_edit_tool, mcp_patch_tool, mcp_undo_tool, mcp_glob_tool, mcp_grep_tool, mcp_lsp_tool;

/* ---- The server ---- */

/* A command that runs beside the shell. A slot is free while it has no process. */
typedef struct mcp_job {
    uint64_t number;
    ew_process *process;
    ew_stream *input;
    uint64_t offset; /* of the output that has not been shown */
    char *spill;     /* the file with all of its output, once that is known */
    size_t users;
    bool reported; /* its end was shown, so its last user frees it */
} mcp_job;

typedef struct mcp_server {
    cli_context *cli;
    cli_transport transport;
    const char *lsp_command;

    /* These are under the transport's lock. */
    ewi_list calls;
    size_t call_count;
    ewi_list idle_threads; /* the last to have worked is first */

    pthread_mutex_t lock; /* for all from here to the jobs */
    pthread_cond_t turn_changed;
    ewi_list queues[MCP_QUEUE_COUNT];
    ew_shell *shell;               /* opened by the first command, and then constant */
    bool shell_occupied;           /* its last reply was not the end of a command */
    void *seen;                    /* a tsearch tree of seen.c's */
    ewi_list seen_files;           /* the same, to go through */
    char *spills[MCP_MOST_SPILLS]; /* files of whole outputs, the oldest first */
    size_t spill_count;
    uint64_t last_job;
    mcp_job jobs[MCP_MOST_JOBS];

    pthread_mutex_t effects_lock; /* for these three */
    ew_watch *watch;
    bool watch_tried;
    uint64_t refusals_shown;

    /* These belong to whoever has the turn in the files' queue. */
    ew_op *undo[MCP_UNDO_DEPTH];
    size_t undo_count;
    ew_lsp *lsp;
    ew_lsp_unit lsp_unit;
} mcp_server;

struct mcp_call {
    cli_context cli; /* first, so that either pointer gives the other */
    mcp_server *server;
    const mcp_tool *tool;
    mcp_arguments args;
    ewi_buffer text; /* what the model reads */
    ewi_json facts;  /* further members of the structured content */
    const char *image_type;
    ewi_buffer image; /* as base64 */
    ew_code failure;
    bool starved;

    ewi_list link;
    ewi_list in_queue;
    bool modern;        /* of the protocol without a handshake */
    ewi_buffer request; /* its id, and then its params */
    ewi_jtext id;
    ewi_jtext params;
    uint64_t progress;
};

/* ---- mcp.c: before and after serving ---- */

void mcp_prepare(mcp_server *server);
void mcp_clean_up(mcp_server *server);

/* ---- protocol.c ---- */

/* Serves the client, and returns the exit status once every call has ended. */
int mcp_serve(mcp_server *server);

/* Starts an answer, and opens its "result". */
ewi_json mcp_begin_result(ewi_jtext id, bool modern);

/* ---- calls.c. The first three are for the main thread ---- */

/* Returns 0 or an errno. */
int mcp_start_call(mcp_server *server, const cli_request *request, const mcp_tool *tool,
                   bool modern);

/* The call with that id, or with NULL all. */
void mcp_cancel_calls(mcp_server *server, const ewi_jtext *id);

/* Once no call is left. */
void mcp_end_threads(mcp_server *server);

/* As ew_op_wait, with progress notifications meanwhile if the client asked for them. */
ew_code mcp_await(mcp_call *call, ew_op *op);

/* The same, but it reports a failure, releases the op and gives NULL. */
ew_op *mcp_succeeds(mcp_call *call, ew_op *op);

/* Ends the text's last line, if that is open, and adds a line in brackets. */
void mcp_note(mcp_call *call, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* ---- arguments.c ---- */

void mcp_describe_tool(ewi_json *json, const mcp_tool *tool);

/* Fills in `call->args`, or reports what is wrong. Free them in either case. */
bool mcp_read_arguments(mcp_call *call, ewi_jtext given);
void mcp_free_arguments(mcp_call *call);

/* ---- turns.c ---- */

/* Waits until the call is first in its queue. False after `patience_ms`, unless that is 0, or once
 * it is cancelled; it has then left the queue. */
bool mcp_take_turn(mcp_call *call, uint64_t patience_ms);
void mcp_leave_queue(mcp_call *call);

/* ---- seen.c: the version of each file as the model last saw it, by canonical path ---- */

/* A NULL `version` forgets the file. */
void mcp_note_written(mcp_server *server, const char *path, const char *version);
void mcp_note_read(const mcp_call *call, const char *path, const char *version);

/* A client drops the answer to a request that it has cancelled, even one that was already sent. */
void mcp_take_back_read(mcp_server *server, ewi_jtext id);

/* Copies, for the caller to free; NULL for what is not known. */
void mcp_recall_seen(mcp_server *server, const char *path, char **version, char **encoding);
void mcp_forget_seen(mcp_server *server);

/* ---- effects.c: what a command did besides printing ---- */

/* Forgets the changes so far. The first call starts watching. */
void mcp_mark_changes(mcp_call *call);
void mcp_tell_changes(mcp_call *call);

/* Says what was refused, and which option allows it. */
void mcp_explain_denial(mcp_call *call, const ew_denial *denial);

/* The same for all that a command's output points to. `cwd` may be NULL. */
void mcp_tell_denials(mcp_call *call, const char *output, size_t length, const char *cwd);

/* Takes charge of a file of whole output, which may be NULL, and removes it in time. */
void mcp_keep_spill(mcp_server *server, const char *path);
void mcp_remove_spills(mcp_server *server);

/* Shows the output of a command, with a note where `dropped` bytes are missing at `gap`. */
void mcp_show_output(mcp_call *call, const char *data, size_t length, uint64_t dropped,
                     uint64_t gap, const char *spill_path);

/* ---- jobs.c ---- */

/* Runs the call's command beside the shell, and waits for it unless it is for the background. */
void mcp_start_job(mcp_call *call, ew_shell *shell);

/* All of bash_input for a job. */
void mcp_attend_job(mcp_call *call);

/* Ends them all, once no call is left. */
void mcp_close_jobs(mcp_server *server);

/* The call's timeout, or the default. */
uint64_t mcp_timeout_ms(const mcp_call *call);

/* ---- change.c ---- */

/* Shows what a settled change set did, and keeps it for undo; or reports its failure. Takes `op`.
 */
void mcp_conclude_change(mcp_call *call, ew_op *op);

#endif
