/* Puts one question to a language server, at a time when its answer can be believed. */
#include "lsp.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* Some servers report progress on the search itself, however often they are asked. */
    MOST_SEARCHES = 3
};

ewi_jtext cli_parse_json(const char *json)
{
    return ewi_jtext_parse(json, strlen(json));
}

int cli_lsp_await(const cli_lsp *lsp, ew_op *op)
{
    const cli_question *q = lsp->question;
    if (ew_op_wait(op) != EW_TIMED_OUT || ew_cancel_reason(lsp->cancel) != EW_TIMED_OUT)
        return cli_wait(lsp->cli, op);
    return cli_fail(lsp->cli, EW_TIMED_OUT, "no answer from '%s' within --timeout, %g s: %s",
                    q->server, (double)q->timeout_ms / 1000, ew_op_message(op));
}

static bool write_params(const cli_lsp *lsp, ewi_buffer *params)
{
    const cli_question *q = lsp->question;
    const ew_lsp_document *doc = lsp->document;
    bool ok = ewi_buffer_printf(params, "{\"textDocument\":{\"uri\":\"%s\"}", doc->uri);
    if (ok && q->line)
        ok = ewi_buffer_printf(
            params, ",\"position\":{\"line\":%" PRIu64 ",\"character\":%" PRIu64 "}", q->line - 1,
            ew_lsp_column(doc->text, doc->length, q->line - 1, q->column - 1, EW_LSP_UTF32,
                          lsp->unit));
    if (ok && q->query->word)
        ok = ewi_buffer_printf(params, ",\"%s\":", q->query->word) &&
             ewi_jtext_quote(params, q->word, strlen(q->word));
    return ok && ewi_buffer_printf(params, "%s}", q->query->members ? q->query->members : "");
}

static ew_op *request(const cli_lsp *lsp)
{
    ewi_buffer params = {0};
    ew_op *op =
        write_params(lsp, &params)
            ? ew_lsp_request(lsp->server, lsp->question->query->method, params.data, lsp->cancel)
            : NULL;
    ewi_buffer_free(&params);
    return op;
}

/* The work that the server has announced, such as indexing. */
typedef struct progress {
    ew_op *next;
    bool with_index;
    size_t running;
    bool seen;
} progress;

static void note_progress(progress *work, const ew_lsp_event *event)
{
    if (!event->method || strcmp(event->method, "$/progress") != 0)
        return;
    ewi_jtext token = ewi_jtext_get(cli_parse_json(event->params), "token");
    if (!work->with_index && ewi_jtext_is(token, "backgroundIndexProgress"))
        return; /* clangd's, which can take an hour */
    ewi_jtext kind = ewi_jtext_get(ewi_jtext_get(cli_parse_json(event->params), "value"), "kind");
    work->seen = true;
    work->running += ewi_jtext_is(kind, "begin");
    work->running -= work->running && ewi_jtext_is(kind, "end");
}

/* An event that had already arrived is handed over before a later call comes back. */
static bool has_event(const cli_lsp *lsp, const ew_op *next)
{
    if (!ew_op_settled(next)) {
        ew_op *later =
            ew_fs_resolve(lsp->cli->world, EW_ARGS(ew_path_args, .path = "/"), lsp->cancel);
        ew_op_wait(later);
        ew_op_release(later);
    }
    return ew_op_settled(next);
}

/* Takes the events so far, and more until no announced work is left. */
static int await_idle(const cli_lsp *lsp, progress *work)
{
    work->seen = false;
    while (work->running || has_event(lsp, work->next)) {
        if (ew_op_wait(work->next) == EW_TIMED_OUT)
            return cli_fail(lsp->cli, EW_TIMED_OUT,
                            "the server is still indexing, or otherwise busy; raise --timeout");
        if (ew_op_code(work->next) != EW_OK)
            return cli_fail_op(lsp->cli, work->next);
        note_progress(work, ew_op_lsp_event(work->next));
        ew_op_release(work->next);
        work->next = ew_lsp_next(lsp->server, lsp->cancel);
    }
    return CLI_OK;
}

/* An answer does not count if the server was at work meanwhile. A new server answers a search from
 * what it has indexed so far, and may say only afterwards that it is indexing, so there the first
 * answer never counts. */
static int ask_again(const cli_lsp *lsp, ew_op **answer)
{
    progress work = {.next = ew_lsp_next(lsp->server, lsp->cancel),
                     .with_index = lsp->question->query->searches};
    int status = CLI_OK;
    for (int searches = 1; searches < MOST_SEARCHES; searches++) {
        if (ew_op_wait(*answer) != EW_OK && ew_op_code(*answer) != EW_STALE_VERSION)
            break;
        status = await_idle(lsp, &work);
        if (status != CLI_OK || ((searches > 1 || !work.with_index) && !work.seen))
            break;
        ew_op_release(*answer);
        *answer = request(lsp);
    }
    ew_op_cancel(work.next);
    ew_op_release(work.next);
    return status;
}

int cli_lsp_ask(const cli_lsp *lsp, ew_op **answer)
{
    *answer = request(lsp);
    int status = ask_again(lsp, answer);
    return status == CLI_OK ? cli_lsp_await(lsp, *answer) : status;
}

/* ---- rename: applying the answer ---- */

static ew_op *apply(const cli_lsp *lsp, ewi_jtext edit)
{
    const cli_question *q = lsp->question;
    /* The answer is the whole of its text, so a NUL follows it. */
    const ew_lsp_apply_args *args = EW_ARGS(
        ew_lsp_apply_args, .edit = edit.data, .dry_run = q->dry_run, .if_version = q->if_version,
        .undo_mode = q->take_changes ? EW_UNDO_IF_SMALL : EW_UNDO_NONE);
    ew_op *op = ew_lsp_apply(lsp->server, args, lsp->cancel);
    ew_op_wait(op);
    return op;
}

/* Only with our text does the server count columns as we do, in a file that is not plain UTF-8. */
static int open_unless_plain(const cli_lsp *lsp, ewi_jtext uri)
{
    ewi_buffer path = {0};
    if (!cli_path_of_uri(uri, &path))
        return cli_fail_memory(lsp->cli);
    ew_op *read =
        ew_fs_read(lsp->cli->world, EW_ARGS(ew_read_args, .path = path.data), lsp->cancel);
    bool not_text = ew_op_wait(read) == EW_NOT_TEXT;
    int status = CLI_OK;
    if (not_text || (ew_op_code(read) == EW_OK && ew_op_content(read)->bom)) {
        const ew_lsp_document_args *args =
            EW_ARGS(ew_lsp_document_args, .path = path.data,
                    .encoding = not_text ? lsp->question->file.encoding : NULL);
        ew_op *opened = ew_lsp_open_document(lsp->server, args, lsp->cancel);
        status = cli_lsp_await(lsp, opened);
        ew_op_release(opened);
    }
    ew_op_release(read);
    ewi_buffer_free(&path);
    return status;
}

static int open_those_not_plain(const cli_lsp *lsp, ewi_jtext edit)
{
    int status = CLI_OK;
    ewi_jtext uri;
    ewi_jtext changes = ewi_jtext_get(edit, "changes");
    for (ewi_jtext item = {0}; status == CLI_OK && ewi_jtext_next(changes, &uri, &item);)
        status = open_unless_plain(lsp, uri);
    changes = ewi_jtext_get(edit, "documentChanges");
    for (ewi_jtext item = {0}; status == CLI_OK && ewi_jtext_next(changes, NULL, &item);) {
        uri = ewi_jtext_get(ewi_jtext_get(item, "textDocument"), "uri");
        status = uri.data ? open_unless_plain(lsp, uri) : CLI_OK;
    }
    return status;
}

static int conclude(const cli_lsp *lsp, ew_op *op, ewi_jtext edit)
{
    const cli_question *q = lsp->question;
    if (ew_op_code(op) != EW_OK || ew_op_applied(op)->count ||
        memmem(edit.data, edit.length, "\"newText\"", strlen("\"newText\"")))
        return q->take_changes ? q->take_changes(lsp->cli, op)
                               : cli_complete_change_set(lsp->cli, op, q->dry_run);
    ew_op_release(op);
    return cli_fail(lsp->cli, EW_NO_MATCH,
                    "%s:%" PRIu64 ":%" PRIu64 ": the server finds nothing to rename there",
                    q->file.path, q->line, q->column);
}

int cli_lsp_rename(const cli_lsp *lsp, ewi_jtext edit)
{
    ew_op *op = apply(lsp, edit);
    if (ew_op_code(op) != EW_AMBIGUOUS && ew_op_code(op) != EW_NOT_TEXT)
        return conclude(lsp, op, edit);
    ew_op_release(op);
    ew_op *answer = NULL;
    int status = open_those_not_plain(lsp, edit);
    if (status == CLI_OK)
        status = cli_lsp_ask(lsp, &answer);
    if (status == CLI_OK) {
        edit = cli_parse_json(ew_op_lsp_reply(answer)->result);
        status = conclude(lsp, apply(lsp, edit), edit);
    }
    ew_op_release(answer);
    return status;
}
