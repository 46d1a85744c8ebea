/* The entry points of lsp.h, and the tables of its structs. */
#include "catalog/change_set.h"
#include "state.h"
#include "tools/methods.h"

#define JSON(owner, member, ...) EWI_STRING(owner, member, __VA_ARGS__, .format = EW_FORMAT_JSON)

static const ew_type open_args = EW_TYPE(
    ew_lsp_args,
    EWI_NUMBER(ew_lsp_args, max_pending, "The most calls on the handle at once.",
               .default_value = 1024),
    EWI_STRINGS(ew_lsp_args, argv, "The server, which speaks on its stdin and stdout.",
                .required = 1),
    EWI_STRING(ew_lsp_args, root, "Its workspace folder and cwd. By default the world's cwd."),
    EWI_STRUCT(ew_lsp_args, spawn, &ewi_spawn_options_type, "Its environment, policy and limits."),
    JSON(ew_lsp_args, capabilities, "ClientCapabilities in place of the default ones."),
    JSON(ew_lsp_args, options, "Its initializationOptions."),
    EWI_STRINGS(ew_lsp_args, handled,
                "The methods of the server's requests that the host answers."),
    EWI_NUMBER(ew_lsp_args, start_ms, "The time for its answer to initialize.",
               .default_value = 30000),
    EWI_NUMBER(ew_lsp_args, shutdown_ms, "The time for it to leave when asked.",
               .default_value = 2000),
    EWI_NUMBER(ew_lsp_args, max_message_bytes, "The largest message or document.",
               .default_value = 64 << 20),
    EWI_NUMBER(ew_lsp_args, max_queued_bytes, "The room for events that nobody has taken.",
               .default_value = 16 << 20),
    EWI_NUMBER(ew_lsp_args, max_documents, "The most documents open at once.",
               .default_value = 1024),
    EWI_FLAG(ew_lsp_args, edits,
             "The host applies edits: say so to the server, and pass on its workspace/applyEdit.",
             .since = 2),
    EWI_FLAG(ew_lsp_args, no_watch, "Do not watch the root for changes to files that are not open.",
             .since = 2));

static const ew_type message_args =
    EW_TYPE(ewi_lsp_message_args,
            EWI_STRING(ewi_lsp_message_args, method,
                       "The protocol's method, such as textDocument/hover.", .required = 1),
            JSON(ewi_lsp_message_args, params, "Its parameters: an object or an array."));

static const ew_type response_args =
    EW_TYPE(ewi_lsp_message_args,
            EWI_STRING(ewi_lsp_message_args, id, "The id from the request's event.", .required = 1),
            JSON(ewi_lsp_message_args, result, "The answer."),
            JSON(ewi_lsp_message_args, error, "An error object, in place of a result."));

static const ew_type document_args = EW_TYPE(
    ew_lsp_document_args, EWI_STRING(ew_lsp_document_args, path, "The file.", .required = 1),
    EWI_CWD(ew_lsp_document_args),
    EWI_STRING(ew_lsp_document_args, language, "Its languageId. By default its extension decides."),
    EWI_ENCODING(ew_lsp_document_args),
    EWI_STRING(ew_lsp_document_args, text,
               "Unsaved text to use in place of the file's, until it is opened again without any.",
               .since = 2));

static const ew_type diagnostics_args =
    EW_TYPE(ew_lsp_diagnostics_args,
            EWI_FLAG(ew_lsp_diagnostics_args, recheck,
                     "Check afresh, after a change to a file that is ignored or outside the root."),
            EWI_STRING(ew_lsp_diagnostics_args, path, "The file.", .required = 1),
            EWI_CWD(ew_lsp_diagnostics_args),
            EWI_STRING(ew_lsp_diagnostics_args, language, "Its languageId, if it is not open yet."),
            EWI_ENCODING(ew_lsp_diagnostics_args),
            EWI_NUMBER(ew_lsp_diagnostics_args, quiet_ms,
                       "How long to wait for more from a server that gives no better sign.",
                       .default_value = 2000),
            EWI_NUMBER(ew_lsp_diagnostics_args, timeout_ms, "Give up after this time.",
                       .default_value = 60000));

static const ew_type apply_args = EW_TYPE(
    ew_lsp_apply_args, EWI_DRY_RUN(ew_lsp_apply_args),
    JSON(ew_lsp_apply_args, edit,
         "A WorkspaceEdit, an object with an edit, or an array of TextEdits.", .required = 1),
    EWI_STRING(ew_lsp_apply_args, path, "The file that an array of TextEdits is for."),
    EWI_CWD(ew_lsp_apply_args),
    EWI_STRING(ew_lsp_apply_args, id,
               "The workspace/applyEdit request to answer with the outcome."),
    EWI_POLICY(ew_lsp_apply_args), EWI_APPLY_OPTIONS(ew_lsp_apply_args),
    EWI_FLAG(ew_lsp_apply_args, unchecked,
             "Apply it although its files have changed, or have a BOM."));

static const ew_type server_result =
    EW_TYPE(ew_lsp_server,
            EWI_ENUM(ew_lsp_server, unit, EW_NAMES("utf-16", "utf-8", "utf-32"),
                     "What the server's columns count."),
            JSON(ew_lsp_server, result, "Its InitializeResult.", .present = 1),
            EWI_STRING(ew_lsp_server, root_uri, "The URI of its workspace folder.", .present = 1),
            EWI_NUMBER(ew_lsp_server, pid, "Its process id in the world."));

static const ew_type reply_result =
    EW_TYPE(ew_lsp_reply, JSON(ew_lsp_reply, result, "The server's answer."),
            JSON(ew_lsp_reply, error, "After a failure: the server's error object."));

static const ew_type event_result =
    EW_TYPE(ew_lsp_event,
            EWI_ENUM(ew_lsp_event, kind, EW_NAMES("notification", "request", "stray", "withdrawn"),
                     "A message, a line on its stdout that was none, or a document that cannot be "
                     "read any more."),
            EWI_STRING(ew_lsp_event, method, "The method of a notification or request."),
            JSON(ew_lsp_event, params, "Its parameters."),
            EWI_STRING(ew_lsp_event, id, "A request's id, for lsp.respond."),
            EWI_STRING(ew_lsp_event, text, "The stray line, or which document and why."),
            EWI_NUMBER(ew_lsp_event, dropped,
                       "How many events just before this one gave way in a full queue."));

static const ew_type document_result = EW_TYPE(
    ew_lsp_document, EWI_NUMBER(ew_lsp_document, version, "The version that the server knows."),
    EWI_STRING(ew_lsp_document, path, "The canonical path.", .present = 1),
    EWI_STRING(ew_lsp_document, uri, "The URI to use in requests.", .present = 1),
    EWI_BYTES(ew_lsp_document, text, "The text of that version.", .present = 1));

static const ew_type diagnosis_result =
    EW_TYPE(ew_lsp_diagnosis,
            EWI_ENUM(ew_lsp_diagnosis, basis, EW_NAMES("pulled", "versioned", "quiet"),
                     "Why they count as current: the server was asked, named this version, or has "
                     "merely been quiet since."),
            JSON(ew_lsp_diagnosis, diagnostics, "An array of the protocol's Diagnostic objects.",
                 .present = 1),
            EWI_STRUCT(ew_lsp_diagnosis, document, &document_result,
                       "The text that they are about.", .present = 1));

static const ew_type ending_result =
    EW_TYPE(ew_lsp_ending,
            EWI_FLAG(ew_lsp_ending, orderly, "It answered shutdown, and then left by itself."),
            EWI_NUMBER(ew_lsp_ending, exit_code, "Its exit code, or -1 if a signal ended it."),
            EWI_NUMBER(ew_lsp_ending, signal, "The signal that ended it, or 0."));

#define ON_LSP(method) .on = EWI_KIND_LSP, .function = (method)

static const ewi_method open_method = {
    EWI_METHOD("lsp.open", &open_args, &server_result, "Starts and initialises a language server."),
    .on = EWI_KIND_WORLD, .function = ewi_lsp_open, .publishes = EWI_KIND_LSP};
static const ewi_method request_method = {
    EWI_METHOD("lsp.request", &message_args, &reply_result,
               "Tells the server of every change so far, and sends a request."),
    ON_LSP(ewi_lsp_request), .result_on_failure = true};
static const ewi_method notify_method = {
    EWI_METHOD("lsp.notify", &message_args, NULL, "Sends a notification."), ON_LSP(ewi_lsp_notify)};
static const ewi_method next_method = {
    EWI_METHOD("lsp.next", NULL, &event_result,
               "Waits for the oldest event. A cancelled call loses nothing."),
    ON_LSP(ewi_lsp_next)};
static const ewi_method respond_method = {
    EWI_METHOD("lsp.respond", &response_args, NULL, "Answers one of the server's requests."),
    ON_LSP(ewi_lsp_respond)};
static const ewi_method open_document_method = {
    EWI_METHOD("lsp.open_document", &document_args, &document_result,
               "Opens a file on the server, whose copy then follows the file."),
    ON_LSP(ewi_lsp_open_document)};
static const ewi_method close_document_method = {
    EWI_METHOD("lsp.close_document", &document_args, NULL, "Closes a document on the server."),
    ON_LSP(ewi_lsp_close_document)};
static const ewi_method diagnostics_method = {
    EWI_METHOD("lsp.diagnostics", &diagnostics_args, &diagnosis_result,
               "Gives a file's current diagnostics. No answer is a timeout, never an empty list."),
    ON_LSP(ewi_lsp_diagnostics), .since = 2};
static const ewi_method apply_method = {
    EWI_METHOD("lsp.apply", &apply_args, &ewi_applied_type,
               "Applies a server's edit as one change set, if its positions still hold."),
    ON_LSP(ewi_lsp_apply), .since = 2};
static const ewi_method shutdown_method = {
    EWI_METHOD("lsp.shutdown", NULL, &ending_result,
               "Asks the server to leave, ends what is left, and waits until it is gone."),
    ON_LSP(ewi_lsp_shutdown), .ends = true};

const ewi_method *const ewi_lsp_methods[] = {&open_method,
                                             &request_method,
                                             &notify_method,
                                             &next_method,
                                             &respond_method,
                                             &open_document_method,
                                             &close_document_method,
                                             &diagnostics_method,
                                             &apply_method,
                                             &shutdown_method,
                                             NULL};

ew_op *ew_lsp_open(ew_world *world, const ew_lsp_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &open_method, args, cancel);
}

ew_lsp *ew_op_take_lsp(ew_op *op)
{
    return (ew_lsp *)ewi_op_take_object(op, EWI_KIND_LSP);
}

const ew_lsp_server *ew_op_lsp_server(const ew_op *op)
{
    return ew_op_result_as(op, &server_result);
}

ew_op *ew_lsp_request(ew_lsp *lsp, const char *method, const char *params, ew_cancel *cancel)
{
    return ewi_call(lsp, &request_method,
                    EW_ARGS(ewi_lsp_message_args, .method = method, .params = params), cancel);
}

const ew_lsp_reply *ew_op_lsp_reply(const ew_op *op)
{
    return ew_op_result_as(op, &reply_result);
}

ew_op *ew_lsp_notify(ew_lsp *lsp, const char *method, const char *params, ew_cancel *cancel)
{
    return ewi_call(lsp, &notify_method,
                    EW_ARGS(ewi_lsp_message_args, .method = method, .params = params), cancel);
}

ew_op *ew_lsp_next(ew_lsp *lsp, ew_cancel *cancel)
{
    return ewi_call(lsp, &next_method, NULL, cancel);
}

const ew_lsp_event *ew_op_lsp_event(const ew_op *op)
{
    return ew_op_result_as(op, &event_result);
}

ew_op *ew_lsp_respond(ew_lsp *lsp, const char *id, const char *result, const char *error,
                      ew_cancel *cancel)
{
    return ewi_call(lsp, &respond_method,
                    EW_ARGS(ewi_lsp_message_args, .id = id, .result = result, .error = error),
                    cancel);
}

ew_op *ew_lsp_open_document(ew_lsp *lsp, const ew_lsp_document_args *args, ew_cancel *cancel)
{
    return ewi_call(lsp, &open_document_method, args, cancel);
}

const ew_lsp_document *ew_op_lsp_document(const ew_op *op)
{
    return ew_op_result_as(op, &document_result);
}

ew_op *ew_lsp_close_document(ew_lsp *lsp, const ew_lsp_document_args *args, ew_cancel *cancel)
{
    return ewi_call(lsp, &close_document_method, args, cancel);
}

ew_op *ew_lsp_diagnostics(ew_lsp *lsp, const ew_lsp_diagnostics_args *args, ew_cancel *cancel)
{
    return ewi_call(lsp, &diagnostics_method, args, cancel);
}

const ew_lsp_diagnosis *ew_op_lsp_diagnosis(const ew_op *op)
{
    return ew_op_result_as(op, &diagnosis_result);
}

ew_op *ew_lsp_apply(ew_lsp *lsp, const ew_lsp_apply_args *args, ew_cancel *cancel)
{
    return ewi_call(lsp, &apply_method, args, cancel);
}

ew_op *ew_lsp_shutdown(ew_lsp *lsp, ew_cancel *cancel)
{
    return ewi_call(lsp, &shutdown_method, NULL, cancel);
}

const ew_lsp_ending *ew_op_lsp_ending(const ew_op *op)
{
    return ew_op_result_as(op, &ending_result);
}

void ew_lsp_close(ew_lsp *lsp)
{
    ew_handle_close((ew_handle *)lsp);
}
