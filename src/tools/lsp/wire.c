/* JSON-RPC over the server's stdin and stdout. Its output is always being read, whatever the host
 * does, so that it never blocks on us while we wait for it. */
#include "state.h"

#include <inttypes.h>
#include <string.h>

enum {
    READ_BYTES = 256 * 1024,
    QUOTED_BYTES = 80
};

bool ewi_lsp_await(ew_op **slot, ew_op *op, ew_callback callback, void *user)
{
    *slot = ew_op_continue(op, callback, user) == EW_OK ? op : NULL;
    return *slot;
}

void ewi_lsp_abandon(ew_op **slot)
{
    ew_op_abandon(*slot);
    *slot = NULL;
}

static void fail_quoting(ewi_lsp *lsp, const char *what, ewi_lsp_bytes piece)
{
    ewi_lsp_fail(lsp, EW_PROTOCOL, "sent %s: %.*s", what,
                 piece.length < QUOTED_BYTES ? (int)piece.length : QUOTED_BYTES, piece.data);
}

static void on_message(ewi_lsp *lsp, ewi_lsp_bytes piece)
{
    static const char *const names[] = {"id", "method", "params", "result", "error"};
    enum {
        ID,
        METHOD,
        PARAMS,
        RESULT,
        ERROR,
        COUNT
    };
    ewi_jtext message = ewi_jtext_parse(piece.data, piece.length);
    ewi_jtext members[COUNT] = {0};
    ewi_jtext key;
    for (ewi_jtext item = {0}; ewi_jtext_next(message, &key, &item);)
        for (size_t i = 0; i < COUNT; i++)
            if (ewi_jtext_is(key, names[i]))
                members[i] = item;
    if (ewi_jtext_kind(members[METHOD]) == '"')
        ewi_lsp_on_call(lsp, members[ID], members[METHOD], members[PARAMS]);
    else if (members[ID].data)
        ewi_lsp_on_response(lsp, members[ID], members[RESULT], members[ERROR]);
    else
        fail_quoting(lsp, message.data ? "a message that is not JSON-RPC" : "malformed JSON",
                     piece);
}

static void take_in(ewi_lsp *lsp, ewi_lsp_bytes input)
{
    while (lsp->phase < EWI_LSP_ENDING) {
        ewi_lsp_bytes piece;
        switch (ewi_lsp_framer_next(&lsp->framer, &input, &piece)) {
        case EWI_LSP_FOUND_NOTHING:
            return;
        case EWI_LSP_FOUND_MESSAGE:
            on_message(lsp, piece);
            break;
        case EWI_LSP_FOUND_STRAY:
            ewi_lsp_report(lsp, EW_LSP_STRAY, piece.data, piece.length);
            break;
        case EWI_LSP_FOUND_BAD_LENGTH:
            fail_quoting(lsp, "a malformed header", piece);
            break;
        case EWI_LSP_FOUND_TOO_LARGE:
            ewi_lsp_fail(lsp, EW_TOO_LARGE,
                         "announced a message of %" PRIu64 " bytes; max_message_bytes is %" PRIu64,
                         lsp->framer.announced, lsp->framer.max_bytes);
            break;
        case EWI_LSP_FOUND_NO_MEMORY:
            ewi_lsp_fail_memory(lsp);
            break;
        }
    }
}

static void on_read(ew_op *op, void *user)
{
    ewi_lsp *lsp = user;
    const ew_chunk *chunk = ew_op_chunk(op);
    lsp->reading = NULL;
    if (ew_op_code(op) != EW_OK || chunk->eof) {
        ewi_lsp_output_ended(lsp, op);
        return;
    }
    take_in(lsp, (ewi_lsp_bytes){chunk->data, chunk->length});
    ewi_lsp_listen(lsp);
}

void ewi_lsp_listen(ewi_lsp *lsp)
{
    if (lsp->phase < EWI_LSP_ENDING &&
        !ewi_lsp_await(&lsp->reading, ew_stream_read(lsp->output, READ_BYTES, NULL), on_read, lsp))
        ewi_lsp_fail_memory(lsp);
}

static void flush(ewi_lsp *lsp);

static void on_write(ew_op *op, void *user)
{
    ewi_lsp *lsp = user;
    lsp->writing = NULL;
    if (ew_op_code(op) != EW_OK) {
        ewi_buffer_free(&lsp->outbox);
        ewi_lsp_hang_up(lsp);
        ewi_lsp_input_failed(lsp, op);
        return;
    }
    lsp->bytes_written += ew_op_written(op)->bytes;
    flush(lsp);
    ewi_lsp_on_written(lsp);
}

/* One write at a time takes all that has gathered, so a slow link costs no trip per message. */
static void flush(ewi_lsp *lsp)
{
    if (lsp->writing)
        return;
    if (lsp->outbox.length) {
        ew_op *op = ew_stream_write(lsp->input, lsp->outbox.data, lsp->outbox.length, NULL);
        ewi_buffer_free(&lsp->outbox);
        lsp->unasked_bytes = 0;
        if (!ewi_lsp_await(&lsp->writing, op, on_write, lsp))
            ewi_lsp_fail_memory(lsp);
    } else if (lsp->deaf) {
        ew_stream_close(lsp->input);
        lsp->input = NULL;
    }
}

void ewi_lsp_hang_up(ewi_lsp *lsp)
{
    lsp->deaf = true;
    flush(lsp);
}

/* `members` are those so far, and are freed. What a deaf server is sent is never written. */
static bool finish(ewi_lsp *lsp, ewi_json *members, const char *key, const char *payload)
{
    enum {
        HEADER_ROOM = 64
    };
    ewi_buffer *outbox = &lsp->outbox;
    ewi_buffer *head = &members->text;
    if (payload)
        ewi_json_begin(members, key, "");
    bool ok = !members->failed;
    size_t length = head->length + (payload ? strlen(payload) : 0) + 1;
    size_t before = outbox->length;
    if (ok && (lsp->deaf || lsp->phase >= EWI_LSP_ENDING)) {
        lsp->bytes_sent += length;
    } else if (ok) {
        /* With the room reserved, no half of a message can be left behind. */
        ok = ewi_buffer_reserve(outbox, HEADER_ROOM + length) &&
             ewi_buffer_printf(outbox, "Content-Length: %zu\r\n\r\n", length) &&
             ewi_buffer_append(outbox, head->data, head->length) &&
             ewi_buffer_append_text(outbox, payload ? payload : "") &&
             ewi_buffer_append_text(outbox, "}");
        lsp->bytes_sent += outbox->length - before;
        flush(lsp);
    }
    ewi_buffer_free(head);
    return ok;
}

bool ewi_lsp_send(ewi_lsp *lsp, uint64_t id, const char *method, const char *params)
{
    ewi_json head = EWI_LSP_JSON;
    ewi_json_text(&head, "jsonrpc", "2.0");
    if (id)
        ewi_json_number(&head, "id", (int64_t)id);
    ewi_json_text(&head, "method", method);
    return finish(lsp, &head, "params", params);
}

const char *ewi_lsp_json_end(ewi_json *json)
{
    ewi_json_close(json, '}');
    return json->failed ? NULL : json->text.data;
}

bool ewi_lsp_send_json(ewi_lsp *lsp, uint64_t id, const char *method, ewi_json *params)
{
    bool ok = ewi_lsp_json_end(params) && ewi_lsp_send(lsp, id, method, params->text.data);
    ewi_buffer_free(&params->text);
    return ok;
}

ewi_json ewi_lsp_document_params(const char *uri)
{
    ewi_json params = EWI_LSP_JSON;
    ewi_json_open(&params, "textDocument", '{');
    ewi_json_text(&params, "uri", uri);
    return params;
}

bool ewi_lsp_send_response(ewi_lsp *lsp, ewi_jtext id, const char *result, const char *error)
{
    ewi_json head = EWI_LSP_JSON;
    ewi_json_text(&head, "jsonrpc", "2.0");
    ewi_json_raw(&head, "id", id.data, id.length);
    return finish(lsp, &head, error ? "error" : "result", error ? error : result);
}
