/* The entry points of lsp.h, and the tables of its structs. */
#include "state.h"

#define TEXT(owner, member) EW_FIELD(owner, member, .kind = EW_FIELD_STRING)
#define NUMBER(owner, member) EW_FIELD(owner, member, .kind = EW_FIELD_U64)

/* `spawn` is not copied: the method hands it to ew_spawn before the call returns. */
static const ew_type open_args =
    EW_TYPE(ew_lsp_args, EW_FIELD(ew_lsp_args, max_pending, .kind = EW_FIELD_U32),
            EW_FIELD(ew_lsp_args, argv, .kind = EW_FIELD_STRINGS, .required = 1),
            TEXT(ew_lsp_args, root), EW_FIELD(ew_lsp_args, spawn, .kind = EW_FIELD_POINTER),
            TEXT(ew_lsp_args, capabilities), TEXT(ew_lsp_args, options),
            EW_FIELD(ew_lsp_args, handled, .kind = EW_FIELD_STRINGS), NUMBER(ew_lsp_args, start_ms),
            NUMBER(ew_lsp_args, shutdown_ms), NUMBER(ew_lsp_args, max_message_bytes),
            NUMBER(ew_lsp_args, max_queued_bytes), NUMBER(ew_lsp_args, max_documents));

static const ew_type message_args =
    EW_TYPE(ewi_lsp_message_args, TEXT(ewi_lsp_message_args, method),
            TEXT(ewi_lsp_message_args, params), TEXT(ewi_lsp_message_args, id),
            TEXT(ewi_lsp_message_args, result), TEXT(ewi_lsp_message_args, error));

static const ew_type document_args =
    EW_TYPE(ew_lsp_document_args,
            EW_FIELD(ew_lsp_document_args, path, .kind = EW_FIELD_STRING, .required = 1),
            TEXT(ew_lsp_document_args, cwd), TEXT(ew_lsp_document_args, language),
            TEXT(ew_lsp_document_args, encoding));

static const ew_type server_result =
    EW_TYPE(ew_lsp_server,
            EW_FIELD(ew_lsp_server, unit, .kind = EW_FIELD_ENUM,
                     .names = EW_NAMES("utf-16", "utf-8", "utf-32")),
            TEXT(ew_lsp_server, result), TEXT(ew_lsp_server, root_uri),
            EW_FIELD(ew_lsp_server, pid, .kind = EW_FIELD_I32));

static const ew_type reply_result =
    EW_TYPE(ew_lsp_reply, TEXT(ew_lsp_reply, result), TEXT(ew_lsp_reply, error));

static const ew_type event_result =
    EW_TYPE(ew_lsp_event,
            EW_FIELD(ew_lsp_event, kind, .kind = EW_FIELD_ENUM,
                     .names = EW_NAMES("notification", "request", "stray", "withdrawn")),
            TEXT(ew_lsp_event, method), TEXT(ew_lsp_event, params), TEXT(ew_lsp_event, id),
            TEXT(ew_lsp_event, text), NUMBER(ew_lsp_event, dropped));

static const ew_type document_result =
    EW_TYPE(ew_lsp_document, EW_FIELD(ew_lsp_document, version, .kind = EW_FIELD_I32),
            TEXT(ew_lsp_document, path), TEXT(ew_lsp_document, uri),
            EW_FIELD(ew_lsp_document, text, .kind = EW_FIELD_BYTES));

static const ew_type ending_result =
    EW_TYPE(ew_lsp_ending, EW_FIELD(ew_lsp_ending, orderly, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_lsp_ending, exit_code, .kind = EW_FIELD_I32),
            EW_FIELD(ew_lsp_ending, signal, .kind = EW_FIELD_I32));

ew_op *ew_lsp_open(ew_world *world, const ew_lsp_args *args, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("lsp.open", &open_args, &server_result);
    return ew_world_call(world, &type, ewi_lsp_open, args, cancel);
}

ew_lsp *ew_op_take_lsp(ew_op *op)
{
    return ew_op_lsp_server(op) ? (ew_lsp *)ew_op_take(op, EW_SLOT_OBJECT) : NULL;
}

const ew_lsp_server *ew_op_lsp_server(const ew_op *op)
{
    return ew_op_result_as(op, &server_result);
}

ew_op *ew_lsp_request(ew_lsp *lsp, const char *method, const char *params, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("lsp.request", &message_args, &reply_result);
    return ew_handle_call((ew_handle *)lsp, &type, ewi_lsp_request,
                          EW_ARGS(ewi_lsp_message_args, .method = method, .params = params),
                          cancel);
}

const ew_lsp_reply *ew_op_lsp_reply(const ew_op *op)
{
    return ew_op_result_as(op, &reply_result);
}

ew_op *ew_lsp_notify(ew_lsp *lsp, const char *method, const char *params, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("lsp.notify", &message_args, NULL);
    return ew_handle_call((ew_handle *)lsp, &type, ewi_lsp_notify,
                          EW_ARGS(ewi_lsp_message_args, .method = method, .params = params),
                          cancel);
}

ew_op *ew_lsp_next(ew_lsp *lsp, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("lsp.next", NULL, &event_result);
    return ew_handle_call((ew_handle *)lsp, &type, ewi_lsp_next, NULL, cancel);
}

const ew_lsp_event *ew_op_lsp_event(const ew_op *op)
{
    return ew_op_result_as(op, &event_result);
}

ew_op *ew_lsp_respond(ew_lsp *lsp, const char *id, const char *result, const char *error,
                      ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("lsp.respond", &message_args, NULL);
    return ew_handle_call((ew_handle *)lsp, &type, ewi_lsp_respond,
                          EW_ARGS(ewi_lsp_message_args, .id = id, .result = result, .error = error),
                          cancel);
}

ew_op *ew_lsp_open_document(ew_lsp *lsp, const ew_lsp_document_args *args, ew_cancel *cancel)
{
    static const ew_op_type type =
        EW_OP_TYPE("lsp.open_document", &document_args, &document_result);
    return ew_handle_call((ew_handle *)lsp, &type, ewi_lsp_open_document, args, cancel);
}

const ew_lsp_document *ew_op_lsp_document(const ew_op *op)
{
    return ew_op_result_as(op, &document_result);
}

ew_op *ew_lsp_close_document(ew_lsp *lsp, const ew_lsp_document_args *args, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("lsp.close_document", &document_args, NULL);
    return ew_handle_call((ew_handle *)lsp, &type, ewi_lsp_close_document, args, cancel);
}

ew_op *ew_lsp_shutdown(ew_lsp *lsp, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("lsp.shutdown", NULL, &ending_result);
    return ew_handle_call((ew_handle *)lsp, &type, ewi_lsp_shutdown, NULL, cancel);
}

const ew_lsp_ending *ew_op_lsp_ending(const ew_op *op)
{
    return ew_op_result_as(op, &ending_result);
}

void ew_lsp_close(ew_lsp *lsp)
{
    ew_handle_close((ew_handle *)lsp);
}
